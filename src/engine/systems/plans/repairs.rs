//! Ways round a block: a plan to meet the conditions, grooming a candidate, and `or similar`.

use serde::{Deserialize, Serialize};

use crate::engine::Exec;

use super::pursuits::{Purpose, Pursuit, PursuitKey};
use crate::engine::casting::lottery::Lottery;
use crate::engine::casting::search::{Casting, CastingRequest};
use crate::engine::core::preemption::{Access, Claim};
use crate::engine::core::requests::Request;
use crate::engine::model::live::{Clock, LiveKey, Requester, viewer};
use crate::engine::model::rank::{Priority, Rank};
use crate::engine::model::reasons::Reason;
use crate::engine::planning::Aim;
use crate::ir::{Domain, Event, EventId, Mask, RequirementKind};
use crate::world::{Cause, EntityId, Frame, OccurrenceId, Outcome, Status, Value};

const MAX_PLANS: u32 = 3;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Repair {
    pub pursuit: Option<PursuitKey>,
    pub plans_made: u32,
    pub groomed: Vec<EntityId>,
}

impl Exec<'_> {
    /// Sets about mending a block, and says whether that is under way. A plan's step is never repaired.
    pub(crate) fn start_repair(
        &mut self,
        key: LiveKey,
        reason: &Reason,
        roles: &Frame,
    ) -> Outcome<bool> {
        let (event, live) = (self.event_of(key), &self.state.lives[key]);
        if !event.planning.repair
            || matches!(live.asker, Requester::Plan(_))
            || live.extras().repair.pursuit.is_some()
        {
            return Ok(live.extras().repair.pursuit.is_some());
        }
        let pursuit = match reason {
            Reason::Nobody { role, .. } | Reason::Unknown(_, role, _) => self.groom(key, *role)?,
            _ if live.extras().repair.plans_made >= MAX_PLANS => None,
            _ => {
                let is_plain = |kind| !matches!(kind, RequirementKind::Where(role) if event.roles[role].size.is_some());
                let conditions = self
                    .bearing(key, event, roles)
                    .filter(|(_, it)| is_plain(it.kind))
                    .map(|(_, it)| it.condition)
                    .collect();
                let mut pursuit = self.repair_of(
                    key,
                    Aim { conditions, frame: roles.clone() },
                    viewer(event, roles),
                    None,
                );
                pursuit.allow(MAX_PLANS - live.extras().repair.plans_made);
                Some(pursuit)
            }
        };
        let Some(pursuit) = pursuit else { return Ok(false) };
        if let Purpose::Repair(_, Some(candidate)) = pursuit.purpose {
            self.state.lives[key].extras_mut().repair.groomed.push(candidate);
            self.book(key, vec![candidate], (self.world.now(), crate::ir::Time::MAX));
        }
        let pursuit = self.start_pursuit(pursuit);
        self.state.lives[key].extras_mut().repair.pursuit = Some(pursuit);
        Ok(true)
    }

    fn repair_of(
        &self,
        key: LiveKey,
        aim: Aim,
        agent: Option<EntityId>,
        candidate: Option<EntityId>,
    ) -> Pursuit {
        let cause = Cause::Occurrence(self.state.lives[key].id);
        Pursuit::new(Purpose::Repair(key, candidate), aim, agent, cause, self.event_of(key).span)
    }

    /// The candidate with the cheapest plan to qualify. Among equals, one who is free.
    fn groom(&self, key: LiveKey, position: usize) -> Outcome<Option<Pursuit>> {
        let (event, live, claim) = (self.event_of(key), &self.state.lives[key], self.claim(key));
        let (role, roles) = (&event.roles[position], self.roles(key));
        let Some(Domain::Entities(ty)) = Domain::of(role.ty) else { return Ok(None) };
        let unknown =
            (live.open | crate::engine::core::conditions::empty_roles(&roles)) & !(1 << position);
        let bears = |it: &&crate::ir::Requirement| {
            it.roles & unknown == 0
                && (role.size.is_none() || it.kind == RequirementKind::Where(position))
        };
        let conditions: Vec<_> =
            event.requirements.iter().filter(bears).map(|it| it.condition).collect();
        let (stream, mut best) =
            (self.casting_stream(live.event, &roles), None::<((f64, u8), Pursuit)>);
        for candidate in Lottery::new(self.world.entities(), ty, None, stream) {
            let is_cast = roles.iter().any(|value| value.items().contains(&candidate.into()));
            if is_cast || live.extras().repair.groomed.contains(&candidate) {
                continue;
            }
            let mut frame = roles.clone();
            frame[position] = candidate.into();
            let mut pursuit = self.repair_of(
                key,
                Aim { conditions: conditions.clone(), frame },
                None,
                Some(candidate),
            );
            pursuit.allow(1);
            let is_booked = self
                .state
                .bookings
                .clashes(candidate, Some(key), || (self.world.now(), self.after(1)));
            let load = match self.role_access(&claim, role, candidate) {
                _ if is_booked => continue,
                Access::Free => 0,
                Access::Engaged => 1,
                Access::Busy(_) => 2,
            };
            let solution = self
                .solver()
                .solve(&self.problem(&pursuit))?
                .ok()
                .filter(|solution| !solution.moves.is_empty());
            if let Some(score) = solution
                .map(|it| (it.cost, load))
                .filter(|score| best.as_ref().is_none_or(|best| *score < best.0))
            {
                best = Some((score, pursuit));
            }
        }
        Ok(best.map(|(_, pursuit)| pursuit))
    }

    /// Patience counts only while there is no plan.
    pub(crate) fn have_plan(&mut self, key: PursuitKey) {
        if let Purpose::Repair(live, _) = self.state.pursuits.all[key].purpose {
            self.state.lives[live].stop_clock(Clock::Patience);
            self.state.lives[live].extras_mut().repair.plans_made += 1;
        }
    }

    pub(crate) fn lack_repair(&mut self, key: LiveKey, why: &str) -> Outcome {
        let reason = self.state.lives[key].hindrance.clone().unwrap_or(Reason::Cancelled);
        let reason = if matches!(reason, Reason::Unmended(..)) {
            reason
        } else {
            Reason::Unmended(Box::new(reason), why.into())
        };
        self.state.lives[key].hindrance = Some(reason.clone());
        self.try_patience(key, reason).map(drop)
    }

    pub(crate) fn stop_repair(&mut self, key: LiveKey, reason: Reason) -> Outcome {
        let extras = self.state.lives[key].extras.as_mut();
        let Some(pursuit) = extras.and_then(|it| it.repair.pursuit.take()) else { return Ok(()) };
        if matches!(self.state.pursuits.all[pursuit].purpose, Purpose::Repair(_, Some(_))) {
            self.unbook(key);
        }
        self.end_pursuit(pursuit, reason)
    }

    pub(crate) fn end_repair(&mut self, key: LiveKey, is_mended: bool) -> Outcome {
        self.stop_repair(key, Reason::Needless)?;
        if is_mended || self.state.lives[key].open != 0 {
            self.unblock(key)?;
            self.schedule_admission(key);
            return Ok(());
        }
        self.state.lives[key].extras_mut().repair.plans_made = MAX_PLANS;
        self.lack_repair(key, "three plans have not mended it")
    }

    /// Starts the castable event that is nearest in drama to one that could not be cast.
    pub(crate) fn start_similar(&mut self, failed: OccurrenceId, priority: Option<f64>) -> Outcome {
        let (program, wanted) = (self.program, self.world.occurrences()[failed].event);
        let others =
            program.events.entries().filter(|(id, event)| *id != wanted && !event.drama.is_empty());
        let mut others: Vec<(f64, EventId)> =
            others.map(|(id, event)| (drama_gap(event, &program.events[wanted]), id)).collect();
        let stream = self.casting_stream(wanted, &self.world.occurrences()[failed].roles);
        // Several may fail in one instant, and each then draws for itself.
        let ticket = |id: EventId| {
            stream
                .named(&program.events[id].name)
                .with(self.world.occurrences().traits[id].begun)
                .with(self.state.lives.len() as u64)
                .0
        };
        others.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| ticket(a.1).cmp(&ticket(b.1))));
        for (_, id) in others {
            let event = &program.events[id];
            if event.roles.iter().any(|role| Domain::of(role.ty).is_none()) {
                continue;
            }
            let mut roles = Frame::from_elem(Value::None, event.roles.len());
            let own = event
                .priority
                .map(|it| self.reality(&mut roles).value(&program.conditions[it].expr))
                .transpose()?;
            let rank = Rank::last_of(Priority::of(priority.or(own.and_then(|own| own.number()))));
            let claim = Claim::of_event(id, rank);
            let open = (0..event.roles.len()).fold(0, |mask: Mask, role| mask | 1 << role);
            if self
                .could_begin(claim, open, Frame::from_elem(Value::None, event.roles.len()))?
                .is_some()
            {
                let request = Request::new(program, id, [], Cause::Occurrence(failed), event.span);
                return self.request(&mut Request { priority, ..request }).map(drop);
            }
        }
        Ok(())
    }

    /// A cast with which an event that has not been asked for could begin at once.
    pub(crate) fn could_begin(
        &self,
        claim: Claim,
        open: Mask,
        roles: Frame,
    ) -> Outcome<Option<Frame>> {
        let event = &self.program.events[claim.event];
        let is_busy = |(role, value): (&crate::ir::Role, &Value)| {
            value.entities().any(|entity| {
                role.kind != crate::ir::RoleKind::Optional
                    && matches!(self.role_access(&claim, role, entity), Access::Busy(_))
            })
        };
        if event.roles.iter().zip(&roles).any(is_busy) {
            return Ok(None);
        }
        let cast = if open == 0 {
            Casting::Cast(roles)
        } else {
            self.cast(&CastingRequest::now(claim.clone(), open), roles)?
        };
        let Casting::Cast(roles) = cast else { return Ok(None) };
        let skipped = open | crate::engine::core::conditions::empty_roles(&roles);
        for requirement in event.requirements.iter().filter(|it| it.roles & skipped == 0) {
            if !crate::engine::core::conditions::meets(
                &mut self.reality(&mut roles.clone()).believed_by(viewer(event, &roles)),
                requirement,
            )? {
                return Ok(None);
            }
        }
        let is_banned =
            self.bans_on(claim.event, &roles)?.iter().any(|ban| ban.priority >= claim.priority);
        Ok(Some(roles).filter(|_| !is_banned))
    }

    pub(crate) fn is_being_repaired(&self, key: LiveKey) -> bool {
        let pursuit = self.state.lives[key]
            .extras()
            .repair
            .pursuit
            .map(|pursuit| &self.state.pursuits.all[pursuit]);
        self.status(key) != Some(Status::Running)
            && pursuit.is_some_and(|it| matches!(it.purpose, Purpose::Repair(_, None)))
    }
}

/// The square of the distance between two events' `drama`, in billionths. A missing key is 0.
fn drama_gap(a: &Event, b: &Event) -> f64 {
    let value = |event: &Event, key: &str| {
        event.drama.iter().find(|(known, _)| known == key).map(|(_, value)| *value)
    };
    let shared = a.drama.iter().map(|(key, own)| own - value(b, key).unwrap_or(0.0));
    let rest = b.drama.iter().filter(|(key, _)| value(a, key).is_none()).map(|(_, own)| *own);
    // Rounding error must not decide between events that are equally near.
    (shared.chain(rest).map(|gap| gap * gap).sum::<f64>() * 1e9).round()
}
