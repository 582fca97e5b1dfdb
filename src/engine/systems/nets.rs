//! Runs goal nets. Only the states that are reached, and the transitions that leave them, cost anything.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::engine::Exec;
use crate::engine::core::threads::{Source, Thread, ThreadKey};
use crate::engine::kernel::channels::Channels;
use crate::engine::kernel::limits::{InstantCount, MAX_TURNS};
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::live::LiveKey;
use crate::engine::model::reasons::Reason;
use crate::ir::{EventId, IdVec, Net, Program, ScriptId};
use crate::source::{Code, Diagnostic};
use crate::trace::StateChange;
use crate::world::{Cause, EntityId, Outcome, Status};

const START: usize = 0;
pub(crate) const END: usize = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Nets {
    wiring: IdVec<EventId, Wiring>,
    /// The nets in which a transition may be able to fire.
    due: VecDeque<LiveKey>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Wiring {
    /// For each state, the transitions that leave it.
    exits: Vec<Vec<usize>>,
    /// For each transition, how many different states it needs.
    needs: Vec<usize>,
}

/// One occurrence of a net.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Marking {
    pub tokens: FxHashMap<usize, usize>,
    /// For each transition, how many of its states are reached.
    supplied: FxHashMap<usize, usize>,
    /// The transitions that have all their states, and are yet to be tried.
    untried: BTreeSet<usize>,
    pub guarded: BTreeSet<usize>,
    pub tasks: indexmap::IndexSet<ThreadKey, rustc_hash::FxBuildHasher>,
    pub manager: Option<EntityId>,
    firings: InstantCount,
}

/// What a thread of a net is doing.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Choosing among a transition's branches.
    Choice(usize),
    Branch(usize, usize),
    Composite(usize),
}

impl Nets {
    pub fn prepare(&mut self, program: &Program) {
        let wiring = |net: &Net| {
            let mut wiring =
                Wiring { exits: vec![Vec::new(); net.states.len()], needs: Vec::new() };
            for (position, transition) in net.transitions.iter().enumerate() {
                let inputs: BTreeSet<usize> = transition.inputs.iter().copied().collect();
                inputs.iter().for_each(|&state| wiring.exits[state].push(position));
                wiring.needs.push(inputs.len());
            }
            wiring
        };
        self.wiring = program
            .events
            .iter()
            .map(|event| event.net.as_ref().map(wiring).unwrap_or_default())
            .collect();
    }

    pub fn prompt(&mut self, key: LiveKey) {
        if self.due.back() != Some(&key) {
            self.due.push_back(key);
        }
    }
}

impl<'a> Exec<'a> {
    fn marking(&mut self, key: LiveKey) -> Option<&mut Marking> {
        self.state.lives.get_mut(key)?.extras.as_mut()?.marking.as_deref_mut()
    }

    pub(crate) fn open_net(&mut self, key: LiveKey, net: &'a Net) -> Outcome {
        let mut roles = self.roles(key);
        let manager = net
            .manager
            .as_ref()
            .map(|manager| self.reality(&mut roles).value(manager))
            .transpose()?;
        if manager.as_ref().is_some_and(crate::world::Value::is_none) {
            return self.fail(key, Reason::NoManager);
        }
        let manager = manager.and_then(|manager| manager.entity());
        self.state.lives[key].extras_mut().marking =
            Some(Box::new(Marking { manager, ..Marking::default() }));
        self.enter_state(key, net, START)
    }

    /// Cancels the tasks that are still running.
    pub(crate) fn close_net(&mut self, key: LiveKey, reason: &Reason) -> Outcome {
        let extras = self.state.lives[key].extras.as_mut();
        let Some(marking) = extras.and_then(|it| it.marking.take()) else { return Ok(()) };
        marking.guarded.iter().for_each(|&transition| {
            self.state.subscriptions.unwatch(Watcher::Guard(key, transition as u32))
        });
        marking.tasks.iter().try_for_each(|&task| self.kill_thread(task, reason))
    }

