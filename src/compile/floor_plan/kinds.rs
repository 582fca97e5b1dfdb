//! Works out what a feature is, and what the scenario calls it.

use super::geojson::Feature;
use crate::compile::Compiler;
use crate::compile::sheets::word;
use crate::ir::{Type, TypeId};
use crate::source::{Code, did_you_mean};
use crate::syntax::ast::Name;
use crate::syntax::{is_name, is_word_part};

/// The properties that may say what a feature is. QGIS adds `layer` when it merges layers.
pub(super) const KIND_KEYS: [&str; 5] = ["type", "kind", "class", "category", "layer"];

const BARRIERS: [(&str, Kind); 5] = [
    ("wall", Kind::Wall),
    ("door", Kind::Door),
    ("window", Kind::Glass),
    ("glass", Kind::Glass),
    ("obstacle", Kind::Obstacle),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Wall,
    Door,
    Glass,
    Obstacle,
    Entity(TypeId),
}

impl Compiler<'_> {
    /// `None` for a feature that is at fault, or that is a blank row of the layer's table.
    pub(super) fn kind_of(&mut self, feature: &Feature, layer: Option<&Name>) -> Option<Kind> {
        let is_named = feature.property("name").is_some();
        if !is_named && feature.corners().next().is_none() {
            return None;
        }
        let own = KIND_KEYS.iter().filter_map(|key| feature.property(key));
        if let Some(kind) = own.into_iter().find_map(|it| self.kind_named(&it.text, feature)) {
            return Some(kind);
        }
        let of_layer = layer.and_then(|layer| self.kind_named(&layer.text, feature));
        // In a layer of walls, `type` may well be "brick".
        let is_explained = of_layer.is_some_and(|kind| kind != Kind::Entity(TypeId::PLACE));
        let stated = feature.property("type").or(feature.property("kind"));
        if let Some(stated) = stated.filter(|_| !is_explained) {
            self.unknown_kind(stated);
            return None;
        }
        of_layer.or_else(|| self.kind_by_shape(feature, is_named))
    }

    /// A type or a barrier, in any case, in the singular or the plural.
    fn kind_named(&self, name: &str, feature: &Feature) -> Option<Kind> {
        let written = word(name);
        let forms = [Some(&*written), written.strip_suffix('s'), written.strip_suffix("es")];
        forms.into_iter().flatten().find_map(|form| {
            let barrier = BARRIERS.iter().find(|(name, _)| *name == form).map(|(_, kind)| *kind);
            let alike = self.symbols.types.entries().filter(|(name, _)| word(name) == form);
            let entity = alike.last().and_then(|(_, ty)| match ty {
                Type::Entity(ty) => Some(Kind::Entity(ty)),
                _ => (ty == Type::Area).then_some(Kind::Entity(TypeId::PLACE)),
            });
            let room = matches!(form, "room" | "zone").then_some(Kind::Entity(TypeId::PLACE));
            // A scenario may have a type `Door`, and doors that are lines as well.
            if feature.lines.is_empty() { entity.or(barrier).or(room) } else { barrier.or(entity) }
        })
    }

    fn kind_by_shape(&mut self, feature: &Feature, is_named: bool) -> Option<Kind> {
        match (feature.points.is_empty(), is_named) {
            _ if !feature.lines.is_empty() => Some(Kind::Wall),
            (true, true) => Some(Kind::Entity(TypeId::PLACE)),
            (true, false) => Some(Kind::Obstacle),
            (false, true) => Some(Kind::Entity(TypeId::THING)),
            (false, false) => {
                let message = "this point has neither a name nor a type";
                let help = "give it a property `name` or `type`, or delete it";
                self.refuse(Code::BAD_FEATURE, feature.span, message, help);
                None
            }
        }
    }

    fn unknown_kind(&mut self, stated: &Name) {
        let known = self.symbols.types.names().chain(BARRIERS.map(|(name, _)| name));
        let help = did_you_mean(&stated.text, known).unwrap_or_else(|| {
            "write `wall`, `door`, `glass`, `obstacle`, `place`, or a type that the scenario declares"
                .to_owned()
        });
        let message = format!("there is no type `{}`", stated.text);
        self.refuse(Code::BAD_FEATURE, stated.span, message, &help);
    }
}

/// A name as a scenario can write it: itself if it can be, or else `gate_a1` for "Gate A1", and
/// `room_101` for a `Room` called "101".
pub(super) fn identifier(name: &Name, type_name: &str) -> Name {
    let forms = [name.text.clone(), snake_case(&name.text)];
    let text = forms.into_iter().find(|form| is_name(form));
    let text = text.unwrap_or_else(|| snake_case(&format!("{type_name} {}", name.text)));
    Name { text, span: name.span }
}

pub(super) fn snake_case(text: &str) -> String {
    let lower = text.to_lowercase().replace(['\'', '’'], "");
    let words = lower.split(|letter| !is_word_part(letter)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}
