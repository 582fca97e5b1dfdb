use serde::{Deserialize, Serialize};

use crate::ir::{END_OF_TIME, Time};

/// A point in history: a time, then a count of the changes within that instant.
///
/// All changes of one list share a stamp. Stamps order everything that happens, so "as it stood just
/// before she left the room" is a stamp too.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) struct Stamp(u64);

/// How far one stamp is from another, in time and in count. Both are small for stamps that are near.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Offset(Time, i32);

impl Stamp {
    const COUNT_BITS: u32 = 22;
    /// The most changes that one instant holds.
    pub const MAX_COUNT: u64 = (1 << Stamp::COUNT_BITS) - 1;
    /// The starting world.
    pub const ORIGIN: Stamp = Stamp(0);
    pub const NEVER: Stamp = Stamp(u64::MAX);

    pub fn start_of(time: Time) -> Stamp {
        Stamp(time.clamp(0, END_OF_TIME).unsigned_abs() << Stamp::COUNT_BITS)
    }

    pub fn end_of(time: Time) -> Stamp {
        Stamp(Stamp::start_of(time).0 | Stamp::MAX_COUNT)
    }

    /// `None` if either part is out of range.
    pub fn new(time: Time, count: u32) -> Option<Stamp> {
        let is_in_range = (0..=END_OF_TIME).contains(&time) && u64::from(count) <= Stamp::MAX_COUNT;
        is_in_range.then(|| Stamp(Stamp::start_of(time).0 | u64::from(count)))
    }

    /// Another stamp of the same instant.
    pub fn with_count(self, count: u32) -> Stamp {
        Stamp(self.0 & !Stamp::MAX_COUNT | u64::from(count) & Stamp::MAX_COUNT)
    }

    pub fn count(self) -> u32 {
        (self.0 & Stamp::MAX_COUNT) as u32
    }

    pub fn time(self) -> Time {
        (self.0 >> Stamp::COUNT_BITS) as Time
    }

    /// The next stamp of the same instant, or this one if the instant is full.
    pub fn next(self) -> Stamp {
        if self.is_last() { self } else { Stamp(self.0 + 1) }
    }

    /// The next stamp, which may be of the next instant.
    pub fn after(self) -> Stamp {
        Stamp(self.0.saturating_add(1))
    }

    pub fn previous(self) -> Option<Stamp> {
        self.0.checked_sub(1).map(Stamp)
    }

    pub(super) fn offset_from(self, base: Stamp) -> Offset {
        Offset(self.time() - base.time(), self.count().cast_signed() - base.count().cast_signed())
    }

    /// The inverse of [`Stamp::offset_from`].
    pub(super) fn offset_by(self, Offset(time, count): Offset) -> Stamp {
        let start = Stamp((self.time() + time).cast_unsigned() << Stamp::COUNT_BITS);
        start.with_count(self.count().wrapping_add_signed(count))
    }

    pub fn is_last(self) -> bool {
        self.0 & Stamp::MAX_COUNT == Stamp::MAX_COUNT
    }
}
