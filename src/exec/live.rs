//! Occurrences that are waiting, running or suspended, and how they are asked for.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Exec;
use super::admission::Blocker;
use super::agenda::Alarm;
use super::conditions::Delusion;
use super::limits::{InstantCount, MAX_NESTING};
use super::norms::DutyKey;
use super::reasons::Reason;
use super::returning::LastMove;
use super::signals::{Channels, Watcher};
use super::threads::ThreadKey;
use crate::ir::{
    ConditionId, Event, EventId, EventKind, Expr, Mask, Program, RoleKind, Time, Topic,
};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{
    Audience, Author, Cause, Dice, EntityId, Eval, Frame, LayerId, Luck, OccurrenceId, Outcome,
    Status, TermValues, Value,
};

slotmap::new_key_type! { pub(super) struct LiveKey; }

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Live {
    pub id: OccurrenceId,
    pub event: EventId,
    pub asker: Asker,
    pub parent: Option<LiveKey>,
    pub children: SmallVec<[LiveKey; 2]>,
    /// How many events it is inside.
    pub depth: usize,
    pub priority: f64,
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
    pub parked: Option<(Rank, SmallVec<[Blocker; 2]>)>,
    pub is_candidate: bool,
    pub thread: Option<ThreadKey>,
    /// How many of its threads need its cast.
    pub keepers: usize,
    pub is_lending: bool,
    /// Those of its cast who are in a line, and so are not lent.
    pub in_line: SmallVec<[EntityId; 2]>,
    pub layers: Vec<LayerId>,
    /// The requirements that its own doings have made false.
    pub exempt: Vec<usize>,
    pub delusion: Option<Box<Delusion>>,
    pub last_moves: Vec<LastMove>,
    /// For each agent that has witnessed it or may, the serial number of the next look.
    pub looks: FxHashMap<EntityId, u64>,
    pub timers: [u64; Clock::COUNT],
    pub poll_period: Time,
    pub has_own_priority: bool,
    /// It is a step of something that has begun, and so ranks as running.
    pub is_under_way: bool,
    pub or_similar: bool,
    pub repair: super::repairs::Repair,
    pub marking: Option<Box<super::nets::Marking>>,
    pub chain: InstantCount,
}

/// Who is to hear how an occurrence ends.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) enum Asker {
    #[default]
    Nobody,
    Step(ThreadKey),
    Duty(DutyKey),
    Plan(super::pursuits::PursuitKey),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Clock {
    Due,
    Patience,
    Deadline,
    Poll,
    Notice,
}

/// A place in the one order of all occurrences. The least comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Rank {
    lateness: u64,
    is_idle: bool,
    pub family: u64,
    pub id: OccurrenceId,
}

pub(super) struct Request {
    pub event: EventId,
    pub terms: TermValues,
    pub cause: Cause,
    pub span: Span,
    pub asker: Asker,
    pub parent: Option<LiveKey>,
    pub priority: Option<f64>,
    pub at: Option<Time>,
    pub is_booked: bool,
    pub or_similar: bool,
    /// The priority and the family of the plan or the ambient that it belongs to.
    pub standing: Option<(f64, u64)>,
    pub is_under_way: bool,
}

impl Clock {
    const COUNT: usize = 5;
}

impl Rank {
    pub fn new(priority: f64, is_idle: bool, family: u64, id: OccurrenceId) -> Rank {
        // The bits of a float sort as the float does, once its sign is turned.
        let bits = (0.0 - priority).to_bits();
        let lateness = if bits >> 63 == 1 { !bits } else { bits | 1 << 63 };
        Rank { lateness, is_idle, family, id }
    }
}

impl Live {
    pub fn lends(&self, agent: EntityId) -> bool {
        self.is_lending && !self.in_line.contains(&agent)
    }

    /// Its rank while it runs.
    pub fn holding_rank(&self) -> Rank {
        Rank::new(self.priority, false, self.family, self.id)
    }
}

impl Request {
    #[inline]
    pub fn new(
        program: &Program,
        event: EventId,
        mut terms: TermValues,
        cause: Cause,
        span: Span,
    ) -> Request {
        if terms.len() != program.events[event].roles.len() {
            terms.resize(program.events[event].roles.len(), None);
        }
        Request {
            event,
            terms,
            cause,
            span,
            asker: Asker::Nobody,
            parent: None,
            priority: None,
            at: None,
            is_booked: false,
            or_similar: false,
            standing: None,
            is_under_way: false,
        }
    }

