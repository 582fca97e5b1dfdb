//! Whose each saved thread is in the new scenario, and which steps it runs there.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::threads::astray;
use super::values::{role_sources, role_types, variable_types};
use super::{Importer, Migrated, find};
use crate::engine::model::thread::Task;
use crate::ir::{
    Branch, Event, Id, NormId, Op, Pc, Program, Reaction, RuleId, ScriptId, Slot, SlotTypes, Type,
    script_listing,
};
use crate::save::edit::nets::{NetOf, follow_branch, follow_transition};
use crate::save::edit::steps::{Alignment, Steps, shape};
use crate::save::sections::{self as saved, OccurrenceNumber, Origin};
use crate::world::OccurrenceId;

/// Whose a thread is. Its occurrence has no key yet.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Body(OccurrenceNumber),
    Return(OccurrenceNumber),
    Task(OccurrenceNumber, Task),
    Rule(RuleId),
    Breach(NormId),
}

/// Some steps, in the old scenario and the new.
pub(super) struct Body<'a> {
    pub script: Option<ScriptId>,
    pub steps: Alignment<'a>,
    /// The types of the roles or parameters, and of the other variables that are read.
    pub params: [Vec<Type>; 2],
    locals: [SlotTypes; 2],
    /// The new slots of the variables that are bound before the first step.
    given: FxHashMap<Slot, Slot>,
    taken: RefCell<FxHashMap<Pc, Rc<[Pc]>>>,
}

/// All that tells one [`Body`] from another.
struct Outline {
    scripts: [Option<ScriptId>; 2],
    params: [Vec<Type>; 2],
    given: FxHashMap<Slot, Slot>,
}

/// The bodies that have steps, each aligned once.
#[derive(Default)]
pub(super) struct Bodies<'a>(FxHashMap<[Option<ScriptId>; 2], Rc<Body<'a>>>);

impl Home {
    pub fn owner(self) -> Option<OccurrenceNumber> {
        match self {
            Home::Body(owner) | Home::Return(owner) | Home::Task(owner, _) => Some(owner),
            Home::Rule(_) | Home::Breach(_) => None,
        }
    }
}

impl Body<'_> {
    /// The slot that a variable has now, if it has one.
    pub fn slot(&self, old: Slot) -> Option<Slot> {
        let is_param = old.index() < self.params[0].len();
        self.given.get(&old).copied().or_else(|| self.steps.slot(old).filter(|_| !is_param))
    }

    /// The type of a variable in the old scenario (0) or the new (1). It has none if nothing reads it.
    pub fn type_of(&self, side: usize, slot: Slot) -> Option<Type> {
        self.params[side].get(slot.index()).or(self.locals[side].get(&slot)).copied()
    }

    /// The old steps that a thread at one of them has been through, blocks and all.
    pub fn taken_before(&self, step: Pc) -> Rc<[Pc]> {
        let find = || {
            let (all, is_passed) =
                (self.steps.old.all, shape::passed_before(self.steps.old.all, step));
            let is_written = |pc: Pc| !matches!(all[pc].op, Op::Jump(_) | Op::End);
            let is_taken =
                |&pc: &Pc| is_passed[pc] && is_written(pc) && shape::end_of(all, pc) <= step;
            (0..all.len()).filter(is_taken).collect()
        };
        self.taken.borrow_mut().entry(step).or_insert_with(find).clone()
    }
}

impl<'a> Bodies<'a> {
    /// `None` if the thread's rule, event or part of a net is gone.
    pub fn of_root(
        &mut self,
        importer: &Importer<'a>,
        thread: &saved::Thread,
    ) -> Migrated<Option<(Home, Rc<Body<'a>>)>> {
        let found = match &thread.origin {
            Origin::Branch(_) => return Err(astray()),
            Origin::Cause(name) => of_cause(importer, name)?,
            Origin::Breach(name) => of_breach(importer, name)?,
            Origin::Body(owner)
            | Origin::Return(owner)
            | Origin::Choice(owner, _)
            | Origin::Task(owner, ..)
            | Origin::Composite(owner, _) => of_occurrence(importer, *owner, &thread.origin)?,
        };
        let Some((home, outline)) = found else { return Ok(None) };
        if let Home::Rule(_) | Home::Breach(_) = home {
            let variables = importer.values(&thread.variables)?;
            if importer.fit_all(&variables, &outline.params[0], &outline.params[1]).is_none() {
                return Ok(None);
            }
        }
        let body = match outline.scripts {
            [None, None] => align(importer, outline),
            scripts => self.0.entry(scripts).or_insert_with(|| align(importer, outline)).clone(),
        };
        Ok(Some((home, body)))
    }
}

fn align<'a>(importer: &Importer<'a>, Outline { scripts, params, given }: Outline) -> Rc<Body<'a>> {
    let side = |program: &'a Program, script: Option<ScriptId>| {
        let all = script.map_or(&[][..], |script| &program.scripts[script].instructions);
        let (text, types) = script.map(|it| script_listing(program, it)).unwrap_or_default();
        (Steps { program, all }, text, types)
    };
    let (old, old_text, old_types) = side(importer.old.program, scripts[0]);
    let (new, new_text, new_types) = side(importer.new.program, scripts[1]);
    let is_same = old_text == new_text && params[0].len() == params[1].len();
    let steps = if is_same { Alignment::of_equals(old, new) } else { Alignment::find(old, new) };
    let locals = [old_types, new_types];
    Rc::new(Body { script: scripts[1], steps, params, locals, given, taken: RefCell::default() })
}

