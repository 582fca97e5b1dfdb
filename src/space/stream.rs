//! Seeded random geometry for tests.

use std::f64::consts::TAU;

use super::{Area, Floor, Point};

/// SplitMix64 (Steele, Lea and Flood, 2014).
pub(super) struct Stream(u64);

/// Runs a check once for each seed, and names the seed that fails. `EVT_SEEDS` sets how many there are.
pub(super) fn for_seeds(count: u64, check: impl Fn(&mut Stream)) {
    let count = std::env::var("EVT_SEEDS").map_or(count, |text| text.parse().unwrap());
    for seed in 0..count {
        let attempt = std::panic::AssertUnwindSafe(|| check(&mut Stream::new(seed)));
        assert!(std::panic::catch_unwind(attempt).is_ok(), "seed {seed} fails");
    }
}

impl Stream {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.fraction()
    }

    pub fn below(&mut self, limit: i64) -> i64 {
        (self.fraction() * limit as f64) as i64
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.fraction() < share
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as i64) as usize]
    }

    /// Anywhere in the square from the origin to (`size`, `size`).
    pub fn point(&mut self, size: f64) -> Point {
        Point::new(self.between(0.0, size), self.between(0.0, size))
    }

    /// On whole metres, where walls often touch, overlap and line up.
    pub fn grid_point(&mut self, size: f64) -> Point {
        let point = self.point(size);
        Point::new(point.x.round(), point.y.round())
    }

    /// A rectangle, or a star-shaped polygon that is usually concave.
    pub fn area(&mut self, size: f64) -> Area {
        let centre = self.grid_point(size);
        if self.chance(0.5) {
            return Area::rect(centre, centre + self.grid_point(3.0));
        }
        let count = self.pick(&[4, 5, 6, 7, 20]);
        let corners = (0..count).map(|index| {
            let angle = (index as f64 + self.between(0.0, 0.8)) * TAU / count as f64;
            centre + Point::from_radians(angle) * self.between(0.3, 2.5)
        });
        Area::polygon(corners.collect()).unwrap()
    }

    /// Walls, open and shut doors and obstacles, all on whole metres or all anywhere.
    pub fn floor(&mut self, size: f64, count: i64) -> Floor {
        let place = if self.chance(0.5) { Self::grid_point } else { Self::point };
        let mut floor = Floor::default();
        for _ in 0..count {
            if self.chance(0.15) {
                floor.add_obstacle(&self.area(size), self.chance(0.3));
                continue;
            }
            let mut points = vec![place(self, size)];
            for index in 0..=self.below(2) as usize {
                points.push(points[index] + place(self, 8.0) - Point::new(4.0, 4.0));
            }
            let wall = floor.add_wall(&points, self.chance(0.3));
            if self.chance(0.2) {
                floor.set_present(wall, 0, false);
                floor.set_present(wall, 0, self.chance(0.5));
            }
        }
        floor
    }
}
