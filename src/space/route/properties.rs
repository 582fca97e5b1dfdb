//! Routes on random floors, against slow and plain ways of finding them.
//!
//! A route that can be walked is no shorter than the shortest. One that is also no longer than a way through a
//! fine visibility graph is the shortest, to within that graph's fineness.

use std::f64::consts::{PI, TAU};

use super::enclosure::{Enclosure, Verdict};
use super::{Goal, Route};
use crate::space::segment::Segment;
use crate::space::stream::{Stream, for_seeds};
use crate::space::walls::Walls;
use crate::space::{Area, Floor, Point, WallId};

const SIZE: f64 = 10.0;
/// The length that stands for there being no route.
const NO_WAY: f64 = -1.0;
const LATTICE_WALLS: i64 = 20;
const RADII: [f64; 4] = [0.1, 0.25, 0.5, 0.7];

#[test]
fn a_point_walks_as_far_as_in_a_plain_visibility_graph() {
    for_seeds(40, |stream| {
        let floor = stream.floor(SIZE, 7);
        let (from, to) = (clear_spot(stream, &floor, 0.01), clear_spot(stream, &floor, 0.01));
        let plain = graph_distance(&floor, from, to, 1e-5, 8);
        let route = floor.route(from, &Goal::At(to), 0.0);
        assert_eq!(route.is_some(), plain.is_some());
        if let (Some(route), Some(plain)) = (route, plain) {
            assert!((route.length() - plain).abs() < 1e-4, "{} against {plain}", route.length());
        }
    });
}

#[test]
fn a_route_to_a_point_has_room_and_is_the_shortest() {
    for_seeds(30, |stream| {
        let (floor, radius) = (stream.floor(SIZE, 6), stream.pick(&RADII));
        let (from, to) = (clear_spot(stream, &floor, radius), clear_spot(stream, &floor, radius));
        let route = floor.route(from, &Goal::At(to), radius);
        assert_no_longer(route.as_ref(), graph_distance(&floor, from, to, radius, 12));
        if let Some(route) = route {
            assert_eq!(route.end(), to);
            assert_walkable(&floor, &route, radius, 0.0);
        }
    });
}

#[test]
fn walls_that_meet_only_to_within_rounding_change_no_length() {
    for_seeds(60, |stream| {
        let (plan, radius) = (lattice(stream), stream.pick(&[0.0, 0.1, 0.25]));
        let (turn, blur) =
            (Point::from_radians(stream.fraction()), stream.pick(&[0.0, 1e-12, 1e-9]));
        let turned = |point: Point| turn * point.x + turn.left() * point.y;
        let mut floor = Floor::default();
        for Segment { from, to } in present_edges(&plan) {
            floor.add_wall(&[from, to].map(|end| turned(end) + stream.point(blur)), false);
        }
        for _ in 0..4 {
            let (from, to) = (clear_spot(stream, &plan, 0.3), clear_spot(stream, &plan, 0.3));
            let lengths = [(&plan, from, to), (&floor, turned(from), turned(to))]
                .map(|(floor, from, to)| length(floor, from, to, radius));
            assert!((lengths[0] - lengths[1]).abs() < 1e-5, "{lengths:?}");
        }
    });
}

#[test]
fn among_walls_that_line_up_a_route_is_the_shortest() {
    for_seeds(12, |stream| {
        let (floor, radius) = (lattice(stream), stream.pick(&[0.1, 0.25, 0.5]));
        let (from, to) = (clear_spot(stream, &floor, radius), clear_spot(stream, &floor, radius));
        let route = floor.route(from, &Goal::At(to), radius);
        assert_no_longer(route.as_ref(), graph_distance(&floor, from, to, radius, 8));
        if let Some(route) = route {
            assert_walkable(&floor, &route, radius, 0.0);
        }
    });
}

