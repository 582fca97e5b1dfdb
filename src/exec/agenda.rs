//! What is due, and when. Nothing is ever taken off the heap early: an alarm that is no longer
//! wanted is known by its serial number, and dropped when it comes up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::live::{Clock, LiveKey};
use super::norms::DutyKey;
use super::signals::Watcher;
use super::threads::{ThreadKey, Wait};
use super::{Exec, State};
use crate::ir::{END_OF_TIME, RuleId, Time};
use crate::world::{EntityId, Key, LayerId, Outcome, World};

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Alarm {
    Thread(ThreadKey),
    Occurrence(LiveKey, Clock),
    Watcher(Watcher),
    /// An agent may come to witness an occurrence.
    Look(LiveKey, EntityId),
    /// Those who have come near an occurrence are to look at it.
    Round,
    Rule(RuleId, Box<Key>),
    Every(RuleId),
    Lift(LayerId),
    Duty(DutyKey),
    Leisure(EntityId),
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    serial: u64,
    /// The length of the chain that set it, if that was in the same instant.
    chain: u32,
    alarm: Alarm,
}

/// An alarm's time, whether it is a limit, its serial number and its slot, from the highest bits down.
///
/// A time limit includes its last instant, so it rings after all else in that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Ticket(u128);

/// The heap holds only tickets, so that it fits in the processor's cache.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Agenda {
    tickets: BinaryHeap<Reverse<Ticket>>,
    entries: Vec<Entry>,
    free_slots: Vec<u32>,
}

impl Ticket {
    fn new(time: Time, is_limit: bool, serial: u64, slot: u32) -> Ticket {
        Ticket(
            u128::from(time.unsigned_abs()) << 86
                | u128::from(is_limit) << 85
                | u128::from(serial) << 32
                | u128::from(slot),
        )
    }

    fn time(self) -> Time {
        (self.0 >> 86) as Time
    }

    fn is_limit(self) -> bool {
        self.0 >> 85 & 1 == 1
    }

    fn slot(self) -> usize {
        self.0 as u32 as usize
    }
}

impl Agenda {
    fn push(&mut self, time: Time, is_limit: bool, entry: Entry) {
        let slot = self.free_slots.pop().unwrap_or(self.entries.len() as u32);
        self.tickets.push(Reverse(Ticket::new(time, is_limit, entry.serial, slot)));
        match self.entries.get_mut(slot as usize) {
            Some(free) => *free = entry,
            None => self.entries.push(entry),
        }
    }

    /// Each alarm, with its serial number and its time, in no order. Some are no longer wanted.
    pub fn alarms(&self) -> impl Iterator<Item = (&Alarm, u64, Time)> {
        self.tickets.iter().map(|Reverse(ticket)| {
            let entry = &self.entries[ticket.slot()];
            (&entry.alarm, entry.serial, ticket.time())
        })
    }

    fn first(&self) -> Option<Ticket> {
        self.tickets.peek().map(|ticket| ticket.0)
    }

    fn pop(&mut self) -> Option<Entry> {
        let slot = self.tickets.pop()?.0.slot();
        self.free_slots.push(slot as u32);
        Some(self.entries[slot].clone())
    }
}

impl State {
    /// When a timer or the crowd is next due.
    pub(super) fn next_time(&mut self, world: &mut World) -> Option<Time> {
        let steering = world.crowd.next_time().filter(|time| *time <= END_OF_TIME);
        self.next_alarm().into_iter().chain(steering).min()
    }

    fn next_alarm(&mut self) -> Option<Time> {
        while !self.is_wanted(&self.agenda.entries[self.agenda.first()?.slot()]) {
            self.agenda.pop();
        }
        self.agenda.first().map(Ticket::time)
    }

    fn is_wanted(&self, entry: &Entry) -> bool {
        let wanted = match &entry.alarm {
            Alarm::Thread(key) => self.threads.get(*key).map(|thread| thread.timer),
            Alarm::Occurrence(key, clock) => {
                self.lives.get(*key).map(|live| live.timers[*clock as usize])
            }
            Alarm::Watcher(watcher) => self.signals.timer_of(*watcher),
            Alarm::Look(key, agent) => {
                self.lives.get(*key).and_then(|live| live.looks.get(agent).copied())
            }
            Alarm::Rule(rule, seed) => self.triggers[*rule].timer_of(seed),
            Alarm::Duty(key) => return self.duties.contains(*key),
            Alarm::Round | Alarm::Every(_) | Alarm::Lift(_) | Alarm::Leisure(_) => return true,
        };
        wanted == Some(entry.serial)
    }
}

impl Exec<'_> {
    /// Sets an alarm, and gives its serial number.
    pub(super) fn set_alarm(&mut self, time: Time, alarm: Alarm) -> u64 {
        let (serial, now) = (self.state.next_serial(), self.world.now());
        let chain = if time <= now { self.state.limits.chain } else { 0 };
        if time <= END_OF_TIME {
            let is_limit = match alarm {
                Alarm::Thread(key) => matches!(self.state.threads[key].wait, Wait::Within { .. }),
                _ => matches!(
                    alarm,
                    Alarm::Duty(_) | Alarm::Occurrence(_, Clock::Deadline | Clock::Patience)
                ),
            };
            self.state.agenda.push(time.max(now), is_limit, Entry { serial, chain, alarm });
        }
        serial
    }

    pub(super) fn after(&self, delay: Time) -> Time {
        self.world.now().saturating_add(delay)
    }

    /// Says whether one was due.
    #[inline]
    pub(super) fn ring_next_alarm(&mut self, limits_too: bool) -> Outcome<bool> {
        let now = self.world.now();
        match self.state.agenda.first() {
            Some(next) if next.time() <= now && (limits_too || !next.is_limit()) => {
                self.ring_first().map(|()| true)
            }
            _ => Ok(false),
        }
    }

    #[inline(never)]
    fn ring_first(&mut self) -> Outcome {
        let Some(entry) = self.state.agenda.pop().filter(|entry| self.state.is_wanted(entry))
        else {
            return Ok(());
        };
        self.state.limits.enter(entry.chain);
        match entry.alarm {
            Alarm::Thread(key) => self.ring_thread(key)?,
            Alarm::Occurrence(key, clock) => self.ring_occurrence(key, clock)?,
            Alarm::Watcher(watcher) => self.recheck(watcher)?,
            Alarm::Look(key, agent) => self.look(key, agent),
            Alarm::Round => self.ring_round(),
            Alarm::Rule(rule, seed) => self.try_rule(rule, &seed, None)?,
            Alarm::Every(rule) => self.ring_every(rule)?,
            Alarm::Lift(layer) => self.expire(layer)?,
            Alarm::Duty(key) => self.ring_duty(key)?,
            Alarm::Leisure(agent) => self.state.ambients.end_pause(agent),
        }
        Ok(())
    }
}
