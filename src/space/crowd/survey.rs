//! What a steered walker sees, and the velocity that it would like.
//!
//! It takes the heading that brings it nearest to its aim before it would meet anybody (Moussaïd, Helbing and
//! Theraulaz, "How simple rules determine pedestrian behavior and crowd disasters", 2011). Somebody who is coming
//! towards it is trusted to do half of the dodging (van den Berg, Lin and Manocha, "Reciprocal velocity obstacles", 2008).

use smallvec::SmallVec;

use super::body::{Body, Pace, Slot, Walk};
use super::way::{Aim, Bearing};
use super::{Crowd, NOTICE, seconds};
use crate::space::bounds::Bounds;
use crate::space::segment::Segment;
use crate::space::{Floor, Point, SLACK, Tracks};

/// The gap that a walker likes to leave, in metres.
pub(super) const COMFORT: f64 = 0.1;
/// How fast somebody who was standing makes way, in metres a second.
pub(super) const SHUFFLING: f64 = 0.8;
/// It slows so as to take at least this many seconds to close a gap.
const HEADWAY: f64 = 0.5;
/// How many of the nearest it attends to.
const ATTENTION: usize = 10;
/// What settles a tie between right and left, as a share of the distance that it looks ahead.
const RIGHT_HAND_RULE: f64 = 0.01;
/// The cost, in the same measure, of turning at right angles to its last step.
const INERTIA: f64 = 0.12;
/// The tangent of half of each angle that is tried, to the right and to the left.
const HALF_TURNS: [f64; 9] = [0.0, 0.03, 0.07, 0.125, 0.2, 0.3, 0.44, 0.62, 0.85];
/// The share of its radius that has to clear a wall. A shortest way grazes corners, and must not seem blocked.
const SHOULDER: f64 = 0.9;

/// What a tick is worked out from.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub now: i64,
    /// The next tick.
    pub until: i64,
    pub floor: &'a Floor,
    pub tracks: &'a Tracks,
}

#[derive(Default)]
pub(super) struct Survey {
    pub at: Point,
    pub bearing: Bearing,
    /// The speed that it can reach in this tick.
    pub top_speed: f64,
    pub velocity: Point,
    /// Nothing is in its way.
    pub is_clear: bool,
    /// A wall has come between it and the next corner of its way.
    pub is_lost: bool,
    pub has_arrived: bool,
    /// Those that it might touch in this tick, or ask to make way.
    pub near: SmallVec<[Slot; 8]>,
    pub walls: Vec<Segment>,
    /// Those on laid tracks that have to be steered too.
    pub recruits: SmallVec<[Slot; 4]>,
}

/// Another body, as seen from the walker.
#[derive(Clone, Copy)]
struct Other {
    offset: Point,
    velocity: Point,
    /// The distance between centres at which they touch, and the one that the walker would like to keep.
    touching: f64,
    spacing: f64,
    gap: f64,
    is_coming: bool,
    is_standing: bool,
    id: u32,
}

struct Lookout<'a> {
    survey: &'a Survey,
    others: &'a [Other],
    radius: f64,
    velocity: Point,
    /// How far ahead it cares about.
    range: f64,
}

impl Scene<'_> {
    /// The length of the tick, in seconds.
    pub fn span(&self) -> f64 {
        seconds(self.until - self.now)
    }
}

/// How fast a body goes when it is asked to make way.
pub(super) fn shuffling_speed(body: &Body) -> f64 {
    body.walk.as_ref().map_or(SHUFFLING, |walk| walk.errand.gait.speed)
}

impl Crowd {
    pub(super) fn survey(&self, slot: Slot, scene: Scene) -> Survey {
        let body = &self.bodies[slot as usize];
        let (at, velocity) = body.motion(scene.now, scene.tracks);
        let speed = shuffling_speed(body);
        let walls = scene.floor.walls_within(at, body.radius + speed);
        let mut survey = Survey { at, top_speed: speed, walls, ..Survey::default() };
        let walk = body.walk.as_deref().filter(|walk| walk.steering.is_some());
        if let Some(walk) = walk {
            survey.orient(walk, velocity, scene);
        }
        let others = self.look_about(slot, &mut survey, scene);
        let Some(walk) = walk else { return survey };
        survey.has_arrived = survey.is_at_goal(walk, &others, scene);
        if !survey.has_arrived {
            let horizon = survey.top_speed * seconds(NOTICE);
            let range = if survey.bearing.is_last { survey.bearing.distance } else { horizon };
            let (radius, range) = (body.radius, range.min(horizon));
            let lookout = Lookout { survey: &survey, others: &others, radius, velocity, range };
            (survey.velocity, survey.is_clear) = lookout.choose(scene.span());
        }
        survey
    }

