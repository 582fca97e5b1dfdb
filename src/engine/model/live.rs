//! Occurrences that are waiting, running or suspended.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::claim::Claim;
use super::rank::{Priority, Rank};
use super::reasons::Reason;
use crate::engine::kernel::keys::{Clock, DutyKey, LiveKey, PursuitKey, ThreadKey};
use crate::engine::kernel::limits::InstantCount;
use crate::engine::resources::parking::Blockers;
use crate::ir::{Event, EventId, EventKind, Mask, Program, TableId, Time};
use crate::world::{
    Audience, Author, Cause, EntityId, Frame, LayerId, OccurrenceId, Stamp, Status, Value, World,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Live {
    pub id: OccurrenceId,
    pub event: EventId,
    /// As in the log, which is slower to read.
    pub status: Status,
    /// Those whom it holds while it runs.
    pub agents: Parties,
    /// What it has exclusively, from when it begins.
    pub things: Parties,
    pub requester: Requester,
    pub parent: Option<LiveKey>,
    pub children: SmallVec<[LiveKey; 2]>,
    /// How many events it is inside.
    pub depth: usize,
    /// What is written above it, what is written on it, and the two together.
    pub outer_priority: Priority,
    pub own_priority: Option<f64>,
    pub priority: Priority,
    /// The serial number of the request that it, or the event at the top above it, answers.
    pub family: u64,
    /// The roles that are still to be cast.
    pub open: Mask,
    /// The roles that the director fills, or has filled.
    pub directed: Mask,
    pub is_due: bool,
    /// Why it is not running.
    pub hindrance: Option<Reason>,
    /// A false condition, or a role that nobody qualifies for, is using up its patience.
    pub is_blocked: bool,
    pub parked: Option<(Rank, Blockers)>,
    pub is_candidate: bool,
    pub thread: Option<ThreadKey>,
    /// How many of its threads need its cast.
    pub keepers: usize,
    pub is_lending: bool,
    /// Its request gave it a priority, in place of its event's.
    pub has_fixed_priority: bool,
    /// It is a step of something that has begun, and so ranks as running.
    pub is_under_way: bool,
    pub or_similar: bool,
    pub chain: InstantCount,
    pub extras: Option<Box<Extras>>,
}

/// What most occurrences never need. It stands apart, so that they take little of the processor's cache.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Extras {
    /// Those of its cast who are in a line, and so are not lent.
    pub in_line: Vec<EntityId>,
    pub layers: Vec<LayerId>,
    /// The requirements that its own doings have made false.
    pub exempt: Vec<usize>,
    pub delusion: Option<Box<Delusion>>,
    /// The last instant in which any of its cast were replaced as unfit, and who they were.
    unfit: (Time, Vec<EntityId>),
    /// Some of its agents are on their way back to where it was interrupted.
    pub is_returning: bool,
    pub timers: [u64; Clock::COUNT],
    pub poll_period: Time,
    pub repair: Option<Repair>,
    /// The threads of its net.
    pub tasks: IndexSet<ThreadKey, FxBuildHasher>,
}

static NO_EXTRAS: Extras = Extras::none();

/// Who is to hear how an occurrence ends.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) enum Requester {
    #[default]
    Nobody,
    Step(ThreadKey),
    Duty(DutyKey),
    Plan(PursuitKey),
}

impl Extras {
    const fn none() -> Extras {
        Extras {
            in_line: Vec::new(),
            layers: Vec::new(),
            exempt: Vec::new(),
            delusion: None,
            unfit: (0, Vec::new()),
            is_returning: false,
            timers: [0; Clock::COUNT],
            poll_period: 0,
            repair: None,
            tasks: IndexSet::with_hasher(FxBuildHasher),
        }
    }

    /// Nobody is cast again in the instant that they were replaced, or two could take turns without end.
    pub fn note_unfit(&mut self, agent: EntityId, now: Time) {
        if self.unfit.0 != now {
            self.unfit = (now, Vec::new());
        }
        self.unfit.1.push(agent);
    }

    pub fn unfit_at(&self, now: Time) -> FxHashSet<EntityId> {
        self.unfit.1.iter().copied().filter(|_| self.unfit.0 == now).collect()
    }
}

impl Live {
    #[inline]
    pub fn extras(&self) -> &Extras {
        self.extras.as_deref().unwrap_or(&NO_EXTRAS)
    }

    pub fn extras_mut(&mut self) -> &mut Extras {
        self.extras.get_or_insert_with(|| Box::new(Extras::none()))
    }

    #[inline]
    pub fn lends(&self, agent: EntityId) -> bool {
        self.is_lending && !self.extras().in_line.contains(&agent)
    }

    #[inline]
    pub fn rank(&self) -> Rank {
        let is_under_way = self.is_under_way || self.status == Status::Running;
        Rank::new(self.priority.clone(), !is_under_way, self.family, self.id)
    }

    /// The serial number of a clock's alarm, or 0 if that is not set.
    pub fn timer(&self, clock: Clock) -> u64 {
        self.extras().timers[clock as usize]
    }

    pub fn stop_clock(&mut self, clock: Clock) {
        if let Some(extras) = &mut self.extras {
            extras.timers[clock as usize] = 0;
        }
    }

    /// Its rank while it runs.
    pub fn holding_rank(&self) -> Rank {
        Rank::new(self.priority.clone(), false, self.family, self.id)
    }
}

/// The plan that is mending what blocks an occurrence.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Repair {
    pub pursuit: PursuitKey,
    /// The candidate whom it is to qualify for a role. With none, it is to meet the conditions.
    pub candidate: Option<EntityId>,
}

/// The agent whose beliefs an occurrence reads.
pub(crate) fn viewer(event: &Event, roles: &[Value]) -> Option<EntityId> {
    roles.first().filter(|_| event.kind == EventKind::Event)?.entity()
}

/// A condition that the lead took to hold, and that did not.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Delusion {
    pub reason: Reason,
    /// The facts that it read.
    pub facts: Vec<(TableId, Frame)>,
}

pub(crate) type Parties = SmallVec<[EntityId; 4]>;

impl Live {
    #[inline]
    pub fn claim(&self, key: LiveKey) -> Claim {
        Claim { key: Some(key), ..Claim::of_event(self.event, self.rank()) }
    }

    pub fn is_ambient(&self) -> bool {
        self.priority.is_ambient()
    }

    /// Whether a plan is under way to meet its conditions.
    pub fn is_being_repaired(&self) -> bool {
        self.status != Status::Running
            && self.extras().repair.is_some_and(|it| it.candidate.is_none())
    }

    pub fn roles(&self, world: &World) -> Frame {
        world.occurrences()[self.id].roles[..].into()
    }

    /// It, as the author of changes.
    pub fn author(&self, program: &Program) -> Author {
        let is_covert = program.events[self.event].covert;
        let audience = if is_covert { Audience::Cast } else { Audience::Onlookers };
        Author { cause: Cause::Occurrence(self.id), audience }
    }

    /// Whether it, or one of its sub-events, has made a change since it began.
    pub fn has_made(&self, world: &World, change: Option<(Stamp, Cause)>) -> bool {
        let log = world.occurrences();
        let Some((stamp, Cause::Occurrence(author))) = change else { return false };
        stamp >= log[self.id].begun && log.lineage(author).any(|above| above == self.id)
    }
}