#[test]
fn when_doors_move_in_mid_walk_the_rest_is_as_in_a_plain_visibility_graph() {
    for_seeds(10, |stream| {
        let mut floor = lattice(stream);
        let (mut here, to) = (clear_spot(stream, &floor, 0.01), clear_spot(stream, &floor, 0.01));
        for time in 1..=3 {
            let plain = graph_distance(&floor, here, to, 1e-5, 4).unwrap_or(NO_WAY);
            let found = length(&floor, here, to, 0.0);
            assert!((found - plain).abs() < 2e-4, "{found} against {plain}");
            if let Some(route) = floor.route(here, &Goal::At(to), 0.0) {
                let leg = route.legs(0.0)[0];
                here = leg.curve.point(leg.length * stream.between(0.2, 0.8));
            }
            for _ in 0..6 {
                floor.set_present(
                    WallId(stream.below(LATTICE_WALLS) as u32),
                    time,
                    stream.chance(0.5),
                );
            }
        }
    });
}

#[test]
fn the_order_of_the_walls_changes_no_route() {
    for_seeds(40, |stream| {
        let (plan, radius) = (lattice(stream), stream.pick(&RADII));
        let mut edges = present_edges(&plan);
        let mut shuffled = Floor::default();
        while !edges.is_empty() {
            let edge = edges.swap_remove(stream.below(edges.len() as i64) as usize);
            shuffled.add_wall(&[edge.from, edge.to], false);
            // A question between additions makes the index grow in another way.
            shuffled.route(stream.point(SIZE), &Goal::At(stream.point(SIZE)), radius);
        }
        let (from, to) = (stream.grid_point(SIZE), stream.grid_point(SIZE));
        let legs = |floor: &Floor| Some(floor.route(from, &Goal::At(to), radius)?.legs(0.0));
        assert_eq!(legs(&plan), legs(&shuffled));
    });
}

#[test]
fn walls_that_are_left_out_of_the_mesh_still_block() {
    for_seeds(2, |stream| {
        let plan = stream.floor(SIZE, 14);
        let mut floor = plan.clone();
        // A pile of walls to the west uses up all the cutting that a floor is allowed.
        for _ in 0..400 {
            floor.add_wall(&[Point::new(-99.0, 0.0), Point::new(-99.0, 1.0)], false);
        }
        for _ in 0..30 {
            let radius = stream.pick(&RADII);
            let (from, to) = (clear_spot(stream, &plan, radius), clear_spot(stream, &plan, radius));
            let lengths = [&plan, &floor].map(|floor| length(floor, from, to, radius));
            assert!((lengths[0] - lengths[1]).abs() < 1e-5, "{lengths:?}");
        }
    });
}

#[test]
fn a_route_into_an_area_is_no_longer_than_to_any_spot_in_it() {
    for_seeds(60, |stream| {
        let (floor, radius) = (stream.floor(SIZE, 8), stream.pick(&RADII));
        let (from, area) = (clear_spot(stream, &floor, radius), stream.area(SIZE));
        let spots: Vec<_> = (0..40).map(|_| area.nearest(stream.point(SIZE))).collect();
        let route = floor.route(from, &Goal::Inside(&area), radius);
        let least = least_distance(&floor, from, &spots, radius);
        let step_over_threshold = 1e-3;
        assert_no_longer(route.as_ref(), least.map(|least| least + step_over_threshold));
        if let Some(route) = route {
            assert!(area.contains(route.end()));
            assert_walkable(&floor, &route, radius, 0.0);
        }
    });
}

