//! Moving actions: finding the way, and following a target.

use serde::{Deserialize, Serialize};

use crate::analysis::next_sample;
use crate::engine::Exec;
use crate::engine::core::threads::ThreadKey;
use crate::engine::kernel::channels::{Channel, Channels};
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::reasons::{Obstruction, Reason, Stranding};
use crate::ir::{Movement, TableId, Time, Topic, Type, TypeId};
use crate::space::{Aim, Errand, Gait, Gap, Outlook, Point};
use crate::world::{Audience, Author, EntityId, Mind, Outcome, Stamp, Target, Value, Whereabouts};

/// A walk that ends exactly at arm's length has arrived, whatever the rounding.
const REACH_TOLERANCE: f64 = 1e-6;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Walk {
    /// When it next has to be looked at.
    pub next: Option<Time>,
    /// Where its target was last known to be, and as of when.
    pub lead: Option<(Whereabouts, Stamp)>,
    course: Option<Course>,
}

/// What the track was laid down for. When any of it changes, the way is found afresh.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Course {
    errand: Errand,
    walls: u64,
    /// The stamp at which the walker set off. A later one means that it has been moved.
    departure: Stamp,
}

pub(crate) enum Progress {
    Going,
    Arrived,
    Failed(Reason),
}

/// One look at a walk.
struct Walker {
    agent: EntityId,
    speed: f64,
    author: Author,
    destination: Value,
}

