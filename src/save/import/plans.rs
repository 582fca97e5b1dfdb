//! Rules, and what they have set going: duties, plans and idle time.

use super::lives::{family, priority};
use super::routes::Route;
use super::values::{role_sources, variable_types};
use super::{Importer, Migrated, ensure, find, nonsense, pick};
use crate::engine::kernel::keys::{DutyKey, LiveKey, PursuitKey};
use crate::engine::kernel::scheduler::Timer;
use crate::engine::model::live::{Repair, Requester};
use crate::engine::model::moves::Move;

use crate::engine::model::thread::Wait;
use crate::engine::planning::Aim;
use crate::engine::systems::norms::Duty;
use crate::engine::systems::plans::RepairTries;
use crate::engine::systems::plans::pursuit::{Obligation, Phase, Purpose, Pursuit, Step};
use crate::ir::{Binder, ConditionId, NormId, Op, Program, Reaction, RuleId, Task};
use crate::save::sections as saved;
use crate::source::Span;
use crate::world::{Frame, Key, TermValues, Value};

/// What a pursuit is for, in the new scenario.
struct Want {
    purpose: Purpose,
    aim: Aim,
    span: Span,
    /// For a goal, its rule and its binding.
    goal: Option<(RuleId, Key)>,
    /// Whether its conditions, and its priority, read what they did.
    keeps_aim: bool,
    keeps_priority: bool,
}

impl Want {
    fn new(purpose: Purpose, aim: Aim, span: Span) -> Want {
        Want { purpose, aim, span, goal: None, keeps_aim: true, keeps_priority: true }
    }
}

fn aimless() -> super::Misfit {
    nonsense("a plan is for nothing")
}

fn task_of(program: &Program, norm: NormId) -> Option<&Task> {
    program.norms[norm].duty.as_ref().map(|duty| &duty.task)
}

fn aim(condition: ConditionId, frame: Frame) -> Aim {
    Aim { conditions: vec![condition], frame }
}

