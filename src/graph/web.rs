//! Draws what sets off what: events, causes and norms, and the facts that pass between them.

use indexmap::{IndexMap, IndexSet};

use super::drawing::{Colour, Drawing, Flow, Pen, Shape};
use crate::ir::{
    Binder, Change, ChangeKind, Chooser, Command, ConditionId, Event, EventId, EventKind, Expr,
    ExprKind, GoalId, MapId, Matter, News, Norm, NormId, Op, Program, Question, Reaction, RuleId,
    ScriptId, TableId, Task, Topic, kinds,
};

pub(super) fn whole(program: &Program) -> Drawing {
    let web = Web::of(program);
    let ties: Vec<&Tie> = web.ties.iter().collect();
    web.draw("events, causes and norms", web.declared.iter().copied(), &ties)
}

/// The parts of this name, and those tied to them.
pub(super) fn around(program: &Program, name: &str) -> Option<Drawing> {
    let web = Web::of(program);
    let parts: Vec<Part> =
        web.declared.iter().copied().filter(|&part| web.looks(part).name == name).collect();
    let is_near = |tie: &&Tie| parts.contains(&tie.from) || parts.contains(&tie.to);
    let ties: Vec<&Tie> = web.ties.iter().filter(is_near).collect();
    let title = format!("around {name}");
    (!parts.is_empty()).then(|| web.draw(&title, parts.iter().copied(), &ties))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Event(EventId),
    Cause(RuleId),
    Norm(NormId),
    Goal(GoalId),
    Ambient(RuleId),
    Map(MapId),
    Fact(TableId),
}

#[derive(PartialEq, Eq, Hash)]
struct Tie {
    from: Part,
    to: Part,
    kind: TieKind,
    word: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TieKind {
    Asks,
    Stops,
    Informs,
}

struct Looks<'a> {
    name: &'a str,
    /// The word that declares it. The commonest parts go without.
    keyword: &'static str,
    shape: Shape,
    fill: Colour,
}

struct Web<'a> {
    program: &'a Program,
    declared: IndexSet<Part>,
    ties: IndexSet<Tie>,
}

