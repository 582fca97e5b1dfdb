//! What agents remember of the history that a horizon has folded.

use rustc_hash::FxHashMap;

use super::{Importer, Migrated, ensure, find, pick};
use crate::save::sections as saved;
use crate::world::{FactId, Memories, Mind, OccurrenceId, Sought, Stamp, Version};

impl Importer<'_> {
    /// `facts` has what each fact of each saved table has become.
    pub(super) fn restore_memories(&mut self, facts: &[Vec<Option<FactId>>]) -> Migrated {
        let saved = &self.saved.world.horizon.memories;
        let fact = |(table, fact): saved::FactPosition| -> Migrated<Option<FactId>> {
            Ok(pick(facts, table)?.get(fact as usize).copied().flatten())
        };
        let until = saved.until.map(|until| self.stamp(until)).transpose()?;
        ensure(until.is_none_or(Stamp::is_last), "its memories end within an instant")?;
        let mut memories = Memories { until, bytes_left: saved.bytes_left, ..Memories::default() };

        for (mind, sought, stamps) in &saved.sights {
            let [first, second] = stamps.map(|at| at.map(|at| self.stamp(at)).transpose());
            memories
                .sights
                .insert((self.saved_mind(*mind)?, self.sought(sought)?), [first?, second?]);
        }
        for &(mind, position, at) in &saved.observations {
            if let Some(fact) = fact(position)? {
                memories.observations.insert((self.saved_mind(mind)?, fact), self.stamp(at)?);
            }
        }
        for &(mind, entity) in &saved.makings {
            memories.makings.insert((self.saved_mind(mind)?, self.entity(entity)?));
        }
        for &(id, agent, at) in &saved.glimpses {
            let at = at.map_or(Ok(Stamp::NEVER), |at| self.stamp(at))?;
            memories.glimpses.insert((OccurrenceId(id), self.entity(agent)?), at);
        }
        for (agent, position, at, belief) in &saved.former_beliefs {
            if let Some(fact) = fact(*position)? {
                let belief = belief.as_ref().map(|it| self.former_belief(it, *position, fact));
                let key = (self.entity(*agent)?, fact, self.stamp(*at)?);
                memories.former_beliefs.insert(key, belief.transpose()?.flatten());
            }
        }
        if let Some(all) = &saved.visits {
            let mut visits = FxHashMap::default();
            for &(entity, place, at) in all {
                visits.insert((self.entity(entity)?, self.entity(place)?), self.stamp(at)?);
            }
            memories.visits = Some(visits);
        }

        // The run has to go on, so a new question is answered from what is left.
        let reads = &self.engine.program.past_reads;
        let is_missed = reads.needs_whole_paths() || (reads.has_visits && saved.visits.is_none());
        memories.has_lost_paths = saved.has_lost_paths && !is_missed;
        if saved.has_lost_paths && is_missed {
            memories.visits.get_or_insert_default();
            let loss = "dropped the older paths that were taken: `--keep` had forgotten them";
            self.report.losses.extend(self.edit.is_made.then(|| loss.to_owned()));
        }
        self.restorer().set_memories(memories);
        Ok(())
    }

    fn saved_mind(&self, (agent, via): saved::Mind) -> Migrated<Mind> {
        Ok(Mind { agent: self.entity(agent)?, via: self.entity_if_any(via)? })
    }

    fn sought(&self, sought: &saved::Sought) -> Migrated<Sought> {
        Ok(match *sought {
            saved::Sought::Entity(entity) => Sought::Entity(self.entity(entity)?),
            saved::Sought::Nowhere => Sought::Nowhere,
            saved::Sought::Room(room) => Sought::Room(self.entity(room)?),
            saved::Sought::Point(point) => Sought::Point(point.map(f64::to_bits)),
        })
    }

    /// `None` if its value is no longer one of the fact's type.
    fn former_belief(
        &self,
        saved: &saved::Version,
        (table, _): saved::FactPosition,
        fact: FactId,
    ) -> Migrated<Option<Version>> {
        let old = find(&self.old.tables, &pick(&self.saved.world.tables, table)?.name)?;
        let new = self.engine.world.facts()[fact].table;
        let (stamp, author) = (self.stamp(saved.stamp)?, self.author(saved.author)?);
        let value = self.fit_value(&self.value(&saved.value)?, old, new);
        Ok(value.map(|value| Version { stamp, value, author }))
    }
}
