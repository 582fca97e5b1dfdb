//! The floor as triangles: a constrained Delaunay triangulation (Chew, 1989) in which walls are sides.
//!
//! Doors are sides too, open or shut, and no radius is built in, so one mesh serves every walker for the whole run.
//! It says only what may be in view. Whether a walker has room is settled against the walls themselves.

mod landmarks;
mod pieces;

use smallvec::{SmallVec, smallvec};
use spade::handles::{FixedDirectedEdgeHandle, FixedVertexHandle};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::segment::Segment;
use super::walls::{WallId, Walls};
use super::{Point, SLACK};
use landmarks::Landmarks;
use pieces::Piece;

/// Half the width of the square that is triangulated. The widest walker can go round the furthest wall within it.
const FRAME: f64 = 1e10;
/// The sine of the angle by which a wall may lean the wrong way through rounding.
const LEAN: f64 = 1e-6;
const NONE: u32 = u32::MAX;

type Delaunay = ConstrainedDelaunayTriangulation<Point2<f64>>;

#[derive(Clone, Debug, Default)]
pub(super) struct Mesh {
    points: Vec<Point>,
    corners: Vec<Corner>,
    /// Three for each triangle, anticlockwise.
    sides: Vec<Link>,
    /// The walls that lie along a side. `None` stands for an obstacle.
    covers: Vec<SmallVec<[Option<WallId>; 2]>>,
    landmarks: Landmarks,
}

/// A side of a triangle, directed so that the triangle is on its left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Side(u32);

#[derive(Clone, Copy, Debug)]
struct Link {
    from: u32,
    /// The same side of the next triangle, or [`NONE`] on the frame.
    twin: u32,
    /// An index of `covers`, or [`NONE`].
    cover: u32,
}

#[derive(Clone, Debug)]
struct Corner {
    /// One of the sides that leave it.
    side: Side,
    /// The direction in which each wall leaves it.
    spokes: SmallVec<[(Point, Option<WallId>); 2]>,
}

impl Side {
    pub fn next(self) -> Self {
        Self(if self.0 % 3 == 2 { self.0 - 2 } else { self.0 + 1 })
    }

    pub fn previous(self) -> Self {
        self.next().next()
    }

    /// The three sides of its triangle, in an order that is the same for each.
    fn triangle(self) -> [Self; 3] {
        let first = self.0 - self.0 % 3;
        [first, first + 1, first + 2].map(Self)
    }
}

impl Mesh {
    /// `None` if a coordinate is not a number of any usable size.
    pub fn new(walls: &Walls) -> Option<Self> {
        let (mut points, pieces) = pieces::cut(walls);
        let frame = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        points.extend(frame.map(|(x, y)| Point::new(x, y) * FRAME));
        let vertices =
            points.iter().map(|point| spade::mitigate_underflow(Point2::new(point.x, point.y)));
        // The corners are all different, so each keeps its number.
        let mut delaunay = Delaunay::bulk_load_cdt(vertices.collect(), Vec::new()).ok()?;
        // The frame's corners are far from everything, and would only skew the tree.
        let walled = (points.len() - frame.len()).max(1);
        let mut mesh = Self { landmarks: Landmarks::new(&points[..walled]), ..Self::default() };
        let covers = mesh.add_walls(&mut delaunay, &pieces);
        mesh.copy_triangles(&delaunay, &covers);
        mesh.add_spokes(&pieces);
        Some(mesh)
    }

    pub fn point(&self, corner: u32) -> Point {
        self.points[corner as usize]
    }

    /// The corner at which a side begins.
    pub fn origin(&self, side: Side) -> u32 {
        self.link(side).from
    }

    pub fn segment(&self, side: Side) -> Segment {
        Segment::new(self.point(self.origin(side)), self.point(self.origin(side.next())))
    }

    /// The same side of the next triangle, unless a wall stands on it now.
    pub fn across(&self, side: Side, walls: &Walls) -> Option<Side> {
        let cover = self.covers.get(self.link(side).cover as usize);
        let is_shut = cover.is_some_and(|cover| cover.iter().any(|wall| walls.is_present(*wall)));
        self.twin(side).filter(|_| !is_shut)
    }

    /// Whether a wall ends at the corner now.
    pub fn is_walled(&self, corner: u32, walls: &Walls) -> bool {
        self.corners[corner as usize].spokes.iter().any(|(_, wall)| walls.is_present(*wall))
    }

    /// Whether a wall ends at the corner, and none that does leans in the direction `outward`.
    pub fn juts_towards(&self, corner: u32, outward: Point, walls: &Walls) -> bool {
        let spokes = self.corners[corner as usize].spokes.iter();
        let mut present = spokes.filter(|(_, wall)| walls.is_present(*wall)).peekable();
        present.peek().is_some() && present.all(|(direction, _)| direction.dot(outward) < LEAN)
    }

    /// The side that leaves a corner with the triangle that lies in `direction` on its left.
    pub fn facing(&self, corner: u32, direction: Point) -> Option<Side> {
        let centre = self.point(corner);
        let ahead = centre + direction;
        let first = self.corners[corner as usize].side;
        let turn = |side: &Side| self.twin(side.previous()).filter(|next| *next != first);
        std::iter::successors(Some(first), turn).find(|side| {
            let rim = self.segment(side.next());
            turning(centre, rim.from, ahead) >= 0.0 && turning(centre, rim.to, ahead) < 0.0
        })
    }