impl<'a> Web<'a> {
    fn of(program: &'a Program) -> Web<'a> {
        let mut web = Web { program, declared: IndexSet::new(), ties: IndexSet::new() };
        program.events.entries().for_each(|(id, event)| web.add_event(Part::Event(id), event));
        program.norms.entries().for_each(|(id, norm)| web.add_norm(Part::Norm(id), norm));
        for (id, rule) in program.rules.entries() {
            let part = match rule.reaction {
                Reaction::Run(script) => {
                    web.add_script(Part::Cause(id), script, "");
                    Part::Cause(id)
                }
                Reaction::Begin(event) => Part::Event(event),
                Reaction::Oblige(norm) => Part::Norm(norm),
                Reaction::Pursue(goal) => Part::Goal(goal),
                Reaction::Occupy(ambient) => {
                    for (_, call) in &program.ambients[ambient].choices {
                        web.tie(Part::Ambient(id), Part::Event(call.event), TieKind::Asks, "");
                    }
                    Part::Ambient(id)
                }
            };
            web.declared.insert(part);
            web.add_binder(part, &rule.binder);
        }
        for (id, goal) in program.goals.entries() {
            web.declared.insert(Part::Goal(id));
            web.add_condition(Part::Goal(id), goal.condition);
        }
        for (id, map) in program.maps.entries() {
            web.declared.insert(Part::Map(id));
            map.expressions().for_each(|expr| web.add_reads(Part::Map(id), expr));
        }
        web.drop_loose_facts();
        web
    }

    fn add_event(&mut self, part: Part, event: &Event) {
        self.declared.insert(part);
        event.requirements.iter().for_each(|it| self.add_condition(part, it.condition));
        event
            .during
            .iter()
            .chain(&event.effects)
            .for_each(|change| self.add_change(part, change, ""));
        event.script.into_iter().for_each(|script| self.add_script(part, script, ""));
        event
            .consents
            .iter()
            .filter_map(|it| it.condition)
            .for_each(|it| self.add_condition(part, it));
        for member in &event.members {
            self.tie(Part::Event(member.event), part, TieKind::Informs, "");
        }
        for line in event.sift.iter().flat_map(|sift| &sift.lines) {
            let word = if line.is_unless { "unless" } else { "done" };
            self.tie(Part::Event(line.pattern.event), part, TieKind::Informs, word);
        }
        let Some(net) = &event.net else { return };
        for call in net.states.iter().filter_map(|state| state.composite.as_ref()) {
            self.tie(part, Part::Event(call.event), TieKind::Asks, "");
        }
        for transition in &net.transitions {
            transition.guard.into_iter().for_each(|guard| self.add_condition(part, guard));
            transition.chooser.iter().for_each(|chooser| self.add_chooser(part, chooser));
            for branch in &transition.branches {
                branch.label.iter().for_each(|label| self.add_binder(part, &label.binder));
                branch.tasks.into_iter().for_each(|script| self.add_script(part, script, ""));
            }
        }
    }

    fn add_norm(&mut self, part: Part, norm: &Norm) {
        self.declared.insert(part);
        match norm.duty.as_ref().map(|duty| &duty.task) {
            Some(Task::Do(call)) => {
                self.tie(part, Part::Event(call.event), TieKind::Asks, "obliges")
            }
            Some(Task::Achieve(goal)) => self.add_condition(part, *goal),
            None => {}
        }
        for ruling in &norm.rulings {
            let (kind, word) = if ruling.permits {
                (TieKind::Informs, "permits")
            } else {
                (TieKind::Stops, "forbids")
            };
            self.tie(part, Part::Event(ruling.pattern.event), kind, word);
            self.add_binder(part, &ruling.binder);
        }
        norm.otherwise.into_iter().for_each(|script| self.add_script(part, script, "otherwise"));
    }

    fn add_script(&mut self, part: Part, script: ScriptId, word: &'static str) {
        for instruction in &self.program.scripts[script].instructions {
            match &instruction.op {
                Op::Call(call) => self.tie(part, Part::Event(call.event), TieKind::Asks, word),
                Op::Command(Command::Start(request)) => {
                    let word = if word.is_empty() { "starts" } else { word };
                    self.tie(part, Part::Event(request.call.event), TieKind::Asks, word);
                }
                Op::Command(Command::Cancel(pattern)) => {
                    self.tie(part, Part::Event(pattern.event), TieKind::Stops, "cancels");
                }
                Op::Command(Command::Set(changes) | Command::Assign(_, changes)) => {
                    changes.iter().for_each(|change| self.add_change(part, change, word));
                }
                Op::Command(Command::Tell { news: News::Change(change), .. }) => {
                    self.add_change(part, change, "tells");
                }
                Op::WaitUntil(condition) => self.add_condition(part, *condition),
                Op::Choose { chooser, .. } => self.add_chooser(part, chooser),
                kinds::blocks!()
                | kinds::control!()
                | Op::Command(_)
                | Op::Act(_)
                | Op::Wait(_)
                | Op::Fail(_)
                | Op::Achieve { .. } => {}
            }
        }
    }

    fn add_chooser(&mut self, part: Part, chooser: &Chooser) {
        if let Chooser::Map(map, _) = chooser {
            self.tie(Part::Map(*map), part, TieKind::Informs, "chooses");
        }
    }

    fn add_change(&mut self, part: Part, change: &Change, word: &'static str) {
        match &change.kind {
            ChangeKind::Assign { table, .. } | ChangeKind::Add { table, .. } => {
                self.tie(part, Part::Fact(*table), TieKind::Informs, word);
            }
            ChangeKind::Each(_, inner) => self.add_change(part, inner, word),
            ChangeKind::Put { .. } => {}
        }
    }

    fn add_binder(&mut self, part: Part, binder: &Binder) {
        binder.expressions().for_each(|expr| self.add_reads(part, expr));
    }

    fn add_condition(&mut self, part: Part, condition: ConditionId) {
        self.add_reads(part, &self.program.conditions[condition].expr);
    }

    fn add_reads(&mut self, reader: Part, expr: &Expr) {
        expr.walk(&mut |expr| {
            if let Some((source, word)) = source_of(expr) {
                self.tie(source, reader, TieKind::Informs, word);
            }
        });
    }

    fn tie(&mut self, from: Part, to: Part, kind: TieKind, word: &'static str) {
        self.ties.insert(Tie { from, to, kind, word });
    }

    /// A fact is drawn only where one part changes it and another reads it.
    fn drop_loose_facts(&mut self) {
        let mut ends: IndexMap<Part, [Vec<Part>; 2]> = IndexMap::new();
        for tie in &self.ties {
            ends.entry(tie.to).or_default()[0].push(tie.from);
            ends.entry(tie.from).or_default()[1].push(tie.to);
        }
        let is_kept = |part: Part| {
            let [writers, readers] = &ends[&part];
            let is_passed_on = !writers.is_empty() && !readers.is_empty();
            let is_private = writers.len() == 1 && writers == readers;
            !matches!(part, Part::Fact(_)) || (is_passed_on && !is_private)
        };
        self.ties.retain(|tie| is_kept(tie.from) && is_kept(tie.to));
    }

    fn draw(&self, title: &str, parts: impl Iterator<Item = Part>, ties: &[&Tie]) -> Drawing {
        let mut drawing = Drawing::new(title, Flow::Across);
        let mut parts: IndexSet<Part> = parts.collect();
        for tie in ties {
            let [from, to] = [tie.from, tie.to].map(|part| parts.insert_full(part).0);
            let pen = match tie.kind {
                TieKind::Asks => Pen::PLAIN,
                TieKind::Stops => Pen::AGAINST,
                TieKind::Informs => Pen::FAINT,
            };
            drawing.link(from, to, pen, &[tie.word.to_owned()]);
        }
        for part in parts {
            let Looks { name, keyword, shape, fill } = self.looks(part);
            drawing.node(shape, fill, &[format!("{keyword} {name}")]);
        }
        drawing
    }

    fn looks(&self, part: Part) -> Looks<'a> {
        let program = self.program;
        let (name, keyword, shape, fill) = match part {
            Part::Event(id) => match &program.events[id] {
                Event { name, kind: EventKind::Event, .. } => (name, "", Shape::Box, Colour::BLUE),
                Event { name, kind: EventKind::Net, .. } => {
                    (name, "net", Shape::Frame, Colour::BLUE)
                }
                Event { name, kind: EventKind::Kind, .. } => {
                    (name, "kind", Shape::Frame, Colour::GREY)
                }
                Event { name, kind: EventKind::Sift, .. } => {
                    (name, "sift", Shape::Hexagon, Colour::VIOLET)
                }
                Event { name, .. } => (name, "phenomenon", Shape::Box, Colour::GREY),
            },
            Part::Cause(id) => (&program.rules[id].name, "cause", Shape::Hexagon, Colour::YELLOW),
            Part::Norm(id) => (&program.norms[id].name, "norm", Shape::Hexagon, Colour::PINK),
            Part::Goal(id) => (&program.goals[id].name, "goal", Shape::Hexagon, Colour::GREEN),
            Part::Ambient(id) => (&program.rules[id].name, "ambient", Shape::Hexagon, Colour::GREY),
            Part::Map(id) => (&program.maps[id].name, "fcm", Shape::Frame, Colour::VIOLET),
            Part::Fact(id) => (&program.tables[id].name, "", Shape::Round, Colour::WHITE),
        };
        Looks { name, keyword, shape, fill }
    }
}

