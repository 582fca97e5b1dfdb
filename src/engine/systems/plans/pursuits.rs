//! Carries plans out, and plans again when a step fails or news breaks the plan.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use slotmap::SlotMap;

use crate::base::stack::with_room;
use crate::engine::Exec;
use crate::engine::core::requests::Request;
use crate::engine::core::threads::ThreadKey;
use crate::engine::kernel::channels::{Channel, Channels};
use crate::engine::kernel::limits::InstantCount;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::live::{LiveKey, Requester};
use crate::engine::model::rank::Priority;
use crate::engine::model::reasons::Reason;
use crate::engine::planning::{Aim, Impasse, Move, Problem, Solution, Solver};
use crate::engine::systems::norms::DutyKey;
use crate::ir::{GoalId, RuleId};
use crate::source::Span;
use crate::world::{Cause, EntityId, Key, Outcome, Status};

slotmap::new_key_type! { pub(crate) struct PursuitKey; }

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Pursuits {
    pub all: SlotMap<PursuitKey, Pursuit>,
    /// Those that have something to think about.
    due: VecDeque<PursuitKey>,
    pub goals: FxHashMap<(RuleId, Key), PursuitKey>,
    /// Each agent's live goals that maintain something.
    pub maintained: FxHashMap<EntityId, Vec<PursuitKey>>,
    /// It may list some that have ended.
    pub by_agent: FxHashMap<EntityId, Vec<PursuitKey>>,
    started: u64,
}

