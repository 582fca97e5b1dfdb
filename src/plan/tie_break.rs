//! Ways to order things that the heuristics hold equal.

/// A fixed order for each number: 0 is the task's own, 1 its reverse, and the rest are scrambled.
#[derive(Clone, Copy)]
pub(super) struct TieBreak(pub u32);

impl TieBreak {
    pub const AS_WRITTEN: TieBreak = TieBreak(0);

    /// No two items have the same rank.
    pub fn rank(self, item: u32) -> u32 {
        match self.0 {
            0 => item,
            1 => !item,
            seed => scramble(item ^ scramble(seed)),
        }
    }
}

/// A bijection that spreads each bit over the word.
fn scramble(value: u32) -> u32 {
    const ODD_GOLDEN_RATIO: u32 = 0x9e37_79b9;
    let once = value.wrapping_mul(ODD_GOLDEN_RATIO);
    (once ^ once >> 15).wrapping_mul(ODD_GOLDEN_RATIO)
}
