//! Causes, norms, goals and ambients.

use serde::{Deserialize, Serialize};

use super::{
    AmbientId, Binder, Call, ConditionId, EventId, Expr, GoalId, NormId, Pattern, Read, ScriptId,
    Slot,
};
use crate::source::Span;

/// Something that fires for each binding whose condition turns true, or on a clock.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub name: String,
    pub span: Span,
    /// Its variables take the first slots.
    pub binder: Binder,
    pub reads: Vec<Read>,
    /// The agent whose beliefs the condition reads. With none, it reads reality.
    pub viewer: Option<Slot>,
    pub every: Option<Expr>,
    pub reaction: Reaction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Reaction {
    Run(ScriptId),
    Begin(EventId),
    Oblige(NormId),
    Pursue(GoalId),
    Occupy(AmbientId),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Norm {
    pub name: String,
    pub span: Span,
    /// Its variables, with no condition.
    pub variables: Binder,
    pub priority: Option<Expr>,
    pub duty: Option<Duty>,
    pub rulings: Vec<Ruling>,
    pub otherwise: Option<ScriptId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Duty {
    pub agent: Slot,
    pub task: Task,
    pub within: Option<Expr>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Task {
    Do(Call),
    Achieve(ConditionId),
}

/// A ban or a permission.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ruling {
    pub permits: bool,
    pub agent: Slot,
    pub pattern: Pattern,
    /// The norm's variables, and when it is in force.
    pub binder: Binder,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Goal {
    pub name: String,
    pub span: Span,
    pub condition: ConditionId,
    pub maintained: bool,
    pub priority: Option<ConditionId>,
}

/// The first variable of its rule is the agent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ambient {
    /// Each event with its weight.
    pub choices: Vec<(Expr, Call)>,
}