    /// Notes those who are near or have to be steered, and gives those that it attends to.
    fn look_about(&self, slot: Slot, survey: &mut Survey, scene: Scene) -> SmallVec<[Other; 24]> {
        let (body, at, direction) =
            (&self.bodies[slot as usize], survey.at, survey.bearing.direction);
        let (speed, span) = (survey.top_speed, scene.span());
        let is_held_up = body.steering().is_some_and(|it| it.insists_until > scene.now);
        let sight = speed * if is_held_up { 1.2 } else { 1.75 * seconds(NOTICE) };
        let close = Bounds::at(at).grown(body.radius + 2.0 * speed * span + 3.0 * COMFORT);
        let ahead = Bounds::at(at + direction * (0.55 * sight)).grown(body.radius + 0.45 * sight);
        let region = if body.walk.is_some() { close.union(ahead) } else { close };
        let mut others: SmallVec<[Other; 24]> = SmallVec::new();
        self.claims.each_meeting(region, |other_slot| {
            let other = &self.bodies[other_slot as usize];
            if other_slot == slot || other.radius == 0.0 {
                return;
            }
            let (there, velocity) = other.motion(scene.now, scene.tracks);
            let (offset, touching) = (there - at, body.radius + other.radius);
            let gap = offset.length() - touching;
            let is_near = gap < (speed + shuffling_speed(other)) * span + COMFORT;
            if is_near {
                survey.near.push(other_slot);
            }
            // Of two who overlap abreast, as when they set off from one spot, the later one lets the other go first.
            let defers = gap < 0.0
                && other.id < body.id
                && other.walk.is_some()
                && offset.dot(direction).abs() < SLACK;
            let offset = if defers { offset + direction * COMFORT } else { offset };
            let is_in_front = offset.dot(direction) > 0.0 && gap < sight;
            if !is_near && !is_in_front {
                return;
            }
            let spacing = touching + (gap / 2.0).min(COMFORT);
            let is_meeting = body.is_meeting(other);
            let is_standing = other.walk.is_none();
            let is_coming = !is_standing && velocity.dot(offset) < 0.0;
            let seen = Other {
                offset,
                velocity,
                touching,
                spacing,
                gap,
                is_coming,
                is_standing,
                id: other.id,
            };
            if other.mover.is_none() && !matches!(other.pace, Pace::Still(_)) {
                let is_foreseen = matches!(other.pace, Pace::OnTrack)
                    && !is_meeting
                    && time_to_meet(offset, direction * speed - velocity, touching)
                        < seconds(NOTICE);
                if is_foreseen
                    || (is_near && self.would_hit(other, at, Point::default(), touching, scene))
                {
                    survey.recruits.push(other_slot);
                }
            }
            if is_in_front && !is_meeting {
                others.push(seen);
            }
        });
        survey.near.sort_unstable_by_key(|&slot| self.bodies[slot as usize].id);
        if others.len() > ATTENTION {
            let nearest = |a: &Other, b: &Other| a.gap.total_cmp(&b.gap).then(a.id.cmp(&b.id));
            others.select_nth_unstable_by(ATTENTION, nearest);
            others.truncate(ATTENTION);
        }
        others
    }
}

impl Survey {
    fn orient(&mut self, walk: &Walk, velocity: Point, scene: Scene) {
        let (at, radius, gait) = (self.at, walk.errand.radius, walk.errand.gait);
        if let Some(rate) = gait.acceleration.filter(|rate| *rate > 0.0) {
            self.top_speed = gait.speed.min(velocity.length() + rate * scene.span());
        }
        let is_open = |bearing: &Bearing| {
            let room = self.room_by_walls(bearing.direction, radius);
            room >= bearing.distance.min(gait.speed)
        };
        let planned = walk.way.bearing(at);
        let shortcut = walk.way.shortcut(at, &walk.errand.aim).filter(|shortcut| {
            is_open(shortcut) && scene.floor.is_leg_clear(at, shortcut.point(at), SHOULDER * radius)
        });
        // The end of a way may be closer to a wall than the walker's radius.
        let is_home = planned.is_last && planned.distance < 2.0 * radius;
        self.is_lost = shortcut.is_none() && !is_home && !is_open(&planned);
        self.bearing = shortcut.unwrap_or(planned);
    }

    /// A point that others are standing on cannot be reached, so it is enough to be beside them.
    fn is_at_goal(&self, walk: &Walk, others: &[Other], scene: Scene) -> bool {
        let (at, end) = (self.at, walk.way.end);
        match &walk.errand.aim {
            _ if at.distance(end) < 1e-6 => true,
            Aim::Inside(area) => area.contains(at),
            Aim::Near(target, reach) => {
                at.distance(*target) <= *reach && !scene.floor.blocks_way(at, *target, scene.now)
            }
            Aim::At(_) => {
                let is_on_it = |other: &Other| (at + other.offset).distance(end) < other.touching;
                let is_beside = |other: &Other| other.is_standing && other.gap < 2.5 * COMFORT;
                self.bearing.is_last && others.iter().any(|it| is_beside(it) && is_on_it(it))
            }
        }
    }

