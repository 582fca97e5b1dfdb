//! Lays occurrences out along time, a lane for each agent, for the player and the timing diagram.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::scene::{Entity, Occurrence};
use crate::ir::Time;

#[derive(Debug, Default, Serialize)]
pub(super) struct Lane {
    /// The lane with no agent has what is in nobody's queue, such as phenomena and nets.
    pub agent: Option<usize>,
    pub bars: Vec<Bar>,
    /// The bars' rows come first, and then those of the agent's acts.
    pub rows: usize,
}

#[derive(Debug, Serialize)]
pub(super) struct Bar {
    pub occurrence: usize,
    pub from: Time,
    pub until: Time,
    pub row: usize,
}

/// Also gives each act its row. What never ended lasts until `end`.
pub(super) fn lay_out(entities: &mut [Entity], occurrences: &[Occurrence], end: Time) -> Vec<Lane> {
    let mut bars: Vec<Vec<Bar>> = entities.iter().map(|_| Vec::new()).collect();
    let mut nobodys = Vec::new();
    for (number, occurrence) in occurrences.iter().enumerate() {
        let over = occurrence.ending().map_or(end, |ending| ending.from);
        let bar = |from, until| Bar { occurrence: number, from, until, row: 0 };
        for &(agent, joined, left) in &occurrence.cast {
            bars[agent].push(bar(joined, left.unwrap_or(over)));
        }
        if occurrence.cast.is_empty() {
            nobodys.push(bar(occurrence.requested(), over));
        }
    }

    let mut lanes = Vec::new();
    for (agent, (entity, bars)) in entities.iter_mut().zip(bars).enumerate() {
        if entity.figure.is_none() {
            continue;
        }
        let mut lane = stack(Some(agent), bars, occurrences);
        let mut rows = Rows::default();
        for act in &mut entity.acts {
            act.row = lane.rows + rows.take(0, act.from, act.until);
        }
        lane.rows += rows.free_from.len();
        lanes.push(lane);
    }
    if !nobodys.is_empty() {
        lanes.push(stack(None, nobodys, occurrences));
    }
    lanes
}

/// Puts each bar in the highest row that has room, below that of the event above it.
fn stack(agent: Option<usize>, mut bars: Vec<Bar>, occurrences: &[Occurrence]) -> Lane {
    bars.sort_by_key(|bar| (bar.from, bar.occurrence));
    let mut rows = Rows::default();
    let mut row_of = FxHashMap::default();
    for bar in &mut bars {
        let parent_row = occurrences[bar.occurrence].parent.and_then(|parent| row_of.get(&parent));
        bar.row = rows.take(parent_row.map_or(0, |row| row + 1), bar.from, bar.until);
        row_of.insert(bar.occurrence, bar.row);
    }
    Lane { agent, bars, rows: rows.free_from.len().max(1) }
}

#[derive(Default)]
struct Rows {
    free_from: Vec<Time>,
}

impl Rows {
    /// A lane grows no taller than this. Further bars share its last row.
    const MOST: usize = 24;

    fn take(&mut self, highest: usize, from: Time, until: Time) -> usize {
        let has_room = |row: &usize| self.free_from.get(*row).is_none_or(|&free| free <= from);
        let row = (highest..Rows::MOST).find(has_room).unwrap_or(Rows::MOST - 1);
        if row >= self.free_from.len() {
            self.free_from.resize(row + 1, Time::MIN);
        }
        self.free_from[row] = self.free_from[row].max(until);
        row
    }
}