/// The part that an expression itself asks about, and the word that it asks with.
fn source_of(expr: &Expr) -> Option<(Part, &'static str)> {
    Some(match &expr.kind {
        ExprKind::Fact(table, _) => (Part::Fact(*table), ""),
        ExprKind::Concept(map, ..) => (Part::Map(*map), ""),
        ExprKind::Breached(norm, _) => (Part::Norm(*norm), "breached"),
        ExprKind::Testimony(testimony) => match testimony.claim.matter {
            Matter::Fact(table) => (Part::Fact(table), "told"),
            Matter::Deed(event) => (Part::Event(event), "told"),
        },
        ExprKind::Caused(patterns) => (Part::Event(patterns[1].event), "caused"),
        ExprKind::Occurrences(question, pattern) => {
            (Part::Event(pattern.event), word_of(*question))
        }
        ExprKind::Moment(topic, _) => match *topic {
            Topic::Begins(event) => (Part::Event(event), "begins"),
            Topic::Completes(event) => (Part::Event(event), "completes"),
            Topic::Fails(event) => (Part::Event(event), "fails"),
            Topic::Witnesses(event) => (Part::Event(event), "witnesses"),
            Topic::Hears(table) | Topic::HearsOfPast(table) => (Part::Fact(table), "hears"),
            Topic::HearsOfDeed(event) => (Part::Event(event), "hears"),
            Topic::Breaches(norm) => (Part::Norm(norm), "breaches"),
            _ => return None,
        },
        kinds::literals!()
        | kinds::names!()
        | kinds::connectives!()
        | kinds::shifts!()
        | ExprKind::Template(_)
        | ExprKind::Now
        | ExprKind::Arithmetic(..)
        | ExprKind::Compare { .. }
        | ExprKind::Apply(..)
        | ExprKind::If(_)
        | ExprKind::Let(..)
        | ExprKind::History(_)
        | ExprKind::Fold(..) => return None,
    })
}

fn word_of(question: Question) -> &'static str {
    match question {
        Question::Waiting => "waiting",
        Question::Running => "running",
        Question::Suspended => "suspended",
        Question::Pending => "pending",
        Question::Done => "done",
        Question::Failed => "failed",
        Question::Times => "times",
        Question::StartOf => "start_of",
        Question::EndOf => "end_of",
        Question::Reached(_) => "reached",
    }
}