fn of_rule(scripts: [ScriptId; 2], params: [Vec<Type>; 2]) -> Outline {
    let given =
        (0..params[0].len()).map(|at| (Slot::from_index(at), Slot::from_index(at))).collect();
    Outline { scripts: scripts.map(Some), params, given }
}

fn of_cause(importer: &Importer, name: &str) -> Migrated<Option<(Home, Outline)>> {
    let steps = |program: &Program, id: RuleId| match program.rules[id].reaction {
        Reaction::Run(script) => Some((script, variable_types(&program.rules[id].binder))),
        _ => None,
    };
    let was = steps(importer.old.program, find(&importer.old.rules, name)?).ok_or_else(astray)?;
    let id = importer.new.rules.find(name);
    let is = id.and_then(|id| Some((id, steps(importer.new.program, id)?)));
    Ok(is.map(|(id, is)| (Home::Rule(id), of_rule([was.0, is.0], [was.1, is.1]))))
}

fn of_breach(importer: &Importer, name: &str) -> Migrated<Option<(Home, Outline)>> {
    let steps = |program: &Program, id: NormId| {
        Some((program.norms[id].otherwise?, variable_types(&program.norms[id].variables)))
    };
    let was = steps(importer.old.program, find(&importer.old.norms, name)?).ok_or_else(astray)?;
    let id = importer.new.norms.find(name);
    let is = id.and_then(|id| Some((id, steps(importer.new.program, id)?)));
    Ok(is.map(|(id, is)| (Home::Breach(id), of_rule([was.0, is.0], [was.1, is.1]))))
}

fn of_occurrence(
    importer: &Importer,
    owner: OccurrenceNumber,
    origin: &Origin,
) -> Migrated<Option<(Home, Outline)>> {
    let new =
        importer.engine.world.occurrences().get(OccurrenceId(owner)).ok_or_else(astray)?.event;
    let old = importer.new.events.counterpart(new, &importer.old.events).ok_or_else(astray)?;
    let events @ [was, is] = [&importer.old.program.events[old], &importer.new.program.events[new]];
    let sources = role_sources(was, is).into_iter().enumerate();
    let given =
        sources.filter_map(|(to, from)| Some((Slot::from_index(from?), Slot::from_index(to))));
    let mut outline =
        Outline { scripts: [None; 2], params: events.map(role_types), given: given.collect() };
    let home = match origin {
        Origin::Body(_) => {
            outline.scripts = [was.script, is.script];
            Some(Home::Body(owner))
        }
        Origin::Return(_) => {
            outline.params = Default::default();
            Some(Home::Return(owner))
        }
        _ => task(importer, events, origin, &mut outline)?.map(|task| Home::Task(owner, task)),
    };
    Ok(home.map(|home| (home, outline)))
}

/// What a thread of a net does in the new one. It fills in the steps of that.
fn task(
    importer: &Importer,
    [was, is]: [&Event; 2],
    origin: &Origin,
    outline: &mut Outline,
) -> Migrated<Option<Task>> {
    let old = NetOf(importer.old.program, was.net.as_ref().ok_or_else(astray)?);
    let Some(new) = is.net.as_ref().map(|net| NetOf(importer.new.program, net)) else {
        return Ok(None);
    };
    let (position, branch) = match *origin {
        Origin::Choice(_, transition) => (transition as usize, None),
        Origin::Task(_, transition, branch) => (transition as usize, Some(branch as usize)),
        Origin::Composite(_, ref name) => return Ok(composite(old, new, name)),
        _ => return Err(astray()),
    };
    let Some(transition) = follow_transition(old, new, position) else { return Ok(None) };
    let (before, now) = (&old.1.transitions[position], &new.1.transitions[transition]);
    let Some(branch) = branch else {
        let is_by_player = matches!(now.chooser, Some(crate::ir::Chooser::Player(..)));
        return Ok(is_by_player.then_some(Task::Choice(transition)));
    };
    let Some(found) = follow_branch((old, before), (new, now), branch) else { return Ok(None) };
    let (before, now) = (&before.branches[branch], &now.branches[found]);
    outline.scripts = [before.tasks, now.tasks];
    outline.given.extend(label_slots(before).zip(label_slots(now)));
    Ok(Some(Task::Branch(transition, found)))
}

fn label_slots(branch: &Branch) -> impl Iterator<Item = Slot> {
    branch.label.iter().flat_map(|label| &label.binder.variables).map(|variable| variable.slot)
}

/// The state of this name, if it still stands for the same event.
fn composite(old: NetOf, new: NetOf, name: &str) -> Option<Task> {
    let event = |NetOf(program, net): NetOf| {
        let state = net.states.iter().position(|state| state.name == name)?;
        Some((state, program.events[net.states[state].composite.as_ref()?.event].name.clone()))
    };
    let ((_, before), (state, now)) = event(old).zip(event(new))?;
    (before == now).then_some(Task::Composite(state))
}
