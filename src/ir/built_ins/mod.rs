//! What is known of a built-in function. The compiler, the evaluator, the planner and the editor all
//! read the one table.

mod table;

use serde::{Deserialize, Serialize};

pub(crate) use table::BUILT_INS;

use super::{Computed, EventId, Fold, Function, Question, Reads, Scalar, Topic, Type};

pub(crate) struct BuiltIn {
    pub name: &'static str,
    /// What follows the name where an editor shows how to call it.
    pub usage: &'static str,
    pub doc: &'static str,
    pub form: Form,
}

/// What a call is lowered to.
pub(crate) enum Form {
    /// A function from numbers to a number. Its row is all that there is to it.
    Math(Math),
    /// A function that the evaluator carries out, with what it reads about its arguments.
    Function(Function, Signature, Reads),
    Fold(Fold),
    Question(Question),
    Moment(fn(EventId) -> Topic),
    Special(Special),
}

pub(crate) struct Math {
    pub signature: Signature,
    pub trend: Trend,
    /// Whether it refuses some arguments, other than by overflowing.
    pub can_fault: bool,
    pub evaluate: Evaluation,
}

/// It is given as many arguments as the signature says, and never `none`.
pub(crate) type Evaluation = fn(&[Scalar]) -> Computed;

#[derive(Clone, Copy)]
pub(crate) enum Signature {
    /// Its parameters and its result.
    Fixed(&'static [Type], Type),
    /// It takes between so many values of one unit, and gives that unit.
    SameUnit(usize, usize),
    /// It takes one real number, and halves the powers of its unit.
    Root,
}

/// How a result follows its arguments. The planner uses only the events that move those the right way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trend {
    /// It never falls when an argument rises.
    Rising,
    Unknown,
}

/// The functions whose arguments the compiler reads in a way of their own.
#[derive(Clone, Copy)]
pub(crate) enum Special {
    Rect,
    Polygon,
    Caused,
    Reached,
    Breached,
    Witnesses,
    Breaches,
    Hears,
    Performing,
    Angle,
    Really,
}

/// A row of the table. Only the build that wrote a program's IR reads it back, so rows may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BuiltInId(u16);

impl BuiltInId {
    pub fn named(name: &str) -> Option<BuiltInId> {
        BUILT_INS.iter().position(|it| it.name == name).map(|row| BuiltInId(row as u16))
    }

    pub fn row(self) -> &'static BuiltIn {
        &BUILT_INS[usize::from(self.0)]
    }

    pub fn math(self) -> Option<&'static Math> {
        if let Form::Math(math) = &self.row().form { Some(math) } else { None }
    }
}

impl BuiltIn {
    pub fn names<'a>() -> impl Iterator<Item = &'a str> {
        BUILT_INS.iter().map(|it| it.name)
    }

    /// The name of a function that is written as a plain call, and what it reads.
    pub(super) fn of(function: Function) -> Option<(&'static str, Reads)> {
        BUILT_INS.iter().find_map(|row| {
            let Form::Function(own, _, reads) = row.form else { return None };
            (own == function).then_some((row.name, reads))
        })
    }
}
