//! The places, rooms, walls and doors that a viewer is shown.

use indexmap::IndexSet;
use serde::Serialize;

use super::cast::Standing;
use crate::animate::run::rooms::{self, NOWHERE, Stay};
use crate::animate::run::{Tints, parts, walls};
use crate::animate::scene::{Place, Spot, Wall};
use crate::ir::{END_OF_TIME, TableId, TypeId};
use crate::space::Point;
use crate::world::{EntityId, Target, Value, Viewpoint, Whereabouts};

/// A door is looked at from this many metres in front of it, so that it does not hide itself.
const DOORSTEP: f64 = 0.05;

#[derive(Default)]
pub(super) struct Set {
    places: Vec<Place>,
    /// The lower left corner of the walls, once they have been shown.
    corner: Option<Spot>,
    /// The doors that were open when the viewer last saw them.
    open: IndexSet<usize>,
}

#[derive(Default, Serialize)]
pub(super) struct Changes {
    #[serde(skip_serializing_if = "Option::is_none")]
    walls: Option<Vec<Wall>>,
    /// Each is a wall, and whether it is now shut.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    doors: Vec<(usize, bool)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    places: Option<Vec<Place>>,
}

impl Set {
    /// Also gives a seat to each of those in a room off the map.
    pub fn update(&mut self, view: Viewpoint, standings: &mut [Standing]) -> Changes {
        let mut changes = Changes { doors: self.look_at_doors(view), ..Changes::default() };
        let corner = *self.corner.get_or_insert_with(|| {
            // A door is a wall like any other until it is seen open.
            let plain = |wall| Wall { shut: Vec::new(), ..wall };
            let walls =
                changes.walls.insert(walls(view.show.world).into_iter().map(plain).collect());
            lower_left([0.0; 2], walls.iter().flat_map(|wall| &wall.corners))
        });
        let places = places(view, standings, corner);
        if places != self.places {
            changes.places = Some(places.clone());
            self.places = places;
        }
        changes
    }

    fn look_at_doors(&mut self, view: Viewpoint) -> Vec<(usize, bool)> {
        let (world, mut changes) = (view.show.world, Vec::new());
        for (number, wall) in world.floor().walls().enumerate() {
            let is_shut = wall.is_present(world.now());
            if is_shut == self.open.contains(&number) && sees_wall(view, &wall.points) {
                changes.push((number, is_shut));
                self.open.insert(number);
                self.open.retain(|&open| open != number || !is_shut);
            }
        }
        changes
    }
}

fn sees_wall(view: Viewpoint, corners: &[Point]) -> bool {
    let Some(agent) = view.agent() else { return true };
    let Some(eye) = view.whereabouts(agent).whereabouts.point() else { return false };
    corners.windows(2).any(|ends| {
        let middle = (ends[0] + ends[1]) * 0.5;
        let step = middle + (eye - middle) * (DOORSTEP / eye.distance(middle)).min(1.0);
        view.show.world.sees(agent, Target::Spot(Whereabouts::At(step)), view.at)
    })
}

fn lower_left<'a>(first: Spot, spots: impl Iterator<Item = &'a Spot>) -> Spot {
    spots.fold(first, |[left, low], [x, y]| [left.min(*x), low.min(*y)])
}

fn places(view: Viewpoint, standings: &mut [Standing], corner: Spot) -> Vec<Place> {
    let (mut places, mut rooms) = (Vec::new(), IndexSet::new());
    let mut tints = Tints::default();
    let place = |name, tint, outline, holes| Place {
        name,
        tint,
        outline,
        holes,
        from: 0,
        until: END_OF_TIME,
    };
    for &id in view.show.world.entities().recent(TypeId::PLACE).iter().filter(|&&it| view.has(it)) {
        if let Value::Area(area) = view.attribute(id, TableId::AREA) {
            let tint = tints.of(view.show.world, id);
            places.extend(
                parts(area).map(|(outline, holes)| place(view.name(id), tint, outline, holes)),
            );
        } else {
            rooms.insert(Some(id));
        }
    }
    let (mut guests, mut stays) = (Vec::new(), Vec::new());
    for standing in standings {
        if let Some(room) = room_of(view, standing) {
            stays.push(Stay { room: rooms.insert_full(room).0, from: 0, until: 1 });
            guests.push(standing);
        }
    }
    let [left, low] = lower_left(corner, places.iter().flat_map(|place| &place.outline));
    let layout = rooms::lay_out(rooms.len(), &stays, [left, low - 1.0]);
    for (guest, seat) in guests.into_iter().zip(layout.seats) {
        guest.seat = Some(seat);
    }
    for (room, outline) in rooms.into_iter().zip(layout.outlines) {
        let name = room.map_or(NOWHERE.to_owned(), |room| view.name(room));
        places.push(place(name, places.len(), outline, Vec::new()));
    }
    places
}

/// An agent that is known to be nowhere is in the room `None`. One that is only lost is not drawn.
fn room_of(view: Viewpoint, standing: &Standing) -> Option<Option<EntityId>> {
    let is_agent = view.show.world.entities()[standing.entity].is_agent;
    match standing.whereabouts {
        _ if standing.holder.is_some() => None,
        Whereabouts::Room(room) => Some(Some(room)),
        Whereabouts::Nowhere if is_agent && view.is_watching(standing.entity) => Some(None),
        _ => None,
    }
}