#[test]
fn a_route_to_within_reach_is_no_longer_than_to_any_spot_within_reach() {
    for_seeds(60, |stream| {
        let (floor, radius) = (stream.floor(SIZE, 8), stream.pick(&RADII));
        let (from, reach) = (clear_spot(stream, &floor, radius), stream.pick(&[0.5, 1.0, 3.0]));
        let target = if stream.chance(0.5) { stream.grid_point(SIZE) } else { stream.point(SIZE) };
        let mut spots = Vec::new();
        for _ in 0..60 {
            let distance = reach * stream.between(0.0, 2.0).min(1.0);
            spots.push(target + Point::from_radians(stream.between(0.0, TAU)) * distance);
        }
        spots.retain(|spot| !floor.blocks_way(*spot, target, 0));
        let route = floor.route(from, &Goal::Near { target, reach }, radius);
        assert_no_longer(route.as_ref(), least_distance(&floor, from, &spots, radius));
        if let Some(route) = route {
            assert!(route.end().distance(target) <= reach);
            assert!(!floor.blocks_way(route.end(), target, 0));
            assert_walkable(&floor, &route, radius, 0.0);
        }
    });
}

#[test]
fn wide_turns_still_have_room() {
    for_seeds(100, |stream| {
        let (floor, radius) = (stream.floor(SIZE, 8), stream.pick(&RADII));
        let (from, to) = (clear_spot(stream, &floor, radius), clear_spot(stream, &floor, radius));
        if let Some(route) = floor.route(from, &Goal::At(to), radius) {
            assert_walkable(&floor, &route, radius, stream.pick(&[0.8, 2.0, 1e7]));
        }
    });
}

#[test]
fn the_rest_of_a_route_is_found_again_from_any_point_on_it() {
    for_seeds(100, |stream| {
        let (floor, radius) = (stream.floor(SIZE, 8), stream.pick(&RADII));
        let (from, to) = (clear_spot(stream, &floor, radius), clear_spot(stream, &floor, radius));
        let Some(route) = floor.route(from, &Goal::At(to), radius) else { return };
        let mut left = route.length();
        for leg in route.legs(0.0) {
            let gone = leg.length * stream.pick(&[0.0, 0.3, 0.999]);
            let rest = floor.route(leg.curve.point(gone), &Goal::At(to), radius).unwrap();
            assert!((rest.length() - (left - gone)).abs() < 1e-5);
            left -= leg.length;
        }
    });
}

#[test]
fn a_cramped_walker_never_goes_through_a_wall() {
    for_seeds(300, |stream| {
        let (floor, radius) = (stream.floor(SIZE, 12), stream.pick(&RADII));
        let (from, to) = (clear_spot(stream, &floor, 0.001), clear_spot(stream, &floor, 0.001));
        if let Some(route) = floor.route(from, &Goal::At(to), radius) {
            assert_walkable(&floor, &route, radius, stream.pick(&[0.0, 2.0]));
        }
    });
}

#[test]
fn requests_that_begin_and_end_on_walls_and_corners_are_met_or_refused() {
    for_seeds(400, |stream| {
        let (floor, radius) = (stream.floor(6.0, 6), stream.pick(&[0.0, 0.25, 0.5, 1.0, 50.0]));
        let (from, target, area) =
            (stream.grid_point(6.0), stream.grid_point(6.0), stream.area(6.0));
        let near = Goal::Near { target, reach: stream.pick(&[0.0, 0.25, 1.0, 2.0]) };
        let goal = stream.pick(&[Goal::At(target), Goal::Inside(&area), near]);
        let Some(route) = floor.route(from, &goal, radius) else { return };
        assert!(goal.nearest(route.end).distance(route.end) <= 1.1e-3);
        assert!(!floor.inside_obstacle(route.end) || floor.inside_obstacle(from));
        assert_walkable(&floor, &route, radius, stream.pick(&[0.0, 2.0]));
    });
}

#[test]
fn a_floor_far_from_the_origin_gives_the_same_lengths() {
    for_seeds(100, |stream| {
        let (plan, radius) = (stream.floor(SIZE, 8), stream.pick(&[0.0, 0.25, 0.5]));
        let (from, to) = (clear_spot(stream, &plan, 0.5), clear_spot(stream, &plan, 0.5));
        let lengths = [Point::default(), Point::new(9_999_900.0, -9_999_900.0)].map(|shift| {
            let mut floor = Floor::default();
            for edge in present_edges(&plan) {
                floor.add_wall(&[edge.from + shift, edge.to + shift], false);
            }
            length(&floor, from + shift, to + shift, radius)
        });
        assert!((lengths[0] - lengths[1]).abs() < 1e-5, "{lengths:?}");
    });
}

