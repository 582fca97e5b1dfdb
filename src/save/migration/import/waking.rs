//! Sets a restored run going: works out who holds whom, drops and restarts what has to be, and has
//! everything look at the world again.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Importer, Migrated, ensure};
use crate::engine::kernel::keys::{LiveKey, PursuitKey, ThreadKey};
use crate::engine::kernel::scheduler::Timer;
use crate::engine::model::bindings::open_binding;
use crate::engine::model::live::Requester;
use crate::engine::model::reasons::Reason;
use crate::engine::model::thread::{Thread, Wait};
use crate::engine::systems::motion::{activities, returning};
use crate::engine::systems::plans::pursuit::Phase;
use crate::engine::systems::plans::{goals, pursuits};
use crate::engine::systems::rules::periods;
use crate::engine::systems::{doors, rules, witnesses};
use crate::engine::{dispatch, setup};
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
    pub periods: Vec<crate::engine::kernel::keys::PeriodKey>,
    pub action_timers: Vec<(ThreadKey, saved::Timer)>,
}

impl<'a> Importer<'a> {
    /// Only what is new goes into `records`.
    pub(super) fn wake(&mut self, records: Option<&'a mut Vec<Record>>) -> Migrated {
        self.check_links()?;
        self.restore_holds();
        self.restore_activities()?;
        self.review_lines()?;
        self.engine.records = records;
        self.cut_losses()?;
        self.watch_lives()?;
        self.watch_plans()?;
        self.watch_world()?;
        self.send_walkers()?;
        dispatch::settle(&mut self.engine)?;
        self.rank_action_timers()
    }

    fn threads(&self) -> Vec<ThreadKey> {
        self.threads.iter().filter_map(|place| Some(place.thread.as_ref()?.0)).collect()
    }

    fn check_links(&self) -> Migrated {
        let doomed: FxHashSet<LiveKey> = self.pending.doomed.iter().map(|(key, _)| *key).collect();
        for (key, live) in self.engine.state.lives().iter() {
            let is_awaited = !matches!(live.requester, Requester::Nobody) || doomed.contains(&key);
            ensure(live.parent.is_none() || is_awaited, "a sub-event is a step of nothing")?;
            let has_steps = live.thread.is_some()
                || self.engine.systems.nets.marking(key).is_some()
                || self.unsettled.contains(&key);
            ensure(
                has_steps || self.engine.status(key) == Some(Status::Waiting),
                "an occurrence has no steps",
            )?;
        }
        Ok(())
    }

    /// An agent's holders are listed in the order in which they last began or resumed.
    fn restore_holds(&mut self) {
        let engine = &mut self.engine;
        let log = engine.world.occurrences();
        let kept = self.pending.lives.iter().filter(|(key, _)| !self.unsettled.contains(key));
        let mut begun: Vec<_> =
            kept.map(|&(key, id)| (log.status_at(id, engine.world.stamp()), key)).collect();
        begun.sort_by_key(|(status, _)| status.map(|(_, since)| since));
        for &(key, _) in &self.pending.lives {
            if !self.unsettled.contains(&key) && engine.status(key) != Some(Status::Waiting) {
                engine.hold_things(key);
                engine.state.restoring().lives[key].is_lending =
                    engine.state.lives()[key].keepers == 0;
            }
        }
        for (_, key) in
            begun.into_iter().filter(|(status, _)| matches!(status, Some((Status::Running, _))))
        {
            engine.hold_agents(key);
        }
    }

    fn restore_activities(&mut self) -> Migrated {
        let mut agents = Vec::new();
        for key in self.threads() {
            let thread = &self.engine.state.threads()[key];
            if let (Wait::Acting(activity), false) = (&thread.wait, thread.is_paused) {
                let agent = activity.agent();
                ensure(
                    self.engine.world.entities().is_present(agent),
                    "somebody acts who is not there",
                )?;
                let holds = &mut self.engine.state.resources.holds;
                agents.extend(holds[agent].activities.is_empty().then_some(agent));
                holds.add_activity(agent, key);
            }
        }
        agents.into_iter().for_each(|agent| activities::arrange(&mut self.engine, agent));
        for &(key, _) in &self.pending.lives {
            let last_moves = self.engine.systems.last_moves.of(key);
            let was_interrupted = last_moves.iter().any(|last| last.left_at.is_some());
            if was_interrupted && self.engine.status(key) == Some(Status::Running) {
                returning::continue_steps(&mut self.engine, key)?;
            }
        }
        Ok(())
    }

