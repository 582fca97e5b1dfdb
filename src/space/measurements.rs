//! Timings on big floors and long tracks, for `docs/space.md`.
//!
//! `cargo test --release --lib space::measurements -- --ignored --nocapture --test-threads 1`

use std::f64::consts::TAU;
use std::time::Instant;

use super::dice::Dice;
use super::{Area, Floor, Gait, Goal, Point, Route, Tracks};

const RADIUS: f64 = 0.25;

#[test]
#[ignore = "a measurement"]
fn offices() {
    for side in [10, 70] {
        let mut floor = Floor::default();
        let at = |x: i32, y: i32| Point::new(f64::from(x), f64::from(y)) * 6.0;
        let mut dice = Dice::new(1);
        for (line, room) in (0..=side).flat_map(|line| (0..side).map(move |room| (line, room))) {
            for (from, to) in
                [(at(room, line), at(room + 1, line)), (at(line, room), at(line, room + 1))]
            {
                let along = (to - from).unit();
                let jamb = from + along * dice.between(0.5, 4.3);
                floor.add_wall(&[from, jamb], false);
                floor.add_wall(&[jamb + along * 1.2, to], false);
            }
        }
        measure_floor(&format!("{} rooms", side * side), floor, f64::from(side) * 6.0);
    }
}

#[test]
#[ignore = "a measurement"]
fn pillars() {
    for side in [10, 50] {
        let mut floor = Floor::default();
        for (x, y) in (0..side).flat_map(|x| (0..side).map(move |y| (x, y))) {
            let corner = Point::new(f64::from(x), f64::from(y)) * 8.0;
            floor.add_obstacle(&Area::rect(corner, corner + Point::new(1.0, 1.0)), false);
        }
        measure_floor(&format!("{} pillars", side * side), floor, f64::from(side) * 8.0);
    }
}

#[test]
#[ignore = "a measurement"]
fn clutter() {
    measure_floor("5000 walls and obstacles", Dice::new(1).floor(400.0, 5000), 400.0);
}

#[test]
#[ignore = "a measurement"]
fn curves() {
    let disc = |centre: Point, radius: f64, corners: u32| {
        let angles = (0..corners).map(|corner| TAU * f64::from(corner) / f64::from(corners));
        Area::polygon(angles.map(|angle| centre + Point::from_radians(angle) * radius).collect())
    };
    let mut floor = Floor::default();
    for (x, y) in (0..10).flat_map(|x| (0..10).map(move |y| (x, y))) {
        let centre = Point::new(f64::from(x), f64::from(y)) * 8.0;
        floor.add_obstacle(&disc(centre, 1.5, 64).unwrap(), false);
    }
    measure_floor("100 round pillars of 64 edges", floor.clone(), 80.0);
    let place = disc(Point::new(70.0, 70.0), 10.0, 1000).unwrap();
    let mut dice = Dice::new(1);
    time("route into a place of 1000 edges", 10, || {
        floor.route(dice.point(2.0) + Point::new(2.0, 3.0), &Goal::Inside(&place), RADIUS).is_some()
    });
    time("sample of that place", 100, || place.contains(place.sample(&mut || dice.fraction())));
}

#[test]
#[ignore = "a measurement"]
fn long_tracks() {
    let mut dice = Dice::new(1);
    let mut tracks = Tracks::default();
    let mut wander = |tracks: &mut Tracks, id: u32, legs: usize| {
        let gait = Gait { speed: 1.4, acceleration: None, turn_radius: 0.0 };
        let mut here = Point::default();
        for _ in 0..legs {
            let route = Route::straight(here, dice.point(50.0));
            tracks.travel(id, tracks.rests_from(id), &route, &gait);
            here = route.end();
        }
    };
    wander(&mut tracks, 0, 100_000);
    wander(&mut tracks, 1, 1000);
    wander(&mut tracks, 2, 1000);
    let end = tracks.rests_from(0);
    let elsewhere = Area::rect(Point::new(60.0, 0.0), Point::new(70.0, 10.0));
    println!("a track of 100000 legs");
    time("position", 1_000_000, || tracks.position(0, dice.below(end)).is_some());
    time("visited, never", 100, || tracks.visited(0, &elsewhere, 0, end));
    time("path_gap of 1000 legs each", 1, || tracks.path_gap(1, 2, end).is_some());
}

fn measure_floor(name: &str, mut floor: Floor, size: f64) {
    println!("{name}");
    let cell = Area::rect(Point::new(2.0, 2.0), Point::new(4.0, 4.0));
    floor.add_wall(&[cell.corners(), &cell.corners()[..1]].concat(), false);
    let mut dice = Dice::new(2);
    let spots = std::iter::repeat_with(|| dice.point(size));
    let spots: Vec<_> = spots.filter(|spot| floor.is_clear(*spot, RADIUS)).take(1000).collect();
    let mut pair = || (dice.pick(&spots), dice.pick(&spots));
    for label in ["route, first 200", "route, next 200"] {
        time(label, 200, || {
            let (from, to) = pair();
            floor.route(from, &Goal::At(to), RADIUS).is_some()
        });
    }
    time("route into a locked room", 20, || {
        floor.route(pair().0, &Goal::At(cell.centre()), RADIUS).is_some()
    });
    time("sight over 20m", 100_000, || {
        let (from, to) = pair();
        !floor.blocks_sight(from, from + (to - from).unit() * 20.0, 0)
    });
    let half = Area::rect(Point::new(-9.0, -9.0), Point::new(size / 2.0 + 0.1, size + 9.0));
    floor.add_wall(&[half.corners(), &half.corners()[..1]].concat(), false);
    let (west, east): (Vec<_>, Vec<_>) = spots.iter().partition(|spot| half.contains(**spot));
    time("route into a sealed half", 3, || {
        floor.route(dice.pick(&west), &Goal::At(dice.pick(&east)), RADIUS).is_some()
    });
}

fn time(label: &str, count: u32, mut query: impl FnMut() -> bool) {
    let start = Instant::now();
    let hits = (0..count).filter(|_| query()).count();
    println!("  {label}: {:.2?} each, {hits} of {count} succeed", start.elapsed() / count);
}
