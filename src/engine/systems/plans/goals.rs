//! What sets an agent planning, and what comes of it: goals, `achieve` steps and duties.

use super::pursuit::{Phase, Purpose, Pursuit};
use super::{pursuits, records, repairs};
use crate::engine::core::hooks::Job;
use crate::engine::kernel::channels::Channels;
use crate::engine::kernel::keys::{PursuitKey, ThreadKey};
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::journal::Situation;
use crate::engine::model::plan_limit::Limit;
use crate::engine::model::rank::Priority;
use crate::engine::model::reasons::Reason;
use crate::engine::model::thread::Wait;
use crate::engine::planning::Aim;
use crate::engine::systems::Engine;
use crate::ir::{ConditionId, EventKind, Expr, GoalId, RuleId, Time};
use crate::source::Span;
use crate::world::{Cause, EntityId, Frame, Key, Outcome};

pub(crate) fn adopt_goal(
    engine: &mut Engine,
    (rule, key): (RuleId, &Key),
    id: GoalId,
    frame: Frame,
    cause: Cause,
) -> Outcome {
    if engine.systems.plans.goals.contains_key(&(rule, key.clone())) {
        return Ok(());
    }
    let (goal, agent) = (&engine.program.goals[id], frame[0].entity());
    let mut pursuit = Pursuit::new(
        Purpose::Goal(id),
        Aim { conditions: vec![goal.condition], frame },
        agent,
        cause,
        goal.span,
    );
    pursuit.inherited_rank = Some((Priority::UNWRITTEN, engine.state.kernel.next_serial()));
    let pursuit = pursuits::start_pursuit(engine, pursuit);
    follow_goal(engine, (rule, key), id, pursuit)
}

/// Ties a pursuit to its goal's binding, and follows its priority.
fn follow_goal(
    engine: &mut Engine,
    (rule, key): (RuleId, &Key),
    id: GoalId,
    pursuit: PursuitKey,
) -> Outcome {
    engine.systems.plans.goals.insert((rule, key.clone()), pursuit);
    let agent = engine.systems.plans.all[pursuit].agent;
    if let Some(agent) = agent.filter(|_| engine.program.goals[id].maintained) {
        engine.systems.plans.maintained.entry(agent).or_default().push(pursuit);
        reconsider(engine, agent);
    }
    watch_goal_priority(engine, id, pursuit)
}

pub(crate) fn watch_goal_priority(engine: &mut Engine, id: GoalId, pursuit: PursuitKey) -> Outcome {
    let (priority, mut channels) = (engine.program.goals[id].priority, Channels::new());
    engine.channels(
        priority.iter().flat_map(|&it| &engine.program.conditions[it].reads),
        &engine.systems.plans.all[pursuit].aim.frame,
        &mut channels,
    );
    engine.watch(Watcher::GoalPriority(pursuit), channels);
    review_goal_priority(engine, pursuit)
}

pub(crate) fn drop_goal(engine: &mut Engine, rule: RuleId, key: &Key) -> Outcome {
    let Some(goal) = engine.systems.plans.goals.remove(&(rule, key.clone())) else {
        return Ok(());
    };
    let agent = engine.systems.plans.all[goal].agent.unwrap_or_default();
    if !engine.systems.plans.all[goal].live_steps().is_empty() {
        records::trace_drop(engine, goal);
    }
    if let Some(maintained) =
        engine.systems.plans.maintained.get_mut(&agent).filter(|all| all.contains(&goal))
    {
        maintained.retain(|other| *other != goal);
        reconsider(engine, agent);
    }
    engine.unwatch(Watcher::GoalPriority(goal));
    let situation =
        Situation::now(engine.world, &engine.systems.plans.all[goal].aim.frame, Some(agent));
    pursuits::end_pursuit(engine, goal, Reason::GoalDropped(rule, Box::new(situation)))
}

