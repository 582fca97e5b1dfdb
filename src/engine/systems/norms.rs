//! Obligations, bans and permissions.

use rustc_hash::FxHashSet;
use slotmap::SlotMap;

use super::Engine;
use super::plans::pursuit::{Obligation, Purpose, Pursuit};
use super::plans::pursuits;
use crate::engine::core::requests::Request;
use crate::engine::kernel::keys::{DutyKey, LiveKey};
use crate::engine::kernel::scheduler::Timer;
use crate::engine::model::bans::{bans_at, priority_of};
use crate::engine::model::live::Requester;
use crate::engine::model::rank::Priority;
use crate::engine::model::thread::{Source, Thread};
use crate::engine::part::{Part, Size};
use crate::engine::planning::Aim;
use crate::ir::{Id, NormId, Task, Topic};
use crate::world::{
    Cause, Frame, Key, OccurrenceId, Outcome, Roots, Show, Stamp, Stream, TermValues, Value, World,
};

#[derive(Clone, Default)]
pub(crate) struct Duties {
    all: SlotMap<DutyKey, Duty>,
    bindings: FxHashSet<(NormId, Key)>,
}

#[derive(Clone)]
pub(crate) struct Duty {
    pub norm: NormId,
    pub key: Key,
    pub frame: Frame,
    pub cause: Cause,
    pub is_timed: bool,
    /// When the obligation arose, and the arguments of the event that it asks for.
    pub since: Stamp,
    pub terms: TermValues,
    pub is_breached: bool,
    /// Whether the event or plan that the obligation asked for is still under way.
    pub is_pursued: bool,
}

impl Duties {
    fn remove(&mut self, key: DutyKey) {
        if let Some(duty) = self.all.remove(key) {
            self.bindings.remove(&(duty.norm, duty.key));
        }
    }

    pub fn get(&self, key: DutyKey) -> Option<&Duty> {
        self.all.get(key)
    }

    /// Adds an obligation from a save. Gives `None` if its binding has one already.
    pub fn restore(&mut self, duty: Duty) -> Option<DutyKey> {
        self.bindings.insert((duty.norm, duty.key.clone())).then(|| self.all.insert(duty))
    }

    pub fn restore_pursuit(&mut self, key: DutyKey) {
        self.all[key].is_pursued = true;
    }
}

impl Part for Duties {
    type Saved<'a> = &'a SlotMap<DutyKey, Duty>;

    fn saved(&self) -> Self::Saved<'_> {
        &self.all
    }

    fn roots(&self, show: Show, roots: &mut Roots) {
        for duty in self.all.values() {
            roots.keep_names(&duty.frame);
            roots.keep_cause(show.world, duty.cause);
        }
    }

    fn forget(&mut self, _: &World) {}

    fn size(&self) -> Size {
        Size::under_way(self.all.len(), 500)
    }
}

fn norm_stream(engine: &Engine, norm: NormId, frame: &[Value]) -> Stream {
    let stream = Stream::seeded(engine.world.seed()).named("norm");
    stream.named(&engine.program.norms[norm].name).for_binding(frame, engine.world.entities())
}

pub(super) fn oblige(
    engine: &mut Engine,
    id: NormId,
    key: &Key,
    frame: Frame,
    cause: Cause,
) -> Outcome {
    let norm = &engine.program.norms[id];
    let Some(duty) =
        norm.duty.as_ref().filter(|_| engine.systems.duties.bindings.insert((id, key.clone())))
    else {
        return Ok(());
    };
    let (agent, stream, mut slots) =
        (frame[duty.agent.index()].entity(), norm_stream(engine, id, &frame), frame.clone());
    let mut eval = engine.drawing(stream, &mut slots).believed_by(agent);
    let terms =
        if let Task::Do(call) = &duty.task { eval.terms(&call.args)? } else { Default::default() };
    let (task, priority) = (&duty.task, priority_of(&mut eval, id)?);
    let priority = Priority::of(norm.priority.as_ref().and(Some(priority)));
    let limit = duty
        .within
        .as_ref()
        .map(|limit| eval.value(limit))
        .transpose()?
        .and_then(|limit| limit.int());
    engine.trace().obligation(id, &frame, limit, cause);
    let duty = Duty {
        norm: id,
        key: key.clone(),
        frame: frame.clone(),
        cause,
        since: engine.world.stamp(),
        terms: terms.clone(),
        is_timed: limit.is_some(),
        is_breached: false,
        is_pursued: true,
    };
    let duty = engine.systems.duties.all.insert(duty);
    if let Some(limit) = limit {
        engine.set_timer(engine.after(limit), Timer::Duty(duty));
    }
    let call = match task {
        Task::Do(call) => call,
        Task::Achieve(goal) => {
            let mut pursuit = Pursuit::new(
                Purpose::Duty(Obligation { key: duty, norm: id, is_timed: limit.is_some() }),
                Aim { conditions: vec![*goal], frame },
                agent,
                cause,
                norm.span,
            );
            pursuit.inherited_rank = Some((priority, engine.state.kernel.next_serial()));
            pursuits::start_pursuit(engine, pursuit);
            return Ok(());
        }
    };
    let request = Request {
        inherited_rank: Some((priority, engine.state.kernel.next_serial())),
        ..Request::new(engine.program, call.event, terms, cause, call.span)
    };
    if request.unfilled(engine.program).is_some() {
        return end_duty(engine, duty, false);
    }
    let task = engine.request(&mut Request { requester: Requester::Duty(duty), ..request })?;
    engine.systems.duties.all[duty].cause = Cause::Occurrence(engine.state.lives()[task].id);
    Ok(())
}

