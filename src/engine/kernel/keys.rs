//! The keys of what is under way. The kernel hands them back, and never looks behind them.

slotmap::new_key_type! { pub(crate) struct LiveKey; }

slotmap::new_key_type! { pub(crate) struct ThreadKey; }

slotmap::new_key_type! { pub(crate) struct DutyKey; }

slotmap::new_key_type! { pub(crate) struct PursuitKey; }

slotmap::new_key_type! { pub(crate) struct PeriodKey; }

/// The timers that an occurrence can have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Clock {
    Due,
    Patience,
    Deadline,
    Poll,
    /// The `notice` that a sub-event gets before it is suspended with its parent.
    Grace,
}

impl Clock {
    pub const COUNT: usize = 5;
}
