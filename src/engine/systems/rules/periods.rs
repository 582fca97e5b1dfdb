//! The clocks of causes with `every`.
//!
//! A period follows what it reads. When that changes, the period is worked out again with the same random draws,
//! and the share of it that was left is kept. For exponential periods that is an exact Poisson process whose rate varies.

use rustc_hash::FxHashMap;
use slotmap::SlotMap;

use crate::engine::kernel::channels::{Channel, Channels};
use crate::engine::kernel::keys::PeriodKey;
use crate::engine::kernel::scheduler::Timer;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::bindings::{frame_of, open_binding};
use crate::engine::part::{Part, Size};
use crate::engine::systems::Engine;
use crate::ir::{Period, RuleId, Time, Topic, TypeId};
use crate::source::{Code, Diagnostic};
use crate::world::{Cause, Eval, Frame, Key, Outcome, Roots, Show, Stream, Value, World};

#[derive(Clone, Default)]
pub(crate) struct Periods {
    all: SlotMap<PeriodKey, Countdown>,
    by_binding: FxHashMap<(RuleId, Key), PeriodKey>,
}

/// The period that is running for one rule, or for one of its bindings.
#[derive(Clone)]
pub(crate) struct Countdown {
    pub rule: RuleId,
    /// The binding that the clock is for. It is empty if all bindings share the clock.
    pub binding: Key,
    pub stream: Stream,
    /// The position in the stream of this period's first draw.
    pub first_draw: u64,
    /// The period's length. While that cannot be evaluated there is none, and the clock stands still.
    pub length: Option<Time>,
    /// The share of the period that was left at the time `since`.
    pub share: f64,
    pub since: Time,
    pub timer: u64,
}

impl Periods {
    pub fn timer_of(&self, key: PeriodKey) -> Option<u64> {
        self.all.get(key).map(|countdown| countdown.timer)
    }

    pub fn rule_of(&self, key: PeriodKey) -> Option<RuleId> {
        self.all.get(key).map(|countdown| countdown.rule)
    }

    /// Adds a clock. Gives `None` if its binding has one already.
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

impl Part for Periods {
    /// The running periods, in no particular order.
    type Saved<'a> = Vec<(PeriodKey, &'a Countdown)>;

    fn saved(&self) -> Self::Saved<'_> {
        self.all.iter().collect()
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    fn size(&self) -> Size {
        Size::under_way(self.all.len(), 500)
    }
}

/// Starts the clock of each binding within a partial binding that has none, or the one that they share.
pub(super) fn start_periods(
    engine: &mut Engine,
    id: RuleId,
    period: &Period,
    partial: &Key,
) -> Outcome {
    let bindings = match &period.clocks {
        Some(clocks) => super::watch_bindings(engine, id, clocks, partial)?,
        None => vec![Key::new()],
    };
    for binding in bindings {
        if let Some(key) = engine.systems.periods.add(new_countdown(engine, id, binding)) {
            watch_period(engine, key)?;
            engine.check_memory(period.span)?;
        }
    }
    Ok(())
}

pub(crate) fn new_countdown(engine: &Engine, rule: RuleId, binding: Key) -> Countdown {
    let mut stream = engine.systems.triggers.of(rule).stream;
    if !binding.is_empty() {
        let frame = frame_of(&engine.program.rules[rule].binder, &binding).0;
        stream = stream.for_binding(&frame, engine.world.entities()).named("every");
    }
    let (first_draw, since) = (engine.state.kernel.streams.position(stream), engine.world.now());
    Countdown { rule, binding, stream, first_draw, length: None, share: 1.0, since, timer: 0 }
}

fn period_of<'a>(engine: &Engine<'a>, key: PeriodKey) -> Option<(&'a Period, Frame)> {
    let countdown = engine.systems.periods.all.get(key)?;
    let rule = &engine.program.rules[countdown.rule];
    Some((rule.every.as_ref()?, frame_of(&rule.binder, &countdown.binding).0))
}

pub(crate) fn watch_period(engine: &mut Engine, key: PeriodKey) -> Outcome {
    listen_for_period(engine, key, false);
    review_period(engine, key)
}

/// Subscribes to what a period reads. A stalled period also watches its rule's condition, which says whether the stall
/// is an error.
fn listen_for_period(engine: &mut Engine, key: PeriodKey, is_stalled: bool) {
    let Some((period, frame)) = period_of(engine, key) else { return };
    let mut channels = Channels::new();
    engine.channels(&period.reads, &frame, &mut channels);
    if is_stalled {
        engine.channels(&period.condition_reads, &frame, &mut channels);
    }
    let entities = frame.iter().filter_map(Value::entity);
    channels.extend(entities.map(|it| Channel::about(Topic::Extent(TypeId::ENTITY), it)));
    engine.watch(Watcher::Period(key), channels);
}

