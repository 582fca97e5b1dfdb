//! The director, who chooses casts and keeps no state.

pub(crate) mod candidates;
pub(crate) mod estimates;
pub(crate) mod groups;
pub(crate) mod lottery;
mod nearest;
pub(crate) mod preferences;
pub(crate) mod search;
pub(crate) mod ties;

use smallvec::SmallVec;

use super::kernel::keys::LiveKey;
use super::model::claim::{Access, Claim};
use crate::ir::{Program, Role, Time, TypeId};
use crate::world::{EntityId, Eval, Frame, Show, World};

/// What the director has to know about which agents and things are in use.
pub(crate) trait Roster {
    fn access(&self, claim: &Claim, role: &Role, entity: EntityId) -> Access;

    /// The members of a pool that are not busy for a claim, and perhaps some more, in order. It gives up if there are
    /// more than `most`, or no index can tell.
    fn vacancies(
        &self,
        claim: &Claim,
        role: &Role,
        pool: TypeId,
        most: usize,
    ) -> Option<Vec<EntityId>>;

    /// Whether another branch of the same family is using the agent. Such an agent could be shared, but is not cast
    /// again.
    fn is_at_work_for(&self, claim: &Claim, agent: EntityId) -> bool;

    fn has_begun(&self, claim: &Claim) -> bool;

    /// The occurrence that makes a claim, and its ancestors.
    fn lineage(&self, claim: &Claim) -> SmallVec<[LiveKey; 4]>;

    /// The latest of a thing's present holders.
    fn last_holder(&self, thing: EntityId) -> Option<LiveKey>;

    /// Whether another occurrence has booked an entity within a span. The span is asked for only if it matters.
    fn is_booked(
        &self,
        claim: &Claim,
        entity: EntityId,
        span: &mut dyn FnMut() -> (Time, Time),
    ) -> bool;

    fn booking_count(&self) -> usize;
}

#[derive(Clone, Copy)]
pub(crate) struct Director<'a> {
    program: &'a Program,
    world: &'a World,
    roster: &'a dyn Roster,
}

impl<'a> Director<'a> {
    pub fn new(Show { program, world }: Show<'a>, roster: &'a dyn Roster) -> Director<'a> {
        Director { program, world, roster }
    }

    fn show(self) -> Show<'a> {
        Show { program: self.program, world: self.world }
    }

    fn reality<'e>(self, frame: &'e mut Frame) -> Eval<'e>
    where
        'a: 'e,
    {
        Eval::new(self.program, self.world, frame)
    }
}

#[cfg(test)]
mod tests;
