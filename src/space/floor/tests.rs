use super::Floor;
use crate::space::segment::Segment;
use crate::space::stream::for_seeds;
use crate::space::{Area, Point, WallId};

const WEST: Point = Point::new(-2.0, 0.0);
const EAST: Point = Point::new(2.0, 0.0);
const NORTH: Point = Point::new(0.0, 1.0);
const SOUTH: Point = Point::new(0.0, -1.0);
const ORIGIN: Point = Point::new(0.0, 0.0);

fn floor_with_block(transparent: bool) -> Floor {
    let mut floor = Floor::default();
    floor.add_obstacle(&Area::rect(Point::new(-1.0, -1.0), Point::new(1.0, 1.0)), transparent);
    floor
}

#[test]
fn glass_blocks_the_way_but_not_sight() {
    let mut floor = Floor::default();
    floor.add_wall(&[SOUTH, NORTH], true);
    assert!(floor.blocks_way(WEST, EAST, 0) && !floor.blocks_sight(WEST, EAST, 0));
}

#[test]
fn nothing_is_seen_through_a_joint() {
    let mut floor = Floor::default();
    floor.add_wall(&[SOUTH, ORIGIN], false);
    floor.add_wall(&[ORIGIN, NORTH], false);
    assert!(floor.blocks_sight(WEST, EAST, 0));
}

#[test]
fn a_picture_on_a_wall_is_seen_from_both_sides() {
    let mut floor = Floor::default();
    floor.add_wall(&[SOUTH, NORTH], false);
    assert!(!floor.blocks_sight(WEST, ORIGIN, 0) && !floor.blocks_sight(ORIGIN, EAST, 0));
}

#[test]
fn a_wall_with_no_length_blocks_nothing() {
    let mut floor = Floor::default();
    for points in [&[][..], &[ORIGIN], &[ORIGIN, ORIGIN]] {
        floor.add_wall(points, false);
    }
    assert!(!floor.blocks_way(WEST, EAST, 0) && floor.is_clear(ORIGIN, 1.0));
    assert_eq!(floor.walls().count(), 3);
}

#[test]
fn a_door_remembers_when_it_was_open() {
    let mut floor = Floor::default();
    let door = floor.add_wall(&[SOUTH, NORTH], false);
    assert!(!floor.set_present(door, 50, true) && !floor.set_present(WallId(9), 50, false));
    assert!(floor.set_present(door, 100, false) && floor.set_present(door, 200, true));
    let times = [99, 100, 199, 200];
    assert_eq!(times.map(|time| floor.blocks_sight(WEST, EAST, time)), [true, false, false, true]);
    assert_eq!(times.map(|time| floor.last_change(time)), [0, 100, 100, 200]);
}

#[test]
fn a_door_that_opens_and_shuts_in_one_instant_shows_nothing() {
    let mut floor = Floor::default();
    let door = floor.add_wall(&[SOUTH, NORTH], false);
    assert!(floor.set_present(door, 100, false) && floor.set_present(door, 100, true));
    assert!(floor.blocks_sight(WEST, EAST, 100));
    assert_eq!(floor.last_change(100), 0);
}

#[test]
fn an_obstacle_is_solid_up_to_its_outline() {
    let floor = floor_with_block(false);
    assert!(floor.inside_obstacle(ORIGIN) && !floor.inside_obstacle(NORTH));
    assert!(!floor.is_clear(ORIGIN, 0.1));
    assert!(floor.is_clear(EAST, 1.0) && !floor.is_clear(EAST, 1.01));
    assert!(floor.blocks_sight(SOUTH, NORTH, 0) && floor.blocks_sight(WEST, ORIGIN, 0));
    assert!(floor.blocks_sight(Point::new(-2.0, -2.0), Point::new(2.0, 2.0), 0));
}

#[test]
fn a_table_blocks_the_way_past_it_but_not_to_what_is_on_it() {
    let floor = floor_with_block(true);
    assert!(floor.blocks_way(WEST, EAST, 0));
    assert!(!floor.blocks_way(WEST, ORIGIN, 0) && !floor.blocks_way(ORIGIN, WEST, 0));
}

#[test]
fn steering_meets_only_the_walls_that_are_there_now() {
    let mut floor = Floor::default();
    let door = floor.add_wall(&[SOUTH, NORTH], true);
    assert_eq!(floor.walls_within(EAST, 2.0), [Segment::new(SOUTH, NORTH)]);
    assert!(floor.walls_within(EAST, 1.9).is_empty() && !floor.is_leg_clear(WEST, EAST, 0.0));
    assert!(floor.is_leg_clear(Point::new(0.1, 0.0), EAST, 0.25));
    floor.set_present(door, 1, false);
    assert!(floor.walls_within(EAST, 2.0).is_empty() && floor.is_leg_clear(WEST, EAST, 0.25));
}

#[test]
fn the_index_agrees_with_trying_every_edge() {
    for_seeds(20, |stream| {
        let mut floor = stream.floor(40.0, 100);
        for time in 1..=100 {
            floor.set_present(WallId(stream.below(60) as u32), time, stream.chance(0.5));
        }
        for _ in 0..50 {
            let (from, time) = (stream.point(40.0), stream.below(100));
            let line = Segment::new(from, from + stream.point(16.0) - Point::new(8.0, 8.0));
            let is_hidden =
                edges_at(&floor, time).iter().any(|(edge, glass)| !glass && line.is_cut_by(*edge));
            assert_eq!(floor.blocks_sight(line.from, line.to, time), is_hidden);
            assert_eq!(floor.blocks_sight(line.to, line.from, time), is_hidden);
            let is_inside = floor.obstacles().any(|obstacle| obstacle.area.contains(from));
            let has_room = edges_at(&floor, 100).iter().all(|(edge, _)| edge.distance(from) >= 0.5);
            assert_eq!(floor.is_clear(from, 0.5), has_room && !is_inside);
        }
    });
}

/// The edges that were present, and whether each is transparent.
fn edges_at(floor: &Floor, time: i64) -> Vec<(Segment, bool)> {
    let mut edges = Vec::new();
    for wall in floor.walls().filter(|wall| wall.is_present(time)) {
        let pairs = wall.points.windows(2);
        edges.extend(pairs.map(|pair| (Segment::new(pair[0], pair[1]), wall.transparent)));
    }
    for obstacle in floor.obstacles() {
        edges.extend(obstacle.area.edges().map(|edge| (edge, obstacle.transparent)));
    }
    edges.retain(|(edge, _)| edge.length() > 0.0);
    edges
}