    /// A role that has to be filled, and was given `none`.
    pub fn unfilled(&self, program: &Program) -> Option<usize> {
        let mut roles = program.events[self.event].roles.iter().zip(&self.terms);
        roles.position(|(role, term)| {
            role.kind != RoleKind::Optional && term.as_ref().is_some_and(Value::is_none)
        })
    }
}

impl<'a> Exec<'a> {
    pub(super) fn request(&mut self, mut request: Request) -> Outcome<LiveKey> {
        let parent = request.parent.and_then(|parent| self.state.lives.get(parent));
        let (depth, parent_id) =
            (parent.map_or(0, |parent| parent.depth + 1), parent.map(|parent| parent.id));
        if depth >= MAX_NESTING {
            let message = format!("sub-events nest more than {MAX_NESTING} deep here");
            let help = "an event that goes on for ever is a `while` loop, or `start`s the next one";
            return Err(Diagnostic::error(Code::ENDLESS, request.span, message).with_help(help));
        }
        // Phenomena and nets hold nobody, so what they call has a rank of its own.
        let above =
            parent.filter(|parent| self.program.events[parent.event].kind == EventKind::Event);
        let is_under_way = above.is_some() || request.is_under_way;
        let inherited = above.map(|parent| (parent.priority, parent.family)).or(request.standing);
        let (priority, family) = inherited
            .unwrap_or_else(|| (request.priority.unwrap_or(1.0), self.state.next_serial()));
        let open = request
            .terms
            .iter()
            .enumerate()
            .fold(0, |open, (role, term)| open | Mask::from(term.is_none()) << role);
        self.tick();
        let roles = request.terms.iter_mut().map(|term| term.take().unwrap_or_default()).collect();
        let id = self.world.occurrences.request(
            request.event,
            roles,
            parent_id,
            (request.cause, request.span),
            self.world.stamp,
        );
        let key = self.state.lives.insert(Live {
            id,
            event: request.event,
            asker: request.asker,
            parent: request.parent,
            depth,
            priority,
            family,
            open,
            directed: open,
            has_own_priority: inherited.is_none() && request.priority.is_none(),
            is_under_way,
            or_similar: request.or_similar,
            chain: self.chain_here(),
            ..Live::default()
        });
        self.state.live_of[id] = key;
        request
            .parent
            .and_then(|parent| self.state.lives.get_mut(parent))
            .into_iter()
            .for_each(|parent| parent.children.push(key));
        self.enlist(key, &[]);
        self.watch_priority(key)?;
        self.announce(key, None);
        let later = request.at.filter(|time| *time > self.world.now());
        self.trace_request(key, later);
        match later {
            Some(time) => self.make_appointment(key, time, request.is_booked)?,
            None => self.fall_due(key)?,
        }
        Ok(key)
    }

    pub(super) fn fall_due(&mut self, key: LiveKey) -> Outcome {
        self.state.lives[key].is_due = true;
        // From now on its rank decides.
        self.unbook(key);
        if let Some(length) = self.length_of(key, self.event_of(key).deadline.as_ref())? {
            self.set_clock(key, Clock::Deadline, self.after(length));
        }
        self.nominate(key);
        Ok(())
    }

    pub(super) fn set_clock(&mut self, key: LiveKey, clock: Clock, time: Time) {
        self.state.lives[key].timers[clock as usize] =
            self.set_alarm(time, Alarm::Occurrence(key, clock));
    }

    pub(super) fn ring_occurrence(&mut self, key: LiveKey, clock: Clock) -> Outcome {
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
    pub(super) fn announce(&mut self, key: LiveKey, moment: Option<fn(EventId) -> Topic>) {
        let Live { id, event, .. } = self.state.lives[key];
        let mut tell = |topic| {
            if self.state.signals.is_heard(topic) {
                self.signal_cast(key, topic, id);
            }
        };
        tell(Topic::Event(event));
        moment.into_iter().for_each(|moment| tell(moment(event)));
    }

    #[inline(never)]
    fn signal_cast(&mut self, key: LiveKey, topic: Topic, id: OccurrenceId) {
        self.signal(topic, &self.roles(key), Cause::Occurrence(id));
    }

    pub(super) fn event_of(&self, key: LiveKey) -> &'a Event {
        &self.program.events[self.state.lives[key].event]
    }

