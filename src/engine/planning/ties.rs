//! Draws among the entities that would serve a plan equally well.
//!
//! The search takes the first of several equally good entities that it meets. Without this draw, the shop or helper
//! that was declared first would always be chosen.

use rustc_hash::FxHashMap;

use super::grounding::Grounding;
use super::names::Renaming;
use crate::engine::model::moves::Move;
use crate::ir::EventId;
use crate::plan::{OperatorId, Planner, State};
use crate::world::{Entities, EntityId, Frame, Stream, Value};

/// The operators of each event, in the order of their casts.
pub(super) struct Choices(FxHashMap<EventId, Vec<OperatorId>>);

impl Choices {
    pub fn new(moves: &[Move]) -> Choices {
        let mut choices = FxHashMap::<EventId, Vec<OperatorId>>::default();
        for (id, step) in (0..).map(OperatorId).zip(moves) {
            choices.entry(step.event).or_default().push(id);
        }
        for operators in choices.values_mut() {
            operators
                .sort_by(|a, b| cast_of(&moves[a.0 as usize]).cmp(cast_of(&moves[b.0 as usize])));
        }
        Choices(choices)
    }

    pub fn of(&self, event: EventId) -> &[OperatorId] {
        self.0.get(&event).map_or(&[], Vec::as_slice)
    }

    pub fn find(&self, moves: &[Move], step: &Move) -> Option<OperatorId> {
        let (all, own) = (self.of(step.event), |id: &OperatorId| &moves[id.0 as usize]);
        let from = all.partition_point(|id| cast_of(own(id)).lt(cast_of(step)));
        let mut alike = all[from..].iter().take_while(|id| cast_of(own(id)).eq(cast_of(step)));
        alike.find(|id| own(id) == step).copied()
    }
}

fn cast_of(step: &Move) -> impl Iterator<Item = Option<i64>> {
    step.roles.iter().map(Value::ordinal)
}

pub(super) struct Ties<'a> {
    pub grounding: &'a Grounding,
    pub planner: &'a Planner,
    pub choices: &'a Choices,
    pub start: &'a State,
    pub renaming: &'a Renaming<'a>,
    pub entities: &'a Entities,
    pub stream: Stream,
}

impl Ties<'_> {
    /// Replaces each entity of a plan in turn by a random one of those with which the plan works at the same cost.
    pub fn draw(&self, mut steps: Vec<OperatorId>) -> Vec<OperatorId> {
        let mut drawn: Vec<EntityId> = Vec::new();
        while let Some((step, old)) = self.first_undrawn(&steps, &drawn) {
            let stream = self.stream.with(drawn.len() as u64);
            let ticket = |entity: EntityId| {
                self.renaming.entity(entity).map(|it| stream.ticket(self.entities[it].stream))
            };
            let mut rivals = self.rivals(step, old);
            rivals.retain(|&it| ticket(it) < ticket(old) && !drawn.contains(&it));
            rivals.sort_by_cached_key(|&it| ticket(it));
            let with = |new| Some((new, self.swapped(&steps, [old, new])?));
            match rivals.into_iter().find_map(with) {
                Some((new, swapped)) => {
                    drawn.push(new);
                    steps = swapped;
                }
                None => drawn.push(old),
            }
        }
        steps
    }

    fn step(&self, id: OperatorId) -> &Move {
        &self.grounding.moves[id.0 as usize]
    }

    fn first_undrawn(&self, steps: &[OperatorId], drawn: &[EntityId]) -> Option<(&Move, EntityId)> {
        steps.iter().map(|&id| self.step(id)).find_map(|step| {
            Some((
                step,
                step.roles.iter().filter_map(Value::entity).find(|it| !drawn.contains(it))?,
            ))
        })
    }

    /// The entities that have this entity's role in some move of the same event.
    fn rivals(&self, step: &Move, entity: EntityId) -> Vec<EntityId> {
        let role = step.roles.iter().position(|it| *it == entity.into()).unwrap_or(0);
        let others = self.choices.of(step.event).iter().map(|&id| self.step(id));
        let mut rivals: Vec<EntityId> = others.filter_map(|it| it.roles[role].entity()).collect();
        rivals.sort_unstable();
        rivals.dedup();
        rivals
    }

    /// The plan with two entities in each other's places, if it works as well.
    fn swapped(&self, steps: &[OperatorId], pair: [EntityId; 2]) -> Option<Vec<OperatorId>> {
        let swap = |value: &Value| match pair.iter().position(|it| Some(*it) == value.entity()) {
            Some(side) => pair[1 - side].into(),
            None => value.clone(),
        };
        let counterpart = |&id: &OperatorId| {
            let (step, roles) =
                (self.step(id), self.step(id).roles.iter().map(swap).collect::<Frame>());
            self.choices.find(&self.grounding.moves, &Move { event: step.event, roles })
        };
        let swapped: Vec<OperatorId> = steps.iter().map(counterpart).collect::<Option<_>>()?;
        let cost = |steps: &[OperatorId]| -> f64 {
            steps.iter().map(|id| self.grounding.task.operators[id.0 as usize].cost).sum()
        };
        (cost(&swapped) == cost(steps) && self.planner.still_works(self.start, &swapped))
            .then_some(swapped)
    }
}
