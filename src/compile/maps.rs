//! Lowers fuzzy cognitive maps.

use super::Compiler;
use super::sheets::Cell;
use super::symbols::Callable;
use super::types::invalid;
use crate::ir::{
    Activation, CognitiveMap, Concept, ConceptKind, Edge, Expr, ExprKind, MapId, Type, Update,
};
use crate::source::{Code, Loader, Span};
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
        let id = self.program.maps.push(map);
        self.declare(|names| &mut names.callables, name, Callable::Map(id));
        id
    }

    pub(super) fn lower_map(&mut self, id: MapId, written: &Declared, loader: &dyn Loader) {
        // Any condition may come to watch the map.
        self.scope.is_watched = true;
        for (param, ty) in written.params.iter().zip(self.program.maps[id].params.clone()) {
            self.scope.bind(&param.name, ty);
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
    }

    fn add_edge(&mut self, id: MapId, ends: [Option<usize>; 2], weight: Expr) {
        let [Some(from), Some(to)] = ends else { return };
        if super::bodies::fold(&weight).is_some_and(|weight| weight.abs() > 1.0) {
            self.refuse(Code::OUT_OF_RANGE, weight.span, "a weight lies between -1 and 1", "");
        }
        self.program.maps[id].edges.push(Edge { from, to, weight });
    }

    fn activation(&mut self, name: &Name, slope: Option<&ast::Expr>) -> Activation {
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

    fn read_weights(&mut self, id: MapId, path: &Name, loader: &dyn Loader) -> Option<()> {
        let names: Vec<String> =
            self.program.maps[id].concepts.iter().map(|it| it.name.to_lowercase()).collect();
        let is_header = |row: &[Cell]| row.iter().skip(1).any(|cell| names.contains(&cell.word()));
        let sheet = self.read_sheet(path, loader, &is_header, "that names the map's concepts")?;
        let concept = |compiler: &mut Self, cell: &Cell| {
            let known = names.iter().position(|name| *name == cell.word());
            known.or_else(|| compiler.concept_named(id, &cell.name()))
        };
        let columns: Vec<Option<usize>> = sheet
            .header
            .iter()
            .skip(1)
            .map(|cell| if cell.text.is_empty() { None } else { concept(self, cell) })
            .collect();
        for row in &sheet.rows {
            let from = concept(self, row.first()?);
            for (cell, to) in
                row.iter().skip(1).zip(&columns).filter(|(cell, _)| !cell.text.is_empty())
            {
                let weight = self.cell_value(cell, Type::NUMBER);
                if super::bodies::fold(&weight) != Some(0.0) {
                    self.add_edge(id, [from, *to], weight);
                }
            }
        }
        Some(())
    }

    pub(super) fn concept_named(&mut self, map: MapId, name: &Name) -> Option<usize> {
        let map = &self.program.maps[map];
        let position = map.concepts.iter().position(|concept| concept.name == name.text);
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
