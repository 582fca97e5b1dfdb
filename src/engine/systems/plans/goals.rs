//! What sets an agent planning, and what comes of it: goals, `achieve` steps and duties.

use super::pursuits::{Phase, Purpose, Pursuit, PursuitKey};
use crate::engine::core::threads::{ThreadKey, Wait};
use crate::engine::kernel::channels::Channels;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::rank::Priority;
use crate::engine::model::reasons::Reason;
use crate::engine::planning::Aim;
use crate::engine::{Exec, Run, State};
use crate::ir::{ConditionId, EventKind, Expr, GoalId, Program, RuleId, Time};
use crate::source::Span;
use crate::world::{Cause, EntityId, Frame, Key, Outcome, Show};

impl<'a> Exec<'a> {
    pub(crate) fn adopt_goal(
        &mut self,
        (rule, key): (RuleId, &Key),
        id: GoalId,
        frame: Frame,
        cause: Cause,
    ) -> Outcome {
        if self.state.pursuits.goals.contains_key(&(rule, key.clone())) {
            return Ok(());
        }
        let (goal, agent) = (&self.program.goals[id], frame[0].entity());
        let mut pursuit = Pursuit::new(
            Purpose::Goal(id),
            Aim { conditions: vec![goal.condition], frame },
            agent,
            cause,
            goal.span,
        );
        pursuit.standing = Some((Priority::UNWRITTEN, self.state.next_serial()));
        let pursuit = self.start_pursuit(pursuit);
        self.follow_goal((rule, key), id, pursuit)
    }

    /// Ties a pursuit to its goal's binding, and follows its priority.
    pub(crate) fn follow_goal(
        &mut self,
        (rule, key): (RuleId, &Key),
        id: GoalId,
        pursuit: PursuitKey,
    ) -> Outcome {
        let (goal, mut channels) = (&self.program.goals[id], Channels::new());
        let Pursuit { agent, ref aim, .. } = self.state.pursuits.all[pursuit];
        self.channels(
            goal.priority.iter().flat_map(|&it| &self.program.conditions[it].reads),
            &aim.frame,
            &mut channels,
        );
        self.state.pursuits.goals.insert((rule, key.clone()), pursuit);
        if let Some(agent) = agent.filter(|_| goal.maintained) {
            self.state.pursuits.maintained.entry(agent).or_default().push(pursuit);
            self.reconsider(agent);
        }
        self.watch(Watcher::GoalPriority(pursuit), channels);
        self.review_goal_priority(pursuit)
    }

    pub(crate) fn drop_goal(&mut self, rule: RuleId, key: &Key) -> Outcome {
        let Some(goal) = self.state.pursuits.goals.remove(&(rule, key.clone())) else {
            return Ok(());
        };
        let agent = self.state.pursuits.all[goal].agent.unwrap_or_default();
        if !self.state.pursuits.all[goal].live_steps().is_empty() {
            self.trace_drop(goal);
        }
        if let Some(maintained) =
            self.state.pursuits.maintained.get_mut(&agent).filter(|all| all.contains(&goal))
        {
            maintained.retain(|other| *other != goal);
            self.reconsider(agent);
        }
        self.state.subscriptions.unwatch(Watcher::GoalPriority(goal));
        let situation = self.situation(&self.state.pursuits.all[goal].aim.frame, Some(agent));
        self.end_pursuit(goal, Reason::GoalDropped(rule, Box::new(situation)))
    }

    /// What an agent maintains bears on all its plans.
    fn reconsider(&mut self, agent: EntityId) {
        let plans = &mut self.state.pursuits;
        let own = plans.by_agent.entry(agent).or_default();
        own.retain(|key| plans.all.contains_key(*key));
        own.clone().into_iter().for_each(|key| self.hear_news(key));
    }

    /// Whether a pursuit's agent maintains something that may give way, so that its priorities decide its plans.
    fn weighs_goals(&self, key: PursuitKey) -> bool {
        let pursuits = &self.state.pursuits;
        let maintained = pursuits.all[key].agent.and_then(|agent| pursuits.maintained.get(&agent));
        maintained
            .into_iter()
            .flatten()
            .any(|goal| self.written_priority(&pursuits.all[*goal]).is_some())
    }

    /// A goal's priority, if it has a `priority` clause.
    pub(crate) fn written_priority(&self, pursuit: &Pursuit) -> Option<f64> {
        let Purpose::Goal(goal) = pursuit.purpose else { return None };
        self.program.goals[goal].priority.and(pursuit.standing.as_ref()).map(|it| it.0.outermost())
    }

