//! Finds floor space for the rooms that are off the map, and a spot for everything in them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use crate::animate::scene::Spot;
use crate::ir::Time;

/// In metres: between neighbours, and between rooms.
const ELBOW_ROOM: f64 = 1.3;
const CORRIDOR: f64 = 2.0;

/// The room that stands in for nowhere, so that every agent can be seen.
pub(in crate::animate) const NOWHERE: &str = "elsewhere";

/// A period that an entity spends in a room.
#[derive(Clone, Copy, Debug)]
pub(in crate::animate) struct Stay {
    pub room: usize,
    pub from: Time,
    pub until: Time,
}

pub(in crate::animate) struct Layout {
    pub outlines: Vec<Vec<Spot>>,
    /// For each stay: where it stands, and its heading, which is towards the middle of the room.
    pub seats: Vec<(Spot, f64)>,
}

/// Sets the rooms out in a grid that runs right and down from `corner`. Each is just large enough
/// for the most that it ever holds.
pub(in crate::animate) fn lay_out(rooms: usize, stays: &[Stay], corner: Spot) -> Layout {
    let (seat_numbers, capacities) = seat_numbers(rooms, stays);
    let half_width = |seats: usize| ring_of(seats.saturating_sub(1)).radius + ELBOW_ROOM;
    let cell = 2.0 * half_width(capacities.iter().copied().max().unwrap_or(0)) + CORRIDOR;
    let columns = rooms.isqrt() + usize::from(rooms.isqrt().pow(2) < rooms);
    let middle = |room: usize| {
        let (column, row) = ((room % columns) as f64, (room / columns) as f64);
        [corner[0] + cell * (column + 0.5), corner[1] - cell * (row + 0.5)]
    };
    let outline = |room: usize| {
        let ([x, y], half) = (middle(room), half_width(capacities[room]));
        vec![[x - half, y - half], [x + half, y - half], [x + half, y + half], [x - half, y + half]]
    };
    let seat = |(stay, number): (&Stay, usize)| {
        let ([x, y], ring) = (middle(stay.room), ring_of(number));
        let sharing = ring.seats.min(capacities[stay.room] - ring.first);
        let angle = TAU * (number - ring.first) as f64 / sharing as f64;
        let (sine, cosine) = libm::sincos(angle);
        ([x - ring.radius * cosine, y - ring.radius * sine], angle.to_degrees())
    };
    Layout {
        outlines: (0..rooms).map(outline).collect(),
        seats: stays.iter().zip(seat_numbers).map(seat).collect(),
    }
}

/// Gives each stay the lowest seat that is free as it begins, and counts each room's seats.
fn seat_numbers(rooms: usize, stays: &[Stay]) -> (Vec<usize>, Vec<usize>) {
    let mut arrivals: Vec<usize> = (0..stays.len()).collect();
    arrivals.sort_by_key(|&stay| (stays[stay].room, stays[stay].from));
    let (mut numbers, mut capacities) = (vec![0; stays.len()], vec![0; rooms]);
    for visitors in arrivals.chunk_by(|&one, &other| stays[one].room == stays[other].room) {
        let (mut taken, mut free) = (BinaryHeap::new(), BinaryHeap::new());
        for &visitor in visitors {
            let Stay { room, from, until } = stays[visitor];
            while let Some(&Reverse((vacated, seat))) = taken.peek()
                && vacated <= from
            {
                taken.pop();
                free.push(Reverse(seat));
            }
            let seat = free.pop().map_or(capacities[room], |Reverse(seat)| seat);
            capacities[room] = capacities[room].max(seat + 1);
            taken.push(Reverse((until, seat)));
            numbers[visitor] = seat;
        }
    }
    (numbers, capacities)
}

struct Ring {
    /// The number of its first seat.
    first: usize,
    seats: usize,
    radius: f64,
}

/// Seats stand in rings of 6, 12, 18 and so on.
fn ring_of(seat: usize) -> Ring {
    let mut ring = Ring { first: 0, seats: 6, radius: ELBOW_ROOM };
    while seat >= ring.first + ring.seats {
        let first = ring.first + ring.seats;
        ring = Ring { first, seats: ring.seats + 6, radius: ring.radius + ELBOW_ROOM };
    }
    ring
}

#[cfg(test)]
mod tests {
    use super::{Stay, lay_out};

    #[test]
    fn those_in_a_room_at_once_stand_apart_and_inside_it() {
        let stays: Vec<_> = (0..60).map(|n| Stay { room: n % 2, from: 0, until: 10 }).collect();
        let layout = lay_out(3, &stays, [0.0, 0.0]);
        for (number, (stay, ([x, y], _))) in stays.iter().zip(&layout.seats).enumerate() {
            let outline = &layout.outlines[stay.room];
            assert!((outline[0][0]..outline[2][0]).contains(x));
            assert!((outline[0][1]..outline[2][1]).contains(y));
            for ([other_x, other_y], _) in &layout.seats[..number] {
                assert!((x - other_x).hypot(y - other_y) > 1.0);
            }
        }
    }

    #[test]
    fn a_seat_is_used_again_once_it_is_free() {
        let stays = [(0, 5), (2, 9), (5, 9)].map(|(from, until)| Stay { room: 0, from, until });
        let seats = lay_out(1, &stays, [0.0, 0.0]).seats;
        assert_eq!(seats[0], seats[2]);
        assert_ne!(seats[0], seats[1]);
    }
}