    /// `None` once it has ended.
    pub(super) fn status(&self, key: LiveKey) -> Option<Status> {
        self.state.lives.get(key).map(|live| self.world.occurrences[live.id].status)
    }

    pub(super) fn roles(&self, key: LiveKey) -> Frame {
        self.world.occurrences[self.state.lives[key].id].roles[..].into()
    }

    #[inline]
    pub(super) fn rank(&self, key: LiveKey) -> Rank {
        let live = &self.state.lives[key];
        let is_under_way =
            live.is_under_way || self.world.occurrences[live.id].status == Status::Running;
        Rank::new(live.priority, !is_under_way, live.family, live.id)
    }

    pub(super) fn author_of(&self, key: LiveKey) -> Option<Author> {
        let live = self.state.lives.get(key)?;
        let audience = if self.program.events[live.event].covert {
            Audience::Cast
        } else {
            Audience::Onlookers
        };
        Some(Author { cause: Cause::Occurrence(live.id), audience })
    }

    /// An event draws from its lead's stream, and a phenomenon from one of its own.
    pub(super) fn dice_for(&self, event: &Event, roles: &[Value]) -> Dice {
        match viewer(event, roles) {
            Some(lead) => self.world.entities[lead].dice,
            None => {
                self.dice_of(Dice::seeded(self.world.seed).named("event").named(&event.name), roles)
            }
        }
    }

    /// An evaluator for an occurrence's clauses.
    pub(super) fn eval_clause<'e>(&'e mut self, event: &Event, roles: &'e mut Frame) -> Eval<'e> {
        let (dice, viewer) =
            (self.dice_for(event, &roles[..event.roles.len()]), viewer(event, roles));
        let mut eval = Eval::new(self.program, self.world, roles).believed_by(viewer);
        eval.luck = Luck::Drawn(&mut self.state.streams, dice);
        eval
    }

    /// The value of a clause that gives a length of time, which is never negative.
    #[inline]
    pub(super) fn length_of(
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

    #[inline]
    pub(super) fn watch_priority(&mut self, key: LiveKey) -> Outcome {
        let priority =
            self.event_of(key).priority.filter(|_| self.state.lives[key].has_own_priority);
        priority.map_or(Ok(()), |priority| self.follow_priority(key, priority))
    }

    #[inline(never)]
    fn follow_priority(&mut self, key: LiveKey, priority: ConditionId) -> Outcome {
        let mut channels = Channels::new();
        self.channels(&self.program.conditions[priority].reads, &self.roles(key), &mut channels);
        self.watch(Watcher::Priority(key), channels);
        self.review_priority(key)
    }

    pub(super) fn review_priority(&mut self, key: LiveKey) -> Outcome {
        let Some(event) = self.state.lives.get(key).map(|live| &self.program.events[live.event])
        else {
            return Ok(());
        };
        let (Some(priority), mut roles) = (event.priority, self.roles(key)) else { return Ok(()) };
        let priority = &self.program.conditions[priority].expr;
        let mut eval = self.eval_clause(event, &mut roles).watching();
        let (priority, wake) = (eval.value(priority)?.number().unwrap_or(1.0), eval.wake);
        self.wake(Watcher::Priority(key), wake);
        self.set_priority(key, priority);
        Ok(())
    }

    pub(super) fn set_priority(&mut self, key: LiveKey, priority: f64) {
        let live = &mut self.state.lives[key];
        if std::mem::replace(&mut live.priority, priority) == priority {
            return;
        }
        let (family, mut children) = (live.family, live.children.clone());
        children.extend(
            live.repair
                .pursuit
                .into_iter()
                .flat_map(|repair| self.state.pursuits.all[repair].live_steps()),
        );
        // A nomination under the old rank is dropped when it comes up.
        live.is_candidate = false;
        if self.records.is_some() {
            let now = self.world.now();
            self.world.occurrences.details_mut(live.id).priorities.push((now, priority));
        }
        if self.status(key) == Some(Status::Running) {
            self.offer_cast(key)
        } else {
            // Under its old rank it would stop an offer short of those who are now above it.
            self.unpark(key);
            self.nominate(key)
        }
        for child in children {
            if self.state.lives[child].family == family {
                self.set_priority(child, priority);
            }
        }
    }
}

/// The agent whose beliefs an occurrence reads.
pub(super) fn viewer(event: &Event, roles: &[Value]) -> Option<EntityId> {
    roles.first().filter(|_| event.kind == EventKind::Event)?.entity()
}
