//! `--stats`: the size of a run, and its cost.

use std::time::Duration;

use crate::ir::{TypeId, write_duration};
use crate::world::World;

pub(super) fn report(world: &World, elapsed: Duration) -> String {
    let (entities, seconds) = (world.entities().ever(TypeId::ENTITY), elapsed.as_secs_f64());
    let pieces: usize = entities.iter().map(|id| world.tracks().pieces(id.0).count()).sum();
    let requests = world.occurrences().count();
    let pace = world.now() as f64 / 1_000.0 / seconds.max(1e-6);
    let rows = [
        ("simulated", Some(write_duration(world.now()))),
        ("took", Some(format!("{seconds:.3}s, {pace:.1} times real time"))),
        ("entities", Some(format!("{} at the end", world.entities().present_count()))),
        ("occurrences", Some(requests.to_string())),
        ("track pieces", Some(format!("{pieces} kept"))),
        ("peak memory", peak_kilobytes().map(|size| format!("{:.1} MB", size / 1_024.0))),
    ];
    let line = |(name, figure): (_, Option<String>)| Some(format!("{name:<14}{}\n", figure?));
    rows.into_iter().filter_map(line).collect()
}

/// Only Linux tells this without a system call.
fn peak_kilobytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let figure = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    figure.split_whitespace().next()?.parse().ok()
}