    fn start_task(
        &mut self,
        key: LiveKey,
        task: Task,
        script: Option<ScriptId>,
        cause: Cause,
    ) -> ThreadKey {
        let frame = self.roles(key);
        let (stream, viewer) = (
            self.stream_for(self.event_of(key), &frame),
            self.marking(key).and_then(|it| it.manager),
        );
        let is_paused = self.status(key) != Some(Status::Running);
        let thread = self.start_thread(|| Thread {
            frame,
            stream,
            viewer,
            cause,
            is_paused,
            ..Thread::new(Source::Task(key, task), script)
        });
        if let Some(marking) = self.marking(key) {
            marking.tasks.insert(thread);
        }
        thread
    }

    /// A composite state is reached only when its own event or net is done.
    fn enter_state(&mut self, key: LiveKey, net: &'a Net, state: usize) -> Outcome {
        let Some(id) = self.state.lives.get(key).map(|live| live.id) else { return Ok(()) };
        let Some(call) = &net.states[state].composite else { return self.reach(key, state) };
        self.trace_state(key, state, StateChange::Enter);
        let thread = self.start_task(key, Task::Composite(state), None, Cause::Occurrence(id));
        self.call(thread, call)
    }

    fn reach(&mut self, key: LiveKey, state: usize) -> Outcome {
        let id = self.state.lives[key].id;
        self.world.reach_state(id, state);
        self.trace_state(key, state, StateChange::Reach);
        self.announce(key, None);
        if state == END {
            self.close_net(key, &Reason::NetEnded(id))?;
            return self.finish(key);
        }
        self.add_tokens(key, state, 1);
        Ok(())
    }

    pub(crate) fn add_tokens(&mut self, key: LiveKey, state: usize, count: usize) {
        let live = &mut self.state.lives[key];
        let (wiring, Some(marking)) =
            (&self.state.nets.wiring[live.event], live.extras_mut().marking.as_deref_mut())
        else {
            return;
        };
        let tokens = marking.tokens.entry(state).or_default();
        *tokens += count;
        for &transition in wiring.exits[state].iter().filter(|_| *tokens == count) {
            let supplied = marking.supplied.entry(transition).or_default();
            *supplied += 1;
            marking.untried.extend((*supplied == wiring.needs[transition]).then_some(transition));
        }
        self.state.nets.prompt(key);
    }

    fn use_up(&mut self, key: LiveKey, state: usize) {
        self.trace_state(key, state, StateChange::Leave);
        let live = &mut self.state.lives[key];
        let (wiring, Some(marking)) =
            (&self.state.nets.wiring[live.event], live.extras_mut().marking.as_deref_mut())
        else {
            return;
        };
        let tokens = marking.tokens.entry(state).or_default();
        *tokens -= 1;
        for transition in wiring.exits[state].iter().filter(|_| *tokens == 0) {
            marking.supplied.entry(*transition).and_modify(|supplied| *supplied -= 1);
            marking.untried.remove(transition);
            if marking.guarded.remove(transition) {
                self.state.subscriptions.unwatch(Watcher::Guard(key, *transition as u32));
            }
        }
    }

    pub(crate) fn review_guard(&mut self, key: LiveKey, transition: usize) {
        if let Some(marking) =
            self.marking(key).filter(|marking| marking.guarded.contains(&transition))
        {
            marking.untried.insert(transition);
            self.state.nets.prompt(key);
        }
    }

    /// Tries one transition, the first in written order. Says whether any net was due.
    pub(crate) fn fire_next(&mut self) -> Outcome<bool> {
        let Some(&key) = self.state.nets.due.front() else { return Ok(false) };
        let is_running = self.status(key) == Some(Status::Running);
        let Some(position) = self
            .marking(key)
            .filter(|_| is_running)
            .and_then(|marking| marking.untried.first().copied())
        else {
            self.state.nets.due.pop_front();
            return Ok(true);
        };
        let Some(net) = &self.event_of(key).net else { return Ok(true) };
        self.state.limits.enter(self.state.lives[key].chain.at(self.world.now()));
        if let Some(cause) = self.pass_guard(key, net, position)? {
            self.fire_transition(key, net, position, cause)?;
        }
        Ok(true)
    }

