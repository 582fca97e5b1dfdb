//! Merges the occurrences that are past the horizon into a few that answer every question as they all would.
//!
//! Occurrences are alike if no pattern, read in any mind, can tell them apart but by their times. Of those that are
//! alike, only the last requested, the last begun and the last ended stay, and one of them counts for the rest.

use rustc_hash::FxHashMap;

use super::Roots;
use crate::ir::{EventId, Program, Recall, Topic, TypeId};
use crate::world::{EntityId, Mind, OccurrenceId, Stamp, Status, Value, World};

/// Among more agents than this, few occurrences are known to just the same ones, and comparing them does not pay.
const MOST_KNOWERS: usize = 64;

/// All that a question can see of an occurrence, apart from its times.
#[derive(PartialEq, Eq, Hash)]
struct Signature {
    event: EventId,
    truth: Appearance,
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

pub(super) fn merge_occurrences(world: &mut World, program: &Program, roots: &Roots) {
    let agents = agents_at(world, roots.earliest_cut());
    let (mut alike, mut unasked) =
        (FxHashMap::<Signature, Vec<OccurrenceId>>::default(), Vec::new());
    for (id, occurrence) in world.occurrences.entries() {
        let cut = roots.cut_for(Topic::Event(occurrence.event));
        if occurrence.is_merged || occurrence.ended >= cut || !world.is_forgotten(id) {
            continue;
        }
        let knowers = match program.past_reads.of_event(occurrence.event) {
            Recall::Nothing => {
                unasked.push(id);
                continue;
            }
            Recall::Outcomes => former_members(world, id, cut),
            Recall::Knowledge if agents.len() <= MOST_KNOWERS => agents.clone(),
            Recall::Knowledge | Recall::Everything => continue,
        };
        alike.entry(signature(world, id, &knowers, cut)).or_default().push(id);
    }
    for id in unasked {
        world.occurrences.merge(id, None, Recall::Nothing);
    }
    for (signature, ids) in alike {
        let log = &mut world.occurrences;
        let last_by =
            |time: &dyn Fn(OccurrenceId) -> Stamp| ids.iter().copied().max_by_key(|&id| time(id));
        let stay =
            [ids.last().copied(), last_by(&|id| log[id].begun), last_by(&|id| log[id].ended)];
        for &id in ids.iter().filter(|id| !stay.contains(&Some(**id))) {
            log.merge(id, stay[0], program.past_reads.of_event(signature.event));
        }
    }
    world.occurrences.unlist_merged();
}

/// The agents that were made before a stamp, and can be asked about from then on.
pub(super) fn agents_at(world: &World, cut: Stamp) -> Vec<EntityId> {
    let agents = world.entities.ever(TypeId::AGENT).iter().copied();
    agents.filter(|&it| world.entities[it].made < cut && can_be_named(world, it, cut)).collect()
}

fn can_be_named(world: &World, entity: EntityId, cut: Stamp) -> bool {
    world.entities[entity].removed >= cut || world.horizon.principals.contains_key(&entity)
}

/// The agents that left an occurrence's cast, and so may not know how it ended.
fn former_members(world: &World, id: OccurrenceId, cut: Stamp) -> Vec<EntityId> {
    let casts = world.occurrences.details(id).into_iter().flat_map(|it| &it.earlier_casts);
    let members = casts.flat_map(|(_, cast)| cast.iter().flat_map(Value::entities));
    members.filter(|&it| world.entities[it].is_agent && can_be_named(world, it, cut)).collect()
}

fn signature(world: &World, id: OccurrenceId, knowers: &[EntityId], cut: Stamp) -> Signature {
    let belief = |&agent: &EntityId| {
        let as_of = world.known_as_of(Mind::of(agent), id, world.stamp);
        (agent, as_of.map(|as_of| appearance(world, id, as_of, cut)))
    };
    Signature {
        event: world.occurrences[id].event,
        truth: appearance(world, id, world.stamp, cut),
        beliefs: knowers.iter().map(belief).collect(),
    }
}

fn appearance(world: &World, id: OccurrenceId, at: Stamp, cut: Stamp) -> Appearance {
    let log = &world.occurrences;
    let states = log.details(id).into_iter().flat_map(|details| &details.states_reached);
    let mut states_reached: Vec<usize> =
        states.filter(|(_, since)| **since <= at).map(|(state, _)| *state).collect();
    states_reached.sort_unstable();
    Appearance {
        status: log.status_at(id, at).map(|(status, _)| status),
        has_begun: log[id].begun <= at,
        cast: terms_for(world, log.roles_at(id, at), cut),
        states_reached,
    }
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
