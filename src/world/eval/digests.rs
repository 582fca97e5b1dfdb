//! Keeps questions about a long history as quick as those about a short one.
//!
//! What anybody knows of an occurrence is *settled* once the instant of its end has passed. A digest goes through
//! each settled occurrence once, and keeps the few that can decide a question. Digests change no answer.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Eval;
use super::patterns::{Match, TermValues, matches_all};
use crate::ir::{EventId, NormId, Pattern};
use crate::world::occurrences::{Bucket, Filter};
use crate::world::{Cause, EntityId, Mind, OccurrenceId, Outcome, Stamp, Status, Value};

/// Up to this many occurrences are simply gone through.
pub(super) const SHORT_HISTORY: usize = 16;
/// When the walks of `caused` have noted this many links in all, they start again.
const MAX_NOTED_LINKS: usize = 4_000_000;

/// A pattern as one mind asks it. Each term is its value's ordinal.
type Asking = (Option<Mind>, EventId, SmallVec<[Option<i64>; 3]>);

#[derive(Clone, Default)]
pub(in crate::world) struct Digests {
    patterns: RefCell<FxHashMap<(Asking, Filter), Digest>>,
    chains: RefCell<Chains>,
    breaches: RefCell<FxHashMap<NormId, Breaches>>,
    /// A test turns them off, to compare their answers with those of history itself.
    is_off: bool,
}

impl Digests {
    /// History has been thinned, so the positions that they have reached mean nothing.
    pub fn clear(&mut self) {
        *self = Digests { is_off: self.is_off, ..Digests::default() };
    }
}

/// How many of a bucket's ends have been taken in: of those that the entity stayed in, and of those that it left.
type Taken = [usize; 2];

/// The positions of a norm's breaches, by each of their entities.
#[derive(Clone, Default)]
struct Breaches {
    taken: usize,
    by_variable: FxHashMap<(usize, EntityId), Vec<usize>>,
}

#[derive(Clone, Default)]
struct Digest {
    taken: Taken,
    /// The last requested match that has reached each state of a net.
    last_to_reach: FxHashMap<usize, OccurrenceId>,
    done: usize,
    /// The last requested match in each status.
    last: [Option<OccurrenceId>; 6],
    last_begun: Option<(Stamp, OccurrenceId)>,
    last_ended: Option<(Stamp, OccurrenceId)>,
    last_done: Option<(Stamp, OccurrenceId)>,
}

#[derive(Clone, Default)]
struct Chains {
    walks: FxHashMap<(Asking, Asking, Filter), Walk>,
    links: usize,
}

/// How far back the causes of a pattern's settled matches have been followed.
#[derive(Clone, Default)]
struct Walk {
    taken: Taken,
    is_found: bool,
    /// No settled match of the cause is one of these, or behind one, except through the frontier.
    cleared: FxHashSet<Cause>,
    /// The unsettled occurrences at which it stopped.
    frontier: Vec<OccurrenceId>,
}

/// The occurrences that can decide a question.
pub(super) struct Shortlist {
    /// In the order of their requests.
    pub ids: Vec<OccurrenceId>,
    /// How many more matches are done.
    pub others_done: usize,
}

impl Digest {
    fn take(&mut self, it: Match, begun: Stamp, weight: usize) {
        self.done += if it.status == Status::Done { weight } else { 0 };
        let last = &mut self.last[it.status as usize];
        *last = Some(it.id).max(*last);
        let end = Some((it.since, it.id));
        self.last_begun = self.last_begun.max((begun <= it.as_of).then_some((begun, it.id)));
        self.last_ended = self.last_ended.max(end.filter(|_| it.status.is_outcome()));
        self.last_done = self.last_done.max(end.filter(|_| it.status == Status::Done));
    }

    fn deciders(&self) -> Vec<OccurrenceId> {
        let latest = [self.last_begun, self.last_ended, self.last_done];
        let latest = latest.into_iter().flatten().map(|(_, id)| id);
        let mut ids: Vec<_> = self.last.into_iter().flatten().chain(latest).collect();
        ids.extend(self.last_to_reach.values());
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}

impl Eval<'_> {
    /// `None` where a digest cannot serve.
    fn asking(&self, event: EventId, terms: &TermValues) -> Option<Asking> {
        if self.at != self.world.stamp || self.world.digests.is_off {
            return None;
        }
        let ordinal =
            |term: &Option<Value>| term.as_ref().map_or(Some(None), |it| it.ordinal().map(Some));
        Some((self.mind, event, terms.iter().map(ordinal).collect::<Option<_>>()?))
    }