    /// Whatever is dropped fails, as if it had been cancelled, so that those who awaited it cope.
    fn cut_losses(&mut self) -> Outcome {
        let engine = &mut self.engine;
        let doomed: FxHashMap<LiveKey, &str> = self.pending.doomed.iter().rev().copied().collect();
        // Sub-events go before the events above them.
        for (key, _) in self.pending.lives.iter().rev() {
            if let Some(why) = doomed.get(key) {
                engine
                    .state
                    .restoring()
                    .lives
                    .get_mut(*key)
                    .into_iter()
                    .for_each(|live| live.or_similar = false);
                engine.fail(*key, Reason::Saved((*why).into()))?;
            }
        }
        for &key in &self.pending.restarts {
            if let Some(id) = engine.state.lives().get(key).map(|live| live.id) {
                engine.world.begin_changes();
                engine.lift_layers(key)?;
                Restorer::of(engine.world).rewind(id);
                engine.state.restoring().lives[key].status = Status::Waiting;
                engine.fall_due(key)?;
            }
        }
        self.pending
            .leavers
            .iter()
            .try_for_each(|&entity| engine.remove(entity, None, Author::default()))?;
        let restarts: FxHashSet<&LiveKey> = self.pending.restarts.iter().collect();
        for (key, id) in &self.pending.lives {
            let occurrence = || engine.show().occurrence(*id);
            self.losses.extend(match engine.state.failures().get(*id) {
                Some(why) => Some(format!(
                    "dropped {}: {}",
                    occurrence(),
                    engine.state.wording(engine.show()).of(why)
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
        let engine = &mut self.engine;
        for &(key, _) in &self.pending.lives {
            let Some(status) = engine.status(key) else { continue };
            engine.enter_chain(0);
            engine.watch_priority(key)?;
            if status != Status::Waiting {
                engine.watch_conditions(key)?;
            }
            if status == Status::Running {
                witnesses::open_to_witnesses(engine, key)?;
            } else {
                engine.schedule_admission(key);
            }
            if self.is_edited && status != Status::Waiting && engine.event_of(key).polling.is_none()
            {
                engine.review_conditions(key)?;
            }
        }
        threads.into_iter().try_for_each(|key| engine.watch_until(key))?;
        for thread in self.pending.fresh_threads.drain(..) {
            engine.start_thread(|| thread);
        }
        Ok(())
    }

    fn watch_plans(&mut self) -> Migrated {
        let engine = &mut self.engine;
        for (rule, binding, goal, key) in &self.pending.goals {
            let is_first = engine.systems.plans.of_goal(*rule, binding.clone()).is_none();
            ensure(is_first, "a goal is there twice")?;
            goals::follow_goal(engine, (*rule, binding), *goal, *key)?;
        }
        for &key in &self.pending.pursuits {
            if engine.systems.plans.get(key).is_some_and(|it| matches!(it.phase, Phase::Acting)) {
                pursuits::watch_plan(engine, key)?;
            }
            if self.is_edited {
                pursuits::note_change(engine, key);
            }
        }
        Ok(())
    }

    fn watch_world(&mut self) -> Outcome {
        let program = self.engine.program;
        for door in 0..self.engine.systems.doors.all().len() {
            self.engine.enter_chain(0);
            doors::watch_door(&mut self.engine, door)?;
        }
        self.start_new_statements()?;
        self.pending
            .periods
            .iter()
            .try_for_each(|&key| periods::watch_period(&mut self.engine, key))?;
        for (id, rule) in program.rules.entries() {
            self.engine.enter_chain(0);
            rules::try_rule(&mut self.engine, id, &open_binding(&rule.binder), None)?;
        }
        Ok(())
    }

    /// A world block's `start` that the old scenario lacked is carried out now, unless its time has passed.
    fn start_new_statements(&mut self) -> Outcome {
        let call = |program: &Program, Request { call, .. }: &Request| {
            let args = call.args.iter().flatten().map(|arg| expr_listing(program, arg));
            (program.events[call.event].name.clone(), args.collect::<Vec<_>>())
        };
        let (program, mut old) = (self.engine.program, FxHashMap::<_, usize>::default());
        for request in &self.old.program.setup.requests {
            *old.entry(call(self.old.program, request)).or_default() += 1;
        }
        for request in &program.setup.requests {
            if let Some(left @ 1..) = old.get_mut(&call(program, request)) {
                *left -= 1;
                continue;
            }
            let mut value = |expr| setup::statement_value(&mut self.engine, expr);
            let due = request.at.as_ref().map(&mut value).transpose()?.and_then(|due| due.int());
            let args =
                request.call.args.iter().flatten().map(value).collect::<Outcome<Vec<_>>>()?;
            let why = if due.is_some_and(|due| due < self.engine.world.now()) {
                "its time has passed"
            } else if args.iter().any(|arg| arg.is_none()) {
                "it names something that is not there"
            } else {
                setup::start_statement(&mut self.engine, request)?;
                continue;
            };
            let line = program.sources.quote(request.call.span);
            self.losses.push(format!("dropped the new `start {line}`: {why}"));
        }
        Ok(())
    }

    /// Each walker finds its way again from where it is, and stops if its walk is not taken up.
    fn send_walkers(&mut self) -> Outcome {
        let (threads, now) = (self.threads(), self.engine.world.now());
        let engine = &mut self.engine;
        for key in threads {
            if engine.activity(key).is_some_and(|activity| activity.walk.next == Some(now)) {
                engine.enter_chain(0);
                activities::review_activity(engine, key)?;
            }
        }
        for agent in engine.world.entities().recent(TypeId::ENTITY).to_vec() {
            if engine.world.moves_after(agent, now)
                && engine.world.crowd().outlook(agent.0).is_none()
            {
                Restorer::of(engine.world).halt(engine.program, agent);
                engine.writer().signal_motion(agent, Cause::Given);
            }
        }
        Ok(())
    }

    /// An action that is due when it was takes its old place among the timers of that instant.
    fn rank_action_timers(&mut self) -> Migrated {
        let timers = self.engine.state.kernel.scheduler().timers();
        let times: FxHashMap<u64, i64> = timers.map(|(_, serial, time)| (serial, time)).collect();
        for (key, timer) in std::mem::take(&mut self.pending.action_timers) {
            let due =
                self.engine.state.threads().get(key).and_then(|thread| times.get(&thread.timer));
            if due == Some(&timer.time) {
                self.engine.state.restoring().threads[key].timer =
                    self.set_timer(timer, Timer::Thread(key))?;
            }
        }
        Ok(())
    }
}
