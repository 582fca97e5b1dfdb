//! Why an occurrence waits, is suspended or has failed. The trace, failed tests and the REPL share these words.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::journal::Situation;
use super::live::{Live, LiveKey, viewer};
use crate::engine::core::conditions::meets;
use crate::engine::core::threads::{ThreadKey, Wait};
use crate::engine::planning::Move;
use crate::engine::systems::lines::{Stage, Turn};
use crate::engine::{Exec, Run, State};
use crate::ir::{
    ConditionId, Event, EventId, Expr, Printer, Program, RuleId, Slot, Time, write_duration,
};
use crate::source::Span;
use crate::space::Gap;
use crate::world::{EntityId, Eval, Frame, OccurrenceId, Show, Stamp, Status, Value, World};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Reason {
    /// A requirement is false in the lead's beliefs.
    Unmet(Box<Falsehood>),
    /// A requirement is really false, whatever the lead took it to be.
    Untrue(Box<Falsehood>),
    /// The text of a `fail` step.
    Stated(Arc<str>, Span, Box<Situation>),
    IsNone(Box<(Expr, Situation)>),
    NoArm(Span, Box<Situation>),
    Stranded(Box<Stranding>),
    /// One that has come through a save by name, which keeps only its words.
    Saved(Arc<str>),
    /// An agent, and the occurrence that took it.
    Taken(EntityId, OccurrenceId),
    Busy(EntityId, OccurrenceId),
    /// A free thing, and the higher occurrence that it is kept for.
    Reserved(EntityId, OccurrenceId),
    Circle(Box<Circle>),
    /// All who qualify for this role.
    AllBusy(EventId, usize),
    Nobody {
        event: EventId,
        role: usize,
        requirement: Option<usize>,
        is_banned: bool,
    },
    /// Somebody qualifies for this role, and the lead does not know it.
    Unknown(EventId, usize, usize),
    Removed(EntityId),
    Appointment(Time),
    ParentSuspended(OccurrenceId),
    ParentFailed(OccurrenceId),
    StepFailed(OccurrenceId),
    Impatient(Box<Reason>),
    /// A block, and why no plan gets round it.
    Unmended(Box<Reason>, Arc<str>),
    /// The words, the conditions that were to hold, and who planned.
    NoPlan(Arc<str>, Box<(Vec<ConditionId>, Situation)>),
    /// Why there is no plan any more.
    PlanGivenUp(Arc<str>),
    /// What was left of the old plan, and the new one.
    PlanChanged(Box<[Vec<Move>; 2]>),
    GoalDropped(RuleId, Box<Situation>),
    NoManager,
    NetEnded(OccurrenceId),
    Needless,
    SiblingFailed,
    Skipped,
    OutOfTime,
    /// With what was keeping it from running, if anything was.
    Deadline(Option<Box<Reason>>),
    Cancelled,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Falsehood {
    words: String,
    pub event: EventId,
    pub requirement: usize,
    pub situation: Situation,
}

/// Waits that could never end, since each is for the next.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Circle {
    pub words: String,
    pub holders: Vec<OccurrenceId>,
}

/// A walk that cannot go on.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stranding {
    pub words: String,
    pub walker: EntityId,
    pub destination: Value,
    pub stamp: Stamp,
    pub obstruction: Obstruction,
}

/// What keeps a walker from its destination.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Obstruction {
    Migrated,
    NoDestination,
    Unlocated,
    NotFound,
    /// There is a way, and others are in it.
    Crowd,
    NoWay,
    /// There is a way only for a thinner walker.
    Gap(Gap),
    NoSpeed,
}

impl Obstruction {
    pub fn words(self, walker: &str, destination: &str) -> String {
        match self {
            Obstruction::Migrated => format!("{walker} is being carried"),
            Obstruction::NoDestination => format!("{walker} has nowhere to go"),
            Obstruction::Unlocated => format!("{walker} does not know where {destination} is"),
            Obstruction::NotFound => {
                format!("{walker} does not find {destination} where it was last known to be")
            }
            Obstruction::Crowd => format!("{walker} cannot get through the crowd to {destination}"),
            Obstruction::NoWay | Obstruction::Gap(_) => {
                format!("{walker} finds no way to {destination}")
            }
            Obstruction::NoSpeed => format!("{walker} has no speed to get to {destination}"),
        }
    }
}

impl Reason {
    /// How long its words are, if an author's text can make them long.
    pub fn text_bytes(&self) -> u64 {
        if let Reason::Stated(words, ..) = self { words.len() as u64 } else { 0 }
    }

