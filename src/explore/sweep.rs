//! The values of params that an exploration goes through, in every combination.

use super::levels::{self, levels, quantity, size_and_type};
use crate::compile::{Compiled, Snippet};
use crate::ir::{Expr, ParamId, Type};
use crate::source::Diagnostic;
use crate::syntax::composed;

const MOST_COMBINATIONS: usize = 10_000;

/// With no factor, it has one combination, which sets nothing.
#[derive(Default)]
pub(crate) struct Sweep {
    pub(super) factors: Vec<Factor>,
}

/// A param that is swept.
pub(super) struct Factor {
    pub name: String,
    pub param: ParamId,
    pub levels: Vec<Level>,
}

/// One of a factor's values.
pub(super) struct Level {
    /// As `--set` takes it.
    pub text: String,
    pub expr: Expr,
    /// Its size, if it is written as a number or a quantity.
    pub number: Option<f64>,
}

pub(crate) enum SweepFault {
    /// A message, and help for it.
    Usage(String, &'static str),
    Source(Vec<Diagnostic>),
}

impl Sweep {
    /// Adds a factor from `NAME=VALUES`. It varies faster than those before it.
    pub fn add(&mut self, compiled: &mut Compiled, written: &str) -> Result<(), SweepFault> {
        let (name, list) = written.split_once('=').unwrap_or((written, ""));
        let name = composed(name.trim());
        let params = &compiled.program.params;
        let Some(param) = params.ids().rev().find(|&id| params[id].name == name) else {
            let errors = compiled.setting(Snippet { origin: "--sweep", text: written }).err();
            return Err(SweepFault::Source(errors.unwrap_or_default()));
        };
        let is_text = params[param].ty == Type::Text;
        let texts = levels(list, is_text, MOST_COMBINATIONS / self.combinations())
            .map_err(|fault| refusal(&name, fault))?;
        let mut factor = Factor { name, param, levels: Vec::new() };
        for text in texts {
            let snippet = Snippet { origin: "--sweep", text: &format!("{}={text}", factor.name) };
            let (_, expr) = compiled.setting(snippet).map_err(SweepFault::Source)?;
            let number = quantity(&text).filter(|_| !is_text).map(|it| size_and_type(it).0);
            factor.levels.push(Level { text, expr, number });
        }
        self.factors.push(factor);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.factors.is_empty()
    }

    pub fn combinations(&self) -> usize {
        self.factors.iter().map(|factor| factor.levels.len()).product()
    }

    /// The position of each factor's level in a combination.
    pub(super) fn positions(&self, combination: usize) -> Vec<usize> {
        let mut stride = self.combinations();
        let position = |factor: &Factor| {
            stride /= factor.levels.len();
            combination / stride % factor.levels.len()
        };
        self.factors.iter().map(position).collect()
    }

    pub(super) fn levels(&self, combination: usize) -> impl Iterator<Item = (&Factor, &Level)> {
        let positions = self.factors.iter().zip(self.positions(combination));
        positions.map(|(factor, position)| (factor, &factor.levels[position]))
    }

    /// Each is `name=value`.
    pub fn settings(&self, combination: usize) -> Vec<String> {
        let setting =
            |(factor, level): (&Factor, &Level)| format!("{}={}", factor.name, level.text);
        self.levels(combination).map(setting).collect()
    }
}

fn refusal(name: &str, fault: levels::Fault) -> SweepFault {
    match fault {
        levels::Fault::TooMany => SweepFault::Usage(
            format!("with `{name}`, the sweep has more than {MOST_COMBINATIONS} combinations"),
            "sweep fewer values; a range takes a step, as in 0..1000..100",
        ),
        levels::Fault::Unreadable(words) => SweepFault::Usage(
            format!("cannot sweep `{name}`: {words}"),
            "write a list or a range, as in fifo,triage or 4..7 or 5min..20min..5min",
        ),
    }
}
