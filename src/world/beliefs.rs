//! What an agent believes: the latest of what it was born knowing, saw, took part in, and was told.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::facts::Version;
use super::{
    Audience, Author, Cause, EntityId, FactId, MAX_HOLDERS, OccurrenceId, Stamp, Target, Telling,
    Value, Whereabouts, World,
};
use crate::ir::{TableId, TypeId, Visibility};

/// A search of history that takes more steps than this is remembered.
const WORTH_REMEMBERING: usize = 6;
/// The cache is emptied at this size. An entry for each pair of agents would fill memory in a large world.
const MOST_MEMOS: usize = 3_000_000;

/// An agent's beliefs or, with `via`, what that other agent takes them to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Mind {
    pub agent: EntityId,
    pub via: Option<EntityId>,
}

/// A cache of searches over past instants, which can no longer change.
#[derive(Clone, Default)]
pub(super) struct Memos {
    sights: RefCell<FxHashMap<(EntityId, EntityId), Memo<Stamp>>>,
    observations: RefCell<FxHashMap<(Mind, FactId), Memo<usize>>>,
}

/// The last match that a search found in `from..=until`.
#[derive(Clone, Copy)]
struct Memo<T> {
    from: T,
    until: T,
    found: Option<T>,
}

fn remember<K: Eq + std::hash::Hash, T>(memos: &RefCell<FxHashMap<K, T>>, key: K, memo: T) {
    let mut memos = memos.borrow_mut();
    if memos.len() >= MOST_MEMOS {
        memos.clear();
    }
    memos.insert(key, memo);
}

/// The latest news of a fact.
enum News<'a> {
    /// The fact as it really was at this stamp.
    AsOf(Stamp),
    Told(&'a Version),
    Nothing,
}

/// Where an entity is believed to be.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub whereabouts: Whereabouts,
    pub as_of: Stamp,
    pub cause: Cause,
}

impl Mind {
    pub fn of(agent: EntityId) -> Mind {
        Mind { agent, via: None }
    }

    /// What this mind takes another agent to believe.
    pub fn imagining(self, agent: EntityId) -> Mind {
        let via = self.via.unwrap_or(self.agent);
        Mind { agent, via: Some(via).filter(|via| *via != agent) }
    }
}

impl World {
    /// The last time that another agent told this one a fact or, with no listener, told anybody.
    pub fn last_telling(
        &self,
        fact: FactId,
        listener: Option<EntityId>,
        at: Stamp,
    ) -> Option<(EntityId, &Telling)> {
        let listeners = match &listener {
            Some(agent) => std::slice::from_ref(agent),
            None => self.entities.ever(TypeId::AGENT),
        };
        let latest = listeners.iter().filter_map(|&agent| {
            let mut all = self.hearsay.tellings(Mind::of(agent), fact).iter();
            Some((agent, all.rfind(|told| told.teller.is_some() && told.version.stamp <= at)?))
        });
        latest.max_by_key(|(_, told)| told.version.stamp)
    }

    /// The stamp of the world that the mind began with.
    pub(super) fn birth(&self, mind: Mind) -> Stamp {
        let made = self.entities[mind.agent].made;
        mind.via.map_or(made, |via| made.min(self.entities[via].made))
    }

    pub fn knows_of(&self, mind: Mind, id: EntityId, at: Stamp) -> bool {
        let entity = &self.entities[id];
        let was_told = || self.hearsay.introduced(mind.agent, id).is_some_and(|stamp| stamp <= at);
        entity.made <= self.birth(mind)
            || entity.is_public
            || (mind.via.is_none() && was_told())
            || self.learns(mind, entity.maker, entity.made)
            || self.last_sight(mind, Target::Entity(id), entity.made, at).is_some()
    }

