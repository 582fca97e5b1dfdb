//! Obligations, bans and permissions.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use slotmap::SlotMap;

use super::plans::pursuits::{Purpose, Pursuit};
use crate::engine::Exec;
use crate::engine::core::requests::Request;
use crate::engine::core::threads::{Source, Thread};
use crate::engine::kernel::scheduler::Alarm;
use crate::engine::model::live::{LiveKey, Requester};
use crate::engine::model::rank::Priority;
use crate::engine::planning::Aim;
use crate::ir::{EventId, Expr, Id, Mask, NormId, Ruling, Task, Topic};
use crate::world::{
    Cause, EntityId, Eval, Flow, Frame, Key, Outcome, Randomness, Show, Stamp, Status, Stream,
    TermValues, Value, matches_term,
};

slotmap::new_key_type! { pub(crate) struct DutyKey; }

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Duties {
    pub all: SlotMap<DutyKey, Duty>,
    pub bindings: FxHashSet<(NormId, Key)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Duty {
    pub norm: NormId,
    pub key: Key,
    pub frame: Frame,
    pub cause: Cause,
    pub is_timed: bool,
    /// When it arose, and what it asked for.
    pub since: Stamp,
    pub terms: TermValues,
    pub is_breached: bool,
    /// Whether what it asked for is still under way.
    pub is_pursued: bool,
}

/// A ban or a permission that bears on one cast.
pub(crate) struct Ban {
    pub norm: NormId,
    pub agent: EntityId,
    pub priority: f64,
    pub frame: Frame,
}

impl Duties {
    pub fn contains(&self, key: DutyKey) -> bool {
        self.all.contains_key(key)
    }

    pub fn is_timed(&self, key: DutyKey) -> bool {
        self.all.get(key).is_some_and(|duty| duty.is_timed)
    }

    pub fn norm_of(&self, key: DutyKey) -> Option<NormId> {
        Some(self.all.get(key)?.norm)
    }

    fn remove(&mut self, key: DutyKey) {
        if let Some(duty) = self.all.remove(key) {
            self.bindings.remove(&(duty.norm, duty.key));
        }
    }
}

impl Exec<'_> {
    pub(crate) fn norm_stream(&self, norm: NormId, frame: &[Value]) -> Stream {
        self.stream_of(
            Stream::seeded(self.world.seed()).named("norm").named(&self.program.norms[norm].name),
            frame,
        )
    }

    pub(crate) fn oblige(&mut self, id: NormId, key: &Key, frame: Frame, cause: Cause) -> Outcome {
        let norm = &self.program.norms[id];
        let Some(duty) =
            norm.duty.as_ref().filter(|_| self.state.duties.bindings.insert((id, key.clone())))
        else {
            return Ok(());
        };
        let (agent, stream, mut slots) =
            (frame[duty.agent.index()].entity(), self.norm_stream(id, &frame), frame.clone());
        let mut eval = Eval::new(self.program, self.world, &mut slots).believed_by(agent);
        eval.randomness = Randomness::Drawn(&mut self.state.streams, stream);
        let terms = if let Task::Do(call) = &duty.task {
            eval.terms(&call.args)?
        } else {
            Default::default()
        };
        let (task, priority) = (&duty.task, priority_of(&mut eval, id)?);
        let priority = Priority::of(norm.priority.as_ref().and(Some(priority)));
        let limit = duty
            .within
            .as_ref()
            .map(|limit| eval.value(limit))
            .transpose()?
            .and_then(|limit| limit.int());
        self.trace_obligation(id, &frame, limit, cause);
        let duty = Duty {
            norm: id,
            key: key.clone(),
            frame: frame.clone(),
            cause,
            since: self.world.stamp(),
            terms: terms.clone(),
            is_timed: limit.is_some(),
            is_breached: false,
            is_pursued: true,
        };
        let duty = self.state.duties.all.insert(duty);
        if let Some(limit) = limit {
            self.set_alarm(self.after(limit), Alarm::Duty(duty));
        }
        let call = match task {
            Task::Do(call) => call,
            Task::Achieve(goal) => {
                let mut pursuit = Pursuit::new(
                    Purpose::Duty(duty),
                    Aim { conditions: vec![*goal], frame },
                    agent,
                    cause,
                    norm.span,
                );
                pursuit.standing = Some((priority, self.state.next_serial()));
                self.start_pursuit(pursuit);
                return Ok(());
            }
        };
        let request = Request {
            standing: Some((priority, self.state.next_serial())),
            ..Request::new(self.program, call.event, terms, cause, call.span)
        };
        if request.unfilled(self.program).is_some() {
            return self.end_duty(duty, false);
        }
        let task = self.request(&mut Request { asker: Requester::Duty(duty), ..request })?;
        self.state.duties.all[duty].cause = Cause::Occurrence(self.state.lives[task].id);
        Ok(())
    }

    /// What an obligation asked for has ended.
    pub(crate) fn end_duty(&mut self, key: DutyKey, is_done: bool) -> Outcome {
        let Some(duty) = self.state.duties.all.get_mut(key) else { return Ok(()) };
        duty.is_pursued = false;
        let Duty { norm, frame, cause, is_timed, is_breached, .. } = duty.clone();
        match (is_done, is_breached) {
            (true, false) => self.trace_fulfilment(norm, &frame, cause),
            (false, false) if is_timed => return Ok(()),
            (false, false) => return self.ring_duty(key),
            (_, true) => {}
        }
        self.state.duties.remove(key);
        Ok(())
    }

    pub(crate) fn ring_duty(&mut self, key: DutyKey) -> Outcome {
        if self.is_done_otherwise(&self.state.duties.all[key]) {
            return self.end_duty(key, true);
        }
        let duty = &mut self.state.duties.all[key];
        duty.is_breached = true;
        let Duty { norm, frame, cause, is_pursued, .. } = duty.clone();
        if !is_pursued {
            self.state.duties.remove(key);
        }
        // Nobody is left to be in breach once the agent has been removed.
        let agent = self.program.norms[norm]
            .duty
            .as_ref()
            .and_then(|duty| frame[duty.agent.index()].entity());
        if agent.is_some_and(|agent| self.world.entities().is_present(agent)) {
            self.breach(norm, frame, cause)
        } else {
            Ok(())
        }
    }

    /// An occurrence that the duty did not ask for meets it just as well.
    fn is_done_otherwise(&self, duty: &Duty) -> bool {
        let Some(Task::Do(call)) =
            self.program.norms[duty.norm].duty.as_ref().map(|duty| &duty.task)
        else {
            return false;
        };
        let matches = self.reality(&mut Frame::new()).all_matches(call.event, &duty.terms, false);
        matches
            .into_iter()
            .map(|id| &self.world.occurrences()[id])
            .any(|it| it.status == Status::Done && it.ended > duty.since)
    }

    fn breach(&mut self, id: NormId, frame: Frame, cause: Cause) -> Outcome {
        let (norm, chain) = (&self.program.norms[id], self.state.limits.chain);
        self.lengthen_chain(&norm.name, norm.span)?;
        self.world.log_breach(id, frame.clone(), cause);
        self.trace_breach(id, &frame, cause);
        self.signal(Topic::Breach(id), &frame, cause);
        self.signal(Topic::Breaches(id), &frame, cause);
        if norm.otherwise.is_some() {
            let stream = self.norm_stream(id, &frame);
            self.start_thread(|| Thread {
                frame,
                cause,
                stream,
                ..Thread::new(Source::Breach(id), norm.otherwise)
            });
        }
        self.state.limits.enter(chain);
        Ok(())
    }

    /// Beginning a banned event is a breach, whyever it was begun.
    pub(crate) fn breach_bans(&mut self, key: LiveKey, roles: &[Value]) -> Outcome {
        let live = &self.state.lives[key];
        let cause = Cause::Occurrence(live.id);
        self.bans_on(live.event, roles)?
            .into_iter()
            .try_for_each(|ban| self.breach(ban.norm, ban.frame, cause))
    }

    pub(crate) fn bans_on(&self, event: EventId, roles: &[Value]) -> Outcome<Vec<Ban>> {
        bans_at(self.show(), self.world.stamp(), event, roles)
    }
}

