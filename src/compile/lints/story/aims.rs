//! Goals, duties and `achieve` steps that no plan could do anything for.

use rustc_hash::FxHashMap;

use super::bounds::Bound;
use super::survey::{Doer, Means, Survey, Write, Written};
use crate::ir::{
    Comparison, Domain, Event, EventId, EventKind, Expr, ExprKind, Function, IdVec, Op, Program,
    Question, Reaction, Spatial, TableId, Task, Type, TypeId, kinds,
};
use crate::source::{Code, Diagnostic};

/// With more writes to one table than this, one of them is taken to help.
const MOST_WRITES_TRIED: usize = 64;

struct Planner<'a> {
    program: &'a Program,
    is_plannable: IdVec<EventId, bool>,
    writes: FxHashMap<TableId, Vec<&'a Write>>,
}

struct Aim<'a> {
    test: &'a Expr,
    /// The type of whoever plans. The director, who has every agent's events, is `Agent`.
    agent: TypeId,
    /// What is maintained also rules out the steps that would break it.
    is_maintained: bool,
}

pub(super) fn check(survey: &Survey) -> Vec<Diagnostic> {
    let program = survey.program;
    let is_plannable = program.events.iter().map(Event::is_plannable).collect();
    let mut planner = Planner { program, is_plannable, writes: FxHashMap::default() };
    for write in survey.writes.iter().filter(|write| write.doer != Doer::Given) {
        planner.writes.entry(write.table).or_default().push(write);
    }
    let aims = aims_of(survey).into_iter();
    let hopeless = aims.filter(|aim| !planner.can_affect(aim, aim.test, Some(true)));
    hopeless.map(|aim| planner.warning(&aim)).collect()
}

fn aims_of<'a>(survey: &Survey<'a>) -> Vec<Aim<'a>> {
    let (program, mut aims) = (survey.program, Vec::new());
    let mut add = |condition, agent: Option<Type>, is_maintained| {
        let agent = if let Some(Type::Entity(ty)) = agent { ty } else { TypeId::AGENT };
        aims.push(Aim { test: &program.conditions[condition].expr, agent, is_maintained });
    };
    for rule in program.rules.iter() {
        let type_in = |slot: usize| rule.binder.variables.get(slot).map(|it| Domain::ty(it.domain));
        match rule.reaction {
            Reaction::Pursue(goal) => {
                add(program.goals[goal].condition, type_in(0), program.goals[goal].maintained);
            }
            Reaction::Oblige(norm) => {
                if let Some(duty) = &program.norms[norm].duty
                    && let Task::Achieve(condition) = duty.task
                {
                    add(condition, type_in(duty.agent.0 as usize), false);
                }
            }
            _ => {}
        }
    }
    for (doer, instruction) in &survey.steps {
        let Op::Achieve { goal, by } = &instruction.op else { continue };
        let lead = match *doer {
            Doer::Event(id) if program.events[id].kind == EventKind::Event => {
                program.events[id].roles.first().map(|lead| lead.ty)
            }
            _ => None,
        };
        add(*goal, by.as_ref().map(|agent| agent.ty).or(lead), false);
    }
    aims
}

