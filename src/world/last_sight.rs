//! Searches history for the last time that a mind saw something, and searches no stretch of it twice.

use super::memories::{LastSight, Sought};
use super::memos::{Memo, WORTH_REMEMBERING, remember};
use super::{EntityId, Mind, Stamp, Target, World};

impl World {
    /// The last stamp in `from..=at` at which the mind saw the target.
    pub(super) fn last_sight(
        &self,
        mind: Mind,
        target: Target,
        from: Stamp,
        at: Stamp,
    ) -> Option<Stamp> {
        let Some(via) = mind.via else { return self.own_last_sight(mind.agent, target, from, at) };
        let key = (mind, Sought::of(target));
        let memo = self.memos.joint_sights.borrow().get(&key).copied();
        let memo = memo.filter(|memo| memo.from <= from && memo.until <= at);
        let search = |from, at, turn| self.joint_sight((mind, via), target, (from, at), turn, memo);
        let (found, has_missed) = search(from, at, 0);
        // After a miss the search goes on in the past, where the agents' own memos are of little help.
        if has_missed
            && let Some(until) = Stamp::start_of(at.time()).previous()
            && memo.map_or(!self.memories.covers(until), |memo| memo.until < until)
        {
            let from = memo.map_or(from, |memo| memo.from);
            let found = [0, 1].map(|turn| search(from, until, turn).0);
            remember(&self.memos.joint_sights, key, Memo { from, until, found });
        }
        found
    }

    /// As [`World::last_sight`], for each turn at which a search may come to `at`.
    pub(super) fn last_sights(
        &self,
        mind: Mind,
        target: Target,
        from: Stamp,
        at: Stamp,
    ) -> LastSight {
        match mind.via {
            None => [self.scan_or_recall(mind.agent, target, from, at).0, None],
            Some(via) => {
                [0, 1].map(|turn| self.joint_sight((mind, via), target, (from, at), turn, None).0)
            }
        }
    }

    /// When `via` last saw the agent see the target, and whether it has missed a later time. See [`LastSight`] for the turns.
    fn joint_sight(
        &self,
        (mind, via): (Mind, EntityId),
        target: Target,
        (from, mut at): (Stamp, Stamp),
        mut turn: usize,
        memo: Option<Memo<Stamp, LastSight>>,
    ) -> (Option<Stamp>, bool) {
        let (unknown_from, known) = match memo {
            Some(memo) => (memo.until.after(), memo.found),
            None => (self.memories.unfolded_from(), self.memories.last_sight(mind, target)),
        };
        let looks = [(mind.agent, target), (via, Target::Entity(mind.agent))];
        let (limit, mut has_missed) = (at, false);
        loop {
            let (viewer, sought) = looks[turn];
            let Some(seen) = self.own_last_sight(viewer, sought, from.max(unknown_from), at) else {
                return (known[turn].filter(|found| (from..=limit).contains(found)), has_missed);
            };
            if turn == 0 && self.sees(via, Target::Entity(mind.agent), seen) {
                return (Some(seen), has_missed);
            }
            let next = if turn == 0 { seen.previous() } else { Some(seen) };
            let Some(next) = next else { return (None, true) };
            (at, turn, has_missed) = (next, 1 - turn, true);
        }
    }

    pub(super) fn own_last_sight(
        &self,
        agent: EntityId,
        target: Target,
        from: Stamp,
        at: Stamp,
    ) -> Option<Stamp> {
        let key = (agent, Sought::of(target));
        if key.1 == Sought::Entity(agent) {
            return Some(at).filter(|at| *at >= from);
        }
        let scan = |from, until| self.scan_or_recall(agent, target, from, until);
        let stored = self.memos.sights.borrow().get(&key).copied();
        let Some(mut memo) = stored.filter(|memo| memo.until <= at) else {
            if let Some(memo) = stored.filter(|memo| memo.from <= from && memo.found <= Some(at)) {
                return memo.found.filter(|found| *found >= from);
            }
            let (found, steps) = scan(from, at);
            if stored.is_none() && steps > WORTH_REMEMBERING {
                self.remember_sight(key, from, at, found);
            }
            return found;
        };
        let (recent, mut steps) = scan(memo.until.max(from), at);
        if recent.is_none() && from > memo.until && steps > WORTH_REMEMBERING {
            // A memo is one unbroken stretch, so the gap is searched too.
            memo.found = scan(memo.until, from).0.or(memo.found);
        }
        if recent.or(memo.found).is_none() && from < memo.from {
            let (earlier, more) = scan(from, memo.from.min(at));
            (memo.from, memo.found, steps) = (from, earlier, steps + more);
        }
        let found = recent.or(memo.found);
        if steps > WORTH_REMEMBERING {
            self.remember_sight(key, memo.from, at, found);
        }
        found.filter(|found| *found >= from)
    }

    /// The present instant can still change, so a memo ends before it.
    fn remember_sight(
        &self,
        key: (EntityId, Sought),
        from: Stamp,
        at: Stamp,
        found: Option<Stamp>,
    ) {
        if let Some(until) = Stamp::start_of(at.time()).previous()
            && found.is_none_or(|found| found <= until)
        {
            remember(&self.memos.sights, key, Memo { from, until, found });
        }
    }

    /// Searches the history that is left, and then what the agent remembers of the rest.
    fn scan_or_recall(
        &self,
        agent: EntityId,
        target: Target,
        from: Stamp,
        until: Stamp,
    ) -> (Option<Stamp>, usize) {
        let (found, steps) =
            self.scan_sight(agent, target, from.max(self.memories.unfolded_from()), until);
        if found.is_some() || !self.memories.covers(from) {
            return (found, steps);
        }
        let [recalled, _] = self.memories.last_sight(Mind::of(agent), target);
        (recalled.filter(|stamp| (from..=until).contains(stamp)), steps)
    }
}