    fn is_settled(&self, id: OccurrenceId) -> bool {
        self.world.occurrences[id].ended < Stamp::start_of(self.world.now())
    }

    /// Takes the bucket's occurrences that have settled since it was last split, and gives all that have not.
    ///
    /// Those that ended before `limit` are settled.
    fn split(&self, bucket: &Bucket, taken: &mut Taken, limit: Stamp) -> [Vec<OccurrenceId>; 2] {
        let mut fresh = Vec::new();
        let mut unsettled: Vec<_> = bucket.live.iter().chain(&bucket.left).copied().collect();
        for (ended, taken) in [&bucket.ended, &bucket.left_ended].into_iter().zip(taken) {
            let rest = &ended[*taken..];
            let (settled, rest) =
                rest.split_at(rest.partition_point(|&id| self.world.occurrences[id].ended < limit));
            *taken += settled.len();
            fresh.extend(settled);
            unsettled.extend(rest);
        }
        [fresh, unsettled]
    }

    pub(super) fn shortlist(&mut self, event: EventId, terms: &TermValues) -> Option<Shortlist> {
        let (filter, bucket) = self.bucket(event, terms)?;
        let (key, world) = ((self.asking(event, terms)?, filter), self.world);
        let mut digests = world.digests.patterns.borrow_mut();
        let (digest, log, mind) = (digests.entry(key).or_default(), &world.occurrences, self.mind);
        // Only on the map can a later change in an instant alter what was seen earlier in it.
        let is_prompt = mind.is_none() || world.tracks.is_empty();
        let limit = if is_prompt { world.stamp } else { Stamp::start_of(world.now()) };
        let [fresh, mut ids] = self.split(bucket, &mut digest.taken, limit);
        for id in fresh {
            let Some(found) = self.known_match(id, terms) else { continue };
            digest.take(found, log[id].begun, log.weight_in(id, mind));
            let states = log.details(id).into_iter().flat_map(|details| &details.states_reached);
            for (&state, _) in states.filter(|(_, since)| **since <= found.as_of) {
                let last = digest.last_to_reach.entry(state).or_insert(id);
                *last = id.max(*last);
            }
        }
        let deciders = digest.deciders();
        let is_done = |id: &&OccurrenceId| {
            self.known_match(**id, terms).is_some_and(|it| it.status == Status::Done)
        };
        let others_done = digest.done
            - deciders.iter().filter(is_done).map(|&id| log.weight_in(id, mind)).sum::<usize>();
        ids.extend(deciders);
        ids.sort_unstable();
        Some(Shortlist { ids, others_done })
    }

