//! Sets a restored run going: works out who holds whom, drops and restarts what has to be, and has
//! everything look at the world again.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Importer, Migrated, ensure};
use crate::engine::core::threads::{Thread, ThreadKey, Wait};
use crate::engine::kernel::scheduler::Alarm;
use crate::engine::model::live::{LiveKey, Requester};
use crate::engine::model::reasons::Reason;
use crate::engine::systems::plans::pursuits::{Phase, PursuitKey};
use crate::engine::systems::rules::open_seed;
use crate::ir::{GoalId, Program, Request, RuleId, TypeId, expr_listing};
use crate::save::portable as saved;
use crate::trace::Record;
use crate::world::{Author, Cause, EntityId, Key, OccurrenceId, Outcome, Restorer, Status};

/// What is left to do once all that was saved is in place.
#[derive(Default)]
pub(super) struct PendingWork {
    /// All that had not ended, in the order of their requests.
    pub lives: Vec<(LiveKey, OccurrenceId)>,
    pub unchanged: FxHashSet<LiveKey>,
    pub restarts: Vec<LiveKey>,
    /// Those that cannot go on, and why.
    pub doomed: Vec<(LiveKey, &'static str)>,
    /// The entities that the new scenario has no place for.
    pub leavers: Vec<EntityId>,
    pub fresh_threads: Vec<Thread>,
    pub pursuits: Vec<PursuitKey>,
    pub goals: Vec<(RuleId, Key, GoalId, PursuitKey)>,
    pub periods: Vec<crate::engine::systems::periods::PeriodKey>,
    pub action_timers: Vec<(ThreadKey, saved::Timer)>,
}

impl<'a> Importer<'a> {
    /// Only what is new goes into `records`.
    pub(super) fn wake(&mut self, records: Option<&'a mut Vec<Record>>) -> Migrated {
        self.check_links()?;
        self.restore_holds();
        self.restore_activities()?;
        self.review_lines()?;
        self.exec.records = records;
        self.cut_losses()?;
        self.watch_lives()?;
        self.watch_plans()?;
        self.watch_world()?;
        self.send_walkers()?;
        self.exec.settle()?;
        self.rank_action_timers()
    }

    fn threads(&self) -> Vec<ThreadKey> {
        self.threads.iter().filter_map(|place| Some(place.thread.as_ref()?.0)).collect()
    }

    fn check_links(&self) -> Migrated {
        let doomed: FxHashSet<LiveKey> = self.pending.doomed.iter().map(|(key, _)| *key).collect();
        for (key, live) in &self.exec.state.lives {
            let is_awaited = !matches!(live.asker, Requester::Nobody) || doomed.contains(&key);
            ensure(live.parent.is_none() || is_awaited, "a sub-event is a step of nothing")?;
            let has_steps = live.thread.is_some()
                || live.extras().marking.is_some()
                || self.unsettled.contains(&key);
            ensure(
                has_steps || self.exec.status(key) == Some(Status::Waiting),
                "an occurrence has no steps",
            )?;
        }
        Ok(())
    }

    /// Holders go by when they last took the stage.
    fn restore_holds(&mut self) {
        let exec = &mut self.exec;
        let log = exec.world.occurrences();
        let kept = self.pending.lives.iter().filter(|(key, _)| !self.unsettled.contains(key));
        let mut begun: Vec<_> =
            kept.map(|&(key, id)| (log.status_at(id, exec.world.stamp()), key)).collect();
        begun.sort_by_key(|(status, _)| status.map(|(_, since)| since));
        for &(key, _) in &self.pending.lives {
            if !self.unsettled.contains(&key) && exec.status(key) != Some(Status::Waiting) {
                exec.hold_things(key);
                exec.state.lives[key].is_lending = exec.state.lives[key].keepers == 0;
            }
        }
        for (_, key) in
            begun.into_iter().filter(|(status, _)| matches!(status, Some((Status::Running, _))))
        {
            exec.hold_agents(key);
        }
    }

    fn restore_activities(&mut self) -> Migrated {
        let mut agents = Vec::new();
        for key in self.threads() {
            let thread = &self.exec.state.threads[key];
            if let (Wait::Acting(activity), false) = (&thread.wait, thread.is_paused) {
                let agent = activity.agent();
                ensure(
                    self.exec.world.entities().is_present(agent),
                    "somebody acts who is not there",
                )?;
                let activities = &mut self.exec.state.holds[agent].activities;
                agents.extend(activities.is_empty().then_some(agent));
                activities.push(key);
            }
        }
        agents.into_iter().for_each(|agent| self.exec.arrange(agent));
        for &(key, _) in &self.pending.lives {
            let was_interrupted = self.exec.state.lives.get(key).is_some_and(|live| {
                live.extras().last_moves.iter().any(|last| last.left_at.is_some())
            });
            if was_interrupted && self.exec.status(key) == Some(Status::Running) {
                self.exec.continue_steps(key)?;
            }
        }
        Ok(())
    }