    pub(crate) fn review_goal_priority(&mut self, key: PursuitKey) -> Outcome {
        let Some(pursuit @ &Pursuit { purpose: Purpose::Goal(goal), .. }) =
            self.state.pursuits.all.get(key)
        else {
            return Ok(());
        };
        let (Some(priority), mut frame) =
            (self.program.goals[goal].priority, pursuit.aim.frame.clone())
        else {
            return Ok(());
        };
        let mut eval = self.reality(&mut frame).believed_by(pursuit.agent).watching();
        let (priority, wake) = (
            eval.value(&self.program.conditions[priority].expr)?.number().unwrap_or(1.0),
            eval.wake,
        );
        self.wake(Watcher::GoalPriority(key), wake);
        let (pursuit, priority) = (&mut self.state.pursuits.all[key], Priority::of(Some(priority)));
        let before = pursuit
            .standing
            .as_mut()
            .map(|standing| std::mem::replace(&mut standing.0, priority.clone()));
        // A greater need may outweigh the norm, or the other goal, that was in the way.
        let may_wake =
            matches!(pursuit.phase, Phase::Asleep(_)) && before.as_ref() < Some(&priority);
        let (agent, has_changed) = (pursuit.agent, before.as_ref() != Some(&priority));
        pursuit
            .live_steps()
            .into_iter()
            .for_each(|step| self.set_outer_priority(step, priority.clone()));
        if let Some(agent) = agent.filter(|_| has_changed && self.weighs_goals(key)) {
            self.reconsider(agent);
        }
        if may_wake {
            self.prompt(key);
        }
        Ok(())
    }

    pub(crate) fn achieve(
        &mut self,
        key: ThreadKey,
        goal: ConditionId,
        by: Option<&Expr>,
        span: Span,
    ) -> Outcome {
        let owner = self.state.threads[key]
            .owner()
            .filter(|&owner| self.event_of(owner).kind == EventKind::Event);
        let mut agent = self.state.threads[key].viewer.filter(|_| owner.is_some());
        if let Some(by) = by {
            agent = self.eval(key).value(by)?.entity();
            if agent.is_none() {
                return self.fail_for_none(key, by);
            }
        }
        let thread = &self.state.threads[key];
        let aim = Aim { conditions: vec![goal], frame: thread.frame.clone() };
        let pursuit =
            self.start_pursuit(Pursuit::new(Purpose::Achieve(key), aim, agent, thread.cause, span));
        self.set_wait(key, Wait::Achieving(pursuit));
        Ok(())
    }

    /// Steps that serve an event rank with it, as it stands now.
    pub(crate) fn standing_of(&self, pursuit: &Pursuit) -> Option<(Priority, u64)> {
        let above = match pursuit.purpose {
            Purpose::Achieve(thread) => self.state.threads[thread]
                .owner()
                .filter(|&it| self.event_of(it).kind == EventKind::Event),
            Purpose::Repair(key, _) => Some(key),
            Purpose::Goal(_) | Purpose::Duty(_) => return pursuit.standing.clone(),
        };
        above.map(|key| (self.state.lives[key].priority.clone(), self.state.lives[key].family))
    }

    pub(crate) fn succeed(&mut self, key: PursuitKey, wake: Option<Time>) -> Outcome {
        let (pursuit, reason) = (&self.state.pursuits.all[key], Reason::Needless);
        let purpose = pursuit.purpose;
        if !matches!(pursuit.phase, Phase::Satisfied) && pursuit.plans_left < pursuit.plans_allowed
        {
            self.trace_achievement(key);
        }
        self.drop_steps(key, reason.clone())?;
        match purpose {
            Purpose::Goal(goal) => {
                let (is_maintained, mut channels) =
                    (self.program.goals[goal].maintained, Channels::new());
                if is_maintained {
                    self.aim_channels(&self.state.pursuits.all[key].aim, &mut channels);
                }
                self.watch(Watcher::Aim(key), channels);
                self.wake(Watcher::Aim(key), wake.filter(|_| is_maintained));
                self.state.pursuits.all[key].phase =
                    if is_maintained { Phase::Satisfied } else { Phase::Over };
                Ok(())
            }
            Purpose::Achieve(thread) => self.release(thread, &reason),
            Purpose::Duty(duty) => {
                self.end_pursuit(key, reason).and_then(|()| self.end_duty(duty, true))
            }
            Purpose::Repair(live, _) => self.end_repair(live, true),
        }
    }

