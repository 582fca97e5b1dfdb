//! Triangles for rods, slabs and floors. They come in with z up, and are kept with y up.

use std::f64::consts::{FRAC_PI_2, TAU};

use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::upright;
use crate::animate::figure::Rod;
use crate::animate::scene::Spot;
use crate::pose::Vector;

/// A capsule's sides, and the rings from the middle to the pole of each of its ends.
const SIDES: u32 = 12;
const RINGS: u32 = 4;

/// In metres. Anything shorter has no direction.
const SHORTEST: f64 = 1e-6;

#[derive(Default)]
pub(super) struct Mesh {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// The joint that each vertex is fixed to. Scenery has none.
    pub joints: Vec<u16>,
    /// Anticlockwise, seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    pub fn add_rod(&mut self, rod: &Rod, origin: Vector) {
        let points: Vec<_> = rod.points.iter().map(|&point| origin + Vector(point)).collect();
        if let [only] = points[..] {
            self.add_capsule(only, only, rod.radius);
        }
        for ends in points.windows(2) {
            self.add_capsule(ends[0], ends[1], rod.radius);
        }
        self.joints.resize(self.positions.len(), rod.joint as u16);
    }

    /// An upright slab along a line on the floor.
    pub fn add_slab(&mut self, from: Spot, to: Spot, thickness: f64, height: f64) {
        let (from, to) = (raised(from, 0.0), raised(to, 0.0));
        let Some(along) = direction(to - from) else { return };
        let aside = Vector::UP.cross(along) * (thickness / 2.0);
        let corners = [from - aside, to - aside, to + aside, from + aside];
        self.add_prism(&[corners.map(|Vector([x, y, _])| [x, y]).into()], 0.0, height);
    }

    /// The rings are an outline and then its holes, which run clockwise.
    pub fn add_prism(&mut self, rings: &[Vec<Spot>], bottom: f64, top: f64) {
        let Some((outline, holes)) = rings.split_first() else { return };
        for [from, to] in
            [&anticlockwise(outline)].into_iter().chain(holes).flat_map(|it| edges(it))
        {
            let Some(along) = direction(raised(to, 0.0) - raised(from, 0.0)) else { continue };
            let first = self.positions.len() as u32;
            for (spot, height) in [(from, bottom), (to, bottom), (to, top), (from, top)] {
                self.add_vertex(raised(spot, height), along.cross(Vector::UP));
            }
            self.add_quad([first, first + 1, first + 2, first + 3]);
        }
        self.add_floor(rings, top);
        let underside = self.triangles.len();
        self.add_level(rings, bottom, Vector::UP * -1.0);
        self.triangles[underside..].iter_mut().for_each(|triangle| triangle.reverse());
    }

    pub fn add_floor(&mut self, rings: &[Vec<Spot>], height: f64) {
        self.add_level(rings, height, Vector::UP);
    }

    fn add_level(&mut self, rings: &[Vec<Spot>], height: f64, normal: Vector) {
        let (first, (corners, triangles)) = (self.positions.len(), triangulate(rings));
        for spot in corners {
            self.add_vertex(raised(spot, height), normal);
        }
        let shifted = |triangle: [usize; 3]| triangle.map(|corner| (first + corner) as u32);
        self.triangles.extend(triangles.into_iter().map(shifted));
    }

    fn add_capsule(&mut self, from: Vector, to: Vector, radius: f64) {
        let axis = direction(to - from).unwrap_or(Vector::UP);
        let across = direction(axis.cross(Vector::UP)).unwrap_or(Vector::FORWARD);
        let first = self.positions.len() as u32;
        for (centre, first_latitude) in [(from, -FRAC_PI_2), (to, 0.0)] {
            for ring in 0..=RINGS {
                let latitude = first_latitude + FRAC_PI_2 * f64::from(ring) / f64::from(RINGS);
                let (rise, spread) = libm::sincos(latitude);
                for side in 0..SIDES {
                    let (sine, cosine) = libm::sincos(TAU * f64::from(side) / f64::from(SIDES));
                    let normal =
                        axis * rise + (across * cosine + axis.cross(across) * sine) * spread;
                    self.add_vertex(centre + normal * radius, normal);
                }
            }
        }
        for ring in (0..=2 * RINGS).map(|ring| first + ring * SIDES) {
            for side in 0..SIDES {
                let (here, next) = (ring + side, ring + (side + 1) % SIDES);
                self.add_quad([here, next, next + SIDES, here + SIDES]);
            }
        }
    }

    fn add_quad(&mut self, [a, b, c, d]: [u32; 4]) {
        self.triangles.extend([[a, b, c], [a, c, d]]);
    }

    fn add_vertex(&mut self, position: Vector, normal: Vector) {
        self.positions.push(upright(position.0));
        self.normals.push(upright(normal.0));
    }
}

