//! Floors with some walls and ten times as many. Setting up grows with the floor, and nothing else should.

// These modules are private to the library. They stand alone, so they are compiled in here again.
#[allow(dead_code, unused_imports)]
#[path = "../src/base"]
mod base {
    pub mod ledger;
    pub mod packed;
}
#[allow(dead_code, unused_imports)]
#[path = "../src/space/mod.rs"]
mod space;

use std::f64::consts::TAU;
use std::fmt;

use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use space::{Area, Floor, Goal, Point};

const RADIUS: f64 = 0.25;
/// Each sample times this many different queries, and the table's rate is for one.
const QUERIES: usize = 100;

#[derive(Clone, Copy, Debug)]
enum Kind {
    /// Rooms 6m square, with a doorway in each side.
    Rooms,
    /// Square pillars 8m apart, between which one sees a long way.
    Pillars,
    /// Round pillars of 32 edges, 8m apart.
    Columns,
    /// Walls that lie anyhow, and often cross.
    Clutter,
    /// One row of shops 6m square, facing a single long wall across a passage.
    Arcade,
}

/// `side` × `side` cells, each of which has the same number of walls.
#[derive(Clone, Copy)]
struct Plan {
    kind: Kind,
    side: u32,
}

const PLANS: [Plan; 10] = [
    Plan { kind: Kind::Rooms, side: 22 },
    Plan { kind: Kind::Rooms, side: 70 },
    Plan { kind: Kind::Pillars, side: 19 },
    Plan { kind: Kind::Pillars, side: 60 },
    Plan { kind: Kind::Columns, side: 12 },
    Plan { kind: Kind::Columns, side: 38 },
    Plan { kind: Kind::Clutter, side: 25 },
    Plan { kind: Kind::Clutter, side: 79 },
    Plan { kind: Kind::Arcade, side: 12 },
    Plan { kind: Kind::Arcade, side: 38 },
];

fn main() {
    divan::main();
}

/// Adding the walls, and the first route round one, which makes the mesh.
#[divan::bench(args = PLANS, sample_count = 10)]
fn set_up(bencher: Bencher, plan: Plan) {
    bencher.bench_local(|| plan.meshed_floor());
}

#[divan::bench(args = PLANS)]
fn clear_route(bencher: Bencher, plan: Plan) {
    let floor = plan.meshed_floor();
    let trips = plan.trips(&floor, 5.0).filter(|(from, to)| floor.is_leg_clear(*from, *to, RADIUS));
    time_each(bencher, trips, |from, to| floor.route(from, &Goal::At(to), RADIUS).is_some());
}

#[divan::bench(args = PLANS, sample_count = 20)]
fn route_of_30m(bencher: Bencher, plan: Plan) {
    time_routes(bencher, plan, 30.0);
}

#[divan::bench(args = PLANS, sample_count = 5)]
fn route_of_100m(bencher: Bencher, plan: Plan) {
    time_routes(bencher, plan, 100.0);
}

#[divan::bench(args = PLANS, sample_count = 5)]
fn route_into_a_locked_room(bencher: Bencher, plan: Plan) {
    let mut floor = plan.floor();
    let cell = Area::rect(Point::new(2.0, 2.0), Point::new(4.0, 4.0));
    floor.add_wall(&[cell.corners(), &cell.corners()[..1]].concat(), false);
    make_mesh(&mut floor);
    let goal = Goal::At(cell.centre());
    time_each(bencher, plan.trips(&floor, 30.0), |from, _| {
        floor.route(from, &goal, RADIUS).is_some()
    });
}

/// A door moves, and someone beside it finds a way to its other side.
#[divan::bench(args = PLANS)]
fn door_and_route(bencher: Bencher, plan: Plan) {
    let mut floor = plan.floor();
    let door = floor.add_wall(&[Point::new(-6.0, 2.0), Point::new(-6.0, 4.0)], false);
    make_mesh(&mut floor);
    let mut time = 0;
    bencher.bench_local(|| {
        time += 1;
        floor.set_present(door, time, time % 2 == 0);
        floor.route(Point::new(-7.0, 3.0), &Goal::At(Point::new(-5.0, 3.0)), RADIUS)
    });
}

#[divan::bench(args = PLANS)]
fn sight_over_20m(bencher: Bencher, plan: Plan) {
    let floor = plan.floor();
    time_each(bencher, plan.trips(&floor, 20.0), |from, to| floor.blocks_sight(from, to, 0));
}

#[divan::bench(args = PLANS)]
fn clone(bencher: Bencher, plan: Plan) {
    let floor = plan.meshed_floor();
    bencher.bench_local(|| black_box(&floor).clone());
}

/// 4,900 walkers, 2m apart, each make for a place at one end of a hall with four pillars.
#[divan::bench(sample_count = 20)]
fn hall(bencher: Bencher) {
    let rect = |x: f64, y: f64, width: f64, depth: f64| {
        Area::rect(Point::new(x, y), Point::new(x + width, y + depth))
    };
    let mut floor = Floor::default();
    let outline = rect(0.0, 0.0, 144.0, 144.0);
    floor.add_wall(&[outline.corners(), &outline.corners()[..1]].concat(), false);
    for (x, y) in [(47.5, 47.5), (47.5, 95.5), (95.5, 47.5), (95.5, 95.5)] {
        floor.add_obstacle(&rect(x, y, 1.0, 1.0), false);
    }
    let walk = |(column, row): (u32, u32)| {
        let from = Point::new(f64::from(3 + 2 * column), f64::from(3 + 2 * row));
        let end = if column % 2 == 0 { 143.0 } else { 0.0 };
        (from, rect(end, f64::from(2 * (row + 4).min(70)), 1.0, 2.0))
    };
    let walks: Vec<_> = cells(70).map(walk).collect();
    bencher.counter(ItemsCount::new(walks.len())).bench_local(|| {
        for (from, place) in &walks {
            black_box(floor.route(*from, &Goal::Inside(place), 0.2));
        }
    });
}

