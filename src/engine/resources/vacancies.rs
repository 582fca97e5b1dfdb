//! Finds the few members of a large, busy pool that a claim might have, without going through the rest.
//!
//! A member is *open* until a search finds it firmly held. It is then set aside until it is freed, is lent, or its
//! holder's priority changes. So taking an agent costs the index nothing, and a pool that is never full has no index.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arbiter::Arbiter;
use crate::base::counters::Counter;
use crate::engine::model::claim::Claim;
use crate::engine::model::rank::Priority;
use crate::engine::part::rebuilt;
use crate::ir::{EventKind, Role, RoleKind, TypeId};
use crate::world::{EntityId, Status};

#[derive(Clone, Default)]
pub(crate) struct Vacancies(RefCell<Vec<Pool>>);

rebuilt!(Vacancies);

#[derive(Clone, Default)]
struct Pool {
    ty: TypeId,
    /// The entities from this one on were made after the last search.
    first_unlisted: EntityId,
    open: Vec<EntityId>,
    held: FxHashMap<EntityId, Bar>,
    by_priority: BTreeSet<(Priority, EntityId)>,
    by_family: BTreeSet<(u64, EntityId)>,
}

/// What keeps claims from a member.
#[derive(Clone)]
struct Bar {
    /// The priority that a claim has to exceed. A thing has none, since it is never taken from its holder.
    priority: Option<Priority>,
    /// The families of its holders, which may share it.
    families: SmallVec<[u64; 2]>,
}

impl Vacancies {
    /// Notes that an entity may have become easier to have.
    #[inline]
    pub fn reopen(&mut self, entity: EntityId) {
        self.0.get_mut().iter_mut().for_each(|pool| pool.reopen(entity));
    }
}

impl Pool {
    #[inline(never)]
    fn reopen(&mut self, entity: EntityId) {
        let Some(bar) = self.held.remove(&entity) else { return };
        if let Some(priority) = bar.priority {
            self.by_priority.remove(&(priority, entity));
        }
        for family in bar.families {
            self.by_family.remove(&(family, entity));
        }
        self.open.push(entity);
    }

    fn set_aside(&mut self, entity: EntityId, bar: Bar) {
        self.by_priority.extend(bar.priority.clone().map(|priority| (priority, entity)));
        self.by_family.extend(bar.families.iter().map(|&family| (family, entity)));
        self.held.insert(entity, bar);
    }

    /// Sets aside the open members that are held, until more than `most` are known to be really open.
    fn sift(&mut self, arbiter: &Arbiter, most: usize) {
        let entities = arbiter.world.entities();
        let members = entities.recent(self.ty);
        self.open.extend(&members[members.partition_point(|it| *it < self.first_unlisted)..]);
        self.first_unlisted = EntityId(entities.count() as u32);

        let mut kept = 0;
        while let Some(&entity) = self.open.get(kept).filter(|_| kept <= most) {
            Counter::Candidate.add(1);
            if !entities.is_present(entity) {
                self.open.swap_remove(kept);
            } else if let Some(bar) = arbiter.bar_on(entity) {
                self.open.swap_remove(kept);
                self.set_aside(entity, bar);
            } else {
                kept += 1;
            }
        }
    }
}

impl Arbiter<'_> {
    /// See [`Roster::vacancies`](crate::engine::casting::Roster::vacancies).
    pub(super) fn vacancies_for(
        &self,
        claim: &Claim,
        role: &Role,
        pool: TypeId,
        most: usize,
    ) -> Option<Vec<EntityId>> {
        let event = &self.program.events[claim.event];
        let competes = if self.program.is_a(pool, TypeId::AGENT) {
            role.kind != RoleKind::About && event.kind == EventKind::Event && !event.alongside
        } else {
            role.kind == RoleKind::Exclusive
                && !claim.assumes_things_free
                && !self.program.is_a(TypeId::AGENT, pool)
        };
        let live = claim.key.and_then(|key| self.lives.get(key));
        // A sub-event may rank apart from its parent, and still share with it.
        if !competes || live.is_some_and(|live| !live.children.is_empty()) {
            return None;
        }
        let lineage =
            live.into_iter().flat_map(|it| std::iter::once(it).chain(self.lives.above(it)));
        let families = lineage.map(|it| it.family).chain([claim.rank.family]);
        self.search_pool(pool, most, |pool| {
            let lower = pool.by_priority.iter().take_while(|it| it.0 < *claim.rank.priority());
            let of_family = |it| pool.by_family.range((it, EntityId(0))..=(it, EntityId(u32::MAX)));
            let shared = families.flat_map(of_family).map(|it| it.1);
            lower.map(|it| it.1).chain(shared).take(most + 1).collect()
        })
    }

    /// The things of a pool that nobody holds, in order, unless there are more than `most`.
    pub(super) fn free_things(&self, pool: TypeId, most: usize) -> Option<Vec<EntityId>> {
        self.search_pool(pool, most, |_| Vec::new())
    }

    /// The open members of a pool and those that `held` picks out, in order, unless there are more than `most`.
    fn search_pool(
        &self,
        ty: TypeId,
        most: usize,
        held: impl FnOnce(&Pool) -> Vec<EntityId>,
    ) -> Option<Vec<EntityId>> {
        let mut pools = self.resources.vacancies.0.borrow_mut();
        let position = pools.iter().position(|pool| pool.ty == ty).unwrap_or_else(|| {
            pools.push(Pool { ty, ..Pool::default() });
            pools.len() - 1
        });
        let pool = &mut pools[position];
        pool.sift(self, most);
        if pool.open.len() > most {
            return None;
        }
        let mut found = held(pool);
        found.extend(&pool.open);
        if found.len() > most {
            return None;
        }
        found.sort_unstable();
        found.dedup();
        Some(found)
    }

    /// Gives `None` unless the entity is withheld from every other family, up to some priority.
    fn bar_on(&self, entity: EntityId) -> Option<Bar> {
        let holders = self.resources.holds[entity].holders.iter().map(|&key| &self.lives[key]);
        let families = holders.clone().map(|holder| holder.family).collect();
        if !self.world.entities()[entity].is_agent {
            return (holders.len() > 0).then_some(Bar { priority: None, families });
        }
        let firm = holders.filter(|holder| {
            holder.status == Status::Running
                && !holder.is_lending
                && !holder.is_ambient()
                && !self.program.events[holder.event].alongside
        });
        let priority = firm.map(|holder| &holder.priority).max()?;
        Some(Bar { priority: Some(priority.clone()), families })
    }
}
