//! Looking out from a bend, one triangle at a time.
//!
//! A walker can go straight from one corner's circle to another's only if the corners see each other, whatever its
//! radius. So the next bend is found by passing a cone of sight from triangle to triangle, and splitting it at each
//! corner that it meets (Bungiu and others, "Efficient computation of visibility polygons", 2014).

use smallvec::SmallVec;

use super::bend::Bend;
use crate::space::Point;
use crate::space::bounds::Bounds;
use crate::space::mesh::{Mesh, Side, turning};
use crate::space::segment::Segment;
use crate::space::walls::Walls;

/// The most by which a cross product is out, as a share of the product of its vectors' sizes.
const ROUNDING: f64 = 1e-15;

/// A cone of sight, about to enter the triangle of `side`. Its edges pass through two corners.
#[derive(Clone, Copy)]
pub(super) struct Window {
    side: Side,
    left: u32,
    right: u32,
}

/// What a look has turned up.
#[derive(Default)]
pub(super) struct Sights {
    pub corners: SmallVec<[u32; 8]>,
    pub windows: SmallVec<[Window; 8]>,
    /// Whether it entered a triangle that may hold some of the goal.
    pub has_goal: bool,
}

pub(super) struct View<'a> {
    pub mesh: &'a Mesh,
    pub walls: &'a Walls,
    /// A box round every point at which the way might end.
    pub goal: Bounds,
}

impl View<'_> {
    /// Looks all round from a point. One that is on a wall sees both sides.
    pub fn around(&self, eye: Point, sights: &mut Sights) {
        for side in self.mesh.triangles_at(eye).into_iter().flatten() {
            self.enter(side, sights);
            sights.corners.push(self.mesh.origin(side));
            let Segment { from, to } = self.mesh.segment(side);
            if !self.mesh.is_touched(side, eye) && turning(from, to, eye) > 0.0 {
                self.open_whole(side, sights);
            }
        }
    }

    /// Looks from a corner, beginning on the walker's side of it and turning as the walker does, up to a wall.
    pub fn past(&self, corner: u32, bend: Bend, entry: Point, sights: &mut Sights) {
        let Some(first) = self.mesh.facing(corner, bend.outward(entry)) else { return };
        let mut side = first;
        loop {
            self.enter(side, sights);
            self.open_whole(side.next(), sights);
            let (corner, next) = if bend.radius > 0.0 {
                (side.previous(), self.mesh.across(side.previous(), self.walls))
            } else {
                (side.next(), self.mesh.across(side, self.walls).map(Side::next))
            };
            sights.corners.push(self.mesh.origin(corner));
            match next {
                Some(next) if next != first => side = next,
                _ => return,
            }
        }
    }

    /// Looks into the next triangle.
    pub fn through(&self, bend: Bend, window: Window, sights: &mut Sights) {
        let Window { side, left, right } = window;
        self.enter(side, sights);
        let apex = self.mesh.origin(side.previous());
        let past = |edge: u32| turning(bend.centre, self.mesh.point(edge), self.mesh.point(apex));
        let (past_left, past_right) = (past(left), past(right));
        // A way from a circle to what is right behind the end of a wall can as well go by that end.
        let is_within = |edge: u32, inwards: f64| {
            inwards > 0.0
                || inwards == 0.0 && (bend.is_sharp() || !self.mesh.is_walled(edge, self.walls))
        };
        if is_within(left, -past_left) && is_within(right, past_right) {
            sights.corners.push(apex);
        }
        if past_right > 0.0 {
            self.open(side.next(), if past_left < 0.0 { apex } else { left }, right, sights);
        }
        if past_left < 0.0 {
            self.open(side.previous(), left, if past_right > 0.0 { apex } else { right }, sights);
        }
    }

    /// The part of a window's side that is in view from a bend, unless no leg from that bend could lead beyond it.
    pub fn opening(&self, bend: Bend, entry: Point, window: Window) -> Option<Segment> {
        let opening = self.part_in_view(bend.centre, window);
        if bend.is_sharp() {
            return Some(opening);
        }
        let inner = if bend.radius > 0.0 { window.left } else { window.right };
        let is_in_line =
            bend.may_lead_to(entry, opening.from) || bend.may_lead_to(entry, opening.to);
        let is_barred = || {
            bend.must_meet(entry, self.mesh.point(inner), opening)
                && self.mesh.is_walled(inner, self.walls)
        };
        (is_in_line && !is_barred()).then_some(opening)
    }

    /// From left to right, and if anything a little too long.
    fn part_in_view(&self, eye: Point, window: Window) -> Segment {
        let whole = self.mesh.segment(window.side);
        let size = |vector: Point| vector.x.abs() + vector.y.abs();
        let trim = |end: Point, other: Point, edge: u32| {
            let ray = self.mesh.point(edge) - eye;
            let (hidden, shown) = (ray.cross(end - eye).abs(), ray.cross(other - eye).abs());
            let error = ROUNDING * size(ray) * (size(end - eye) + size(other - eye));
            if hidden <= error {
                return end;
            }
            end + (other - end) * ((hidden - error) / (hidden + shown + error))
        };
        Segment::new(
            trim(whole.from, whole.to, window.left),
            trim(whole.to, whole.from, window.right),
        )
    }

    fn open_whole(&self, exit: Side, sights: &mut Sights) {
        self.open(exit, self.mesh.origin(exit.next()), self.mesh.origin(exit), sights);
    }

    fn open(&self, exit: Side, left: u32, right: u32, sights: &mut Sights) {
        if let Some(side) = self.mesh.across(exit, self.walls) {
            sights.windows.push(Window { side, left, right });
        }
    }

    fn enter(&self, side: Side, sights: &mut Sights) {
        let corner = |side: Side| Bounds::at(self.mesh.point(self.mesh.origin(side)));
        let bounds = corner(side).union(corner(side.next())).union(corner(side.previous()));
        sights.has_goal |= bounds.meets(self.goal);
    }
}
