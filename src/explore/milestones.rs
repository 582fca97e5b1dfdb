//! The things that either happen in a run or do not.

use crate::ir::{EventId, Id, IdVec, NormId, Program};
use crate::world::{Stamp, Status, World};

#[derive(Clone, Copy)]
pub(super) enum Milestone {
    Begins(EventId),
    IsDone(EventId),
    Fails(EventId),
    Reaches(EventId, usize),
    IsBreached(NormId),
}

/// An event's milestones stand together in the order above. The norms' come last.
pub(super) struct Milestones {
    pub all: Vec<Milestone>,
    first_of: IdVec<EventId, usize>,
}

pub(super) const BEGINS: usize = 0;
pub(super) const IS_DONE: usize = 1;
const FAILS: usize = 2;
const STATES: usize = 3;

impl Milestones {
    pub fn of(program: &Program) -> Milestones {
        let (mut all, mut first_of) = (Vec::new(), IdVec::default());
        for (id, event) in program.events.entries() {
            first_of.push(all.len());
            all.extend([Milestone::Begins(id), Milestone::IsDone(id), Milestone::Fails(id)]);
            let states = event.net.as_ref().map_or(0, |net| net.states.len());
            all.extend((0..states).map(|state| Milestone::Reaches(id, state)));
        }
        all.extend(program.norms.ids().map(Milestone::IsBreached));
        Milestones { all, first_of }
    }

    pub fn position(&self, event: EventId, offset: usize) -> usize {
        self.first_of[event] + offset
    }

    /// Marks those that the world remembers.
    pub fn mark(&self, world: &World, happened: &mut [bool]) {
        for (id, occurrence) in world.occurrences.entries() {
            let own = &mut happened[self.first_of[occurrence.event]..];
            own[BEGINS] |= occurrence.begun != Stamp::NEVER;
            own[IS_DONE] |= occurrence.status == Status::Done;
            own[FAILS] |= occurrence.status == Status::Failed;
            for state in
                world.occurrences.details(id).iter().flat_map(|it| it.states_reached.keys())
            {
                own[STATES + state] = true;
            }
        }
        let first_norm = self.all.len() - world.breaches.len();
        for (norm, breaches) in world.breaches.entries() {
            happened[first_norm + norm.index()] |= !breaches.is_empty();
        }
    }
}

impl Milestone {
    /// The event, the norm, or the net and its state.
    pub fn name(self, program: &Program) -> String {
        match self {
            Milestone::Begins(id) | Milestone::IsDone(id) | Milestone::Fails(id) => {
                program.events[id].name.clone()
            }
            Milestone::Reaches(id, state) => {
                let event = &program.events[id];
                let state = event.net.as_ref().map_or("", |net| &net.states[state].name);
                format!("{}.{state}", event.name)
            }
            Milestone::IsBreached(id) => program.norms[id].name.clone(),
        }
    }
}
