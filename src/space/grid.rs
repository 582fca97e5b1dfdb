//! An index of boxes that move often: a hierarchy of loose grids.
//!
//! A box lies in one cell, by its centre, of the finest grid whose cells are as wide as it is. Moving it costs a
//! look-up or two, whatever the size of the floor.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Point;
use super::bounds::Bounds;
use super::occupancy::{Cell, Occupancy};

/// The width of the finest cells, in metres.
const FINEST: f64 = 4.0;
/// How much wider each grid's cells are than the last one's.
const COARSENING: f64 = 4.0;
/// The cells of the last grid are wider than any floor.
const LEVELS: usize = 14;

/// A query looks at up to this many cells one by one.
const MANY_CELLS: usize = 144;

/// Numbered boxes. Queries give them in no particular order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Grid {
    levels: Vec<Level>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Level {
    cells: FxHashMap<Cell, Vec<(u32, Bounds)>>,
    /// The furthest that any of its boxes has reached from its centre.
    overhang: f64,
    /// Which cells are in use. It is kept from the first wide query on.
    #[serde(skip)]
    occupancy: OnceLock<Occupancy>,
}

/// Where a box belongs.
#[derive(PartialEq)]
struct Address {
    level: usize,
    cell: Cell,
}

impl Grid {
    /// Adds, moves or removes a box. `before` has to be what was last stored under that number.
    pub fn replace(&mut self, id: u32, before: Option<Bounds>, after: Option<Bounds>) {
        let (from, to) = (before.map(address), after.map(address));
        let stays = from == to;
        if let Some(Address { level, cell }) = from
            && let Some(level) = self.levels.get_mut(level)
            && let Some(boxes) = level.cells.get_mut(&cell)
        {
            if let Some(position) = boxes.iter().position(|entry| entry.0 == id) {
                boxes.swap_remove(position);
            }
            if boxes.is_empty() && !stays {
                level.cells.remove(&cell);
                level.occupancy.get_mut().into_iter().for_each(|it| it.remove(cell));
            }
        }
        let (Some(bounds), Some(Address { level, cell })) = (after, to) else { return };
        if self.levels.len() <= level {
            self.levels.resize_with(level + 1, Level::default);
        }
        let level = &mut self.levels[level];
        level.overhang = level.overhang.max(width_of(bounds) / 2.0 + super::SLACK);
        level.cells.entry(cell).or_default().push((id, bounds));
        if !stays && let Some(occupancy) = level.occupancy.get_mut() {
            occupancy.add(cell);
        }
    }

    /// Visits each box that meets the region.
    pub fn each_meeting(&self, region: Bounds, mut visit: impl FnMut(u32)) {
        let mut scan = |boxes: &Vec<(u32, Bounds)>| {
            boxes.iter().filter(|entry| entry.1.meets(region)).for_each(|entry| visit(entry.0));
        };
        let mut width = FINEST;
        for level in &self.levels {
            let centres = region.grown(level.overhang);
            let (low, high) = (cell_of(centres.low, width), cell_of(centres.high, width));
            width *= COARSENING;
            let across = |low: i32, high: i32| f64::from(high) - f64::from(low) + 1.0;
            let count = across(low.0, high.0) * across(low.1, high.1);
            if count > MANY_CELLS as f64 && level.cells.len() > MANY_CELLS {
                let mut visit = |cell| level.cells.get(&cell).into_iter().for_each(&mut scan);
                level.occupancy().each_between([low, high], &mut visit);
                continue;
            }
            if count > level.cells.len() as f64 {
                let is_near =
                    |&(x, y): &Cell| (low.0..=high.0).contains(&x) && (low.1..=high.1).contains(&y);
                let near = level.cells.iter().filter(|(cell, _)| is_near(cell));
                near.for_each(|(_, boxes)| scan(boxes));
                continue;
            }
            for x in low.0..=high.0 {
                (low.1..=high.1).filter_map(|y| level.cells.get(&(x, y))).for_each(&mut scan);
            }
        }
    }
}

impl Level {
    fn occupancy(&self) -> &Occupancy {
        self.occupancy.get_or_init(|| {
            let mut occupancy = Occupancy::default();
            self.cells.keys().for_each(|&cell| occupancy.add(cell));
            occupancy
        })
    }
}

fn width_of(bounds: Bounds) -> f64 {
    let size = bounds.high - bounds.low;
    size.x.max(size.y)
}

fn address(bounds: Bounds) -> Address {
    let (mut level, mut width) = (0, FINEST);
    while width < width_of(bounds) && level + 1 < LEVELS {
        (level, width) = (level + 1, width * COARSENING);
    }
    Address { level, cell: cell_of((bounds.low + bounds.high) * 0.5, width) }
}

fn cell_of(point: Point, width: f64) -> Cell {
    // The offset makes truncation round down, which is quicker than `floor`.
    const OFFSET: f64 = (1 << 30) as f64;
    ((point.x / width + OFFSET) as i32, (point.y / width + OFFSET) as i32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::stream::{Stream, for_seeds};

    fn random_box(stream: &mut Stream) -> Bounds {
        let size = stream.pick(&[0.0, 0.5, 3.0, 4.0, 20.0, 500.0]);
        let corner = stream.grid_point(200.0) - Point::new(100.0, 100.0);
        Bounds { low: corner, high: corner + stream.point(size) }
    }

    #[test]
    fn a_wide_query_of_a_sparse_grid_finds_what_a_scan_finds() {
        for_seeds(5, |stream| {
            let (mut grid, mut boxes) = (Grid::default(), vec![None; 400]);
            for _ in 0..1_500 {
                let (id, extent) = (stream.below(400) as usize, stream.pick(&[300.0, 1e4, 2e7]));
                let spot = stream.point(extent) - Point::new(extent, extent) * 0.5;
                let after = stream.chance(0.9).then_some(Bounds::at(spot));
                grid.replace(id as u32, std::mem::replace(&mut boxes[id], after), after);

                let region = Bounds::at(spot).grown(stream.pick(&[30.0, 900.0, 1e6, 1e13]));
                let mut found = Vec::new();
                grid.each_meeting(region, |id| found.push(id as usize));
                found.sort_unstable();
                let meets = |id: &usize| boxes[*id].is_some_and(|it: Bounds| it.meets(region));
                assert_eq!(found, (0..400).filter(meets).collect::<Vec<_>>());
            }
            assert!(grid.levels[0].occupancy.get().is_some());
        });
    }

    #[test]
    fn finds_what_a_scan_finds() {
        for_seeds(20, |stream| {
            let (mut grid, mut boxes) = (Grid::default(), vec![None; 300]);
            for _ in 0..1_500 {
                let (id, after) = (stream.below(300) as usize, random_box(stream));
                let after = stream.chance(0.9).then_some(after);
                grid.replace(id as u32, std::mem::replace(&mut boxes[id], after), after);

                let (region, mut found) = (random_box(stream), Vec::new());
                grid.each_meeting(region, |id| found.push(id as usize));
                found.sort_unstable();
                let meets = |id: &usize| boxes[*id].is_some_and(|it: Bounds| it.meets(region));
                assert_eq!(found, (0..300).filter(meets).collect::<Vec<_>>());
            }
        });
    }
}
