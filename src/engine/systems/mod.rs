//! The constructs of the language that stand on the core. Each owns its state.

pub(crate) mod ambients;
pub(crate) mod choices;
pub(crate) mod lines;
pub(crate) mod motion;
pub(crate) mod nets;
pub(crate) mod norms;
pub(crate) mod periods;
pub(crate) mod plans;
pub(crate) mod players;
pub(crate) mod rules;
pub(crate) mod speech;
pub(crate) mod witnesses;
