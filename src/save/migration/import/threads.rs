//! The threads, each at its step.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::values::{role_types, variable_types};
use super::{Importer, Migrated, ensure, find, nonsense, pick, values};
use crate::engine::kernel::keys::{LiveKey, ThreadKey};
use crate::engine::model::activity::Activity;
use crate::engine::model::live::Requester;
use crate::engine::model::thread::{Source, Task, Thread, Wait};
use crate::engine::systems::choices;
use crate::ir::{
    Act, Event, Extent, Id, Op, Pc, Program, Reaction, ScriptId, Slot, SlotTypes, Type, kinds,
    script_listing,
};
use crate::save::migration::names::pc_of;
use crate::save::portable as saved;
use crate::world::{Frame, Status, Stream, Value, Whereabouts, set_slot};

/// Blocks nest no deeper than brackets do, with room to spare.
const DEEPEST: usize = 1_000;

/// Some steps, in the old program and the new.
#[derive(Default)]
pub(super) struct Body {
    scripts: [Option<ScriptId>; 2],
    is_changed: bool,
    /// The types of the roles or parameters, and of the other variables.
    params: [Vec<Type>; 2],
    locals: [SlotTypes; 2],
}

/// What is known of a thread once it has been read.
#[derive(Clone)]
pub(super) struct Place {
    /// `None` if it is not carried over as it was.
    pub thread: Option<(ThreadKey, Rc<Body>)>,
    depth: usize,
}

type Bodies = FxHashMap<[Option<ScriptId>; 2], Rc<Body>>;

fn astray() -> super::Misfit {
    nonsense("a thread is not at a step that it could be at")
}

