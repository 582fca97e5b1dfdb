//! Answers "why?" and "why not?", from a run's history and the scenario's text. It changes nothing.
//!
//! An answer is a tree. Each file follows one kind of link, and hands over to another at its end: from a
//! false fact to the events that would set it, from an event to whatever would ask for it, from a rule to
//! the part of its condition that was missing.

mod askers;
mod candidates;
mod causes;
mod comings;
mod crowds;
mod draws;
mod facts;
mod finding;
mod giving_up;
mod horizon;
mod moments;
mod obstacles;
mod overview;
mod plans;
mod progress;
mod sight;
mod sites;
mod steps;
mod summary;
mod tellings;
mod triggers;
mod values;
mod view;

use std::cell::Cell;

use rustc_hash::FxHashMap;

pub(crate) use finding::Finding;

use crate::compile::Subject;
use crate::engine::{Run, State};
use crate::ir::{EventId, Expr, Program, RuleId, write_duration};
use crate::source::Span;
use crate::world::{EntityId, Frame, OccurrenceId, Show, Stamp, Value, World, matches_term};
use finding::SEE_ABOVE;
use view::View;

/// How many occurrences, bindings or parts of one thing are worth reading about.
const MOST_SHOWN: usize = 3;
/// How many ways of bringing one thing about are followed.
const MOST_WAYS: usize = 8;

/// What is known of a cast or a binding. `None` stands for any value.
type Wanted = [Option<Value>];

/// Which way an inquiry looks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Asking {
    /// Back along the causes of what is.
    Why,
    /// At what would have made it otherwise.
    WhyNot,
    /// The same, for a list of many things, each of which gets a few lines.
    Briefly,
}

pub(crate) struct Inquiry<'a> {
    program: &'a Program,
    run: &'a Run,
    world: &'a World,
    state: &'a State,
    asking: Asking,
    /// Whether a fact leads on to what could change it.
    looks_ahead: bool,
    /// Each statement that has been gone into.
    told: FxHashMap<(String, Stamp), Told>,
    depth: usize,
    findings: usize,
    /// How many more bindings the present search may try.
    tries_left: Cell<usize>,
}

enum Told {
    Partly,
    WithGrounds,
    Barely,
}

impl Asking {
    /// How deep an answer goes, and how many statements it goes into.
    fn limits(self) -> (usize, usize) {
        match self {
            Asking::Why | Asking::WhyNot => (24, 100),
            Asking::Briefly => (2, 12),
        }
    }
}

impl Run {
    pub fn inquiry<'a>(&'a mut self, program: &'a Program, asking: Asking) -> Inquiry<'a> {
        self.index_history(program);
        Inquiry::new(program, self, asking)
    }

    /// The lines that say what keeps an occurrence from its end.
    pub(crate) fn holdup(&self, program: &Program, id: OccurrenceId) -> Vec<String> {
        Finding::with("", Inquiry::new(program, self, Asking::Briefly).obstacles(id)).branches()
    }
}

