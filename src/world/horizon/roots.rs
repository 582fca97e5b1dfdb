//! The marking half of a sweep: works out what has to be kept.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Program, TableId, Topic, TypeId};
use crate::world::{Audience, Author, Cause, EntityId, FactId, OccurrenceId, Stamp, Value, World};

/// What a sweep has to keep. The engine adds what is in use, and the world then adds what those lead to.
pub(crate) struct Roots {
    /// The horizon, and the earlier stamps from which some topics may still be read.
    cut: Stamp,
    earlier_cuts: FxHashMap<Topic, Stamp>,
    /// The first stamp at which a condition may be read again, whatever has changed since.
    reread_from: Stamp,
    /// The occurrences that may read a table again as it stood before their own changes to it.
    rereaders: FxHashMap<TableId, FxHashSet<OccurrenceId>>,
    /// Whether a cause is kept with all that lies behind it.
    keeps_chains: bool,
    /// Whether all is kept that a belief about a belief may rest on.
    keeps_nested_beliefs: bool,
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
            reread_from: Stamp::NEVER,
            rereaders: FxHashMap::default(),
            keeps_chains: program.past_reads.has_causes,
            keeps_nested_beliefs: program.past_reads.has_nested_beliefs,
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

    /// Keeps everybody's beliefs and tracks from a stamp on.
    pub fn keep_all_since(&mut self, since: Stamp) {
        self.reread_from = self.reread_from.min(since);
    }

    /// Keeps them from just before an occurrence first changed a table.
    pub fn keep_all_since_change(&mut self, id: OccurrenceId, table: TableId) {
        self.rereaders.entry(table).or_default().insert(id);
    }

    /// The first stamp at which anything may be read in any mind.
    pub(super) fn first_reread(&self, world: &World) -> Stamp {
        let mut first = self.cut.min(self.reread_from);
        for (&table, ids) in &self.rereaders {
            let is_own = |cause| matches!(cause, Cause::Occurrence(id) if world.occurrences.lineage(id).any(|it| ids.contains(&it)));
            let facts = world.facts.columns[table].facts.iter();
            let changes = facts
                .flat_map(|&id| &world.facts[id].versions)
                .filter(|it| is_own(it.author.cause));
            first = changes.filter_map(|it| it.stamp.previous()).fold(first, Stamp::min);
        }
        first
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
        world.relays.links_behind(cause).into_iter().for_each(|link| self.keep_link(world, link));
    }

    fn keep_occurrence(&mut self, world: &World, id: OccurrenceId) {
        for id in world.occurrences.lineage(id) {
            if !self.occurrences.insert(id) {
                return;
            }
            self.keep_names(&world.occurrences[id].roles);
        }
    }

    pub(super) fn has_fact(&self, world: &World, id: FactId) -> bool {
        let kept = if world.facts[id].table == TableId::NAME { &self.named } else { &self.whole };
        world.facts.args(id).filter_map(|arg| arg.entity()).all(|entity| kept.contains(&entity))
    }

    /// Where the horizon stands.
    pub(super) fn cut(&self) -> Stamp {
        self.cut
    }

    pub(super) fn keeps_nested_beliefs(&self) -> bool {
        self.keeps_nested_beliefs
    }

    pub(super) fn is_named(&self, entity: EntityId) -> bool {
        self.named.contains(&entity)
    }

    pub(super) fn is_whole(&self, entity: EntityId) -> bool {
        self.whole.contains(&entity)
    }

    pub(super) fn has_occurrence(&self, id: OccurrenceId) -> bool {
        self.occurrences.contains(&id)
    }

    pub(super) fn has_relay(&self, relay: u32) -> bool {
        self.relays.contains(&relay)
    }

    /// How many entities and occurrences are kept.
    pub(super) fn count(&self) -> usize {
        self.named.len() + self.occurrences.len()
    }

    /// Keeps what is within the horizon, and every entity that a belief about that may rest on.
    pub(super) fn keep_entities(&mut self, world: &World) {
        self.keep_the_recent(world);
        if self.keeps_nested_beliefs {
            self.keep_leads(world);
        }
        add_holders(world, &mut self.whole);
        self.named.extend(&self.whole);
        self.named.extend(world.named.iter().flat_map(Value::entities));
    }