/// The bans on this cast that no permission lifts.
pub(crate) fn bans_at(show: Show, at: Stamp, event: EventId, roles: &[Value]) -> Outcome<Vec<Ban>> {
    let (mut bans, mut permissions) = (Vec::new(), Vec::new());
    for &(norm, position) in &show.program.events[event].rulings {
        let ruling = &show.program.norms[norm].rulings[position];
        let found = if ruling.permits { &mut permissions } else { &mut bans };
        rulings_on(show, at, (norm, ruling), roles, found)?;
    }
    bans.retain(|ban| {
        !permissions.iter().any(|it| it.agent == ban.agent && it.priority >= ban.priority)
    });
    Ok(bans)
}

fn rulings_on(
    Show { program, world }: Show,
    at: Stamp,
    (norm, ruling): (NormId, &Ruling),
    roles: &[Value],
    found: &mut Vec<Ban>,
) -> Outcome {
    let count = ruling.binder.variables.len();
    let (mut frame, mut given): (_, Mask) = (Frame::from_elem(Value::None, count), 0);
    for (term, value) in ruling.pattern.terms.iter().zip(roles) {
        if let Some(variable) =
            term.as_ref().and_then(variable_of).filter(|_| value.ordinal().is_some())
        {
            frame[variable] = value.clone();
            given |= 1 << variable;
        }
    }
    let mut visit = |eval: &mut Eval| {
        let is_match = eval
            .terms(&ruling.pattern.terms)?
            .iter()
            .zip(roles)
            .all(|(term, value)| matches_term(term, value));
        if let Some(agent) = eval.frame[ruling.agent.index()].entity().filter(|_| is_match) {
            found.push(Ban {
                norm,
                agent,
                frame: eval.frame[..count].into(),
                priority: priority_of(eval, norm)?,
            });
        }
        Ok(Flow::Next)
    };
    let mut eval = Eval::new(program, world, &mut frame).at_stamp(at);
    eval.join(&ruling.binder, given, program.norms[norm].span, &mut visit)
}

fn priority_of(eval: &mut Eval, norm: NormId) -> Outcome<f64> {
    let priority = eval.program.norms[norm]
        .priority
        .as_ref()
        .map(|priority| eval.value(priority))
        .transpose()?;
    Ok(priority.and_then(|priority| priority.number()).unwrap_or(1.0))
}

fn variable_of(term: &Expr) -> Option<usize> {
    term.variable().map(Id::index)
}
