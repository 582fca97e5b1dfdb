//! Queries on random tracks, against looking at every millisecond.

use super::{Gait, Tracks};
use crate::space::stream::{Stream, for_seeds};
use crate::space::{Goal, Point};

const SIZE: f64 = 10.0;
const TOP_SPEED: f64 = 60.0;

#[test]
fn crossings_and_visits_agree_with_every_millisecond() {
    for_seeds(12, |stream| {
        let mut tracks = Tracks::default();
        let end = wander(stream, &mut tracks, 0, 40);
        let area = stream.area(SIZE * 1.5);
        let is_in = |time: i64| tracks.position(0, time).is_some_and(|at| area.contains(at));
        let inside: Vec<bool> = (0..=end).map(is_in).collect();
        let changes = (1..=end).filter(|time| inside[*time as usize] != inside[*time as usize - 1]);
        let found = std::iter::successors(Some(0), |time| tracks.next_crossing(0, &area, *time));
        assert_eq!(found.skip(1).collect::<Vec<_>>(), changes.collect::<Vec<_>>());
        for _ in 0..20 {
            let from = stream.below(end);
            let until = from + stream.below(end - from);
            let expected = inside[from as usize..=until as usize].contains(&true);
            assert_eq!(tracks.visited(0, &area, from, until), expected);
        }
    });
}

#[test]
fn meetings_agree_with_every_millisecond() {
    for_seeds(20, |stream| {
        let mut tracks = Tracks::default();
        let end = wander(stream, &mut tracks, 0, 8).max(wander(stream, &mut tracks, 1, 8));
        let gap = |time: i64| Some(tracks.position(0, time)?.distance(tracks.position(1, time)?));
        for distance in [0.3, 1.0, 3.0] {
            let from = stream.below(end);
            let expected = (from..=end).find(|time| gap(*time).is_some_and(|gap| gap <= distance));
            assert_eq!(tracks.first_within(0, 1, distance, from, end), expected);
        }
    });
}

#[test]
fn predicted_passages_agree_with_predicted_positions() {
    for_seeds(40, |stream| {
        let mut tracks = Tracks::default();
        let end = wander(stream, &mut tracks, 0, 4);
        let (area, now, span) = (stream.area(SIZE), stream.below(end), stream.below(500));
        let is_in = |time: i64| tracks.predict(0, now, time).is_some_and(|at| area.contains(at));
        let inside: Vec<bool> = (now..=now + span).map(is_in).collect();
        let passes = |sides: [bool; 2]| inside.windows(2).any(|pair| pair == sides);
        assert_eq!(tracks.will_enter(0, &area, now, span), passes([false, true]));
        assert_eq!(tracks.will_leave(0, &area, now, span), passes([true, false]));
    });
}

#[test]
fn a_walk_is_unbroken_and_as_long_as_its_route() {
    for_seeds(40, |stream| {
        let (from, goal) = (stream.point(SIZE), Goal::At(stream.point(SIZE)));
        let Some(route) = stream.floor(SIZE, 6).route(from, &goal, 0.25) else { return };
        let (mut tracks, gait) = (Tracks::default(), gait(stream));
        let arrival = tracks.travel(0, 0, &route, &gait);
        for time in 0..arrival {
            let [here, next] = [time, time + 1].map(|time| tracks.position(0, time).unwrap());
            let step = tracks.travelled(0, time, time + 1);
            assert!(here.distance(next) <= step + 1e-6 && step <= gait.speed * 0.00102);
            assert!(tracks.speed(0, time) <= tracks.stretch(0, time).top_speed);
        }
        let length: f64 = route.legs(gait.turn_radius).iter().map(|leg| leg.length).sum();
        assert!((tracks.travelled(0, 0, arrival) - length).abs() < 1e-6);
        assert_eq!(tracks.position(0, arrival), Some(route.end()));
    });
}