impl<'a> Importer<'a> {
    pub(super) fn restore_threads(&mut self) -> Migrated {
        let (all, mut bodies, mut asked) =
            (&self.saved.present.threads, Bodies::default(), Vec::new());
        for saved in all {
            let (found, depth) = match saved.origin {
                saved::Origin::Branch(parent) => {
                    let parent = pick(&self.threads, parent)?.clone();
                    ensure(parent.depth < DEEPEST, "its blocks nest too deep")?;
                    (
                        parent.thread.map(|(key, body)| {
                            (self.engine.state.threads()[key].source, Some(key), body)
                        }),
                        parent.depth + 1,
                    )
                }
                _ => (self.root(saved, &mut bodies)?.map(|(source, body)| (source, None, body)), 0),
            };
            let thread = match found {
                Some((source, parent, body)) => {
                    Some((self.restore_thread(saved, source, parent, &body)?, body))
                }
                None => None,
            };
            match (&saved.wait, &thread) {
                (saved::Wait::Choosing(_, order), Some((key, _))) => {
                    asked.push((*order, asked.len(), *key))
                }
                (saved::Wait::Awaiting(child), None) => self.orphan(*child)?,
                _ => {}
            }
            self.threads.push(Place { thread, depth });
        }
        asked.sort_unstable();
        self.engine.systems.players.restore_asked(asked.into_iter().map(|(.., key)| key).collect());
        for thread in self.engine.state.restoring().threads.values_mut() {
            match (&mut thread.wait, thread.children.len()) {
                (Wait::Joining(left), count @ 1..) => *left = count,
                (Wait::Trying { .. } | Wait::Within { .. } | Wait::Queuing, 1) => {}
                (Wait::Joining(_) | Wait::Trying { .. } | Wait::Within { .. }, _) | (_, 1..) => {
                    return Err(astray());
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The step that asked for this occurrence is not carried over.
    pub(super) fn orphan(&mut self, number: saved::OccurrenceNumber) -> Migrated {
        self.pending
            .doomed
            .push((self.live(number)?, "what it was a step of is restarted or dropped"));
        Ok(())
    }

    /// Whose a thread is, and its steps, if it goes on from where it was.
    fn root(
        &mut self,
        saved: &saved::Thread,
        bodies: &mut Bodies,
    ) -> Migrated<Option<(Source, Rc<Body>)>> {
        let (old, new) = (self.old.program, self.engine.program);
        let (name, rule) = match &saved.origin {
            saved::Origin::Cause(name) => {
                let steps = |program: &Program, id| match program.rules[id].reaction {
                    Reaction::Run(script) => {
                        Some((script, variable_types(&program.rules[id].binder)))
                    }
                    _ => None,
                };
                let was = steps(old, find(&self.old.rules, name)?).ok_or_else(astray)?;
                let is = self
                    .new
                    .rules
                    .find(name)
                    .and_then(|id| Some((Source::Rule(id), steps(new, id)?)));
                (name.clone(), is.map(|(source, is)| (source, was, is)))
            }
            saved::Origin::Breach(name) => {
                let steps = |program: &Program, id| {
                    Some((
                        program.norms[id].otherwise?,
                        variable_types(&program.norms[id].variables),
                    ))
                };
                let was = steps(old, find(&self.old.norms, name)?).ok_or_else(astray)?;
                let is = self
                    .new
                    .norms
                    .find(name)
                    .and_then(|id| Some((Source::Breach(id), steps(new, id)?)));
                (format!("norm {name}"), is.map(|(source, is)| (source, was, is)))
            }
            origin => return self.owned_root(origin, bodies),
        };
        let variables = self.values(&saved.variables)?;
        let carried = rule.and_then(|(source, was, is)| {
            let frame = self.fit_all(&variables, &was.1, &is.1)?;
            Some((source, frame, self.body([Some(was.0), Some(is.0)], [was.1, is.1], bodies)))
        });
        match carried {
            Some((source, _, body)) if !body.is_changed => return Ok(Some((source, body))),
            Some((source, frame, body)) => {
                self.losses.push(format!("restarted the steps of {name}: they have changed"));
                let (cause, stream) = (self.cause(saved.cause)?, Stream(saved.stream));
                self.pending.fresh_threads.push(Thread {
                    frame,
                    cause,
                    stream,
                    ..Thread::new(source, body.scripts[1])
                });
            }
            None => self
                .losses
                .push(format!("dropped the steps of {name}: it is gone, or has other variables")),
        }
        Ok(None)
    }

    fn owned_root(
        &mut self,
        origin: &saved::Origin,
        bodies: &mut Bodies,
    ) -> Migrated<Option<(Source, Rc<Body>)>> {
        use saved::Origin::{Body, Choice, Composite};
        let (Body(number)
        | Choice(number, _)
        | saved::Origin::Task(number, ..)
        | Composite(number, _)) = *origin
        else {
            return Err(astray());
        };
        let key = self.live(number)?;
        if self.unsettled.contains(&key) {
            return Ok(None);
        }
        let live = &self.engine.state.lives()[key];
        let old = self.new.events.counterpart(live.event, &self.old.events).ok_or_else(astray)?;
        let events = [&self.old.program.events[old], self.engine.event_of(key)];
        let source = match *origin {
            Choice(_, transition) => Source::Task(key, Task::Choice(transition as usize)),
            saved::Origin::Task(_, transition, branch) => {
                Source::Task(key, Task::Branch(transition as usize, branch as usize))
            }
            Composite(_, ref state) => Source::Task(
                key,
                Task::Composite(self.state_of(live.event, state).ok_or_else(astray)?),
            ),
            _ => Source::Body(key),
        };
        let is_in_net = matches!(source, Source::Task(..));
        let has_begun = self.engine.status(key) != Some(Status::Waiting);
        ensure(
            has_begun
                && live.thread.is_none()
                && is_in_net == self.engine.systems.nets.marking(key).is_some(),
            "a thread has no owner",
        )?;
        let [was, is] = events.map(|event| script_of(event, source).ok_or_else(astray));
        Ok(Some((source, self.body([was?, is?], events.map(role_types), bodies))))
    }

    fn body(
        &self,
        scripts: [Option<ScriptId>; 2],
        params: [Vec<Type>; 2],
        bodies: &mut Bodies,
    ) -> Rc<Body> {
        let [Some(old), Some(new)] = scripts else {
            return Rc::new(Body { params, ..Body::default() });
        };
        let make = || {
            let (was, is) =
                (script_listing(self.old.program, old), script_listing(self.engine.program, new));
            Rc::new(Body { scripts, is_changed: was.0 != is.0, params, locals: [was.1, is.1] })
        };
        bodies.entry(scripts).or_insert_with(make).clone()
    }

    fn restore_thread(
        &mut self,
        saved: &'a saved::Thread,
        source: Source,
        parent: Option<ThreadKey>,
        body: &Body,
    ) -> Migrated<ThreadKey> {
        let thread = Thread {
            pc: saved.next.map(|step| self.pc(body, step)).transpose()?.unwrap_or(0),
            frame: self.variables(&saved.variables, body)?,
            is_paused: saved.is_paused,
            parent,
            viewer: self.entity_if_any(saved.viewer)?,
            cause: self.cause(saved.cause)?,
            stream: Stream(saved.stream),
            ..Thread::new(source, body.scripts[1])
        };
        let state = self.engine.state.restoring();
        let key = state.threads.insert(|| thread);
        match (parent, source) {
            (Some(parent), _) => state.threads[parent].children.push(key),
            (None, Source::Body(owner)) => state.lives[owner].thread = Some(key),
            (None, Source::Task(owner, _)) => state.lives[owner].extras_mut().tasks.extend([key]),
            (None, _) => {}
        }
        let wait = self.wait(key, &saved.wait, body)?;
        let is_timed = matches!(wait, Wait::Sleeping(_) | Wait::Within { .. });
        if matches!(wait, Wait::Ready) && !matches!(saved.wait, saved::Wait::Achieving) {
            self.engine.state.restoring().threads.make_ready(key);
        }
        self.engine.set_wait(key, wait);
        match saved.timer {
            Some(timer) if is_timed => {
                self.engine.state.restoring().threads[key].timer =
                    self.set_timer(timer, self.engine.timer_for(key))?
            }
            Some(timer) => self.pending.action_timers.push((key, timer)),
            None => {}
        }
        Ok(key)
    }

    pub(super) fn pc(&self, body: &Body, step: saved::Step) -> Migrated<Pc> {
        let old = body.scripts[0].filter(|_| !body.is_changed).ok_or_else(astray)?;
        pc_of(&self.old.program.scripts[old], step).ok_or_else(astray)
    }

    /// A variable that nothing reads, or whose value no longer fits, is left empty.
    pub(super) fn variables(&self, saved: &[saved::Value], body: &Body) -> Migrated<Frame> {
        let values = self.values(saved)?;
        let fit = |slot: Slot, value: &Value| {
            let [from, to] = [0, 1]
                .map(|side| body.params[side].get(slot.index()).or(body.locals[side].get(&slot)));
            from.zip(to).and_then(|(from, to)| self.fit(value, *from, *to))
        };
        let value = |slot: Slot| values.get(slot.index()).unwrap_or(&Value::None);
        let mut frame = Frame::from_elem(Value::None, body.params[1].len());
        for slot in (0..values.len()).map(Slot::from_index) {
            set_slot(&mut frame, slot, fit(slot, value(slot)).unwrap_or_default());
        }
        let script = body.scripts[1].map(|script| &self.engine.program.scripts[script]);
        for instruction in script.into_iter().flat_map(|script| &script.instructions) {
            match instruction.op {
                Op::Countdown(slot, _) => set_slot(&mut frame, slot, value(slot).int().into()),
                Op::Next { list, ref variables, .. } => {
                    let items = value(list).items().iter().zip(variables.iter().cycle());
                    let items = items.map(|(item, &slot)| {
                        fit(slot, item).unwrap_or_else(|| unread(item, slot, body))
                    });
                    set_slot(&mut frame, list, Value::List(items.collect()));
                    let place = Slot(list.0 + 1);
                    set_slot(&mut frame, place, value(place).int().map(|at| at.max(0)).into());
                }
                kinds::blocks!()
                | Op::Command(_)
                | Op::Act(_)
                | Op::Call(_)
                | Op::Wait(_)
                | Op::WaitUntil(_)
                | Op::Fail(_)
                | Op::Jump(_)
                | Op::JumpUnless(..)
                | Op::Break { .. }
                | Op::Collect { .. }
                | Op::Achieve { .. }
                | Op::Choose { .. }
                | Op::End => {}
            }
        }
        Ok(frame)
    }

    fn wait(&mut self, key: ThreadKey, saved: &'a saved::Wait, body: &Body) -> Migrated<Wait> {
        let op =
            self.engine.state.threads()[key].current_step(self.engine.program).map(|step| &step.op);
        Ok(match (saved, op) {
            // The pursuit sets the wait that names it.
            (saved::Wait::Ready, _) | (saved::Wait::Achieving, Some(Op::Achieve { .. })) => {
                Wait::Ready
            }
            (&saved::Wait::Sleeping(time @ 0..), _) => Wait::Sleeping(time),
            (saved::Wait::Until, Some(Op::WaitUntil(condition))) => Wait::Until(*condition),
            (saved::Wait::Acting(activity), Some(Op::Act(act))) => {
                self.acting(key, activity, act, body)?
            }
            (&saved::Wait::Awaiting(number), _) => Wait::Awaiting(self.claim(
                number,
                Requester::Step(key),
                self.engine.state.threads()[key].owner(),
            )?),
            (&saved::Wait::Choosing(player, _), _)
                if choices::choice_of(&self.engine, key).is_some() =>
            {
                Wait::Choosing(self.entity(player)?)
            }
            (saved::Wait::Queuing, _) => Wait::Queuing,
            (saved::Wait::Joining, _) => Wait::Joining(0),
            (&saved::Wait::Trying(step), _) => Wait::Trying { otherwise: self.pc(body, step)? },
            (&saved::Wait::Within(step), _) => Wait::Within { otherwise: self.pc(body, step)? },
            (
                saved::Wait::Achieving
                | saved::Wait::Sleeping(_)
                | saved::Wait::Until
                | saved::Wait::Acting(_)
                | saved::Wait::Choosing(..),
                _,
            ) => return Err(astray()),
        })
    }

    /// Makes an occurrence the one that somebody awaits.
    pub(super) fn claim(
        &mut self,
        number: saved::OccurrenceNumber,
        requester: Requester,
        parent: Option<LiveKey>,
    ) -> Migrated<LiveKey> {
        let key = self.live(number)?;
        let live = &mut self.engine.state.restoring().lives[key];
        let is_free =
            matches!(std::mem::replace(&mut live.requester, requester), Requester::Nobody);
        ensure(is_free && live.parent == parent, "an occurrence is a step of two things")
            .map(|()| key)
    }

    /// If the action has changed too much to go on, its step is taken again.
    fn acting(
        &mut self,
        key: ThreadKey,
        saved: &'a saved::Activity,
        act: &Act,
        body: &Body,
    ) -> Migrated<Wait> {
        let (args, pc) = (self.values(&saved.args)?, self.engine.state.threads()[key].pc);
        let was =
            body.scripts[0].map(|script| &self.old.program.scripts[script].instructions[pc - 1].op);
        let Some(Op::Act(was)) = was else { return Err(astray()) };
        let agent = args.first().and_then(Value::entity).ok_or_else(astray)?;
        let old = self
            .old
            .program
            .action_for(was.action, *self.old_types.get(&agent).ok_or_else(astray)?);
        let new =
            self.engine.program.action_for(act.action, self.engine.world.entities()[agent].ty);
        let moves = [&self.old.program.actions[old], &self.engine.program.actions[new]]
            .map(|it| it.moves.is_some());
        let frame = self.action_args(&args, old, new).filter(|_| moves[0] == moves[1]);
        let Some((frame, (progress, phases, targets))) =
            frame.zip(self.performance(&saved.performance, new)?)
        else {
            let (name, agent) =
                (&self.engine.program.actions[new].name, self.show_old().entity(agent));
            self.losses.push(format!("restarted {agent}.{name}: the action has changed"));
            self.engine.state.restoring().threads[key].pc -= 1;
            return Ok(Wait::Ready);
        };
        values::check_counts([saved.turn, saved.order])?;
        ensure(saved.length.is_none_or(|length| length >= 0), "an action takes less than no time")?;
        let mut activity = Activity::new(new, frame);
        activity.until =
            if let Extent::Until(condition) = act.extent { Some(condition) } else { None };
        (activity.length, activity.progress) = (saved.length, progress);
        (activity.phases, activity.targets) = (phases.into(), targets);
        (activity.yield_order, activity.serial) = (saved.turn, saved.order);
        if let Some((place, as_of)) = &saved.lead {
            activity.walk.last_seen =
                Some((Whereabouts::of(&self.value(place)?), self.stamp(*as_of)?));
        }
        Ok(Wait::Acting(Box::new(activity)))
    }
}

/// A loop still turns once for each item that its body never reads.
fn unread(item: &Value, slot: Slot, body: &Body) -> Value {
    if body.locals[1].contains_key(&slot) { Value::None } else { item.clone() }
}

/// `None` if the event has no such thread. The thread may have no steps.
fn script_of(event: &Event, source: Source) -> Option<Option<ScriptId>> {
    let Source::Task(_, task) = source else { return Some(event.script) };
    let transitions = &event.net.as_ref()?.transitions;
    match task {
        Task::Choice(transition) => transitions.get(transition).map(|_| None),
        Task::Branch(transition, branch) => {
            Some(transitions.get(transition)?.branches.get(branch)?.tasks)
        }
        Task::Composite(_) => Some(None),
    }
}