    pub fn words(&self, show: Show, state: &State) -> String {
        self.words_at(show, state, show.world.stamp())
    }

    /// Its words as of the last stamp at which it held.
    pub fn words_at(&self, show: Show, state: &State, at: Stamp) -> String {
        match self {
            Reason::Unmet(falsehood) | Reason::Untrue(falsehood) => falsehood.words.clone(),
            Reason::Stated(words, ..) | Reason::NoPlan(words, _) | Reason::Saved(words) => {
                words.to_string()
            }
            Reason::IsNone(it) => format!("`{}` is none", show.program.sources.quote(it.0.span)),
            Reason::NoArm(..) => "no arm of its choice is open".to_owned(),
            Reason::Stranded(stranding) => stranding.words.clone(),
            Reason::PlanGivenUp(_) => "its plan was given up".to_owned(),
            Reason::PlanChanged(_) => "its plan has changed".to_owned(),
            Reason::GoalDropped(..) => "its goal was dropped".to_owned(),
            Reason::NoManager => "its manager is none".to_owned(),
            Reason::NetEnded(net) => format!("{} has come to its end", show.occurrence(*net)),
            Reason::Taken(agent, by) => {
                format!("{} is called to {}", show.entity(*agent), show.occurrence(*by))
            }
            Reason::Busy(entity, with) => {
                let with = state.keeper(show.world, *entity, *with, at);
                format!("{} is taken by {}", show.entity(*entity), show.occurrence(with))
            }
            Reason::Reserved(thing, waiter) => {
                format!("{} is kept for {}", show.entity(*thing), show.occurrence(*waiter))
            }
            Reason::Circle(circle) => format!("it would wait in a circle: {}", circle.words),
            Reason::AllBusy(event, role) => format!(
                "all who qualify as `{}` are busy or booked",
                show.program.events[*event].roles[*role].name
            ),
            Reason::Nobody { event, role, requirement, is_banned } => {
                nobody(show.program, *event, *role, *requirement, *is_banned)
            }
            Reason::Unknown(event, role, requirement) => {
                nobody(show.program, *event, *role, Some(*requirement), false)
                    + ", which is true of somebody, but the lead does not know it"
            }
            Reason::Removed(entity) => format!("{} was removed", show.entity(*entity)),
            Reason::Appointment(time) => format!("it is due at {}", write_duration(*time)),
            Reason::ParentSuspended(parent) => format!("{} is suspended", show.occurrence(*parent)),
            Reason::ParentFailed(parent) => format!("{} failed", show.occurrence(*parent)),
            Reason::StepFailed(step) => {
                let inner = |id: &OccurrenceId| {
                    if let Some(Reason::StepFailed(inner)) = state.failures.get(id) {
                        Some(*inner)
                    } else {
                        None
                    }
                };
                let first =
                    std::iter::successors(Some(*step), inner).take(64).last().unwrap_or(*step);
                match state
                    .failures
                    .get(&first)
                    .filter(|reason| !matches!(reason, Reason::StepFailed(_)))
                {
                    Some(reason) => {
                        let words = reason.words_at(
                            show,
                            state,
                            show.world.occurrences()[first].ended.min(at),
                        );
                        format!("{} failed: {words}", show.occurrence(first))
                    }
                    None => format!("{} failed", show.occurrence(*step)),
                }
            }
            Reason::Impatient(reason) => {
                format!("its patience ran out: {}", reason.words_at(show, state, at))
            }
            Reason::Unmended(reason, why) => {
                format!("{}, and there is no repair: {why}", reason.words_at(show, state, at))
            }
            Reason::Needless => "it is no longer needed".to_owned(),
            Reason::SiblingFailed => "another branch failed".to_owned(),
            Reason::Skipped => "its step is skipped, since a role is empty".to_owned(),
            Reason::OutOfTime => "the time for a `within` ran out".to_owned(),
            Reason::Deadline(_) => "its deadline passed".to_owned(),
            Reason::Cancelled => "it was cancelled".to_owned(),
        }
    }
}

impl State {
    /// What had an entity at a stamp. It was found busy with an occurrence, and may have changed hands by then.
    pub(crate) fn keeper(
        &self,
        world: &World,
        entity: EntityId,
        found: OccurrenceId,
        at: Stamp,
    ) -> OccurrenceId {
        if at < world.stamp() {
            let log = world.occurrences();
            let has_it = |id: &OccurrenceId| {
                log.status_at(*id, at).is_some_and(|it| it.0 == Status::Running)
                    && log.has_part(*id, entity, at)
            };
            let all = log.entries().map(|(id, _)| id);
            let holder = (log[found].ended <= at).then(|| all.filter(has_it).last());
            return holder.flatten().unwrap_or(found);
        }
        let holder = self.holds[entity].holders.last().map(|key| self.lives[*key].id);
        holder.filter(|_| !world.occurrences()[found].status.is_live()).unwrap_or(found)
    }

