//! Actions in progress, and how those of one agent share its body.
//!
//! Actions whose needed parts are disjoint run in parallel. The rest take turns, a phase each.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::walking::{Progress, Walk};
use crate::engine::Exec;
use crate::engine::core::threads::{ThreadKey, Wait};
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::rank::Rank;
use crate::engine::model::reasons::Reason;
use crate::ir::{Act, Action, ActionId, ConditionId, Extent, Time, Topic};
use crate::world::{Cause, EntityId, Frame, OccurrenceId, Outcome, Stint, Value};

/// An agent seldom does more than two things at once.
type Few<T> = SmallVec<[T; 2]>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Activity {
    pub action: ActionId,
    /// The performer, and then the arguments.
    pub frame: Frame,
    pub until: Option<ConditionId>,
    /// How long it is to run in all. With none, it runs until it arrives or its condition holds.
    pub length: Option<Time>,
    pub phases: Arc<[Time]>,
    pub targets: Vec<Value>,
    pub progress: Time,
    /// While it drives the body: the time that `progress` stands for, and its place among the stints.
    pub driving: Option<(Time, usize)>,
    /// When it has to hand the body to another action.
    yields_at: Option<Time>,
    /// Those that have had a phase go behind those that have not.
    pub turn: u64,
    pub serial: u64,
    pub walk: Walk,
    /// It is a walk to a line, or along one.
    pub is_in_line: bool,
}

impl Activity {
    pub fn new(action: ActionId, frame: Frame) -> Activity {
        Activity { action, frame, ..Activity::default() }
    }

    pub fn in_line(action: ActionId, frame: Frame) -> Activity {
        Activity { is_in_line: true, ..Activity::new(action, frame) }
    }

    pub fn agent(&self) -> EntityId {
        self.frame[0].entity().unwrap_or_default()
    }

    fn cycle(&self) -> Time {
        self.phases.iter().copied().fold(0, Time::saturating_add)
    }

    fn catch_up(&mut self, now: Time) {
        if let Some((since, _)) = &mut self.driving {
            self.progress += now - std::mem::replace(since, now);
        }
    }

    fn left_of_phase(&self) -> Option<Time> {
        let into_cycle = self.progress.checked_rem(self.cycle())?;
        let mut ends = self.phases.iter().scan(0, |end: &mut Time, phase| {
            *end = end.saturating_add(*phase);
            Some(*end)
        });
        ends.find(|end| *end > into_cycle).map(|end| end - into_cycle)
    }
}

impl<'a> Exec<'a> {
    pub(crate) fn activity(&mut self, key: ThreadKey) -> Option<&mut Activity> {
        match &mut self.state.threads.get_mut(key)?.wait {
            Wait::Acting(activity) => Some(activity),
            _ => None,
        }
    }

    pub(crate) fn start_act(&mut self, key: ThreadKey, act: &Act) -> Outcome {
        let mut frame = Frame::new();
        for expr in std::iter::once(&act.agent).chain(&act.args) {
            match self.eval(key).value(expr)? {
                Value::None => return self.fail_for_none(key, expr),
                value => frame.push(value),
            }
        }
        let mut activity = Activity::new(act.action, frame);
        match &act.extent {
            Extent::Natural => {}
            Extent::Until(condition) if self.holds(key, *condition)? => return Ok(()),
            Extent::Until(condition) => activity.until = Some(*condition),
            Extent::For(length) => {
                let Some(length) = self.duration(key, length)? else { return Ok(()) };
                activity.length = Some(length);
            }
        }
        self.start_activity(key, activity)?;
        self.watch_until(key)
    }

    pub(crate) fn start_activity(&mut self, key: ThreadKey, mut activity: Activity) -> Outcome {
        activity.action =
            self.program.action_for(activity.action, self.world.entities()[activity.agent()].ty);
        activity.serial = self.state.next_serial();
        let action = &self.program.actions[activity.action];
        std::mem::swap(&mut self.state.threads[key].frame, &mut activity.frame);
        let mut eval = self.eval(key);
        let lengths = action
            .phases
            .iter()
            .map(|phase| Ok(eval.value(&phase.length)?.int().unwrap_or(0).max(0)));
        activity.phases = lengths.collect::<Outcome<_>>()?;
        let reaches = action.phases.iter().flat_map(|phase| &phase.reaches);
        activity.targets = reaches.map(|(_, target)| eval.value(target)).collect::<Outcome<_>>()?;
        std::mem::swap(&mut self.state.threads[key].frame, &mut activity.frame);
        activity.frame.truncate(1 + action.params.len());
        self.trace_action(key, &activity, activity.length);
        if action.moves.is_some() {
            self.forget_last_moves(key, activity.agent());
        } else if activity.until.is_none() {
            activity.length = activity.length.or(Some(activity.cycle()));
        }
        self.set_wait(key, Wait::Acting(Box::new(activity)));
        self.enter_activity(key)
    }

    /// Lets an action compete for its agent's body.
    pub(crate) fn enter_activity(&mut self, key: ThreadKey) -> Outcome {
        let Some(agent) = self.activity(key).map(|activity| activity.agent()) else {
            return Ok(());
        };
        if !self.world.entities().is_present(agent) {
            return self.release(key, &Reason::Removed(agent));
        }
        self.state.holds[agent].activities.push(key);
        self.arrange(agent);
        Ok(())
    }

