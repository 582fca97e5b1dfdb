//! Merges the occurrences that are past the horizon into a few that answer every question as they all would.
//!
//! Occurrences are alike if no pattern can tell them apart but by their times. Of those that are alike, only the last
//! requested, the last begun and the last ended stay, and one of them counts for the rest. If the scenario asks who knows
//! of an event, this is done for each agent, as that agent has them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Roots;
use crate::ir::{EventId, Mask, Program, Recall, Topic, TypeId};
use crate::world::{EntityId, Mind, OccurrenceId, Stamp, Status, Value, World};

/// Among more agents than this, asking each what it knows of each occurrence costs far more than the run does.
pub(super) const MOST_KNOWERS: usize = 500;

/// All that a question can see of an occurrence, apart from its times.
#[derive(PartialEq, Eq, Hash)]
struct Signature {
    event: EventId,
    truth: Option<Appearance>,
    beliefs: Vec<(EntityId, Option<Appearance>)>,
}

/// An occurrence as it stood at one stamp.
#[derive(PartialEq, Eq, Hash)]
struct Appearance {
    status: Option<Status>,
    has_begun: bool,
    cast: Vec<Term>,
    states_reached: Vec<usize>,
}

/// A value as a pattern can name it.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// The entities in the value that are still there.
    Entities(Vec<EntityId>),
    Other(String),
}

/// Asking every agent is slow, so what they know is merged only if `asks_agents`.
pub(super) fn merge_occurrences(
    world: &mut World,
    program: &Program,
    roots: &Roots,
    asks_agents: bool,
) {
    let agents = agents_at(world, roots.earliest_cut());
    let mut alike = FxHashMap::<Signature, Vec<OccurrenceId>>::default();
    let (mut known, mut unasked) = (FxHashMap::<EventId, Vec<OccurrenceId>>::default(), Vec::new());
    for (id, occurrence) in world.occurrences.entries() {
        let (event, cut) = (occurrence.event, roots.cut_for(Topic::Event(occurrence.event)));
        if occurrence.is_merged || occurrence.ended >= cut || !world.is_forgotten(id) {
            continue;
        }
        match program.past_reads.of_event(event) {
            Recall::Nothing => unasked.push(id),
            Recall::Outcomes => {
                let lens = Lens { world, cut, roles: program.past_reads.named_roles(event) };
                alike.entry(lens.signature(id)).or_default().push(id);
            }
            Recall::Knowledge if asks_agents && agents.len() <= MOST_KNOWERS => {
                known.entry(event).or_default().push(id);
            }
            Recall::Knowledge | Recall::Everything => {}
        }
    }
    for id in unasked {
        world.occurrences.merge(id, None, (Recall::Nothing, Mask::MAX));
    }
    for (signature, ids) in alike {
        let stay = representatives(world, &ids);
        let left = (Recall::Outcomes, program.past_reads.named_roles(signature.event));
        for &id in ids.iter().filter(|id| !stay.contains(&Some(**id))) {
            world.occurrences.merge(id, stay[0], left);
        }
    }
    for (event, ids) in known {
        let cut = roots.cut_for(Topic::Event(event));
        merge_known(world, &ids, cut, program.past_reads.named_roles(event));
    }
    world.occurrences.unlist_merged();
}

/// The last requested, the last begun and the last ended.
fn representatives(world: &World, ids: &[OccurrenceId]) -> [Option<OccurrenceId>; 3] {
    let (log, all) = (&world.occurrences, ids.iter().copied());
    [
        ids.last().copied(),
        all.clone().max_by_key(|&id| log[id].begun),
        all.max_by_key(|&id| log[id].ended),
    ]
}