    /// How far it can go in a direction before it touches a wall.
    fn room_by_walls(&self, direction: Point, radius: f64) -> f64 {
        let room = |wall: &Segment| {
            let clearance = SHOULDER * radius.min(wall.distance(self.at));
            let ends =
                [wall.from, wall.to].map(|end| time_to_meet(end - self.at, direction, clearance));
            let normal = wall.span().unit().left();
            let height = (wall.from - self.at).dot(normal);
            let closing = direction.dot(normal) * height.signum();
            let to_face = (height.abs() - clearance) / closing;
            let foot = (self.at + direction * to_face - wall.from).dot(wall.span());
            let is_hit = closing > 0.0
                && to_face >= 0.0
                && (0.0..=wall.span().dot(wall.span())).contains(&foot);
            ends[0].min(ends[1]).min(if is_hit { to_face } else { f64::INFINITY })
        };
        self.walls.iter().map(room).fold(f64::INFINITY, f64::min)
    }
}

impl Lookout<'_> {
    /// The best velocity, and whether that is straight on at full speed.
    fn choose(&self, span: f64) -> (Point, bool) {
        let (bearing, top_speed) = (self.survey.bearing, self.survey.top_speed);
        let (ahead, last_step) = (bearing.direction, self.velocity * (1.0 / top_speed));
        let mut best = (f64::INFINITY, ahead, 0.0);
        for half_turn in HALF_TURNS {
            let scale = 1.0 / (1.0 + half_turn * half_turn);
            let (cosine, sine) = ((1.0 - half_turn * half_turn) * scale, 2.0 * half_turn * scale);
            if sine >= best.0 {
                break;
            }
            for side in [-1.0, 1.0].into_iter().take(if half_turn == 0.0 { 1 } else { 2 }) {
                let heading = ahead * cosine + ahead.left() * (side * sine);
                let room = self.room(heading);
                let share = (room / self.range).min(cosine);
                let shortfall = (1.0 + share * share - 2.0 * share * cosine).max(0.0).sqrt();
                let swerve = (heading.cross(last_step)).abs();
                let cost = shortfall + INERTIA * swerve + RIGHT_HAND_RULE * side.max(0.0);
                if cost < best.0 {
                    best = (cost, heading, room);
                }
            }
        }
        let (_, heading, room) = best;
        let mut speed = top_speed.min(self.following_speed(heading));
        if room < self.range {
            speed = speed.min(room / HEADWAY);
        }
        let is_clear = heading == ahead && speed == top_speed && room >= self.range;
        if bearing.is_last {
            speed = speed.min(bearing.distance / span);
        }
        (heading * speed, is_clear)
    }

    /// How far it would get at full speed on a heading, if the others went on as they are.
    fn room(&self, heading: Point) -> f64 {
        let (speed, bearing) = (self.survey.top_speed, self.survey.bearing);
        let velocity = heading * speed;
        let time_to = |other: &Other| {
            let trust = if other.is_coming { 0.6 } else { 0.0 };
            let ours = velocity + (velocity - self.velocity) * trust;
            time_to_meet(other.offset, ours - other.velocity, other.spacing)
        };
        let by_others = speed * self.others.iter().map(time_to).fold(f64::INFINITY, f64::min);
        // It will have turned by the time that it comes to a wall beyond the corner.
        let by_walls = self.survey.room_by_walls(heading, self.radius);
        let is_beyond =
            heading == bearing.direction && by_walls >= bearing.distance - 2.0 * self.radius;
        if is_beyond { by_others } else { by_others.min(by_walls) }
    }

    /// The speed at which it could still stop if whoever is in front did.
    fn following_speed(&self, heading: Point) -> f64 {
        let speed_behind = |other: &Other| {
            let room = time_to_meet(other.offset, heading, other.touching);
            (room - COMFORT).max(0.0) / HEADWAY + other.velocity.dot(heading).max(0.0) / 2.0
        };
        let ahead = self
            .others
            .iter()
            .filter(|other| other.gap < self.survey.top_speed * HEADWAY + COMFORT);
        ahead.map(speed_behind).fold(f64::INFINITY, f64::min)
    }
}

/// When a point that leaves the origin at `velocity` comes within `distance` of `offset`. One that is already
/// within it does so at once, unless it is drawing away.
pub(super) fn time_to_meet(offset: Point, velocity: Point, distance: f64) -> f64 {
    let closing = offset.dot(velocity);
    let excess = offset.dot(offset) - distance * distance;
    let discriminant = closing * closing - velocity.dot(velocity) * excess;
    if closing <= 0.0 || discriminant <= 0.0 {
        return f64::INFINITY;
    }
    excess.max(0.0) / (closing + discriminant.sqrt())
}
