//! An index of what lies on the map and does not walk.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::bounds::Bounds;
use super::grid::Grid;
use super::{Area, Point};

/// A box to search.
#[derive(Clone, Copy)]
pub(crate) struct Region(pub(super) Bounds);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Fixtures {
    /// One for each kind of thing, so that a search for desks does not go through the chairs.
    grids: BTreeMap<u32, Grid>,
    boxes: FxHashMap<u32, Bounds>,
}

impl Region {
    pub(crate) fn at(point: Point) -> Region {
        Region(Bounds::at(point))
    }

    pub(crate) fn of(area: &Area) -> Region {
        Region(area.bounds())
    }

    /// It is grown by a little more, so that rounding loses nothing.
    pub(crate) fn grown(self, margin: f64) -> Region {
        Region(self.0.grown(margin.max(0.0) + 1e-6))
    }

    pub(crate) fn union(self, other: Region) -> Region {
        Region(self.0.union(other.0))
    }

    pub(crate) fn meets(self, other: Region) -> bool {
        self.0.meets(other.0)
    }

    pub(crate) fn holds(self, point: Point) -> bool {
        self.0.meets(Bounds::at(point))
    }
}

impl Fixtures {
    /// With neither a position nor an area, it leaves the index. Its kind never changes.
    pub(crate) fn set(&mut self, id: u32, kind: u32, at: Option<Point>, area: Option<&Area>) {
        let bounds =
            at.map(Bounds::at).into_iter().chain(area.map(Area::bounds)).reduce(Bounds::union);
        let before = match bounds {
            Some(bounds) => self.boxes.insert(id, bounds),
            None => self.boxes.remove(&id),
        };
        if before != bounds {
            self.grids.entry(kind).or_default().replace(id, before, bounds);
        }
    }

    /// Visits each one of the wanted kinds whose box meets the region, in no particular order.
    pub(crate) fn each_within(
        &self,
        region: Region,
        is_wanted: impl Fn(u32) -> bool,
        mut visit: impl FnMut(u32),
    ) {
        for (_, grid) in self.grids.iter().filter(|(kind, _)| is_wanted(**kind)) {
            grid.each_meeting(region.0, &mut visit);
        }
    }
}
