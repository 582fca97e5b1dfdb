//! The clocks of causes with `every`.
//!
//! A period follows what it reads. When that changes, the period is worked out again with the same random draws,
//! and the share of it that was left is kept. For exponential periods that is an exact Poisson process whose rate varies.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use slotmap::SlotMap;

use super::rules::{frame_of, open_seed};
use crate::engine::Exec;
use crate::engine::kernel::channels::{Channel, Channels};
use crate::engine::kernel::scheduler::Alarm;
use crate::engine::kernel::subscriptions::Watcher;
use crate::ir::{Period, RuleId, Time, Topic, TypeId};
use crate::source::{Code, Diagnostic};
use crate::world::{Cause, Eval, Frame, Key, Outcome, Randomness, Stream, Value};

slotmap::new_key_type! { pub(crate) struct PeriodKey; }

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Periods {
    all: SlotMap<PeriodKey, Countdown>,
    by_binding: FxHashMap<(RuleId, Key), PeriodKey>,
}

/// The period that is running for one rule, or for one of its bindings.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Countdown {
    pub rule: RuleId,
    /// It is empty if all bindings share the clock.
    pub binding: Key,
    pub stream: Stream,
    /// The position in the stream of this period's first draw.
    pub first_draw: u64,
    /// While it cannot be worked out, it has none, and the clock stands still.
    pub length: Option<Time>,
    /// The share of the period that was left at the time `since`.
    pub share: f64,
    pub since: Time,
    pub timer: u64,
}

impl Periods {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn timer_of(&self, key: PeriodKey) -> Option<u64> {
        self.all.get(key).map(|countdown| countdown.timer)
    }

    pub fn countdowns(&self) -> impl Iterator<Item = &Countdown> {
        self.all.values()
    }

    /// `None` if that binding has a clock already.
    pub fn add(&mut self, countdown: Countdown) -> Option<PeriodKey> {
        let binding = (countdown.rule, countdown.binding.clone());
        if self.by_binding.contains_key(&binding) {
            return None;
        }
        let key = self.all.insert(countdown);
        self.by_binding.insert(binding, key);
        Some(key)
    }

    pub fn set_timer(&mut self, key: PeriodKey, timer: u64) {
        self.all[key].timer = timer;
    }
}

impl<'a> Exec<'a> {
    /// Starts the clock of each binding within a seed that has none, or the one that they share.
    pub(crate) fn start_periods(&mut self, id: RuleId, period: &Period, seed: &Key) -> Outcome {
        let bindings = match &period.clocks {
            Some(clocks) => self.watch_bindings(id, clocks, seed)?,
            None => vec![Key::new()],
        };
        for binding in bindings {
            if let Some(key) = self.state.periods.add(self.new_countdown(id, binding)) {
                self.watch_period(key)?;
                self.check_memory(period.span)?;
            }
        }
        Ok(())
    }

    pub(crate) fn new_countdown(&self, rule: RuleId, binding: Key) -> Countdown {
        let mut stream = self.state.triggers[rule].stream;
        if !binding.is_empty() {
            let frame = frame_of(&self.program.rules[rule].binder, &binding).0;
            stream = self.stream_of(stream, &frame).named("every");
        }
        let (first_draw, since) = (self.state.streams.position(stream), self.world.now());
        Countdown { rule, binding, stream, first_draw, length: None, share: 1.0, since, timer: 0 }
    }

    fn period_of(&self, key: PeriodKey) -> Option<(&'a Period, Frame)> {
        let countdown = self.state.periods.all.get(key)?;
        let rule = &self.program.rules[countdown.rule];
        Some((rule.every.as_ref()?, frame_of(&rule.binder, &countdown.binding).0))
    }

    pub(crate) fn watch_period(&mut self, key: PeriodKey) -> Outcome {
        self.listen_for_period(key, false);
        self.review_period(key)
    }

    /// While a clock stands still, its rule's condition says whether that is an error.
    fn listen_for_period(&mut self, key: PeriodKey, is_stalled: bool) {
        let Some((period, frame)) = self.period_of(key) else { return };
        let mut channels = Channels::new();
        self.channels(&period.reads, &frame, &mut channels);
        if is_stalled {
            self.channels(&period.condition_reads, &frame, &mut channels);
        }
        let entities = frame.iter().filter_map(Value::entity);
        channels.extend(entities.map(|it| Channel::about(Topic::Extent(TypeId::ENTITY), it)));
        self.watch(Watcher::Period(key), channels);
    }