    /// The latest breach that matches, unless that has to be sought among them all.
    pub(super) fn indexed_breach(&self, norm: NormId, terms: &TermValues) -> Option<Option<usize>> {
        let all = &self.world.breaches[norm];
        if all.len() <= SHORT_HISTORY || self.world.digests.is_off {
            return None;
        }
        let mut indexes = self.world.digests.breaches.borrow_mut();
        let index = indexes.entry(norm).or_default();
        let taken = std::mem::replace(&mut index.taken, all.len());
        for (position, breach) in (taken..).zip(&all[taken..]) {
            for (variable, value) in breach.args.iter().enumerate() {
                for entity in value.entities() {
                    index.by_variable.entry((variable, entity)).or_default().push(position);
                }
            }
        }
        let given =
            terms.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?.entity()?)));
        let lists = given.map(|key| index.by_variable.get(&key).map_or(&[][..], Vec::as_slice));
        let is_match = |&it: &usize| all[it].stamp <= self.at && matches_all(terms, &all[it].args);
        Some(lists.min_by_key(|list| list.len())?.iter().copied().rfind(is_match))
    }

    pub(super) fn caused(&mut self, patterns: &[Pattern; 2]) -> Outcome<bool> {
        let [cause, effect] = patterns.each_ref().map(|pattern| pattern.event);
        let (cause_terms, terms) =
            (self.terms(&patterns[0].terms)?, self.terms(&patterns[1].terms)?);
        self.note_subjects([]);
        super::history::note_pattern(self, cause, &cause_terms);
        super::history::note_pattern(self, effect, &terms);
        let Some((filter, effects)) =
            self.bucket(effect, &terms).filter(|_| self.bucket(cause, &cause_terms).is_some())
        else {
            return Ok(false);
        };
        let sought = (cause, &cause_terms);
        let key = self.asking(cause, &cause_terms).zip(self.asking(effect, &terms));
        let Some((of_cause, of_effect)) = key.filter(|_| effects.all.len() > SHORT_HISTORY) else {
            let pending = self.causes_of_matches(&effects.all, &terms);
            return Ok(self.leads_back(pending, sought, &FxHashSet::default()));
        };
        let mut chains = self.world.digests.chains.borrow_mut();
        if chains.links > MAX_NOTED_LINKS {
            *chains = Chains::default();
        }
        let Chains { walks, links } = &mut *chains;
        let walk = walks.entry((of_cause, of_effect, filter)).or_default();
        let [fresh, unsettled] =
            self.split(effects, &mut walk.taken, Stamp::start_of(self.world.now()));
        if !walk.is_found {
            let (pending, before) = (self.causes_of_matches(&fresh, &terms), walk.cleared.len());
            self.walk_on(walk, pending, sought);
            *links += walk.cleared.len() - before;
        }
        if walk.is_found {
            return Ok(true);
        }
        let mut pending = self.causes_of_matches(&unsettled, &terms);
        pending.extend(walk.frontier.iter().map(|&id| Cause::Occurrence(id)));
        Ok(self.leads_back(pending, sought, &walk.cleared))
    }

    fn causes_of_matches(&mut self, ids: &[OccurrenceId], terms: &TermValues) -> Vec<Cause> {
        let log = &self.world.occurrences;
        let matches = ids.iter().filter(|&&id| self.known_match(id, terms).is_some());
        matches.map(|&id| log[id].cause).collect()
    }

    fn is_sought(&mut self, id: OccurrenceId, (event, terms): (EventId, &TermValues)) -> bool {
        let occurrence = &self.world.occurrences[id];
        occurrence.event == event && !occurrence.is_merged && self.known_match(id, terms).is_some()
    }

    /// Follows settled links back from these causes, and from the frontier.
    fn walk_on(
        &mut self,
        walk: &mut Walk,
        mut pending: Vec<Cause>,
        sought: (EventId, &TermValues),
    ) {
        pending.extend(walk.frontier.drain(..).map(Cause::Occurrence));
        while let Some(cause) = pending.pop().filter(|_| !walk.is_found) {
            match cause {
                Cause::Occurrence(id) if !self.is_settled(id) => walk.frontier.push(id),
                _ if !walk.cleared.insert(cause) => {}
                Cause::Occurrence(id) if self.is_sought(id, sought) => walk.is_found = true,
                _ => pending.extend(self.world.causes_behind(cause)),
            }
        }
        walk.frontier.sort_unstable();
        walk.frontier.dedup();
    }

    /// Only a settled match ends the search, so that what is watched never depends on a digest.
    fn leads_back(
        &mut self,
        mut pending: Vec<Cause>,
        sought: (EventId, &TermValues),
        cleared: &FxHashSet<Cause>,
    ) -> bool {
        let (mut seen, mut is_found, wake) = (FxHashSet::default(), false, self.wake);
        while let Some(cause) = pending.pop() {
            match cause {
                _ if cleared.contains(&cause) || !seen.insert(cause) => continue,

                Cause::Occurrence(id) if self.is_sought(id, sought) => {
                    is_found = true;
                    if self.is_settled(id) {
                        self.wake = wake;
                        break;
                    }
                }
                _ => {}
            }
            pending.extend(self.world.causes_behind(cause));
        }
        is_found
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use crate::{Options, Run, Scenario};

    #[test]
    fn digests_change_no_answer() {
        let path =
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenarios/semantics/long_history.evt");
        let scenario = Scenario::open(path).unwrap();
        let play = |options: Options, is_off| {
            let mut run = Run::start(&scenario, &options).unwrap();
            run.core.world.digests.is_off = is_off;
            run.advance(Duration::from_secs(200)).unwrap();
            let trace: Vec<String> = run.drain_records().map(|record| record.json()).collect();
            let digests = &run.core.world.digests;
            (trace, digests.patterns.borrow().len().min(digests.chains.borrow().walks.len()))
        };
        for seed in 0..3 {
            let (digested, kept) = play(Options::new().seed(seed), false);
            let (scanned, none) = play(Options::new().seed(seed), true);
            assert!(kept > 0 && none == 0);
            assert_eq!(digested.iter().zip(&scanned).find(|(a, b)| a != b), None);
            assert_eq!(digested.len(), scanned.len());
        }
    }
}