    /// What lets a transition fire, if anything does. Otherwise its guard is watched.
    fn pass_guard(&mut self, key: LiveKey, net: &Net, position: usize) -> Outcome<Option<Cause>> {
        let (own, mut roles) = (Cause::Occurrence(self.state.lives[key].id), self.roles(key));
        let Some(guard) =
            net.transitions[position].guard.map(|guard| &self.program.conditions[guard])
        else {
            return Ok(Some(own));
        };
        let manager = self.marking(key).and_then(|marking| marking.manager);
        let mut eval = self.reality(&mut roles).believed_by(manager).watching().noting();
        let (holds, wake, notes) =
            (eval.test(&guard.expr)?, eval.wake, eval.notes.take().unwrap_or_default());
        if holds {
            return Ok(Some(self.world.join_causes(notes.causes().chain([own]))));
        }
        let is_new = self.marking(key).is_some_and(|marking| {
            marking.untried.remove(&position) && marking.guarded.insert(position)
        });
        if is_new {
            let mut channels = Channels::new();
            self.channels(&guard.reads, &roles, &mut channels);
            self.watch(Watcher::Guard(key, position as u32), channels);
        }
        self.wake(Watcher::Guard(key, position as u32), wake);
        Ok(None)
    }

    fn fire_transition(
        &mut self,
        key: LiveKey,
        net: &'a Net,
        position: usize,
        cause: Cause,
    ) -> Outcome {
        let (transition, now) = (&net.transitions[position], self.world.now());
        let Some(marking) = self.marking(key) else { return Ok(()) };
        marking.firings = InstantCount::new(now, marking.firings.at(now) + 1);
        if marking.firings.at(now) >= MAX_TURNS {
            let message = format!(
                "a loop with no time in it: `{}` has fired {MAX_TURNS} times in one instant",
                self.event_of(key).name
            );
            return Err(Diagnostic::error(Code::ENDLESS, transition.span, message)
                .with_help("give the loop a task that takes time, or a guard"));
        }
        self.count_step(transition.span)?;
        transition
            .inputs
            .iter()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .for_each(|&state| self.use_up(key, state));
        if transition.chooser.is_none() {
            self.start_task(key, Task::Branch(position, 0), transition.branches[0].tasks, cause);
            return Ok(());
        }
        let thread = self.start_task(key, Task::Choice(position), None, cause);
        self.choose(thread)
    }

    pub(crate) fn end_task(&mut self, key: LiveKey, thread: ThreadKey, task: Task) -> Outcome {
        if let Some(marking) = self.marking(key) {
            marking.tasks.swap_remove(&thread);
        }
        let Some(net) = &self.event_of(key).net else { return Ok(()) };
        match task {
            Task::Composite(state) => self.reach(key, state),
            Task::Branch(transition, branch) => net.transitions[transition].branches[branch]
                .outputs
                .iter()
                .try_for_each(|&state| self.enter_state(key, net, state)),
            Task::Choice(_) => Ok(()),
        }
    }
}

impl Marking {
    /// The states that are reached, and the guards that hold their transitions back.
    pub fn words(&self, net: &Net, eval: &crate::world::Eval) -> String {
        let reached: BTreeSet<usize> = self
            .tokens
            .iter()
            .filter(|(_, tokens)| **tokens > 0)
            .map(|(state, _)| *state)
            .collect();
        let states: Vec<String> =
            reached.iter().take(8).map(|&state| net.states[state].name.clone()).collect();
        let guards =
            self.guarded.iter().filter_map(|&transition| net.transitions[transition].guard).take(3);
        let guards: Vec<String> = guards
            .map(|guard| format!("`{}`", eval.print(&eval.program.conditions[guard].expr)))
            .collect();
        let part = |words: &str, all: &[String], conjunction| {
            if all.is_empty() {
                String::new()
            } else {
                format!("{words}{}", crate::source::listed(all, conjunction))
            }
        };
        part(", and is at ", &states, "and") + &part(", waiting for ", &guards, "or")
    }
}