fn time_routes(bencher: Bencher, plan: Plan, distance: f64) {
    let floor = plan.meshed_floor();
    let trips = plan.trips(&floor, distance);
    time_each(bencher, trips, |from, to| floor.route(from, &Goal::At(to), RADIUS).is_some());
}

fn time_each(
    bencher: Bencher,
    trips: impl Iterator<Item = (Point, Point)>,
    query: impl Fn(Point, Point) -> bool,
) {
    let trips: Vec<_> = trips.take(QUERIES).collect();
    bencher
        .counter(ItemsCount::new(trips.len()))
        .bench_local(|| trips.iter().filter(|(from, to)| query(*from, *to)).count());
}

impl Plan {
    /// The far corner of the floor.
    fn size(self) -> Point {
        let side = f64::from(self.side);
        match self.kind {
            Kind::Rooms | Kind::Clutter => Point::new(side, side) * 6.0,
            Kind::Pillars | Kind::Columns => Point::new(side, side) * 8.0,
            Kind::Arcade => Point::new(side * side * 6.0, 12.0),
        }
    }

    fn floor(self) -> Floor {
        let mut floor = Floor::default();
        let mut draw = draws(1);
        for (x, y) in cells(self.side) {
            let corner = match self.kind {
                Kind::Arcade => Point::new(f64::from(x * self.side + y) * 6.0, 0.0),
                _ => {
                    Point::new(f64::from(x), f64::from(y)) * (self.size().x / f64::from(self.side))
                }
            };
            self.kind.furnish(&mut floor, corner, &mut draw);
        }
        if let Kind::Arcade = self.kind {
            for y in [0.0, self.size().y] {
                floor.add_wall(&[Point::new(0.0, y), Point::new(self.size().x, y)], false);
            }
        }
        floor
    }

    fn meshed_floor(self) -> Floor {
        let mut floor = self.floor();
        make_mesh(&mut floor);
        floor
    }

    /// Pairs of points on the floor, that far apart and with room to stand.
    fn trips(self, floor: &Floor, distance: f64) -> impl Iterator<Item = (Point, Point)> {
        let mut draw = draws(2);
        let trips = std::iter::repeat_with(move || {
            let from = Point::new(draw() * self.size().x, draw() * self.size().y);
            (from, from + heading(draw()) * distance)
        });
        let bounds = Area::rect(Point::default(), self.size());
        trips.filter(move |(from, to)| {
            bounds.contains(*to) && floor.is_clear(*from, RADIUS) && floor.is_clear(*to, RADIUS)
        })
    }
}

impl Kind {
    fn furnish(self, floor: &mut Floor, corner: Point, draw: &mut impl FnMut() -> f64) {
        match self {
            Self::Rooms => {
                for along in [Point::new(1.0, 0.0), Point::new(0.0, 1.0)] {
                    let jamb = corner + along * (0.5 + 3.8 * draw());
                    floor.add_wall(&[corner, jamb], false);
                    floor.add_wall(&[jamb + along * 1.2, corner + along * 6.0], false);
                }
            }
            Self::Pillars => {
                floor.add_obstacle(&Area::rect(corner, corner + Point::new(1.0, 1.0)), false);
            }
            Self::Columns => {
                let rim = (0..32).map(|step| corner + heading(f64::from(step) / 32.0) * 1.5);
                if let Ok(column) = Area::polygon(rim.collect()) {
                    floor.add_obstacle(&column, false);
                }
            }
            Self::Arcade => {
                let at = |x: f64, y: f64| corner + Point::new(x, y);
                floor.add_wall(&[at(0.0, 0.0), at(0.0, 6.0), at(2.0, 6.0)], false);
                floor.add_wall(&[at(4.0, 6.0), at(6.0, 6.0)], false);
            }
            Self::Clutter => {
                for _ in 0..3 {
                    let from = corner + Point::new(draw(), draw()) * 6.0;
                    floor.add_wall(&[from, from + heading(draw()) * (5.0 * draw())], false);
                }
            }
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?} {}", self.kind, self.side * self.side)
    }
}

/// Walks round a screen that stands to one side of the floor.
fn make_mesh(floor: &mut Floor) {
    floor.add_wall(&[Point::new(-20.0, -1.0), Point::new(-20.0, 1.0)], false);
    black_box(floor.route(Point::new(-21.0, 0.0), &Goal::At(Point::new(-19.0, 0.0)), RADIUS));
}

fn cells(side: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..side).flat_map(move |x| (0..side).map(move |y| (x, y)))
}

fn heading(turns: f64) -> Point {
    Point::new(libm::cos(TAU * turns), libm::sin(TAU * turns))
}

/// Fractions from a linear congruential generator.
fn draws(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    }
}
