//! Who holds each agent and thing, and who waits for it.

use rustc_hash::FxHashSet;

use super::{Importer, Migrated, ensure, pick};
use crate::engine::kernel::keys::{LiveKey, ThreadKey};
use crate::engine::model::claim::{Blocker, Blockers};
use crate::save::sections as saved;
use crate::world::{EntityId, Status};

impl Importer<'_> {
    pub(super) fn restore_bookings(&mut self) -> Migrated {
        for booking in &self.saved.bookings {
            let Some(key) = self.settled(booking.occurrence)? else { continue };
            self.engine.state.resources.bookings.book(key, Vec::new(), (0, 0));
            for &(entity, [from, to]) in &booking.spans {
                let entity = self.entity(entity)?;
                self.engine.state.resources.bookings.book(key, vec![entity], (from, to));
            }
        }
        Ok(())
    }

    /// This comes after the actions and `queue` steps have been listed under their agents.
    pub(super) fn restore_holds(&mut self) -> Migrated {
        for hold in self.saved.holds.iter().flatten() {
            let entity = self.entity(hold.entity)?;
            self.restore_queue(entity, &hold.queue)?;
            for &holder in &hold.holders {
                self.settled(holder)?.into_iter().for_each(|key| self.hold(key, entity));
            }
            let (activities, turns) =
                (self.threads_at(&hold.activities)?, self.threads_at(&hold.turns)?);
            self.engine.state.resources.holds.sort_threads(entity, &activities, &turns);
        }
        if self.is_reworked {
            self.add_missing_holds();
        }
        Ok(())
    }

    fn threads_at(&self, positions: &[u32]) -> Migrated<Vec<ThreadKey>> {
        let keys = positions.iter().map(|&at| pick(&self.threads, at).copied());
        Ok(keys.collect::<Migrated<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// The saved occurrences come first, and then any others that name the entity.
    fn restore_queue(&mut self, entity: EntityId, saved: &[saved::OccurrenceNumber]) -> Migrated {
        let mut queue = saved.iter().map(|&it| self.live(it)).collect::<Migrated<Vec<_>>>()?;
        let listed: FxHashSet<LiveKey> = queue.iter().copied().collect();
        let holds = &mut self.engine.state.resources.holds;
        queue.extend(holds.take_queue(entity).into_iter().filter(|key| !listed.contains(key)));
        queue.into_iter().for_each(|key| holds.enqueue(entity, key, |_| true));
        Ok(())
    }

    /// An occurrence holds only what it will let go of.
    fn hold(&mut self, key: LiveKey, entity: EntityId) {
        let (live, world) = (&self.engine.state.lives()[key], &*self.engine.world);
        if live.status == Status::Running && live.agents.contains(&entity) {
            self.engine.state.resources.holds.acquire(entity, key);
        } else if live.status != Status::Waiting && live.things.contains(&entity) {
            self.engine.state.resources.acquire_thing(key, entity, &world.entities()[entity]);
        }
    }

    /// An agent's holders are listed in the order in which they last began or resumed.
    fn add_missing_holds(&mut self) {
        let engine = &mut self.engine;
        let log = engine.world.occurrences();
        let kept = self.pending.lives.iter().filter(|(key, _)| !self.unsettled.contains(key));
        let mut begun: Vec<_> =
            kept.map(|&(key, id)| (log.status_at(id, engine.world.stamp()), key)).collect();
        begun.sort_by_key(|(status, _)| status.map(|(_, since)| since));
        for (status, key) in begun {
            let Some((status @ (Status::Running | Status::Suspended), _)) = status else {
                continue;
            };
            engine.hold_things(key);
            engine.state.restoring().lives[key].is_lending = engine.state.lives()[key].keepers == 0;
            if status == Status::Running {
                engine.hold_agents(key);
            }
        }
    }

    /// Parks each occurrence as it was, unless an edit has changed its terms.
    pub(super) fn keep_parking(&mut self) -> Migrated {
        let mut parked = Vec::new();
        for saved in &self.saved.parking.parked {
            let Some(key) = self.untouched(saved.occurrence)? else { continue };
            let mut blockers = Blockers::new();
            for blocker in &saved.blockers {
                blockers.extend(self.blocker(blocker)?);
            }
            blockers.sort_unstable();
            blockers.dedup();
            parked.push((self.engine.state.lives()[key].rank(), key, blockers, saved.is_nested));
        }
        parked.sort_by(|one, other| one.0.cmp(&other.0));
        for (rank, key, blockers, is_nested) in parked {
            let (live, event) = (self.engine.state.lives()[key].clone(), self.engine.event_of(key));
            let is_idle = live.status != Status::Running && live.parked.is_none();
            ensure(is_idle, "an occurrence waits while it runs")?;
            let resources = &mut self.engine.state.resources;
            resources.reservations.add_waiter(key, &live, event, is_nested);
            resources.park(self.engine.program, key, &rank, &blockers);
            self.engine.state.restoring().lives[key].parked = Some((rank, blockers));
        }
        let now = self.engine.world.stamp();
        self.engine.state.resources.reservations.begin_review(now);
        for &(thing, waiter) in &self.saved.parking.refusals {
            let (thing, waiter) = (self.entity(thing)?, self.live(waiter)?);
            self.engine.state.resources.reservations.uphold(thing, waiter);
        }
        Ok(())
    }

    fn blocker(&self, saved: &saved::Blocker) -> Migrated<Option<Blocker>> {
        Ok(match saved {
            saved::Blocker::Entity(entity) => Some(Blocker::Entity(self.entity(*entity)?)),
            saved::Blocker::Pool(ty) => self.new.types.find(ty).map(Blocker::Pool),
            saved::Blocker::Bookings => Some(Blocker::Bookings),
        })
    }
}
