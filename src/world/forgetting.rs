//! Frees what is past the horizon: removed entities, ended occurrences and old values of public facts.
//!
//! Beliefs are worked out from history, so the tracks and other facts of those that are still there are kept whole.
//! What onlookers learned from an event whose lead is being forgotten is stored, as if they had been told it.

use rustc_hash::FxHashSet;

use super::facts::Fact;
use super::{Audience, Author, Cause, EntityId, FactId, Mind, OccurrenceId, Stamp, Value, World};
use crate::ir::{TableId, TypeId, Visibility};

/// What has to stay.
#[derive(Default)]
pub(crate) struct Keepsakes {
    /// Those of which at least the name is needed.
    named: FxHashSet<EntityId>,
    /// Those whose facts and tracks are needed too.
    whole: FxHashSet<EntityId>,
    occurrences: FxHashSet<OccurrenceId>,
    relays: FxHashSet<u32>,
}

impl Keepsakes {
    pub fn keep_names(&mut self, values: &[Value]) {
        self.named.extend(values.iter().flat_map(Value::entities));
    }

    /// Keeps the occurrences directly behind a cause, and those that they are part of.
    pub fn keep_cause(&mut self, world: &World, cause: Cause) {
        if matches!(cause, Cause::Relay(relay) if self.relays.contains(&relay)) {
            return;
        }
        for link in world.links_behind(cause) {
            match link {
                Cause::Given => {}
                Cause::Relay(relay) => _ = self.relays.insert(relay),
                Cause::Occurrence(id) => self.keep_occurrence(world, id),
            }
        }
    }

    fn keep_occurrence(&mut self, world: &World, id: OccurrenceId) {
        for id in world.occurrences.lineage(id) {
            if !self.occurrences.insert(id) {
                return;
            }
            self.keep_names(&world.occurrences[id].roles);
        }
    }

    fn has_fact(&self, world: &World, id: FactId) -> bool {
        let kept = if world.facts[id].table == TableId::NAME { &self.named } else { &self.whole };
        world.facts.args(id).filter_map(|arg| arg.entity()).all(|entity| kept.contains(&entity))
    }
}

impl World {
    /// Forgets all that is past the horizon and not needed. It gives the number of things that are left.
    pub fn forget(&mut self, mut keep: Keepsakes) -> usize {
        let cut = Stamp::start_of(self.earliest());
        self.keep_the_recent(&mut keep, cut);
        self.keep_whereabouts(&mut keep);
        keep.named.extend(&keep.whole);
        keep.named.extend(self.named.iter().flat_map(Value::entities));
        let all = self.facts.entries().map(|(id, _)| id);
        let (mut facts, rest): (Vec<FactId>, Vec<FactId>) =
            all.partition(|&id| keep.has_fact(self, id));
        let mut left = keep.occurrences.len();
        for &id in &facts {
            self.trim_fact(id, cut);
            self.settle_lessons(id, &keep);
            left += self.facts[id].versions.len();
        }
        self.settle_introductions(&keep);
        self.keep_authors(&facts, &mut keep);
        // Keeping a cause has kept the names of its cast.
        facts.extend(rest.into_iter().filter(|&id| keep.has_fact(self, id)));
        self.drop_the_rest(&keep, &facts.into_iter().collect(), cut);
        left + keep.named.len()
    }

    fn keep_the_recent(&self, keep: &mut Keepsakes, cut: Stamp) {
        let entities = self.entities.ever(TypeId::ENTITY).iter().copied();
        keep.whole.extend(entities.filter(|&id| self.entities[id].removed >= cut));
        keep.whole.extend(self.principals.keys());
        for (id, occurrence) in self.occurrences.entries().filter(|(id, _)| !self.is_forgotten(*id))
        {
            keep.keep_occurrence(self, id);
            keep.keep_cause(self, occurrence.cause);
            keep.whole.extend(occurrence.roles.iter().flat_map(Value::entities));
        }
        for (id, _) in self.facts.entries().filter(|_| !self.principals.is_empty()) {
            let args: Vec<Value> = self.facts.args(id).collect();
            if self.has_principal(&args) {
                keep.whole.extend(args.iter().filter_map(Value::entity));
            }
        }
    }

    /// Where something has been is known only through whatever held it.
    fn keep_whereabouts(&self, keep: &mut Keepsakes) {
        let mut pending: Vec<EntityId> = keep.whole.iter().copied().collect();
        while let Some(entity) = pending.pop() {
            let facts = [TableId::HOLDER, TableId::POS]
                .map(|table| self.facts.find(table, &[entity.0.into()]));
            let versions = facts.into_iter().flatten().flat_map(|id| &self.facts[id].versions);
            let holders = versions.filter_map(|version| version.value.entity());
            pending.extend(holders.filter(|&holder| keep.whole.insert(holder)));
        }
    }

