//! Says when a run's size has to be measured against its limit of memory.
//!
//! Measuring is slow, so it is done only when the run has grown enough since the last time to be over the limit.

use crate::engine::part::rebuilt;

pub(crate) const DEFAULT_MEGABYTES: u32 = 4_096;
/// About the most that a run takes for one unit of growth.
const BYTES_A_UNIT: u64 = 512;

#[derive(Clone, Default)]
pub(crate) struct MemoryMeter {
    megabytes: u32,
    /// The growth that the world and the serial numbers do not show.
    growth: u64,
    next_measurement: u64,
    /// The bytes that the last measurement found.
    used: u64,
}

impl MemoryMeter {
    pub fn megabytes(&self) -> u32 {
        self.megabytes
    }

    pub fn set_megabytes(&mut self, megabytes: u32) {
        self.megabytes = megabytes;
    }

    pub fn limit(&self) -> u64 {
        u64::from(self.megabytes) << 20
    }

    /// How many bytes may be taken without a measurement. A run may pass its limit by so many.
    pub fn slack(&self) -> u64 {
        self.limit() / 16
    }

    /// What the last measurement left of the limit.
    pub fn room(&self) -> u64 {
        self.limit().saturating_sub(self.used)
    }

    /// Makes a measurement due at once.
    pub fn ask_for_measurement(&mut self) {
        self.next_measurement = 0;
    }

    pub fn grow_by_bytes(&mut self, bytes: u64) {
        self.growth += bytes / BYTES_A_UNIT;
    }

    /// Counts values that are about to be stored in one piece.
    #[inline]
    pub fn grow_by_values(&mut self, count: usize) {
        self.growth += count as u64 / 16;
    }

    /// Counts one unit, and says whether a measurement is due. `other` is the growth that is counted elsewhere.
    #[inline]
    pub fn tick(&mut self, other: u64) -> bool {
        self.growth += 1;
        self.growth + other >= self.next_measurement
    }

    /// Says whether `used` bytes are within the limit. If so, the next measurement is put off for as long as is safe.
    pub fn accept(&mut self, used: u64, other: u64) -> bool {
        let limit = self.limit();
        self.used = used;
        if used <= limit {
            let room = self.room().max(self.slack());
            self.next_measurement = self.growth + other + room / BYTES_A_UNIT;
        }
        used <= limit
    }
}

rebuilt!(MemoryMeter);
