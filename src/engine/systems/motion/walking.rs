//! Moving actions: finding the way, and following a target.

use crate::analysis::next_sample;
use crate::engine::kernel::channels::{Channel, Channels};
use crate::engine::kernel::keys::ThreadKey;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::activity::{Course, Walk};
use crate::engine::model::reasons::{Obstruction, Reason, Stranding};
use crate::engine::systems::Engine;
use crate::ir::{Movement, TableId, Topic, Type, TypeId};
use crate::space::{Aim, Errand, Gait, Gap, Outlook, Point};
use crate::world::{Audience, Author, EntityId, Mind, Outcome, Target, Value, Whereabouts};

/// A walk that ends exactly at arm's length has arrived, whatever the rounding.
const REACH_TOLERANCE: f64 = 1e-6;

pub(crate) enum Progress {
    Going,
    Arrived,
    Failed(Reason),
}

/// The inputs to one review of a walk.
struct Walker {
    agent: EntityId,
    speed: f64,
    author: Author,
    destination: Value,
}

pub(super) fn steer(engine: &mut Engine, key: ThreadKey, movement: &Movement) -> Outcome<Progress> {
    let Some(activity) = engine.activity(key) else { return Ok(Progress::Going) };
    let (mut frame, mut walk) = (activity.frame.clone(), std::mem::take(&mut activity.walk));
    let (agent, destination) = (activity.agent(), frame[movement.to.0 as usize].clone());
    let action = activity.action;
    let mut eval = engine.reality(&mut frame).watching();
    let (speed, wake) = (eval.value(&movement.speed)?.number().unwrap_or(0.0), eval.wake);
    match &walk.course {
        None => watch_walk(engine, key, agent, movement, &frame),
        // A speed may read how its walker moves, and so change itself without end.
        Some(course) if course.errand.gait.speed != speed => {
            engine.lengthen_chain(&engine.program.actions[action].name, movement.speed.span)?
        }
        Some(_) => {}
    }
    let sample = movement.sampling.map(|step| next_sample(step, engine.world.now()));
    engine.schedule_recheck(Watcher::Walk(key), wake.into_iter().chain(sample).min());
    let walker = Walker { agent, speed, author: walk_author(engine, key), destination };
    let progress = progress(engine, &walker, &mut walk);
    engine.activity(key).into_iter().for_each(|activity| activity.walk = std::mem::take(&mut walk));
    Ok(progress)
}

/// Onlookers see a walker for themselves, so only the cast is told of the walk's changes of position.
fn walk_author(engine: &Engine, key: ThreadKey) -> Author {
    Author { audience: Audience::Cast, ..engine.author(key) }
}

fn watch_walk(
    engine: &mut Engine,
    key: ThreadKey,
    agent: EntityId,
    movement: &Movement,
    frame: &[Value],
) {
    let target = frame[movement.to.0 as usize].entity();
    // Every change of track matters only to a walker who is looking out for its target.
    let is_sought = target
        .is_some_and(|it| !engine.program.is_a(engine.world.entities()[it].ty, TypeId::PLACE));
    let topic = if is_sought { Topic::Motion } else { Topic::Footing };
    let mut channels: Channels =
        target.into_iter().chain([agent]).map(|it| Channel::about(topic, it)).collect();
    channels.push(Channel::about(Topic::Footing, agent));
    channels.extend(engine.state.kernel.subscriptions.door_channel());
    engine.channels(&movement.reads, frame, &mut channels);
    engine.watch(Watcher::Walk(key), channels);
}

fn progress(engine: &mut Engine, walker: &Walker, walk: &mut Walk) -> Progress {
    let (world, agent) = (&*engine.world, walker.agent);
    let anchor = world.locate(agent, world.stamp()).anchor;
    match walker.destination {
        _ if anchor != agent => stuck(engine, walker, Obstruction::Carried),
        Value::Point(point) => head_for(engine, walker, walk, Aim::At(point), None),
        Value::Entity(target) if !world.entities().is_present(target) => {
            // One who has not missed it yet goes to look.
            let is_place = engine.program.is_a(world.entities()[target].ty, TypeId::PLACE);
            if !is_place && crate::world::is_there_for(world, Some(agent), target) {
                return pursue_target(engine, walker, walk, target);
            }
            Progress::Failed(Reason::Removed(target))
        }
        Value::Entity(place) if engine.program.is_a(world.entities()[place].ty, TypeId::PLACE) => {
            match world
                .area(place, world.stamp())
                .filter(|_| world.whereabouts(agent).point().is_some())
            {
                Some(area) => head_for(engine, walker, walk, Aim::Inside(area.clone()), None),
                None => {
                    let spot = engine.writer().spot_in(agent, place);
                    jump_to(engine, walker, walk, spot);
                    Progress::Arrived
                }
            }
        }
        Value::Entity(target) => pursue_target(engine, walker, walk, target),
        _ => stuck(engine, walker, Obstruction::NoDestination),
    }
}