/// Something that is wanted, and the plan for it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Pursuit {
    pub purpose: Purpose,
    pub aim: Aim,
    /// With nobody, the director plans.
    pub agent: Option<EntityId>,
    /// The priority and the family that its steps rank with. With none, each has its own.
    pub standing: Option<(Priority, u64)>,
    pub cause: Cause,
    pub span: Span,
    pub steps: Vec<Step>,
    pub phase: Phase,
    pub plans_left: u32,
    pub plans_allowed: u32,
    pub left_out: Vec<Move>,
    is_due: bool,
    has_news: bool,
    /// One of its steps has just ended, so the changes of this moment are no news.
    expects_changes: bool,
    pub has_begun: bool,
    chain: InstantCount,
    /// How many were started before it.
    number: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Purpose {
    Goal(GoalId),
    Achieve(ThreadKey),
    Duty(DutyKey),
    /// To meet an occurrence's conditions or, with an entity, to qualify that for one of its roles.
    Repair(LiveKey, Option<EntityId>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Phase {
    Planning,
    Acting,
    /// There is no plan, for this reason.
    Asleep(std::sync::Arc<str>),
    /// What it maintains holds.
    Satisfied,
    /// A goal has been achieved, and is not pursued again while it stays live.
    Over,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Step {
    pub action: Move,
    pub after: Vec<usize>,
    pub live: Option<LiveKey>,
    pub is_done: bool,
}

impl Pursuits {
    /// Oldest first. The order of their keys differs once a run has been saved and loaded.
    pub fn in_order(&self) -> Vec<&Pursuit> {
        let mut all: Vec<&Pursuit> = self.all.values().collect();
        all.sort_unstable_by_key(|pursuit| pursuit.number);
        all
    }
}

impl Pursuit {
    pub fn new(
        purpose: Purpose,
        aim: Aim,
        agent: Option<EntityId>,
        cause: Cause,
        span: Span,
    ) -> Pursuit {
        Pursuit {
            purpose,
            aim,
            agent,
            standing: None,
            cause,
            span,
            steps: Vec::new(),
            phase: Phase::Planning,
            plans_left: u32::MAX,
            plans_allowed: u32::MAX,
            left_out: Vec::new(),
            is_due: false,
            has_news: false,
            expects_changes: false,
            has_begun: !matches!(
                purpose,
                Purpose::Goal(_) | Purpose::Duty(_) | Purpose::Repair(..)
            ),
            chain: InstantCount::default(),
            number: 0,
        }
    }

    pub fn allow(&mut self, plans: u32) {
        (self.plans_left, self.plans_allowed) = (plans, plans);
    }

    pub fn live_steps(&self) -> Vec<LiveKey> {
        self.steps.iter().filter_map(|step| step.live).collect()
    }
}

impl Exec<'_> {
    pub(crate) fn start_pursuit(&mut self, pursuit: Pursuit) -> PursuitKey {
        let (agent, pursuits) = (pursuit.agent, &mut self.state.pursuits);
        let key = pursuits.all.insert(Pursuit { number: pursuits.started, ..pursuit });
        pursuits.started += 1;
        if let Some(own) = agent.map(|agent| pursuits.by_agent.entry(agent).or_default()) {
            if own.len() == own.capacity() {
                own.retain(|key| pursuits.all.contains_key(*key));
                own.reserve(own.len());
            }
            own.push(key);
        }
        self.prompt(key);
        key
    }

    /// Has a pursuit look at how it stands, once the present step is over.
    pub(crate) fn prompt(&mut self, key: PursuitKey) {
        let (chain, now, pursuits) =
            (self.state.limits.chain, self.world.now(), &mut self.state.pursuits);
        let Some(pursuit) = pursuits.all.get_mut(key) else { return };
        // The steps of one plan follow each other, but only a new plan is a link of a chain.
        if !pursuit.expects_changes {
            pursuit.chain = InstantCount::new(now, chain.max(pursuit.chain.at(now)));
        }
        if !std::mem::replace(&mut pursuit.is_due, true) {
            pursuits.due.push_back(key);
        }
    }

    pub(crate) fn hear_news(&mut self, key: PursuitKey) {
        self.state
            .pursuits
            .all
            .get_mut(key)
            .into_iter()
            .for_each(|pursuit| pursuit.has_news |= !pursuit.expects_changes);
        self.prompt(key);
    }

    /// Says whether any pursuit had something to think about.
    pub(crate) fn review_next_pursuit(&mut self) -> Outcome<bool> {
        let Some(key) = self.state.pursuits.due.pop_front() else { return Ok(false) };
        let Some(pursuit) = self.state.pursuits.all.get_mut(key) else { return Ok(true) };
        (pursuit.is_due, pursuit.expects_changes) = (false, false);
        self.state.limits.enter(pursuit.chain.at(self.world.now()));
        let is_paused = matches!(pursuit.purpose, Purpose::Achieve(thread) if self.state.threads[thread].is_paused);
        if !is_paused && !matches!(pursuit.phase, Phase::Over) {
            self.review_pursuit(key)?;
        }
        Ok(true)
    }

    fn review_pursuit(&mut self, key: PursuitKey) -> Outcome {
        let pursuit = &self.state.pursuits.all[key];
        if let Some(agent) = pursuit.agent.filter(|agent| !self.world.entities().is_present(*agent))
        {
            return self.give_up(key, Reason::Removed(agent));
        }
        let (is_met, wake) = self.is_met(pursuit)?;
        if is_met {
            return self.succeed(key, wake);
        }
        self.wake(Watcher::Aim(key), wake);
        let pursuit = &mut self.state.pursuits.all[key];
        let has_news = std::mem::take(&mut pursuit.has_news);
        let pursuit = &self.state.pursuits.all[key];
        match pursuit.phase {
            Phase::Acting
                if pursuit.steps.iter().any(|step| !step.is_done)
                    && (!has_news || self.holds_up(key)) =>
            {
                self.take_steps(key)
            }
            Phase::Asleep(_) | Phase::Satisfied => {
                self.state.pursuits.all[key].left_out.clear();
                self.plan(key)
            }
            _ => self.plan(key),
        }
    }

    /// A step that has made the aim true in passing is left to finish.
    fn is_met(&self, pursuit: &Pursuit) -> Outcome<(bool, Option<crate::ir::Time>)> {
        let mut frame = pursuit.aim.frame.clone();
        let mut eval = self.reality(&mut frame).believed_by(pursuit.agent).watching().noting();
        for &condition in &pursuit.aim.conditions {
            if !eval.test(&self.program.conditions[condition].expr)? {
                return Ok((false, eval.wake));
            }
        }
        let latest = eval.notes.as_ref().and_then(|notes| notes.latest());
        Ok((
            !pursuit.live_steps().into_iter().any(|step| self.is_own_doing(step, latest)),
            eval.wake,
        ))
    }

    pub(crate) fn solver(&self) -> Solver<'_> {
        let state = &*self.state;
        Solver::new(self.show(), &state.catalogue, &state.subscriptions, &state.kept_tasks)
    }

    pub(crate) fn problem<'p>(&self, pursuit: &'p Pursuit) -> Problem<'p> {
        let pursuits = &self.state.pursuits;
        let maintained =
            pursuit.agent.and_then(|agent| pursuits.maintained.get(&agent)).into_iter().flatten();
        let priority = self.standing_of(pursuit).map_or(1.0, |(priority, _)| priority.outermost());
        let gives_way =
            |goal: &Pursuit| self.written_priority(goal).is_some_and(|own| own < priority);
        let maintained =
            maintained.map(|goal| &pursuits.all[*goal]).filter(|goal| !gives_way(goal));
        Problem {
            aim: &pursuit.aim,
            agent: pursuit.agent,
            priority,
            maintained: maintained.map(|goal| goal.aim.clone()).collect(),
            left_out: &pursuit.left_out,
        }
    }

    fn holds_up(&self, key: PursuitKey) -> bool {
        let pursuit = &self.state.pursuits.all[key];
        let has_begun =
            |step: &Step| step.live.is_some_and(|live| self.status(live) != Some(Status::Waiting));
        // A step that is under way began before all that are not.
        let (begun, rest): (Vec<&Step>, Vec<&Step>) =
            pursuit.steps.iter().filter(|step| !step.is_done).partition(|step| has_begun(step));
        self.solver().still_works(
            &self.problem(pursuit),
            begun.into_iter().chain(rest).map(|step| (&step.action, has_begun(step))),
        )
    }

    pub(crate) fn plan(&mut self, key: PursuitKey) -> Outcome {
        let pursuit = &self.state.pursuits.all[key];
        if pursuit.plans_left == 0 {
            return self.give_up(key, Reason::Needless);
        }
        let (name, span) = (self.purpose_name(pursuit.purpose), pursuit.span);
        self.lengthen_chain(name, span)?;
        self.state.pursuits.all[key].chain = self.chain_here();
        match self.solver().solve(&self.problem(&self.state.pursuits.all[key]))? {
            Ok(solution) => with_room(self.program.depth, || self.adopt(key, solution)),
            Err(Impasse { reason, conditions, topics, wake }) => {
                let mut channels: Channels = topics.into_iter().map(Channel::all).collect();
                conditions.iter().for_each(|aim| self.aim_channels(aim, &mut channels));
                self.trace_impasse(key, &reason);
                self.drop_steps(key, Reason::PlanGivenUp(reason.as_str().into()))?;
                self.watch(Watcher::Aim(key), channels);
                self.wake(Watcher::Aim(key), wake);
                self.state.pursuits.all[key].phase = Phase::Asleep(reason.as_str().into());
                self.be_stuck(key, reason)
            }
        }
    }

    /// A step that is under way goes on, if the new plan starts with it too.
    fn adopt(&mut self, key: PursuitKey, solution: Solution) -> Outcome {
        let pursuit = &mut self.state.pursuits.all[key];
        let steps = solution.moves.into_iter().map(|(action, after)| {
            let same = pursuit
                .steps
                .iter_mut()
                .find(|old| old.live.is_some() && after.is_empty() && old.action == action);
            Step { live: same.and_then(|old| old.live.take()), action, after, is_done: false }
        });
        let steps: Vec<Step> = steps.collect();
        if !pursuit.live_steps().is_empty() {
            let left = |steps: &[Step]| {
                steps.iter().filter(|it| !it.is_done).map(|it| it.action.clone()).collect()
            };
            let plans = Box::new([left(&pursuit.steps), left(&steps)]);
            self.drop_steps(key, Reason::PlanChanged(plans))?;
        }
        let pursuit = &mut self.state.pursuits.all[key];
        (pursuit.steps, pursuit.phase, pursuit.plans_left) =
            (steps, Phase::Acting, pursuit.plans_left - 1);
        let is_empty = pursuit.steps.is_empty();
        self.watch_plan(key)?;
        self.have_plan(key);
        if is_empty {
            // The aim holds as the planner models it, and yet it does not.
            return self.be_stuck(key, "no event's effects bear on it".to_owned());
        }
        self.trace_plan(key, solution.cost);
        self.take_steps(key)
    }

    /// Follows the aim, and all that the steps require.
    pub(crate) fn watch_plan(&mut self, key: PursuitKey) -> Outcome {
        let (pursuit, mut channels) = (&self.state.pursuits.all[key], Channels::new());
        self.aim_channels(&pursuit.aim, &mut channels);
        for Step { action, .. } in &pursuit.steps {
            let event = &self.program.events[action.event];
            self.channels(
                event.requirements.iter().flat_map(|it| self.reads_of(event, it)),
                &action.roles,
                &mut channels,
            );
        }
        let wake = self.is_met(pursuit)?.1;
        self.watch(Watcher::Aim(key), channels);
        self.wake(Watcher::Aim(key), wake);
        Ok(())
    }

    pub(crate) fn aim_channels(&self, aim: &Aim, channels: &mut Channels) {
        self.channels(
            aim.conditions.iter().flat_map(|&id| &self.program.conditions[id].reads),
            &aim.frame,
            channels,
        );
    }

    /// Asks for each step that waits for no other.
    fn take_steps(&mut self, key: PursuitKey) -> Outcome {
        for position in 0..self.state.pursuits.all[key].steps.len() {
            let pursuit = &self.state.pursuits.all[key];
            let step = &pursuit.steps[position];
            if step.is_done
                || step.live.is_some()
                || !step.after.iter().all(|&earlier| pursuit.steps[earlier].is_done)
            {
                continue;
            }
            let standing = self.standing_of(pursuit);
            let is_gone = step
                .action
                .roles
                .iter()
                .filter_map(crate::world::Value::entity)
                .any(|it| !self.world.entities().is_present(it));
            if is_gone
                || self
                    .solver()
                    .ban_on(&step.action, standing.as_ref().map_or(1.0, |it| it.0.outermost()))?
                    .is_some()
            {
                return self.plan(key);
            }
            let parent = if let Purpose::Achieve(thread) = pursuit.purpose {
                self.state.threads[thread].owner()
            } else {
                None
            };
            let delegator =
                pursuit.agent.filter(|agent| step.action.roles[0].entity() != Some(*agent));
            let request = Request::new(
                self.program,
                step.action.event,
                step.action.terms(),
                pursuit.cause,
                pursuit.span,
            );
            let is_under_way = pursuit.has_begun && standing.is_some();
            let live = self.request(&mut Request {
                asker: Requester::Plan(key),
                parent,
                standing,
                is_under_way,
                ..request
            })?;
            self.state.pursuits.all[key].steps[position].live = Some(live);
            if delegator.is_some() {
                self.world.set_delegator(self.state.lives[live].id, delegator);
            }
        }
        Ok(())
    }

    /// One of a plan's steps has ended.
    pub(crate) fn end_plan_step(
        &mut self,
        key: PursuitKey,
        live: LiveKey,
        is_done: bool,
    ) -> Outcome {
        let Some(pursuit) = self.state.pursuits.all.get_mut(key) else { return Ok(()) };
        let Some(step) = pursuit.steps.iter_mut().find(|step| step.live == Some(live)) else {
            return Ok(());
        };
        (step.live, step.is_done) = (None, is_done);
        let (action, agent) = (step.action.clone(), pursuit.agent);
        (pursuit.has_begun, pursuit.expects_changes) = (true, is_done);
        if !is_done {
            pursuit.phase = Phase::Planning;
            if self.seems_possible(&action, agent)? {
                self.state.pursuits.all[key].left_out.push(action);
            }
        }
        self.prompt(key);
        Ok(())
    }

    fn seems_possible(&self, step: &Move, agent: Option<EntityId>) -> Outcome<bool> {
        let open = crate::engine::core::conditions::empty_roles(&step.roles);
        for requirement in
            self.program.events[step.event].requirements.iter().filter(|it| it.roles & open == 0)
        {
            if !crate::engine::core::conditions::meets(
                &mut self.reality(&mut step.roles.clone()).believed_by(agent),
                requirement,
            )? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(crate) fn drop_steps(&mut self, key: PursuitKey, reason: Reason) -> Outcome {
        let steps = std::mem::take(&mut self.state.pursuits.all[key].steps);
        steps
            .into_iter()
            .filter_map(|step| step.live)
            .try_for_each(|live| self.drop_step(live, reason.clone()))
    }

    pub(crate) fn end_pursuit(&mut self, key: PursuitKey, reason: Reason) -> Outcome {
        if self.state.pursuits.all.contains_key(key) {
            self.drop_steps(key, reason)?;
            self.state.subscriptions.unwatch(Watcher::Aim(key));
            self.state.pursuits.all.remove(key);
        }
        Ok(())
    }
}