impl Planner<'_> {
    /// Whether some step of a plan moves this part towards `wanted` or, with none, moves it at all.
    fn can_affect(&self, aim: &Aim, part: &Expr, wanted: Option<bool>) -> bool {
        let wanted = wanted.filter(|_| !aim.is_maintained);
        let changes = |table| self.has_effect(aim, table, |_| true);
        if let Some(bound) = wanted.and_then(|wanted| Bound::of(part, wanted)) {
            return self.has_effect(aim, bound.table, |value| helps(value, bound))
                || bound.keys.iter().any(|key| self.can_affect(aim, key, None));
        }
        let (mut is_affected, within) = match &part.kind {
            ExprKind::Not(_) => (false, wanted.map(|wanted| !wanted)),
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Really(_) => (false, wanted),
            ExprKind::Fact(table, _) => (changes(*table), None),
            ExprKind::Apply(Function::Spatial(Spatial::In), _) => {
                (changes(TableId::POS) || changes(TableId::HOLDER), None)
            }
            ExprKind::Occurrences(Question::Done | Question::Times, pattern) => {
                (self.can_use(aim, pattern.event), None)
            }
            ExprKind::Concept(..) => (true, None),
            kinds::literals!()
            | kinds::names!()
            | kinds::history!()
            | ExprKind::Template(_)
            | ExprKind::Now
            | ExprKind::Arithmetic(..)
            | ExprKind::Compare { .. }
            | ExprKind::Apply(..)
            | ExprKind::If(_)
            | ExprKind::Let(..)
            | ExprKind::Fold(..)
            | ExprKind::At(_)
            | ExprKind::Believes(_) => (false, None),
        };
        part.for_each_child(|child| {
            is_affected = is_affected || self.can_affect(aim, child, within)
        });
        is_affected
    }

    fn has_effect(&self, aim: &Aim, table: TableId, helps: impl Fn(Written) -> bool) -> bool {
        let is_step = |write: &&Write| match write.doer {
            Doer::Event(event) => {
                write.means == Means::Effect && helps(write.value) && self.can_use(aim, event)
            }
            _ => false,
        };
        let writes = self.writes.get(&table);
        writes.is_some_and(|all| all.len() > MOST_WRITES_TRIED || all.iter().any(is_step))
    }

    fn can_use(&self, aim: &Aim, id: EventId) -> bool {
        let (program, event) = (self.program, &self.program.events[id]);
        let can_lead = match event.roles.first().map(|lead| lead.ty) {
            Some(Type::Entity(ty)) => program.is_a(ty, aim.agent) || program.is_a(aim.agent, ty),
            _ => false,
        };
        self.is_plannable[id] && (can_lead || event.planning.delegable.is_some())
    }

    fn warning(&self, aim: &Aim) -> Diagnostic {
        let test = self.program.sources.quote(aim.test.span);
        let message = format!("no plan can make `{test}` true");
        let warning = Diagnostic::warning(Code::NEVER_ACHIEVED, aim.test.span, message);
        let mut near_miss = None;
        aim.test.walk(&mut |part| {
            let ExprKind::Fact(table, _) = part.kind else { return };
            let mut writes = self.writes.get(&table).into_iter().flatten();
            let excuse = |write: &&Write| Some((write.span, self.excuse(aim, write)?));
            near_miss = near_miss.take().or_else(|| writes.find_map(excuse));
        });
        let help = "a plan chains events by their `effect` clauses, so give an event this effect";
        match near_miss {
            Some((span, excuse)) => warning.with_related(span, excuse).with_help(help),
            None => warning.with_help(help),
        }
    }

    /// Why a plan cannot rely on a change.
    fn excuse(&self, aim: &Aim, write: &Write) -> Option<String> {
        let Doer::Event(id) = write.doer else { return Some("no plan fires a cause".to_owned()) };
        let (event, agent) = (&self.program.events[id], &self.program.types[aim.agent].name);
        let name = &event.name;
        Some(match event.kind {
            _ if write.means != Means::Effect => "this is not an `effect`".to_owned(),
            kind if kind != EventKind::Event => format!("`{name}` is a phenomenon"),
            _ if event.planning.scripted => format!("`{name}` is `scripted`"),
            _ if !self.is_plannable[id] => format!("`{name}` has a random effect"),
            _ if self.can_use(aim, id) => return None,
            _ => format!("no `{agent}` can lead `{name}`, and it is not `delegable`"),
        })
    }
}

fn helps(value: Written, bound: Bound) -> bool {
    match value {
        Written::Constant(value) => bound.admits(value),
        Written::More => !matches!(bound.comparison, Comparison::Less | Comparison::AtMost),
        Written::Less => !matches!(bound.comparison, Comparison::Greater | Comparison::AtLeast),
        Written::Anything | Written::None => true,
    }
}
