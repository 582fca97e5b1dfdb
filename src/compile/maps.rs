//! Lowers fuzzy cognitive maps.

use super::index::Among;
use rustc_hash::FxHashMap;

use super::Compiler;
use super::symbols::Callable;
use super::types::invalid;
use crate::ir::{
    Activation, CognitiveMap, Concept, ConceptKind, Edge, Expr, ExprKind, MapId, Type, Update,
};
use crate::source::{Code, Diagnostic, Loader, Span};
use crate::syntax::ast::{self, FcmClause, Headed, Name, Spanned};

type Declared = Headed<Spanned<FcmClause>>;

impl Compiler<'_> {
    pub(super) fn declare_map(&mut self, written: &Declared) -> MapId {
        let params =
            self.plain_params(&written.params, "a map").into_iter().map(|(_, ty)| ty).collect();
        let declared = concepts_of(written);
        self.check_distinct(declared.iter().map(|(name, ..)| *name));
        let concept = |&(name, kind, _): &(&Name, _, _)| Concept {
            name: name.text.clone(),
            span: name.span,
            kind,
            initial: None,
        };
        let (name, concepts) = (&written.name, declared.iter().map(concept).collect());
        let map = CognitiveMap {
            name: name.text.clone(),
            span: name.span,
            params,
            concepts,
            ..CognitiveMap::default()
        };
        let positions = map.concepts.iter().enumerate().map(|(at, it)| (it.name.clone(), at));
        self.symbols.concepts.push(positions.collect());
        let id = self.program.maps.push(map);
        self.declare(|names| &mut names.callables, name, Callable::Map(id));
        id
    }

    pub(super) fn lower_map(&mut self, id: MapId, written: &Declared, loader: &dyn Loader) {
        let errors = self.errors.len();
        // Any condition may come to watch the map, in anybody's beliefs.
        self.scope.viewer = Some(super::scope::Viewer::Anyone);
        self.scope.is_watched = true;
        for (param, ty) in written.params.iter().zip(self.program.maps[id].params.clone()) {
            self.bind(&param.name, ty);
        }
        for (position, (_, _, initial)) in concepts_of(written).into_iter().enumerate() {
            self.program.maps[id].concepts[position].initial =
                initial.map(|it| self.steady(it, Type::NUMBER, "a map"));
        }
        let mut seen = Vec::new();
        for clause in &written.clauses {
            match &clause.node {
                FcmClause::Edge { from, to, weight } => {
                    let ends = [from, to].map(|name| self.concept_named(id, name));
                    let weight = self.steady(weight, Type::NUMBER, "a map");
                    self.add_edge(id, ends, weight);
                }
                FcmClause::Weights(path) => drop(self.read_weights(id, path, loader)),
                FcmClause::Activation(name, slope) => {
                    self.once(&mut seen, "`activation`", clause.span);
                    self.program.maps[id].activation = self.activation(name, slope.as_ref());
                }
                FcmClause::Update(name) => {
                    self.once(&mut seen, "`update`", clause.span);
                    self.program.maps[id].update = self.update_rule(name);
                }
                _ => {}
            }
        }
        self.check_edges_differ(id);
        if self.errors.len() > errors {
            self.symbols.broken_maps.insert(id);
        }
    }

    fn check_edges_differ(&mut self, id: MapId) {
        let map = &self.program.maps[id];
        let mut first_seen = FxHashMap::default();
        let mut repeats = Vec::new();
        for edge in &map.edges {
            if let Some(other) = first_seen.insert((edge.from, edge.to), edge.weight.span) {
                let (from, to) = (&map.concepts[edge.from].name, &map.concepts[edge.to].name);
                let message = format!("`{from} -> {to}` has two weights");
                let error = Diagnostic::error(Code::DUPLICATE, edge.weight.span, message);
                repeats.push(error.with_related(other, "the other is here"));
            }
        }
        repeats.into_iter().for_each(|error| self.report(error));
    }

    pub(super) fn add_edge(&mut self, id: MapId, ends: [Option<usize>; 2], weight: Expr) {
        let [Some(from), Some(to)] = ends else {
            self.symbols.broken_maps.insert(id);
            return;
        };
        let constant = crate::analysis::folded(&weight).and_then(|_| self.constant(&weight));
        if let Some(value) = constant.filter(|value| value.abs() > 1.0) {
            let concepts = &self.program.maps[id].concepts;
            let message = format!(
                "the weight of `{} -> {}` is {}, and a weight lies between -1 and 1",
                concepts[from].name,
                concepts[to].name,
                crate::ir::write_number(value)
            );
            let help = "to make this cause count for more, weaken the others";
            self.refuse(Code::OUT_OF_RANGE, weight.span, message, help);
        }
        self.program.maps[id].edges.push(Edge { from, to, weight });
    }

    fn activation(&mut self, name: &Name, slope: Option<&ast::Expr>) -> Activation {
        self.mention(name, Among::Words(&["identity", "sigmoid", "tanh", "bivalent", "trivalent"]));
        match (name.text.as_str(), slope) {
            ("sigmoid", Some(slope)) => {
                return Activation::Sigmoid(self.steady(slope, Type::NUMBER, "a map"));
            }
            ("tanh", None) => return Activation::Tanh,
            ("bivalent", None) => return Activation::Bivalent,
            ("trivalent", None) => return Activation::Trivalent,
            ("identity", None) => {}
            _ => {
                let help = "it is `identity`, `sigmoid(k)`, `tanh`, `bivalent` or `trivalent`";
                self.refuse(Code::UNKNOWN_NAME, name.span, "there is no such activation", help);
            }
        }
        Activation::Identity
    }

    fn update_rule(&mut self, name: &Name) -> Update {
        self.mention(name, Among::Words(&["kosko", "modified", "rescaled"]));
        match name.text.as_str() {
            "modified" => return Update::Modified,
            "rescaled" => return Update::Rescaled,
            "kosko" => {}
            _ => self.unknown(
                name,
                "update",
                Some("it is `kosko`, `modified` or `rescaled`".to_owned()),
            ),
        }
        Update::Kosko
    }

    pub(super) fn concept_named(&mut self, map: MapId, name: &Name) -> Option<usize> {
        self.mention(name, Among::Concepts(map));
        let position = self.symbols.concepts[map].get(&name.text).copied();
        let map = &self.program.maps[map];
        if position.is_none() {
            let hint = self.hint(name, map.concepts.iter().map(|concept| concept.name.as_str()));
            self.missing_name(name, format!("`{}` has no concept `{}`", map.name, name.text), hint);
        }
        position
    }

    pub(super) fn concept(
        &mut self,
        map: MapId,
        call: &ast::Call,
        name: &Name,
        span: Span,
    ) -> Expr {
        let args = self.arguments(call, &self.program.maps[map].params.clone(), Self::matching);
        let Some(concept) = self.concept_named(map, name) else { return invalid(span) };
        Expr { kind: ExprKind::Concept(map, concept, args), ty: Type::NUMBER, span }
    }
}

fn concepts_of(map: &Declared) -> Vec<(&Name, ConceptKind, Option<&ast::Expr>)> {
    let concepts = map.clauses.iter().flat_map(|clause| match &clause.node {
        FcmClause::Input(input) => vec![(&input.name, ConceptKind::Input, Some(&input.value))],
        FcmClause::Concept(name, initial) => vec![(name, ConceptKind::Inner, initial.as_ref())],
        FcmClause::Decisions(names) => {
            names.iter().map(|name| (name, ConceptKind::Decision, None)).collect()
        }
        _ => Vec::new(),
    });
    concepts.collect()
}
