use super::{END_OF_TIME, Gait, Shape, Stretch, Tracks};
use crate::space::{Area, Floor, Goal, Point, Route};

const STROLL: Gait = Gait { speed: 1.0, acceleration: None, turn_radius: 0.0 };
const ORIGIN: Point = Point::new(0.0, 0.0);

/// Walks through the points from time 0, and gives the time of arrival.
fn walk(tracks: &mut Tracks, id: u32, gait: Gait, points: &[(f64, f64)]) -> i64 {
    let points: Vec<_> = points.iter().map(|(x, y)| Point::new(*x, *y)).collect();
    let routes = points.windows(2).map(|pair| Route::straight(pair[0], pair[1]));
    routes.fold(0, |time, route| tracks.travel(id, time, &route, &gait))
}

/// Entity 0 walks 20m east from the origin, through the shop.
fn eastward() -> Tracks {
    let mut tracks = Tracks::default();
    walk(&mut tracks, 0, STROLL, &[(0.0, 0.0), (20.0, 0.0)]);
    tracks
}

fn shop() -> Area {
    Area::rect(Point::new(8.0, -1.0), Point::new(12.0, 1.0))
}

#[test]
fn a_straight_walk_takes_distance_over_speed_rounded_up() {
    let mut tracks = Tracks::default();
    assert_eq!(walk(&mut tracks, 0, STROLL, &[(0.0, 0.0), (3.0, 4.0)]), 5000);
    assert_eq!(tracks.position(0, 2500), Some(Point::new(1.5, 2.0)));
    let brisk = Gait { speed: 1.4, ..STROLL };
    assert_eq!(walk(&mut tracks, 1, brisk, &[(0.0, 0.0), (4.2, 0.0)]), 3000);
    assert_eq!(walk(&mut tracks, 2, brisk, &[(0.0, 0.0), (1.0, 0.0)]), 715);
    assert_eq!(tracks.position(2, 715), Some(Point::new(1.0, 0.0)));
}

#[test]
fn a_step_over_a_threshold_takes_no_time() {
    let mut floor = Floor::default();
    let door = floor.add_wall(&[Point::new(8.0, -1.0), Point::new(8.0, 1.0)], false);
    floor.set_present(door, 0, false);
    let route = floor.route(ORIGIN, &Goal::Inside(&shop()), 0.25).unwrap();
    assert_eq!(Tracks::default().travel(0, 0, &route, &STROLL), 8000);
}

#[test]
fn what_was_never_placed_is_nowhere() {
    let tracks = eastward();
    assert_eq!((tracks.position(7, 0), tracks.facing(7, 0), tracks.speed(7, 0)), (None, None, 0.0));
    assert_eq!((tracks.path_gap(0, 7, 9), tracks.first_within(0, 7, 1e9, 0, 9)), (None, None));
    assert!(!tracks.visited(7, &shop(), 0, i64::MAX) && !tracks.will_collide(0, 7, 1e9, 0, 9));
    assert_eq!((tracks.next_crossing(7, &shop(), 0), tracks.pieces(7).count()), (None, 0));
}

#[test]
fn halting_drops_the_rest_of_the_walk() {
    let mut tracks = eastward();
    tracks.halt(0, 3000);
    assert_eq!(tracks.position(0, 60_000), Some(Point::new(3.0, 0.0)));
    assert_eq!((tracks.rests_from(0), tracks.travelled(0, 0, 60_000)), (3000, 3.0));
    assert_eq!(tracks.stretch(0, 2999), Stretch { since: 0, top_speed: 1.0 });
    assert_eq!(tracks.stretch(0, 3000), Stretch { since: 3000, top_speed: 0.0 });
    assert_eq!(tracks.next_crossing(0, &shop(), 0), None);
}

#[test]
fn a_jump_crosses_edges_but_covers_no_distance() {
    let mut tracks = Tracks::default();
    tracks.place(0, 0, Some(ORIGIN));
    tracks.place(0, 10, Some(shop().centre()));
    tracks.place(0, 20, None);
    assert_eq!([0, 10].map(|after| tracks.next_crossing(0, &shop(), after)), [Some(10), Some(20)]);
    assert_eq!(tracks.travelled(0, 0, 30), 0.0);
}

#[test]
fn a_walker_faces_its_way_until_it_is_turned_at_rest() {
    let mut tracks = Tracks::default();
    walk(&mut tracks, 0, STROLL, &[(0.0, 0.0), (-2.0, 0.0)]);
    tracks.face(0, 1000, 45.0);
    tracks.face(0, 3000, 90.0);
    let facings = [1000, 2999, 3000].map(|time| tracks.facing(0, time));
    assert_eq!(facings, [Some(180.0), Some(180.0), Some(90.0)]);
}

#[test]
fn a_standing_start_speeds_up_and_a_new_route_keeps_the_speed() {
    let (mut tracks, gait) = (Tracks::default(), Gait { acceleration: Some(0.5), ..STROLL });
    assert_eq!(walk(&mut tracks, 0, gait, &[(0.0, 0.0), (50.0, 0.0)]), 51_000);
    assert_eq!([1000, 10_000].map(|time| tracks.position(0, time).unwrap().x), [0.25, 9.0]);
    assert_eq!(tracks.predict(0, 1000, 3000), Some(Point::new(1.25, 0.0)));
    let north = Route::straight(Point::new(9.0, 0.0), Point::new(9.0, 5.0));
    assert_eq!(tracks.travel(0, 10_000, &north, &gait), 15_000);
}

