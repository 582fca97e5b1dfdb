//! Cutting edges into pieces that meet only at their ends.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::space::Point;
use crate::space::segment::{ON_LINE, Segment};
use crate::space::walls::{Edge, WallId, Walls};

/// Points this near each other are one corner, and a corner this near an edge is on it.
const WELD: f64 = ON_LINE;
/// Cells are far wider than a weld, so that most points need to look in only one.
const CELLS_IN_A_METRE: f64 = 65_536.0;
/// A tangle has as many crossings as the square of its edges, so cutting stops after this many contacts, and
/// [`CONTACTS_FOR_EACH_EDGE`] more. An edge that stays whole may be left out of the mesh, which only slows a search.
const FREE_CONTACTS: usize = 1 << 18;
const CONTACTS_FOR_EACH_EDGE: usize = 16;
/// No piece is longer than this many times their mean length.
const LONGEST_IN_MEANS: f64 = 4.0;

/// The part of an edge from one corner to the next.
pub(super) struct Piece {
    pub ends: [u32; 2],
    pub wall: Option<WallId>,
}

/// The corners and pieces of all edges, present or not. The order in which walls were added makes no difference.
pub(super) fn cut(walls: &Walls) -> (Vec<Point>, Vec<Piece>) {
    let mut edges: Vec<&Edge> = walls.edges().iter().collect();
    edges.sort_unstable_by(|a, b| a.segment.order(b.segment).then(a.wall.cmp(&b.wall)));
    let mut corners = Corners::default();
    // Ends come first, so that a crossing never moves one.
    let ends: Vec<[u32; 2]> = edges
        .iter()
        .map(|edge| [edge.segment.from, edge.segment.to].map(|end| corners.number(end)))
        .collect();
    let mut allowance = FREE_CONTACTS + CONTACTS_FOR_EACH_EDGE * edges.len();
    let mut pieces = Vec::with_capacity(edges.len());
    for (edge, [first, last]) in edges.into_iter().zip(ends) {
        let mut chain = SmallVec::<[u32; 8]>::new();
        chain.push(first);
        if allowance > 0 {
            let contacts = contacts(walls, edge.segment);
            allowance = allowance.saturating_sub(contacts.len());
            let is_inner =
                |contact: &Point| ![edge.segment.from, edge.segment.to].contains(contact);
            let numbers =
                contacts.into_iter().filter(is_inner).map(|contact| corners.number(contact));
            chain.extend(numbers.filter(|number| *number != first && *number != last));
        }
        chain.push(last);
        chain.dedup();
        let pairs = chain.windows(2);
        pieces.extend(pairs.map(|pair| Piece { ends: [pair[0], pair[1]], wall: edge.wall }));
    }
    let pieces = shorten(pieces, &mut corners);
    (corners.points, pieces)
}

/// Divides the longest pieces. The ends of a long wall would each be joined to half of the corners that it faces, by
/// slivers that every way along it would have to cross.
fn shorten(pieces: Vec<Piece>, corners: &mut Corners) -> Vec<Piece> {
    let total: f64 = pieces.iter().map(|piece| corners.line(piece.ends).length()).sum();
    let longest = LONGEST_IN_MEANS * total / pieces.len() as f64;
    let mut shorter = Vec::with_capacity(pieces.len());
    for Piece { mut ends, wall } in pieces {
        // Pieces that lie on each other must be divided at the very same points.
        ends.sort_unstable();
        let line = corners.line(ends);
        let parts = (line.length() / longest).ceil() as u32;
        let mut from = ends[0];
        for part in 1..parts {
            let to = corners.number(line.from + line.span() * (f64::from(part) / f64::from(parts)));
            shorter.push(Piece { ends: [from, to], wall });
            from = to;
        }
        shorter.push(Piece { ends: [from, ends[1]], wall });
    }
    shorter.retain(|piece| piece.ends[0] != piece.ends[1]);
    shorter
}

/// Where edges end on `line` or cross it, in order along it.
fn contacts(walls: &Walls, line: Segment) -> SmallVec<[Point; 8]> {
    let mut found = SmallVec::<[Point; 8]>::new();
    walls.any_edge(line, WELD, |edge| {
        let other = edge.segment;
        let ends = [other.from, other.to].into_iter();
        found.extend(ends.filter(|end| line.distance(*end) <= WELD));
        // Each of the two edges must work out the very same point.
        let (first, second) = if line.order(other).is_le() { (line, other) } else { (other, line) };
        found.extend(first.crossing(second));
        false
    });
    let along = |point: Point| (point - line.from).dot(line.span());
    found.sort_unstable_by(|a, b| along(*a).total_cmp(&along(*b)).then(a.order(*b)));
    found
}

#[derive(Default)]
struct Corners {
    points: Vec<Point>,
    cells: FxHashMap<[i64; 2], SmallVec<[u32; 2]>>,
}

impl Corners {
    fn line(&self, [from, to]: [u32; 2]) -> Segment {
        Segment::new(self.points[from as usize], self.points[to as usize])
    }

    /// The corner at that point, which is made if there is none.
    fn number(&mut self, point: Point) -> u32 {
        let cell = |coordinate: f64| (coordinate * CELLS_IN_A_METRE).round() as i64;
        for x in cell(point.x - WELD)..=cell(point.x + WELD) {
            for y in cell(point.y - WELD)..=cell(point.y + WELD) {
                let mut known = self.cells.get(&[x, y]).into_iter().flatten();
                let is_near =
                    |number: &&u32| self.points[**number as usize].distance(point) <= WELD;
                if let Some(number) = known.find(is_near) {
                    return *number;
                }
            }
        }
        let number = self.points.len() as u32;
        self.points.push(point);
        self.cells.entry([cell(point.x), cell(point.y)]).or_default().push(number);
        number
    }
}
