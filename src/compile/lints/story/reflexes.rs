//! What a rule tests, and what it does before any time passes, for one binding of its variables.
//!
//! The first variable of a type is taken to be the same entity in every rule, and so is the second.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::bounds::{Bound, constant};
use super::survey::{Doer, Survey};
use crate::ir::{
    Change, ChangeKind, Command, Domain, EventId, Expr, ExprKind, Function, NamedId, Op, Program,
    Reaction, RuleId, ScriptId, TableId, Terms, Topic, kinds,
};

/// A rule that goes through more steps and calls than this in one instant is left out.
const MOST_STEPS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Arg {
    Variable(Domain, usize),
    Named(NamedId),
    Constant(i64),
}

/// With `None` for what is open, or not known.
pub(super) type Args = Vec<Option<Arg>>;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Fact(TableId, Vec<Arg>),
    Moment(Topic),
}

#[derive(Clone, Copy)]
pub(super) enum Update {
    To(f64),
    By(f64),
}

/// A subject is its position among all of them.
pub(super) enum Step {
    Set(Vec<(usize, Update)>),
    Moment(usize, Args),
}

#[derive(Default)]
pub(super) struct Reflex<'a> {
    pub rule: RuleId,
    pub bounds: Vec<(usize, Bound<'a>)>,
    pub moment: Option<(usize, Args)>,
    /// The text of a condition that no rule can change within an instant.
    pub premise: Option<&'a str>,
    pub steps: Vec<Step>,
    /// The tables that it changes in ways that are not followed.
    pub blurs: Vec<TableId>,
}

/// Whether some steps are over in the instant in which they start.
#[derive(PartialEq, Eq)]
enum Length {
    Instant,
    Lasting,
}

pub(super) struct Reflexes<'a> {
    program: &'a Program,
    /// The tables that anything changes once the world is made.
    changing: FxHashSet<TableId>,
    pub subjects: IndexSet<Subject, FxBuildHasher>,
    pub all: Vec<Reflex<'a>>,
    steps_left: usize,
}

impl<'a> Reflexes<'a> {
    /// The rules that are simple enough to follow.
    pub fn of(survey: &Survey<'a>) -> Reflexes<'a> {
        let writes = survey.writes.iter().filter(|write| write.doer != Doer::Given);
        let mut reflexes = Reflexes {
            program: survey.program,
            changing: writes.map(|write| write.table).collect(),
            subjects: IndexSet::default(),
            all: Vec::new(),
            steps_left: 0,
        };
        reflexes.all = survey.program.rules.ids().filter_map(|id| reflexes.reflex(id)).collect();
        reflexes
    }

    fn reflex(&mut self, id: RuleId) -> Option<Reflex<'a>> {
        let rule = Some(&self.program.rules[id]).filter(|rule| rule.every.is_none())?;
        let mut frame = Args::new();
        for (position, variable) in rule.binder.variables.iter().enumerate() {
            let earlier = rule.binder.variables[..position].iter();
            let number = earlier.filter(|other| other.domain == variable.domain).count();
            frame.push(Some(Arg::Variable(variable.domain, number)));
        }
        let mut reflex = Reflex { rule: id, ..Reflex::default() };
        for filter in &rule.binder.filters {
            self.add_test(&mut reflex, &filter.test, &frame)?;
        }
        self.steps_left = MOST_STEPS;
        match rule.reaction {
            Reaction::Run(script) => self.add_script(&mut reflex, script, &frame)?,
            Reaction::Begin(event) => self.add_event(&mut reflex, event, frame)?,
            _ => return None,
        };
        Some(reflex)
    }

    fn add_test(&mut self, reflex: &mut Reflex<'a>, test: &'a Expr, frame: &Args) -> Option<()> {
        if let Some(bound) = Bound::of(test, true) {
            reflex.bounds.push((self.fact(bound.table, bound.keys, frame)?, bound));
            return Some(());
        }
        if let ExprKind::Moment(topic, terms) = &test.kind {
            let args = args_of(terms, frame);
            let is_known =
                terms.iter().zip(&args).all(|(term, arg)| term.is_none() || arg.is_some());
            let moment = (self.subjects.insert_full(Subject::Moment(*topic)).0, args);
            return (is_known && reflex.moment.replace(moment).is_none()).then_some(());
        }
        let can_change = |part: &Expr| {
            if let ExprKind::Fact(table, _) = part.kind {
                return self.changing.contains(&table);
            }
            if let ExprKind::Apply(Function::Spatial(_), _) = part.kind {
                return self.changing.contains(&TableId::POS)
                    || self.changing.contains(&TableId::HOLDER);
            }
            !matches!(part.kind, ExprKind::Now) && part.reads_the_world()
        };
        let text = self.program.sources.text(test.span);
        (test.find(&can_change).is_none() && reflex.premise.replace(text).is_none()).then_some(())
    }

