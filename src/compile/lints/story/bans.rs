//! Duties that cannot be done without breaching a ban.
//!
//! A ban that is in force only at times makes a dilemma, which is the stuff of stories. It counts
//! here only if the duty has all of its conditions.

use rustc_hash::FxHashSet;

use crate::analysis::fold;
use crate::ir::{
    Call, Domain, Expr, ExprKind, Norm, Program, Reaction, Rule, Ruling, Task, Type, Variable,
};
use crate::source::{Code, Diagnostic};

/// An event with more bans and permissions than this is left alone.
const MOST_RULINGS: usize = 64;

pub(super) fn check(program: &Program) -> Vec<Diagnostic> {
    program.rules.iter().filter_map(|rule| check_duty(program, rule)).collect()
}

fn check_duty(program: &Program, rule: &Rule) -> Option<Diagnostic> {
    let Reaction::Oblige(norm) = rule.reaction else { return None };
    let Task::Do(call) = &program.norms[norm].duty.as_ref()?.task else { return None };
    let event = Some(&program.events[call.event]).filter(|it| it.rulings.len() <= MOST_RULINGS)?;
    let rulings = event.rulings.iter().map(|&(norm, position)| {
        let norm = &program.norms[norm];
        (norm, &norm.rulings[position])
    });
    let permissions = rulings.clone().filter(|(_, ruling)| ruling.permits);
    let lifted_up_to = permissions.map(|(norm, _)| priority(norm).unwrap_or(f64::INFINITY));
    let lifted_up_to = lifted_up_to.reduce(f64::max);
    let stands = |ban| lifted_up_to.is_none_or(|top| priority(ban).is_some_and(|it| it > top));
    let conditions: FxHashSet<&str> =
        rule.binder.filters.iter().map(|filter| program.sources.text(filter.test.span)).collect();
    let mut bans = rulings.filter(|(norm, ruling)| !ruling.permits && stands(norm));
    let (ban, _) = bans.find(|(_, ruling)| covers(program, ruling, call, &conditions))?;
    let task = program.sources.quote(call.span);
    let message = format!("`{}` asks for `{task}`, which `{}` forbids", rule.name, ban.name);
    let help = "add a `permit` of the ban's priority or more, or narrow the ban with `when`";
    let warning = Diagnostic::warning(Code::FORBIDDEN_DUTY, call.span, message)
        .with_related(ban.span, "the ban")
        .with_note("the agent is in breach of one or the other, whatever their priorities");
    Some(warning.with_help(help))
}

fn priority(norm: &Norm) -> Option<f64> {
    norm.priority.as_ref().map_or(Some(1.0), fold)
}

/// Whether the ban applies to every occurrence that the call can ask for.
fn covers(program: &Program, ban: &Ruling, call: &Call, conditions: &FxHashSet<&str>) -> bool {
    let text = |expr: &Expr| program.sources.text(expr.span);
    let variables = &ban.binder.variables;
    // What each variable of the ban stands for, in the duty's words.
    let mut meanings: Vec<Option<&str>> = variables.iter().map(named_agent).collect();
    let roles = &program.events[call.event].roles;
    for ((term, arg), role) in ban.pattern.terms.iter().zip(&call.args).zip(roles) {
        let Some(term) = term else { continue };
        let written = arg.as_ref().map(text);
        let Some(position) = variable_in(term) else {
            let is_named = |expr: &Expr| matches!(expr.kind, ExprKind::Named(_) | ExprKind::Int(_));
            if !is_named(term) || written != Some(text(term)) {
                return false;
            }
            continue;
        };
        let domain = variables[position].domain;
        let fits =
            arg.iter().map(|arg| arg.ty).chain([role.ty]).any(|ty| is_in(program, ty, domain));
        let meaning = written.unwrap_or(&role.name);
        if !fits || *meanings[position].get_or_insert(meaning) != meaning {
            return false;
        }
    }
    let has_same_names = || {
        let mut pairs = variables.iter().zip(&meanings);
        pairs.all(|(it, meaning)| named_agent(it).is_some() || *meaning == Some(it.name.as_str()))
    };
    let is_met = |test: &Expr| {
        variables.iter().any(|it| named_agent(it) == Some(text(test)))
            || (conditions.contains(text(test)) && has_same_names())
    };
    meanings.iter().all(Option::is_some) && ban.binder.filters.iter().all(|it| is_met(&it.test))
}

/// A norm that names an agent outright has a variable for it, with that name in brackets.
fn named_agent(variable: &Variable) -> Option<&str> {
    variable.name.strip_prefix('(')?.strip_suffix(')')
}

fn variable_in(term: &Expr) -> Option<usize> {
    term.variable().map(|slot| slot.0 as usize)
}

fn is_in(program: &Program, ty: Type, domain: Domain) -> bool {
    match (ty, domain) {
        (Type::Entity(ty), Domain::Entities(wide)) => program.is_a(ty, wide),
        _ => ty == domain.ty(),
    }
}
