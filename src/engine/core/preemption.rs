//! Taking and releasing agents and things: preemption, and lending.

use super::Core;
use super::hooks::Hooks;
use crate::engine::kernel::keys::LiveKey;
use crate::engine::model::claim::Claim;
use crate::engine::model::live::{Live, Parties};
use crate::engine::model::reasons::Reason;
use crate::ir::{EventKind, Mask, RoleKind};
use crate::world::{EntityId, Outcome, Stamp, Status, Value};

impl<S: Hooks> Core<'_, S> {
    /// The agents that an occurrence holds while it runs.
    pub(super) fn agents_of(&self, key: LiveKey) -> Parties {
        Parties::from_slice(&self.state.lives[key].agents)
    }

    /// Lists an occurrence's agents and things afresh, and adds it to the queues of the entities in the `changed`
    /// roles.
    pub fn index_cast(&mut self, key: LiveKey, changed: Mask) {
        let (lives, holds) = (&mut self.state.lives, &mut self.state.resources.holds);
        let live = &mut lives[key];
        live.agents.clear();
        live.things.clear();
        let event = &self.program.events[live.event];
        let values = &self.world.occurrences()[live.id].roles[..];
        for (position, (role, value)) in event.roles.iter().zip(values).enumerate() {
            for member in value.items() {
                let &Value::Entity(entity) = member else { continue };
                match (self.world.entities()[entity].is_agent, role.kind) {
                    (_, RoleKind::About) => {}
                    (true, _) if event.kind == EventKind::Event => lives[key].agents.push(entity),
                    (false, RoleKind::Exclusive) => lives[key].things.push(entity),
                    _ => {}
                }
                if changed & 1 << position != 0 {
                    holds.enqueue(entity, key, |key| lives.contains_key(key));
                }
            }
        }
    }

    /// Makes an occurrence a holder of its agents. Says whether an event of another family holds any of them too.
    pub fn hold_agents(&mut self, key: LiveKey) -> bool {
        let (lives, mut is_contested) = (&self.state.lives, false);
        let live = &lives[key];
        for &agent in &live.agents {
            let holders = &self.state.resources.holds[agent].holders;
            self.state.kernel.limits.count_work(holders.len());
            is_contested |= holders.iter().any(|holder| lives[*holder].family != live.family);
            self.state.resources.holds.acquire(agent, key);
        }
        is_contested
    }

    pub fn hold_things(&mut self, key: LiveKey) {
        for &thing in &self.state.lives[key].things {
            self.state.kernel.limits.count_work(self.state.resources.holds[thing].holders.len());
            self.state.resources.acquire_thing(key, thing, &self.world.entities()[thing]);
        }
    }

    pub(super) fn release_holds(&mut self, key: LiveKey, parties: &[EntityId]) {
        for &id in parties {
            let entity = &self.world.entities()[id];
            if !self.state.resources.release(key, id, entity) {
                continue;
            }
            let is_present = entity.removed == Stamp::NEVER;
            self.wake_waiters(id);
            if !is_present {
                self.state.resources.holds.retire(id);
            }
        }
    }

    pub(super) fn wake_waiters_of_cast(&mut self, key: LiveKey) {
        for position in 0..self.state.lives[key].agents.len() {
            let agent = self.state.lives[key].agents[position];
            self.state.resources.vacancies.reopen(agent);
            self.wake_waiters(agent);
        }
    }

    /// Takes these agents from every holder that the claim prevails over.
    pub(super) fn preempt(&mut self, key: LiveKey, claim: &Claim, cast: &[EntityId]) -> Outcome {
        self.preempt_unless(key, claim, cast, |_, _| false)
    }

    fn preempt_unless(
        &mut self,
        key: LiveKey,
        claim: &Claim,
        cast: &[EntityId],
        is_spared: fn(&Live, EntityId) -> bool,
    ) -> Outcome {
        for &agent in cast {
            while let Some(lower) = self.arbiter().rival(agent, claim, |holder| {
                self.arbiter().prevails(claim, holder, agent) && !is_spared(holder, agent)
            }) {
                self.lose(lower, agent, Reason::Taken(agent, claim.rank.id))?;
                // Whether the lower occurrence was recast, suspended or failed, it must not hold this agent now.
                self.state.resources.release(lower, agent, &self.world.entities()[agent]);
                if !self.state.lives.contains_key(key) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Notes each agent that an occurrence has only because a higher one lends it.
    pub(super) fn note_loans(&mut self, key: LiveKey, claim: &Claim, agents: &[EntityId]) {
        for &agent in agents {
            let is_lender = |holder: &Live| {
                holder.lends(agent) && !self.arbiter().prevails(claim, holder, agent)
            };
            if let Some(lender) = self.arbiter().rival(agent, claim, is_lender) {
                self.trace().note_loan(key, agent, lender);
            }
        }
    }

    /// Lends an event's cast while it only awaits other occurrences, and takes the cast back when it needs it again.
    pub(super) fn review_hold(&mut self, key: LiveKey) -> Outcome {
        let live = self.state.lives.get_mut(key).filter(|live| live.status == Status::Running);
        let Some(live) = live else { return Ok(()) };
        let is_lending = live.keepers == 0;
        if std::mem::replace(&mut live.is_lending, is_lending) == is_lending {
            return Ok(());
        }
        if is_lending {
            self.wake_waiters_of_cast(key);
            return Ok(());
        }
        self.take_back(key, None)
    }

    /// Gives up each of these agents that a higher rank holds. Says whether the event still runs.
    pub(super) fn give_way(
        &mut self,
        key: LiveKey,
        claim: &Claim,
        agents: &[EntityId],
    ) -> Outcome<bool> {
        for &agent in agents {
            let is_higher = |holder: &Live| {
                !holder.lends(agent) && !self.arbiter().prevails(claim, holder, agent)
            };
            if let Some(higher) = self.arbiter().rival(agent, claim, is_higher) {
                self.lose(key, agent, Reason::Taken(agent, self.state.lives[higher].id))?;
            }
            if self.status(key) != Some(Status::Running) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes back the cast that a running event has lent, or only one agent of it.
    pub fn take_back(&mut self, key: LiveKey, only: Option<EntityId>) -> Outcome {
        let wanted = |core: &Self| {
            let mut cast = core.agents_of(key);
            cast.retain(|agent| only.is_none_or(|only| only == *agent));
            cast
        };
        let claim = &self.claim(key);
        // A borrower's priority may have risen above the lender's since the loan.
        if !self.give_way(key, claim, &wanted(self))? {
            return Ok(());
        }
        // Events whose agents are in line for a clerk keep their places while the clerk serves somebody else.
        let is_in_line =
            |holder: &Live, agent| holder.lends(agent) && !holder.extras().in_line.is_empty();
        self.preempt_unless(key, claim, &wanted(self), is_in_line)
    }
}
