//! The run that a question is about.

use super::{Finding, MOST_SHOWN, Wanted};
use crate::engine::Run;
use crate::engine::core::state::State;
use crate::engine::systems::Systems;
use crate::ir::{EventId, Program};
use crate::source::Span;
use crate::world::{OccurrenceId, Show, Stamp, Value, World, matches_term};

/// A read-only view of a run and its scenario.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub program: &'a Program,
    pub run: &'a Run,
    pub world: &'a World,
    pub state: &'a State,
    pub systems: &'a Systems,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program, run: &'a Run) -> Context<'a> {
        Context { program, run, world: &run.world, state: &run.state, systems: &run.systems }
    }

    /// Says how many of a list are not shown.
    pub fn left_out(&self, count: usize, which: &str) -> Vec<Finding> {
        match count.saturating_sub(MOST_SHOWN) {
            0 => Vec::new(),
            1 => vec![Finding::plain(format!("(1 {which} one is left out)"))],
            more => vec![Finding::plain(format!("({more} {which} ones are left out)"))],
        }
    }

    /// In the order of their requests. A role that was never cast might have been anybody's.
    pub fn matches(&self, event: EventId, wanted: &Wanted) -> Vec<OccurrenceId> {
        let all = self.world.occurrences().entries();
        let all = all.filter(|(id, it)| it.event == event && !self.world.is_forgotten(*id));
        let matches = all.filter(|(_, it)| {
            let is_uncast = |value: &Value| value.is_none() && it.begun == Stamp::NEVER;
            wanted
                .iter()
                .zip(&it.roles)
                .all(|(term, value)| matches_term(term, value) || is_uncast(value))
        });
        matches.map(|(id, _)| id).collect()
    }

    pub fn show(&self) -> Show<'a> {
        Show { program: self.program, world: self.world }
    }

    pub(super) fn time(&self, stamp: crate::world::Stamp) -> String {
        self.show().time(stamp.time())
    }

    /// `(party.evt:12)`
    pub fn place(&self, span: Span) -> String {
        let sources = &self.program.sources;
        format!("({}:{})", sources.file(span.file).name, sources.locate(span).0)
    }

    /// `steal(bob, _)`, with any other role that is wanted.
    pub fn call(&self, event: EventId, wanted: &Wanted) -> String {
        let event = &self.program.events[event];
        let mut args = Vec::new();
        for (position, role) in event.roles.iter().enumerate() {
            let value = wanted.get(position).cloned().flatten();
            match value.map(|value| self.show().role(&value, role.ty)) {
                value if role.is_parameter => args.push(value.unwrap_or("_".to_owned())),
                value => args.extend(value.map(|value| format!("{}: {value}", role.name))),
            }
        }
        format!("{}({})", event.name, args.join(", "))
    }
}
