//! Draws a goal net. Its states are the first nodes, in their own order.

use super::drawing::{Colour, Drawing, Flow, Pen, Shape};
use crate::ir::{Branch, Chooser, Label, Net, Op, Program, ScriptId, Transition};

const TASKS_SHOWN: usize = 3;

pub(super) fn draw(program: &Program, name: &str, net: &Net) -> Drawing {
    let title = match &net.manager {
        Some(manager) => format!("net {name}, managed by {}", program.sources.quote(manager.span)),
        None => format!("net {name}"),
    };
    let mut drawing = Drawing::new(&title, Flow::Down);
    for (at, state) in net.states.iter().enumerate() {
        let is_start_or_end = at < 2;
        let fill = if is_start_or_end { Colour::GREEN } else { Colour::BLUE };
        match &state.composite {
            Some(call) => {
                let inside = format!("= {}", program.sources.quote(call.span));
                drawing.node(Shape::Frame, fill, &[&state.name, &inside])
            }
            None => drawing.node(Shape::Round, fill, &[&state.name]),
        };
    }
    for transition in &net.transitions {
        draw_transition(&mut drawing, program, transition);
    }
    drawing
}

fn draw_transition(drawing: &mut Drawing, program: &Program, transition: &Transition) {
    let guard = transition.guard.map(|guard| program.conditions[guard].expr.span);
    let guard = guard.map(|span| format!("if {}", program.sources.quote(span)));
    let Some(chooser) = &transition.chooser else {
        for branch in &transition.branches {
            let text: Vec<String> =
                guard.iter().cloned().chain(words_of(program, branch)).collect();
            connect(drawing, &transition.inputs, &branch.outputs, &text);
        }
        return;
    };
    let by = match chooser {
        Chooser::Chance => "chance".to_owned(),
        Chooser::Most => "most".to_owned(),
        Chooser::Player(agent, _) => format!("player {}", program.sources.quote(agent.span)),
        Chooser::Map(map, _) => program.maps[*map].name.clone(),
    };
    let choice = drawing.node(Shape::Hexagon, Colour::YELLOW, &[format!("choose by {by}")]);
    connect(drawing, &transition.inputs, &[choice], guard.as_slice());
    for branch in &transition.branches {
        connect(drawing, &[choice], &branch.outputs, &words_of(program, branch));
    }
}

/// A sequence is one arrow. A fork or a join goes through a bar, or a box that holds its words.
fn connect(drawing: &mut Drawing, inputs: &[usize], outputs: &[usize], text: &[String]) {
    if let (&[from], &[to]) = (inputs, outputs) {
        return drawing.link(from, to, Pen::PLAIN, text);
    }
    let middle = if text.is_empty() {
        drawing.node(Shape::Bar, Colour::INK, text)
    } else {
        drawing.node(Shape::Box, Colour::GREY, text)
    };
    inputs.iter().for_each(|&from| drawing.link(from, middle, Pen::PLAIN, &[]));
    outputs.iter().for_each(|&to| drawing.link(middle, to, Pen::PLAIN, &[]));
}

fn words_of(program: &Program, branch: &Branch) -> Vec<String> {
    let label = branch.label.iter().map(|label| label_words(program, label));
    label.chain(branch.tasks.iter().flat_map(|&script| tasks(program, script))).collect()
}

fn label_words(program: &Program, label: &Label) -> String {
    let values: Vec<String> = label.values().map(|it| program.sources.quote(it.span)).collect();
    let mut words = values.join(", ");
    let variables: Vec<&str> = label.binder.variables.iter().map(|it| it.name.as_str()).collect();
    if !variables.is_empty() {
        words += &format!(" for {}", variables.join(", "));
    }
    // One stretch of source from the first test to the last could cut a pair of brackets in two.
    let tests = label.binder.filters.iter().map(|filter| program.sources.quote(filter.test.span));
    let tests: Vec<String> = tests.collect();
    if !tests.is_empty() {
        words += &format!(" if {}", tests.join(" and "));
    }
    words + if label.is_once { " once =>" } else { " =>" }
}

/// The first steps that do something, as they are written.
fn tasks(program: &Program, script: ScriptId) -> Vec<String> {
    let does_something = |op: &Op| {
        use Op::{Achieve, Call, Command, Fail, Wait, WaitUntil};
        matches!(op, Command(_) | Call(_) | Wait(_) | WaitUntil(_) | Fail(_) | Achieve { .. })
    };
    let mut steps = program.scripts[script].instructions.iter().filter(|it| does_something(&it.op));
    let shown = steps.by_ref().take(TASKS_SHOWN);
    let mut tasks: Vec<String> = shown.map(|step| program.sources.quote(step.span)).collect();
    tasks.extend(steps.next().map(|_| "…".to_owned()));
    tasks
}