#[test]
fn a_place_is_entered_and_left_on_exact_milliseconds() {
    let tracks = eastward();
    let crossings = [0, 8000, 12_001].map(|after| tracks.next_crossing(0, &shop(), after));
    assert_eq!(crossings, [Some(8000), Some(12_001), None]);
    assert!(tracks.visited(0, &shop(), 0, 8000) && !tracks.visited(0, &shop(), 0, 7999));
}

#[test]
fn predictions_carry_on_past_the_end_of_the_walk() {
    let tracks = eastward();
    assert_eq!(tracks.predict(0, 5000, 30_000), Some(Point::new(30.0, 0.0)));
    assert!(
        tracks.will_enter(0, &shop(), 5000, 4000) && !tracks.will_enter(0, &shop(), 5000, 2000)
    );
    assert!(tracks.will_leave(0, &shop(), 10_000, 3000));
    assert!(!tracks.will_leave(0, &shop(), 10_000, 1000));
    assert!(!tracks.will_enter(0, &shop(), 10_000, i64::MAX));
}

#[test]
fn a_meeting_is_foreseen_and_timed() {
    let mut tracks = eastward();
    walk(&mut tracks, 1, STROLL, &[(21.0, 0.0), (0.0, 0.0)]);
    assert!(tracks.will_collide(0, 1, 0.5, 1000, 15_000));
    assert!(!tracks.will_collide(0, 1, 0.5, 1000, 5000));
    assert_eq!(tracks.first_within(0, 1, 0.5, 0, i64::MAX), Some(10_250));
}

#[test]
fn passing_at_exactly_the_distance_counts() {
    let mut tracks = eastward();
    tracks.place(1, 0, Some(Point::new(7.0, 3.0)));
    assert_eq!(tracks.first_within(0, 1, 3.0, 0, i64::MAX), Some(7000));
}

#[test]
fn two_that_keep_just_out_of_range_for_years_never_meet() {
    let (mut tracks, crawl) = (Tracks::default(), Gait { speed: 0.01, ..STROLL });
    walk(&mut tracks, 0, crawl, &[(0.0, 0.0), (1e7, 0.0)]);
    walk(&mut tracks, 1, crawl, &[(0.0, 1.0), (1e7, 1.0)]);
    assert_eq!(tracks.first_within(0, 1, 1.0 - 1e-9, i64::MIN, i64::MAX), None);
}

#[test]
fn the_gap_between_paths_heeds_order_but_not_pace() {
    let mut tracks = eastward();
    walk(&mut tracks, 1, Gait { speed: 3.0, ..STROLL }, &[(0.0, 3.0), (20.0, 3.0)]);
    walk(&mut tracks, 2, STROLL, &[(0.0, 0.0), (15.0, 0.0), (5.0, 0.0), (20.0, 0.0)]);
    tracks.place(3, 0, Some(ORIGIN));
    for (other, gap) in [(0, 0.0), (1, 3.0), (2, 5.0), (3, 20.0)] {
        assert!((tracks.path_gap(0, other, 60_000).unwrap() - gap).abs() < 0.005);
    }
}

#[test]
fn pieces_describe_a_walk_round_a_corner() {
    let mut floor = Floor::default();
    floor.add_wall(&[Point::new(0.0, 1.0), Point::new(3.0, 1.0)], false);
    let route = floor.route(Point::new(2.0, 0.0), &Goal::At(Point::new(2.0, 2.0)), 1.0).unwrap();
    let mut tracks = Tracks::default();
    tracks.travel(0, 0, &route, &STROLL);
    let pieces: Vec<_> = tracks.pieces(0).collect();
    let ends: Vec<_> = pieces.iter().map(|piece| piece.end).collect();
    assert_eq!(ends, [Some(1000), Some(4142), Some(5142), None]);
    assert!(matches!(pieces[1].shape, Shape::Arc { sweep, .. } if (sweep - 180.0).abs() < 1e-6));
    assert!(matches!(pieces[2].shape, Shape::Line { to, .. } if to.distance(route.end()) < 1e-9));
    assert_eq!(pieces[3].shape, Shape::Rest { at: route.end(), facing: Some(180.0) });
}

#[test]
fn extreme_gaits_arrive_at_once_or_at_the_end_of_time() {
    let line = [(0.0, 0.0), (20.0, 0.0)];
    for acceleration in [None, Some(f64::MAX), Some(0.0)] {
        let mut tracks = Tracks::default();
        assert_eq!(
            walk(&mut tracks, 0, Gait { speed: f64::MAX, acceleration, ..STROLL }, &line),
            0
        );
        let crawl = Gait { speed: 1e-300, acceleration, ..STROLL };
        assert_eq!(walk(&mut tracks, 1, crawl, &line), END_OF_TIME);
        assert!(!tracks.visited(1, &shop(), i64::MIN, i64::MAX));
        assert_eq!(tracks.first_within(0, 1, 1.0, 0, i64::MAX), Some(END_OF_TIME));
    }
}
