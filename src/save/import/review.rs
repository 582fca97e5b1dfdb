//! Sets a restored run going: drops and restarts what has to be, and has whatever the edit has touched look at the
//! world again. With no edit, it finds nothing to do.

use std::mem::take;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::report::{landed_changes, some_of};
use super::{Importer, Migrated, ensure};
use crate::engine::kernel::keys::{Clock, LiveKey, PeriodKey, PursuitKey, ThreadKey};
use crate::engine::model::bindings::open_binding;
use crate::engine::model::live::Requester;
use crate::engine::model::reasons::Reason;
use crate::engine::model::thread::Thread;
use crate::engine::systems::plans::pursuit::{Phase, Purpose};
use crate::engine::systems::plans::{goals, pursuits};
use crate::engine::systems::rules::periods;
use crate::engine::systems::{doors, rules, witnesses};
use crate::engine::{dispatch, setup};
use crate::ir::{Command, Op, Pc, Request, RuleId, TableId, Time, Topic, TypeId};
use crate::save::sections as saved;
use crate::trace::Record;
use crate::world::{Author, Cause, EntityId, Frame, OccurrenceId, Outcome, Restorer, Status};

/// What is left to do once all that was saved is in place.
#[derive(Default)]
pub(super) struct PendingWork<'a> {
    /// All that had not ended, in the order of their requests.
    pub lives: Vec<(LiveKey, OccurrenceId)>,
    /// Those that begin again, and those that cannot go on, each with why.
    pub restarts: Vec<(LiveKey, &'static str)>,
    pub doomed: Vec<(LiveKey, &'static str)>,
    /// The entities that the new scenario has no place for, and those that only it declares, with their facts.
    pub leavers: Vec<EntityId>,
    pub newcomers: Vec<EntityId>,
    pub new_facts: Vec<(TableId, Frame)>,
    pub fresh_threads: Vec<Thread>,
    /// Each `let` that an edit has put behind a thread.
    pub new_variables: Vec<(ThreadKey, Pc)>,
    pub new_starts: Vec<&'a Request>,
    /// Appointments, each with its new time and whether its cast is to be booked.
    pub moved_starts: Vec<(LiveKey, Time, bool)>,
    /// The agents who are in an action.
    pub actors: Vec<EntityId>,
    pub driving: Vec<(ThreadKey, &'a saved::Driving)>,
    pub action_timers: Vec<(ThreadKey, saved::Timer)>,
    /// The rules whose conditions are as they were.
    pub kept_rules: FxHashSet<RuleId>,
    /// What has to be watched afresh.
    pub touched_threads: FxHashSet<ThreadKey>,
    pub touched_pursuits: FxHashSet<PursuitKey>,
    pub touched_periods: FxHashSet<PeriodKey>,
    pub touched_doors: IndexSet<usize, FxBuildHasher>,
}

impl<'a> Importer<'a> {
    pub(super) fn check_links(&self) -> Migrated {
        let doomed: FxHashSet<LiveKey> = self.pending.doomed.iter().map(|(key, _)| *key).collect();
        for (key, live) in self.engine.state.lives().iter() {
            let is_awaited = !matches!(live.requester, Requester::Nobody) || doomed.contains(&key);
            ensure(live.parent.is_none() || is_awaited, "a sub-event is a step of nothing")?;
            let has_steps = live.thread.is_some()
                || self.engine.systems.nets.marking(key).is_some()
                || self.unsettled.contains(&key);
            ensure(has_steps || live.status == Status::Waiting, "an occurrence has no steps")?;
        }
        Ok(())
    }

    /// Only what is new goes into `records`.
    pub(super) fn review(&mut self, records: Option<&'a mut Vec<Record>>) -> Migrated {
        self.bind_new_variables();
        if self.is_reworked {
            let actors = take(&mut self.pending.actors);
            self.rework_activities(&actors)?;
            self.review_lines()?;
        }
        self.engine.records = records;
        self.cut_losses()?;
        self.announce_newcomers();
        self.review_bounds();
        self.review_lives()?;
        self.review_threads()?;
        self.review_plans()?;
        self.review_world()?;
        if self.is_reworked {
            self.send_walkers()?;
        }
        dispatch::settle(&mut self.engine)?;
        self.rank_action_timers()
    }

    /// A variable whose value cannot be worked out now is left empty.
    fn bind_new_variables(&mut self) {
        let program = self.engine.program;
        for (key, pc) in take(&mut self.pending.new_variables) {
            let thread = &self.engine.state.threads()[key];
            let step = thread.script.map(|script| &program.scripts[script].instructions[pc].op);
            let Some(Op::Command(Command::Let(slot, value))) = step else { continue };
            if thread.frame.get(slot.0 as usize).is_none_or(|it| it.is_none()) {
                let mut eval = self.engine.eval(key);
                let value = eval.value(value).unwrap_or_default();
                eval.set(*slot, value);
            }
        }
    }

    /// Whatever is dropped fails, as if it had been cancelled, so that those who awaited it cope.
    fn cut_losses(&mut self) -> Outcome {
        let engine = &mut self.engine;
        let restarts: FxHashMap<LiveKey, &str> = self.pending.restarts.iter().copied().collect();
        let restarted: FxHashSet<_> =
            restarts.keys().map(|key| engine.state.lives()[*key].id).collect();
        let mut landed = FxHashMap::default();
        if !restarted.is_empty() {
            landed = landed_changes(engine.show(), &restarted);
        }
        let doomed: FxHashMap<LiveKey, &str> = self.pending.doomed.iter().rev().copied().collect();
        // Sub-events go before the events above them.
        for (key, _) in self.pending.lives.iter().rev() {
            if let Some(why) = doomed.get(key) {
                let lives = engine.state.restoring().lives;
                lives.get_mut(*key).into_iter().for_each(|live| live.or_similar = false);
                engine.fail(*key, Reason::Saved((*why).into()))?;
            }
        }
        for &(key, _) in &self.pending.restarts {
            if let Some(id) = engine.state.lives().get(key).map(|live| live.id) {
                engine.world.begin_changes();
                engine.lift_layers(key)?;
                Restorer::of(engine.world).rewind(id);
                engine.state.restoring().lives[key].status = Status::Waiting;
                engine.fall_due(key)?;
            }
        }
        for &entity in &self.pending.leavers {
            engine.remove(entity, None, Author::default())?;
        }
        for (key, id) in &self.pending.lives {
            let occurrence = || engine.show().occurrence(*id);
            if let Some(why) = engine.state.failures().get(*id) {
                let why = engine.state.wording(engine.show()).of(&why);
                self.report.losses.push(format!("dropped {}: {why}", occurrence()));
            } else if let Some(why) = restarts.get(key) {
                let landed = match landed.remove(id) {
                    Some(changes) => format!("already landed: {}", some_of(changes)),
                    None => "no change had landed".to_owned(),
                };
                self.report.losses.push(format!("restarted {}: {why}; {landed}", occurrence()));
            }
        }
        Ok(())
    }

    /// Those who were waiting for such an entity hear of it, as they would of one that is spawned.
    fn announce_newcomers(&mut self) {
        if self.is_reworked {
            return;
        }
        for &entity in &self.pending.newcomers {
            self.engine.writer().signal_extents(entity, Cause::Given);
            self.engine.wake_waiters(entity);
        }
        for (table, args) in &self.pending.new_facts {
            match args.first().and_then(crate::world::Value::entity) {
                Some(entity) if *table == TableId::POS => {
                    self.engine.writer().signal_motion(entity, Cause::Given)
                }
                _ => self.engine.signal(Topic::Table(*table), args, Cause::Given),
            }
        }
    }

    fn review_bounds(&mut self) {
        if self.edit.is_made && self.engine.program.tables.iter().any(|it| it.bounds.is_some()) {
            let moved = self.engine.writer().enforce_bounds();
            let facts: Vec<String> = moved.iter().map(|it| self.engine.show().fact(*it)).collect();
            if !facts.is_empty() {
                self.report.losses.push(format!("brought {} within the new range", some_of(facts)));
            }
        }
    }

    fn review_lives(&mut self) -> Outcome {
        for (key, time, is_booked) in take(&mut self.pending.moved_starts) {
            self.move_appointment(key, time, is_booked)?;
        }
        for (key, id) in self.pending.lives.clone() {
            if self.engine.status(key).is_none() {
                continue;
            }
            self.engine.enter_chain(0);
            let edit = self.edit_of(key);
            let live = &self.engine.state.lives()[key];
            if !edit.keeps_limits && live.is_due && !self.unsettled.contains(&key) {
                let what = "did not apply the new `deadline` or `patience` to".to_owned();
                self.shared_notes.add(what, self.engine.show().occurrence(id), "it is under way");
            }
            if self.is_reworked || !edit.keeps_terms {
                self.review_terms(key, edit.keeps_terms)?;
            }
            if self.engine.status(key) != Some(Status::Running) {
                continue;
            }
            if !edit.keeps_layers {
                self.engine.world.begin_changes();
                self.engine.lift_layers(key)?;
                self.engine.activate(key)?;
            } else if self.edit.is_made && !self.engine.systems.witnesses.is_open(key) {
                self.open_if_asked(key)?;
            }
        }
        Ok(())
    }

    /// A new rule may ask who witnesses an occurrence that is running.
    fn open_if_asked(&mut self, key: LiveKey) -> Outcome {
        let topic = Topic::Witnesses(self.engine.state.lives()[key].event);
        if self.engine.state.kernel.subscriptions.is_heard(topic) {
            witnesses::open_to_witnesses(&mut self.engine, key)?;
        }
        Ok(())
    }

    fn move_appointment(&mut self, key: LiveKey, time: Time, is_booked: bool) -> Outcome {
        let engine = &mut self.engine;
        if engine.status(key).is_none() {
            return Ok(());
        }
        engine.unbook(key);
        engine.stop_clock(key, Clock::Due);
        if time > engine.world.now() {
            return engine.make_appointment(key, time, is_booked);
        }
        engine.state.restoring().lives[key].hindrance = None;
        engine.fall_due(key)
    }

    /// Has an occurrence read its priority and its conditions again, and try to begin if it is not running.
    fn review_terms(&mut self, key: LiveKey, keeps_terms: bool) -> Outcome {
        let engine = &mut self.engine;
        let (event, live) = (engine.event_of(key), &mut engine.state.restoring().lives[key]);
        let status = live.status;
        if event.priority.is_none()
            && !live.has_fixed_priority
            && live.own_priority.take().is_some()
        {
            let outer = live.outer_priority.clone();
            engine.set_outer_priority(key, outer);
        }
        engine.watch_priority(key)?;
        if status != Status::Waiting {
            if !keeps_terms {
                engine.stop_clock(key, Clock::Poll);
                engine.start_polling(key)?;
            }
            engine.watch_conditions(key)?;
        }
        if status == Status::Running {
            witnesses::open_to_witnesses(engine, key)?;
        } else {
            engine.schedule_admission(key);
        }
        if self.edit.is_made && status != Status::Waiting && event.polling.is_none() {
            engine.review_conditions(key)?;
        }
        Ok(())
    }

    fn review_threads(&mut self) -> Outcome {
        for &key in self.threads.iter().flatten() {
            if self.is_reworked || self.pending.touched_threads.contains(&key) {
                self.engine.watch_until(key)?;
            }
        }
        for thread in self.pending.fresh_threads.drain(..) {
            self.engine.start_thread(|| thread);
        }
        Ok(())
    }

    fn review_plans(&mut self) -> Outcome {
        let engine = &mut self.engine;
        for &key in self.pursuits.iter().flatten() {
            let is_touched = self.is_reworked || self.pending.touched_pursuits.contains(&key);
            let Some(pursuit) = engine.systems.plans.get(key).filter(|_| is_touched) else {
                continue;
            };
            let (is_acting, agent) = (matches!(pursuit.phase, Phase::Acting), pursuit.agent);
            if let (Purpose::Goal(goal), Some((priority, _))) =
                (pursuit.purpose, pursuit.inherited_rank.clone())
            {
                for step in pursuit.live_steps() {
                    engine.set_outer_priority(step, priority.clone());
                }
                goals::watch_goal_priority(engine, goal, key)?;
                if let Some(agent) = agent.filter(|_| engine.program.goals[goal].maintained) {
                    goals::reconsider(engine, agent);
                }
            }
            if is_acting {
                pursuits::watch_plan(engine, key)?;
            }
            if self.edit.is_made {
                pursuits::note_change(engine, key);
            } else {
                pursuits::schedule_review(engine, key);
            }
        }
        Ok(())
    }

    fn review_world(&mut self) -> Outcome {
        let (engine, pending, is_reworked) = (&mut self.engine, &self.pending, self.is_reworked);
        for door in 0..engine.systems.doors.all().len() {
            if is_reworked || pending.touched_doors.contains(&door) {
                engine.enter_chain(0);
                doors::watch_door(engine, door)?;
            }
        }
        pending
            .new_starts
            .iter()
            .try_for_each(|request| setup::start_statement(engine, request))?;
        for &key in self.periods.iter().flatten() {
            if is_reworked || pending.touched_periods.contains(&key) {
                periods::watch_period(engine, key)?;
            }
        }
        for (id, rule) in engine.program.rules.entries() {
            if is_reworked || !pending.kept_rules.contains(&id) {
                engine.enter_chain(0);
                rules::try_rule(engine, id, &open_binding(&rule.binder), None)?;
            }
        }
        if is_reworked {
            let agents = engine.world.entities().recent(TypeId::AGENT);
            agents.iter().for_each(|&agent| engine.systems.ambients.may_be_idle(agent));
        }
        Ok(())
    }
}
