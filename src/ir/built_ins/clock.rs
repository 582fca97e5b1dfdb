//! The functions of the time of day.

use super::{BuiltIn, Form, Signature};
use crate::ir::Type::{self, Bool, Duration, Int, Text};
use crate::ir::{Clock, Function, Reads};

pub(super) static ROWS: &[BuiltIn] = &[
    BuiltIn {
        name: "time_of_day",
        usage: "(): Duration",
        doc: "The time since midnight.",
        form: of(Clock::TimeOfDay, &[], Duration),
    },
    BuiltIn {
        name: "day",
        usage: "(): Int",
        doc: "The day of the run, counting from 1. It goes up at midnight.",
        form: of(Clock::Day, &[], Int),
    },
    BuiltIn {
        name: "between",
        usage: "(from: Duration, to: Duration): Bool",
        doc: "Whether the time of day is from the first up to the second, over midnight if need be.",
        form: of(Clock::Between, &[Duration, Duration], Bool),
    },
    BuiltIn {
        name: "next",
        usage: "(time_of_day: Duration): Duration",
        doc: "The first value of `now`, from now on, at which the clock shows that.",
        form: of(Clock::Next, &[Duration], Duration),
    },
    BuiltIn {
        name: "clock",
        usage: "(time: Duration): Text",
        doc: "The time of day at that value of `now`, as in `07:30`.",
        form: of(Clock::Text, &[Duration], Text),
    },
];

const fn of(function: Clock, params: &'static [Type], result: Type) -> Form {
    Form::Function(Function::Clock(function), Signature::Fixed(params, result), Reads::Nothing)
}