    /// Stops an action where it is, and gives the body to the others.
    pub(crate) fn leave_activity(&mut self, key: ThreadKey) {
        let Some(agent) = self.activity(key).map(|activity| activity.agent()) else { return };
        let activities = &mut self.state.holds[agent].activities;
        let Some(position) = activities.iter().position(|other| *other == key) else { return };
        activities.remove(position);
        self.stop_driving(key);
        self.arrange(agent);
    }

    pub(crate) fn arrange(&mut self, agent: EntityId) {
        let mut all = Few::<(u64, (Rank, u64), ThreadKey, &'a Action)>::new();
        for key in self.state.holds[agent].activities.clone() {
            let owner =
                self.state.threads[key].owner().and_then(|owner| self.state.lives.get(owner));
            let rank = owner.map_or(Rank::first(), |live| {
                Rank::new(live.priority.clone(), false, live.family, OccurrenceId(0))
            });
            let program = self.program;
            all.extend(
                self.activity(key)
                    .map(|it| (it.turn, (rank, it.serial), key, &program.actions[it.action])),
            );
        }
        let mover = all
            .iter()
            .filter(|entry| entry.3.moves.is_some())
            .min_by_key(|entry| &entry.1)
            .map(|entry| entry.2);
        all.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        let clash = |a: &Action, b: &Action| a.needs.iter().any(|part| b.needs.contains(part));
        let (mut driving, mut waiting) =
            (Few::<(ThreadKey, &Action)>::new(), Few::<&Action>::new());
        for (_, _, key, action) in all {
            let is_outrun = action.moves.is_some() && mover != Some(key);
            if !is_outrun && !driving.iter().any(|(_, other)| clash(action, other)) {
                driving.push((key, action));
                continue;
            }
            waiting.extend((!is_outrun).then_some(action));
            self.stop_driving(key);
        }
        for (key, action) in driving {
            self.drive(key, waiting.iter().any(|other| clash(action, other)));
        }
    }

    fn drive(&mut self, key: ThreadKey, is_contested: bool) {
        let (now, program, cause) = (self.world.now(), self.program, self.state.threads[key].cause);
        let Wait::Acting(activity) = &mut self.state.threads[key].wait else { return };
        let (agent, is_new, before) =
            (activity.agent(), activity.driving.is_none(), activity.yields_at);
        activity.catch_up(now);
        activity.turn = 0;
        let phase_end = activity.left_of_phase().map(|left| now.saturating_add(left));
        activity.yields_at =
            before.filter(|time| *time == now).or(phase_end).filter(|_| is_contested);
        if !is_new {
            return if activity.yields_at != before {
                self.set_activity_alarm(key)
            };
        }
        let occurrence = if let Cause::Occurrence(id) = cause { id } else { OccurrenceId(0) };
        // A walk is laid out once the body has been shared out.
        activity.walk.next = program.actions[activity.action].moves.is_some().then_some(now);
        let Activity { action, progress, .. } = **activity;
        let stint = Stint {
            action,
            occurrence,
            start: now,
            end: None,
            progress,
            phases: activity.phases.clone(),
            targets: activity.targets.clone(),
        };
        activity.driving = Some((now, self.world.begin_stint(agent, stint)));
        self.signal(Topic::Conduct, &[agent.into()], cause);
        self.set_activity_alarm(key);
    }

    fn stop_driving(&mut self, key: ThreadKey) {
        let (now, cause) = (self.world.now(), self.state.threads[key].cause);
        let Some(activity) = self.activity(key) else { return };
        activity.catch_up(now);
        activity.yields_at = None;
        let (agent, Some((_, stint))) = (activity.agent(), activity.driving.take()) else { return };
        self.world.end_stint(agent, stint);
        self.state.threads[key].timer = 0;
        self.state.subscriptions.unwatch(Watcher::Walk(key));
        self.halt(key);
        self.signal(Topic::Conduct, &[agent.into()], cause);
    }

    pub(crate) fn set_activity_alarm(&mut self, key: ThreadKey) {
        let now = self.world.now();
        let Some(activity) = self.activity(key) else { return };
        let end = activity.length.map(|length| now.saturating_add(length - activity.progress));
        match [end, activity.yields_at, activity.walk.next].into_iter().flatten().min() {
            Some(time) => self.set_thread_alarm(key, time),
            None => self.state.threads[key].timer = 0,
        }
    }

    /// An action's alarm has rung, or something that its walk depends on has changed.
    pub(crate) fn review_activity(&mut self, key: ThreadKey) -> Outcome {
        let (now, program, turn) = (self.world.now(), self.program, self.state.next_serial());
        let Some(activity) = self.activity(key).filter(|activity| activity.driving.is_some())
        else {
            return Ok(());
        };
        activity.catch_up(now);
        if activity.length.is_some_and(|length| activity.progress >= length) {
            return self.release(key, &Reason::Cancelled);
        }
        let (agent, yields) = (activity.agent(), activity.yields_at == Some(now));
        if let Some(movement) = &program.actions[activity.action].moves {
            match self.steer(key, movement)? {
                Progress::Arrived => return self.arrive(key),
                Progress::Failed(reason) => return self.fail_step(key, reason),
                Progress::Going => {}
            }
        }
        if let Some(activity) = self.activity(key).filter(|_| yields) {
            (activity.turn, activity.yields_at) = (turn, None);
            self.arrange(agent);
        }
        if self.activity(key).is_some_and(|activity| activity.driving.is_some()) {
            self.set_activity_alarm(key);
        }
        Ok(())
    }
}
