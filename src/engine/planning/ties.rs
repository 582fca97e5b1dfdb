//! Draws among the entities that would serve a plan equally well.
//!
//! The search takes the first of several equally good entities that it meets. Without this draw, the shop or helper
//! that was declared first would always be chosen.

use rustc_hash::FxHashMap;

use super::grounder::Grounding;
use crate::engine::model::moves::Move;
use crate::ir::EventId;
use crate::plan::{OperatorId, Planner, State};
use crate::world::{Entities, EntityId, Frame, Stream, Value};

pub(super) struct Ties<'a> {
    pub grounding: &'a Grounding,
    pub planner: &'a Planner,
    pub start: &'a State,
    pub entities: &'a Entities,
    pub stream: Stream,
}

impl Ties<'_> {
    /// Replaces each entity of a plan in turn by a random one of those with which the plan works at the same cost.
    pub fn draw(&self, mut steps: Vec<OperatorId>) -> Vec<OperatorId> {
        let mut moves_of = FxHashMap::<EventId, Vec<OperatorId>>::default();
        steps.iter().for_each(|&step| _ = moves_of.insert(self.step(step).event, Vec::new()));
        for (id, step) in (0..).map(OperatorId).zip(&self.grounding.moves) {
            moves_of.get_mut(&step.event).into_iter().for_each(|moves| moves.push(id));
        }
        if moves_of.values().all(|moves| moves.len() == 1) {
            return steps;
        }
        let mut drawn: Vec<EntityId> = Vec::new();
        while let Some((step, old)) = self.first_undrawn(&steps, &drawn) {
            let stream = self.stream.with(drawn.len() as u64);
            let ticket = |entity: EntityId| stream.ticket(self.entities[entity].stream);
            let mut rivals = self.rivals(step, old, &moves_of);
            rivals.retain(|&it| ticket(it) < ticket(old) && !drawn.contains(&it));
            rivals.sort_by_key(|&it| ticket(it));
            let with = |new| Some((new, self.swapped(&steps, [old, new], &moves_of)?));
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
    fn rivals(
        &self,
        step: &Move,
        entity: EntityId,
        moves_of: &FxHashMap<EventId, Vec<OperatorId>>,
    ) -> Vec<EntityId> {
        let role = step.roles.iter().position(|it| *it == entity.into()).unwrap_or(0);
        let others = moves_of[&step.event].iter().map(|&id| self.step(id));
        let mut rivals: Vec<EntityId> = others.filter_map(|it| it.roles[role].entity()).collect();
        rivals.sort_unstable();
        rivals.dedup();
        rivals
    }

    /// The plan with two entities in each other's places, if it works as well.
    fn swapped(
        &self,
        steps: &[OperatorId],
        pair: [EntityId; 2],
        moves_of: &FxHashMap<EventId, Vec<OperatorId>>,
    ) -> Option<Vec<OperatorId>> {
        let swap = |value: &Value| match pair.iter().position(|it| Some(*it) == value.entity()) {
            Some(side) => pair[1 - side].into(),
            None => value.clone(),
        };
        let counterpart = |&id: &OperatorId| {
            let (step, roles) =
                (self.step(id), self.step(id).roles.iter().map(swap).collect::<Frame>());
            moves_of[&step.event].iter().copied().find(|&other| self.step(other).roles == roles)
        };
        let swapped: Vec<OperatorId> = steps.iter().map(counterpart).collect::<Option<_>>()?;
        let cost = |steps: &[OperatorId]| -> f64 {
            steps.iter().map(|id| self.grounding.task.operators[id.0 as usize].cost).sum()
        };
        (cost(&swapped) == cost(steps) && self.planner.still_works(self.start, &swapped))
            .then_some(swapped)
    }
}
