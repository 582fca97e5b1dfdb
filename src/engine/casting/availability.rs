//! Sees which of an occurrence's named cast can be had, and does without the others if it may.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::engine::Exec;
use crate::engine::core::preemption::{Access, Claim};
use crate::engine::model::live::{Live, LiveKey};
use crate::engine::model::reasons::Reason;
use crate::engine::resources::parking::{Blocker, Blockers};
use crate::ir::{Mask, RoleKind};
use crate::world::{EntityId, Frame, Outcome, Status, Value};

/// The cast that an occurrence could have now, before its open roles are filled.
pub(crate) struct Availability {
    pub roles: Frame,
    /// The replaceable roles whose agents are busy, with the first such agent and who has it.
    pub reopened: Option<(Mask, EntityId, LiveKey)>,
}

impl Exec<'_> {
    #[inline]
    pub(crate) fn lacks_anybody(&self, live: &Live, claim: &Claim) -> bool {
        let is_busy = |access| matches!(access, Access::Busy(_));
        live.agents.iter().any(|&agent| is_busy(self.access(claim, agent)))
            || live.things.iter().any(|&thing| is_busy(self.thing_access(claim, thing)))
    }

    /// If an essential one cannot be had, it gives what the occurrence has to wait for, and why.
    pub(crate) fn availability(
        &self,
        key: LiveKey,
        claim: &Claim,
    ) -> Outcome<Result<Availability, (Blockers, Reason)>> {
        let event = self.event_of(key);
        let mut availability = Availability { roles: self.roles(key), reopened: None };
        for (position, role) in event.roles.iter().enumerate() {
            let holder = |entity| match self.role_access(claim, role, entity) {
                Access::Busy(holder) => Some((entity, holder)),
                _ => None,
            };
            let members = &availability.roles[position];
            let Some((entity, first_holder)) = members.entities().find_map(holder) else {
                continue;
            };
            let rest = if role.size.is_some() {
                Value::group(members.entities().filter(|&it| holder(it).is_none()))
            } else {
                Value::None
            };
            let is_enough = self.is_enough(role, &rest, &availability.roles)?;
            match role.kind {
                RoleKind::Optional if !is_enough => availability.roles[position] = Value::None,
                _ if is_enough && role.kind != RoleKind::Exclusive => {
                    availability.roles[position] = rest
                }
                RoleKind::Replaceable => {
                    availability.roles[position] = rest;
                    availability.reopened.get_or_insert((0, entity, first_holder)).0 |=
                        1 << position;
                }
                _ => {
                    let blockers = members
                        .entities()
                        .filter_map(holder)
                        .map(|(entity, _)| Blocker::Entity(entity))
                        .collect();
                    return Ok(Err((blockers, self.busy_with(entity, first_holder))));
                }
            }
        }
        Ok(Ok(availability))
    }

    /// Says who is not in the cast that an occurrence goes ahead with, and what has them.
    pub(crate) fn trace_absences(&mut self, key: LiveKey, roles: &Frame) {
        let (event, claim, before) = (self.event_of(key), self.claim(key), self.roles(key));
        let mut absent = IndexMap::<EntityId, Reason, FxBuildHasher>::default();
        for ((role, old), new) in event.roles.iter().zip(&before).zip(roles) {
            let excuse = |entity| match self.role_access(&claim, role, entity) {
                Access::Busy(holder) => Some(self.busy_with(entity, holder)),
                _ => None,
            };
            let Some(first) = old.entities().find_map(excuse) else { continue };
            // An optional group that falls below its least size loses its free members too.
            let gone = old.entities().filter(|&entity| !new.items().contains(&entity.into()));
            absent.extend(gone.map(|it| (it, excuse(it).unwrap_or_else(|| first.clone()))));
        }
        for (entity, reason) in absent {
            self.trace_departure(key, entity, &reason);
        }
    }

    pub(crate) fn busy_with(&self, entity: EntityId, holder: LiveKey) -> Reason {
        let holder = &self.state.lives[holder];
        let reason = if holder.status == Status::Waiting { Reason::Reserved } else { Reason::Busy };
        reason(entity, holder.id)
    }
}
