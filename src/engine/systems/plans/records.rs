//! The records of plans.

use super::pursuit::{Phase, Purpose, Pursuit};
use crate::engine::core::state::State;
use crate::engine::kernel::keys::PursuitKey;
use crate::engine::model::plan_limit::Limit;
use crate::engine::systems::Engine;
use crate::trace::{Call, PursuitChange};
use crate::world::Show;

pub(crate) fn purpose_words(show: Show, state: &State, pursuit: &Pursuit) -> String {
    let (program, occurrence) = (show.program, |key| show.occurrence(state.lives()[key].id));
    match pursuit.purpose {
        Purpose::Goal(goal) => format!("goal {}", program.goals[goal].name),
        Purpose::Duty(duty) => format!("norm {}", program.norms[duty.norm].name),
        Purpose::Repair(key, None) => format!("the repair of {}", occurrence(key)),
        Purpose::Repair(key, Some(candidate)) => {
            format!("casting {} in {}", show.entity(candidate), occurrence(key))
        }
        Purpose::Achieve(thread) => match state.threads()[thread].source {
            crate::engine::model::thread::Source::Rule(rule) => {
                format!("cause {}", program.rules[rule].name)
            }
            crate::engine::model::thread::Source::Breach(norm) => {
                format!("norm {}", program.norms[norm].name)
            }
            _ => state.threads()[thread].owner().map_or(String::new(), occurrence),
        },
    }
}

fn record_pursuit(
    engine: &mut Engine,
    key: PursuitKey,
    change: impl FnOnce(&Engine) -> PursuitChange,
) {
    if engine.records.is_none() {
        return;
    }
    let (pursuit, show) = (&engine.systems.plans.all[key], engine.show());
    let owner = match pursuit.purpose {
        Purpose::Achieve(thread) => engine.author(thread).occurrence(),
        Purpose::Repair(key, _) => Some(engine.state.lives()[key].id),
        Purpose::Goal(_) | Purpose::Duty(_) => None,
    };
    let (aim, purpose) = (pursuit.aim.words(show), purpose_words(show, engine.state, pursuit));
    let record =
        crate::trace::Pursuit { agent: pursuit.agent, purpose, aim, change: change(engine) };
    engine.trace().pursuit(owner, record);
}

pub(super) fn trace_plan(engine: &mut Engine, key: PursuitKey, cost: f64) {
    record_pursuit(engine, key, |engine| {
        let steps = engine.systems.plans.all[key].steps.iter();
        let calls = (steps.clone().map(|step| &step.action))
            .map(|action| Call { event: action.event, roles: action.roles[..].into() });
        let after = steps.map(|step| step.after.clone()).collect();
        PursuitChange::Plan { steps: calls.collect(), after, cost }
    });
}

/// Records that no plan was found, unless the pursuit was already asleep for the same reason.
pub(super) fn trace_impasse(engine: &mut Engine, key: PursuitKey, reason: &str) {
    let phase = &engine.systems.plans.all[key].phase;
    if !matches!(phase, Phase::Asleep(known) if **known == *reason) {
        record_pursuit(engine, key, |_| match Limit::behind(reason) {
            Some(_) => PursuitChange::GaveUp { reason: reason.to_owned() },
            None => PursuitChange::NoPlan { reason: reason.to_owned() },
        });
    }
}

pub(super) fn trace_achievement(engine: &mut Engine, key: PursuitKey) {
    record_pursuit(engine, key, |engine| {
        let pursuit = &engine.systems.plans.all[key];
        PursuitChange::Achieve { caveat: pursuit.aim.reservation(engine.show(), pursuit.agent) }
    });
}

pub(super) fn trace_drop(engine: &mut Engine, key: PursuitKey) {
    record_pursuit(engine, key, |_| PursuitChange::Drop);
}
