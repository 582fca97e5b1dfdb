//! Finds the occupied cells in a wide stretch of a sparse grid, without looking at the empty ones.

use rustc_hash::FxHashMap;

pub(super) type Cell = (i32, i32);

/// A block is 8 cells or 8 smaller blocks wide, so that it has one bit of a word for each.
const SHIFT: usize = 3;
const WIDTH: i32 = 1 << SHIFT;

/// A few blocks of the last tier cover every cell.
const TIERS: usize = 10;

/// For each tier from the finest, which parts of each block have any occupied cell.
#[derive(Clone, Debug, Default)]
pub(super) struct Occupancy([FxHashMap<Cell, u64>; TIERS]);

impl Occupancy {
    pub fn add(&mut self, mut part: Cell) {
        for tier in &mut self.0 {
            let bits = tier.entry(block_of(part, 1)).or_default();
            if std::mem::replace(bits, *bits | bit_of(part)) != 0 {
                break;
            }
            part = block_of(part, 1);
        }
    }

    pub fn remove(&mut self, mut part: Cell) {
        for tier in &mut self.0 {
            let block = block_of(part, 1);
            let Some(bits) = tier.get_mut(&block) else { break };
            *bits &= !bit_of(part);
            if *bits != 0 {
                break;
            }
            tier.remove(&block);
            part = block;
        }
    }

    /// Visits each occupied cell from one corner to the other.
    pub fn each_between(&self, corners: [Cell; 2], visit: &mut impl FnMut(Cell)) {
        let blocks = |tier: usize| corners.map(|corner| block_of(corner, tier + 1));
        let has_few = |tier: &usize| {
            let [low, high] = blocks(*tier);
            high.0 - low.0 < 3 && high.1 - low.1 < 3
        };
        let tier = (0..TIERS).find(has_few).unwrap_or(TIERS - 1);
        let [low, high] = blocks(tier);
        for x in low.0..=high.0 {
            (low.1..=high.1).for_each(|y| self.each_under(tier, (x, y), corners, visit));
        }
    }

    fn each_under(
        &self,
        tier: usize,
        block: Cell,
        corners: [Cell; 2],
        visit: &mut impl FnMut(Cell),
    ) {
        let [low, high] = corners.map(|corner| block_of(corner, tier));
        let mut bits = self.0[tier].get(&block).copied().unwrap_or(0);
        while bits != 0 {
            let position = bits.trailing_zeros() as i32;
            bits &= bits - 1;
            let part = (block.0 * WIDTH + position / WIDTH, block.1 * WIDTH + position % WIDTH);
            if !(low.0..=high.0).contains(&part.0) || !(low.1..=high.1).contains(&part.1) {
                continue;
            }
            match tier.checked_sub(1) {
                Some(finer) => self.each_under(finer, part, corners, visit),
                None => visit(part),
            }
        }
    }
}

/// The block that is so many tiers above a cell or a block.
fn block_of((x, y): Cell, tiers: usize) -> Cell {
    (x >> (SHIFT * tiers), y >> (SHIFT * tiers))
}

fn bit_of((x, y): Cell) -> u64 {
    1 << (x.rem_euclid(WIDTH) * WIDTH + y.rem_euclid(WIDTH))
}
