//! A cache of searches over past instants, which can no longer change. It changes no answer.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::memories::{LastSight, Sought};
use super::{EntityId, FactId, Mind, Provenance, Stamp};

/// A search of history that takes more steps than this is remembered.
pub(super) const WORTH_REMEMBERING: usize = 6;
/// A table is emptied at this size. An entry for each pair of agents would fill memory in a large world.
const MOST_MEMOS: usize = 3_000_000;

type Table<K, T, F = Option<T>> = RefCell<FxHashMap<K, Memo<T, F>>>;

#[derive(Clone, Default)]
pub(super) struct Memos {
    pub sights: Table<(EntityId, Sought), Stamp>,
    pub joint_sights: Table<(Mind, Sought), Stamp, LastSight>,
    /// By position among the fact's versions.
    pub observations: Table<(Mind, FactId), usize>,
    /// By position among the tellings that the imagined agent has had.
    pub overhearings: Table<(Mind, FactId), usize>,
    /// By entity and place. `from` is when the place took its area.
    pub visits: Table<(EntityId, EntityId), Stamp, bool>,
    pub provenances: Table<(EntityId, FactId), Stamp, Provenance>,
    /// How many positions and occurrences have been looked up.
    #[cfg(test)]
    work: std::cell::Cell<u64>,
}

/// What a search found between `from` and `until`.
#[derive(Clone, Copy)]
pub(super) struct Memo<T, F = Option<T>> {
    pub from: T,
    pub until: T,
    pub found: F,
}

pub(super) fn remember<K: Eq + Hash, T, F>(table: &Table<K, T, F>, key: K, memo: Memo<T, F>) {
    let mut table = table.borrow_mut();
    if table.len() >= MOST_MEMOS {
        table.clear();
    }
    table.insert(key, memo);
}

/// The last position in `from..end` that passes a test. The test of those before `closed` can no longer change.
pub(super) fn find_last<K: Copy + Eq + Hash>(
    (table, key): (&Table<K, usize>, K),
    (from, end): (usize, usize),
    closed: impl FnOnce() -> usize,
    passes: impl Fn(usize) -> bool,
) -> Option<usize> {
    let search = |from, end| (from..end).rev().find(|&position| passes(position));
    if end <= from + WORTH_REMEMBERING {
        return search(from, end);
    }
    let closed = closed().clamp(from, end);
    search(closed, end).or_else(|| {
        let memo = table.borrow().get(&key).copied();
        let found = match memo.filter(|memo| memo.from <= from && memo.until <= closed) {
            Some(memo) => {
                search(memo.until.max(from), closed).or(memo.found.filter(|found| *found >= from))
            }
            None => search(from, closed),
        };
        remember(table, key, Memo { from, until: closed, found });
        found
    })
}

impl Memos {
    /// Lets a test see how much of history a run reads.
    #[inline]
    pub fn count_work(&self) {
        #[cfg(test)]
        self.work.set(self.work.get() + 1);
    }
    /// A sweep has moved versions and tellings, and may have forgotten entities.
    pub fn retain(&mut self, has: impl Fn(EntityId) -> bool) {
        let has_sought = |sought| !matches!(sought, Sought::Entity(entity) if !has(entity));
        self.observations.get_mut().clear();
        self.overhearings.get_mut().clear();
        self.provenances.get_mut().retain(|&(agent, _), _| has(agent));
        self.sights.get_mut().retain(|&(agent, sought), _| has(agent) && has_sought(sought));
        self.joint_sights.get_mut().retain(|&(mind, sought), _| {
            has(mind.agent) && mind.via.is_none_or(&has) && has_sought(sought)
        });
        self.visits.get_mut().retain(|&(entity, place), _| has(entity) && has(place));
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use crate::{Options, Run, Scenario};

    /// The questions are about what seldom or never happens, so each would search all of history.
    const STRANGERS: &str = r#"
type Folk: Agent { speed = 1m/s; sight = 3m; mood: Int = 0 }
body Stick { joint hips { part legs; offset (0, 0, 1) } }
type Walker: Folk { body Stick }
motion stride { hips = 10deg }
action walk(to: Destination) by Walker { needs legs; moves to at self.speed; phase 1s { stride } }
event pace(replaceable w: Walker, about home: Place) { do { w.walk(somewhere(home)); wait 1min }; effect w.mood += 1 }
net errand(w: Walker) { start -> out { wait 1s }; out -> end; out -> lost if w.mood < 0; lost -> end }
cause roam() { every 2min; do { start pace(ann, west); start pace(bob, west); start pace(cal, east); start errand(cal) } }
cause ask() {
  every 1min
  do {
    ann.say("{ann believes cal.mood} {ann believes cal.pos} {visited(ann, east)} {reached(errand(cal), lost)}")
    ann.say("{ann believes bob believes cal.mood} {cal believes bob believes ann.mood} {ann believes times(pace(cal, _))}")
  }
}
world {
  west: Place { area = rect(0, 0, 8, 8) }; east: Place { area = rect(50, 0, 8, 8) }
  ann: Walker in west; bob: Walker in west; cal: Walker in east
}"#;

    #[test]
    fn an_hour_reads_no_more_history_for_the_hours_before_it() {
        let scenario = Scenario::compile(STRANGERS).unwrap();
        let mut run = Run::start(&scenario, &Options::new()).unwrap();
        let mut play = |hours: u64| {
            run.advance(Duration::from_secs(3_600 * hours)).unwrap();
            run.core.world.memos.work.take()
        };
        let [_, early, _, late] = [1, 4, 11, 4].map(&mut play);
        assert!(early > 0 && late < early * 2, "{early} look-ups, and later {late}");
    }
}
