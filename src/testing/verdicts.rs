//! Says why a condition is false: the values of its parts, and why an event has not happened.

use crate::exec::Run;
use crate::ir::{
    Binder, Command, EventId, Expr, ExprKind, Op, Printer, Program, Reaction, Rule, ScriptId, Task,
};
use crate::world::{Flow, Frame, OccurrenceId};

/// How many occurrences, or ways of asking for one, are worth reading about.
const MOST_SHOWN: usize = 3;

pub(crate) fn explain(
    program: &Program,
    run: &mut Run,
    condition: &Expr,
    frame: &Frame,
) -> Vec<String> {
    let (mut frame, mut lines) = (frame.clone(), Vec::new());
    for part in run.eval(program, &mut frame).parts(condition) {
        let mut line = format!("`{}` is {}", part.text, part.value);
        if let Some((pattern, terms)) = part.pattern {
            let matches =
                run.eval(program, &mut frame).all_matches(pattern.event, &terms.into(), false);
            let reasons = if matches.is_empty() {
                why_not(program, run, pattern.event)
            } else {
                latest(program, run, &matches)
            };
            reasons.iter().for_each(|reason| line += &format!("\n  {reason}"));
        }
        lines.push(line);
    }
    if !run.unused_answers().is_empty() {
        let menu = run.menu(program).unwrap_or_default();
        lines.extend(run.unused_answers().iter().map(|answer| {
            let hint = crate::source::did_you_mean(
                answer,
                menu.iter().map(|possibility| &*possibility.label),
            );
            format!(
                "no choice has had the answer {}{}",
                crate::ir::write_text(answer),
                hint.map_or(String::new(), |hint| format!("; {hint}"))
            )
        }));
    }
    lines.extend(run.impasses(program).into_iter().take(MOST_SHOWN));
    lines
}

fn latest(program: &Program, run: &Run, all: &[OccurrenceId]) -> Vec<String> {
    all[all.len().saturating_sub(MOST_SHOWN)..]
        .iter()
        .map(|&id| run.describe(program, id))
        .collect()
}

fn why_not(program: &Program, run: &mut Run, event: EventId) -> Vec<String> {
    let occurrences = |run: &Run, event| -> Vec<OccurrenceId> {
        run.world
            .occurrences
            .entries()
            .filter(|(_, it)| it.event == event)
            .map(|(id, _)| id)
            .collect()
    };
    let others = occurrences(run, event);
    if !others.is_empty() {
        return [
            vec!["nothing asked for it with that cast, though:".to_owned()],
            latest(program, run, &others),
        ]
        .concat();
    }
    let mut reasons = Vec::new();
    for rule in program.rules.iter().filter(|rule| asks_for(program, rule, event)).take(MOST_SHOWN)
    {
        let obstacle = obstacle(program, run, rule)
            .map_or(String::new(), |conjunct| format!(", but nothing meets `{conjunct}` now"));
        reasons.push(format!("`{}` would ask for it{obstacle}", rule.name));
    }
    for (id, caller) in
        program.events.entries().filter(|(_, it)| calls(program, it.script, event)).take(MOST_SHOWN)
    {
        reasons.push(match occurrences(run, id).last() {
            Some(&last) => {
                format!("it is a step of `{}`, and {}", caller.name, run.describe(program, last))
            }
            None => format!("it is a step of `{}`, which was never asked for", caller.name),
        });
    }
    reasons.insert(0, "it was never asked for".to_owned());
    reasons
}

fn asks_for(program: &Program, rule: &Rule, event: EventId) -> bool {
    match rule.reaction {
        Reaction::Run(script) => calls(program, Some(script), event),
        Reaction::Begin(phenomenon) => phenomenon == event,
        Reaction::Oblige(norm) => program.norms[norm]
            .duty
            .iter()
            .any(|duty| matches!(&duty.task, Task::Do(call) if call.event == event)),
        Reaction::Occupy(id) => {
            program.ambients[id].choices.iter().any(|(_, call)| call.event == event)
        }
        Reaction::Pursue(_) => false,
    }
}

fn calls(program: &Program, script: Option<ScriptId>, event: EventId) -> bool {
    script.iter().flat_map(|&script| &program.scripts[script].instructions).any(|instruction| {
        match &instruction.op {
            Op::Call(call) => call.event == event,
            Op::Command(Command::Start(request)) => request.call.event == event,
            _ => false,
        }
    })
}

/// The first conjunct of a rule that no binding gets past.
fn obstacle(program: &Program, run: &mut Run, rule: &Rule) -> Option<String> {
    let mut binder = Binder { variables: rule.binder.variables.clone(), filters: Vec::new() };
    binder.variables.iter_mut().for_each(|variable| variable.shortcuts.clear());
    let blocking = rule.binder.filters.iter().find(|filter| {
        binder.filters.push((*filter).clone());
        let (mut frame, mut is_met) = (Frame::new(), false);
        let search = run.eval(program, &mut frame).each_binding(&binder, rule.span, |_| {
            is_met = true;
            Ok(Flow::Stop)
        });
        matches!(filter.test.kind, ExprKind::Moment(..)) || (search.is_ok() && !is_met)
    })?;
    let name = |slot: crate::ir::Slot, _| {
        rule.binder.variables.get(slot.0 as usize).map_or("_".to_owned(), |it| it.name.clone())
    };
    Some(Printer::new(program, &name).expr(&blocking.test))
}
