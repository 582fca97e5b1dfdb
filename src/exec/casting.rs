//! The director: fills the open roles of an event.
//!
//! It binds one role at a time, tests each conjunct as soon as it can, and takes candidates from the
//! indexes that the conditions offer. With no `prefer`, it stops at the first cast that works.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::Exec;
use super::conditions::{empty_roles, meets};
use super::holds::{Access, Claim};
use super::live::{LiveKey, viewer};
use super::reasons::Reason;
use crate::ir::{Domain, Event, Mask, Requirement, RequirementKind, RoleKind, Time, Type, TypeId};
use crate::source::{Code, Diagnostic};
use crate::world::{Dice, EntityId, Frame, Outcome, Status, Value, value_in};

/// So few are all tried, and the draw then does not depend on what any index holds.
const SMALL_POOL: usize = 16;

/// The most candidates that one casting may try.
const MAX_TRIES: usize = 20_000_000;

pub(super) struct Brief {
    pub claim: Claim,
    pub open: Mask,
    /// For a booking, its time. It goes by `where` alone, and not by who is busy now.
    pub booking: Option<Time>,
    /// The one who is being replaced.
    pub barred: Option<EntityId>,
}

pub(super) enum Casting {
    Cast(Frame),
    /// Those who qualify for this role are busy.
    Busy(usize),
    Nobody(Reason),
}

/// What a search lets pass.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Leniency {
    None,
    /// A ban on somebody who was asked for by name.
    NamedBans,
    /// That too, and those who are busy.
    Busy,
}

/// The values of the `prefer` clauses, least first, and then how many of the cast are not free.
pub(super) type Score = (SmallVec<[f64; 2]>, usize);

pub(super) struct Search<'s, 'a> {
    pub exec: &'s Exec<'a>,
    pub brief: &'s Brief,
    pub event: &'a Event,
    pub roles: Frame,
    pub bound: Mask,
    leniency: Leniency,
    /// The single roles that have to be filled, those that `prefer` reads first.
    pub order: SmallVec<[usize; 4]>,
    pub engaged: usize,
    pub best: Option<(Score, Frame)>,
    dice: Dice,
    tries: usize,
    span: Option<(Time, Time)>,
    busy_role: Option<usize>,
    met_ban: bool,
    /// A role and a requirement that hold in reality, and not in the lead's beliefs.
    unknown: Option<(usize, usize)>,
    /// The furthest that a cast got, with the role and the requirement that stopped it.
    pub setback: (usize, usize, Option<usize>),
}

impl Brief {
    pub fn now(claim: Claim, open: Mask) -> Brief {
        Brief { claim, open, booking: None, barred: None }
    }
}

impl<'a> Exec<'a> {
    pub(super) fn cast(&self, brief: &Brief, roles: Frame) -> Outcome<Casting> {
        let mut search = Search::new(self, brief, roles);
        for leniency in [Leniency::None, Leniency::NamedBans, Leniency::Busy] {
            let is_worth_it = match leniency {
                Leniency::None => true,
                Leniency::NamedBans => search.met_ban,
                Leniency::Busy => search.busy_role.is_some(),
            };
            if let Some(role) = search.busy_role.filter(|_| leniency == Leniency::Busy)
                && search.event.requirements.is_empty()
                && search.event.rulings.is_empty()
                && brief.open == 1 << role
                && search.order.len() == 1
            {
                // Nothing but being busy can rule anybody out.
                return Ok(Casting::Busy(role));
            }
            search.leniency = leniency;
            if is_worth_it && search.fill(0)? {
                return Ok(match (search.best, search.busy_role) {
                    (Some((_, roles)), _) if leniency < Leniency::Busy => Casting::Cast(roles),
                    (_, role) => Casting::Busy(role.unwrap_or(0)),
                });
            }
        }
        if let Some((role, requirement)) = search.unknown {
            return Ok(Casting::Nobody(Reason::Unknown(brief.claim.event, role, requirement)));
        }
        let (_, role, requirement) = search.setback;
        Ok(Casting::Nobody(Reason::Nobody {
            event: brief.claim.event,
            role,
            requirement,
            is_banned: search.met_ban,
        }))
    }