    /// The believed value, and the version that it rests on.
    pub fn believed(
        &self,
        mind: Mind,
        table: TableId,
        key: &[i64],
        at: Stamp,
    ) -> (&Value, Option<&Version>) {
        let version =
            self.facts.find(table, key).and_then(|fact| self.believed_version(mind, fact, at));
        (version.map_or_else(|| self.default_of(table, key), |version| &version.value), version)
    }

    fn believed_version(&self, mind: Mind, id: FactId, at: Stamp) -> Option<&Version> {
        let fact = &self.facts[id];
        if self.is_evident(mind, fact.table, &fact.key) {
            return fact.version_at(at);
        }
        let is_secret = self.facts.columns[fact.table].visibility == Visibility::Secret;
        let told = self.last_told(mind, id, at);
        if !is_secret
            && told.is_none()
            && fact.version_at(at).is_none_or(|real| real.stamp <= self.birth(mind))
        {
            return fact.version_at(at);
        }
        let subjects = self.facts.columns[fact.table].subjects(&fact.key).filter(|_| !is_secret);
        let born = if is_secret { News::Nothing } else { News::AsOf(self.birth(mind)) };
        match (
            self.latest_news(mind, Some(id), subjects, told.map_or(born, News::Told), at),
            mind.via,
        ) {
            (News::Told(version), _) => Some(version),
            // An agent who watches another look at something learns no more of it than it knew itself.
            (News::AsOf(stamp), Some(via)) if stamp > Stamp::ORIGIN => {
                self.believed_version(Mind::of(via), id, stamp)
            }
            (News::AsOf(stamp), _) => fact.version_at(stamp),
            (News::Nothing, _) => None,
        }
    }

    /// Whether the mind always knows the truth of a fact.
    pub fn is_evident(&self, mind: Mind, table: TableId, key: &[i64]) -> bool {
        let column = &self.facts.columns[table];
        let is_evident = |subject| mind == Mind::of(subject) || self.entities[subject].is_public;
        match column.visibility {
            Visibility::Public => true,
            Visibility::Secret => false,
            Visibility::Seen => column.subjects(key).any(is_evident),
        }
    }

