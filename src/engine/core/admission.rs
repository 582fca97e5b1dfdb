//! Decides who goes next.
//!
//! An agent or a thing that comes free is *offered* to the occurrences that are parked on it. An offer goes down them by
//! rank, and stops once it is taken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Bound;

use serde::{Deserialize, Serialize};

use super::lifecycle::Lineup;
use super::preemption::{Access, Claim};
use crate::engine::Exec;
use crate::engine::casting::availability::Availability;
use crate::engine::casting::search::{Casting, CastingRequest};
use crate::engine::kernel::channels::Channels;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::live::{Live, LiveKey, Requester};
use crate::engine::model::rank::Rank;
use crate::engine::model::reasons::Reason;
use crate::engine::resources::parking::{Blocker, Blockers};
use crate::ir::{Domain, EventKind, Mask};
use crate::world::{EntityId, Frame, Outcome, Status, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Attempt {
    Admit(LiveKey),
    Offer(EntityId),
}

pub(crate) type Attempts = BinaryHeap<Reverse<(Rank, Attempt)>>;

impl Exec<'_> {
    /// Has an occurrence tried at the next chance.
    pub(crate) fn schedule_admission(&mut self, key: LiveKey) {
        if let Some(live) = self.state.lives.get_mut(key)
            && live.is_due
            && !std::mem::replace(&mut live.is_candidate, true)
        {
            self.state.attempts.push(Reverse((live.rank(), Attempt::Admit(key))));
        }
    }

    /// Lets those who wait for an entity try again.
    #[inline]
    pub(crate) fn offer(&mut self, entity: EntityId) {
        self.state.ambients.may_be_idle(entity);
        if self.may_be_awaited(entity) {
            self.wake_from(entity, Bound::Unbounded);
        }
    }

    #[inline(never)]
    fn wake_from(&mut self, entity: EntityId, from: Bound<&Rank>) {
        if let Some(rank) = self.next_waiter(entity, from).map(|(rank, _)| rank.clone()) {
            self.state.attempts.push(Reverse((rank, Attempt::Offer(entity))));
        }
    }

    /// Has all who wait for an entity, or for one of its type, try again.
    pub(crate) fn readmit_waiters(&mut self, entity: EntityId) {
        if !self.may_be_awaited(entity) {
            return;
        }
        let mut from = Bound::Unbounded;
        while let Some((rank, key)) = self.next_waiter(entity, from.as_ref()) {
            from = Bound::Excluded(rank.clone());
            self.schedule_admission(key);
        }
    }

    /// A booking has ended.
    pub(crate) fn readmit_sharers(&mut self) {
        let mut from = Bound::Unbounded;
        while let Some((rank, key)) = self.state.parking.next_sharer(from.as_ref()) {
            from = Bound::Excluded(rank.clone());
            self.schedule_admission(key);
        }
    }

    /// Says whether there was anything to try.
    #[inline]
    pub(crate) fn admit_next(&mut self) -> Outcome<bool> {
        if self.state.attempts.is_empty() { Ok(false) } else { self.attempt().map(|()| true) }
    }

    #[inline(never)]
    fn attempt(&mut self) -> Outcome {
        match self.state.attempts.pop() {
            Some(Reverse((rank, Attempt::Admit(key)))) => {
                let live = self.state.lives.get(key);
                let stands = live.is_some_and(|live| live.is_candidate && live.rank() == rank);
                if stands { self.admit(key) } else { Ok(()) }
            }
            Some(Reverse((rank, Attempt::Offer(entity)))) => self.wake_waiter(entity, &rank),
            None => Ok(()),
        }
    }

    fn wake_waiter(&mut self, entity: EntityId, rank: &Rank) -> Outcome {
        if let Some((found, key)) = self.next_waiter(entity, Bound::Included(rank))
            && found == rank
        {
            if let Access::Busy(_) = self.access_for(key, entity) {
                let holders = self.state.holds[entity].holders.clone();
                if holders.is_empty() {
                    self.note_refusal(entity, key);
                }
                holders.into_iter().for_each(|holder| self.wake_kin(entity, holder));
                return Ok(());
            }
            self.admit(key)?;
            if self.has_to_itself(key, entity) {
                return Ok(());
            }
        }
        self.wake_from(entity, Bound::Excluded(rank));
        Ok(())
    }

    /// Whether an occurrence has a thing, and has no kin that waits and could share it.
    fn has_to_itself(&self, key: LiveKey, entity: EntityId) -> bool {
        let Some(live) = self.state.lives.get(key) else { return false };
        !self.world.entities()[entity].is_agent
            && self.state.holds[entity].holders[..] == [key]
            && live.children.is_empty()
            && self.lives_above(live).all(|above| above.parked.is_none())
    }

    fn access_for(&self, key: LiveKey, entity: EntityId) -> Access {
        if self.world.entities()[entity].is_agent {
            self.access(&self.claim(key), entity)
        } else {
            self.thing_access(&self.claim(key), entity)
        }
    }

    /// Below a waiter that cannot have an entity, only those above or inside its holder could.
    fn wake_kin(&mut self, entity: EntityId, holder: LiveKey) {
        let lives = &self.state.lives;
        let (mut kin, mut next) = (Vec::new(), 0);
        let mut inner = &lives[holder].children;
        while !inner.is_empty() || next < kin.len() {
            kin.extend_from_slice(inner);
            inner = &lives[kin[next]].children;
            next += 1;
        }
        let parent = |key: &LiveKey| lives.get(*key)?.parent;
        let is_parked = |key: &LiveKey| lives.get(*key).is_some_and(|live| live.parked.is_some());
        kin.retain(is_parked);
        kin.extend(std::iter::successors(parent(&holder), parent).filter(is_parked));
        for key in kin {
            if !matches!(self.access_for(key, entity), Access::Busy(_)) {
                self.schedule_admission(key);
            }
        }
    }

    /// Whether the event that it is a step of is not ready for it.
    pub(crate) fn awaits_parent(&self, live: &Live) -> bool {
        let is_away =
            |parent| self.status(parent) != Some(Status::Running) || self.is_returning(parent);
        live.parent.is_some_and(is_away)
            || matches!(live.asker, Requester::Step(thread) if self.awaits_turn(thread))
    }

    fn admit(&mut self, key: LiveKey) -> Outcome {
        let was_parked = self.state.lives[key].parked.is_some();
        self.unpark(key);
        self.state.lives[key].is_candidate = false;
        let live = &self.state.lives[key];
        if live.status == Status::Suspended && live.is_blocked {
            // If it was parked, that was for somebody to take a role over.
            return if was_parked { self.review_conditions(key) } else { Ok(()) };
        }
        if live.status == Status::Running || self.awaits_parent(live) {
            return Ok(());
        }
        self.state.limits.enter(live.chain.at(self.world.now()));
        let booked = live.directed & !live.open;
        if booked != 0 && live.status == Status::Waiting {
            self.drop_unqualified(key, booked)?;
        }
        let live = &self.state.lives[key];
        let (claim, open) = (live.claim(key), live.open);
        if self.lacks_anybody(live, &claim) {
            return self.admit_short(key, &claim);
        }
        let roles = &self.world.occurrences()[live.id].roles[..];
        if open == 0 {
            return self.begin_or_resume(key, &claim, &mut roles.into(), Lineup::AsItWas);
        }
        match self.pick_from_pool(live, roles) {
            Some((role, Some(thing))) => {
                let mut roles = Frame::from(roles);
                roles[role] = thing.into();
                self.state.lives[key].directed |= open;
                self.begin_or_resume(key, &claim, &mut roles, Lineup::Filled)
            }
            Some((role, None)) => self.wait_for_any(key, role),
            None => {
                let availability = Availability { roles: roles.into(), reopened: None };
                self.cast_and_admit(key, &claim, availability, Lineup::Filled)
            }
        }
    }

    /// Some of the named cast cannot be had.
    #[inline(never)]
    fn admit_short(&mut self, key: LiveKey, claim: &Claim) -> Outcome {
        match self.availability(key, claim)? {
            Ok(availability) => self.cast_and_admit(key, claim, availability, Lineup::Short),
            Err((blockers, reason)) => {
                self.park(key, blockers, reason);
                Ok(())
            }
        }
    }

    #[inline(never)]
    fn cast_and_admit(
        &mut self,
        key: LiveKey,
        claim: &Claim,
        Availability { mut roles, reopened }: Availability,
        lineup: Lineup,
    ) -> Outcome {
        let open = self.state.lives[key].open | reopened.map_or(0, |(roles, ..)| roles);
        if open == 0 {
            return self.begin_or_resume(key, claim, &mut roles, lineup);
        }
        match (self.cast(&CastingRequest::now(claim.clone(), open), roles)?, reopened) {
            (Casting::Cast(mut roles), _) => {
                self.state.lives[key].directed |= open;
                self.begin_or_resume(key, claim, &mut roles, lineup)
            }
            (_, Some((_, agent, holder))) => {
                self.wait_for_pools(key, open, Some(agent), self.busy_with(agent, holder))
            }
            (Casting::Busy(role), None) => self.wait_for_any(key, role),
            (Casting::Nobody(reason), None) => self.block_uncast(key, reason),
        }
    }

    /// All who qualify for the role are busy.
    fn wait_for_any(&mut self, key: LiveKey, role: usize) -> Outcome {
        let live = &self.state.lives[key];
        let (open, reason) = (live.open, Reason::AllBusy(live.event, role));
        let was_grooming = live.extras().repair.pursuit.is_some();
        self.unblock(key)?;
        if was_grooming {
            // That has freed the agents of the plan.
            self.schedule_admission(key);
            return Ok(());
        }
        self.wait_for_pools(key, open, None, reason)
    }

    pub(crate) fn wait_for_pools(
        &mut self,
        key: LiveKey,
        open: Mask,
        agent: Option<EntityId>,
        reason: Reason,
    ) -> Outcome {
        let (event, mut blockers) = (self.event_of(key), Blockers::new());
        for (position, role) in event.roles.iter().enumerate() {
            if open & 1 << position != 0
                && let Some(Domain::Entities(ty)) = Domain::of(role.ty)
            {
                blockers.push(Blocker::Pool(ty));
            }
        }
        if let Some(agent) = agent {
            blockers.push(Blocker::Entity(agent));
        }
        if event.alongside || event.kind != EventKind::Event {
            blockers.push(Blocker::Bookings);
        }
        self.park(key, blockers, reason);
        if agent.is_none() {
            return self.watch_candidates(key, false);
        }
        let (mut roles, mut channels) = (self.roles(key), Channels::new());
        (0..roles.len())
            .filter(|role| open & 1 << role != 0)
            .for_each(|role| roles[role] = Value::None);
        self.channels(
            event.requirements.iter().flat_map(|it| self.reads_of(event, it)),
            &roles,
            &mut channels,
        );
        self.watch(Watcher::Understudy(key), channels);
        Ok(())
    }
}