    fn keep_the_recent(&mut self, world: &World) {
        let cut = self.earliest_cut();
        let entities = world.entities.ever(TypeId::ENTITY).iter().copied();
        self.whole.extend(entities.filter(|&id| world.entities[id].removed >= cut));
        self.whole.extend(world.horizon.principals.keys());
        self.whole.extend(world.vanishings.entries().map(|(entity, _)| entity));
        for (id, occurrence) in world.occurrences.entries().filter(|(_, it)| !it.is_merged) {
            self.keep_occurrence(world, id);
            self.keep_cause(world, occurrence.cause);
            let earlier =
                world.occurrences.details(id).into_iter().flat_map(|it| &it.earlier_casts);
            let casts = earlier.map(|(_, cast)| cast).chain([&occurrence.roles]);
            self.whole.extend(casts.flat_map(|cast| cast.iter().flat_map(Value::entities)));
        }
        for (id, _) in world.facts.entries().filter(|_| !world.horizon.principals.is_empty()) {
            let args: Vec<Value> = world.facts.args(id).collect();
            if world.has_principal(&args) {
                self.whole.extend(args.iter().filter_map(Value::entity));
            }
        }
    }

    /// Keeps the lead of each event that made a change. A nested belief needs its track to tell who looked on.
    fn keep_leads(&mut self, world: &World) {
        let facts = world.facts.entries().filter(|(id, fact)| {
            !world.is_common_knowledge(fact)
                && world
                    .facts
                    .args(*id)
                    .filter_map(|it| it.entity())
                    .all(|it| self.whole.contains(&it))
        });
        let changes = facts.flat_map(|(_, fact)| &fact.versions).map(|it| (it.author, it.stamp));
        let makings =
            self.whole.iter().map(|&id| (world.entities[id].maker, world.entities[id].made));
        let leads: Vec<EntityId> = changes
            .chain(makings)
            .filter_map(|(author, stamp)| watched_lead(world, author, stamp))
            .collect();
        self.whole.extend(leads);
    }

    pub(super) fn keep_authors(&mut self, world: &World, facts: &[FactId]) {
        for version in facts.iter().flat_map(|&id| &world.facts[id].versions) {
            self.keep_cause(world, version.author.cause);
        }
        for id in self.whole.clone() {
            self.keep_cause(world, world.entities[id].maker.cause);
            self.keep_cause(world, world.entities[id].remover);
            world.lines.history(id).iter().for_each(|length| self.keep_cause(world, length.cause));
            if self.keeps_chains {
                world
                    .stints
                    .of(id)
                    .iter()
                    .for_each(|stint| self.keep_link(world, Cause::Occurrence(stint.occurrence)));
            }
        }
        for breach in world.breaches.iter().flatten() {
            self.keep_names(&breach.args);
            self.keep_cause(world, breach.cause);
        }
        let causes = world.hearsay.causes().chain(super::folding::remembered_causes(world));
        causes.for_each(|cause| self.keep_cause(world, cause));
        if self.keeps_chains {
            self.keep_chains(world);
        }
    }
}

/// Adds the holders and rooms of these entities, whose past positions are worked out from theirs.
pub(super) fn add_holders(world: &World, entities: &mut FxHashSet<EntityId>) {
    let mut pending: Vec<EntityId> = entities.iter().copied().collect();
    while let Some(entity) = pending.pop() {
        let facts = [TableId::HOLDER, TableId::POS]
            .map(|table| world.facts.find(table, &[entity.0.into()]));
        let versions = facts.into_iter().flatten().flat_map(|id| &world.facts[id].versions);
        let holders = versions.filter_map(|version| version.value.entity());
        pending.extend(holders.filter(|&holder| entities.insert(holder)));
    }
}

/// The lead whose onlookers learned of a change as it landed, unless a fold has stored who they were.
pub(super) fn watched_lead(world: &World, author: Author, stamp: Stamp) -> Option<EntityId> {
    let id = author
        .occurrence()
        .filter(|_| author.audience == Audience::Onlookers && !world.memories.covers(stamp))?;
    world.occurrences.roles_at(id, stamp).first()?.entities().next()
}
