//! Whom the director may try for one role, and in what order.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::casting::{Leniency, Search};
use super::holds::Access;
use super::live::LiveKey;
use crate::ir::{Domain, Event, RoleKind, Type, TypeId};
use crate::source::{Code, Diagnostic};
use crate::world::{Dice, EntityId, Outcome, Value, value_in};

/// The most candidates that one casting may try.
const MAX_TRIES: usize = 20_000_000;
/// So few are all tried, and the draw then does not depend on what any index holds.
const SMALL_POOL: usize = 16;

impl<'s> Search<'s, '_> {
    /// Visits those who qualify and can be had, the free first and then by the seed, until told to stop.
    pub fn each_candidate(
        &mut self,
        role: usize,
        visit: &mut dyn FnMut(&mut Self, Value, usize) -> Outcome<bool>,
    ) -> Outcome {
        let Some(domain) = Domain::of(self.event.roles[role].ty) else { return Ok(()) };
        let shortcuts =
            if self.brief.booking.is_some() { &[][..] } else { &self.event.roles[role].shortcuts };
        let exec = self.exec;
        let candidates: Cow<'s, [EntityId]> = match domain {
            Domain::Entities(ty)
                if shortcuts.is_empty() || exec.world.entities.recent(ty).len() <= SMALL_POOL =>
            {
                exec.world.entities.recent(ty).into()
            }
            Domain::Entities(ty) => {
                let count = exec.world.entities.recent(ty).len();
                // Where many qualify, a few tries at random find one sooner than the index can be read.
                let is_ranked = self.event.preferences.iter().any(|it| it.roles & 1 << role != 0);
                let limit = if is_ranked { count } else { count.min(4 * count.isqrt()) };
                let narrowed = exec.reality(&mut self.roles).narrowed(shortcuts, self.bound, limit);
                // The draw goes by position, and `--keep` takes the removed out of an index.
                let is_present = |it: &EntityId| exec.world.entities.is_present(*it);
                let few = narrowed.map(|few| few.into_iter().filter(is_present).collect());
                few.map_or(exec.world.entities.recent(ty).into(), Cow::Owned)
            }
            Domain::Members(_) => {
                exec.reality(&mut self.roles).candidates(domain, &[], 0).into_owned().into()
            }
        };
        let members = std::mem::take(&mut self.roles[role]);
        let (mut has_engaged, mut is_stopped) = (false, false);
        let order = shuffled(candidates.len(), self.dice.with(role as u64));
        let owners = self.own_lineage(role);
        'passes: for cost in [0, 1] {
            for position in order.clone() {
                // In a busy pool most things are taken, and only the first of those teaches anything.
                if let Some(own) = owners.as_deref().filter(|_| self.busy_role.is_some())
                    && let Some(owner) = exec.state.actors[candidates[position]].holders.last()
                    && !own.contains(owner)
                {
                    self.tries += 1;
                    continue;
                }
                let candidate = value_in(domain, candidates[position]);
                let Some(own_cost) = self.cost_of(role, &candidate, &members)? else { continue };
                has_engaged |= own_cost > 0;
                if own_cost == cost
                    && self.qualifies(role, &candidate)?
                    && visit(self, candidate, cost)?
                {
                    is_stopped = true;
                    break 'passes;
                }
            }
            if !has_engaged {
                break;
            }
        }
        if !is_stopped && let (Cow::Owned(few), Domain::Entities(ty)) = (&candidates, domain) {
            // The index has left the others out unseen. One of them shows which condition stops them.
            let is_left_out = |it: &EntityId| {
                few.binary_search(it).is_err() && exec.world.entities.is_present(*it)
            };
            if let Some(other) = exec.world.entities.recent(ty).iter().copied().find(is_left_out) {
                self.qualifies(role, &other.into()).ok();
            }
        }
        self.roles[role] = members;
        Ok(())
    }

    /// For a role that contends for things now, the occurrences whose things are also this one's.
    fn own_lineage(&self, role: usize) -> Option<SmallVec<[LiveKey; 4]>> {
        let (exec, declared) = (self.exec, &self.event.roles[role]);
        let is_contended = declared.kind == RoleKind::Exclusive
            && self.brief.booking.is_none()
            && self.leniency != Leniency::Busy
            && matches!(declared.ty, Type::Entity(ty) if ty != TypeId::ENTITY && !exec.program.is_a(ty, TypeId::AGENT));
        let (mut lineage, mut next) = (is_contended.then(SmallVec::new)?, self.brief.claim.key);
        while let Some(key) = next {
            lineage.push(key);
            next = exec.state.lives.get(key).and_then(|live| live.parent);
        }
        Some(lineage)
    }

    /// 0 for one who is free, 1 for one who is in something else, and `None` for one who cannot be had.
    #[inline(never)]
    fn cost_of(
        &mut self,
        role: usize,
        candidate: &Value,
        members: &Value,
    ) -> Outcome<Option<usize>> {
        self.tries += 1;
        if self.tries > MAX_TRIES {
            return Err(too_many_tries(self.event));
        }
        let (exec, declared) = (self.exec, &self.event.roles[role]);
        let (&Value::Entity(entity), Some(Domain::Entities(ty))) =
            (candidate, Domain::of(declared.ty))
        else {
            return Ok(Some(0));
        };
        let access = if self.brief.booking.is_some() || self.leniency == Leniency::Busy {
            Access::Free
        } else {
            exec.role_access(&self.brief.claim, declared, entity)
        };
        if matches!(access, Access::Busy(_)) && self.busy_role.is_some() {
            return Ok(None);
        }
        let has_it = |value: &Value| value.entities().any(|it| it == entity);
        let is_cast = has_it(members) || self.roles.iter().take(self.event.roles.len()).any(has_it);
        let is_there = exec.world.entities.is_present(entity)
            && exec.program.is_a(exec.world.entities[entity].ty, ty);
        if is_cast || !is_there || self.brief.barred == Some(entity) {
            return Ok(None);
        }
        if self.leniency == Leniency::Busy {
            return Ok(Some(0));
        }
        let is_at_work =
            access == Access::Engaged && exec.is_at_work_for(&self.brief.claim, entity);
        if matches!(access, Access::Busy(_))
            || is_at_work
            || (declared.kind != RoleKind::About && self.is_booked(entity))
        {
            self.busy_role.get_or_insert(role);
            return Ok(None);
        }
        Ok(Some(usize::from(access == Access::Engaged)))
    }

    fn is_booked(&mut self, entity: EntityId) -> bool {
        let (exec, from) = (self.exec, self.brief.booking.unwrap_or(self.exec.world.now()));
        let span = || {
            *self.span.get_or_insert_with(|| {
                (from, from.saturating_add(exec.expected_length(self.event, &self.roles)))
            })
        };
        exec.state.bookings.clashes(entity, self.brief.claim.key, span)
    }
}

#[cold]
fn too_many_tries(event: &Event) -> Diagnostic {
    let millions = MAX_TRIES / 1_000_000;
    let message = format!("casting `{}` has tried {millions} million candidates", event.name);
    let help = "give each role a `where` of its own, or use a group for roles that are alike";
    Diagnostic::error(Code::TOO_MUCH, event.span, message).with_help(help)
}

/// The numbers below `count` in an order that the dice give, with no list made of them.
pub(super) fn shuffled(count: usize, dice: Dice) -> impl Iterator<Item = usize> + Clone {
    let divisor = |(mut a, mut b): (u32, u32)| {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    };
    let stride = (dice.with(1).below(count.max(1))..)
        .find(|&stride| count == 0 || divisor((count as u32, stride as u32)) == 1)
        .unwrap_or(1);
    let next = move |at: &usize| {
        Some(if at + stride >= count { at + stride - count } else { at + stride })
    };
    std::iter::successors(Some(dice.below(count.max(1))), next).take(count)
}
