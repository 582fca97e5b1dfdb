//! Frees what is past the horizon and can change no answer: removed entities, ended occurrences and old values of
//! public facts.
//!
//! Beliefs are worked out from history, so the tracks and other facts of those that are still there are kept whole.
//! What onlookers learned from an event whose lead is being forgotten is stored, as if they had been told it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::Fact;
use super::{
    Audience, Author, Cause, EntityId, FactId, Mind, OccurrenceId, Stamp, Target, Value, World,
};
use crate::ir::{Program, TableId, Topic, TypeId, Visibility};

/// What has to stay.
pub(crate) struct Roots {
    /// The horizon, and the earlier stamps from which some topics may still be read.
    cut: Stamp,
    earlier_cuts: FxHashMap<Topic, Stamp>,
    /// Whether a cause is kept with all that lies behind it.
    has_chains: bool,
    /// Whether all is kept that a belief about a belief may rest on.
    has_leads: bool,
    /// Those of which at least the name is needed.
    named: FxHashSet<EntityId>,
    /// Those whose facts and tracks are needed too.
    whole: FxHashSet<EntityId>,
    occurrences: FxHashSet<OccurrenceId>,
    relays: FxHashSet<u32>,
}

impl Roots {
    pub fn new(program: &Program, world: &World) -> Roots {
        Roots {
            cut: Stamp::start_of(world.earliest()),
            earlier_cuts: FxHashMap::default(),
            has_chains: program.past_reads.has_causes,
            has_leads: program.past_reads.has_nested_beliefs,
            named: FxHashSet::default(),
            whole: FxHashSet::default(),
            occurrences: FxHashSet::default(),
            relays: FxHashSet::default(),
        }
    }

    /// Keeps a topic's history from a stamp on, if that is before the horizon.
    pub fn keep_since(&mut self, topic: Topic, since: Stamp) {
        if since < self.cut_for(topic) {
            self.earlier_cuts.insert(topic, since);
        }
    }

    pub(super) fn cut_for(&self, topic: Topic) -> Stamp {
        self.earlier_cuts.get(&topic).copied().unwrap_or(self.cut)
    }

    pub(super) fn earliest_cut(&self) -> Stamp {
        self.earlier_cuts.values().copied().fold(self.cut, Stamp::min)
    }

    /// Keeps all that lies behind the causes that are kept.
    fn keep_chains(&mut self, world: &World) {
        let mut pending: Vec<Cause> = self.relays.iter().copied().map(Cause::Relay).collect();
        pending.extend(self.occurrences.iter().copied().map(Cause::Occurrence));
        let mut seen: FxHashSet<Cause> = pending.iter().copied().collect();
        while let Some(link) = pending.pop() {
            self.keep_link(world, link);
            pending.extend(world.causes_behind(link).iter().filter(|it| seen.insert(**it)));
        }
    }

    fn keep_link(&mut self, world: &World, link: Cause) {
        match link {
            Cause::Given => {}
            Cause::Relay(relay) => _ = self.relays.insert(relay),
            Cause::Occurrence(id) => self.keep_occurrence(world, id),
        }
    }
    pub fn keep_names(&mut self, values: &[Value]) {
        self.named.extend(values.iter().flat_map(Value::entities));
    }