impl Exec<'_> {
    pub(crate) fn steer(&mut self, key: ThreadKey, movement: &Movement) -> Outcome<Progress> {
        let Some(activity) = self.activity(key) else { return Ok(Progress::Going) };
        let (mut frame, mut walk) = (activity.frame.clone(), std::mem::take(&mut activity.walk));
        let (agent, destination) = (activity.agent(), frame[movement.to.0 as usize].clone());
        let action = activity.action;
        let mut eval = self.reality(&mut frame).watching();
        let (speed, wake) = (eval.value(&movement.speed)?.number().unwrap_or(0.0), eval.wake);
        match &walk.course {
            None => self.watch_walk(key, agent, movement, &frame),
            // A speed may read how its walker moves, and so change itself without end.
            Some(course) if course.errand.gait.speed != speed => {
                self.lengthen_chain(&self.program.actions[action].name, movement.speed.span)?
            }
            Some(_) => {}
        }
        let sample = movement.sampling.map(|step| next_sample(step, self.world.now()));
        self.wake(Watcher::Walk(key), wake.into_iter().chain(sample).min());
        let walker = Walker { agent, speed, author: self.walk_author(key), destination };
        let progress = self.progress(&walker, &mut walk);
        self.activity(key)
            .into_iter()
            .for_each(|activity| activity.walk = std::mem::take(&mut walk));
        Ok(progress)
    }

    /// Onlookers see a walker for themselves, so only the cast learns from the walk as such.
    fn walk_author(&self, key: ThreadKey) -> Author {
        Author { audience: Audience::Cast, ..self.author(key) }
    }

    fn watch_walk(
        &mut self,
        key: ThreadKey,
        agent: EntityId,
        movement: &Movement,
        frame: &[Value],
    ) {
        let target = frame[movement.to.0 as usize].entity();
        // Each step matters only to one who is looking out for its target.
        let is_sought = target
            .is_some_and(|it| !self.program.is_a(self.world.entities()[it].ty, TypeId::PLACE));
        let topic = if is_sought { Topic::Motion } else { Topic::Footing };
        let mut channels: Channels =
            target.into_iter().chain([agent]).map(|it| Channel::about(topic, it)).collect();
        channels.push(Channel::about(Topic::Footing, agent));
        channels.extend(self.state.walls.has_doors().then_some(Channel::all(Topic::Walls)));
        self.channels(&movement.reads, frame, &mut channels);
        self.watch(Watcher::Walk(key), channels);
    }

    fn progress(&mut self, walker: &Walker, walk: &mut Walk) -> Progress {
        let (world, agent) = (&*self.world, walker.agent);
        let anchor = world.locate(agent, world.stamp()).anchor;
        match walker.destination {
            _ if anchor != agent => self.stuck(walker, Obstruction::Migrated),
            Value::Point(point) => self.head_for(walker, walk, Aim::At(point), None),
            Value::Entity(target) if !world.entities().is_present(target) => {
                Progress::Failed(Reason::Removed(target))
            }
            Value::Entity(place)
                if self.program.is_a(world.entities()[place].ty, TypeId::PLACE) =>
            {
                match world
                    .area(place, world.stamp())
                    .filter(|_| world.whereabouts(agent).point().is_some())
                {
                    Some(area) => self.head_for(walker, walk, Aim::Inside(area.clone()), None),
                    None => {
                        let spot = self.spot_in(agent, place);
                        self.jump_to(walker, walk, spot);
                        Progress::Arrived
                    }
                }
            }
            Value::Entity(target) => self.pursue_target(walker, walk, target),
            _ => self.stuck(walker, Obstruction::NoDestination),
        }
    }

    fn stuck(&self, walker: &Walker, obstruction: Obstruction) -> Progress {
        let destination = self.show().brief(&walker.destination, Type::Destination);
        let mut words = obstruction.words(&self.show().entity(walker.agent), &destination);
        if let Obstruction::Gap(gap) = obstruction {
            words += &format!(": {}", self.gap_words(walker.agent, gap));
        }
        Progress::Failed(Reason::Stranded(Box::new(Stranding {
            words,
            walker: walker.agent,
            destination: walker.destination.clone(),
            stamp: self.world.stamp(),
            obstruction,
        })))
    }

    fn gap_words(&self, walker: EntityId, gap: Gap) -> String {
        let (show, radius) =
            (self.show(), self.world.measure(walker, TableId::RADIUS, self.world.stamp()));
        let widths = [gap.width, 2.0 * radius].map(Value::Number);
        let mut written = widths.each_ref().map(|it| show.brief(it, Type::LENGTH));
        // Rounding must not make the walker seem to fit.
        if written[0] == written[1] {
            written = widths.each_ref().map(|it| show.value(it, Type::LENGTH));
        }
        let ([width, needed], middle) = (written, show.brief(&gap.middle.into(), Type::Point));
        format!("the gap at {middle} is {width} wide, and {} needs {needed}", show.entity(walker))
    }

    /// Going to or from somewhere off the map takes no time.
    fn jump_to(&mut self, walker: &Walker, walk: &mut Walk, whereabouts: Whereabouts) {
        if walk.course.take().is_some() || self.world.whereabouts(walker.agent) != whereabouts {
            self.world.begin_changes();
            self.move_to(walker.agent, whereabouts, walker.author);
        }
    }

    fn pursue_target(&mut self, walker: &Walker, walk: &mut Walk, target: EntityId) -> Progress {
        let (agent, real) = (walker.agent, self.world.locate(target, self.world.stamp()));
        if real.anchor == agent || self.is_within_reach(agent, target) {
            return Progress::Arrived;
        }
        let sighting = self.world.believed_whereabouts(Mind::of(agent), target, self.world.stamp());
        if sighting.whereabouts != Whereabouts::Nowhere
            && walk.lead.is_none_or(|(_, as_of)| sighting.as_of > as_of)
        {
            walk.lead = Some((sighting.whereabouts, sighting.as_of));
        }
        // In a scenario with no places at all, nothing is out of reach.
        let is_off_stage =
            [real.whereabouts, self.world.whereabouts(agent)] == [Whereabouts::Nowhere; 2];
        // Once at the spot, it looks about and sets off again if it sees the target.
        for _ in 0..2 {
            let progress = match walk.lead {
                None if is_off_stage => return Progress::Arrived,
                None => return self.stuck(walker, Obstruction::Unlocated),
                Some((Whereabouts::At(spot), _)) => self.close_in(walker, walk, spot, real.anchor),
                Some((room, _)) => {
                    self.jump_to(walker, walk, room);
                    Progress::Arrived
                }
            };
            let is_there = walk.lead.is_some_and(|(spot, _)| spot == real.whereabouts);
            match progress {
                Progress::Arrived if is_there || self.is_within_reach(agent, target) => {
                    return progress;
                }
                Progress::Arrived
                    if self.world.is_visible(agent, Target::Entity(target), self.world.stamp()) =>
                {
                    walk.lead = Some((real.whereabouts, self.world.stamp()));
                }
                Progress::Arrived => break,
                Progress::Going
                    if !is_there || self.world.moves_after(real.anchor, self.world.now()) =>
                {
                    let reach = self.world.arms_length(agent, target);
                    let meeting = self
                        .world
                        .next_within(agent, real.anchor, reach)
                        .filter(|time| *time > self.world.now());
                    walk.next =
                        [walk.next, meeting, self.world.next_look(agent, Target::Entity(target))]
                            .into_iter()
                            .flatten()
                            .min();
                    return progress;
                }
                _ => return progress,
            }
        }
        self.stuck(walker, Obstruction::NotFound)
    }

    /// Stopping at arm's length from where a runner was would never catch it, so a chaser aims closer.
    fn close_in(
        &mut self,
        walker: &Walker,
        walk: &mut Walk,
        spot: Point,
        target: EntityId,
    ) -> Progress {
        let reach = self.world.arms_length(walker.agent, target);
        let quarry = self.world.entities()[target].is_agent.then_some(target.0);
        if self.world.moves_after(target, self.world.now()) {
            let progress = self.head_for(walker, walk, Aim::Near(spot, reach / 4.0), quarry);
            if !matches!(progress, Progress::Failed(_)) {
                return progress;
            }
        }
        self.head_for(walker, walk, Aim::Near(spot, reach), quarry)
    }

    pub(crate) fn is_within_reach(&self, agent: EntityId, target: EntityId) -> bool {
        let (world, target) = (&*self.world, self.world.locate(target, self.world.stamp()));
        // Time has whole milliseconds, so nothing can be caught more closely than it moves in one or two.
        let slack = REACH_TOLERANCE + 0.002 * world.tracks().speed(target.anchor.0, world.now());
        match (world.whereabouts(agent), target.whereabouts) {
            (Whereabouts::At(here), Whereabouts::At(there)) => {
                here.distance(there) <= world.arms_length(agent, target.anchor) + slack
                    && !world.floor().blocks_way(here, there, world.now())
            }
            (here, there) => here == there && matches!(here, Whereabouts::Room(_)),
        }
    }

    fn head_for(
        &mut self,
        walker: &Walker,
        walk: &mut Walk,
        aim: Aim,
        quarry: Option<u32>,
    ) -> Progress {
        let (agent, now) = (walker.agent, self.world.now());
        let location = self.world.locate(agent, self.world.stamp());
        let Whereabouts::At(here) = location.whereabouts else {
            let spot = match &aim {
                Aim::At(point) | Aim::Near(point, _) => *point,
                Aim::Inside(area) => area.centre(),
            };
            self.jump_to(walker, walk, Whereabouts::At(spot));
            return Progress::Arrived;
        };
        let measure = |table| self.world.measure(agent, table, self.world.stamp());
        let gait = Gait {
            speed: walker.speed,
            acceleration: self
                .world
                .attribute(agent, TableId::ACCELERATION, self.world.stamp())
                .number(),
            turn_radius: measure(TableId::TURN_RADIUS),
        };
        let errand = Errand { aim, gait, radius: measure(TableId::RADIUS), quarry };
        let course = Course { errand, walls: self.state.walls.changes, departure: location.since };
        let is_laid =
            walk.course.as_ref() == Some(&course) && self.world.crowd().outlook(agent.0).is_some();
        if !is_laid && let Some(end) = self.set_off(walker, walk, here, course) {
            return end;
        }
        walk.next = None;
        match self.world.crowd().outlook(agent.0) {
            Some(Outlook::ArrivesAt(time)) if time > now => walk.next = Some(time),
            Some(Outlook::Steered) => {}
            Some(Outlook::Stuck) => {
                return self.stuck(walker, Obstruction::Crowd);
            }
            _ => return Progress::Arrived,
        }
        Progress::Going
    }

    /// Finds the way and lays it down. If there is nothing to walk, it says how the walk ends.
    fn set_off(
        &mut self,
        walker: &Walker,
        walk: &mut Walk,
        here: Point,
        mut course: Course,
    ) -> Option<Progress> {
        let (agent, errand) = (walker.agent, course.errand.clone());
        let Some(route) = self.world.floor().route(here, &errand.aim.goal(), errand.radius) else {
            let gap = self.world.floor().gap_in_the_way(here, &errand.aim.goal(), errand.radius);
            return Some(self.stuck(walker, gap.map_or(Obstruction::NoWay, Obstruction::Gap)));
        };
        if route.length() <= 0.0 {
            return Some(Progress::Arrived);
        }
        if walker.speed <= 0.0 {
            return Some(self.stuck(walker, Obstruction::NoSpeed));
        }
        if walk.course.as_ref().is_none_or(|last| last.departure != course.departure) {
            course.departure = self.world.begin_walk(agent, here, walker.author);
        }
        walk.course = Some(course);
        self.world.lay_walk(agent, errand, &route);
        self.signal_motion(agent, walker.author.cause);
        None
    }

    /// Stops a walker where it is.
    pub(crate) fn halt(&mut self, key: ThreadKey) {
        let Some(activity) = self.activity(key) else { return };
        activity.walk.next = None;
        let (agent, Some(_)) = (activity.agent(), activity.walk.course.take()) else { return };
        let (location, author) =
            (self.world.locate(agent, self.world.stamp()), self.walk_author(key));
        if location.anchor == agent && location.whereabouts.point().is_some() {
            self.world.end_walk(agent, author);
            self.signal_motion(agent, author.cause);
        }
    }
}