    /// Works a period out again, and moves its end if its length has changed.
    pub(crate) fn review_period(&mut self, key: PeriodKey) -> Outcome {
        let Some((period, mut frame)) = self.period_of(key) else { return Ok(()) };
        if !frame.iter().filter_map(Value::entity).all(|it| self.world.entities().is_present(it)) {
            let stream = self.state.periods.all[key].stream;
            self.state.streams.forget(stream);
            self.stop_period(key);
            return Ok(());
        }
        let (length, wake) =
            self.work_out_period(&self.state.periods.all[key].clone(), period, &mut frame);
        let (length, now) = (length.ok(), self.world.now());
        let countdown = &mut self.state.periods.all[key];
        let was_stalled = countdown.length.is_none() && countdown.timer != 0;
        let before = std::mem::replace(&mut countdown.length, length);
        if before != length {
            if let Some(before @ 1..) = before {
                countdown.share =
                    (countdown.share - (now - countdown.since) as f64 / before as f64).max(0.0);
            }
            countdown.since = now;
        }
        let share = countdown.share;
        match length {
            Some(_) if before == length => {}
            Some(length) => {
                let left =
                    if share == 1.0 { length } else { (share * length as f64).round() as Time };
                self.state.periods.all[key].timer =
                    self.set_alarm(self.after(left), Alarm::Period(key));
            }
            None => self.state.periods.all[key].timer = self.set_alarm(now, Alarm::Stall(key)),
        }
        if was_stalled != length.is_none() {
            self.listen_for_period(key, length.is_none());
        }
        self.wake(Watcher::Period(key), wake);
        Ok(())
    }

    /// Its length, and when that may next change with no signal.
    pub(crate) fn work_out_period(
        &mut self,
        countdown: &Countdown,
        period: &Period,
        frame: &mut Frame,
    ) -> (Outcome<Time>, Option<Time>) {
        let (Countdown { stream, first_draw, .. }, now) = (countdown, self.world.now());
        self.state.streams.rewind(*stream, *first_draw);
        let mut eval = Eval::new(self.program, self.world, frame).watching();
        eval.randomness = Randomness::Drawn(&mut self.state.streams, *stream);
        let length = eval.value(&period.length).and_then(|length| match length.int() {
            Some(length) if length > 0 || period.is_random => Ok(length.max(0)),
            _ => Err(Diagnostic::error(
                Code::ENDLESS,
                period.span,
                "the period of `every` has to be longer than 0s",
            )),
        });
        let sample = period.sampling.map(|step| crate::analysis::next_sample(step, now));
        (length, eval.wake.into_iter().chain(sample).min())
    }

    /// A period that cannot be worked out is an error if its rule could fire.
    pub(crate) fn check_stall(&mut self, key: PeriodKey) -> Outcome {
        let Some((period, mut frame)) = self.period_of(key) else { return Ok(()) };
        let (rule, seed) = self.seed_of_period(key);
        let (holds, turns_at) = self.judge_rule(rule, &seed)?;
        let (length, wake) =
            self.work_out_period(&self.state.periods.all[key].clone(), period, &mut frame);
        if holds {
            return length.map(drop);
        }
        self.wake(Watcher::Period(key), wake.into_iter().chain(turns_at).min());
        Ok(())
    }

    /// The rule, and the bindings that a clock stands for.
    fn seed_of_period(&self, key: PeriodKey) -> (RuleId, Key) {
        let Countdown { rule, binding, .. } = &self.state.periods.all[key];
        let is_shared = binding.is_empty();
        (
            *rule,
            if is_shared { open_seed(&self.program.rules[*rule].binder) } else { binding.clone() },
        )
    }

    /// Fires the rule for the bindings that meet its condition, and begins the next period.
    pub(crate) fn end_period(&mut self, key: PeriodKey) -> Outcome {
        let (id, seed) = self.seed_of_period(key);
        let (rule, chain) = (&self.program.rules[id], self.state.limits.chain);
        if rule.binder.variables.is_empty() && rule.binder.filters.is_empty() {
            self.fire(id, &seed, Cause::Given)?;
        } else {
            self.fire_where_true(id, &seed)?;
        }
        self.state.limits.enter(chain);
        self.lengthen_chain(&rule.name, rule.span)?;
        let clocks = rule.every.as_ref().and_then(|period| period.clocks.as_ref());
        if let Some(clocks) = clocks.filter(|clocks| !clocks.filters.is_empty())
            && self.watch_bindings(id, clocks, &seed)?.is_empty()
        {
            self.stop_period(key);
            return Ok(());
        }
        let countdown = &mut self.state.periods.all[key];
        countdown.first_draw = self.state.streams.position(countdown.stream);
        (countdown.length, countdown.share, countdown.timer) = (None, 1.0, 0);
        self.review_period(key)
    }

    fn stop_period(&mut self, key: PeriodKey) {
        self.state.subscriptions.unwatch(Watcher::Period(key));
        if let Some(countdown) = self.state.periods.all.remove(key) {
            self.state.periods.by_binding.remove(&(countdown.rule, countdown.binding));
        }
    }
}