fn raised([x, y]: Spot, height: f64) -> Vector {
    Vector([x, y, height])
}

fn direction(span: Vector) -> Option<Vector> {
    (span.length() > SHORTEST).then(|| span * (1.0 / span.length()))
}

/// Twice the triangle's area, and negative if it runs clockwise.
fn turning(a: Spot, b: Spot, c: Spot) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn anticlockwise(outline: &[Spot]) -> Vec<Spot> {
    let area: f64 = outline.windows(2).map(|edge| turning(outline[0], edge[0], edge[1])).sum();
    let mut outline = outline.to_vec();
    if area < 0.0 {
        outline.reverse();
    }
    outline
}

fn edges(ring: &[Spot]) -> impl Iterator<Item = [Spot; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// The corners, and anticlockwise triangles of them that cover what the rings bound.
fn triangulate(rings: &[Vec<Spot>]) -> (Vec<Spot>, Vec<[usize; 3]>) {
    let all_edges = || rings.iter().flat_map(|ring| edges(ring));
    let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    for ends in all_edges() {
        if let [Ok(from), Ok(to)] = ends.map(|end| mesh.insert(end.into())) {
            mesh.try_add_constraint(from, to);
        }
    }
    let is_inside = |Point2 { x, y }| {
        let spans = |[from, to]: &[Spot; 2]| (from[1] > y) != (to[1] > y);
        let is_east = |[from, to]: &[Spot; 2]| (turning(*from, *to, [x, y]) > 0.0) == (to[1] > y);
        all_edges().filter(spans).filter(is_east).count() % 2 == 1
    };
    let faces = mesh.inner_faces().filter(|face| is_inside(face.center()));
    let triangles = faces.map(|face| face.vertices().map(|corner| corner.index())).collect();
    (mesh.vertices().map(|corner| corner.position().into()).collect(), triangles)
}

#[cfg(test)]
mod tests {
    use super::{triangulate, turning};

    fn covered(rings: &[&[[i32; 2]]]) -> f64 {
        let ring = |ring: &&[[i32; 2]]| ring.iter().map(|corner| corner.map(f64::from)).collect();
        let (corners, triangles) = triangulate(&rings.iter().map(ring).collect::<Vec<_>>());
        let area = |[a, b, c]: [usize; 3]| turning(corners[a], corners[b], corners[c]) / 2.0;
        triangles.into_iter().map(area).sum()
    }

    #[test]
    fn triangles_cover_a_floor_exactly() {
        let clockwise_u = [[0, 0], [0, 3], [1, 3], [1, 1], [2, 1], [2, 3], [3, 3], [3, 0], [1, 0]];
        assert_eq!(covered(&[&clockwise_u]), 7.0);
        let (square, hole) = ([[0, 0], [4, 0], [4, 4], [0, 4]], [[1, 1], [1, 2], [3, 2], [3, 1]]);
        assert_eq!(covered(&[&square, &hole]), 14.0);
    }
}