    fn is_common_knowledge(&self, fact: &Fact) -> bool {
        let column = &self.facts.columns[fact.table];
        match column.visibility {
            Visibility::Public => true,
            Visibility::Secret => false,
            Visibility::Seen => column.subjects(&fact.key).any(|it| self.entities[it].is_public),
        }
    }

    /// Nobody believes an old value of a public fact. The built-in ones say who could see what, and so they stay.
    pub fn drops_old_values(&self, id: FactId) -> bool {
        let (fact, args) = (&self.facts[id], self.facts.args(id).collect::<Vec<_>>());
        self.is_common_knowledge(fact) && !fact.table.is_built_in() && !self.has_principal(&args)
    }

    fn trim_fact(&mut self, id: FactId, cut: Stamp) {
        if self.drops_old_values(id) {
            let old = self.facts[id].count_at(cut).saturating_sub(1);
            self.facts.versions_mut(id).drain(..old);
        }
    }

    /// Whether who saw a change land can be worked out only from a track that is about to go.
    fn loses_lead(&self, author: Author, stamp: Stamp, keep: &Keepsakes) -> bool {
        let lead = |id| self.occurrences.roles_at(id, stamp).first()?.entities().next();
        author.audience == Audience::Onlookers
            && author.occurrence().and_then(lead).is_some_and(|lead| !keep.whole.contains(&lead))
    }

    fn present_agents(&self) -> Vec<EntityId> {
        let agents = self.entities.recent(TypeId::AGENT).iter().copied();
        agents.filter(|&agent| self.entities.is_present(agent)).collect()
    }

    fn settle_lessons(&mut self, id: FactId, keep: &Keepsakes) {
        let fact = &self.facts[id];
        let is_lost = |&index: &usize| {
            self.loses_lead(fact.versions[index].author, fact.versions[index].stamp, keep)
        };
        let lost: Vec<usize> = (0..fact.versions.len()).filter(is_lost).collect();
        if lost.is_empty() || self.is_common_knowledge(fact) {
            return;
        }
        for mind in self.present_agents().into_iter().map(Mind::of) {
            let mut versions = lost.iter().rev().map(|&index| &self.facts[id].versions[index]);
            if let Some(lesson) =
                versions.find(|it| self.learns(mind, it.author, it.stamp)).cloned()
            {
                self.hearsay.add_lesson(mind, id, lesson);
            }
        }
        lost.into_iter()
            .for_each(|index| self.facts.versions_mut(id)[index].author.audience = Audience::Cast);
    }

    fn settle_introductions(&mut self, keep: &Keepsakes) {
        for id in self.entities.ever(TypeId::ENTITY).to_vec() {
            let (maker, made) = (self.entities[id].maker, self.entities[id].made);
            if !keep.whole.contains(&id) || !self.loses_lead(maker, made, keep) {
                continue;
            }
            for agent in self.present_agents() {
                if self.learns(Mind::of(agent), maker, made) {
                    self.hearsay.add_introduction(agent, id, made);
                }
            }
            self.entities.hide_making(id);
        }
    }

    fn keep_authors(&self, facts: &[FactId], keep: &mut Keepsakes) {
        for version in facts.iter().flat_map(|&id| &self.facts[id].versions) {
            keep.keep_cause(self, version.author.cause);
        }
        for id in keep.whole.clone() {
            keep.keep_cause(self, self.entities[id].maker.cause);
            keep.keep_cause(self, self.entities[id].remover);
            keep.keep_cause(self, self.lines.at(id, self.stamp).cause);
        }
        self.hearsay.latest_causes().for_each(|cause| keep.keep_cause(self, cause));
    }

    fn drop_the_rest(&mut self, keep: &Keepsakes, facts: &FxHashSet<FactId>, cut: Stamp) {
        let is_whole = |id: EntityId| keep.whole.contains(&id);
        let mut breaches = std::mem::take(&mut self.breaches);
        for id in breaches.ids() {
            breaches[id].retain(|breach| breach.stamp >= cut || self.has_principal(&breach.args));
        }
        self.breaches = breaches;
        self.hearsay.retain(is_whole, |id| facts.contains(&id), cut);
        self.layers.retain(|id| facts.contains(&id));
        self.facts.retain(|id| facts.contains(&id), |id| keep.named.contains(&id));
        self.lines.retain(is_whole, cut);
        self.tracks.retain(|id| is_whole(EntityId(id)));
        self.stints.retain(|&id, _| is_whole(id));
        self.entities.retain(|id| keep.named.contains(&id), is_whole);
        self.occurrences.retain(|id| keep.occurrences.contains(&id));
        self.relays.retain(|relay| keep.relays.contains(&relay));
        (self.memos, self.postures) = Default::default();
    }
}
