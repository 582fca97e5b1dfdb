//! Patterns for families of expressions and instructions.
//!
//! No match on those has a wildcard arm, so that a new kind does not compile until each match has
//! been told of it. A match that treats a whole family alike names it with one of these.

macro_rules! literals {
    () => {
        $crate::ir::ExprKind::None
            | $crate::ir::ExprKind::Bool(_)
            | $crate::ir::ExprKind::Int(_)
            | $crate::ir::ExprKind::Number(_)
            | $crate::ir::ExprKind::Text(_)
    };
}

/// Variables, parameters and named entities.
macro_rules! names {
    () => {
        $crate::ir::ExprKind::Slot(_)
            | $crate::ir::ExprKind::Param(_)
            | $crate::ir::ExprKind::Named(_)
    };
}

macro_rules! connectives {
    () => {
        $crate::ir::ExprKind::Not(_) | $crate::ir::ExprKind::And(_) | $crate::ir::ExprKind::Or(_)
    };
}

/// Questions about what has happened.
macro_rules! history {
    () => {
        $crate::ir::ExprKind::Occurrences(..)
            | $crate::ir::ExprKind::Caused(_)
            | $crate::ir::ExprKind::Breached(..)
            | $crate::ir::ExprKind::Moment(..)
            | $crate::ir::ExprKind::Testimony(_)
            | $crate::ir::ExprKind::History(_)
    };
}

/// Those that read what is inside them at another time, or in another mind.
macro_rules! shifts {
    () => {
        $crate::ir::ExprKind::At(_)
            | $crate::ir::ExprKind::Believes(_)
            | $crate::ir::ExprKind::Really(_)
    };
}

/// The instructions that run a block in a thread of its own.
macro_rules! blocks {
    () => {
        $crate::ir::Op::Fork { .. }
            | $crate::ir::Op::ForkEach { .. }
            | $crate::ir::Op::Try { .. }
            | $crate::ir::Op::Within { .. }
            | $crate::ir::Op::Queue { .. }
    };
}

/// The instructions that `if`, the loops and the end of a block are made of.
macro_rules! control {
    () => {
        $crate::ir::Op::Jump(_)
            | $crate::ir::Op::JumpUnless(..)
            | $crate::ir::Op::Countdown(..)
            | $crate::ir::Op::Collect { .. }
            | $crate::ir::Op::Next { .. }
            | $crate::ir::Op::Break { .. }
            | $crate::ir::Op::End
    };
}

pub(crate) use {blocks, connectives, control, history, literals, names, shifts};
