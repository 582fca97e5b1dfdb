//! Tells a search that gave up from one that found that there is no plan.

/// A limit that stopped the search for a plan. There may still be one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Moves,
    States,
}

impl Limit {
    pub fn words(self) -> &'static str {
        match self {
            Limit::Moves => {
                "there are too many possible steps to look at them all, so there may still be a plan"
            }
            Limit::States => "the search reached its limit, so there may still be a plan",
        }
    }

    /// The limit that a reason ends with, if it does. A pursuit, a failure and a save keep only the words.
    pub fn behind(reason: &str) -> Option<Limit> {
        [Limit::Moves, Limit::States].into_iter().find(|limit| reason.ends_with(limit.words()))
    }
}
