//! What is due, and when. Nothing is ever taken off the heap early: an alarm that is no longer
//! wanted is known by its serial number, and dropped when it comes up.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::live::{Clock, LiveKey};
use super::norms::DutyKey;
use super::signals::Watcher;
use super::threads::{ThreadKey, Wait};
use super::{Exec, State};
use crate::ir::{END_OF_TIME, RuleId, Time};
use crate::world::{EntityId, Key, LayerId, Outcome};

#[derive(Clone)]
pub(super) enum Alarm {
    Thread(ThreadKey),
    Occurrence(LiveKey, Clock),
    Watcher(Watcher),
    /// An agent may come to witness an occurrence.
    Look(LiveKey, EntityId),
    Rule(RuleId, Box<Key>),
    Every(RuleId),
    Lift(LayerId),
    Duty(DutyKey),
    Leisure(EntityId),
}

#[derive(Clone)]
struct Entry {
    time: Time,
    serial: u64,
    /// A time limit includes its last instant, so it rings after all else in that.
    is_limit: bool,
    /// The length of the chain that set it, if that was in the same instant.
    chain: u32,
    alarm: Alarm,
}

#[derive(Clone, Default)]
pub(super) struct Agenda(BinaryHeap<Entry>);

/// The earliest comes first, and then the one that was set first.
impl Ord for Entry {
    fn cmp(&self, other: &Entry) -> Ordering {
        (other.time, other.is_limit, other.serial).cmp(&(self.time, self.is_limit, self.serial))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Entry) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        self.serial == other.serial
    }
}

impl Eq for Entry {}

impl State {
    pub(super) fn next_time(&mut self) -> Option<Time> {
        while !self.is_wanted(self.agenda.0.peek()?) {
            self.agenda.0.pop();
        }
        self.agenda.0.peek().map(|entry| entry.time)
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
            Alarm::Every(_) | Alarm::Lift(_) | Alarm::Leisure(_) => return true,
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
            self.state.agenda.0.push(Entry { time: time.max(now), serial, is_limit, chain, alarm });
        }
        serial
    }

    pub(super) fn after(&self, delay: Time) -> Time {
        self.world.now().saturating_add(delay)
    }

    /// Says whether one was due.
    pub(super) fn ring_next_alarm(&mut self, limits_too: bool) -> Outcome<bool> {
        let now = self.world.now();
        if self
            .state
            .agenda
            .0
            .peek()
            .is_none_or(|entry| entry.time > now || (entry.is_limit && !limits_too))
        {
            return Ok(false);
        }
        let Some(entry) = self.state.agenda.0.pop().filter(|entry| self.state.is_wanted(entry))
        else {
            return Ok(true);
        };
        self.state.limits.enter(entry.chain);
        match entry.alarm {
            Alarm::Thread(key) => self.ring_thread(key)?,
            Alarm::Occurrence(key, clock) => self.ring_occurrence(key, clock)?,
            Alarm::Watcher(watcher) => self.recheck(watcher)?,
            Alarm::Look(key, agent) => self.look(key, agent),
            Alarm::Rule(rule, seed) => self.try_rule(rule, &seed, None)?,
            Alarm::Every(rule) => self.ring_every(rule)?,
            Alarm::Lift(layer) => self.expire(layer)?,
            Alarm::Duty(key) => self.ring_duty(key)?,
            Alarm::Leisure(agent) => self.state.ambients.end_pause(agent),
        }
        Ok(true)
    }
}
