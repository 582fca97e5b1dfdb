//! What is due, and when. Nothing is ever taken off early: an alarm that is no longer
//! wanted is known by its serial number, and dropped when it comes up.

use serde::{Deserialize, Serialize};

use super::calendar::{Calendar, Due};
use super::subscriptions::Watcher;
use crate::engine::core::threads::{ThreadKey, Wait};
use crate::engine::model::live::{Clock, LiveKey};
use crate::engine::systems::norms::DutyKey;
use crate::engine::systems::periods::PeriodKey;
use crate::engine::{Exec, State};
use crate::ir::{END_OF_TIME, RuleId, Time};
use crate::world::{EntityId, Key, LayerId, Outcome, World};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Alarm {
    Thread(ThreadKey),
    Occurrence(LiveKey, Clock),
    Watcher(Watcher),
    /// An agent may come to witness an occurrence.
    Look(LiveKey, EntityId),
    /// Those who have come near an occurrence are to look at it.
    Round,
    Rule(RuleId, Box<Key>),
    Period(PeriodKey),
    /// A period that cannot be worked out is an error only if it still cannot as the instant ends.
    Stall(PeriodKey),
    /// An agent gives up its place in a line.
    Line(ThreadKey),
    Lift(LayerId),
    Duty(DutyKey),
    IdleAgent(EntityId),
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    /// The length of the chain that set it, if that was in the same instant.
    chain: u32,
    alarm: Alarm,
}

/// An alarm's order is its serial number. A time limit includes its last instant, so this puts it after all else.
const LIMIT: u64 = 1 << 63;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Scheduler(Calendar<Entry>);

impl Scheduler {
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Each alarm, with its serial number and its time, in no order. Some are no longer wanted.
    pub fn alarms(&self) -> impl Iterator<Item = (&Alarm, u64, Time)> {
        self.0.iter().map(|due| (&due.item.alarm, due.order & !LIMIT, due.time))
    }
}

impl State {
    /// When a timer or the crowd is next due.
    pub(crate) fn next_time(&mut self, world: &mut World) -> Option<Time> {
        let steering = world.next_steering_time().filter(|time| *time <= END_OF_TIME);
        self.next_alarm().into_iter().chain(steering).min()
    }

    fn next_alarm(&mut self) -> Option<Time> {
        loop {
            match self.scheduler.0.first() {
                Some(first) if self.is_wanted(first) => return Some(first.time),
                Some(_) => drop(self.scheduler.0.pop()),
                None => {
                    let mut page = self.scheduler.0.turn_page()?;
                    page.retain(|due| self.is_wanted(due));
                    self.scheduler.0.open(page);
                }
            }
        }
    }

    fn is_wanted(&self, due: &Due<Entry>) -> bool {
        let wanted = match &due.item.alarm {
            Alarm::Thread(key) => self.threads.get(*key).map(|thread| thread.timer),
            Alarm::Occurrence(key, clock) => self.lives.get(*key).map(|live| live.timer(*clock)),
            Alarm::Watcher(watcher) => self.subscriptions.timer_of(*watcher),
            Alarm::Look(key, agent) => {
                self.lives.get(*key).and_then(|live| live.extras().looks.get(agent).copied())
            }
            Alarm::Rule(rule, seed) => self.triggers[*rule].timer_of(seed),
            Alarm::Duty(key) => return self.duties.contains(*key),
            Alarm::Period(key) | Alarm::Stall(key) => self.periods.timer_of(*key),
            Alarm::Line(key) => self.threads.get(*key).and_then(|it| it.turn.as_ref()?.timer()),
            Alarm::Round | Alarm::Lift(_) | Alarm::IdleAgent(_) => return true,
        };
        wanted == Some(due.order & !LIMIT)
    }
}

impl Exec<'_> {
    /// Sets an alarm, and gives its serial number.
    pub(crate) fn set_alarm(&mut self, time: Time, alarm: Alarm) -> u64 {
        let (serial, now) = (self.state.next_serial(), self.world.now());
        let chain = if time <= now { self.state.limits.chain } else { 0 };
        if time <= END_OF_TIME {
            let is_limit = match alarm {
                Alarm::Thread(key) => matches!(self.state.threads[key].wait, Wait::Within { .. }),
                _ => matches!(
                    alarm,
                    Alarm::Duty(_)
                        | Alarm::Line(_)
                        | Alarm::Stall(_)
                        | Alarm::Occurrence(_, Clock::Deadline | Clock::Patience)
                ),
            };
            let order = if is_limit { serial | LIMIT } else { serial };
            self.state
                .scheduler
                .0
                .push(Due { time: time.max(now), order, item: Entry { chain, alarm } }, now);
        }
        serial
    }

    pub(crate) fn after(&self, delay: Time) -> Time {
        self.world.now().saturating_add(delay)
    }

    /// Says whether one was due.
    #[inline]
    pub(crate) fn ring_next_alarm(&mut self, limits_too: bool) -> Outcome<bool> {
        let calendar = &self.state.scheduler.0;
        let is_due = calendar.has_any_by(self.world.now())
            && (limits_too || calendar.first().is_some_and(|next| next.order < LIMIT));
        if is_due { self.ring_first().map(|()| true) } else { Ok(false) }
    }

    #[inline(never)]
    fn ring_first(&mut self) -> Outcome {
        let Some(Due { item: entry, .. }) =
            self.state.scheduler.0.pop().filter(|due| self.state.is_wanted(due))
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
            Alarm::Period(key) => self.end_period(key)?,
            Alarm::Stall(key) => self.check_stall(key)?,
            Alarm::Line(key) => self.give_up_turn(key)?,
            Alarm::Lift(layer) => self.expire(layer)?,
            Alarm::Duty(key) => self.ring_duty(key)?,
            Alarm::IdleAgent(agent) => self.state.ambients.end_pause(agent),
        }
        Ok(())
    }
}