    /// Why an occurrence has failed, or is not running.
    pub(crate) fn reason_of(&self, id: OccurrenceId) -> Option<&Reason> {
        self.failures.get(&id).or_else(|| self.live(id)?.hindrance.as_ref())
    }

    pub(crate) fn live(&self, id: OccurrenceId) -> Option<&Live> {
        self.lives.get(self.live_of[id])
    }
}

pub(crate) fn nobody(
    program: &Program,
    event: EventId,
    role: usize,
    requirement: Option<usize>,
    is_banned: bool,
) -> String {
    let event = &program.events[event];
    let (role, name) = (&event.roles[role], |slot: Slot, _| {
        event.roles.get(slot.0 as usize).map_or("_".to_owned(), |it| it.name.clone())
    });
    let ty =
        program.type_name(crate::ir::Domain::of(role.ty).map_or(role.ty, crate::ir::Domain::ty));
    let head = if role.size.is_some() { "too few qualify" } else { "nobody qualifies" };
    let why = match requirement
        .map(|position| &program.conditions[event.requirements[position].condition].expr)
    {
        _ if is_banned => "a norm forbids it".to_owned(),
        Some(condition) => format!("it takes `{}`", Printer::new(program, &name).expr(condition)),
        None if role.size.is_some() => format!("there are not enough of the type `{ty}`"),
        None => format!("there is no `{ty}` to cast"),
    };
    format!("{head} as `{}`: {why}", role.name)
}

impl Exec<'_> {
    /// Why a requirement is false for the lead. Where reality differs, it says so.
    pub(crate) fn unmet(&self, id: EventId, position: usize, roles: &Frame) -> Reason {
        let event = &self.program.events[id];
        let (requirement, lead) = (&event.requirements[position], viewer(event, roles));
        let is_true = meets(&mut self.reality(&mut roles.clone()), requirement).unwrap_or(false);
        let (condition, values) = self.falsehood(event, position, roles, lead);
        let words = match lead.filter(|_| is_true) {
            Some(lead) => format!(
                "{} believes that `{condition}` is false{values}, though it is true",
                self.show().entity(lead)
            ),
            None => format!("`{condition}` is false{values}"),
        };
        let situation = self.situation(roles, lead);
        Reason::Unmet(Box::new(Falsehood { words, event: id, requirement: position, situation }))
    }

    /// Why a requirement is really false. Where the lead believes otherwise, it says so.
    pub(crate) fn untrue(&self, id: EventId, position: usize, roles: &Frame) -> Reason {
        let event = &self.program.events[id];
        let (requirement, lead) = (&event.requirements[position], viewer(event, roles));
        let is_believed =
            meets(&mut self.reality(&mut roles.clone()).believed_by(lead), requirement)
                .unwrap_or(false);
        let (condition, values) = self.falsehood(event, position, roles, None);
        let words = match lead.filter(|_| is_believed) {
            Some(lead) => format!(
                "{} believed `{condition}`, but it is false{values}",
                self.show().entity(lead)
            ),
            None => format!("`{condition}` is false{values}"),
        };
        let situation = self.situation(roles, lead);
        Reason::Untrue(Box::new(Falsehood { words, event: id, requirement: position, situation }))
    }

    fn falsehood(
        &self,
        event: &Event,
        position: usize,
        roles: &Frame,
        viewer: Option<EntityId>,
    ) -> (String, String) {
        let (requirement, mut frame) = (&event.requirements[position], roles.clone());
        let condition = &self.program.conditions[requirement.condition].expr;
        let mut eval = self.reality(&mut frame).believed_by(viewer);
        // This leaves the member of a group that is at fault in the group's slot.
        meets(&mut eval, requirement).ok();
        let parts =
            eval.parts(condition).into_iter().filter(|part| part.expr.ty != crate::ir::Type::Bool);
        let values: Vec<String> =
            parts.take(3).map(|part| format!("{} is {}", part.text, part.value)).collect();
        (
            eval.print(condition),
            if values.is_empty() { String::new() } else { format!(" ({})", values.join(", ")) },
        )
    }
}