    fn fact(&mut self, table: TableId, keys: &[Expr], frame: &Args) -> Option<usize> {
        // Its bounds may depend on params, so what a change does to it is not known.
        if self.program.tables[table].bounds.is_some() {
            return None;
        }
        let keys = keys.iter().map(|key| arg_of(key, frame)).collect::<Option<_>>()?;
        Some(self.subjects.insert_full(Subject::Fact(table, keys)).0)
    }

    fn add_script(&mut self, reflex: &mut Reflex, id: ScriptId, frame: &Args) -> Option<Length> {
        for instruction in &self.program.scripts[id].instructions {
            self.steps_left = self.steps_left.checked_sub(1)?;
            match &instruction.op {
                Op::Command(Command::Set(changes) | Command::Assign(_, changes)) => {
                    self.add_changes(reflex, changes, frame)
                }
                Op::Command(Command::Start(request)) if request.at.is_none() => {
                    self.add_event(reflex, request.call.event, args_of(&request.call.args, frame))?;
                }
                Op::Command(Command::Cancel(_) | Command::Remove(_) | Command::Finish { .. }) => {
                    return None;
                }
                Op::Command(_) | Op::End => {}
                Op::Call(call) => {
                    if self.add_event(reflex, call.event, args_of(&call.args, frame))?
                        == Length::Lasting
                    {
                        return Some(Length::Lasting);
                    }
                }
                Op::Wait(length) if constant(length) == Some(0.0) => {}
                Op::Wait(_) | Op::WaitUntil(_) | Op::Act(_) => return Some(Length::Lasting),
                kinds::blocks!()
                | Op::Fail(_)
                | Op::Jump(_)
                | Op::JumpUnless(..)
                | Op::Break { .. }
                | Op::Countdown(..)
                | Op::Collect { .. }
                | Op::Next { .. }
                | Op::Achieve { .. }
                | Op::Choose { .. } => return None,
            }
        }
        Some(Length::Instant)
    }

    fn add_event(&mut self, reflex: &mut Reflex, id: EventId, cast: Args) -> Option<Length> {
        let event = &self.program.events[id];
        let is_sure_to_begin = event.requirements.is_empty()
            && cast.len() == event.roles.len()
            && cast.iter().all(Option::is_some);
        if !is_sure_to_begin || event.net.is_some() || !event.during.is_empty() {
            return None;
        }
        let first = reflex.steps.len();
        self.add_moment(reflex, Topic::Begins(id), &cast);
        if let Some(script) = event.script
            && self.add_script(reflex, script, &cast)? == Length::Lasting
        {
            // It holds its agents, so it does not begin again until time has passed.
            for step in reflex.steps.split_off(first) {
                let Step::Set(updates) = step else { continue };
                reflex.blurs.extend(updates.iter().filter_map(|(fact, _)| self.table_of(*fact)));
            }
            return Some(Length::Lasting);
        }
        self.add_changes(reflex, &event.effects, &cast);
        self.add_moment(reflex, Topic::Completes(id), &cast);
        Some(Length::Instant)
    }

    pub fn table_of(&self, subject: usize) -> Option<TableId> {
        match self.subjects[subject] {
            Subject::Fact(table, _) => Some(table),
            Subject::Moment(_) => None,
        }
    }

    fn add_moment(&mut self, reflex: &mut Reflex, topic: Topic, cast: &Args) {
        let subject = self.subjects.insert_full(Subject::Moment(topic)).0;
        reflex.steps.push(Step::Moment(subject, cast.clone()));
    }

    fn add_changes(&mut self, reflex: &mut Reflex, changes: &[Change], frame: &Args) {
        let mut updates: Vec<(usize, Update)> = Vec::new();
        for change in changes.iter().take(MOST_STEPS).filter(|change| change.believers.is_empty()) {
            match self.update(change, frame) {
                Some(update) if updates.iter().all(|(fact, _)| *fact != update.0) => {
                    updates.push(update)
                }
                _ => reflex.blurs.push(change.table()),
            }
        }
        self.steps_left = self.steps_left.saturating_sub(changes.len());
        reflex.steps.push(Step::Set(updates));
    }

    fn update(&mut self, change: &Change, frame: &Args) -> Option<(usize, Update)> {
        let (keys, update) = match &change.kind {
            _ if change.lasting.is_some() => return None,
            ChangeKind::Assign { keys, value, .. } => (keys, Update::To(constant(value)?)),
            ChangeKind::Add { keys, amount, .. } => (keys, Update::By(constant(amount)?)),
            _ => return None,
        };
        Some((self.fact(change.table(), keys, frame)?, update))
    }
}

fn args_of(terms: &Terms, frame: &Args) -> Args {
    terms.iter().map(|term| arg_of(term.as_ref()?, frame)).collect()
}

fn arg_of(value: &Expr, frame: &Args) -> Option<Arg> {
    if let ExprKind::Slot(slot) = value.kind {
        return *frame.get(slot.0 as usize)?;
    }
    if let ExprKind::Named(id) = value.kind {
        return Some(Arg::Named(id));
    }
    if let ExprKind::Int(whole) = value.kind { Some(Arg::Constant(whole)) } else { None }
}
