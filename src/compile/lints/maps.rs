//! Reports the parts of a map that do nothing, and maps that do not come to rest.

use super::MAX_FINDINGS;
use crate::analysis::fold;
use crate::fcm::{self, Network};
use crate::ir::{Activation, CognitiveMap, ConceptKind, Update};
use crate::source::{Code, Diagnostic};

/// The steps that trial runs may take, over all maps. Later maps are left to the run.
pub(super) const MAX_STEPS: usize = 200_000_000;

pub(super) fn check(map: &CognitiveMap, steps_left: &mut usize) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = unfed_decisions(map).take(MAX_FINDINGS).collect();
    found.extend(edges_into_inputs(map).take(MAX_FINDINGS));
    if *steps_left > 0 {
        found.extend(Trial::of(map).and_then(|trial| trial.run(steps_left)));
    }
    found
}

fn unfed_decisions(map: &CognitiveMap) -> impl Iterator<Item = Diagnostic> {
    let mut is_fed = vec![false; map.concepts.len()];
    map.edges.iter().filter(|edge| edge.from != edge.to).for_each(|edge| is_fed[edge.to] = true);
    let unfed = map.concepts.iter().zip(is_fed);
    unfed.filter(|(it, is_fed)| it.kind == ConceptKind::Decision && !is_fed).map(|(decision, _)| {
        let message = format!("nothing feeds the decision `{}`", decision.name);
        let help = format!("its value is always the same; add an edge `... -> {}`", decision.name);
        Diagnostic::warning(Code::NO_EFFECT, decision.span, message).with_help(help)
    })
}

fn edges_into_inputs(map: &CognitiveMap) -> impl Iterator<Item = Diagnostic> {
    map.edges.iter().filter(|edge| map.concepts[edge.to].kind == ConceptKind::Input).map(|edge| {
        let (from, to) = (&map.concepts[edge.from].name, &map.concepts[edge.to].name);
        let message = format!("`{from} -> {to}` does nothing, since an input is held fixed");
        Diagnostic::warning(Code::NO_EFFECT, edge.weight.span, message)
            .with_help(format!("to let it change, declare it as `concept {to} = ...`"))
    })
}

/// A map with constant weights, set up to be run by the compiler.
struct Trial<'a> {
    map: &'a CognitiveMap,
    network: Network,
    initial: Vec<f64>,
    /// Whether no starting value had to be guessed, so that every run will go the same way.
    is_exact: bool,
}

impl<'a> Trial<'a> {
    fn of(map: &'a CognitiveMap) -> Option<Trial<'a>> {
        let edge = |edge: &crate::ir::Edge| {
            let weight = fold(&edge.weight).filter(|weight| weight.abs() <= 1.0)?;
            Some(fcm::Edge { from: edge.from, to: edge.to, weight })
        };
        let network = Network {
            is_input: map.concepts.iter().map(|it| it.kind == ConceptKind::Input).collect(),
            edges: map.edges.iter().map(edge).collect::<Option<_>>()?,
            activation: match &map.activation {
                Activation::Identity => fcm::Activation::Identity,
                Activation::Sigmoid(slope) => fcm::Activation::Sigmoid(fold(slope)?),
                Activation::Tanh => fcm::Activation::Tanh,
                Activation::Bivalent => fcm::Activation::Bivalent,
                Activation::Trivalent => fcm::Activation::Trivalent,
            },
            update: match map.update {
                Update::Kosko => fcm::Update::Kosko,
                Update::Modified => fcm::Update::Modified,
                Update::Rescaled => fcm::Update::Rescaled,
            },
        };
        let known = map.concepts.iter().map(|it| it.initial.as_ref().map_or(Some(0.0), fold));
        let initial: Vec<f64> = known.clone().map(|value| value.unwrap_or(1.0)).collect();
        let is_exact = known.clone().all(|value| value.is_some());
        let is_finite = initial.iter().all(|value| value.is_finite());
        is_finite.then_some(Trial { map, network, initial, is_exact })
    }

    fn run(&self, steps_left: &mut usize) -> Option<Diagnostic> {
        let outcome = self.network.settle(&self.initial);
        let rounds = outcome.as_ref().map_or_else(|unrest| unrest.rounds, |rest| rest.rounds);
        *steps_left = steps_left.saturating_sub(rounds * self.network.size());
        let name = &self.map.name;
        let (code, message, help) = match outcome {
            Ok(rest) => (
                Code::LIMIT_CYCLE,
                format!("the map `{name}` goes round in a cycle of {} rounds", rest.period?),
                "its results are the means over the cycle; weaken the loop to bring it to rest",
            ),
            Err(_) => (
                Code::DIVERGES,
                format!("the map `{name}` finds no rest in {rounds} rounds"),
                "weaken the loop, or bound the values with `activation tanh` or `sigmoid(k)`",
            ),
        };
        let cycle = self.network.driving_loop(&self.initial, rounds);
        let span = cycle.first().map_or(self.map.span, |&edge| self.map.edges[edge].weight.span);
        let is_certain = self.is_exact && code == Code::DIVERGES;
        let report = if is_certain { Diagnostic::error } else { Diagnostic::warning };
        let mut diagnostic = report(code, span, message).with_help(help);
        if !cycle.is_empty() {
            diagnostic = diagnostic.with_note(format!("the loop is {}", self.path(&cycle)));
        } else if self.network.update != fcm::Update::Kosko {
            diagnostic = diagnostic.with_note("its `update` feeds each concept back into itself");
        }
        if !self.is_exact {
            diagnostic = diagnostic.with_note("it was tried with 1 for each value that varies");
        }
        Some(diagnostic)
    }

    fn path(&self, cycle: &[usize]) -> String {
        const EDGES_SHOWN: usize = 8;
        let name = |concept: usize| self.map.concepts[concept].name.as_str();
        let edges = || cycle.iter().map(|&edge| &self.map.edges[edge]);
        let mut names: Vec<&str> = edges().take(1).map(|edge| name(edge.from)).collect();
        names.extend(edges().take(EDGES_SHOWN).map(|edge| name(edge.to)));
        names.extend((cycle.len() > EDGES_SHOWN).then_some("…"));
        names.join(" -> ")
    }
}