impl Run {
    /// An occurrence with how it stands, and why.
    pub fn describe(&self, program: &Program, id: OccurrenceId) -> String {
        format!("{} {}", self.show(program).occurrence(id), self.standing(program, id))
    }

    pub(crate) fn standing(&self, program: &Program, id: OccurrenceId) -> String {
        let (show, occurrence) = (self.show(program), &self.world.occurrences()[id]);
        let (key, reason) = (self.state.live_of[id], self.state.reason_of(id));
        let at = occurrence.ended.min(self.world.stamp());
        let why = reason.map_or(String::new(), |reason| {
            format!(": {}", reason.words_at(show, &self.state, at))
        });
        match occurrence.status {
            Status::Waiting => format!("is waiting{why}"),
            Status::Suspended => format!("is suspended{why}"),
            Status::Running => format!(
                "is running; it began at {}{}",
                write_duration(occurrence.begun.time()),
                self.doing(program, key)
            ),
            Status::Done => format!("was done at {}", write_duration(occurrence.ended.time())),
            Status::Withdrawn => {
                format!("was withdrawn at {}{why}", write_duration(occurrence.ended.time()))
            }
            Status::Failed => format!("failed at {}{why}", write_duration(occurrence.ended.time())),
        }
    }

    /// What a running occurrence is waiting for, if that is a condition.
    fn doing(&self, program: &Program, key: LiveKey) -> String {
        let live = &self.state.lives[key];
        let mut threads: Vec<_> = live
            .thread
            .into_iter()
            .chain(live.extras().marking.iter().flat_map(|it| it.tasks.iter().copied()))
            .collect();
        while let Some(key) = threads.pop() {
            let Some(thread) = self.state.threads.get(key) else { continue };
            if let Some(turn) = thread.turn.as_ref().filter(|turn| turn.stage != Stage::Served) {
                return format!(", and {}", self.place_of(program, key, turn));
            }
            let until = match &thread.wait {
                Wait::Until(condition) => Some(*condition),
                Wait::Acting(activity) => activity.until,
                Wait::Choosing(player) => {
                    return format!(
                        ", and waits for {} to choose",
                        self.show(program).entity(*player)
                    );
                }
                _ => None,
            };
            if let Some(condition) = until {
                let mut frame = thread.frame.clone();
                return format!(
                    ", and goes on until `{}`",
                    Eval::new(program, &self.world, &mut frame)
                        .print(&program.conditions[condition].expr)
                );
            }
            threads.extend(&thread.children);
        }
        let mut roles = self.world.occurrences()[live.id].roles.iter().cloned().collect();
        let net = live.extras().marking.as_ref().zip(program.events[live.event].net.as_ref());
        net.map_or(String::new(), |(marking, net)| {
            marking.words(net, &Eval::new(program, &self.world, &mut roles))
        })
    }

    fn place_of(&self, program: &Program, key: ThreadKey, turn: &Turn) -> String {
        let [agent, desk] = [turn.agent, turn.desk].map(|entity| self.show(program).entity(entity));
        let line = self.state.lines.get(&turn.desk);
        match line.and_then(|line| line.members.iter().position(|member| *member == key)) {
            Some(ahead) => format!("{agent} is number {} in the line at {desk}", ahead + 1),
            None => format!("{agent} is on the way to the line at {desk}"),
        }
    }

    /// Every occurrence that has not ended, in the order of their requests.
    pub fn live_occurrences(&self) -> Vec<OccurrenceId> {
        let mut all: Vec<OccurrenceId> = self.state.lives.values().map(|live| live.id).collect();
        all.sort_unstable();
        all
    }

    /// The occurrences that an agent has a part in, by rank, each with its priority and how deep it is.
    pub fn queue_of(&self, agent: EntityId) -> Vec<(OccurrenceId, String, usize)> {
        let (log, lives) = (self.world.occurrences(), &self.state.lives);
        let queue = self.state.holds[agent].queue.iter().filter_map(|key| lives.get(*key));
        let mut queue: Vec<_> =
            queue.filter(|live| log.has_part(live.id, agent, self.world.stamp())).collect();
        let is_idle =
            |id| log.lineage(id).last().is_some_and(|top| log[top].status != Status::Running);
        queue.sort_by_key(|live| {
            super::rank::Rank::new(live.priority.clone(), is_idle(live.id), live.family, live.id)
        });
        queue.dedup_by_key(|live| live.id);
        queue.iter().map(|live| (live.id, live.priority.words(), live.depth)).collect()
    }
}

#[cfg(test)]
mod tests;