fn stuck(engine: &Engine, walker: &Walker, obstruction: Obstruction) -> Progress {
    let destination = engine.show().brief(&walker.destination, Type::Destination);
    let mut words = obstruction.words(&engine.show().entity(walker.agent), &destination);
    if let Obstruction::Gap(gap) = obstruction {
        words += &format!(": {}", gap_words(engine, walker.agent, gap));
    }
    Progress::Failed(Reason::Stranded(Box::new(Stranding {
        words,
        walker: walker.agent,
        destination: walker.destination.clone(),
        stamp: engine.world.stamp(),
        obstruction,
    })))
}

fn gap_words(engine: &Engine, walker: EntityId, gap: Gap) -> String {
    let (show, radius) =
        (engine.show(), engine.world.measure(walker, TableId::RADIUS, engine.world.stamp()));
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
fn jump_to(engine: &mut Engine, walker: &Walker, walk: &mut Walk, whereabouts: Whereabouts) {
    if walk.course.take().is_some() || engine.world.whereabouts(walker.agent) != whereabouts {
        engine.world.begin_changes();
        engine.writer().move_to(walker.agent, whereabouts, walker.author);
    }
}

fn pursue_target(
    engine: &mut Engine,
    walker: &Walker,
    walk: &mut Walk,
    target: EntityId,
) -> Progress {
    let (agent, real) = (walker.agent, engine.world.locate(target, engine.world.stamp()));
    if real.anchor == agent || is_within_reach(engine, agent, target) {
        return Progress::Arrived;
    }
    let sighting = engine.world.believed_whereabouts(Mind::of(agent), target, engine.world.stamp());
    if sighting.whereabouts != Whereabouts::Nowhere
        && walk.last_seen.is_none_or(|(_, as_of)| sighting.as_of > as_of)
    {
        walk.last_seen = Some((sighting.whereabouts, sighting.as_of));
    }
    // In a scenario with no places at all, nothing is out of reach.
    let is_off_stage =
        [real.whereabouts, engine.world.whereabouts(agent)] == [Whereabouts::Nowhere; 2];
    // At the target's last known spot, the walker looks about, and sets off once more if it sees the target.
    for _ in 0..2 {
        let progress = match walk.last_seen {
            None if is_off_stage => return Progress::Arrived,
            None => return stuck(engine, walker, Obstruction::Unlocated),
            Some((Whereabouts::At(spot), _)) => close_in(engine, walker, walk, spot, real.anchor),
            Some((room, _)) => {
                jump_to(engine, walker, walk, room);
                Progress::Arrived
            }
        };
        let is_there = walk.last_seen.is_some_and(|(spot, _)| spot == real.whereabouts);
        match progress {
            Progress::Arrived if is_there || is_within_reach(engine, agent, target) => {
                return progress;
            }
            Progress::Arrived
                if engine.world.is_visible(agent, Target::Entity(target), engine.world.stamp()) =>
            {
                walk.last_seen = Some((real.whereabouts, engine.world.stamp()));
            }
            Progress::Arrived => break,
            Progress::Going
                if !is_there || engine.world.moves_after(real.anchor, engine.world.now()) =>
            {
                let reach = engine.world.arms_length(agent, target);
                let meeting = engine
                    .world
                    .next_within(agent, real.anchor, reach)
                    .filter(|time| *time > engine.world.now());
                walk.next =
                    [walk.next, meeting, engine.world.next_look(agent, Target::Entity(target))]
                        .into_iter()
                        .flatten()
                        .min();
                return progress;
            }
            _ => return progress,
        }
    }
    stuck(engine, walker, Obstruction::NotFound)
}

/// Stopping at arm's length from where a runner was would never catch it, so a chaser aims closer.
fn close_in(
    engine: &mut Engine,
    walker: &Walker,
    walk: &mut Walk,
    spot: Point,
    target: EntityId,
) -> Progress {
    let reach = engine.world.arms_length(walker.agent, target);
    let quarry = engine.world.entities()[target].is_agent.then_some(target.0);
    if engine.world.moves_after(target, engine.world.now()) {
        let progress = head_for(engine, walker, walk, Aim::Near(spot, reach / 4.0), quarry);
        if !matches!(progress, Progress::Failed(_)) {
            return progress;
        }
    }
    head_for(engine, walker, walk, Aim::Near(spot, reach), quarry)
}

pub(super) fn is_within_reach(engine: &Engine, agent: EntityId, target: EntityId) -> bool {
    let (world, target) = (&*engine.world, engine.world.locate(target, engine.world.stamp()));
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
    engine: &mut Engine,
    walker: &Walker,
    walk: &mut Walk,
    aim: Aim,
    quarry: Option<u32>,
) -> Progress {
    let (agent, now) = (walker.agent, engine.world.now());
    let location = engine.world.locate(agent, engine.world.stamp());
    let Whereabouts::At(here) = location.whereabouts else {
        let spot = match &aim {
            Aim::At(point) | Aim::Near(point, _) => *point,
            Aim::Inside(area) => area.centre(),
        };
        jump_to(engine, walker, walk, Whereabouts::At(spot));
        return Progress::Arrived;
    };
    let measure = |table| engine.world.measure(agent, table, engine.world.stamp());
    let gait = Gait {
        speed: walker.speed,
        acceleration: engine
            .world
            .attribute(agent, TableId::ACCELERATION, engine.world.stamp())
            .number(),
        turn_radius: measure(TableId::TURN_RADIUS),
    };
    let errand = Errand { aim, gait, radius: measure(TableId::RADIUS), quarry };
    let course =
        Course { errand, walls: engine.systems.doors.changes(), departure: location.since };
    let is_laid =
        walk.course.as_ref() == Some(&course) && engine.world.crowd().outlook(agent.0).is_some();
    if !is_laid && let Some(end) = set_off(engine, walker, walk, here, course) {
        return end;
    }
    walk.next = None;
    match engine.world.crowd().outlook(agent.0) {
        Some(Outlook::ArrivesAt(time)) if time > now => walk.next = Some(time),
        Some(Outlook::Steered) => {}
        Some(Outlook::Stuck) => {
            return stuck(engine, walker, Obstruction::Crowd);
        }
        _ => return Progress::Arrived,
    }
    Progress::Going
}

/// Finds a route, and adds it to the agent's track. If there is nothing to walk, it says how the walk ends.
fn set_off(
    engine: &mut Engine,
    walker: &Walker,
    walk: &mut Walk,
    here: Point,
    mut course: Course,
) -> Option<Progress> {
    let (agent, errand) = (walker.agent, course.errand.clone());
    let Some(route) = engine.world.floor().route(here, &errand.aim.goal(), errand.radius) else {
        let gap = engine.world.floor().gap_in_the_way(here, &errand.aim.goal(), errand.radius);
        return Some(stuck(engine, walker, gap.map_or(Obstruction::NoWay, Obstruction::Gap)));
    };
    if route.length() <= 0.0 {
        return Some(Progress::Arrived);
    }
    if walker.speed <= 0.0 {
        return Some(stuck(engine, walker, Obstruction::NoSpeed));
    }
    if walk.course.as_ref().is_none_or(|last| last.departure != course.departure) {
        course.departure = engine.world.begin_walk(agent, here, walker.author);
    }
    walk.course = Some(course);
    engine.world.lay_walk(agent, errand, &route);
    engine.writer().signal_motion(agent, walker.author.cause);
    None
}

/// Stops a walker where it is.
pub(super) fn halt(engine: &mut Engine, key: ThreadKey) {
    let Some(activity) = engine.activity(key) else { return };
    activity.walk.next = None;
    let (agent, Some(_)) = (activity.agent(), activity.walk.course.take()) else { return };
    let (location, author) =
        (engine.world.locate(agent, engine.world.stamp()), walk_author(engine, key));
    if location.anchor == agent && location.whereabouts.point().is_some() {
        engine.world.end_walk(agent, author);
        engine.writer().signal_motion(agent, author.cause);
    }
}
