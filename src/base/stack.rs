//! Room on the stack for the deepest nesting that the limits allow.

/// Address space only: pages that are never touched cost nothing.
const NEEDED: usize = 128 << 20;

/// Runs `work` on a larger stack, unless this one is large enough already.
pub(crate) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(NEEDED, 2 * NEEDED, work)
}
