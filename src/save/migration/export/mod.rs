//! Writes a run in its portable form. Nothing in that depends on the order of a hash table.

mod past;
mod plans;
mod present;
mod supplement;

use rustc_hash::FxHashMap;

use super::names::Names;
use crate::engine::Run;
use crate::engine::core::state::SavedState;
use crate::engine::kernel::SavedKernel;
use crate::engine::kernel::scheduler::{Scheduler, Timer};
use crate::engine::model::failures::Failures;
use crate::engine::model::lives::Lives;
use crate::engine::model::reasons::Reason;
use crate::engine::model::threads::Threads;
use crate::engine::part::Part;
use crate::engine::resources::SavedResources;
use crate::engine::resources::bookings::Bookings;
use crate::engine::resources::lines::Line;
use crate::engine::systems::SavedSystems;
use crate::engine::tracing::wording::Wording;
use crate::ir::{IdVec, MeasureId, Program};
use crate::save::portable as saved;
use crate::space::Point;
use crate::trace::Outline;
use crate::world::{Audience, Author, Cause, EntityId, Stamp, StreamPositions, Value, World};

struct Exporter<'a> {
    program: &'a Program,
    world: &'a World,
    wording: Wording<'a>,
    names: Names<'a>,
    scheduler: &'a Scheduler,
    streams: &'a StreamPositions,
    bookings: &'a Bookings,
    lines: &'a FxHashMap<EntityId, Line>,
    lives: &'a Lives,
    threads: &'a Threads,
    failures: &'a Failures,
    measurements: &'a IdVec<MeasureId, Vec<f64>>,
    outline: &'a Outline,
    /// Every field has to be read, or the compiler warns of a system that saves leave out.
    systems: SavedSystems<'a>,
    /// Each timer, by its serial number.
    timers: FxHashMap<u64, saved::Timer>,
}

pub(crate) fn snapshot(
    run: &Run,
    program: &Program,
) -> (saved::Snapshot, crate::save::supplement::Supplement) {
    let (world, exporter) = (&run.world, Exporter::new(run, program));
    let snapshot = saved::Snapshot {
        seed: world.seed(),
        now: stamp(world.stamp()),
        horizon: run.settings.horizon,
        past: exporter.past(),
        present: exporter.present(),
    };
    (snapshot, exporter.supplement())
}

impl<'a> Exporter<'a> {
    /// The patterns name every part, so that a new one does not compile until it has its place here.
    fn new(run: &'a Run, program: &'a Program) -> Exporter<'a> {
        let SavedState {
            kernel,
            resources,
            lives,
            threads,
            attempts: (),
            failures,
            measurements,
            journal: (),
            layout: outline,
            defaults: (),
        } = run.state.saved();
        let SavedKernel { scheduler, subscriptions: (), limits: (), streams, memory: () } = kernel;
        let SavedResources {
            holds: (),
            parking: (),
            pools: (),
            reservations: (),
            bookings,
            lines,
            new_waits: (),
        } = resources;
        let timers =
            scheduler.timers().map(|(_, order, time)| (order, saved::Timer { time, order }));
        Exporter {
            program,
            world: &run.world,
            wording: run.state.wording(run.show(program)),
            names: Names::of(program),
            scheduler,
            streams,
            bookings,
            lines,
            lives,
            threads,
            failures,
            measurements,
            outline,
            systems: run.systems.saved(),
            timers: timers.collect(),
        }
    }
    fn timer(&self, serial: u64) -> Option<saved::Timer> {
        self.timers.get(&serial).copied()
    }

    /// The timers of one kind, by whose they are.
    fn timers_by<Owner: Eq + std::hash::Hash>(
        &self,
        owner: impl Fn(&Timer) -> Option<Owner>,
    ) -> FxHashMap<Owner, saved::Timer> {
        let timers = self.scheduler.timers();
        timers.filter_map(|(timer, serial, _)| owner(timer).zip(self.timer(serial))).collect()
    }

    fn words(&self, reason: &Reason) -> String {
        self.wording.of(reason)
    }
}

fn stamp(stamp: Stamp) -> saved::Stamp {
    saved::Stamp(stamp.time(), stamp.count())
}

/// `None` for what has not happened.
fn stamp_if_any(at: Stamp) -> Option<saved::Stamp> {
    (at != Stamp::NEVER).then(|| stamp(at))
}

fn point(point: Point) -> saved::Point {
    [point.x, point.y]
}

fn points(points: &[Point]) -> Vec<saved::Point> {
    points.iter().copied().map(point).collect()
}

fn number(entity: EntityId) -> saved::EntityNumber {
    entity.0
}

fn value(value: &Value) -> saved::Value {
    let item = |item: &Value| match *item {
        Value::Entity(entity) => saved::Item::Entity(entity.0),
        Value::Int(member) => saved::Item::Member(member),
        _ => saved::Item::None,
    };
    match value {
        Value::None => saved::Value::None,
        Value::Bool(truth) => saved::Value::Bool(*truth),
        Value::Int(whole) => saved::Value::Int(*whole),
        Value::Number(real) => saved::Value::Number(*real),
        Value::Text(text) => saved::Value::Text(text.to_string()),
        Value::Point(at) => saved::Value::Point(point(*at)),
        Value::Area(area) => match *area.corners() {
            [low, _, high, _] if area.is_rect() => saved::Value::Rect(point(low), point(high)),
            _ => saved::Value::Rings(area.rings().map(points).collect()),
        },
        Value::Entity(entity) => saved::Value::Entity(entity.0),
        Value::List(items) => saved::Value::List(items.iter().map(item).collect()),
    }
}

fn values(all: &[Value]) -> Vec<saved::Value> {
    all.iter().map(value).collect()
}

fn cause(cause: Cause) -> saved::Cause {
    match cause {
        Cause::Given => saved::Cause::Given,
        Cause::Occurrence(id) => saved::Cause::Occurrence(id.0),
        Cause::Relay(relay) => saved::Cause::Joint(relay),
    }
}

fn author(author: Author) -> saved::Author {
    let audience = match author.audience {
        Audience::Nobody => saved::Audience::Nobody,
        Audience::Cast => saved::Audience::Cast,
        Audience::Onlookers => saved::Audience::Onlookers,
    };
    saved::Author(cause(author.cause), audience)
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items
}
