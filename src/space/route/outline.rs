//! The border of the space in which a walker has room: lines beside the walls, and circles about their ends.

use smallvec::{SmallVec, smallvec};

use crate::space::segment::Segment;
use crate::space::walls::Walls;
use crate::space::{Point, SLACK};

/// How far, in radii, a cramped walker goes to find room. This gets it out of a corner of 20 degrees.
const ESCAPE_RANGE: f64 = 6.0;
/// Only so many of the nearest walls suggest ways out, since each pair of them suggests several.
const ESCAPE_WALLS: usize = 12;
const MOST_ESCAPES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Outline {
    Side(Segment),
    Ring { centre: Point, radius: f64 },
}

impl Outline {
    /// The parts that enclose every point within `radius` of the wall.
    pub fn around(wall: Segment, radius: f64) -> [Self; 4] {
        let aside = wall.span().unit().left() * radius;
        [
            Self::Side(wall.shifted(aside)),
            Self::Side(wall.shifted(aside * -1.0)),
            Self::Ring { centre: wall.from, radius },
            Self::Ring { centre: wall.to, radius },
        ]
    }

    /// The points at which the two cross or touch.
    pub fn meet(self, other: Self) -> SmallVec<[Point; 2]> {
        match (self, other) {
            (Self::Side(side), Self::Side(other)) => {
                let share =
                    (other.from - side.from).cross(other.span()) / side.span().cross(other.span());
                let crossing =
                    (0.0..=1.0).contains(&share).then(|| side.from + side.span() * share);
                crossing.into_iter().filter(|point| other.distance(*point) <= SLACK).collect()
            }
            (Self::Side(side), Self::Ring { centre, radius })
            | (Self::Ring { centre, radius }, Self::Side(side)) => {
                let along = side.span().unit();
                let foot = side.from + along * (centre - side.from).dot(along);
                let mut ends = chord(foot, along, foot.distance(centre), radius);
                ends.retain(|point| side.distance(*point) <= SLACK);
                ends
            }
            (Self::Ring { centre, radius }, Self::Ring { centre: other, radius: other_radius }) => {
                let apart = centre.distance(other);
                if apart <= SLACK {
                    return SmallVec::new();
                }
                let towards = (other - centre).unit();
                let offset =
                    (apart * apart + radius * radius - other_radius * other_radius) / (2.0 * apart);
                chord(centre + towards * offset, towards.left(), offset.abs(), radius)
            }
        }
    }

    fn nearest(self, point: Point) -> Point {
        match self {
            Self::Side(side) => side.nearest(point),
            Self::Ring { centre, radius } => centre + (point - centre).unit() * radius,
        }
    }
}

/// The ends of the chord whose middle is `offset` from the centre of its circle.
fn chord(middle: Point, along: Point, offset: f64, radius: f64) -> SmallVec<[Point; 2]> {
    if offset > radius + SLACK {
        return SmallVec::new();
    }
    let half = along * (radius * radius - offset * offset).max(0.0).sqrt();
    smallvec![middle - half, middle + half]
}

/// The nearest spots with room that a walker at a cramped point can step to. None if it has room already.
pub(super) fn escapes(walls: &Walls, point: Point, radius: f64) -> Vec<Point> {
    if walls.has_room(point, radius) {
        return Vec::new();
    }
    let range = ESCAPE_RANGE * radius;
    let mut near = walls.near(Segment::dot_at(point), range + radius);
    near.sort_by(|a, b| a.distance(point).total_cmp(&b.distance(point)));
    let outlines: Vec<_> =
        near.iter().take(ESCAPE_WALLS).flat_map(|wall| Outline::around(*wall, radius)).collect();
    let mut spots = Vec::new();
    for (index, outline) in outlines.iter().enumerate() {
        spots.push(outline.nearest(point));
        spots.extend(outlines[..index].iter().flat_map(|other| outline.meet(*other)));
    }
    spots.retain(|spot| spot.distance(point) <= range);
    spots.sort_by(|a, b| a.distance(point).total_cmp(&b.distance(point)));
    spots.dedup();
    let mut escapes: Vec<Point> = Vec::new();
    for spot in spots {
        // Walls that meet or overlap suggest one spot many times over, to within rounding.
        let is_new = escapes.iter().all(|known| known.distance(spot) > SLACK);
        if is_new
            && walls.has_room(spot, radius)
            && walls.let_pass(Segment::new(point, spot), radius, &[point])
        {
            escapes.push(spot);
        }
        if escapes.len() == MOST_ESCAPES {
            break;
        }
    }
    escapes
}

/// The parts of `line` on which a walker has room. A gap that it only just fits gives a part of no length.
pub(super) fn roomy_parts(walls: &Walls, line: Segment, radius: f64) -> Vec<Segment> {
    let mut cuts = vec![line.from, line.to];
    for wall in walls.near(line, radius + SLACK) {
        cuts.extend(
            Outline::around(wall, radius)
                .into_iter()
                .flat_map(|outline| outline.meet(Outline::Side(line))),
        );
    }
    for cut in &mut cuts {
        *cut = line.nearest(*cut);
    }
    cuts.sort_by(|a, b| a.distance(line.from).total_cmp(&b.distance(line.from)));
    cuts.dedup();
    let mut parts: Vec<Segment> = Vec::new();
    for cut in cuts.into_iter().filter(|cut| walls.has_room(*cut, radius)) {
        match parts.last_mut() {
            Some(part) if walls.let_pass(Segment::new(part.to, cut), radius, &[]) => part.to = cut,
            _ => parts.push(Segment::dot_at(cut)),
        }
    }
    parts
}