    fn latest_news<'a>(
        &self,
        mind: Mind,
        fact: Option<FactId>,
        subjects: impl Iterator<Item = EntityId>,
        mut news: News<'a>,
        at: Stamp,
    ) -> News<'a> {
        let stamp_of = |news: &News| match news {
            News::AsOf(stamp) => *stamp,
            News::Told(version) => version.stamp,
            News::Nothing => Stamp::ORIGIN,
        };
        for subject in subjects {
            news = self
                .last_sight(mind, Target::Entity(subject), stamp_of(&news), at)
                .map_or(news, News::AsOf);
        }
        fact.and_then(|fact| self.last_observation(mind, fact, stamp_of(&news), at))
            .map_or(news, News::AsOf)
    }

    fn last_told(&self, mind: Mind, fact: FactId, at: Stamp) -> Option<&Version> {
        if !self.hearsay.has_tellings() {
            return None;
        }
        let all = |mind| self.hearsay.tellings(mind, fact).iter().rev();
        let at = at.max(Stamp::ORIGIN.next());
        let direct = all(mind).find(|told| told.version.stamp <= at);
        let overheard = mind.via.and_then(|via| {
            let is_seen =
                |told: &Telling| self.sees(via, Target::Entity(mind.agent), told.version.stamp);
            let is_known =
                |told: &&Telling| told.teller.is_some_and(|teller| teller == via || is_seen(told));
            all(Mind::of(mind.agent)).filter(|told| told.version.stamp <= at).find(is_known)
        });
        direct
            .into_iter()
            .chain(overheard)
            .map(|told| &told.version)
            .max_by_key(|version| version.stamp)
    }

    /// The last change after `after` that the mind learned of as it landed.
    fn last_observation(&self, mind: Mind, id: FactId, after: Stamp, at: Stamp) -> Option<Stamp> {
        let fact = &self.facts[id];
        let (from, end) = (fact.count_at(after), fact.count_at(at));
        let is_global = self.facts.columns[fact.table].is_open_global;
        let search = |from, end| {
            (from..end).rev().find(|&index| {
                let version: &Version = &fact.versions[index];
                (is_global && version.author.audience == Audience::Nobody)
                    || self.learns(mind, version.author, version.stamp)
            })
        };
        if end <= from + WORTH_REMEMBERING {
            return search(from, end).map(|index| fact.versions[index].stamp);
        }
        let closed = Stamp::start_of(self.now())
            .previous()
            .map_or(0, |stamp| fact.count_at(stamp))
            .clamp(from, end);
        let found = search(closed, end).or_else(|| {
            let memo = self.memos.observations.borrow().get(&(mind, id)).copied();
            let found = match memo.filter(|memo| memo.from <= from && memo.until <= closed) {
                Some(memo) => search(memo.until.max(from), closed)
                    .or(memo.found.filter(|found| *found >= from)),
                None => search(from, closed),
            };
            remember(&self.memos.observations, (mind, id), Memo { from, until: closed, found });
            found
        });
        found.map(|index| fact.versions[index].stamp)
    }

    pub(super) fn learns(&self, mind: Mind, author: Author, stamp: Stamp) -> bool {
        let Some(id) = author.occurrence() else { return false };
        let takes_part = |agent| self.occurrences.involves(id, agent, stamp);
        let sees = |agent, other| self.sees(agent, Target::Entity(other), stamp);
        let lead = || self.occurrences.roles_at(id, stamp).first()?.entities().next();
        let looks_on = |agent| {
            author.audience == Audience::Onlookers && lead().is_some_and(|lead| sees(agent, lead))
        };
        let Some(via) = mind.via else { return takes_part(mind.agent) || looks_on(mind.agent) };
        (takes_part(via) || looks_on(via))
            && (takes_part(mind.agent) || (looks_on(mind.agent) && sees(via, mind.agent)))
    }

    /// The last stamp in `from..=at` at which the mind saw the target.
    pub(super) fn last_sight(
        &self,
        mind: Mind,
        target: Target,
        from: Stamp,
        mut at: Stamp,
    ) -> Option<Stamp> {
        let Some(via) = mind.via else { return self.own_last_sight(mind.agent, target, from, at) };
        loop {
            let seen = self.own_last_sight(mind.agent, target, from, at)?;
            if self.sees(via, Target::Entity(mind.agent), seen) {
                return Some(seen);
            }
            at = self.own_last_sight(via, Target::Entity(mind.agent), from, seen.previous()?)?;
        }
    }

    fn own_last_sight(
        &self,
        agent: EntityId,
        target: Target,
        from: Stamp,
        at: Stamp,
    ) -> Option<Stamp> {
        let Target::Entity(entity) = target else {
            return self.scan_sight(agent, target, from, at).0;
        };
        if entity == agent {
            return Some(at).filter(|at| *at >= from);
        }
        let memo = self.memos.sights.borrow().get(&(agent, entity)).copied();
        let memo = memo.filter(|memo| memo.from <= from && memo.until <= at);
        let (found, steps) =
            self.scan_sight(agent, target, memo.map_or(from, |memo| memo.until.max(from)), at);
        let found = found.or(memo.and_then(|memo| memo.found).filter(|found| *found >= from));
        if steps > WORTH_REMEMBERING
            && let Some(until) = Stamp::start_of(at.time()).previous()
            && found.is_none_or(|found| found <= until)
        {
            remember(&self.memos.sights, (agent, entity), Memo { from, until, found });
        }
        found
    }

    pub fn believed_whereabouts(&self, mind: Mind, entity: EntityId, at: Stamp) -> Sighting {
        let holder =
            |held: &EntityId| self.believed(mind, TableId::HOLDER, &[held.0.into()], at).0.entity();
        let holders = std::iter::successors(Some(entity), holder).take(MAX_HOLDERS);
        let entity =
            holders.take_while(|&it| self.entities.exists(it, at)).last().unwrap_or(entity);
        let (key, real) = ([entity.0.into()], self.locate(entity, at));
        if self.is_evident(mind, TableId::POS, &key) {
            return Sighting { whereabouts: real.whereabouts, as_of: at, cause: real.cause };
        }
        let fact = self.facts.find(TableId::POS, &key);
        let known = fact
            .and_then(|fact| self.last_told(mind, fact, at))
            .map_or(News::AsOf(self.birth(mind)), News::Told);
        let sighting = match self.latest_news(mind, fact, std::iter::once(entity), known, at) {
            News::Told(told) => Sighting {
                whereabouts: Whereabouts::of(&told.value),
                as_of: told.stamp,
                cause: told.author.cause,
            },
            News::AsOf(as_of) => {
                let then = self.locate(entity, as_of);
                Sighting { whereabouts: then.whereabouts, as_of, cause: then.cause }
            }
            News::Nothing => Sighting {
                whereabouts: Whereabouts::Nowhere,
                as_of: Stamp::ORIGIN,
                cause: Cause::Given,
            },
        };
        let is_current = sighting.whereabouts == real.whereabouts && real.since <= sighting.as_of;
        if is_current || sighting.as_of >= at || sighting.whereabouts == Whereabouts::Nowhere {
            return sighting;
        }
        match self.last_sight(mind, Target::Spot(sighting.whereabouts), sighting.as_of.after(), at)
        {
            Some(as_of) => Sighting { whereabouts: Whereabouts::Nowhere, as_of, ..sighting },
            None => sighting,
        }
    }

    /// The stamp as of which the mind knows an occurrence, if it knows of it at all.
    pub fn known_as_of(&self, mind: Mind, id: OccurrenceId, at: Stamp) -> Option<Stamp> {
        let own = |agent| self.own_known_as_of(agent, id, at);
        let Some(via) = mind.via else { return own(mind.agent) };
        let stamp = own(via)?.min(own(mind.agent)?).min(self.occurrences[id].ended);
        if self.occurrences.involves(id, mind.agent, stamp) {
            return Some(stamp);
        }
        self.own_last_sight(via, Target::Entity(mind.agent), self.occurrences[id].begun, stamp)
    }

    fn own_known_as_of(&self, agent: EntityId, id: OccurrenceId, at: Stamp) -> Option<Stamp> {
        let (occurrence, details) = (&self.occurrences[id], self.occurrences.details(id));
        let until = at.min(occurrence.ended);
        if self.occurrences.involves(id, agent, until)
            || occurrence.ended <= self.entities[agent].made
        {
            return Some(at);
        }
        let changes = details
            .into_iter()
            .flat_map(|details| &details.earlier_casts)
            .filter_map(|(stamp, _)| stamp.previous());
        let left =
            changes.rev().find(|&stamp| stamp <= at && self.occurrences.has_part(id, agent, stamp));
        let Some(lead) = occurrence.lead().filter(|_| occurrence.begun <= until) else {
            return left;
        };
        // A lead that removes itself is looked for at the stamp before it went.
        let last = self.entities[lead].removed.previous().map_or(until, |last| last.min(until));
        let is_overt = !self.occurrences.traits[occurrence.event].is_covert;
        let range = details.and_then(|details| details.audible);
        let notices = |stamp| {
            (is_overt && self.sees(agent, Target::Entity(lead), stamp))
                || range.is_some_and(|range| self.is_in_earshot(agent, lead, range, stamp))
        };
        if notices(last) {
            return Some(until);
        }
        let seen = is_overt
            .then(|| self.own_last_sight(agent, Target::Entity(lead), occurrence.begun, last))
            .flatten();
        seen.or_else(|| Some(occurrence.begun).filter(|begun| notices(*begun))).max(left)
    }
}