    /// The sides of the triangle that holds a point, and of any others that it touches, walls or no walls.
    pub fn triangles_at(&self, point: Point) -> SmallVec<[[Side; 3]; 2]> {
        let Some(first) = self.locate(point) else { return SmallVec::new() };
        let mut triangles: SmallVec<[[Side; 3]; 2]> = smallvec![first.triangle()];
        let mut done = 0;
        while let Some(sides) = triangles.get(done).copied() {
            let touched = sides.into_iter().filter(|side| self.is_touched(*side, point));
            for next in touched.filter_map(|side| self.twin(side)) {
                if !triangles.contains(&next.triangle()) {
                    triangles.push(next.triangle());
                }
            }
            done += 1;
        }
        triangles
    }

    /// Whether the point is on the side, and so in the triangles to its left and right alike.
    pub fn is_touched(&self, side: Side, point: Point) -> bool {
        // Measuring from the nearer end keeps a side that runs out to the frame precise.
        let Segment { from, to } = self.segment(side);
        let (near, far) =
            if from.distance(point) <= to.distance(point) { (from, to) } else { (to, from) };
        Segment::new(near, far).distance(point) <= SLACK
    }

    /// Walks from a corner nearby, trying sides in a scrambled order, since a fixed one can go round in circles
    /// (Devillers, Pion and Teillaud, "Walking in a triangulation", 2002).
    fn locate(&self, point: Point) -> Option<Side> {
        let landmark = self.landmarks.near(point)?;
        let mut here = self.corners[landmark as usize].side;
        let mut scramble = 0_u32;
        loop {
            scramble = scramble.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let mut sides = here.triangle();
            sides.rotate_left((scramble >> 16) as usize % 3);
            let exit = sides.into_iter().find(|side| {
                let Segment { from, to } = self.segment(*side);
                turning(from, to, point) < 0.0
            });
            let Some(exit) = exit else { return Some(here) };
            here = self.twin(exit)?;
        }
    }

    fn link(&self, side: Side) -> Link {
        self.sides[side.0 as usize]
    }

    fn twin(&self, side: Side) -> Option<Side> {
        Some(self.link(side).twin).filter(|twin| *twin != NONE).map(Side)
    }

    /// Makes the pieces into sides, and gives the cover of each of the triangulation's undirected edges.
    ///
    /// Rounding can leave two pieces crossing by a hair. The later one is then left out, and hides nothing.
    fn add_walls(&mut self, delaunay: &mut Delaunay, pieces: &[Piece]) -> Vec<u32> {
        let mut covers = vec![NONE; delaunay.num_undirected_edges()];
        for piece in pieces {
            let [from, to] = piece.ends.map(|end| FixedVertexHandle::from_index(end as usize));
            for edge in delaunay.try_add_constraint(from, to) {
                let cover = &mut covers[edge.as_undirected().index()];
                if *cover == NONE {
                    *cover = self.covers.len() as u32;
                    self.covers.push(SmallVec::new());
                }
                self.covers[*cover as usize].push(piece.wall);
            }
        }
        covers
    }

    /// Copies the triangulation into flat tables, which a search reads faster.
    fn copy_triangles(&mut self, delaunay: &Delaunay, covers: &[u32]) {
        // Triangles that are near each other on the floor are then near each other in memory.
        let mut ranks = vec![NONE; delaunay.num_vertices()];
        for (corner, rank) in self.landmarks.corners().zip(0..) {
            ranks[corner as usize] = rank;
        }
        let mut faces: Vec<_> = delaunay.inner_faces().collect();
        faces.sort_by_cached_key(|face| {
            face.vertices().map(|it| ranks[it.fix().index()]).into_iter().min()
        });
        let edges = || faces.iter().flat_map(|face| face.adjacent_edges());
        let mut numbers = vec![NONE; delaunay.num_directed_edges()];
        for (edge, number) in edges().zip(0..) {
            numbers[edge.fix().index()] = number;
        }
        let number = |edge: FixedDirectedEdgeHandle| numbers[edge.index()];
        self.sides.extend(edges().map(|edge| Link {
            from: edge.from().fix().index() as u32,
            twin: number(edge.rev().fix()),
            cover: covers[edge.as_undirected().fix().index()],
        }));
        for vertex in delaunay.vertices() {
            let inner =
                vertex.out_edges().map(|edge| number(edge.fix())).find(|side| *side != NONE);
            self.points.push(Point::new(vertex.position().x, vertex.position().y));
            self.corners.push(Corner { side: Side(inner.unwrap_or(0)), spokes: SmallVec::new() });
        }
    }

    fn add_spokes(&mut self, pieces: &[Piece]) {
        for &Piece { ends: [from, to], wall } in pieces {
            let direction = (self.point(to) - self.point(from)).unit();
            self.corners[from as usize].spokes.push((direction, wall));
            self.corners[to as usize].spokes.push((direction * -1.0, wall));
        }
    }
}

/// Positive if `point` is to the left of the line from `from` to `to`. The sign is exact (Shewchuk, 1997).
pub(super) fn turning(from: Point, to: Point, point: Point) -> f64 {
    let coord = |Point { x, y }: Point| robust::Coord { x, y };
    robust::orient2d(coord(to), coord(point), coord(from))
}
