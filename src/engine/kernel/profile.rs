//! Shares a run's time out among the things that it works on. Nothing in the run reads the result.

use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::engine::part::rebuilt;
use crate::ir::{EventId, GoalId, MeasureId, NormId, RuleId};
use crate::source::Span;

/// Gives the time since some fixed start. The engine has no clock of its own, since not every target has one.
pub(crate) type Stopwatch = fn() -> Duration;

/// Something that takes time, named as its author knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Work {
    /// An event's steps and effects, or a net's transitions.
    Steps(EventId),
    /// Finding an event's cast, and beginning it.
    Casting(EventId),
    Requirements(EventId),
    Priority(EventId),
    Repair(EventId),
    /// Finding the bindings that a rule's condition holds for, and firing it for them.
    Condition(RuleId),
    RuleSteps(RuleId),
    Breach(NormId),
    Duty(NormId),
    Goal(GoalId),
    Measure(MeasureId),
    /// A step that watches a condition, or plans for one.
    Step(Span),
    Door(Span),
    World,
    Signals,
    Timers,
    Lines,
    Ambients,
    Witnesses,
    Crowd,
    Forgetting,
    /// What the run's owner does between instants, which is mostly writing the trace.
    Output,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub time: Duration,
    /// How often the work was taken up.
    pub count: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Profile(Option<Box<Tally>>);

#[derive(Clone)]
struct Tally {
    stopwatch: Stopwatch,
    current: Work,
    since: Duration,
    costs: IndexMap<Work, Cost, FxBuildHasher>,
}

impl Profile {
    /// Starts to take the time, unless it does so already.
    pub fn start(&mut self, stopwatch: Stopwatch) {
        self.0.get_or_insert_with(|| {
            let costs = IndexMap::default();
            Box::new(Tally { stopwatch, current: Work::Output, since: stopwatch(), costs })
        });
    }

    #[inline]
    pub fn current(&self) -> Option<Work> {
        self.0.as_ref().map(|tally| tally.current)
    }

    /// Charges the time from now on to this work.
    #[cold]
    pub fn take_up(&mut self, work: Work) {
        self.return_to(work);
        if let Some(tally) = &mut self.0 {
            tally.costs.entry(work).or_default().count += 1;
        }
    }

    /// The same for work that something else has interrupted, which is not counted again.
    #[cold]
    pub fn return_to(&mut self, work: Work) {
        let Some(tally) = self.0.as_mut().filter(|tally| tally.current != work) else { return };
        let now = (tally.stopwatch)();
        tally.costs.entry(tally.current).or_default().time += now.saturating_sub(tally.since);
        (tally.current, tally.since) = (work, now);
    }

    /// The dearest first.
    pub fn costs(&self) -> Vec<(Work, Cost)> {
        let all = self.0.iter().flat_map(|tally| &tally.costs);
        let mut costs: Vec<(Work, Cost)> = all.map(|(work, cost)| (*work, *cost)).collect();
        costs.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.time));
        costs
    }
}

rebuilt!(Profile);

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    thread_local!(static NOW: Cell<u64> = const { Cell::new(0) });

    #[test]
    fn an_interruption_is_charged_to_what_interrupts() {
        let mut profile = Profile::default();
        profile.start(|| Duration::from_secs(NOW.get()));
        profile.take_up(Work::Crowd);
        NOW.set(2);
        profile.take_up(Work::Signals);
        NOW.set(9);
        profile.return_to(Work::Crowd);
        NOW.set(10);
        profile.take_up(Work::Output);
        let costs =
            profile.costs().into_iter().map(|(work, it)| (work, it.time.as_secs(), it.count));
        let expected = [(Work::Signals, 7, 1), (Work::Crowd, 3, 1), (Work::Output, 0, 1)];
        assert_eq!(costs.collect::<Vec<_>>(), expected);
    }
}
