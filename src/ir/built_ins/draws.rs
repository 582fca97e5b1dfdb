//! The functions that draw random numbers.

use super::Signature::{self, Fixed, SameUnit, Scaled};
use super::{BuiltIn, Form};
use crate::ir::Type::{Bool, Int};
use crate::ir::{Distribution, Function, Random, Reads, Type};

const NUMBER: Type = Type::NUMBER;
const PLACE: Type = Type::PLACE;

pub(super) static ROWS: &[BuiltIn] = &[
    BuiltIn {
        name: "chance",
        usage: "(p: Number): Bool",
        doc: "True with probability `p`.",
        form: Form::Function(
            Function::Random(Random::Chance),
            Fixed(&[NUMBER], Bool),
            Reads::Nothing,
        ),
    },
    BuiltIn {
        name: "uniform",
        usage: "(low, high)",
        doc: "A random value between the two.",
        form: from(Distribution::Uniform, SameUnit(2, 2)),
    },
    BuiltIn {
        name: "normal",
        usage: "(mean, sd)",
        doc: "A random value from a bell curve.",
        form: from(Distribution::Normal, SameUnit(2, 2)),
    },
    BuiltIn {
        name: "exponential",
        usage: "(mean)",
        doc: "A random gap between things that happen at a steady rate.",
        form: from(Distribution::Exponential, SameUnit(1, 1)),
    },
    BuiltIn {
        name: "triangular",
        usage: "(low, mode, high)",
        doc: "A random value between `low` and `high`, most likely near `mode`.",
        form: from(Distribution::Triangular, SameUnit(3, 3)),
    },
    BuiltIn {
        name: "lognormal",
        usage: "(mean, sd)",
        doc: "A random value above 0 with a long tail. The mean and deviation are those of the value itself.",
        form: from(Distribution::Lognormal, SameUnit(2, 2)),
    },
    BuiltIn {
        name: "gamma",
        usage: "(shape: Number, scale)",
        doc: "A random value whose mean is `shape * scale`. A whole shape gives the sum of so many exponentials.",
        form: from(Distribution::Gamma, Scaled),
    },
    BuiltIn {
        name: "weibull",
        usage: "(shape: Number, scale)",
        doc: "A random lifetime. With a shape above 1, the end gets likelier with age.",
        form: from(Distribution::Weibull, Scaled),
    },
    BuiltIn {
        name: "poisson",
        usage: "(mean: Number): Int",
        doc: "A random count of things that happen at a steady rate.",
        form: from(Distribution::Poisson, Fixed(&[NUMBER], Int)),
    },
    BuiltIn {
        name: "somewhere",
        usage: "(place: Place): Point",
        doc: "A random point in the place, clear of walls.",
        form: Form::Function(
            Function::Random(Random::Somewhere),
            Fixed(&[PLACE], Type::Point),
            Reads::Area,
        ),
    },
];

const fn from(distribution: Distribution, signature: Signature) -> Form {
    Form::Function(Function::Random(Random::From(distribution)), signature, Reads::Nothing)
}