    /// Keeps the occurrences directly behind a cause, and those that they are part of.
    pub fn keep_cause(&mut self, world: &World, cause: Cause) {
        if matches!(cause, Cause::Relay(relay) if self.relays.contains(&relay)) {
            return;
        }
        world.links_behind(cause).into_iter().for_each(|link| self.keep_link(world, link));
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
    pub fn forget(&mut self, program: &Program, mut keep: Roots) -> usize {
        self.fold_occurrences(program, &keep);
        self.keep_the_recent(&mut keep);
        if keep.has_leads {
            self.keep_leads(&mut keep);
        }
        self.keep_whereabouts(&mut keep);
        keep.named.extend(&keep.whole);
        keep.named.extend(self.named.iter().flat_map(Value::entities));
        let all = self.facts.entries().map(|(id, _)| id);
        let (mut facts, rest): (Vec<FactId>, Vec<FactId>) =
            all.partition(|&id| keep.has_fact(self, id));
        let mut left = 0;
        for &id in &facts {
            self.trim_fact(id, keep.cut_for(Topic::Table(self.facts[id].table)));
            self.settle_lessons(id, &keep);
            left += self.facts[id].versions.len();
        }
        self.settle_introductions(&keep);
        self.thin_breaches(&keep);
        self.thin_hearsay_and_lines(&keep);
        self.keep_authors(&facts, &mut keep);
        if keep.has_chains {
            keep.keep_chains(self);
        }
        // Keeping a cause has kept the names of its cast.
        facts.extend(rest.into_iter().filter(|&id| keep.has_fact(self, id)));
        self.drop_the_rest(&keep, &facts.into_iter().collect());
        left + keep.named.len() + keep.occurrences.len()
    }

    fn keep_the_recent(&self, keep: &mut Roots) {
        let cut = keep.earliest_cut();
        let entities = self.entities.ever(TypeId::ENTITY).iter().copied();
        keep.whole.extend(entities.filter(|&id| self.entities[id].removed >= cut));
        keep.whole.extend(self.principals.keys());
        for (id, occurrence) in self.occurrences.entries().filter(|(_, it)| !it.is_folded) {
            keep.keep_occurrence(self, id);
            keep.keep_cause(self, occurrence.cause);
            let earlier = self.occurrences.details(id).into_iter().flat_map(|it| &it.earlier_casts);
            let casts = earlier.map(|(_, cast)| cast).chain([&occurrence.roles]);
            keep.whole.extend(casts.flat_map(|cast| cast.iter().flat_map(Value::entities)));
        }
        for (id, _) in self.facts.entries().filter(|_| !self.principals.is_empty()) {
            let args: Vec<Value> = self.facts.args(id).collect();
            if self.has_principal(&args) {
                keep.whole.extend(args.iter().filter_map(Value::entity));
            }
        }
    }

    /// Who saw whom learn of a change can be worked out only from the track of its event's lead.
    fn keep_leads(&self, keep: &mut Roots) {
        let facts = self.facts.entries().filter(|(id, fact)| {
            !self.is_common_knowledge(fact)
                && self
                    .facts
                    .args(*id)
                    .filter_map(|it| it.entity())
                    .all(|it| keep.whole.contains(&it))
        });
        let changes = facts.flat_map(|(_, fact)| &fact.versions).map(|it| (it.author, it.stamp));
        let makings =
            keep.whole.iter().map(|&id| (self.entities[id].maker, self.entities[id].made));
        let leads: Vec<EntityId> = changes
            .chain(makings)
            .filter_map(|(author, stamp)| self.watched_lead(author, stamp))
            .collect();
        keep.whole.extend(leads);
    }

    /// Where something has been is known only through whatever held it.
    fn keep_whereabouts(&self, keep: &mut Roots) {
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

    /// The lead whose onlookers learned of a change as it landed.
    fn watched_lead(&self, author: Author, stamp: Stamp) -> Option<EntityId> {
        let id = author.occurrence().filter(|_| author.audience == Audience::Onlookers)?;
        self.occurrences.roles_at(id, stamp).first()?.entities().next()
    }

    /// Whether who saw a change land can be worked out only from a track that is about to go.
    fn loses_lead(&self, author: Author, stamp: Stamp, keep: &Roots) -> bool {
        self.watched_lead(author, stamp).is_some_and(|lead| !keep.whole.contains(&lead))
    }

    fn settle_lessons(&mut self, id: FactId, keep: &Roots) {
        let fact = &self.facts[id];
        let is_lost = |&index: &usize| {
            self.loses_lead(fact.versions[index].author, fact.versions[index].stamp, keep)
        };
        let lost: Vec<usize> = (0..fact.versions.len()).filter(is_lost).collect();
        if lost.is_empty() || self.is_common_knowledge(fact) {
            return;
        }
        self.has_lost_nested_beliefs |= !keep.has_leads;
        for mind in self.agents_at(keep.cut).into_iter().map(Mind::of) {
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

    fn settle_introductions(&mut self, keep: &Roots) {
        for id in self.entities.ever(TypeId::ENTITY).to_vec() {
            let (maker, made) = (self.entities[id].maker, self.entities[id].made);
            if !keep.whole.contains(&id) || !self.loses_lead(maker, made, keep) {
                continue;
            }
            self.has_lost_nested_beliefs |= !keep.has_leads;
            for agent in self.agents_at(keep.cut) {
                if self.learns(Mind::of(agent), maker, made) {
                    self.hearsay.add_introduction(agent, id, made);
                }
            }
            self.entities.hide_making(id);
        }
    }

    /// Of the old breaches that a pattern cannot tell apart, only the last stays.
    fn thin_breaches(&mut self, keep: &Roots) {
        for norm in self.breaches.ids() {
            let (cut, mut seen) = (keep.cut_for(Topic::Breach(norm)), FxHashSet::default());
            let mut breaches = std::mem::take(&mut self.breaches[norm]);
            breaches.reverse();
            breaches.retain(|it| {
                it.stamp >= cut
                    || self.has_principal(&it.args)
                    || seen.insert(self.terms_for(&it.args, cut))
            });
            breaches.reverse();
            self.breaches[norm] = breaches;
        }
    }

    /// Of old news, and of the old lengths of lines, only what some agent still believes stays.
    fn thin_hearsay_and_lines(&mut self, keep: &Roots) {
        let is_whole = |id: EntityId| keep.whole.contains(&id);
        let mut hearsay = std::mem::take(&mut self.hearsay);
        let cut = |fact: FactId| {
            if keep.has_leads {
                Stamp::ORIGIN
            } else {
                keep.cut_for(Topic::Table(self.facts[fact].table))
            }
        };
        let mut has_lost = hearsay.retain(is_whole, |fact| keep.has_fact(self, fact), cut);
        self.hearsay = hearsay;
        let cut = keep.cut_for(Topic::Line);
        for desk in self.lines.desks() {
            if !is_whole(desk) {
                self.lines.forget(desk);
            } else if !keep.has_leads
                && self.lines.history(desk).get(1).is_some_and(|it| it.since <= cut)
            {
                let last_seen = |agent| {
                    let sight =
                        self.last_sight(Mind::of(agent), Target::Entity(desk), Stamp::ORIGIN, cut);
                    sight.unwrap_or(self.entities[agent].made)
                };
                let stamps: Vec<Stamp> = self.agents_at(cut).into_iter().map(last_seen).collect();
                has_lost |= self.lines.thin(desk, cut, &stamps);
            }
        }
        self.has_lost_nested_beliefs |= has_lost;
    }

    fn keep_authors(&self, facts: &[FactId], keep: &mut Roots) {
        for version in facts.iter().flat_map(|&id| &self.facts[id].versions) {
            keep.keep_cause(self, version.author.cause);
        }
        for id in keep.whole.clone() {
            keep.keep_cause(self, self.entities[id].maker.cause);
            keep.keep_cause(self, self.entities[id].remover);
            self.lines.history(id).iter().for_each(|length| keep.keep_cause(self, length.cause));
            if keep.has_chains {
                self.stints_of(id)
                    .iter()
                    .for_each(|stint| keep.keep_link(self, Cause::Occurrence(stint.occurrence)));
            }
        }
        for breach in self.breaches.iter().flatten() {
            keep.keep_names(&breach.args);
            keep.keep_cause(self, breach.cause);
        }
        self.hearsay.causes().for_each(|cause| keep.keep_cause(self, cause));
    }

    fn drop_the_rest(&mut self, keep: &Roots, facts: &FxHashSet<FactId>) {
        let is_whole = |id: EntityId| keep.whole.contains(&id);
        self.layers.retain(|id| facts.contains(&id));
        self.facts.retain(|id| facts.contains(&id), |id| keep.named.contains(&id));

        self.tracks.retain(|id| is_whole(EntityId(id)));
        self.stints.retain(|&id, _| is_whole(id));
        self.entities.retain(|id| keep.named.contains(&id), is_whole);
        self.occurrences.retain(|id| keep.occurrences.contains(&id));
        self.relays.retain(|relay| keep.relays.contains(&relay));
        (self.memos, self.postures) = Default::default();
        self.digests.clear();
    }
}
