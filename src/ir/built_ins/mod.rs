//! What is known of a built-in function. The compiler, the evaluator, the planner and the editor all
//! read the one table.

mod clock;
mod draws;
mod memory;
mod numbers;
mod players;
mod table;
mod texts;

pub(crate) use players::PlayerFact;

use serde::{Deserialize, Serialize};

use super::{
    Computed, EventId, Fold, Function, Question, Reads, Scalar, TextFunction, Topic, Type,
};

/// The table, which is kept in one file for each family of functions.
static FAMILIES: &[&[BuiltIn]] = &[
    numbers::ROWS,
    draws::ROWS,
    clock::ROWS,
    table::ROWS,
    texts::ROWS,
    players::ROWS,
    memory::ROWS,
];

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
    Text(TextFunction),
}

pub(crate) struct Math {
    pub signature: Signature,
    pub trend: Trend,
    pub refusal: Refusal,
    pub evaluate: Evaluation,
}

/// When a function refuses arguments for which it has no result. Overflow does not count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    Never,
    /// Only when a run comes to them.
    InARun,
    /// In a run, and already in the compiler if they are constants.
    Early,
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
    /// It takes an `Int` or a `Number`, and gives an `Int` that rises in steps.
    Rounding,
    /// It takes two values of one unit, and gives this type.
    Ratio(Type),
    /// It takes a `Number` and a value of any unit, and gives that unit.
    Scaled,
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
    Testimony(super::TestimonyQuestion),
    History(super::HistoryQuestion),
    Performing,
    Angle,
    Really,
    Player(PlayerFact),
}

/// A row of the table. Only the build that wrote a program's IR reads it back, so rows may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct BuiltInId {
    family: u8,
    row: u8,
}

impl BuiltInId {
    pub fn named(name: &str) -> Option<BuiltInId> {
        FAMILIES.iter().zip(0..).find_map(|(rows, family)| {
            let row = rows.iter().position(|it| it.name == name)?;
            Some(BuiltInId { family, row: row as u8 })
        })
    }

    pub fn row(self) -> &'static BuiltIn {
        &FAMILIES[usize::from(self.family)][usize::from(self.row)]
    }

    pub fn math(self) -> Option<&'static Math> {
        if let Form::Math(math) = &self.row().form { Some(math) } else { None }
    }
}

impl BuiltIn {
    pub fn all() -> impl Iterator<Item = &'static BuiltIn> {
        FAMILIES.iter().copied().flatten()
    }

    pub fn names<'a>() -> impl Iterator<Item = &'a str> {
        BuiltIn::all().map(|it| it.name)
    }

    /// The name of a function that is written as a plain call, and what it reads.
    pub(super) fn of(function: Function) -> Option<(&'static str, Reads)> {
        BuiltIn::all().find_map(|row| {
            let Form::Function(own, _, reads) = row.form else { return None };
            (own == function).then_some((row.name, reads))
        })
    }
}
