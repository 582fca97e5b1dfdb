//! Decides who goes next.
//!
//! An occurrence that cannot have an agent or a thing is *parked* on it, and costs nothing until that
//! is *offered* again. An offer goes down the parked occurrences by rank, and stops once it is taken.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Bound;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Exec;
use super::casting::{Brief, Casting};
use super::holds::Access;
use super::live::{Asker, LiveKey, Rank};
use super::reasons::Reason;
use super::signals::{Channels, Watcher};
use crate::ir::{Domain, EventKind, IdVec, Mask, Program, RoleKind, TypeId};
use crate::world::{EntityId, Frame, Outcome, Status, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Blocker {
    Entity(EntityId),
    /// Any entity of the type.
    Pool(TypeId),
    /// Any booking. It is for those who need not have an agent to themselves, and whom an offer may stop short of.
    Bookings,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Attempt {
    Admit(LiveKey),
    Offer(EntityId),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Queues {
    attempts: BinaryHeap<Reverse<(Rank, Attempt)>>,
    parked: BTreeMap<(Blocker, Rank), LiveKey>,
    pool_sizes: IdVec<TypeId, usize>,
    sharers: usize,
    /// Whether anything has ever waited for a pool that the type belongs to.
    is_pooled: IdVec<TypeId, bool>,
}

/// The cast that an occurrence could have now, before its open roles are filled.
struct Muster {
    roles: Frame,
    /// The replaceable roles whose agents are busy, with the first such agent and who has it.
    reopened: Option<(Mask, EntityId, LiveKey)>,
    /// Whether any of the cast has been left out.
    is_short: bool,
}

impl Queues {
    pub fn prepare(&mut self, program: &Program) {
        self.pool_sizes = program.types.iter().map(|_| 0).collect();
        self.is_pooled = program.types.iter().map(|_| false).collect();
    }

    #[inline(never)]
    fn first_on(&self, blocker: Blocker, from: Bound<Rank>) -> Option<(Rank, LiveKey)> {
        let (&(found, rank), &key) =
            self.parked.range((from.map(|rank| (blocker, rank)), Bound::Unbounded)).next()?;
        (found == blocker).then_some((rank, key))
    }
}

impl Exec<'_> {
    /// Has an occurrence tried at the next chance.
    pub(super) fn nominate(&mut self, key: LiveKey) {
        if self
            .state
            .lives
            .get_mut(key)
            .is_some_and(|live| live.is_due && !std::mem::replace(&mut live.is_candidate, true))
        {
            self.state.queues.attempts.push(Reverse((self.rank(key), Attempt::Admit(key))));
        }
    }

    /// Lets those who wait for an entity try again.
    pub(super) fn offer(&mut self, entity: EntityId) {
        self.state.ambients.may_be_idle(entity);
        self.offer_from(entity, Bound::Included(Rank::default()));
    }

    fn offer_from(&mut self, entity: EntityId, from: Bound<Rank>) {
        if let Some((rank, _)) = self.next_waiter(entity, from) {
            self.state.queues.attempts.push(Reverse((rank, Attempt::Offer(entity))));
        }
    }

    #[inline]
    fn next_waiter(&self, entity: EntityId, from: Bound<Rank>) -> Option<(Rank, LiveKey)> {
        let queues = &self.state.queues;
        let is_awaited = !queues.parked.is_empty()
            && (queues.is_pooled[self.world.entities[entity].ty]
                || self.state.actors[entity].waiters > 0);
        is_awaited.then(|| self.find_waiter(entity, from)).flatten()
    }

    #[inline(never)]
    fn find_waiter(&self, entity: EntityId, from: Bound<Rank>) -> Option<(Rank, LiveKey)> {
        let queues = &self.state.queues;
        let has_own = self.state.actors[entity].waiters > 0;
        let mut next = has_own.then(|| queues.first_on(Blocker::Entity(entity), from)).flatten();
        for ty in self.program.lineage(self.world.entities[entity].ty) {
            if queues.pool_sizes[ty] > 0
                && let Some(first) = queues.first_on(Blocker::Pool(ty), from)
                && next.is_none_or(|next| first < next)
            {
                next = Some(first);
            }
        }
        next
    }

    /// Has all who wait for an entity, or for one of its type, try again.
    pub(super) fn nominate_waiters(&mut self, entity: EntityId) {
        let mut from = Bound::Included(Rank::default());
        while let Some((rank, key)) = self.next_waiter(entity, from) {
            self.nominate(key);
            from = Bound::Excluded(rank);
        }
    }

    /// A booking has ended.
    pub(super) fn nominate_sharers(&mut self) {
        let mut from = Bound::Included(Rank::default());
        while let Some((rank, key)) = self.state.queues.first_on(Blocker::Bookings, from) {
            self.nominate(key);
            from = Bound::Excluded(rank);
        }
    }

    /// Says whether there was anything to try.
    pub(super) fn admit_next(&mut self) -> Outcome<bool> {
        let Some(Reverse((rank, attempt))) = self.state.queues.attempts.pop() else {
            return Ok(false);
        };
        match attempt {
            Attempt::Admit(key) => {
                if self.state.lives.get(key).is_some_and(|live| live.is_candidate)
                    && self.rank(key) == rank
                {
                    self.admit(key)?;
                }
            }
            Attempt::Offer(entity) => match self.next_waiter(entity, Bound::Included(rank)) {
                Some((found, key)) if found == rank => match self.access_for(key, entity) {
                    Access::Busy(holder) => self.offer_to_kin(entity, holder),
                    _ => {
                        self.admit(key)?;
                        self.offer_from(entity, Bound::Excluded(rank));
                    }
                },
                _ => self.offer_from(entity, Bound::Excluded(rank)),
            },
        }
        Ok(true)
    }

    fn access_for(&self, key: LiveKey, entity: EntityId) -> Access {
        let claim = self.claim(key);
        if self.world.entities[entity].is_agent {
            self.access(&claim, entity)
        } else {
            self.thing_access(&claim, entity)
        }
    }

    /// Below a waiter that cannot have an entity, only those above or inside its holder could.
    fn offer_to_kin(&mut self, entity: EntityId, holder: LiveKey) {
        let lives = &self.state.lives;
        if lives[holder].parent.is_none() && lives[holder].children.is_empty() {
            return;
        }
        let (mut kin, mut next) = (lives[holder].children.to_vec(), 0);
        while let Some(&key) = kin.get(next) {
            kin.extend(&lives[key].children);
            next += 1;
        }
        let parent = |key: &LiveKey| lives.get(*key)?.parent;
        kin.extend(std::iter::successors(parent(&holder), parent));
        kin.retain(|&key| {
            lives.get(key).is_some_and(|live| live.parked.is_some())
                && !matches!(self.access_for(key, entity), Access::Busy(_))
        });
        kin.into_iter().for_each(|key| self.nominate(key));
    }

    fn admit(&mut self, key: LiveKey) -> Outcome {
        self.unpark(key);
        let live = &mut self.state.lives[key];
        live.is_candidate = false;
        let (booked, parent, chain, is_blocked) = (
            live.directed & !live.open,
            live.parent,
            live.chain.at(self.world.now()),
            live.is_blocked,
        );
        let (asker, status) = (live.asker, Some(self.world.occurrences[live.id].status));
        let is_held_back = parent.is_some_and(|parent| {
            self.status(parent) != Some(Status::Running) || self.is_returning(parent)
        }) || matches!(asker, Asker::Step(thread) if self.awaits_turn(thread));
        if is_held_back
            || status == Some(Status::Running)
            || (status == Some(Status::Suspended) && is_blocked)
        {
            return Ok(());
        }
        self.state.limits.enter(chain);
        if booked != 0 && status == Some(Status::Waiting) {
            self.drop_unqualified(key, booked)?;
        }
        let open = self.state.lives[key].open;
        let Some(Muster { roles, reopened, is_short }) = self.muster(key)? else { return Ok(()) };
        let open = open | reopened.map_or(0, |(roles, ..)| roles);
        if open == 0 {
            return self.go_ahead(key, roles, is_short);
        }
        match (self.cast(&Brief::now(self.claim(key), open), roles)?, reopened) {
            (Casting::Cast(roles), _) => {
                self.state.lives[key].directed |= open;
                self.go_ahead(key, roles, is_short)
            }
            (_, Some((_, agent, holder))) => {
                self.wait_for_pools(key, open, Some(agent), self.busy_with(agent, holder))
            }
            (Casting::Busy(role), None) => {
                let was_grooming = self.state.lives[key].repair.pursuit.is_some();
                self.unblock(key)?;
                if was_grooming {
                    // That has freed the agents of the plan.
                    self.nominate(key);
                    return Ok(());
                }
                self.wait_for_pools(
                    key,
                    open,
                    None,
                    Reason::AllBusy(self.state.lives[key].event, role),
                )
            }
            (Casting::Nobody(reason), None) => self.block_uncast(key, reason),
        }
    }

    /// Sees which of the named cast can be had. If an essential one cannot, the occurrence is parked.
    fn muster(&mut self, key: LiveKey) -> Outcome<Option<Muster>> {
        let (event, claim) = (self.event_of(key), self.claim(key));
        let mut muster = Muster { roles: self.roles(key), reopened: None, is_short: false };
        for (position, role) in event.roles.iter().enumerate() {
            let holder = |entity| match self.role_access(&claim, role, entity) {
                Access::Busy(holder) => Some((entity, holder)),
                _ => None,
            };
            let members = &muster.roles[position];
            if let Value::None = members {
                continue;
            }
            let Some((entity, first_holder)) = members.entities().find_map(holder) else {
                continue;
            };
            let rest = if role.size.is_some() {
                Value::group(members.entities().filter(|&it| holder(it).is_none()))
            } else {
                Value::None
            };
            let is_enough = self.is_enough(role, &rest, &muster.roles)?;
            muster.is_short = true;
            match role.kind {
                RoleKind::Optional if !is_enough => muster.roles[position] = Value::None,
                _ if is_enough && role.kind != RoleKind::Exclusive => muster.roles[position] = rest,
                RoleKind::Replaceable => {
                    muster.roles[position] = rest;
                    muster.reopened.get_or_insert((0, entity, first_holder)).0 |= 1 << position;
                }
                _ => {
                    let blockers = members
                        .entities()
                        .filter_map(holder)
                        .map(|(entity, _)| Blocker::Entity(entity))
                        .collect();
                    self.park(key, blockers, self.busy_with(entity, first_holder));
                    return Ok(None);
                }
            }
        }
        Ok(Some(muster))
    }

    /// Says who is not in the cast that an occurrence goes ahead with, and what has them.
    pub(super) fn trace_absences(&mut self, key: LiveKey, roles: &Frame) {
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

    fn busy_with(&self, entity: EntityId, holder: LiveKey) -> Reason {
        Reason::Busy(entity, self.state.lives[holder].id)
    }

    fn wait_for_pools(
        &mut self,
        key: LiveKey,
        open: Mask,
        agent: Option<EntityId>,
        reason: Reason,
    ) -> Outcome {
        let roles = self
            .event_of(key)
            .roles
            .iter()
            .enumerate()
            .filter(|(position, _)| open & 1 << position != 0);
        let pools = roles.filter_map(|(_, role)| match Domain::of(role.ty)? {
            Domain::Entities(ty) => Some(Blocker::Pool(ty)),
            Domain::Members(_) => None,
        });
        let mut blockers = SmallVec::new();
        pools.chain(agent.map(Blocker::Entity)).for_each(|blocker| blockers.push(blocker));
        let event = self.event_of(key);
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

    fn park(&mut self, key: LiveKey, mut blockers: SmallVec<[Blocker; 2]>, reason: Reason) {
        let rank = self.rank(key);
        blockers.retain(|blocker| self.state.queues.parked.insert((*blocker, rank), key).is_none());
        blockers.iter().for_each(|&blocker| *self.waiters_on(blocker) += 1);
        self.state.lives[key].parked = Some((rank, blockers));
        if !self.state.lives[key].is_blocked {
            self.hinder(key, reason);
        }
    }

    #[inline]
    pub(super) fn unpark(&mut self, key: LiveKey) {
        if self.state.lives[key].parked.is_some() {
            self.leave_queues(key);
        }
    }

    fn leave_queues(&mut self, key: LiveKey) {
        let Some((rank, blockers)) = self.state.lives[key].parked.take() else { return };
        if blockers.len() > 1 {
            self.state.signals.unwatch(Watcher::Understudy(key));
        }
        for blocker in blockers {
            self.state.queues.parked.remove(&(blocker, rank));
            *self.waiters_on(blocker) -= 1;
        }
    }

    fn waiters_on(&mut self, blocker: Blocker) -> &mut usize {
        match blocker {
            Blocker::Entity(entity) => &mut self.state.actors[entity].waiters,
            Blocker::Bookings => &mut self.state.queues.sharers,
            Blocker::Pool(pool) => {
                let queues = &mut self.state.queues;
                if !queues.is_pooled[pool] {
                    let members =
                        self.program.types.ids().filter(|&ty| self.program.is_a(ty, pool));
                    members.for_each(|ty| queues.is_pooled[ty] = true);
                }
                &mut queues.pool_sizes[pool]
            }
        }
    }

    /// Notes why an occurrence is not running.
    pub(super) fn hinder(&mut self, key: LiveKey, reason: Reason) {
        if self.state.lives[key].hindrance.is_none() {
            self.trace_stage(key, "wait", Some(&reason));
        }
        self.state.lives[key].hindrance = Some(reason);
    }
}