/// Has all of an agent's plans reviewed, since what it maintains constrains them all.
pub(crate) fn reconsider(engine: &mut Engine, agent: EntityId) {
    let plans = &mut engine.systems.plans;
    let own = plans.by_agent.entry(agent).or_default();
    own.retain(|key| plans.all.contains_key(*key));
    own.clone().into_iter().for_each(|key| pursuits::note_change(engine, key));
}

/// Whether a pursuit's agent maintains something that may give way, so that its priorities decide its plans.
fn weighs_goals(engine: &Engine, key: PursuitKey) -> bool {
    let pursuits = &engine.systems.plans;
    let maintained = pursuits.all[key].agent.and_then(|agent| pursuits.maintained.get(&agent));
    maintained
        .into_iter()
        .flatten()
        .any(|goal| written_priority(engine, &pursuits.all[*goal]).is_some())
}

/// A goal's priority, if it has a `priority` clause.
pub(super) fn written_priority(engine: &Engine, pursuit: &Pursuit) -> Option<f64> {
    let Purpose::Goal(goal) = pursuit.purpose else { return None };
    engine.program.goals[goal]
        .priority
        .and(pursuit.inherited_rank.as_ref())
        .map(|it| it.0.outermost())
}

pub(crate) fn review_goal_priority(engine: &mut Engine, key: PursuitKey) -> Outcome {
    let Some(pursuit @ &Pursuit { purpose: Purpose::Goal(goal), .. }) =
        engine.systems.plans.all.get(key)
    else {
        return Ok(());
    };
    let (Some(priority), mut frame) =
        (engine.program.goals[goal].priority, pursuit.aim.frame.clone())
    else {
        return Ok(());
    };
    let mut eval = engine.reality(&mut frame).believed_by(pursuit.agent).watching();
    let (priority, wake) =
        (eval.value(&engine.program.conditions[priority].expr)?.number().unwrap_or(1.0), eval.wake);
    engine.schedule_recheck(Watcher::GoalPriority(key), wake);
    let (pursuit, priority) = (&mut engine.systems.plans.all[key], Priority::of(Some(priority)));
    let before = pursuit
        .inherited_rank
        .as_mut()
        .map(|inherited_rank| std::mem::replace(&mut inherited_rank.0, priority.clone()));
    // A higher priority may outweigh the norm, or the other goal, that was in the way.
    let may_wake = matches!(pursuit.phase, Phase::Asleep(_)) && before.as_ref() < Some(&priority);
    let (agent, has_changed) = (pursuit.agent, before.as_ref() != Some(&priority));
    pursuit
        .live_steps()
        .into_iter()
        .for_each(|step| engine.set_outer_priority(step, priority.clone()));
    if let Some(agent) = agent.filter(|_| has_changed && weighs_goals(engine, key)) {
        reconsider(engine, agent);
    }
    if may_wake {
        pursuits::schedule_review(engine, key);
    }
    Ok(())
}

pub(crate) fn achieve(
    engine: &mut Engine,
    key: ThreadKey,
    goal: ConditionId,
    by: Option<&Expr>,
    span: Span,
) -> Outcome {
    let owner = engine.state.threads()[key]
        .owner()
        .filter(|&owner| engine.event_of(owner).kind == EventKind::Event);
    let mut agent = engine.state.threads()[key].viewer.filter(|_| owner.is_some());
    if let Some(by) = by {
        agent = engine.eval(key).value(by)?.entity();
        if agent.is_none() {
            return engine.fail_for_none(key, by);
        }
    }
    let thread = &engine.state.threads()[key];
    let aim = Aim { conditions: vec![goal], frame: thread.frame.clone() };
    let pursuit = pursuits::start_pursuit(
        engine,
        Pursuit::new(Purpose::Achieve(key), aim, agent, thread.cause, span),
    );
    engine.set_wait(key, Wait::Achieving(pursuit));
    Ok(())
}