#[test]
fn what_a_floor_remembers_changes_no_route() {
    for_seeds(10, |stream| {
        let mut floor = stream.floor(25.0, 60);
        for time in 1..15 {
            let door = WallId(stream.below(40) as u32);
            floor.set_present(door, time, stream.chance(0.5));
            let saved = postcard::to_stdvec(&floor).unwrap();
            let fresh: Floor = postcard::from_bytes(&saved).unwrap();
            let (from, goal) = (stream.point(25.0), Goal::At(stream.point(25.0)));
            let radius = stream.pick(&RADII);
            let legs = |floor: &Floor| Some(floor.route(from, &goal, radius)?.legs(0.0));
            assert_eq!(legs(&floor), legs(&fresh));
        }
    });
}

#[test]
fn a_long_search_is_called_off_only_if_there_is_no_way() {
    for_seeds(6, |stream| {
        let floor = stream.floor(40.0, 200);
        let (from, to) =
            (clear_spot(stream, &floor, 0.25), stream.point(10.0) + Point::new(30.0, 30.0));
        let area = Area::rect(to - Point::new(1.0, 1.0), to + Point::new(1.0, 1.0));
        if !floor.is_clear(to, 0.25) {
            return;
        }
        let back = floor.route(to, &Goal::At(from), 0.25).map(|route| route.length());
        for goal in [Goal::At(to), Goal::Inside(&area), Goal::Near { target: to, reach: 1.0 }] {
            assert_no_longer(floor.route(from, &goal, 0.25).as_ref(), back);
        }
    });
}

#[test]
fn points_are_sealed_off_just_when_there_is_no_route() {
    for_seeds(300, |stream| {
        let (floor, radius) = (stream.floor(7.0, 9), stream.pick(&[1e-5, 0.25, 0.5, 0.7]));
        let place = stream.pick(&[Stream::point, Stream::grid_point]);
        let (from, to) = (place(stream, 7.0), place(stream, 7.0));
        if floor.inside_obstacle(from) || floor.inside_obstacle(to) {
            return;
        }
        let walls = index_of(&present_edges(&floor));
        let mut enclosure = Enclosure::new(&walls, Segment::new(from, to), radius);
        let mut verdicts = std::iter::repeat_with(|| enclosure.advance());
        let verdict = verdicts.find(|verdict| *verdict != Verdict::Undecided).unwrap();
        if floor.route(from, &Goal::At(to), radius).is_some() {
            assert_eq!(verdict, Verdict::Open);
        } else if floor.is_clear(from, radius) && floor.is_clear(to, radius) {
            assert_eq!(verdict, Verdict::Sealed);
        }
    });
}

/// Walls along the lines of a grid, which run into, across and along each other. A few are very long.
fn lattice(stream: &mut Stream) -> Floor {
    let mut floor = Floor::default();
    for _ in 0..LATTICE_WALLS {
        let from = stream.grid_point(SIZE);
        let along = stream.pick(&[Point::new(1.0, 0.0), Point::new(0.0, -1.0)]);
        let length = if stream.chance(0.05) { 40.0 } else { stream.below(6) as f64 };
        floor.add_wall(&[from, from + along * length], false);
    }
    floor
}

fn length(floor: &Floor, from: Point, to: Point, radius: f64) -> f64 {
    floor.route(from, &Goal::At(to), radius).map_or(NO_WAY, |route| route.length())
}

fn clear_spot(stream: &mut Stream, floor: &Floor, radius: f64) -> Point {
    loop {
        let spot = stream.point(SIZE + 4.0) - Point::new(2.0, 2.0);
        if floor.is_clear(spot, radius) {
            return spot;
        }
    }
}

