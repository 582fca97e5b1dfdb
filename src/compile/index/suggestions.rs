//! The names that could stand where the cursor is.

use super::super::Compiler;
use super::super::symbols::Layer;
use super::meanings::SPEECH;
use super::{Among, Meaning};
use crate::ir::{BuiltIn, Type, TypeId};
use crate::syntax::{CURSOR, Kind, is_name, is_word};

const VALUE_WORDS: [&str; 6] = ["true", "false", "none", "now", "not", "if"];
const CHANGE_WORDS: [&str; 2] = ["not", "each"];

pub(crate) struct Suggestion {
    pub name: String,
    pub meaning: Meaning,
    /// Whether it has the type that is wanted.
    pub fits: bool,
    /// Whether it names a role, and so takes a colon.
    pub is_label: bool,
}

impl Compiler<'_> {
    pub(super) fn suggest(&mut self, among: Among) {
        let found = self.suggestions(among);
        if let Some(index) = &mut self.index {
            index.suggestions.extend(found);
        }
    }

    /// What can stand here, and what can begin something that can.
    fn suggestions(&self, among: Among) -> Vec<Suggestion> {
        let has_value = |it: &Meaning| !matches!(it.kind, Kind::Event | Kind::Net);
        let functions = |wanted| self.offer(Among::Functions, wanted, has_value);
        let values_of = |ty| self.offer(Among::Values(ty), ty, |it| self.fits(it, ty));
        let all = |among, wanted| self.offer(among, wanted, |_| true);
        let lists = match among {
            Among::Values(wanted) => {
                vec![all(among, wanted), functions(wanted), all(Among::Words(&VALUE_WORDS), wanted)]
            }
            Among::Functions => vec![functions(Type::Unknown)],
            Among::Steps => vec![values_of(Type::AGENT), all(among, Type::Unknown)],
            Among::Changes => vec![
                all(among, Type::Bool),
                values_of(Type::ENTITY),
                all(Among::Words(&CHANGE_WORDS), Type::Unknown),
            ],
            _ => vec![all(among, Type::Unknown)],
        };
        lists.into_iter().flatten().collect()
    }

    fn offer(
        &self,
        among: Among,
        wanted: Type,
        keeps: impl Fn(&Meaning) -> bool,
    ) -> Vec<Suggestion> {
        let suggestion = |name: &str| {
            let meaning = self.meaning(name, among, Layer::Scenario).filter(&keeps)?;
            let (fits, is_label) = (
                self.fits(&meaning, wanted),
                matches!(among, Among::Roles(_) | Among::NormVariables(_)),
            );
            Some(Suggestion { name: name.to_owned(), meaning, fits, is_label })
        };
        let names = self.names(among).into_iter().filter(|name| *name != CURSOR && is_word(name));
        names.filter_map(suggestion).collect()
    }

    fn fits(&self, meaning: &Meaning, wanted: Type) -> bool {
        match (meaning.ty.unwrap_or(Type::Nothing), wanted) {
            (Type::Nothing | Type::Unknown, _) => false,
            (Type::Entity(found) | Type::Group(found), Type::Entity(ty) | Type::Group(ty)) => {
                self.program.is_a(found, ty)
            }
            (Type::Int, Type::NUMBER) | (Type::Point | Type::Entity(_), Type::Destination) => true,
            (found, _) => found == wanted,
        }
    }

    /// Every name that may have a meaning here, and perhaps others.
    fn names(&self, among: Among) -> Vec<&str> {
        let (symbols, program) = (&*self.symbols, &*self.program);
        match among {
            Among::Types(_) => symbols.types.names().collect(),
            Among::Values(_) => {
                let rows = symbols.rows.keys().filter(|name| is_name(name));
                let others = symbols.members.keys().chain(rows).map(String::as_str);
                self.scope.names().chain(symbols.globals.names()).chain(others).collect()
            }
            Among::Params => symbols.globals.names().collect(),
            Among::Members(id) => program.enums[id].members.iter().map(String::as_str).collect(),
            Among::Attributes(Type::Entity(owner)) => self.attribute_names(owner),
            Among::Attributes(_) => vec!["x", "y"],
            Among::Functions => symbols.callables.names().chain(BuiltIn::names()).collect(),
            Among::Events | Among::Maps | Among::Steps | Among::Changes => {
                symbols.callables.names().collect()
            }
            Among::Norms => symbols.rules.names().collect(),
            Among::Roles(event) => program.events[event].roles.iter().map(|it| &*it.name).collect(),
            Among::NormVariables(norm) => {
                program.norms[norm].variables.variables.iter().map(|it| &*it.name).collect()
            }
            Among::States(net) => {
                let states = program.events[net].net.iter().flat_map(|net| &net.states);
                states.map(|state| &*state.name).collect()
            }
            Among::Concepts(map) => program.maps[map].concepts.iter().map(|it| &*it.name).collect(),
            Among::Actions(_) | Among::AllActions => {
                symbols.actions.keys().map(String::as_str).chain(SPEECH).collect()
            }
            Among::Bodies => symbols.bodies.names().collect(),
            Among::Motions => symbols.motions.names().collect(),
            Among::Shared(kind) => {
                let keys = self.index.iter().flat_map(|index| index.origins.keys());
                keys.filter(|key| key.0 == kind).map(|key| &*key.2).collect()
            }
            Among::Words(words) => words.to_vec(),
        }
    }

    fn attribute_names(&self, owner: TypeId) -> Vec<&str> {
        let tables = self.program.lineage(owner).map(|ty| &self.symbols.attributes[ty]);
        tables.flat_map(|names| names.keys().map(String::as_str)).collect()
    }
}
