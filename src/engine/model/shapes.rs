//! What is the same for every occurrence of an event, worked out once from its text.

use std::ops::Index;

use super::requirements::reads_of;
use crate::engine::kernel::thresholds::{Tables, compared_tables};
use crate::engine::part::rebuilt;
use crate::ir::{Event, EventId, IdVec, Program, Read, Requirement, RequirementKind};

#[derive(Clone, Default)]
pub(crate) struct Shapes(IdVec<EventId, Shape>);

rebuilt!(Shapes);

#[derive(Clone)]
pub(crate) struct Shape {
    /// What all its requirements read.
    pub reads: Vec<Read>,
    /// It is `None` if no requirement is watched while the event runs.
    pub watched: Option<Watched>,
}

#[derive(Clone)]
pub(crate) struct Watched {
    pub reads: Vec<Read>,
    /// The tables that are only compared, if the conditions are read in reality, and if in beliefs.
    compared: [Tables; 2],
    /// Whether the event's own beginning cannot change them.
    pub rests_on_facts: bool,
}

impl Shapes {
    pub fn new(program: &Program) -> Shapes {
        let shape = |event: &Event| Shape {
            reads: all_reads(program, event, event.requirements.iter()),
            watched: Watched::of(program, event),
        };
        Shapes(program.events.iter().map(shape).collect())
    }
}

impl Watched {
    fn of(program: &Program, event: &Event) -> Option<Watched> {
        let watched = event.requirements.iter().filter(|it| it.kind == RequirementKind::Requires);
        if event.polling.is_some() || watched.clone().next().is_none() {
            return None;
        }
        let conditions = watched.clone().map(|it| &program.conditions[it.condition].expr);
        Some(Watched {
            reads: all_reads(program, event, watched),
            compared: [false, true].map(|it| compared_tables(program, conditions.clone(), it)),
            rests_on_facts: event.promotes.is_empty()
                && conditions.clone().all(|it| it.reads_only_facts()),
        })
    }

    pub fn compared(&self, is_believed: bool) -> &Tables {
        &self.compared[usize::from(is_believed)]
    }
}

fn all_reads<'e>(
    program: &'e Program,
    event: &'e Event,
    requirements: impl Iterator<Item = &'e Requirement>,
) -> Vec<Read> {
    requirements.flat_map(|it| reads_of(program, event, it)).cloned().collect()
}

impl Index<EventId> for Shapes {
    type Output = Shape;

    #[inline]
    fn index(&self, event: EventId) -> &Shape {
        &self.0[event]
    }
}