/// Works a period out again, and moves its end if its length has changed.
pub(crate) fn review_period(engine: &mut Engine, key: PeriodKey) -> Outcome {
    let Some((period, mut frame)) = period_of(engine, key) else { return Ok(()) };
    if !frame.iter().filter_map(Value::entity).all(|it| engine.world.entities().is_present(it)) {
        let stream = engine.systems.periods.all[key].stream;
        engine.state.kernel.streams.close(stream);
        stop_period(engine, key);
        return Ok(());
    }
    let (length, wake) =
        work_out_period(engine, &engine.systems.periods.all[key].clone(), period, &mut frame);
    let (length, now) = (length.ok(), engine.world.now());
    let countdown = &mut engine.systems.periods.all[key];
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
            let left = if share == 1.0 { length } else { (share * length as f64).round() as Time };
            engine.systems.periods.all[key].timer =
                engine.set_timer(engine.after(left), Timer::Period(key));
        }
        None => engine.systems.periods.all[key].timer = engine.set_timer(now, Timer::Stall(key)),
    }
    if was_stalled != length.is_none() {
        listen_for_period(engine, key, length.is_none());
    }
    engine.schedule_recheck(Watcher::Period(key), wake);
    Ok(())
}

/// A period's length, and when that may next change with no signal.
pub(crate) fn work_out_period(
    engine: &mut Engine,
    countdown: &Countdown,
    period: &Period,
    frame: &mut Frame,
) -> (Outcome<Time>, Option<Time>) {
    let (Countdown { stream, first_draw, .. }, now) = (countdown, engine.world.now());
    engine.state.kernel.streams.rewind(*stream, *first_draw);
    let mut eval = Eval::new(engine.program, engine.world, frame).watching();
    eval.randomness = engine.state.kernel.streams.randomness(*stream);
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
pub(crate) fn check_stall(engine: &mut Engine, key: PeriodKey) -> Outcome {
    let Some((period, mut frame)) = period_of(engine, key) else { return Ok(()) };
    let (rule, partial) = binding_of_period(engine, key);
    let (holds, turns_at) = super::judge_rule(engine, rule, &partial)?;
    let (length, wake) =
        work_out_period(engine, &engine.systems.periods.all[key].clone(), period, &mut frame);
    if holds {
        return length.map(drop);
    }
    engine.schedule_recheck(Watcher::Period(key), wake.into_iter().chain(turns_at).min());
    Ok(())
}

/// The rule, and the bindings that a clock stands for.
fn binding_of_period(engine: &Engine, key: PeriodKey) -> (RuleId, Key) {
    let Countdown { rule, binding, .. } = &engine.systems.periods.all[key];
    let is_shared = binding.is_empty();
    (
        *rule,
        if is_shared { open_binding(&engine.program.rules[*rule].binder) } else { binding.clone() },
    )
}

/// Fires the rule for the bindings that meet its condition, and begins the next period.
pub(crate) fn end_period(engine: &mut Engine, key: PeriodKey) -> Outcome {
    let (id, partial) = binding_of_period(engine, key);
    let (rule, chain) = (&engine.program.rules[id], engine.chain());
    if rule.binder.variables.is_empty() && rule.binder.filters.is_empty() {
        super::fire(engine, id, &partial, Cause::Given)?;
    } else {
        super::fire_where_true(engine, id, &partial)?;
    }
    engine.enter_chain(chain);
    engine.lengthen_chain(&rule.name, rule.span)?;
    let clocks = rule.every.as_ref().and_then(|period| period.clocks.as_ref());
    if let Some(clocks) = clocks.filter(|clocks| !clocks.filters.is_empty())
        && super::watch_bindings(engine, id, clocks, &partial)?.is_empty()
    {
        stop_period(engine, key);
        return Ok(());
    }
    let countdown = &mut engine.systems.periods.all[key];
    countdown.first_draw = engine.state.kernel.streams.position(countdown.stream);
    (countdown.length, countdown.share, countdown.timer) = (None, 1.0, 0);
    review_period(engine, key)
}

fn stop_period(engine: &mut Engine, key: PeriodKey) {
    engine.unwatch(Watcher::Period(key));
    if let Some(countdown) = engine.systems.periods.all.remove(key) {
        engine.systems.periods.by_binding.remove(&(countdown.rule, countdown.binding));
    }
}
