//! Resolves the lists of a domain and a problem into a [`Lifted`] task.
//!
//! `:requirements` are not consulted: a feature is read, or refused by name, where it is used.

mod action;
mod formula;
mod problem;
mod sections;
mod symbols;
mod typed_list;

use super::lifted::{CostTerm, Lifted, Schema};
use super::sexp::Sexp;
use crate::source::{Code, Diagnostic};
use formula::Reader;
use sections::Definition;
use symbols::Symbols;

pub(super) fn read(
    domain: &Sexp,
    problem: &Sexp,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Lifted, Diagnostic> {
    let domain = Definition::of_domain(domain)?;
    let problem = Definition::of_problem(problem)?;
    warnings.extend(problem.other_domain_than(&domain));
    let mut reader = Reader::new(Symbols::declared(&domain, &problem)?);
    let schemas = domain.sections(":action").map(|action| reader.action(action));
    let schemas = schemas.collect::<Result<Vec<_>, _>>()?;
    let start = reader.start(&problem)?;
    let (goal, goal_span) = reader.goal(&problem)?;
    let has_costs = problem::minimizes_cost(&problem)?;
    if !has_costs {
        warnings.extend(ignored_costs(&schemas, &problem));
    }
    let Reader { symbols, slot_count, quantifier_count, .. } = reader;
    Ok(Lifted {
        objects: symbols.objects.iter().map(|&name| name.to_owned()).collect(),
        predicates: symbols.predicates.keys().map(|&name| name.to_owned()).collect(),
        sorts: symbols.sorts.into_values().collect(),
        schemas,
        initial: start.atoms,
        function_values: start.function_values,
        goal,
        goal_span,
        has_costs,
        slot_count,
        quantifier_count,
    })
}

fn ignored_costs(schemas: &[Schema], problem: &Definition) -> Option<Diagnostic> {
    let is_unit = |schema: &Schema| matches!(schema.costs[..], [] | [CostTerm::Number(1.0)]);
    let costed = schemas.iter().find(|schema| !is_unit(schema))?;
    let message = "the problem does not ask for the least cost, so every action counts as one";
    let warning = Diagnostic::warning(Code::PDDL_COST_IGNORED, problem.name.span, message)
        .with_related(costed.span, "this action has a cost")
        .with_help("add `(:metric minimize (total-cost))`");
    Some(warning)
}