/// The priority and the family of a pursuit's steps. Steps that serve an event take that event's present ones.
pub(crate) fn inherited_rank_of(engine: &Engine, pursuit: &Pursuit) -> Option<(Priority, u64)> {
    let above = match pursuit.purpose {
        Purpose::Achieve(thread) => engine.state.threads()[thread]
            .owner()
            .filter(|&it| engine.event_of(it).kind == EventKind::Event),
        Purpose::Repair(key, _) => Some(key),
        Purpose::Goal(_) | Purpose::Duty(_) => return pursuit.inherited_rank.clone(),
    };
    above.map(|key| (engine.state.lives()[key].priority.clone(), engine.state.lives()[key].family))
}

pub(super) fn succeed(engine: &mut Engine, key: PursuitKey, wake: Option<Time>) -> Outcome {
    let (pursuit, reason) = (&engine.systems.plans.all[key], Reason::Needless);
    let purpose = pursuit.purpose;
    if !matches!(pursuit.phase, Phase::Satisfied) && pursuit.plans_left < pursuit.plans_allowed {
        records::trace_achievement(engine, key);
    }
    pursuits::drop_steps(engine, key, reason.clone())?;
    match purpose {
        Purpose::Goal(goal) => {
            let (is_maintained, mut channels) =
                (engine.program.goals[goal].maintained, Channels::new());
            if is_maintained {
                pursuits::aim_channels(engine, &engine.systems.plans.all[key].aim, &mut channels);
            }
            engine.watch(Watcher::Aim(key), channels);
            engine.schedule_recheck(Watcher::Aim(key), wake.filter(|_| is_maintained));
            engine.systems.plans.all[key].phase =
                if is_maintained { Phase::Satisfied } else { Phase::Over };
            Ok(())
        }
        Purpose::Achieve(thread) => engine.abandon_step(thread, &reason),
        Purpose::Duty(duty) => pursuits::end_pursuit(engine, key, reason)
            .and_then(|()| engine.delegate(Job::EndDuty(duty.key, true))),
        Purpose::Repair(live, _) => repairs::end_repair(engine, live, true),
    }
}

/// Handles a pursuit that has no plan for now. A goal sleeps, and so does an obligation with a time limit.
pub(super) fn be_stuck(engine: &mut Engine, key: PursuitKey, why: String) -> Outcome {
    let pursuit = &engine.systems.plans.all[key];
    match pursuit.purpose {
        Purpose::Goal(_) => Ok(()),
        Purpose::Duty(duty) if duty.is_timed => Ok(()),
        Purpose::Repair(live, None) => repairs::lack_repair(engine, live, &why),
        _ => {
            let aim = pursuit.aim.words(engine.show());
            let words = match Limit::behind(&why) {
                Some(_) => format!("the planner gave up on `{aim}`: {why}"),
                None => format!("there is no plan for `{aim}`: {why}"),
            };
            let situation = Situation::now(engine.world, &pursuit.aim.frame, pursuit.agent);
            let aim = Box::new((pursuit.aim.conditions.clone(), situation));
            give_up(engine, key, Reason::NoPlan(words.into(), aim))
        }
    }
}

pub(super) fn give_up(engine: &mut Engine, key: PursuitKey, reason: Reason) -> Outcome {
    match engine.systems.plans.all[key].purpose {
        // The goal's agent has been removed, so its rule is about to drop it.
        Purpose::Goal(_) => Ok(()),
        Purpose::Achieve(thread) => engine.fail_step(thread, reason),
        Purpose::Duty(duty) => pursuits::end_pursuit(engine, key, reason)
            .and_then(|()| engine.delegate(Job::EndDuty(duty.key, false))),
        Purpose::Repair(live, _) => repairs::end_repair(engine, live, false),
    }
}

pub(super) fn purpose_name<'a>(engine: &Engine<'a>, purpose: Purpose) -> &'a str {
    match purpose {
        Purpose::Goal(goal) => &engine.program.goals[goal].name,
        Purpose::Achieve(_) | Purpose::Duty(_) => "achieve",
        Purpose::Repair(key, _) => &engine.event_of(key).name,
    }
}
