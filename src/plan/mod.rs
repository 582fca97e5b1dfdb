//! Search and heuristics over ground tasks. Knows nothing of the language or of PDDL.
//!
//! Build a [`Task`], make a [`Planner`] of it once, and ask it for a [`Plan`] from any state.
//! [`partial_order`] then says which steps may run side by side.
//!
//! ```text
//! Task ─ relevance, compile ─▶ Model ─▶ Relaxation ─┬▶ astar: lm_cut, symmetry
//!                                                   └▶ portfolio of greedy: ff, landmarks,
//!                                                      novelty, lookahead; then shorten
//! ```

mod astar;
mod bits;
mod bundles;
mod compile;
mod condition;
mod discovery;
mod explain;
mod expression;
mod ff;
mod frontier;
mod greedy;
mod influence;
mod labels;
mod landmarks;
mod limits;
mod lists;
mod lm_cut;
mod lookahead;
mod model;
mod novelty;
mod order;
mod planner;
mod portfolio;
mod radix_heap;
mod reachable;
mod registry;
mod relaxation;
mod relevance;
mod shorten;
mod space;
mod successors;
mod symmetry;
mod task;
#[cfg(test)]
mod tests;
mod tie_break;

pub(crate) use condition::{Comparison, Condition, Relation};
pub(crate) use explain::{NoPlan, Obstacle, RootCause};
pub(crate) use expression::{Binary, Expression, Function};
pub(crate) use limits::{Budget, Estimate, Progress};
pub(crate) use order::partial_order;
pub(crate) use planner::{Plan, Planner};
pub(crate) use reachable::Reachable;
pub(crate) use task::{
    AtomId, Change, Effect, MAX_COST, Operator, OperatorId, State, Subject, Task, Valuation,
    VariableId,
};
