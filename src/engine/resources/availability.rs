//! Which of an occurrence's named cast can be had, and whether it can do without the others.

use super::arbiter::Arbiter;
use crate::engine::casting::search::{Casting, CastingRequest};
use crate::engine::kernel::keys::LiveKey;
use crate::engine::model::bans::bans_at;
use crate::engine::model::claim::{Access, Blocker, Blockers, Claim};
use crate::engine::model::live::{Live, viewer};
use crate::engine::model::reasons::Reason;
use crate::engine::model::requirements::is_enough;
use crate::ir::{Mask, RoleKind};
use crate::world::{EntityId, Frame, Outcome, Status, Value};

/// The cast that an occurrence could have now, before its open roles are filled.
pub(crate) struct Availability {
    pub roles: Frame,
    /// The replaceable roles whose agents are busy, with the first such agent and its holder.
    pub reopened: Option<(Mask, EntityId, LiveKey)>,
}

impl Arbiter<'_> {
    /// A cast with which an event that has not been requested could begin at once.
    pub fn could_begin(&self, claim: Claim, open: Mask, roles: Frame) -> Outcome<Option<Frame>> {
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
        let skipped = open | crate::engine::model::requirements::empty_roles(&roles);
        for requirement in event.requirements.iter().filter(|it| it.roles & skipped == 0) {
            if !crate::engine::model::requirements::meets(
                &mut self.reality(&mut roles.clone()).believed_by(viewer(event, &roles)),
                requirement,
            )? {
                return Ok(None);
            }
        }
        let is_banned = bans_at(self.show(), self.world.stamp(), claim.event, &roles)?
            .iter()
            .any(|ban| ban.priority >= claim.priority);
        Ok(Some(roles).filter(|_| !is_banned))
    }

    #[inline]
    pub fn lacks_anybody(&self, live: &Live, claim: &Claim) -> bool {
        let is_busy = |access| matches!(access, Access::Busy(_));
        live.agents.iter().any(|&agent| is_busy(self.access(claim, agent)))
            || live.things.iter().any(|&thing| is_busy(self.thing_access(claim, thing)))
    }

    /// Finds which of the named cast can be had. If an essential member cannot, it gives what the occurrence has to
    /// wait for, and why.
    pub fn availability(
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
            let is_enough = is_enough(self.show(), role, &rest, &availability.roles)?;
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

    pub fn busy_with(&self, entity: EntityId, holder: LiveKey) -> Reason {
        let holder = &self.lives[holder];
        let reason = if holder.status == Status::Waiting { Reason::Reserved } else { Reason::Busy };
        reason(entity, holder.id)
    }
}
