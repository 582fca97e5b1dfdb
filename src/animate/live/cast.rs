//! The agents and things that a viewer is shown: who they are, where, and how they move.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexSet;
use serde::Serialize;

use super::bodies::{Bearing, Bodies, Motion};
use crate::animate::figure::Figure;
use crate::animate::rounded;
use crate::animate::run::{DESK, desk_types, spot};
use crate::animate::scene::{Spot, colour};
use crate::ir::{BodyId, Id, TableId, Time, TypeId};
use crate::pose::Skeleton;
use crate::world::{EntityId, Stamp, Viewpoint, Whereabouts};

/// Where the viewer takes an entity to be.
pub(super) struct Standing {
    pub entity: EntityId,
    pub whereabouts: Whereabouts,
    pub holder: Option<EntityId>,
    /// Where it is drawn, and its heading, if it is in a room off the map.
    pub seat: Option<(Spot, f64)>,
    as_of: Stamp,
}

#[derive(Default)]
pub(super) struct Cast {
    shown: BTreeMap<EntityId, Shown>,
    /// The numbers of those that have gone, which are used again.
    spare: Vec<usize>,
    figures: IndexSet<Option<BodyId>>,
    motions: IndexSet<Rc<Motion>>,
    desk_types: Option<Vec<TypeId>>,
}

struct Shown {
    number: usize,
    look: Option<Look>,
    stance: Option<Stance>,
    bearing: Option<Rc<Bearing>>,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Look {
    name: String,
    colour: &'static str,
    figure: Option<usize>,
    /// How far it sees, and through how many degrees.
    senses: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_desk: bool,
}

/// Its spot, unless it is held; its heading, only while it is in sight; and its holder.
type Stance = (Option<Spot>, Option<f64>, Option<usize>);

/// For each joint, a place in the motions and a time at which that motion's cycle begins.
type Joints = Vec<(usize, Option<Time>)>;

#[derive(Default, Serialize)]
pub(super) struct Changes {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gone: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    figures: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    motions: Vec<Rc<Motion>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    looks: Vec<(usize, Look)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stances: Vec<(usize, Time, Stance)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    poses: Vec<(usize, Time, Joints, Vec<&'static str>)>,
}

/// All that the viewer knows of, apart from places, in the order that it was made.
pub(super) fn standings(view: Viewpoint) -> Vec<Standing> {
    let (program, entities) = (view.show.program, view.show.world.entities());
    let is_drawn =
        |&entity: &EntityId| view.has(entity) && !program.is_a(entities[entity].ty, TypeId::PLACE);
    let standing = |entity| {
        let sighting = view.whereabouts(entity);
        Standing {
            entity,
            whereabouts: sighting.whereabouts,
            holder: view.attribute(entity, TableId::HOLDER).entity().filter(|&it| view.has(it)),
            seat: None,
            as_of: sighting.as_of,
        }
    };
    crate::world::with_the_vanished(view.show.world, TypeId::ENTITY)
        .into_iter()
        .filter(is_drawn)
        .map(standing)
        .collect()
}

impl Standing {
    fn is_somewhere(&self) -> bool {
        self.seat.is_some() || self.holder.is_some() || self.whereabouts.point().is_some()
    }
}

impl Cast {
    pub fn number_of(&self, entity: EntityId) -> Option<usize> {
        self.shown.get(&entity).map(|shown| shown.number)
    }

    pub fn update(
        &mut self,
        view: Viewpoint,
        standings: &[Standing],
        bodies: &mut Bodies,
    ) -> Changes {
        let mut changes = Changes::default();
        let standings: Vec<&Standing> = standings.iter().filter(|it| it.is_somewhere()).collect();
        self.shown.retain(|entity, shown| {
            let stays = standings.binary_search_by_key(entity, |it| it.entity).is_ok();
            changes.gone.extend((!stays).then_some(shown.number));
            stays
        });
        self.spare.extend(&changes.gone);
        for standing in &standings {
            let next = self.shown.len();
            self.shown.entry(standing.entity).or_insert_with(|| {
                let number = self.spare.pop().unwrap_or(next);
                Shown { number, look: None, stance: None, bearing: None }
            });
        }
        for standing in standings {
            self.show(view, standing, bodies, &mut changes);
        }
        changes
    }

    fn show(
        &mut self,
        view: Viewpoint,
        standing: &Standing,
        bodies: &mut Bodies,
        changes: &mut Changes,
    ) {
        let (entity, time) = (standing.entity, standing.as_of.time());
        let is_in_sight = view.is_watching(entity);
        let look = self.look(view, standing, changes);
        let stance = self.stance(view, standing, is_in_sight);
        let bearing =
            (is_in_sight && look.figure.is_some()).then(|| bodies.bearing(view.show, entity, time));
        let Some(shown) = self.shown.get_mut(&entity) else { return };

        if shown.look.as_ref() != Some(&look) {
            changes.looks.push((shown.number, look.clone()));
            shown.look = Some(look);
        }
        if shown.stance.replace(stance) != Some(stance) {
            changes.stances.push((shown.number, time, stance));
        }
        if let Some(new) = bearing.as_ref().filter(|_| shown.bearing != bearing) {
            let joints = new.joints.iter().map(|(motion, origin)| {
                let (number, is_new) = self.motions.insert_full(motion.clone());
                changes.motions.extend(is_new.then(|| motion.clone()));
                (number, *origin)
            });
            changes.poses.push((shown.number, time, joints.collect(), new.props.clone()));
        }
        shown.bearing = bearing;
    }

    fn look(&mut self, view: Viewpoint, standing: &Standing, changes: &mut Changes) -> Look {
        let (id, program) = (standing.entity, view.show.program);
        let (entity, name) = (&view.show.world.entities()[id], view.name(id));
        let figure = entity.is_agent.then(|| {
            let body = program.types[entity.ty].body;
            let (number, is_new) = self.figures.insert_full(body);
            if is_new {
                let figure = Figure::new(Skeleton::new(&program.anatomy, body));
                changes.figures.push(serde_json::json!(figure));
            }
            number
        });
        let has_senses = entity.is_agent
            && view.agent().is_none_or(|agent| agent == id)
            && standing.whereabouts.point().is_some();
        let measure = |table| view.attribute(id, table).number().unwrap_or(0.0);
        // A later entity's own number would tell how many were made before it.
        let shade = match entity.made {
            Stamp::ORIGIN => id.index(),
            _ => name.bytes().map(usize::from).sum(),
        };
        let senses = has_senses.then(|| [TableId::SIGHT, TableId::FIELD].map(measure));
        let desk_types = self.desk_types.get_or_insert_with(|| desk_types(program));
        let is_desk = !entity.is_agent && desk_types.iter().any(|&ty| program.is_a(entity.ty, ty));
        Look { name, colour: if is_desk { DESK } else { colour(shade) }, figure, senses, is_desk }
    }

    fn stance(&self, view: Viewpoint, standing: &Standing, is_in_sight: bool) -> Stance {
        let heading = is_in_sight.then(|| match standing.seat {
            Some((_, heading)) => heading,
            None => view.show.world.facing(standing.entity, standing.as_of),
        });
        let own = standing.seat.map(|(seat, _)| seat).or(standing.whereabouts.point().map(spot));
        let holder = standing.holder.and_then(|holder| self.number_of(holder));
        let own = own.filter(|_| holder.is_none()).map(|own| own.map(rounded));
        (own, heading.map(|heading| heading.round() + 0.0), holder)
    }
}
