//! Declarations that nothing uses. Those of a file that is only used may be there for others.

use rustc_hash::FxHashSet;

use super::survey::{Means, Survey};
use crate::compile::symbols::{Callable, Global, Names};
use crate::ir::{Event, EventId, EventKind, Op, TableId, Task, Type};
use crate::source::{Code, Diagnostic, FileId, Span};

pub(super) fn check(survey: &Survey) -> Vec<Diagnostic> {
    let symbols = survey.symbols;
    let mut warnings = Vec::new();
    warnings.extend(unmentioned(&symbols.types, |ty| {
        Some(if matches!(ty, Type::Enum(_)) { "enum" } else { "type" })
    }));
    warnings.extend(unmentioned(&symbols.globals, |global| {
        matches!(global, Global::Param(_)).then_some("param")
    }));
    warnings.extend(unmentioned(&symbols.callables, |callable| match callable {
        Callable::Relation(_) => Some("relation"),
        Callable::Define(_) => Some("define"),
        Callable::Map(_) => Some("map"),
        Callable::Event(_) => None,
    }));
    warnings.extend(unmentioned(&symbols.bodies, |_| Some("body")));
    warnings.extend(unmentioned(&symbols.motions, |_| Some("motion")));
    warnings.extend(attributes(survey));
    warnings.extend(actions(survey));
    warnings.extend(events(survey));
    warnings.extend(kinds(survey));
    warnings.retain(|warning| warning.span.file == FileId(0));
    warnings
}

fn unused(kind: &str, name: &str, span: Span) -> Diagnostic {
    Diagnostic::warning(Code::UNUSED, span, format!("the {kind} `{name}` is never used")).with_help(
        format!("remove it; if a query or a host needs it, write `# allow {}`", Code::UNUSED),
    )
}

fn unmentioned<T: Copy>(names: &Names<T>, kind: fn(T) -> Option<&'static str>) -> Vec<Diagnostic> {
    let idle = names.declared().filter(|declared| !declared.is_mentioned);
    idle.filter_map(|it| Some(unused(kind(it.value)?, it.name, it.span))).collect()
}

fn attributes(survey: &Survey) -> Vec<Diagnostic> {
    // A sheet gives values under headings of its own spelling.
    let given = survey.writes.iter().filter(|write| write.means != Means::Default);
    let given: FxHashSet<TableId> = given.map(|write| write.table).collect();
    let all = survey.symbols.attributes.iter().flatten();
    let idle = all.filter(|(_, (table, _))| {
        !table.is_built_in()
            && !given.contains(table)
            && !survey.symbols.mentioned_attributes.contains(table)
    });
    idle.map(|(name, (_, span))| unused("attribute", name, *span)).collect()
}

/// A step may come to any version of the action that it names.
fn actions(survey: &Survey) -> Vec<Diagnostic> {
    let actions = &survey.program.actions;
    let performed = survey.steps.iter().filter_map(|(_, instruction)| {
        let Op::Act(act) = &instruction.op else { return None };
        Some(actions[act.action].name.as_str())
    });
    let performed: FxHashSet<&str> = performed.collect();
    let idle = actions.iter().filter(|action| !performed.contains(action.name.as_str()));
    idle.map(|action| unused("action", &action.name, action.span)).collect()
}

fn kinds(survey: &Survey) -> Vec<Diagnostic> {
    let is_kind = |id: EventId| survey.program.events[id].kind == EventKind::Kind;
    let idle = survey.symbols.callables.declared().filter(|declared| !declared.is_mentioned);
    let idle = idle.filter(|it| matches!(it.value, Callable::Event(id) if is_kind(id)));
    idle.map(|it| unused("kind", it.name, it.span)).collect()
}

fn events(survey: &Survey) -> Vec<Diagnostic> {
    let program = survey.program;
    let mut duties = program.norms.iter().flat_map(|norm| &norm.duty);
    let has_planner = !program.goals.is_empty()
        || program.events.iter().any(|event| event.planning.repair)
        || duties.any(|duty| matches!(duty.task, Task::Achieve(_)))
        || survey.steps.iter().any(|(_, step)| matches!(step.op, Op::Achieve { .. }));
    let is_started = |id: EventId, event: &Event| {
        let can_bear_on_an_aim = !event.effects.is_empty() || program.asked_events.contains(&id);
        !event.kind.can_be_requested()
            || survey.requested.contains(&id)
            || (has_planner && can_bear_on_an_aim && event.is_plannable())
            || (survey.has_or_similar && !event.drama.is_empty())
    };
    let help = format!(
        "start it, call it or `offer` it; if a host or the REPL starts it, write `# allow {}`",
        Code::UNUSED
    );
    let idle = program.events.entries().filter(|(id, event)| !is_started(*id, event));
    let warning = |(_, event): (EventId, &Event)| {
        let message = format!("nothing in the scenario or its tests starts `{}`", event.name);
        Diagnostic::warning(Code::UNUSED, event.span, message).with_help(&help)
    };
    idle.map(warning).collect()
}
