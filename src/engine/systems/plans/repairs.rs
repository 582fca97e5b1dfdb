//! `repair`: a plan to meet an occurrence's conditions, or to qualify a candidate for one of its roles.

use super::pursuit::{Purpose, Pursuit};
use super::{RepairTries, pursuits, solving};
use crate::engine::casting::lottery::Lottery;
use crate::engine::casting::search::casting_stream;
use crate::engine::kernel::keys::{Clock, LiveKey, PursuitKey};
use crate::engine::model::claim::Access;
use crate::engine::model::live::{Repair, Requester, viewer};
use crate::engine::model::reasons::Reason;
use crate::engine::model::requirements::bearing;
use crate::engine::planning::Aim;
use crate::engine::systems::Engine;
use crate::ir::{Domain, RequirementKind, Time};
use crate::world::{Cause, EntityId, Frame, Outcome};

const MAX_PLANS: u32 = 3;

/// Starts a plan to get round a block, if the event asks for that. A plan's step is never repaired.
pub(crate) fn start_repair(
    engine: &mut Engine,
    key: LiveKey,
    reason: &Reason,
    roles: &Frame,
) -> Outcome {
    let (event, live) = (engine.event_of(key), &engine.state.lives()[key]);
    let is_step = matches!(live.requester, Requester::Plan(_));
    if !event.planning.repair || is_step || live.extras().repair.is_some() {
        return Ok(());
    }
    let plans_made = engine.systems.plans.repair_tries.get(&key).map_or(0, |it| it.plans_made);
    let pursuit = match reason {
        Reason::Nobody { role, .. } | Reason::Unknown(_, role, _) => {
            solving::within_memory(engine, event.span, |engine, bytes| {
                plan_to_qualify(engine, key, *role, bytes)
            })?
        }
        _ if plans_made >= MAX_PLANS => None,
        _ => {
            let is_on_group = |kind| matches!(kind, RequirementKind::Where(role) if event.roles[role].size.is_some());
            let requirements = bearing(live, event, roles).filter(|(_, it)| !is_on_group(it.kind));
            let conditions = requirements.map(|(_, it)| it.condition).collect();
            let aim = Aim { conditions, frame: roles.clone() };
            let mut pursuit = repair_of(engine, key, aim, viewer(event, roles), None);
            pursuit.allow(MAX_PLANS - plans_made);
            Some(pursuit)
        }
    };
    let Some(pursuit @ Pursuit { purpose: Purpose::Repair(_, candidate), .. }) = pursuit else {
        return Ok(());
    };
    if let Some(candidate) = candidate {
        tries(engine, key).candidates.push(candidate);
        engine.state.resources.bookings.book(key, vec![candidate], (engine.world.now(), Time::MAX));
    }
    let pursuit = pursuits::start_pursuit(engine, pursuit);
    engine.set_repair(key, Repair { pursuit, candidate });
    Ok(())
}

fn tries<'e>(engine: &'e mut Engine, key: LiveKey) -> &'e mut RepairTries {
    engine.systems.plans.repair_tries.entry(key).or_default()
}

fn repair_of(
    engine: &Engine,
    key: LiveKey,
    aim: Aim,
    agent: Option<EntityId>,
    candidate: Option<EntityId>,
) -> Pursuit {
    let cause = Cause::Occurrence(engine.state.lives()[key].id);
    Pursuit::new(Purpose::Repair(key, candidate), aim, agent, cause, engine.event_of(key).span)
}

/// The pursuit for the candidate who has the cheapest plan to qualify. Among equals, a free candidate is preferred.
/// Gives `None` if a plan takes more than so many bytes to make.
fn plan_to_qualify(
    engine: &Engine,
    key: LiveKey,
    position: usize,
    bytes: u64,
) -> Outcome<Option<Option<Pursuit>>> {
    let (event, live, claim) =
        (engine.event_of(key), &engine.state.lives()[key], engine.claim(key));
    let (role, roles) = (&event.roles[position], engine.roles(key));
    let Some(Domain::Entities(ty)) = Domain::of(role.ty) else { return Ok(Some(None)) };
    let unknown =
        (live.open | crate::engine::model::requirements::empty_roles(&roles)) & !(1 << position);
    let bears = |it: &&crate::ir::Requirement| {
        it.roles & unknown == 0
            && (role.size.is_none() || it.kind == RequirementKind::Where(position))
    };
    let conditions: Vec<_> =
        event.requirements.iter().filter(bears).map(|it| it.condition).collect();
    let (stream, mut best) =
        (casting_stream(engine.show(), live.event, &roles), None::<((f64, u8), Pursuit)>);
    for candidate in Lottery::new(engine.world.entities(), ty, None, stream) {
        let is_cast = roles.iter().any(|value| value.items().contains(&candidate.into()));
        let tries = engine.systems.plans.repair_tries.get(&key);
        if is_cast || tries.is_some_and(|it| it.candidates.contains(&candidate)) {
            continue;
        }
        let mut frame = roles.clone();
        frame[position] = candidate.into();
        let mut pursuit = repair_of(
            engine,
            key,
            Aim { conditions: conditions.clone(), frame },
            None,
            Some(candidate),
        );
        pursuit.allow(1);
        let is_booked = engine
            .state
            .resources
            .bookings
            .clashes(candidate, Some(key), || (engine.world.now(), engine.after(1)));
        let load = match engine.arbiter().role_access(&claim, role, candidate) {
            _ if is_booked => continue,
            Access::Free => 0,
            Access::Engaged => 1,
            Access::Busy(_) => 2,
        };
        let Some(solution) = solving::solve(engine, &pursuit, bytes)? else { return Ok(None) };
        let solution = solution.ok().filter(|solution| !solution.moves.is_empty());
        if let Some(score) = solution
            .map(|it| (it.cost, load))
            .filter(|score| best.as_ref().is_none_or(|best| *score < best.0))
        {
            best = Some((score, pursuit));
        }
    }
    Ok(Some(best.map(|(_, pursuit)| pursuit)))
}

/// Stops the patience of an occurrence whose repair has a plan, since patience runs only while there is none.
pub(super) fn have_plan(engine: &mut Engine, key: PursuitKey) {
    if let Purpose::Repair(live, _) = engine.systems.plans.all[key].purpose {
        engine.stop_clock(live, Clock::Patience);
        tries(engine, live).plans_made += 1;
    }
}

pub(super) fn lack_repair(engine: &mut Engine, key: LiveKey, why: &str) -> Outcome {
    let reason = engine.state.lives()[key].hindrance.clone().unwrap_or(Reason::Cancelled);
    let reason = if matches!(reason, Reason::Unmended(..)) {
        reason
    } else {
        Reason::Unmended(Box::new(reason), why.into())
    };
    engine.set_hindrance(key, reason.clone());
    engine.try_patience(key, reason).map(drop)
}

pub(crate) fn stop_repair(engine: &mut Engine, key: LiveKey, reason: Reason) -> Outcome {
    let Some(Repair { pursuit, candidate }) = engine.take_repair(key) else { return Ok(()) };
    if candidate.is_some() {
        engine.unbook(key);
    }
    pursuits::end_pursuit(engine, pursuit, reason)
}

pub(super) fn end_repair(engine: &mut Engine, key: LiveKey, is_mended: bool) -> Outcome {
    stop_repair(engine, key, Reason::Needless)?;
    if is_mended || engine.state.lives()[key].open != 0 {
        engine.unblock(key)?;
        engine.schedule_admission(key);
        return Ok(());
    }
    tries(engine, key).plans_made = MAX_PLANS;
    lack_repair(engine, key, "three plans have not mended it")
}