    /// There is no plan for now. A goal sleeps, and so does a duty with time left.
    pub(crate) fn be_stuck(&mut self, key: PursuitKey, why: String) -> Outcome {
        let pursuit = &self.state.pursuits.all[key];
        match pursuit.purpose {
            Purpose::Goal(_) => Ok(()),
            Purpose::Duty(duty) if self.state.duties.is_timed(duty) => Ok(()),
            Purpose::Repair(live, None) => self.lack_repair(live, &why),
            _ => {
                let words =
                    format!("there is no plan for `{}`: {why}", pursuit.aim.words(self.show()));
                let situation = self.situation(&pursuit.aim.frame, pursuit.agent);
                let aim = Box::new((pursuit.aim.conditions.clone(), situation));
                self.give_up(key, Reason::NoPlan(words.into(), aim))
            }
        }
    }

    pub(crate) fn give_up(&mut self, key: PursuitKey, reason: Reason) -> Outcome {
        match self.state.pursuits.all[key].purpose {
            // Its agent is gone, so its rule is about to drop it.
            Purpose::Goal(_) => Ok(()),
            Purpose::Achieve(thread) => self.fail_step(thread, reason),
            Purpose::Duty(duty) => {
                self.end_pursuit(key, reason).and_then(|()| self.end_duty(duty, false))
            }
            Purpose::Repair(live, _) => self.end_repair(live, false),
        }
    }

    pub(crate) fn purpose_name(&self, purpose: Purpose) -> &'a str {
        match purpose {
            Purpose::Goal(goal) => &self.program.goals[goal].name,
            Purpose::Achieve(_) | Purpose::Duty(_) => "achieve",
            Purpose::Repair(key, _) => &self.event_of(key).name,
        }
    }
}

pub(crate) fn purpose_words(show: Show, state: &State, pursuit: &Pursuit) -> String {
    let (program, occurrence) = (show.program, |key| show.occurrence(state.lives[key].id));
    match pursuit.purpose {
        Purpose::Goal(goal) => format!("goal {}", program.goals[goal].name),
        Purpose::Duty(duty) => format!(
            "norm {}",
            state.duties.norm_of(duty).map_or("", |norm| &program.norms[norm].name)
        ),
        Purpose::Repair(key, None) => format!("the repair of {}", occurrence(key)),
        Purpose::Repair(key, Some(candidate)) => {
            format!("casting {} in {}", show.entity(candidate), occurrence(key))
        }
        Purpose::Achieve(thread) => match state.threads[thread].source {
            crate::engine::core::threads::Source::Rule(rule) => {
                format!("cause {}", program.rules[rule].name)
            }
            crate::engine::core::threads::Source::Breach(norm) => {
                format!("norm {}", program.norms[norm].name)
            }
            _ => state.threads[thread].owner().map_or(String::new(), occurrence),
        },
    }
}

impl Run {
    /// What an agent, or the director, is planning for, and how each step stands.
    pub fn plans_of(&self, program: &Program, agent: Option<EntityId>) -> Vec<String> {
        let (show, mut lines) = (self.show(program), Vec::new());
        for pursuit in
            self.state.pursuits.in_order().into_iter().filter(|pursuit| pursuit.agent == agent)
        {
            let head = format!(
                "{}: `{}`",
                purpose_words(show, &self.state, pursuit),
                pursuit.aim.words(show)
            );
            let only = pursuit.aim.reservation(show, agent);
            lines.push(match &pursuit.phase {
                Phase::Asleep(reason) => format!("{head} has no plan: {reason}"),
                Phase::Satisfied => format!("{head} holds{only}"),
                Phase::Over => format!("{head} was achieved{only}"),
                Phase::Planning | Phase::Acting => head,
            });
            for (position, step) in pursuit.steps.iter().enumerate() {
                let (call, earlier) = (
                    show.call(step.action.event, &step.action.roles),
                    step.after.iter().map(|it| (it + 1).to_string()),
                );
                let words = match step.live {
                    Some(live) => self.describe(program, self.state.lives[live].id),
                    None if step.is_done => format!("{call} is done"),
                    None => format!(
                        "{call} comes after {}",
                        crate::source::listed(&earlier.collect::<Vec<_>>(), "and")
                    ),
                };
                lines.push(format!("  {}. {words}", position + 1));
            }
        }
        lines
    }

    /// Each aim that has no plan, and why.
    pub fn impasses(&self, program: &Program) -> Vec<String> {
        let show = self.show(program);
        let words = |pursuit: &Pursuit| {
            let Phase::Asleep(reason) = &pursuit.phase else { return None };
            let (who, purpose) = (
                pursuit.agent.map_or("the director".to_owned(), |it| show.entity(it)),
                purpose_words(show, &self.state, pursuit),
            );
            Some(format!(
                "{who}, for {purpose}, has no plan for `{}`: {reason}",
                pursuit.aim.words(show)
            ))
        };
        self.state.pursuits.in_order().into_iter().filter_map(words).collect()
    }
}
