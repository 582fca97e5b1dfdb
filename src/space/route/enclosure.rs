//! Proving that there is no way, without touring the floor.
//!
//! Walls that are too close for the walker to pass between form chains. Two points are cut off from each other just
//! when some chain closes into a ring that crosses the line between them an odd number of times. So only the chains
//! that come near that line need to be followed.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::space::segment::Segment;
use crate::space::walls::Walls;
use crate::space::{Point, SLACK};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Undecided,
    Open,
    Sealed,
}

/// A search for a ring that parts the ends of a line.
pub(super) struct Enclosure<'a> {
    walls: &'a Walls,
    line: Segment,
    radius: f64,
    /// The edges near the line whose chains are still to be followed, with the nearest to its end last.
    seeds: Vec<Segment>,
    queue: VecDeque<(Segment, bool)>,
    /// Whether the chain crossed the line an odd number of times on its way to the start of each edge.
    parities: FxHashMap<[u64; 4], bool>,
}

impl<'a> Enclosure<'a> {
    pub fn new(walls: &'a Walls, line: Segment, radius: f64) -> Self {
        let mut seeds = walls.near(line, radius);
        seeds.sort_by(|a, b| b.distance(line.to).total_cmp(&a.distance(line.to)));
        Self { walls, line, radius, seeds, queue: VecDeque::new(), parities: FxHashMap::default() }
    }

    /// Follows a chain past one more edge.
    pub fn advance(&mut self) -> Verdict {
        let Some((edge, is_odd)) = self.queue.pop_front().or_else(|| self.next_chain()) else {
            return Verdict::Open;
        };
        let Some(clearance) = self.clearance(edge) else { return Verdict::Undecided };
        for other in self.walls.near(edge, 2.0 * self.radius) {
            let link = edge.bridge(other);
            let needed = self.clearance(other).map(|theirs| clearance + theirs);
            if other == edge || needed.is_none_or(|needed| link.length() >= needed) {
                continue;
            }
            let way = [edge.from, link.from, link.to, other.from];
            let crossings = way.windows(2).filter(|pair| self.crosses(pair[0], pair[1])).count();
            let parity = is_odd != (crossings % 2 == 1);
            match self.parities.insert(key(other), parity) {
                None => self.queue.push_back((other, parity)),
                Some(earlier) if earlier != parity => return Verdict::Sealed,
                Some(_) => {}
            }
        }
        Verdict::Undecided
    }

    fn next_chain(&mut self) -> Option<(Segment, bool)> {
        let mut seeds = std::iter::from_fn(|| self.seeds.pop());
        let seed = seeds.find(|seed| !self.parities.contains_key(&key(*seed)))?;
        self.parities.insert(key(seed), false);
        Some((seed, false))
    }

    /// No way comes this near to the edge. `None` if an end of the line is on it, and so on both its sides.
    fn clearance(&self, edge: Segment) -> Option<f64> {
        let cramped = edge.distance(self.line.from).min(edge.distance(self.line.to));
        Some(cramped.min(self.radius) - 2.0 * SLACK).filter(|clearance| *clearance > 0.0)
    }

    /// A point on the line counts as being to its right, so a chain that only touches it crosses twice or never.
    fn crosses(&self, from: Point, to: Point) -> bool {
        let span = self.line.span();
        let [from, to] = [from, to].map(|point| point - self.line.from);
        let (before, after) = (span.cross(from), span.cross(to));
        if (before > 0.0) == (after > 0.0) {
            return false;
        }
        let crossing = from + (to - from) * (before / (before - after));
        (0.0..span.dot(span)).contains(&crossing.dot(span))
    }
}

fn key(edge: Segment) -> [u64; 4] {
    [edge.from.x, edge.from.y, edge.to.x, edge.to.y].map(f64::to_bits)
}