    /// When somebody may come to qualify by time or by walking, with no signal to say so.
    pub(super) fn next_qualification(
        &self,
        key: LiveKey,
        mut roles: Frame,
    ) -> Outcome<Option<Time>> {
        let (event, open) = (self.event_of(key), self.state.lives[key].open);
        let mut eval = self.reality(&mut roles).watching();
        for requirement in &event.requirements {
            let (own, condition) =
                (requirement.roles & open, &self.program.conditions[requirement.condition].expr);
            let is_timed = |part: &crate::ir::Expr| {
                matches!(
                    part.kind,
                    crate::ir::ExprKind::Now
                        | crate::ir::ExprKind::Apply(crate::ir::Function::Spatial(_), _)
                )
            };
            let role = own.trailing_zeros() as usize;
            match event.roles.get(role).and_then(|role| Domain::of(role.ty)) {
                _ if condition.find(&is_timed).is_none() => {}
                // Trying every combination would cost more than looking again now and then.
                Some(_) if own.count_ones() > 1 => eval.sample(),
                Some(domain) => {
                    for &candidate in eval.candidates(domain, &[], 0).iter() {
                        eval.frame[role] = value_in(domain, candidate);
                        eval.test(condition)?;
                    }
                }
                None => drop(eval.test(condition)?),
            }
        }
        Ok(eval.wake)
    }
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(exec: &'s Exec<'a>, brief: &'s Brief, roles: Frame) -> Search<'s, 'a> {
        let event = &exec.program.events[brief.claim.event];
        let is_needed = |&role: &usize| {
            brief.open & 1 << role != 0
                && event.roles[role].size.is_none()
                && event.roles[role].kind != RoleKind::Optional
        };
        let mut order = SmallVec::<[usize; 4]>::new();
        (0..event.roles.len()).filter(is_needed).for_each(|role| order.push(role));
        if !event.preferences.is_empty() {
            order.sort_by_key(|role| {
                event
                    .preferences
                    .iter()
                    .position(|it| it.roles & 1 << role != 0)
                    .unwrap_or(usize::MAX)
            });
        }
        let count = exec.world.occurrences.traits[brief.claim.event].begun;
        let named =
            roles.iter().find_map(Value::entity).map(|entity| exec.world.entities[entity].dice);
        let dice = named.unwrap_or(Dice::seeded(exec.world.seed)).named(&event.name).with(count);
        Search {
            exec,
            brief,
            event,
            roles,
            bound: !brief.open,
            leniency: Leniency::None,
            order,
            engaged: 0,
            best: None,
            dice,
            tries: 0,
            span: None,
            busy_role: None,
            met_ban: false,
            unknown: None,
            setback: (0, brief.open.trailing_zeros() as usize, None),
        }
    }

    /// Fills the roles from this one on, and says whether any cast was found.
    fn fill(&mut self, depth: usize) -> Outcome<bool> {
        let Some(&role) = self.order.get(depth) else { return self.complete() };
        let is_ranked = self.leniency < Leniency::Busy
            && self.event.preferences.iter().any(|it| it.roles & 1 << role != 0);
        let mut is_found = false;
        if is_ranked {
            for (score, candidate) in self.ranked(role)? {
                self.place(role, candidate, score.1);
                if self.can_improve()? {
                    is_found |= self.fill(depth + 1)?;
                }
                self.unplace(role, score.1);
            }
            return Ok(is_found);
        }
        self.each_candidate(role, &mut |search, candidate, cost| {
            search.place(role, candidate, cost);
            is_found = search.fill(depth + 1)?;
            search.unplace(role, cost);
            Ok(is_found)
        })?;
        Ok(is_found)
    }

    fn place(&mut self, role: usize, value: Value, cost: usize) {
        self.roles[role] = value;
        self.bound |= 1 << role;
        self.engaged += cost;
    }

    fn unplace(&mut self, role: usize, cost: usize) {
        self.roles[role] = Value::None;
        self.bound &= !(1 << role);
        self.engaged -= cost;
    }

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

    pub fn counts(&self, requirement: &Requirement) -> bool {
        let has_begun =
            self.brief.claim.key.is_some_and(|key| self.exec.status(key) != Some(Status::Waiting));
        match requirement.kind {
            RequirementKind::Where(_) => true,
            RequirementKind::Initially if has_begun => requirement.roles & self.brief.open != 0,
            _ => self.brief.booking.is_none(),
        }
    }

