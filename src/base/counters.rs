//! Counts pieces of work, so that a test can pin how a cost grows without timing it. Other builds count nothing.

#[derive(Clone, Copy)]
pub(crate) enum Counter {
    /// An entity is considered for a role.
    Candidate,
    /// A waiter is looked up for something that has come free.
    Wake,
    /// A question about space is answered.
    Spatial,
    /// A value is tried for a variable.
    Binding,
    /// An observer and its target are located.
    Sightline,
    /// A condition is read at a past instant, for its history.
    Replay,
}

#[cfg(test)]
thread_local! {
    static COUNTS: std::cell::RefCell<[usize; 8]> = const { std::cell::RefCell::new([0; 8]) };
}

impl Counter {
    #[cfg(not(test))]
    #[inline(always)]
    pub fn add(self, _: usize) {}

    #[cfg(test)]
    pub fn add(self, amount: usize) {
        COUNTS.with_borrow_mut(|counts| counts[self as usize] += amount);
    }

    /// How much a job adds to the count, on this thread.
    #[cfg(test)]
    pub fn during(self, job: impl FnOnce()) -> usize {
        let count = || COUNTS.with_borrow(|counts| counts[self as usize]);
        let before = count();
        job();
        count() - before
    }
}
