//! Timings of queries on long tracks.
//!
//! `cargo test --release --lib space::measurements -- --ignored --nocapture --test-threads 1`

use std::time::Instant;

use super::stream::Stream;
use super::{Area, Gait, Point, Route, Tracks};

#[test]
#[ignore = "a measurement"]
fn long_tracks() {
    let mut stream = Stream::new(1);
    let mut tracks = Tracks::default();
    let mut wander = |tracks: &mut Tracks, id: u32, legs: usize| {
        let gait = Gait { speed: 1.4, acceleration: None, turn_radius: 0.0 };
        let mut here = Point::default();
        for _ in 0..legs {
            let route = Route::straight(here, stream.point(50.0));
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
    time("position", 1_000_000, || tracks.position(0, stream.below(end)).is_some());
    time("visited, never", 100, || tracks.visited(0, &elsewhere, 0, end));
    time("path_gap of 1000 legs each", 1, || tracks.path_gap(1, 2, end).is_some());
}

fn time(label: &str, count: u32, mut query: impl FnMut() -> bool) {
    let start = Instant::now();
    let hits = (0..count).filter(|_| query()).count();
    println!("  {label}: {:.2?} each, {hits} of {count} succeed", start.elapsed() / count);
}
