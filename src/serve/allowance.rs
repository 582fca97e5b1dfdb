//! Limits how often something may be asked for.

use std::time::Instant;

#[derive(Clone, Copy)]
pub(super) struct Rate {
    pub burst: f64,
    pub a_second: f64,
}

/// A token bucket.
pub(super) struct Allowance {
    rate: Rate,
    left: f64,
    counted: Instant,
}

impl Allowance {
    pub fn new(rate: Rate) -> Allowance {
        Allowance { rate, left: rate.burst, counted: Instant::now() }
    }

    /// Uses one up, if there is one.
    pub fn spend(&mut self) -> bool {
        self.refill();
        let has_one = self.left >= 1.0;
        self.left -= f64::from(has_one);
        has_one
    }

    fn refill(&mut self) {
        let now = Instant::now();
        let earned = (now - self.counted).as_secs_f64() * self.rate.a_second;
        (self.left, self.counted) = ((self.left + earned).min(self.rate.burst), now);
    }
}
