//! The clocks of causes with `every`.

use super::values::{check_counts, time};
use super::{Importer, Migrated, NO_TIMER, ensure, find, nonsense};
use crate::engine::kernel::keys::PeriodKey;
use crate::engine::kernel::scheduler::Timer;
use crate::engine::model::bindings::open_binding;
use crate::engine::systems::rules;
use crate::engine::systems::rules::periods;
use crate::engine::systems::rules::periods::Countdown;
use crate::ir::{Period, RuleId};
use crate::save::sections as saved;
use crate::world::{Frame, Key};

impl<'a> Importer<'a> {
    /// A period whose expression has changed starts afresh.
    pub(super) fn restore_periods(&mut self) -> Migrated {
        for saved in &self.saved.periods {
            let key = self.restore_countdown(saved)?;
            self.periods.push(key);
        }
        for saved in &self.saved.triggers {
            if let (Some(timer), Some((id, period))) =
                (saved.period_end, self.same_period(&saved.rule)?)
            {
                self.adopt_shared_timer(id, period, timer)?;
            }
        }
        Ok(())
    }

    fn same_period(&self, name: &str) -> Migrated<Option<(RuleId, &'a Period)>> {
        let was = self.old.program.rules[find(&self.old.rules, name)?].every.as_ref();
        let id = self.new.rules.find(name);
        let is = id.and_then(|id| Some((id, self.engine.program.rules[id].every.as_ref()?)));
        Ok(is.filter(|(_, new)| {
            was.is_some_and(|old| self.edit.is_written_alike(&old.length, &new.length))
        }))
    }

    fn restore_countdown(&mut self, saved: &saved::Countdown) -> Migrated<Option<PeriodKey>> {
        let Some((id, period)) = self.same_period(&saved.rule)? else { return Ok(None) };
        let old = &self.old.program.rules[find(&self.old.rules, &saved.rule)?].binder;
        let binding = match &period.clocks {
            Some(clocks) => self.binding(&saved.binding, old, clocks)?.map(|(_, key)| key),
            None => saved.binding.is_empty().then(Key::new),
        };
        let Some(binding) = binding else { return Ok(None) };
        check_counts([saved.first_draw])?;
        let is_sound = (0.0..=1.0).contains(&saved.share) && saved.length.is_none_or(|it| it >= 0);
        ensure(
            is_sound && time(saved.since)? <= self.engine.world.now(),
            "a period is out of range",
        )?;
        let saved::Countdown { first_draw, length, share, since, .. } = *saved;
        let countdown = Countdown {
            first_draw,
            length,
            share,
            since,
            timer: NO_TIMER,
            ..periods::new_countdown(&self.engine, id, binding)
        };
        let key = self.add_countdown(countdown, saved.timer)?;
        if !self.pending.kept_rules.contains(&id) {
            self.pending.touched_periods.insert(key);
        }
        Ok(Some(key))
    }

    /// Format 1 has one timer for a rule, and says nothing of its period. Each clock keeps that timer.
    fn adopt_shared_timer(&mut self, id: RuleId, period: &Period, timer: saved::Timer) -> Migrated {
        let bindings = match &period.clocks {
            Some(clocks) => {
                rules::watch_bindings(&mut self.engine, id, clocks, &open_binding(clocks))?
            }
            None => vec![Key::new()],
        };
        for (number, binding) in bindings.into_iter().enumerate() {
            let mut countdown = periods::new_countdown(&self.engine, id, binding);
            let (stream, last_draw) = (countdown.stream, countdown.first_draw);
            // Working the period out once shows how many draws it has taken, and again gives its length.
            periods::work_out_period(&mut self.engine, &countdown, period, &mut Frame::new())
                .0
                .ok();
            countdown.first_draw = last_draw
                .saturating_sub(self.engine.state.kernel.streams.position(stream) - last_draw);
            countdown.length =
                periods::work_out_period(&mut self.engine, &countdown, period, &mut Frame::new())
                    .0
                    .ok();
            let left = timer.time.saturating_sub(self.engine.world.now()).max(0) as f64;
            countdown.share =
                countdown.length.map_or(1.0, |length| (left / length.max(1) as f64).min(1.0));
            if countdown.length.is_none() {
                let key = self.add_countdown(countdown, None)?;
                self.periods.push(Some(key));
                continue;
            }
            // No two timers may have one order.
            let key = self.add_countdown(countdown, Some(timer).filter(|_| number == 0))?;
            self.periods.push(Some(key));
            if number > 0 {
                let serial = self.engine.set_timer(timer.time, Timer::Period(key));
                self.engine.systems.periods.set_timer(key, serial);
            }
        }
        Ok(())
    }

    fn add_countdown(
        &mut self,
        countdown: Countdown,
        timer: Option<saved::Timer>,
    ) -> Migrated<PeriodKey> {
        let key = self
            .engine
            .systems
            .periods
            .add(countdown)
            .ok_or_else(|| nonsense("a period is there twice"))?;
        if let Some(timer) = timer {
            let serial = self.set_timer(timer, Timer::Period(key))?;
            self.engine.systems.periods.set_timer(key, serial);
        }

        Ok(key)
    }
}