fn present_edges(floor: &Floor) -> Vec<Segment> {
    let mut edges: Vec<_> = floor.obstacles().flat_map(|obstacle| obstacle.area.edges()).collect();
    for wall in floor.walls().filter(|wall| wall.is_present(i64::MAX)) {
        edges.extend(wall.points.windows(2).map(|pair| Segment::new(pair[0], pair[1])));
    }
    edges.retain(|edge| edge.length() > 0.0);
    edges
}

fn index_of(edges: &[Segment]) -> Walls {
    let mut walls = Walls::default();
    for edge in edges {
        walls.add_wall(&[edge.from, edge.to], false);
    }
    walls
}

fn assert_no_longer(route: Option<&Route>, rival: Option<f64>) {
    if let Some(rival) = rival {
        let length = route.expect("there is a way").length();
        assert!(length <= rival + 1e-5, "{length} is longer than {rival}");
    }
}

/// The legs join up, and come no nearer to a wall than the radius, or than one of the route's ends is.
fn assert_walkable(floor: &Floor, route: &Route, radius: f64, turn_radius: f64) {
    let edges = present_edges(floor);
    let mut here = route.start;
    for leg in route.legs(turn_radius) {
        assert!(here.distance(leg.curve.point(0.0)) < 1e-5, "a gap before {leg:?}");
        for step in 1..=20 {
            let next = leg.curve.point(leg.length * f64::from(step) / 20.0);
            let chord = Segment::new(here, next);
            let bulge = leg.curve.curvature() * chord.length().powi(2) / 7.0;
            for edge in &edges {
                let due = radius.min(edge.distance(route.start)).min(edge.distance(route.end));
                assert!(edge.distance(next) > due - 1e-5, "{next:?} is too near {edge:?}");
                let is_rounded = chord.distance(edge.from).min(chord.distance(edge.to)) < bulge;
                assert!(is_rounded || !chord.is_cut_by(*edge), "{leg:?} crosses {edge:?}");
            }
            here = next;
        }
    }
    assert!(here.distance(route.end) < 1e-5);
}

fn least_distance(floor: &Floor, from: Point, spots: &[Point], radius: f64) -> Option<f64> {
    let roomy: Vec<_> = spots.iter().filter(|spot| floor.is_clear(**spot, radius)).collect();
    let routes = roomy.into_iter().filter_map(|spot| floor.route(from, &Goal::At(*spot), radius));
    routes.map(|route| route.length()).min_by(f64::total_cmp)
}

/// Dijkstra's algorithm, over the corners of a polygon with that many sides drawn round each wall's end.
fn graph_distance(floor: &Floor, from: Point, to: Point, radius: f64, sides: u32) -> Option<f64> {
    let edges = present_edges(floor);
    let has_room = |line: Segment| edges.iter().all(|edge| edge.gap(line) >= radius - 1e-10);
    let mut nodes = vec![to];
    let half_side = PI / f64::from(sides);
    for corner in edges.iter().flat_map(|edge| [edge.from, edge.to]) {
        for side in 0..sides {
            let outward = Point::from_radians(half_side * f64::from(2 * side + 1));
            let node = corner + outward * (radius / half_side.cos());
            if !nodes.contains(&node) && has_room(Segment::dot_at(node)) {
                nodes.push(node);
            }
        }
    }
    let mut open: Vec<_> = nodes.into_iter().map(|node| (f64::INFINITY, node)).collect();
    open.push((0.0, from));
    loop {
        open.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (walked, here) = open.pop().filter(|(walked, _)| walked.is_finite())?;
        if here == to {
            return Some(walked);
        }
        for (best, node) in &mut open {
            let through = walked + here.distance(*node);
            if through < *best && has_room(Segment::new(here, *node)) {
                *best = through;
            }
        }
    }
}
