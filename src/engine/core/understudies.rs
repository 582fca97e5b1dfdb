//! Replaces the agent of a `replaceable` role when a `requires` about it turns false.

use super::Core;
use super::hooks::Hooks;
use crate::engine::casting::search::{Casting, CastingRequest};
use crate::engine::kernel::keys::LiveKey;
use crate::engine::model::live::viewer;
use crate::engine::model::reasons::Reason;
use crate::engine::model::requirements::suits_member;
use crate::ir::{Mask, Requirement, RequirementKind, RoleKind};
use crate::world::{Frame, Outcome, Value};

impl<'a, S: Hooks> Core<'a, S> {
    /// The replaceable roles, already filled, that a `requires` is about.
    pub(super) fn replaceable_in(&self, key: LiveKey, requirement: usize) -> Mask {
        let event = self.event_of(key);
        let requirement = &event.requirements[requirement];
        if requirement.kind != RequirementKind::Requires {
            return 0;
        }
        let roles = event.roles.iter().enumerate();
        let replaceable = roles.filter(|(_, role)| role.kind == RoleKind::Replaceable);
        let replaceable = replaceable.fold(0, |mask: Mask, (position, _)| mask | 1 << position);
        replaceable & requirement.roles & !self.state.lives[key].open
    }

    /// Recasts one of the replaceable roles or, failing that, all of them. Says whether that worked.
    pub(super) fn replace_unfit(
        &mut self,
        key: LiveKey,
        requirement: usize,
        replaceable: Mask,
        reason: &Reason,
    ) -> Outcome<bool> {
        let requirement = &self.event_of(key).requirements[requirement];
        let singly = (0..Mask::BITS).map(|role| 1 << role).filter(|role| replaceable & role != 0);
        for reopened in singly.chain((replaceable.count_ones() > 1).then_some(replaceable)) {
            let Some(cast) = self.cast_anew(key, requirement, reopened)? else { continue };
            for (old, new) in self.roles(key).iter().zip(&cast) {
                for leaver in old.entities().filter(|&it| !new.items().contains(&it.into())) {
                    self.trace().departure(key, leaver, reason);
                    self.state.lives[key].extras_mut().note_unfit(leaver, self.world.now());
                }
            }
            self.state.lives[key].directed |= reopened;
            self.unpark(key);
            self.change_cast(key, cast)?;
            return Ok(true);
        }
        Ok(false)
    }

    /// Another cast that differs only in the reopened roles, if there is one that can be had now.
    fn cast_anew(
        &self,
        key: LiveKey,
        requirement: &Requirement,
        reopened: Mask,
    ) -> Outcome<Option<Frame>> {
        let (event, before) = (self.event_of(key), self.roles(key));
        let reopened_roles = || (0..event.roles.len()).filter(|role| reopened & 1 << role != 0);
        let mut roles = before.clone();
        for role in reopened_roles() {
            roles[role] = match event.roles[role].size {
                Some(_) => self.fit_members(key, requirement, role)?,
                None => Value::None,
            };
        }
        let live = &self.state.lives[key];
        let request = CastingRequest {
            unfit: live.extras().unfit_at(self.world.now()),
            ..CastingRequest::now(self.claim(key), reopened | live.open)
        };
        let Casting::Cast(found) = self.arbiter().cast(&request, roles)? else { return Ok(None) };
        let mut cast = before.clone();
        reopened_roles().for_each(|role| cast[role] = found[role].clone());
        Ok(Some(cast).filter(|cast| *cast != before))
    }

    /// The members of a group that the requirement does not rule out.
    fn fit_members(&self, key: LiveKey, requirement: &Requirement, role: usize) -> Outcome<Value> {
        let (roles, mut fit) = (self.roles(key), Vec::new());
        let lead = viewer(self.event_of(key), &roles);
        for member in roles[role].items() {
            let mut frame = roles.clone();
            let mut eval = self.reality(&mut frame).believed_by(lead);
            if suits_member(&mut eval, requirement, role, member)? {
                fit.extend(member.entity());
            }
        }
        Ok(Value::group(fit))
    }

    /// Parks a blocked occurrence until a replacement comes free, or may have come to qualify. An occurrence that polls
    /// its conditions tries again at its next check instead.
    pub(super) fn await_understudy(
        &mut self,
        key: LiveKey,
        replaceable: Mask,
        reason: Reason,
    ) -> Outcome {
        let role = replaceable.trailing_zeros() as usize;
        match self.roles(key)[role].entities().next() {
            Some(agent) if self.event_of(key).polling.is_none() => {
                self.unpark(key);
                self.wait_for_pools(key, replaceable, Some(agent), reason)
            }
            _ => Ok(()),
        }
    }
}
