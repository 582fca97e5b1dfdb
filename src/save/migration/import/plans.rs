//! Rules, and what they have set going: duties, plans and idle time.

use super::lives::check_standing;
use super::values::{role_sources, variable_types};
use super::{Importer, Migrated, ensure, find, nonsense, pick};
use crate::engine::kernel::keys::{DutyKey, PursuitKey};
use crate::engine::kernel::scheduler::Timer;
use crate::engine::model::live::{Repair, Requester};
use crate::engine::model::moves::Move;
use crate::engine::model::rank::Priority;
use crate::engine::model::thread::Wait;
use crate::engine::planning::Aim;
use crate::engine::systems::norms::Duty;
use crate::engine::systems::plans::pursuit::{Obligation, Phase, Purpose, Pursuit, Step};
use crate::engine::systems::plans::pursuits;
use crate::ir::{
    Binder, ConditionId, Expr, NormId, Op, Program, Reaction, RuleId, Task, expr_listing,
};
use crate::save::portable as saved;
use crate::source::Span;
use crate::world::{Frame, Key, TermValues, Value};

/// What a pursuit is for, in the new scenario.
struct Want {
    purpose: Purpose,
    aim: Aim,
    span: Span,
    /// For a goal: its rule and binding, and whether its aim is another now.
    goal: Option<(RuleId, Key, bool)>,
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
        for idler in &self.saved.present.idlers {
            let agent = self.entity(idler.agent)?;
            idler
                .next_draw
                .map(|timer| self.set_timer(timer, Timer::IdleAgent(agent)))
                .transpose()?;
            self.engine.systems.ambients.restore(agent, idler.last_draw, idler.next_draw.is_some());
        }
        for saved in &self.saved.present.rules {
            let was = &self.old.program.rules[find(&self.old.rules, &saved.name)?];
            let Some(id) = self.new.rules.find(&saved.name) else { continue };
            let rule = &self.engine.program.rules[id];
            for binding in saved.holding.iter().filter(|_| rule.every.is_none()) {
                let Some((_, key)) = self.binding(binding, &was.binder, &rule.binder)? else {
                    continue;
                };
                self.engine.systems.triggers.restore(id, &key);
                if matches!(rule.reaction, Reaction::Occupy(_)) {
                    self.engine.systems.ambients.add(id, &key, Default::default());
                }
            }
        }
        Ok(())
    }

    pub(super) fn is_same(&self, old: &Expr, new: &Expr) -> bool {
        expr_listing(self.old.program, old) == expr_listing(self.engine.program, new)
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

    pub(super) fn restore_plans(&mut self) -> Migrated {
        let present = &self.saved.present;
        let duties = present
            .duties
            .iter()
            .map(|duty| self.restore_duty(duty))
            .collect::<Migrated<Vec<_>>>()?;
        for saved in &present.pursuits {
            match self.want(saved, &duties)? {
                Some(want) => self.restore_pursuit(saved, want)?,
                None if matches!(saved.purpose, saved::Purpose::Achieve(_)) => {
                    saved
                        .steps
                        .iter()
                        .filter_map(|step| step.occurrence)
                        .try_for_each(|step| self.orphan(step))?;
                }
                None => {}
            }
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
            self.losses.push(format!(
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
    ) -> Migrated<Option<Want>> {
        let (program, state) = (self.engine.program, &*self.engine.state);
        let aimless = || nonsense("a plan is for nothing");
        let (purpose, aim, span) = match saved.purpose {
            saved::Purpose::Goal(ref name) => return self.goal(name, &saved.variables),
            saved::Purpose::Achieve(position) => {
                let Some((key, body)) = &pick(&self.threads, position)?.thread else {
                    return Ok(None);
                };
                let thread = &state.threads()[*key];
                let is_unclaimed = matches!(
                    self.saved.present.threads[position as usize].wait,
                    saved::Wait::Achieving
                ) && matches!(thread.wait, Wait::Ready);
                let step = thread
                    .current_step(self.engine.program)
                    .filter(|_| is_unclaimed)
                    .ok_or_else(aimless)?;
                let Op::Achieve { goal, .. } = step.op else { return Err(aimless()) };
                (
                    Purpose::Achieve(*key),
                    aim(goal, self.variables(&saved.variables, body)?),
                    step.span,
                )
            }
            saved::Purpose::Duty(position) => {
                let Some(key) = *pick(duties, position)? else { return Ok(None) };
                let duty = self.engine.systems.duties.get(key).ok_or_else(aimless)?;
                let task = task_of(program, duty.norm).filter(|_| !duty.is_pursued);
                let Some(&Task::Achieve(goal)) = task else { return Err(aimless()) };
                let obligation = Obligation { key, norm: duty.norm, is_timed: duty.is_timed };
                (
                    Purpose::Duty(obligation),
                    aim(goal, duty.frame.clone()),
                    program.norms[duty.norm].span,
                )
            }
            saved::Purpose::Repair { occurrence, ref requirements, candidate } => {
                let key = self.live(occurrence)?;
                if !self.pending.unchanged.contains(&key) {
                    return Ok(None);
                }
                let (event, id) = (self.engine.event_of(key), state.lives()[key].event);
                let old = self.new.events.counterpart(id, &self.old.events).ok_or_else(aimless)?;
                let roles = saved
                    .variables
                    .get(..event.roles.len())
                    .filter(|_| state.lives()[key].extras().repair.is_none());
                let frame = self.cast(roles.ok_or_else(aimless)?, old, id)?.0;
                let conditions =
                    requirements.iter().map(|&at| Ok(pick(&event.requirements, at)?.condition));
                let aim = Aim { conditions: conditions.collect::<Migrated<_>>()?, frame };
                (Purpose::Repair(key, self.entity_if_any(candidate)?), aim, event.span)
            }
        };
        Ok(Some(Want { purpose, aim, span, goal: None }))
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
            let is_same = before.maintained == goal.maintained
                && self.is_same(
                    &old.conditions[before.condition].expr,
                    &new.conditions[goal.condition].expr,
                );
            let aim = aim(goal.condition, frame);
            return Ok(Some(Want {
                purpose: Purpose::Goal(id),
                aim,
                span: goal.span,
                goal: Some((rule, key, !is_same)),
            }));
        }
        let goal = self.bound(name, variables, &was.binder)?;
        self.losses.push(format!("dropped the {goal}: it is gone, or has other variables"));
        Ok(None)
    }

    fn restore_pursuit(&mut self, saved: &saved::Pursuit, want: Want) -> Migrated {
        let (agent, cause) = (self.entity_if_any(saved.agent)?, self.cause(saved.cause)?);
        let mut pursuit = Pursuit::new(want.purpose, want.aim, agent, cause, want.span);
        let is_written = match want.purpose {
            Purpose::Goal(goal) => self.engine.program.goals[goal].priority.is_some(),
            Purpose::Duty(duty) => self.is_duty_ranked(duty.key),
            Purpose::Achieve(_) | Purpose::Repair(..) => false,
        };
        let standing = saved.standing.map(check_standing).transpose()?;
        pursuit.inherited_rank = standing
            .map(|(priority, family)| (Priority::of(is_written.then_some(priority)), family));
        (pursuit.plans_left, pursuit.plans_allowed) = (saved.plans_left, saved.plans_allowed);
        pursuit.has_begun = saved.has_begun;
        pursuit.phase = match &saved.phase {
            _ if want.goal.as_ref().is_some_and(|(.., has_changed)| *has_changed) => {
                Phase::Planning
            }
            saved::Phase::Planning => Phase::Planning,
            saved::Phase::Acting => Phase::Acting,
            saved::Phase::Asleep(reason) => Phase::Asleep(reason.as_str().into()),
            saved::Phase::Satisfied => Phase::Satisfied,
            saved::Phase::Over => Phase::Over,
        };
        for action in &saved.left_out {
            pursuit.left_out.extend(self.planned(action)?);
        }
        let key = pursuits::start_pursuit(&mut self.engine, pursuit);
        let mut parent = None;
        match want.purpose {
            Purpose::Goal(id) => self
                .pending
                .goals
                .extend(want.goal.map(|(rule, binding, _)| (rule, binding, id, key))),
            Purpose::Duty(duty) => self.engine.systems.duties.restore_pursuit(duty.key),
            Purpose::Repair(live, candidate) => {
                self.engine.set_repair(live, Repair { pursuit: key, candidate })
            }
            Purpose::Achieve(thread) => {
                parent = self.engine.state.threads()[thread].owner();
                self.engine.set_wait(thread, Wait::Achieving(key));
            }
        }
        self.pending.pursuits.push(key);
        self.restore_steps(key, &saved.steps, parent)
    }

    /// If a step is no longer possible, only those that are under way stay, until there is a new plan.
    fn restore_steps(
        &mut self,
        key: PursuitKey,
        saved: &[saved::PlanStep],
        parent: Option<crate::engine::kernel::keys::LiveKey>,
    ) -> Migrated {
        let (mut steps, mut is_whole) = (Vec::new(), true);
        for step in saved {
            let after: Vec<usize> = step.after.iter().map(|&earlier| earlier as usize).collect();
            ensure(after.iter().all(|&earlier| earlier < saved.len()), "a plan is out of order")?;
            let live = step
                .occurrence
                .map(|number| self.claim(number, Requester::Plan(key), parent))
                .transpose()?;
            let action = self.planned(&step.action)?;
            is_whole &= action.is_some();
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
        Ok(())
    }

    /// `None` if no plan could have it any more.
    fn planned(&self, saved: &saved::Move) -> Migrated<Option<Move>> {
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
