//! Occurrences that are waiting, running or suspended.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::rank::{Priority, Rank};
use super::reasons::Reason;
use crate::engine::Exec;
use crate::engine::core::conditions::Delusion;
use crate::engine::core::preemption::Parties;
use crate::engine::core::threads::ThreadKey;
use crate::engine::kernel::limits::InstantCount;
use crate::engine::kernel::scheduler::Alarm;
use crate::engine::resources::parking::Blockers;
use crate::engine::systems::motion::returning::LastMove;
use crate::engine::systems::nets::Marking;
use crate::engine::systems::norms::DutyKey;
use crate::engine::systems::plans::repairs::Repair;
use crate::ir::{Event, EventId, EventKind, Expr, Mask, Time, Topic};
use crate::world::{
    Audience, Author, Cause, EntityId, Eval, Frame, LayerId, OccurrenceId, Outcome, Randomness,
    Status, Stream, Value,
};

slotmap::new_key_type! { pub(crate) struct LiveKey; }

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
    pub asker: Requester,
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
    pub last_moves: Vec<LastMove>,
    /// For each agent that has witnessed it or may, the serial number of the next look.
    pub looks: FxHashMap<EntityId, u64>,
    pub timers: [u64; Clock::COUNT],
    pub poll_period: Time,
    pub repair: Repair,
    pub marking: Option<Box<Marking>>,
}

static NO_EXTRAS: Extras = Extras::none();

/// Who is to hear how an occurrence ends.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) enum Requester {
    #[default]
    Nobody,
    Step(ThreadKey),
    Duty(DutyKey),
    Plan(crate::engine::systems::plans::pursuits::PursuitKey),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Clock {
    Due,
    Patience,
    Deadline,
    Poll,
    Notice,
}

impl Clock {
    const COUNT: usize = 5;
}

impl Extras {
    const fn none() -> Extras {
        Extras {
            in_line: Vec::new(),
            layers: Vec::new(),
            exempt: Vec::new(),
            delusion: None,
            unfit: (0, Vec::new()),
            last_moves: Vec::new(),
            looks: FxHashMap::with_hasher(FxBuildHasher),
            timers: [0; Clock::COUNT],
            poll_period: 0,
            repair: Repair { pursuit: None, plans_made: 0, groomed: Vec::new() },
            marking: None,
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

impl<'a> Exec<'a> {
    pub(crate) fn set_clock(&mut self, key: LiveKey, clock: Clock, time: Time) {
        self.state.lives[key].extras_mut().timers[clock as usize] =
            self.set_alarm(time, Alarm::Occurrence(key, clock));
    }

    pub(crate) fn ring_occurrence(&mut self, key: LiveKey, clock: Clock) -> Outcome {
        match clock {
            Clock::Due => self.fall_due(key),
            Clock::Deadline => {
                let hindrance = self.state.lives[key].hindrance.clone().map(Box::new);
                self.fail(key, Reason::Deadline(hindrance))
            }
            Clock::Poll => self.poll(key),
            Clock::Notice => self.take_notice(key),
            Clock::Patience => {
                let reason = self.state.lives[key].hindrance.clone().unwrap_or(Reason::Cancelled);
                self.fail(key, Reason::Impatient(Box::new(reason)))
            }
        }
    }

    /// Signals a change of status or of cast, and the moment that goes with it.
    #[inline]
    pub(crate) fn announce(&mut self, key: LiveKey, moment: Option<fn(EventId) -> Topic>) {
        let is_heard = |topic: fn(EventId) -> Topic| {
            self.state.subscriptions.hears_any_like(topic(EventId(0)))
        };
        if is_heard(Topic::Event) || moment.is_some_and(is_heard) {
            self.signal_cast(key, moment);
        }
    }

    #[inline(never)]
    fn signal_cast(&mut self, key: LiveKey, moment: Option<fn(EventId) -> Topic>) {
        let Live { id, event, .. } = self.state.lives[key];
        for topic in std::iter::once(Topic::Event(event)).chain(moment.map(|it| it(event))) {
            if self.state.subscriptions.is_heard(topic) {
                self.signal(topic, &self.roles(key), Cause::Occurrence(id));
            }
        }
    }

    pub(crate) fn event_of(&self, key: LiveKey) -> &'a Event {
        &self.program.events[self.state.lives[key].event]
    }

    /// An occurrence's parent, and so on.
    #[inline]
    pub(crate) fn lives_above(&self, live: &Live) -> impl Iterator<Item = &Live> {
        let parent = |live: &Live| self.state.lives.get(live.parent?);
        std::iter::successors(parent(live), move |live| parent(live))
    }

    /// `None` once it has ended.
    #[inline]
    pub(crate) fn status(&self, key: LiveKey) -> Option<Status> {
        self.state.lives.get(key).map(|live| live.status)
    }

    pub(crate) fn roles(&self, key: LiveKey) -> Frame {
        self.world.occurrences()[self.state.lives[key].id].roles[..].into()
    }

    pub(crate) fn author_of(&self, key: LiveKey) -> Option<Author> {
        let live = self.state.lives.get(key)?;
        let audience = if self.program.events[live.event].covert {
            Audience::Cast
        } else {
            Audience::Onlookers
        };
        Some(Author { cause: Cause::Occurrence(live.id), audience })
    }

    /// An event draws from its lead's stream, and a phenomenon from one of its own.
    pub(crate) fn stream_for(&self, event: &Event, roles: &[Value]) -> Stream {
        match viewer(event, roles) {
            Some(lead) => self.world.entities()[lead].stream,
            None => self.stream_of(
                Stream::seeded(self.world.seed()).named("event").named(&event.name),
                roles,
            ),
        }
    }

    /// An evaluator for an occurrence's clauses.
    pub(crate) fn eval_clause<'e>(&'e mut self, event: &Event, roles: &'e mut Frame) -> Eval<'e> {
        let (stream, viewer) =
            (self.stream_for(event, &roles[..event.roles.len()]), viewer(event, roles));
        let mut eval = Eval::new(self.program, self.world, roles).believed_by(viewer);
        eval.randomness = Randomness::Drawn(&mut self.state.streams, stream);
        eval
    }

    /// The value of a clause that gives a length of time, which is never negative.
    #[inline]
    pub(crate) fn length_of(
        &mut self,
        key: LiveKey,
        clause: Option<&Expr>,
    ) -> Outcome<Option<Time>> {
        clause.map_or(Ok(None), |length| self.given_length(key, length))
    }

    #[inline(never)]
    fn given_length(&mut self, key: LiveKey, length: &Expr) -> Outcome<Option<Time>> {
        let (event, mut roles) = (self.event_of(key), self.roles(key));
        Ok(self.eval_clause(event, &mut roles).value(length)?.int().map(|length| length.max(0)))
    }
}

/// The agent whose beliefs an occurrence reads.
pub(crate) fn viewer(event: &Event, roles: &[Value]) -> Option<EntityId> {
    roles.first().filter(|_| event.kind == EventKind::Event)?.entity()
}
