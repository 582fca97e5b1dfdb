//! The queue of timers. A timer is never removed early. Its owner forgets its serial number instead, and it is dropped
//! when it comes up.

use super::calendar::{Calendar, Due};
use super::keys::{Clock, DutyKey, LiveKey, PeriodKey, ThreadKey};
use super::subscriptions::Watcher;
use crate::engine::part::{Part, Size};
use crate::ir::{END_OF_TIME, RuleId, Time};
use crate::world::{EntityId, Key, LayerId, Roots, Show, World};

/// What a timer is for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Timer {
    /// A thread's `wait` is over, or its action has to be reviewed.
    Thread(ThreadKey),
    /// The time for a thread's `within` runs out.
    Within(ThreadKey),
    Occurrence(LiveKey, Clock),
    Watcher(Watcher),
    /// An agent may come to witness an occurrence.
    Look(LiveKey, EntityId),
    /// The periodic check for agents who have come near enough to witness an occurrence.
    Round,
    Rule(RuleId, Box<Key>),
    Period(PeriodKey),
    /// A period could not be evaluated. That is an error only if it is still so at the end of the instant.
    Stall(PeriodKey),
    /// An agent gives up its place in a line.
    Line(ThreadKey),
    Lift(LayerId),
    Duty(DutyKey),
    IdleAgent(EntityId),
}

impl Timer {
    /// A time limit includes its last instant, so it comes after all else that is due then.
    fn is_limit(&self) -> bool {
        matches!(
            self,
            Timer::Within(_)
                | Timer::Duty(_)
                | Timer::Line(_)
                | Timer::Stall(_)
                | Timer::Occurrence(_, Clock::Deadline | Clock::Patience)
        )
    }
}

#[derive(Clone)]
pub(super) struct Entry {
    /// The length of the chain that set the timer, if that was in the same instant.
    pub chain: u32,
    pub timer: Timer,
}

/// The timers of one instant fire in the order of their serial numbers. This bit puts a time limit after the others.
const LIMIT: u64 = 1 << 63;

#[derive(Clone, Default)]
pub(crate) struct Scheduler {
    calendar: Calendar<Entry>,
    last_serial: u64,
}

impl Scheduler {
    pub fn last_serial(&self) -> u64 {
        self.last_serial
    }

    /// Each timer, with its serial number and its time, in no order. Some are no longer wanted.
    pub fn timers(&self) -> impl Iterator<Item = (&Timer, u64, Time)> {
        self.calendar.iter().map(|due| (&due.item.timer, due.order & !LIMIT, due.time))
    }

    #[inline]
    pub fn is_due(&self, now: Time) -> bool {
        self.calendar.has_any_by(now)
    }

    #[inline]
    pub fn is_due_before_limits(&self, now: Time) -> bool {
        self.is_due(now) && self.calendar.first().is_some_and(|next| next.order < LIMIT)
    }

    #[inline]
    pub(super) fn next_serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }

    pub(super) fn restore_last_serial(&mut self, serial: u64) {
        self.last_serial = serial;
    }

    #[inline]
    pub(super) fn add(&mut self, now: Time, time: Time, serial: u64, item: Entry) {
        if time <= END_OF_TIME {
            let order = if item.timer.is_limit() { serial | LIMIT } else { serial };
            self.calendar.push(Due { time: time.max(now), order, item }, now);
        }
    }

    /// Pops the first timer. Gives `None` if it is no longer wanted.
    pub(super) fn pop(&mut self, is_wanted: impl Fn(&Timer, u64) -> bool) -> Option<Entry> {
        let due = self.calendar.pop()?;
        is_wanted(&due.item.timer, due.order & !LIMIT).then_some(due.item)
    }

    pub(super) fn next_time(&mut self, is_wanted: impl Fn(&Timer, u64) -> bool) -> Option<Time> {
        let is_wanted = |due: &Due<Entry>| is_wanted(&due.item.timer, due.order & !LIMIT);
        loop {
            match self.calendar.first() {
                Some(first) if is_wanted(first) => return Some(first.time),
                Some(_) => drop(self.calendar.pop()),
                None => {
                    let mut page = self.calendar.next_bucket()?;
                    page.retain(is_wanted);
                    self.calendar.open(page);
                }
            }
        }
    }
}

impl Part for Scheduler {
    type Saved<'a> = &'a Scheduler;

    fn saved(&self) -> &Scheduler {
        self
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    fn size(&self) -> Size {
        Size::under_way(self.calendar.len(), 120)
    }
}
