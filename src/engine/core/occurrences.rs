//! An occurrence's clocks, its clauses, and the signals of its changes.

use super::Core;
use super::hooks::{Hooks, Job, Notice};
use crate::engine::kernel::keys::{Clock, LiveKey, ThreadKey};
use crate::engine::kernel::scheduler::Timer;
use crate::engine::model::live::{Live, Repair, viewer};
use crate::engine::model::reasons::Reason;
use crate::engine::model::thread::Thread;
use crate::ir::{Event, EventId, Expr, Time, Topic};
use crate::world::{Author, Cause, Eval, Frame, Outcome, Status, Stream, Value};

impl<S: Hooks> Core<'_, S> {
    pub(super) fn set_clock(&mut self, key: LiveKey, clock: Clock, time: Time) {
        self.state.lives[key].extras_mut().timers[clock as usize] =
            self.set_timer(time, Timer::Occurrence(key, clock));
    }

    pub fn on_clock(&mut self, key: LiveKey, clock: Clock) -> Outcome {
        match clock {
            Clock::Due => self.fall_due(key),
            Clock::Deadline => {
                let hindrance = self.state.lives[key].hindrance.clone().map(Box::new);
                self.fail(key, Reason::Deadline(hindrance))
            }
            Clock::Poll => self.poll(key),
            Clock::Grace => self.end_grace(key),
            Clock::Patience => {
                let reason = self.state.lives[key].hindrance.clone().unwrap_or(Reason::Cancelled);
                self.fail(key, Reason::Impatient(Box::new(reason)))
            }
        }
    }

    /// Signals a change of status or of cast, and the moment that goes with it.
    #[inline]
    pub fn announce(&mut self, key: LiveKey, moment: Option<fn(EventId) -> Topic>) {
        let is_heard = |topic: fn(EventId) -> Topic| {
            self.state.kernel.subscriptions.hears_any_like(topic(EventId(0)))
        };
        if is_heard(Topic::Event) || moment.is_some_and(is_heard) {
            self.signal_cast(key, moment);
        }
    }

    #[inline(never)]
    fn signal_cast(&mut self, key: LiveKey, moment: Option<fn(EventId) -> Topic>) {
        let Live { id, event, .. } = self.state.lives[key];
        for topic in std::iter::once(Topic::Event(event)).chain(moment.map(|it| it(event))) {
            if self.state.kernel.subscriptions.is_heard(topic) {
                self.signal(topic, &self.roles(key), Cause::Occurrence(id));
            }
        }
    }

    /// The stream of an occurrence. An event uses its lead's, and a phenomenon has one of its own.
    pub fn stream_for(&self, event: &Event, roles: &[Value]) -> Stream {
        match viewer(event, roles) {
            Some(lead) => self.world.entities()[lead].stream,
            None => {
                let stream = Stream::seeded(self.world.seed()).named("event").named(&event.name);
                stream.for_binding(roles, self.world.entities())
            }
        }
    }

    /// An evaluator for an occurrence's clauses.
    pub(super) fn eval_clause<'e>(&'e mut self, event: &Event, roles: &'e mut Frame) -> Eval<'e> {
        let (stream, viewer) =
            (self.stream_for(event, &roles[..event.roles.len()]), viewer(event, roles));
        let mut eval = Eval::new(self.program, self.world, roles).believed_by(viewer);
        eval.randomness = self.state.kernel.streams.randomness(stream);
        eval
    }

    /// The value of a clause that gives a length of time, which is never negative.
    #[inline]
    pub(super) fn length_of(
        &mut self,
        key: LiveKey,
        clause: Option<&Expr>,
    ) -> Outcome<Option<Time>> {
        clause.map_or(Ok(None), |length| self.given_length(key, length))
    }

    #[inline(never)]
    fn given_length(&mut self, key: LiveKey, length: &Expr) -> Outcome<Option<Time>> {
        let (event, mut roles) = (self.event_of(key), self.roles(key));
        Ok(self.eval_clause(event, &mut roles).value(length)?.int().map(|length| length.max(0)))
    }

    pub(super) fn author_of(&self, key: LiveKey) -> Option<Author> {
        Some(self.state.lives.get(key)?.author(self.program))
    }

    pub fn stop_clock(&mut self, key: LiveKey, clock: Clock) {
        self.state.lives[key].stop_clock(clock);
    }

    /// Changes why an occurrence is not running, with no new record in the trace.
    pub fn set_hindrance(&mut self, key: LiveKey, reason: Reason) {
        self.state.lives[key].hindrance = Some(reason);
    }

    pub fn set_repair(&mut self, key: LiveKey, repair: Repair) {
        self.state.lives[key].extras_mut().repair = Some(repair);
    }

    pub fn take_repair(&mut self, key: LiveKey) -> Option<Repair> {
        self.state.lives[key].extras.as_mut()?.repair.take()
    }

    /// While any of its agents is on the way back to it, an occurrence's steps stay paused.
    pub fn set_returning(&mut self, key: LiveKey, is_returning: bool) {
        if self.state.lives[key].extras().is_returning != is_returning {
            self.state.lives[key].extras_mut().is_returning = is_returning;
        }
    }

    /// Pauses an occurrence's steps.
    pub(super) fn interrupt(&mut self, key: LiveKey) -> Outcome {
        self.delegate(Job::StopReturning(key))?;
        self.threads_of(key).into_iter().for_each(|thread| self.pause_thread(thread));
        self.notify(Notice::Paused(key));
        Ok(())
    }

    /// Lets an occurrence's steps go on, once all its agents are back.
    pub fn unpause(&mut self, key: LiveKey) -> Outcome {
        if self.state.lives[key].extras().is_returning {
            return self.review_hold(key);
        }
        self.threads_of(key).into_iter().try_for_each(|thread| self.unpause_thread(thread))?;
        for child in self.state.lives[key].children.clone() {
            if self.status(child) != Some(Status::Running) {
                self.schedule_admission(child);
            }
        }
        self.review_hold(key)
    }

    /// Starts a thread of an occurrence's net.
    pub fn start_task(&mut self, key: LiveKey, make: impl FnOnce() -> Thread) -> ThreadKey {
        let thread = self.start_thread(make);
        self.state.lives[key].extras_mut().tasks.insert(thread);
        thread
    }

    pub fn kill_tasks(&mut self, key: LiveKey, reason: &Reason) -> Outcome {
        let tasks = std::mem::take(&mut self.state.lives[key].extras_mut().tasks);
        tasks.into_iter().try_for_each(|task| self.kill_thread(task, reason))
    }

    pub fn threads_of(&self, key: LiveKey) -> Vec<ThreadKey> {
        self.state.lives.get(key).map_or(Vec::new(), |live| self.state.threads.of(live))
    }
}