#[test]
fn the_gap_between_paths_agrees_with_the_discrete_distance() {
    for_seeds(10, |stream| {
        let mut tracks = Tracks::default();
        let end = wander(stream, &mut tracks, 0, 3).max(wander(stream, &mut tracks, 1, 3));
        let expected = discrete_gap(&footprints(&tracks, 0, end), &footprints(&tracks, 1, end));
        let gap = tracks.path_gap(0, 1, end).unwrap();
        assert!((gap - expected).abs() < 0.1, "{gap} against {expected}");
    });
}

#[test]
fn saved_tracks_come_back_the_same() {
    let mut tracks = Tracks::default();
    wander(&mut Stream::new(0), &mut tracks, 2, 40);
    let restored: Tracks = postcard::from_bytes(&postcard::to_stdvec(&tracks).unwrap()).unwrap();
    assert!(restored.pieces(2).eq(tracks.pieces(2)));
}

#[test]
fn packed_tracks_come_back_to_the_bit() {
    for_seeds(20, |stream| {
        let mut open = Tracks::default();
        let end = wander(stream, &mut open, 0, 40);
        open.place(0, end, None);
        let mut packed = open.clone();
        packed.pack(0);
        let bytes = |tracks: &Tracks| postcard::to_stdvec(tracks).unwrap();
        assert!(bytes(&packed).len() < bytes(&open).len());
        assert_eq!(packed.piece_count(), open.piece_count());
        // A write opens it again.
        for tracks in [&mut open, &mut packed] {
            tracks.place(0, end + 1, Some(Point::default()));
        }
        assert_eq!(bytes(&packed), bytes(&open));
    });
}

/// Fast, so that there are few milliseconds to look at.
fn gait(stream: &mut Stream) -> Gait {
    Gait {
        speed: stream.between(15.0, TOP_SPEED),
        acceleration: stream.pick(&[None, Some(100.0), Some(1000.0)]),
        turn_radius: stream.pick(&[0.0, 1.5]),
    }
}

/// Lays that many walks, jumps and halts, some cutting the one before short, and gives a time after them all.
fn wander(stream: &mut Stream, tracks: &mut Tracks, id: u32, moves: usize) -> i64 {
    let floor = stream.floor(SIZE, 4);
    let mut time = 1;
    tracks.place(id, 0, Some(stream.point(SIZE)));
    for _ in 0..moves {
        let to = if stream.chance(0.5) { stream.grid_point(SIZE) } else { stream.point(SIZE) };
        let route = tracks.position(id, time).and_then(|at| floor.route(at, &Goal::At(to), 0.25));
        let mut duration = 50;
        match route.filter(|_| stream.chance(0.9)) {
            Some(route) => duration = tracks.travel(id, time, &route, &gait(stream)) - time,
            None if stream.chance(0.3) => tracks.halt(id, time),
            None => tracks.place(id, time, stream.chance(0.7).then_some(to)),
        }
        time += stream.below(duration * 3 / 2);
    }
    time.max(tracks.rests_from(id)) + 10
}

/// The path, as points at most 10cm apart.
fn footprints(tracks: &Tracks, id: u32, end: i64) -> Vec<Point> {
    let mut points: Vec<Point> = Vec::new();
    for at in (0..=end).filter_map(|time| tracks.position(id, time)) {
        while let Some(last) = points.last().copied().filter(|last| last.distance(at) > 0.1) {
            points.push(last + (at - last).unit() * 0.05);
        }
        if points.last().is_none_or(|last| last.distance(at) > 0.02) {
            points.push(at);
        }
    }
    points
}

/// The discrete Fréchet distance, by dynamic programming.
fn discrete_gap(ours: &[Point], theirs: &[Point]) -> f64 {
    let mut row = vec![f64::INFINITY; theirs.len() + 1];
    row[0] = 0.0;
    for our_point in ours {
        let mut next = vec![f64::INFINITY];
        for (index, their_point) in theirs.iter().enumerate() {
            let before = row[index].min(row[index + 1]).min(next[index]);
            next.push(before.max(our_point.distance(*their_point)));
        }
        row = next;
    }
    row[theirs.len()]
}
