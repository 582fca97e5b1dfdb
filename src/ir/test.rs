use serde::{Deserialize, Serialize};

use super::{Command, ConditionId, Expr, ParamId};
use crate::source::Span;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Test {
    pub name: String,
    pub span: Span,
    pub params: Vec<(ParamId, Expr)>,
    /// The first and the last.
    pub seeds: (u64, u64),
    pub lines: Vec<(TestLine, Span)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum TestLine {
    Command(Command),
    Run(Expr),
    RunUntil { condition: ConditionId, within: Expr },
    Expect(Expr),
    Always(ConditionId),
    Answer(Expr),
    Snapshot(Snapshot),
}

/// What a `snapshot` compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Snapshot {
    Trace,
    Story,
    Panels,
}
