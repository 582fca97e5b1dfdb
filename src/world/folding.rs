//! Folds the occurrences that are past the horizon into a few that answer every question as they all would.
//!
//! Occurrences are alike if no pattern, read in any mind, can tell them apart but by their times. Of those that are
//! alike, only the last requested, the last begun and the last ended stay, and one of them counts for the rest.

use rustc_hash::FxHashMap;

use super::{EntityId, Mind, OccurrenceId, Roots, Stamp, Status, Value, World};
use crate::ir::{EventId, Program, Recall, Topic, TypeId};

/// Among more agents than this, few occurrences are known to just the same ones, and comparing them does not pay.
const MOST_KNOWERS: usize = 64;

/// All that a question can see of an occurrence, apart from its times.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    event: EventId,
    truth: Aspect,
    beliefs: Vec<(EntityId, Option<Aspect>)>,
}

/// An occurrence as it stood at one stamp.
#[derive(PartialEq, Eq, Hash)]
struct Aspect {
    status: Option<Status>,
    has_begun: bool,
    cast: Vec<Term>,
    states_reached: Vec<usize>,
}

/// A value as a pattern can name it.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// Those that are still there.
    Entities(Vec<EntityId>),
    Other(String),
}

impl World {
    pub(super) fn fold_occurrences(&mut self, program: &Program, keep: &Roots) {
        let agents = self.agents_at(keep.earliest_cut());
        let (mut alike, mut unasked) =
            (FxHashMap::<Likeness, Vec<OccurrenceId>>::default(), Vec::new());
        for (id, occurrence) in self.occurrences.entries() {
            let cut = keep.cut_for(Topic::Event(occurrence.event));
            if occurrence.is_folded || occurrence.ended >= cut || !self.is_forgotten(id) {
                continue;
            }
            let knowers = match program.past_reads.of_event(occurrence.event) {
                Recall::Nothing => {
                    unasked.push(id);
                    continue;
                }
                Recall::Outcomes => self.former_members(id, cut),
                Recall::Knowledge if agents.len() <= MOST_KNOWERS => agents.clone(),
                Recall::Knowledge | Recall::Everything => continue,
            };
            alike.entry(self.likeness(id, &knowers, cut)).or_default().push(id);
        }
        for id in unasked {
            self.occurrences.fold(id, None, Recall::Nothing);
        }
        for (likeness, ids) in alike {
            let log = &mut self.occurrences;
            let last_by = |time: &dyn Fn(OccurrenceId) -> Stamp| {
                ids.iter().copied().max_by_key(|&id| time(id))
            };
            let stay =
                [ids.last().copied(), last_by(&|id| log[id].begun), last_by(&|id| log[id].ended)];
            for &id in ids.iter().filter(|id| !stay.contains(&Some(**id))) {
                log.fold(id, stay[0], program.past_reads.of_event(likeness.event));
            }
        }
        self.occurrences.unlist_folded();
    }

    /// The agents that were made before a stamp, and can be asked about from then on.
    pub(super) fn agents_at(&self, cut: Stamp) -> Vec<EntityId> {
        let agents = self.entities.ever(TypeId::AGENT).iter().copied();
        agents.filter(|&it| self.entities[it].made < cut && self.can_be_named(it, cut)).collect()
    }

    fn can_be_named(&self, entity: EntityId, cut: Stamp) -> bool {
        self.entities[entity].removed >= cut || self.principals.contains_key(&entity)
    }

    /// Those who left its cast, and so may not know how it ended.
    fn former_members(&self, id: OccurrenceId, cut: Stamp) -> Vec<EntityId> {
        let casts = self.occurrences.details(id).into_iter().flat_map(|it| &it.earlier_casts);
        let members = casts.flat_map(|(_, cast)| cast.iter().flat_map(Value::entities));
        members.filter(|&it| self.entities[it].is_agent && self.can_be_named(it, cut)).collect()
    }

    fn likeness(&self, id: OccurrenceId, knowers: &[EntityId], cut: Stamp) -> Likeness {
        let belief = |&agent: &EntityId| {
            let as_of = self.known_as_of(Mind::of(agent), id, self.stamp);
            (agent, as_of.map(|as_of| self.aspect(id, as_of, cut)))
        };
        Likeness {
            event: self.occurrences[id].event,
            truth: self.aspect(id, self.stamp, cut),
            beliefs: knowers.iter().map(belief).collect(),
        }
    }

    fn aspect(&self, id: OccurrenceId, at: Stamp, cut: Stamp) -> Aspect {
        let log = &self.occurrences;
        let states = log.details(id).into_iter().flat_map(|details| &details.states_reached);
        let mut states_reached: Vec<usize> =
            states.filter(|(_, since)| **since <= at).map(|(state, _)| *state).collect();
        states_reached.sort_unstable();
        Aspect {
            status: log.status_at(id, at).map(|(status, _)| status),
            has_begun: log[id].begun <= at,
            cast: self.terms_for(log.roles_at(id, at), cut),
            states_reached,
        }
    }

    pub(super) fn terms_for(&self, values: &[Value], cut: Stamp) -> Vec<Term> {
        let term = |value: &Value| match value {
            Value::None | Value::Entity(_) | Value::List(_) => {
                Term::Entities(value.entities().filter(|&it| self.can_be_named(it, cut)).collect())
            }
            Value::Text(text) => Term::Other(text.to_string()),
            other => Term::Other(format!("{other:?}")),
        };
        values.iter().map(term).collect()
    }
}