impl<'a> Inquiry<'a> {
    fn new(program: &'a Program, run: &'a Run, asking: Asking) -> Inquiry<'a> {
        Inquiry {
            program,
            run,
            world: &run.world,
            state: &run.state,
            asking,
            looks_ahead: asking == Asking::WhyNot,
            told: FxHashMap::default(),
            depth: 0,
            findings: 0,
            tries_left: Cell::new(0),
        }
    }

    /// `wanted` has the values of the subject's terms. The frame and the believer are an expression's.
    pub fn about_subject(
        &mut self,
        subject: &Subject,
        wanted: &Wanted,
        (frame, believer): (&Frame, Option<EntityId>),
    ) -> Vec<Finding> {
        match subject {
            Subject::Event(pattern) => self.about_event(pattern.event, wanted),
            Subject::Rule(rule, _) => self.about_rule(*rule, wanted),
            Subject::Ban(norm, _) => vec![self.breach_or_not(*norm, wanted, "")],
            Subject::Value(expr) => self.about_value(expr, frame, believer),
        }
    }

    fn about_event(&mut self, event: EventId, wanted: &Wanted) -> Vec<Finding> {
        let matches = self.matches(event, wanted);
        let mut findings = self.left_out(matches.len(), "earlier");
        let latest = &matches[matches.len().saturating_sub(MOST_SHOWN)..];
        for &id in latest {
            findings.push(match self.asking {
                Asking::Why => self.lineage(id, ""),
                _ => self.standing(id, ""),
            });
        }
        if matches.is_empty() {
            // One that is forgotten may well have happened, so it is not asked why it has not.
            if self.forgotten_occurrences(event).is_none() {
                (self.asking, self.looks_ahead) = (Asking::WhyNot, true);
            }
            findings.push(self.never_asked(event, wanted, ""));
        }
        findings
    }

    fn about_rule(&mut self, rule: RuleId, wanted: &Wanted) -> Vec<Finding> {
        let view = self.rule_view(rule, wanted);
        vec![
            self.firing_or_not(rule, &view, "", |inquiry, fired| inquiry.after_firing(rule, fired)),
        ]
    }

    pub fn about_value(
        &mut self,
        expr: &Expr,
        frame: &Frame,
        believer: Option<EntityId>,
    ) -> Vec<Finding> {
        let view = View { names_mind: true, ..View::of(frame, believer, self.world.stamp()) };
        let parts = self.parts(&view, expr);
        if parts.is_empty() { vec![Finding::plain(self.verdict(&view, expr))] } else { parts }
    }

    /// A statement, with what lies behind it unless that has been told or the answer is long enough.
    fn find(&mut self, text: String, behind: impl FnOnce(&mut Self) -> Vec<Finding>) -> Finding {
        self.find_once((text.clone(), Stamp::NEVER), text, behind)
    }

    fn find_once(
        &mut self,
        key: (String, Stamp),
        text: String,
        behind: impl FnOnce(&mut Self) -> Vec<Finding>,
    ) -> Finding {
        let (most_depth, most_findings) = self.asking.limits();
        match self.told.get(&key) {
            Some(Told::Partly) => {
                return Finding { is_circular: true, ..Finding::plain(text + SEE_ABOVE) };
            }
            Some(Told::WithGrounds) => return Finding::plain(text + SEE_ABOVE),
            Some(Told::Barely) => return Finding::plain(text),
            None if self.depth > most_depth => return Finding::plain(text),
            None => {}
        }
        let is_too_far = self.depth == most_depth || self.findings >= most_findings;
        // At the limit, one more level shows whether anything is being left out.
        let depth = if is_too_far { most_depth + 1 } else { self.depth + 1 };
        let outer = std::mem::replace(&mut self.depth, depth);
        self.findings += 1;
        self.told.insert(key.clone(), Told::Partly);
        let behind = behind(self);
        self.depth = outer;
        if is_too_far {
            self.told.remove(&key);
            return Finding::plain(if behind.is_empty() { text } else { text + " …" });
        }
        self.told.insert(key, if behind.is_empty() { Told::Barely } else { Told::WithGrounds });
        Finding::with(text, behind)
    }

    /// Looks only at how things came to be, and not at what could change them.
    fn looking_back<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.looks_ahead, false);
        let found = look(self);
        self.looks_ahead = outer;
        found
    }

    /// Says how many of a list are not shown.
    fn left_out(&self, count: usize, which: &str) -> Vec<Finding> {
        match count.saturating_sub(MOST_SHOWN) {
            0 => Vec::new(),
            1 => vec![Finding::plain(format!("(1 {which} one is left out)"))],
            more => vec![Finding::plain(format!("({more} {which} ones are left out)"))],
        }
    }

    /// In the order of their requests. A role that was never cast might have been anybody's.
    fn matches(&self, event: EventId, wanted: &Wanted) -> Vec<OccurrenceId> {
        let all = self.world.occurrences().entries();
        let all = all.filter(|(id, it)| it.event == event && !self.world.is_forgotten(*id));
        let matches = all.filter(|(_, it)| {
            let is_uncast = |value: &Value| value.is_none() && it.begun == Stamp::NEVER;
            wanted
                .iter()
                .zip(&it.roles)
                .all(|(term, value)| matches_term(term, value) || is_uncast(value))
        });
        matches.map(|(id, _)| id).collect()
    }

    fn show(&self) -> Show<'a> {
        Show { program: self.program, world: self.world }
    }

    /// `(party.evt:12)`
    fn place(&self, span: Span) -> String {
        let sources = &self.program.sources;
        format!("({}:{})", sources.file(span.file).name, sources.locate(span).0)
    }

    /// `steal(bob, _)`, with any other role that is wanted.
    fn call(&self, event: EventId, wanted: &Wanted) -> String {
        let event = &self.program.events[event];
        let mut args = Vec::new();
        for (position, role) in event.roles.iter().enumerate() {
            let value = wanted.get(position).cloned().flatten();
            match value.map(|value| self.show().role(&value, role.ty)) {
                value if role.is_parameter => args.push(value.unwrap_or("_".to_owned())),
                value => args.extend(value.map(|value| format!("{}: {value}", role.name))),
            }
        }
        format!("{}({})", event.name, args.join(", "))
    }
}

fn time(stamp: Stamp) -> String {
    write_duration(stamp.time())
}

/// A sentence about a subject, which a link such as "it is a step of" may tie to the line above.
fn sentence(link: &str, subject: &str, predicate: &str) -> String {
    if link.is_empty() {
        format!("{subject} {predicate}")
    } else {
        format!("{link} {subject}, which {predicate}")
    }
}

#[cfg(test)]
mod quotation_tests;