/// Keeps the representatives of what is alike in reality, and of what is alike to each agent.
fn merge_known(world: &mut World, ids: &[OccurrenceId], cut: Stamp, roles: Mask) {
    let lens = Lens { world, cut, roles };
    let truth = lens.classes(ids, None);
    let agents = agents_at(world, cut).into_iter();
    let beliefs: Vec<_> = agents.map(|agent| (agent, lens.classes(ids, Some(agent)))).collect();
    let classes = truth.iter().chain(beliefs.iter().flat_map(|(_, classes)| classes));
    let stay: FxHashSet<OccurrenceId> =
        classes.flat_map(|it| representatives(world, it)).flatten().collect();

    let mut weights = Vec::new();
    for (agent, classes) in &beliefs {
        let weight = |id: &OccurrenceId| world.occurrences.weight_in(*id, Some(Mind::of(*agent)));
        for class in classes {
            let merged: usize = class.iter().filter(|id| !stay.contains(id)).map(weight).sum();
            for id in class.iter().filter(|id| stay.contains(id)) {
                let share = if Some(id) == class.last() { merged } else { 0 };
                weights.push((*id, *agent, weight(id) + share));
            }
        }
    }
    for class in &truth {
        for &id in class.iter().filter(|id| !stay.contains(id)) {
            world.occurrences.merge(id, class.last().copied(), (Recall::Knowledge, roles));
        }
    }
    for (id, agent, weight) in weights {
        world.occurrences.set_known_weight(id, agent, weight);
    }
}

/// What the scenario's patterns can see of an event's old occurrences.
struct Lens<'a> {
    world: &'a World,
    cut: Stamp,
    /// The roles that some pattern names.
    roles: Mask,
}

impl Lens<'_> {
    fn signature(&self, id: OccurrenceId) -> Signature {
        let members = former_members(self.world, id, self.cut).into_iter();
        Signature {
            event: self.world.occurrences[id].event,
            truth: self.appearance(id, None),
            beliefs: members.map(|agent| (agent, self.appearance(id, Some(agent)))).collect(),
        }
    }

    /// Those that the agent knows of, grouped by how they appear to it.
    fn classes(&self, ids: &[OccurrenceId], agent: Option<EntityId>) -> Vec<Vec<OccurrenceId>> {
        let mut classes = FxHashMap::<Appearance, Vec<OccurrenceId>>::default();
        for &id in ids {
            if let Some(appearance) = self.appearance(id, agent) {
                classes.entry(appearance).or_default().push(id);
            }
        }
        classes.into_values().collect()
    }

    /// An occurrence as it is, or as an agent has it if the agent knows of it.
    fn appearance(&self, id: OccurrenceId, agent: Option<EntityId>) -> Option<Appearance> {
        let (world, log) = (self.world, &self.world.occurrences);
        let at = agent
            .map_or(Some(world.stamp), |it| world.known_as_of(Mind::of(it), id, world.stamp))?;
        let states = log.details(id).into_iter().flat_map(|details| &details.states_reached);
        let mut states_reached: Vec<usize> =
            states.filter(|(_, since)| **since <= at).map(|(state, _)| *state).collect();
        states_reached.sort_unstable();
        let cast = terms_for(world, log.roles_at(id, at), self.cut).into_iter().zip(0..Mask::BITS);
        Some(Appearance {
            status: log.status_at(id, at).map(|(status, _)| status),
            has_begun: log[id].begun <= at,
            cast: cast
                .filter(|(_, role)| self.roles & 1 << role != 0)
                .map(|(term, _)| term)
                .collect(),
            states_reached,
        })
    }
}

/// The agents that were made before a stamp, and can be asked about from then on.
pub(super) fn agents_at(world: &World, cut: Stamp) -> Vec<EntityId> {
    let agents = world.entities.ever(TypeId::AGENT).iter().copied();
    agents.filter(|&it| world.entities[it].made < cut && can_be_named(world, it, cut)).collect()
}

fn can_be_named(world: &World, entity: EntityId, cut: Stamp) -> bool {
    world.entities[entity].removed >= cut
        || world.horizon.principals.contains_key(&entity)
        || world.vanishings.has(entity)
}

/// The agents that left an occurrence's cast, and so may not know how it ended.
fn former_members(world: &World, id: OccurrenceId, cut: Stamp) -> Vec<EntityId> {
    let casts = world.occurrences.details(id).into_iter().flat_map(|it| &it.earlier_casts);
    let members = casts.flat_map(|(_, cast)| cast.iter().flat_map(Value::entities));
    members.filter(|&it| world.entities[it].is_agent && can_be_named(world, it, cut)).collect()
}

pub(super) fn terms_for(world: &World, values: &[Value], cut: Stamp) -> Vec<Term> {
    let term = |value: &Value| match value {
        Value::None | Value::Entity(_) | Value::List(_) => {
            Term::Entities(value.entities().filter(|&it| can_be_named(world, it, cut)).collect())
        }
        Value::Text(text) => Term::Other(text.to_string()),
        other => Term::Other(format!("{other:?}")),
    };
    values.iter().map(term).collect()
}