    /// Tests the conjuncts that this candidate completes.
    fn qualifies(&mut self, role: usize, candidate: &Value) -> Outcome<bool> {
        if self.event.requirements.is_empty() {
            return Ok(true);
        }
        let is_group = self.event.roles[role].size.is_some();
        self.roles[role] = candidate.clone();
        let usable = (self.bound | 1 << role) & !empty_roles(&self.roles);
        let mut passes = true;
        for (position, requirement) in self.event.requirements.iter().enumerate() {
            let is_own = requirement.kind == RequirementKind::Where(role);
            let is_due = (is_own || (!is_group && requirement.roles & 1 << role != 0))
                && requirement.roles & !usable == 0;
            if is_due
                && self.counts(requirement)
                && !meets(&mut self.exec.reality(&mut self.roles.clone()), requirement)?
            {
                self.note_setback(role, Some(position));
                passes = false;
                break;
            }
        }
        self.roles[role] = Value::None;
        Ok(passes)
    }

    pub fn note_setback(&mut self, role: usize, requirement: Option<usize>) {
        self.setback = self.setback.max((self.bound.count_ones() as usize, role, requirement));
    }

    /// The single roles are filled. Fills the rest, and keeps the cast if it is the best so far.
    fn complete(&mut self) -> Outcome<bool> {
        let score =
            if self.event.preferences.is_empty() { Score::default() } else { self.score()?.0 };
        let has_others = self.bound != Mask::MAX;
        let before = has_others.then(|| (self.roles.clone(), self.bound));
        let is_cast = (!has_others || self.fill_ensembles()?) && self.is_acceptable()?;
        if is_cast {
            self.best = Some((score, self.roles.clone()));
        }
        if let Some(before) = before {
            (self.roles, self.bound) = before;
        }
        Ok(is_cast)
    }

    /// The whole cast has to meet the conditions in reality and as its lead sees them, and break no ban.
    fn is_acceptable(&mut self) -> Outcome<bool> {
        if self.event.requirements.is_empty() && self.event.rulings.is_empty() {
            return Ok(true);
        }
        let (exec, open, empty) = (self.exec, self.brief.open, empty_roles(&self.roles));
        let lead = viewer(self.event, &self.roles);
        for (position, requirement) in self.event.requirements.iter().enumerate() {
            let is_directed =
                matches!(requirement.kind, RequirementKind::Where(role) if open & 1 << role != 0);
            let concerns_cast = requirement.roles & open != 0;
            let is_judged = concerns_cast
                || is_directed
                || (lead.is_some() && open & 1 != 0 && self.brief.barred.is_none());
            if !is_judged || requirement.roles & empty != 0 || !self.counts(requirement) {
                continue;
            }
            let is_true = !(concerns_cast || is_directed)
                || meets(&mut exec.reality(&mut self.roles.clone()), requirement)?;
            if !is_true
                || !(is_directed
                    || meets(
                        &mut exec.reality(&mut self.roles.clone()).believed_by(lead),
                        requirement,
                    )?)
            {
                let blamed = if concerns_cast { requirement.roles & open } else { open };
                self.unknown = self.unknown.or((is_true && concerns_cast)
                    .then_some((blamed.trailing_zeros() as usize, position)));
                self.note_setback(blamed.trailing_zeros() as usize, Some(position));
                return Ok(false);
            }
        }
        if self.event.rulings.is_empty() || self.brief.booking.is_some() {
            return Ok(true);
        }
        let chosen = || {
            (0..self.event.roles.len())
                .filter(|role| open & 1 << role != 0)
                .flat_map(|role| self.roles[role].entities())
        };
        let is_chosen = |agent: EntityId| chosen().any(|it| it == agent);
        let bans = exec.bans_on(self.brief.claim.event, &self.roles)?;
        let is_banned = bans.iter().any(|ban| {
            ban.priority >= self.brief.claim.priority
                && (self.leniency == Leniency::None || is_chosen(ban.agent))
        });
        self.met_ban |= is_banned;
        Ok(!is_banned)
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