    /// Whatever is dropped fails, as if it had been cancelled, so that those who awaited it cope.
    fn cut_losses(&mut self) -> Outcome {
        let exec = &mut self.exec;
        let doomed: FxHashMap<LiveKey, &str> = self.pending.doomed.iter().rev().copied().collect();
        // Sub-events go before the events above them.
        for (key, _) in self.pending.lives.iter().rev() {
            if let Some(why) = doomed.get(key) {
                exec.state.lives.get_mut(*key).into_iter().for_each(|live| live.or_similar = false);
                exec.fail(*key, Reason::Saved((*why).into()))?;
            }
        }
        for &key in &self.pending.restarts {
            if let Some(id) = exec.state.lives.get(key).map(|live| live.id) {
                exec.world.begin_changes();
                exec.lift_layers(key)?;
                Restorer::of(exec.world).rewind(id);
                exec.state.lives[key].status = Status::Waiting;
                exec.fall_due(key)?;
            }
        }
        self.pending
            .leavers
            .iter()
            .try_for_each(|&entity| exec.remove(entity, None, Author::default()))?;
        let restarts: FxHashSet<&LiveKey> = self.pending.restarts.iter().collect();
        for (key, id) in &self.pending.lives {
            let occurrence = || exec.show().occurrence(*id);
            self.losses.extend(match exec.state.failures.get(id) {
                Some(why) => Some(format!(
                    "dropped {}: {}",
                    occurrence(),
                    exec.state.wording(exec.show()).of(why)
                )),
                None => restarts
                    .contains(key)
                    .then(|| format!("restarted {}: its event has changed", occurrence())),
            });
        }
        Ok(())
    }

    fn watch_lives(&mut self) -> Outcome {
        let threads = self.threads();
        let exec = &mut self.exec;
        for &(key, _) in &self.pending.lives {
            let Some(status) = exec.status(key) else { continue };
            exec.state.limits.enter(0);
            exec.watch_priority(key)?;
            if status != Status::Waiting {
                exec.watch_conditions(key)?;
            }
            if status == Status::Running {
                exec.open_to_witnesses(key)?;
            } else {
                exec.schedule_admission(key);
            }
            if self.is_edited && status != Status::Waiting && exec.event_of(key).polling.is_none() {
                exec.review_conditions(key)?;
            }
        }
        threads.into_iter().try_for_each(|key| exec.watch_until(key))?;
        for thread in self.pending.fresh_threads.drain(..) {
            exec.start_thread(|| thread);
        }
        Ok(())
    }

    fn watch_plans(&mut self) -> Migrated {
        let exec = &mut self.exec;
        for (rule, binding, goal, key) in &self.pending.goals {
            let is_first = !exec.state.pursuits.goals.contains_key(&(*rule, binding.clone()));
            ensure(is_first, "a goal is there twice")?;
            exec.follow_goal((*rule, binding), *goal, *key)?;
        }
        for &key in &self.pending.pursuits {
            if exec.state.pursuits.all.get(key).is_some_and(|it| matches!(it.phase, Phase::Acting))
            {
                exec.watch_plan(key)?;
            }
            if self.is_edited {
                exec.hear_news(key);
            }
        }
        Ok(())
    }

    fn watch_world(&mut self) -> Outcome {
        let program = self.exec.program;
        for door in 0..self.exec.state.walls.doors.len() {
            self.exec.state.limits.enter(0);
            self.exec.watch_door(door)?;
        }
        self.start_new_statements()?;
        self.pending.periods.iter().try_for_each(|&key| self.exec.watch_period(key))?;
        for (id, rule) in program.rules.entries() {
            self.exec.state.limits.enter(0);
            self.exec.try_rule(id, &open_seed(&rule.binder), None)?;
        }
        Ok(())
    }

    /// A world block's `start` that the old scenario lacked is carried out now, unless its time has passed.
    fn start_new_statements(&mut self) -> Outcome {
        let call = |program: &Program, Request { call, .. }: &Request| {
            let args = call.args.iter().flatten().map(|arg| expr_listing(program, arg));
            (program.events[call.event].name.clone(), args.collect::<Vec<_>>())
        };
        let (program, mut old) = (self.exec.program, FxHashMap::<_, usize>::default());
        for request in &self.old.program.setup.requests {
            *old.entry(call(self.old.program, request)).or_default() += 1;
        }
        for request in &program.setup.requests {
            if let Some(left @ 1..) = old.get_mut(&call(program, request)) {
                *left -= 1;
                continue;
            }
            let mut value = |expr| self.exec.statement_value(expr);
            let due = request.at.as_ref().map(&mut value).transpose()?.and_then(|due| due.int());
            let args =
                request.call.args.iter().flatten().map(value).collect::<Outcome<Vec<_>>>()?;
            let why = if due.is_some_and(|due| due < self.exec.world.now()) {
                "its time has passed"
            } else if args.iter().any(|arg| arg.is_none()) {
                "it names something that is not there"
            } else {
                self.exec.start_statement(request)?;
                continue;
            };
            let line = program.sources.quote(request.call.span);
            self.losses.push(format!("dropped the new `start {line}`: {why}"));
        }
        Ok(())
    }

    /// Each walker finds its way again from where it is, and stops if its walk is not taken up.
    fn send_walkers(&mut self) -> Outcome {
        let (threads, now) = (self.threads(), self.exec.world.now());
        let exec = &mut self.exec;
        for key in threads {
            if exec.activity(key).is_some_and(|activity| activity.walk.next == Some(now)) {
                exec.state.limits.enter(0);
                exec.review_activity(key)?;
            }
        }
        for agent in exec.world.entities().recent(TypeId::ENTITY).to_vec() {
            if exec.world.moves_after(agent, now) && exec.world.crowd().outlook(agent.0).is_none() {
                Restorer::of(exec.world).halt(exec.program, agent);
                exec.signal_motion(agent, Cause::Given);
            }
        }
        Ok(())
    }

    /// An action that is due when it was takes its old place among the timers of that instant.
    fn rank_action_timers(&mut self) -> Migrated {
        let alarms = self.exec.state.scheduler.alarms();
        let times: FxHashMap<u64, i64> = alarms.map(|(_, serial, time)| (serial, time)).collect();
        for (key, timer) in std::mem::take(&mut self.pending.action_timers) {
            let due = self.exec.state.threads.get(key).and_then(|thread| times.get(&thread.timer));
            if due == Some(&timer.time) {
                self.exec.state.threads[key].timer = self.set_timer(timer, Alarm::Thread(key))?;
            }
        }
        Ok(())
    }
}