/// What an obligation asked for has ended.
pub(crate) fn end_duty(engine: &mut Engine, key: DutyKey, is_done: bool) -> Outcome {
    let Some(duty) = engine.systems.duties.all.get_mut(key) else { return Ok(()) };
    duty.is_pursued = false;
    let Duty { norm, frame, cause, is_timed, is_breached, .. } = duty.clone();
    match (is_done, is_breached) {
        (true, false) => engine.trace().fulfilment(norm, &frame, cause),
        (false, false) if is_timed => return Ok(()),
        (false, false) => return expire_duty(engine, key),
        (_, true) => {}
    }
    engine.systems.duties.remove(key);
    Ok(())
}

pub(crate) fn expire_duty(engine: &mut Engine, key: DutyKey) -> Outcome {
    if is_done_otherwise(engine, &engine.systems.duties.all[key]) {
        return end_duty(engine, key, true);
    }
    let duty = &mut engine.systems.duties.all[key];
    duty.is_breached = true;
    let Duty { norm, frame, cause, is_pursued, .. } = duty.clone();
    if !is_pursued {
        engine.systems.duties.remove(key);
    }
    // Nobody is left to be in breach once the agent has been removed.
    let agent = engine.program.norms[norm]
        .duty
        .as_ref()
        .and_then(|duty| frame[duty.agent.index()].entity());
    if agent.is_some_and(|agent| engine.world.entities().is_present(agent)) {
        breach(engine, norm, frame, cause)
    } else {
        Ok(())
    }
}

/// Whether a matching occurrence has been done since the obligation arose. It counts, whoever requested it.
fn is_done_otherwise(engine: &Engine, duty: &Duty) -> bool {
    let Some(Task::Do(call)) = engine.program.norms[duty.norm].duty.as_ref().map(|duty| &duty.task)
    else {
        return false;
    };
    engine.reality(&mut Frame::new()).is_done_since(call.event, &duty.terms, duty.since)
}

fn breach(engine: &mut Engine, id: NormId, frame: Frame, cause: Cause) -> Outcome {
    let (norm, chain) = (&engine.program.norms[id], engine.chain());
    engine.lengthen_chain(&norm.name, norm.span)?;
    engine.world.log_breach(id, frame.clone(), cause);
    engine.trace().breach(id, &frame, cause);
    engine.signal(Topic::Breach(id), &frame, cause);
    engine.signal(Topic::Breaches(id), &frame, cause);
    if norm.otherwise.is_some() {
        let stream = norm_stream(engine, id, &frame);
        engine.start_thread(|| Thread {
            frame,
            cause,
            stream,
            ..Thread::new(Source::Breach(id), norm.otherwise)
        });
    }
    engine.enter_chain(chain);
    Ok(())
}

/// Beginning a banned event is a breach, whatever requested it.
pub(crate) fn breach_bans(engine: &mut Engine, key: LiveKey, roles: &[Value]) -> Outcome {
    breach_bans_of(engine, engine.state.lives()[key].id, roles)
}

pub(super) fn breach_bans_of(engine: &mut Engine, id: OccurrenceId, roles: &[Value]) -> Outcome {
    let cause = Cause::Occurrence(id);
    bans_at(engine.show(), engine.world.stamp(), engine.world.occurrences()[id].event, roles)?
        .into_iter()
        .try_for_each(|ban| breach(engine, ban.norm, ban.frame, cause))
}
