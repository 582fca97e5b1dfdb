//! A problem's starting state, goal and metric.

use rustc_hash::{FxHashMap, FxHashSet};

use super::action::{is_total_cost, number};
use super::formula::Reader;
use super::sections::Definition;
use crate::pddl::lifted::{Formula, Tuple};
use crate::pddl::sexp::Sexp;
use crate::source::{Code, Diagnostic, Span};

#[derive(Default)]
pub(super) struct Start {
    pub atoms: Vec<Tuple>,
    pub function_values: FxHashMap<Tuple, f64>,
    /// Atoms written with `not`, which says nothing unless it contradicts the rest.
    denied: Vec<(Tuple, Span)>,
}

impl<'a> Reader<'a> {
    pub fn start(&mut self, problem: &Definition<'a>) -> Result<Start, Diagnostic> {
        self.reset_scope();
        let mut start = Start::default();
        for fact in problem.sections(":init").flat_map(Sexp::tail) {
            self.fact(fact, &mut start)?;
        }
        if !start.denied.is_empty() {
            let stated: FxHashSet<&Tuple> = start.atoms.iter().collect();
            if let Some(&(_, span)) = start.denied.iter().find(|(atom, _)| stated.contains(atom)) {
                let message = "`:init` says that this is both true and false";
                return Err(Diagnostic::error(Code::PDDL_CONFLICT, span, message));
            }
        }
        Ok(start)
    }

    pub fn goal(&mut self, problem: &Definition<'a>) -> Result<(Formula, Span), Diagnostic> {
        self.reset_scope();
        let missing = || problem.name.expected("a `(:goal CONDITION)` in this problem");
        let section = problem.only_section(":goal")?.ok_or_else(missing)?;
        let parts = section.tail().iter().map(|part| self.formula(part, true));
        Ok((Formula::And(parts.collect::<Result<_, _>>()?), section.span))
    }

    fn fact(&self, written: &Sexp, start: &mut Start) -> Result<(), Diagnostic> {
        match (written.head(), written.tail()) {
            (Some("and"), parts) => parts.iter().try_for_each(|part| self.fact(part, start))?,
            (Some("not"), [atom]) => start.denied.push((self.atom(atom)?.tuple(&[]), atom.span)),
            (Some("="), [function, value]) if is_total_cost(function) => drop(number(value)?),
            (Some("="), [function, value]) => {
                let (tuple, value) = (self.function(function)?.tuple(&[]), number(value)?);
                if start.function_values.insert(tuple, value).is_some_and(|old| old != value) {
                    let message = "`:init` has already given this another value";
                    return Err(Diagnostic::error(Code::PDDL_CONFLICT, function.span, message));
                }
            }
            (Some("at"), [time, fact]) if number(time).is_ok() && fact.items().is_some() => {
                return Err(written.unsupported("timed initial literals"));
            }
            _ => start.atoms.push(self.atom(written)?.tuple(&[])),
        }
        Ok(())
    }
}

pub(super) fn minimizes_cost(problem: &Definition) -> Result<bool, Diagnostic> {
    let Some(section) = problem.only_section(":metric")? else { return Ok(false) };
    let [direction, measure] = section.operands("(:metric minimize (total-cost))")?;
    // Without durations, the total time is the number of steps.
    let is_length = measure.head().or(measure.text()) == Some("total-time");
    if direction.text() != Some("minimize") || !(is_length || is_total_cost(measure)) {
        return Err(section.unsupported("metrics other than `minimize (total-cost)`"));
    }
    Ok(!is_length)
}
