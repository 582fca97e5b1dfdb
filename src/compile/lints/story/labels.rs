//! Lines of a player's menu that say nothing, or that cannot be told apart.

use rustc_hash::FxHashMap;

use crate::ir::{Chooser, Event, Expr, ExprKind, Label, Op, Program, Type};
use crate::source::{Code, Diagnostic, Span};

/// An arm of a choice, or an offer.
struct Line<'a> {
    label: &'a Expr,
    /// The names and types of the variables that its label and conditions may read.
    variables: Vec<(&'a str, Type)>,
    /// As they are written.
    conditions: Vec<&'a str>,
    /// For an offer, who is shown it.
    player: Option<Type>,
}

pub(super) fn check(program: &Program) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for arms in choices(program) {
        warnings.extend(arms.iter().filter_map(|arm| same_for_each_binding(arm)));
        let lines: Vec<Line> = arms.iter().map(|arm| line_of_arm(program, arm)).collect();
        warnings.extend(check_menu(program, &lines));
    }
    let offers = program.events.iter().filter_map(|event| line_of_offer(program, event));
    warnings.extend(check_menu(program, &offers.collect::<Vec<_>>()));
    warnings
}

/// The arms of each choice by a player, in steps and in nets.
fn choices(program: &Program) -> Vec<Vec<&Label>> {
    let mut choices = Vec::new();
    for step in program.scripts.iter().flat_map(|script| &script.instructions) {
        if let Op::Choose { chooser: Chooser::Player(_), arms } = &step.op {
            choices.push(arms.iter().map(|(label, _)| label).collect());
        }
    }
    let nets = program.events.iter().flat_map(|event| &event.net);
    for transition in nets.flat_map(|net| &net.transitions) {
        if let Some(Chooser::Player(_)) = transition.chooser {
            choices.push(transition.branches.iter().flat_map(|branch| &branch.label).collect());
        }
    }
    choices
}

fn line_of_arm<'a>(program: &'a Program, arm: &'a Label) -> Line<'a> {
    let variables = arm.binder.variables.iter();
    Line {
        label: &arm.value,
        variables: variables.map(|it| (it.name.as_str(), it.domain.ty())).collect(),
        conditions: arm.binder.expressions().map(|it| program.sources.text(it.span)).collect(),
        player: None,
    }
}

fn line_of_offer<'a>(program: &'a Program, event: &'a Event) -> Option<Line<'a>> {
    let (lead, others) = event.roles.split_first()?;
    let tests = event.requirements.iter().map(|it| &program.conditions[it.condition].expr);
    Some(Line {
        label: event.offer.as_ref()?,
        variables: others.iter().map(|role| (role.name.as_str(), role.ty)).collect(),
        conditions: tests.map(|test| program.sources.text(test.span)).collect(),
        player: Some(lead.ty),
    })
}

fn check_menu(program: &Program, lines: &[Line]) -> Vec<Diagnostic> {
    /// Keeps the check linear, however many lines have one label.
    const MOST_COMPARED: usize = 100;
    let (mut warnings, mut earlier) = (Vec::new(), FxHashMap::<String, Vec<&Line>>::default());
    for line in lines {
        let words = if let ExprKind::Text(literal) = &line.label.kind {
            literal.text.trim()
        } else {
            program.sources.text(line.label.span)
        };
        if words.is_empty() {
            let help = "say what the player would be choosing";
            warnings.push(warning(line.label.span, "this label is empty", help));
            continue;
        }
        // An answer is matched in any case.
        let alike = earlier.entry(words.to_lowercase()).or_default();
        let mut others = alike.iter().take(MOST_COMPARED);
        if let Some(other) = others.find(|other| clashes(program, line, other)) {
            let message = "this label is repeated, so a player cannot tell the two apart";
            let help = "reword one, or give them conditions that never hold together";
            let repeated = warning(line.label.span, message, help);
            warnings.push(repeated.with_related(other.label.span, "the other is here"));
        }
        alike.push(line);
    }
    warnings
}

/// Whether two lines that are worded alike are on one menu whenever one of them is.
fn clashes(program: &Program, one: &Line, other: &Line) -> bool {
    let share_a_player = match (one.player, other.player) {
        (Some(Type::Entity(a)), Some(Type::Entity(b))) => program.is_a(a, b) || program.is_a(b, a),
        _ => true,
    };
    let read_alike = is_fixed(one.label) || one.variables == other.variables;
    let follows_from = |a: &Line, b: &Line| a.conditions.iter().all(|it| b.conditions.contains(it));
    share_a_player && read_alike && (follows_from(one, other) || follows_from(other, one))
}

/// A filter may leave only one binding, so an arm that has one is passed.
fn same_for_each_binding(arm: &Label) -> Option<Diagnostic> {
    let variable = arm.binder.variables.first()?;
    (is_fixed(&arm.value) && arm.binder.filters.is_empty()).then(|| {
        let message = format!("this label is repeated for each `{}`", variable.name);
        warning(arm.value.span, &message, &format!("put `{{{}}}` in it", variable.name))
    })
}

fn is_fixed(label: &Expr) -> bool {
    matches!(label.kind, ExprKind::Text(_))
}

fn warning(span: Span, message: &str, help: &str) -> Diagnostic {
    Diagnostic::warning(Code::UNCLEAR_LABEL, span, message).with_help(help)
}
