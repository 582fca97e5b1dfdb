//! Reads a fuzzy cognitive map's inputs and weights from the world, and settles it.

use super::Eval;
use crate::fcm::{self, Network, Push, Unrest};
use crate::ir::{Activation, CognitiveMap, ConceptKind, Expr, MapId, Update};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{Outcome, Value};

/// Trying a binding takes about as long as this many steps of a round.
const STEPS_IN_A_BINDING: usize = 32;

/// What a map came to.
pub(crate) struct Decision {
    /// Every concept's result, in declared order.
    pub values: Vec<f64>,
    /// Whether the values are means over a limit cycle.
    pub is_cycle: bool,
    network: Network,
    initial: Vec<f64>,
}

impl Decision {
    /// How much each input pushed a concept, from the most for it to the most against. This
    /// settles the map again for each input.
    pub fn pushes(&self, concept: usize) -> Vec<Push> {
        self.network.pushes(&self.initial, concept, self.values[concept])
    }
}

impl Eval<'_> {
    /// Settles a map for these arguments. `span` is the place that asks.
    pub fn decide(&mut self, map: MapId, args: &[Value], span: Span) -> Outcome<Decision> {
        let map = &self.program.maps[map];
        let outer = std::mem::replace(self.frame, args.into());
        let read = crate::base::stack::with_room(self.program.depth, || self.read_map(map));
        *self.frame = outer;
        let (network, initial) = read?;
        let rest = network.settle(&initial).map_err(|unrest| no_rest(map, unrest, span))?;
        let work = 1 + network.size() + network.size() * rest.rounds / STEPS_IN_A_BINDING;
        self.spend(work, span).map_err(|_| {
            let message = format!("this reads the map `{}` too many times at once", map.name);
            Diagnostic::error(Code::TOO_MUCH, span, message)
                .with_help("each read settles the map afresh, so keep its result in a relation")
        })?;
        Ok(Decision { values: rest.values, is_cycle: rest.period.is_some(), network, initial })
    }

    pub(super) fn concept(
        &mut self,
        map: MapId,
        concept: usize,
        args: &[Expr],
        span: Span,
    ) -> Outcome<Value> {
        let args = self.values(args)?;
        if args.iter().any(Value::is_none) {
            return Ok(Value::None);
        }
        Ok(Value::Number(self.decide(map, &args, span)?.values[concept]))
    }

    fn read_map(&mut self, map: &CognitiveMap) -> Outcome<(Network, Vec<f64>)> {
        let mut initial = vec![0.0; map.concepts.len()];
        for (value, concept) in initial.iter_mut().zip(&map.concepts) {
            if let Some(expr) = &concept.initial {
                *value = self.number_or_zero(expr)?;
            }
        }
        let mut edges = Vec::with_capacity(map.edges.len());
        for edge in &map.edges {
            let weight = self.number_or_zero(&edge.weight)?;
            if weight.abs() > 1.0 {
                let (from, to) = (&map.concepts[edge.from].name, &map.concepts[edge.to].name);
                let message = format!(
                    "the weight of `{from} -> {to}` is {weight}, and a weight lies between -1 and 1"
                );
                return Err(Diagnostic::error(Code::BAD_VALUE, edge.weight.span, message)
                    .with_help("keep it in range with `clamp(x, -1, 1)`"));
            }
            edges.push(fcm::Edge { from: edge.from, to: edge.to, weight });
        }
        let activation = match &map.activation {
            Activation::Identity => fcm::Activation::Identity,
            Activation::Sigmoid(slope) => fcm::Activation::Sigmoid(self.number_or_zero(slope)?),
            Activation::Tanh => fcm::Activation::Tanh,
            Activation::Bivalent => fcm::Activation::Bivalent,
            Activation::Trivalent => fcm::Activation::Trivalent,
        };
        let update = match map.update {
            Update::Kosko => fcm::Update::Kosko,
            Update::Modified => fcm::Update::Modified,
            Update::Rescaled => fcm::Update::Rescaled,
        };
        let is_input = map.concepts.iter().map(|it| it.kind == ConceptKind::Input).collect();
        Ok((Network { is_input, edges, activation, update }, initial))
    }

    /// What is `none`, such as the distance to something that is nowhere, counts as 0.
    fn number_or_zero(&mut self, expr: &Expr) -> Outcome<f64> {
        Ok(self.value(expr)?.number().unwrap_or(0.0))
    }
}

fn no_rest(map: &CognitiveMap, unrest: Unrest, span: Span) -> Diagnostic {
    let concept = &map.concepts[unrest.concept];
    let message = format!("the map `{}` finds no rest in {} rounds", map.name, unrest.rounds);
    let fate = if unrest.value.is_finite() { "is still moving" } else { "grows without bound" };
    Diagnostic::error(Code::ENDLESS, span, message)
        .with_related(concept.span, format!("`{}` {fate}", concept.name))
        .with_help("weaken the loop that feeds it, or bound the values with `activation tanh`")
}