impl Importer<'_> {
    /// A rule does not fire again for what it has fired for.
    pub(super) fn restore_rules(&mut self) -> Migrated {
        for idler in &self.saved.ambients {
            let agent = self.entity(idler.agent)?;
            idler
                .next_draw
                .map(|timer| self.set_timer(timer, Timer::IdleAgent(agent)))
                .transpose()?;
            self.engine.systems.ambients.restore(agent, idler.last_draw, idler.next_draw.is_some());
        }
        for saved in &self.saved.triggers {
            let old = find(&self.old.rules, &saved.rule)?;
            let Some(id) = self.new.rules.find(&saved.rule) else { continue };
            let (was, rule) = (&self.old.program.rules[old], &self.engine.program.rules[id]);
            self.pending.kept_rules.extend(self.edit.keeps_trigger(old, id).then_some(id));
            for (binding, is_momentary) in saved.holding.iter().filter(|_| rule.every.is_none()) {
                let Some((_, key)) = self.binding(binding, &was.binder, &rule.binder)? else {
                    continue;
                };
                self.engine.systems.triggers.restore(id, &key, *is_momentary);
                if matches!(rule.reaction, Reaction::Occupy(_)) {
                    self.engine.systems.ambients.restore_match(id, &key);
                }
            }
        }
        Ok(())
    }

    pub(super) fn binding(
        &self,
        saved: &[saved::Value],
        old: &Binder,
        new: &Binder,
    ) -> Migrated<Option<(Frame, Key)>> {
        let frame = self.fit_all(&self.values(saved)?, &variable_types(old), &variable_types(new));
        Ok(frame.and_then(|frame| {
            let key = frame.iter().map(Value::ordinal).collect::<Option<Key>>()?;
            Some((frame, key))
        }))
    }

    /// `cause hunger(ann)`, from a rule's name and a saved binding.
    fn bound(&self, name: &str, saved: &[saved::Value], binder: &Binder) -> Migrated<String> {
        let values = self.values(saved)?.into_iter().zip(variable_types(binder));
        let args: Vec<String> =
            values.map(|(value, ty)| self.show_old().value(&value, ty)).collect();
        Ok(format!("{name}({})", args.join(", ")))
    }

    pub(super) fn is_duty_ranked(&self, duty: DutyKey) -> bool {
        let duty = self.engine.systems.duties.get(duty);
        duty.is_some_and(|duty| self.engine.program.norms[duty.norm].priority.is_some())
    }

    pub(super) fn restore_plans(&mut self, routes: &[Option<Route>]) -> Migrated {
        let duties = self.saved.duties.iter().map(|duty| self.restore_duty(duty));
        let duties = duties.collect::<Migrated<Vec<_>>>()?;
        for saved in &self.saved.plans.pursuits {
            let want = self.want(saved, &duties, routes)?;
            if want.is_none() && matches!(saved.purpose, saved::Purpose::Achieve(_)) {
                let mut steps = saved.steps.iter().filter_map(|step| step.occurrence);
                steps.try_for_each(|step| self.orphan(step))?;
            }
            let key = want.map(|want| self.restore_pursuit(saved, want)).transpose()?;
            self.pursuits.push(key);
        }
        for saved in &self.saved.plans.repairs {
            let Some(key) = self.untouched(saved.occurrence)? else { continue };
            ensure(saved.plans_made < u32::MAX / 2, "a count is out of range")?;
            let candidates = saved.candidates.iter().map(|it| self.entity(*it));
            let candidates = candidates.collect::<Migrated<_>>()?;
            let tries = RepairTries { plans_made: saved.plans_made, candidates };
            self.engine.systems.plans.restore_repair_tries(key, tries);
        }
        Ok(())
    }

    fn restore_duty(&mut self, saved: &saved::Duty) -> Migrated<Option<DutyKey>> {
        let old = find(&self.old.norms, &saved.norm)?;
        let (variables, mut carried) = (&self.old.program.norms[old].variables, None);
        if let Some(norm) = self.new.norms.find(&saved.norm) {
            let binding = self.binding(
                &saved.variables,
                variables,
                &self.engine.program.norms[norm].variables,
            )?;
            carried = binding
                .zip(self.terms(saved, old, norm)?)
                .map(|(binding, terms)| (norm, binding, terms));
        }
        let Some((norm, (frame, key), terms)) = carried else {
            let duty = self.bound(&saved.norm, &saved.variables, variables)?;
            self.report.losses.push(format!(
                "dropped the obligation {duty}: its norm is gone, or asks for something else"
            ));
            return Ok(None);
        };
        let duty = Duty {
            norm,
            key,
            frame,
            cause: self.cause(saved.cause)?,
            is_timed: saved.is_timed,
            since: self.stamp(saved.since)?,
            terms,
            is_breached: saved.is_breached,
            is_pursued: saved.task.is_some(),
        };
        let key = self.engine.systems.duties.restore(duty);
        let key = key.ok_or_else(|| nonsense("an obligation is there twice"))?;
        saved.timer.map(|timer| self.set_timer(timer, Timer::Duty(key))).transpose()?;
        saved.task.map(|task| self.claim(task, Requester::Duty(key), None)).transpose()?;
        Ok(Some(key))
    }

    /// What a duty asks for, if its norm still asks for the same event, or still for a goal.
    fn terms(&self, saved: &saved::Duty, old: NormId, new: NormId) -> Migrated<Option<TermValues>> {
        let (was, is) = match (task_of(self.old.program, old), task_of(self.engine.program, new)) {
            (Some(Task::Achieve(_)), Some(Task::Achieve(_))) => return Ok(Some(TermValues::new())),
            (Some(Task::Do(was)), Some(Task::Do(is)))
                if self.old.events[was.event] == self.new.events[is.event] =>
            {
                (&self.old.program.events[was.event], &self.engine.program.events[is.event])
            }
            _ => return Ok(None),
        };
        let mut terms = TermValues::new();
        for (role, source) in is.roles.iter().zip(role_sources(was, is)) {
            let term =
                source.and_then(|at| Some((saved.terms.get(at)?.as_ref()?, was.roles[at].ty)));
            terms.push(match term {
                Some((value, ty)) => self.fit(&self.value(value)?, ty, role.ty),
                None => None,
            });
        }
        Ok(Some(terms))
    }

    /// `None` if whatever wanted it is not carried over.
    fn want(
        &mut self,
        saved: &saved::Pursuit,
        duties: &[Option<DutyKey>],
        routes: &[Option<Route>],
    ) -> Migrated<Option<Want>> {
        match saved.purpose {
            saved::Purpose::Goal(ref name) => self.goal(name, &saved.variables),
            saved::Purpose::Achieve(position) => self.achievement(saved, position, routes),
            saved::Purpose::Duty(position) => {
                pick(duties, position)?.map(|key| self.obligation(key, position)).transpose()
            }
            saved::Purpose::Repair { occurrence, ref requirements, candidate } => {
                let key = self.untouched(occurrence)?;
                key.map(|key| self.repair(saved, key, requirements, candidate)).transpose()
            }
        }
    }

    fn achievement(
        &self,
        saved: &saved::Pursuit,
        position: u32,
        routes: &[Option<Route>],
    ) -> Migrated<Option<Want>> {
        let (Some(key), Some(route)) = (*pick(&self.threads, position)?, pick(routes, position)?)
        else {
            return Ok(None);
        };
        let is_unclaimed =
            matches!(pick(&self.saved.threads, position)?.wait, saved::Wait::Achieving)
                && matches!(self.engine.state.threads()[key].wait, Wait::Ready);
        let (Some(&Op::Achieve { goal: before, .. }), Some(&Op::Achieve { goal, .. }), true) =
            (route.old_op(), route.op(), is_unclaimed)
        else {
            return Err(aimless());
        };
        let aim = aim(goal, self.variables(&saved.variables, &route.body)?);
        let span = route.body.steps.new.all[route.step[1]].span;
        let keeps_aim = self.edit.keeps_condition(Some(before), Some(goal));
        Ok(Some(Want { keeps_aim, ..Want::new(Purpose::Achieve(key), aim, span) }))
    }

    fn obligation(&self, key: DutyKey, position: u32) -> Migrated<Want> {
        let (program, duty) = (self.engine.program, self.engine.systems.duties.get(key));
        let duty = duty.filter(|duty| !duty.is_pursued).ok_or_else(aimless)?;
        let old = find(&self.old.norms, &pick(&self.saved.duties, position)?.norm)?;
        let (Some(&Task::Achieve(before)), Some(&Task::Achieve(goal))) =
            (task_of(self.old.program, old), task_of(program, duty.norm))
        else {
            return Err(aimless());
        };
        let purpose = Purpose::Duty(Obligation { key, norm: duty.norm, is_timed: duty.is_timed });
        let want = Want::new(purpose, aim(goal, duty.frame.clone()), program.norms[duty.norm].span);
        Ok(Want { keeps_aim: self.edit.keeps_condition(Some(before), Some(goal)), ..want })
    }

    fn repair(
        &self,
        saved: &saved::Pursuit,
        key: LiveKey,
        requirements: &[u32],
        candidate: Option<saved::EntityNumber>,
    ) -> Migrated<Want> {
        let (event, live) = (self.engine.event_of(key), &self.engine.state.lives()[key]);
        let old = self.new.events.counterpart(live.event, &self.old.events).ok_or_else(aimless)?;
        let roles =
            saved.variables.get(..event.roles.len()).filter(|_| live.extras().repair.is_none());
        let frame = self.cast(roles.ok_or_else(aimless)?, old, live.event)?.0;
        let conditions =
            requirements.iter().map(|&at| Ok(pick(&event.requirements, at)?.condition));
        let aim = Aim { conditions: conditions.collect::<Migrated<_>>()?, frame };
        Ok(Want::new(Purpose::Repair(key, self.entity_if_any(candidate)?), aim, event.span))
    }

    fn goal(&mut self, name: &str, variables: &[saved::Value]) -> Migrated<Option<Want>> {
        let (old, new) = (self.old.program, self.engine.program);
        let was = &old.rules[find(&self.old.rules, name)?];
        if let Some(rule) = self.new.rules.find(name)
            && let (Reaction::Pursue(before), Reaction::Pursue(id)) =
                (was.reaction, new.rules[rule].reaction)
            && let Some((frame, key)) =
                self.binding(variables, &was.binder, &new.rules[rule].binder)?
        {
            let (before, goal) = (&old.goals[before], &new.goals[id]);
            return Ok(Some(Want {
                goal: Some((rule, key)),
                keeps_aim: before.maintained == goal.maintained
                    && self.edit.keeps_condition(Some(before.condition), Some(goal.condition)),
                keeps_priority: self.edit.keeps_condition(before.priority, goal.priority),
                ..Want::new(Purpose::Goal(id), aim(goal.condition, frame), goal.span)
            }));
        }
        let goal = self.bound(name, variables, &was.binder)?;
        self.report.losses.push(format!("dropped the {goal}: it is gone, or has other variables"));
        Ok(None)
    }

    fn restore_pursuit(&mut self, saved: &saved::Pursuit, want: Want) -> Migrated<PursuitKey> {
        let (agent, cause) = (self.entity_if_any(saved.agent)?, self.cause(saved.cause)?);
        let mut pursuit = Pursuit::new(want.purpose, want.aim, agent, cause, want.span);
        let is_written = match want.purpose {
            Purpose::Goal(goal) => self.engine.program.goals[goal].priority.is_some(),
            Purpose::Duty(duty) => self.is_duty_ranked(duty.key),
            Purpose::Achieve(_) | Purpose::Repair(..) => false,
        };
        if let Some((levels, rank)) = &saved.standing {
            let priority = priority(if is_written { levels } else { &[] })?;
            pursuit.inherited_rank = Some((priority, family(*rank)?));
        }
        (pursuit.plans_left, pursuit.plans_allowed) = (saved.plans_left, saved.plans_allowed);
        pursuit.has_begun = saved.has_begun;
        pursuit.phase = match &saved.phase {
            _ if !want.keeps_aim => Phase::Planning,
            saved::Phase::Planning => Phase::Planning,
            saved::Phase::Acting => Phase::Acting,
            saved::Phase::Asleep(reason) => Phase::Asleep(reason.as_str().into()),
            saved::Phase::Satisfied => Phase::Satisfied,
            saved::Phase::Over => Phase::Over,
        };
        for action in &saved.left_out {
            pursuit.left_out.extend(self.planned(action)?);
        }
        let key = self.engine.systems.plans.restore(pursuit, saved.has_news);
        let mut parent = None;
        match want.purpose {
            Purpose::Goal(id) => {
                let (plans, maintains) =
                    (&mut self.engine.systems.plans, self.engine.program.goals[id].maintained);
                let is_first =
                    want.goal.is_some_and(|goal| plans.restore_goal(goal, key, maintains));
                ensure(is_first, "a goal is there twice")?;
            }
            Purpose::Duty(duty) => self.engine.systems.duties.restore_pursuit(duty.key),
            Purpose::Repair(live, candidate) => {
                self.engine.set_repair(live, Repair { pursuit: key, candidate })
            }
            Purpose::Achieve(thread) => {
                parent = self.engine.state.threads()[thread].owner();
                self.engine.set_wait(thread, Wait::Achieving(key));
            }
        }
        let keeps_steps = self.restore_steps(key, &saved.steps, parent)?;
        if !(want.keeps_aim && want.keeps_priority && keeps_steps) {
            self.pending.touched_pursuits.insert(key);
        }
        Ok(key)
    }

    /// If a step is no longer possible, only those that are under way stay, until there is a new plan. Says
    /// whether the steps that are left need and do what they did.
    fn restore_steps(
        &mut self,
        key: PursuitKey,
        saved: &[saved::PlanStep],
        parent: Option<LiveKey>,
    ) -> Migrated<bool> {
        let (mut steps, mut is_whole, mut is_kept) = (Vec::new(), true, true);
        for step in saved {
            let after: Vec<usize> = step.after.iter().map(|&earlier| earlier as usize).collect();
            ensure(after.iter().all(|&earlier| earlier < saved.len()), "a plan is out of order")?;
            let live = step
                .occurrence
                .map(|number| self.claim(number, Requester::Plan(key), parent))
                .transpose()?;
            let action = self.planned(&step.action)?;
            is_whole &= action.is_some();
            is_kept &=
                step.is_done || self.edit.of_event(self.event(step.action.event)?.0).keeps_effects;
            let actual = live.map(|key| Move {
                event: self.engine.state.lives()[key].event,
                roles: self.engine.roles(key),
            });
            steps.extend(action.or(actual).map(|action| Step {
                action,
                after,
                live,
                is_done: step.is_done,
            }));
        }
        self.engine.systems.plans.restore_steps(key, steps, is_whole);
        Ok(is_whole && is_kept)
    }

    /// `None` if no plan could have it any more.
    pub(super) fn planned(&self, saved: &saved::Move) -> Migrated<Option<Move>> {
        let (old, Some(event)) = self.event(saved.event)? else { return Ok(None) };
        let (roles, all_fit) = self.cast(&saved.roles, old, event)?;
        let is_filled = |planned: crate::ir::Mask| {
            roles.iter().enumerate().all(|(at, value)| planned & 1 << at == 0 || !value.is_none())
        };
        let is_plannable =
            self.engine.systems.plans.catalogue().planned_roles[event].is_some_and(is_filled);
        Ok((all_fit && is_plannable).then_some(Move { event, roles }))
    }
}
