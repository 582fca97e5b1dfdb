//! Which running events hold each agent, and how one takes an agent from another.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::engine::Exec;
use crate::engine::model::live::{Live, LiveKey};
use crate::engine::model::rank::Rank;
use crate::engine::model::reasons::Reason;
use crate::ir::{EventId, EventKind, Mask, Role, RoleKind};
use crate::world::{EntityId, Outcome, Stamp, Status, Value};

/// An occurrence, or one that is only being thought of, as it bids for agents.
#[derive(Clone)]
pub(crate) struct Claim {
    pub event: EventId,
    pub key: Option<LiveKey>,
    pub rank: Rank,
    /// What it weighs against a ban.
    pub priority: f64,
    /// It is only asked whether anything but `exclusive` things stands in its way.
    pub assumes_things_free: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Free,
    /// It is in something else, and can be taken, borrowed or shared.
    Engaged,
    Busy(LiveKey),
}

pub(crate) type Parties = SmallVec<[EntityId; 4]>;

impl Claim {
    /// That of an event that has not been asked for.
    pub fn of_event(event: EventId, rank: Rank) -> Claim {
        let priority = rank.priority().outermost();
        Claim { event, key: None, rank, priority, assumes_things_free: false }
    }
}

impl Live {
    #[inline]
    pub fn claim(&self, key: LiveKey) -> Claim {
        Claim { key: Some(key), ..Claim::of_event(self.event, self.rank()) }
    }
}

impl Exec<'_> {
    pub(crate) fn claim(&self, key: LiveKey) -> Claim {
        self.state.lives[key].claim(key)
    }

    #[inline]
    pub(crate) fn role_access(&self, claim: &Claim, role: &Role, entity: EntityId) -> Access {
        match role.kind {
            RoleKind::About => Access::Free,
            _ if !self.world.entities()[entity].is_agent => match role.kind {
                RoleKind::Exclusive => self.thing_access(claim, entity),
                _ => Access::Free,
            },
            _ if self.program.events[claim.event].kind == EventKind::Event => {
                self.access(claim, entity)
            }
            _ => Access::Free,
        }
    }

    pub(crate) fn access(&self, claim: &Claim, agent: EntityId) -> Access {
        let mut access = Access::Free;
        for &key in &self.state.holds[agent].holders {
            match self.access_from(key, claim, agent) {
                Access::Free => {}
                Access::Engaged => access = Access::Engaged,
                busy @ Access::Busy(_) => return busy,
            }
        }
        access
    }

    /// What one holder makes of a claim to its agent.
    #[inline]
    pub(crate) fn access_from(&self, key: LiveKey, claim: &Claim, agent: EntityId) -> Access {
        let holder = &self.state.lives[key];
        if holder.family != claim.rank.family && self.withholds(key, claim, agent) {
            return Access::Busy(key);
        }
        // To the director, one who is only passing the time is free.
        if holder.is_ambient() { Access::Free } else { Access::Engaged }
    }

    #[inline(never)]
    fn withholds(&self, key: LiveKey, claim: &Claim, agent: EntityId) -> bool {
        let holder = &self.state.lives[key];
        let is_higher = !holder.lends(agent) && !self.prevails(claim, holder, agent);
        let is_partner_wanted = holder.is_ambient() && claim.rank.priority().is_ambient();
        (is_higher || is_partner_wanted)
            && self.conflicts(claim, key)
            && (is_higher || !self.ambient_top(key).1)
    }

    /// Whether a claim may take an agent from its holder. Between equal priorities, the family that had the
    /// agent first prevails: so an equal never interrupts, and a lender gets its agent back.
    fn prevails(&self, claim: &Claim, holder: &Live, agent: EntityId) -> bool {
        match claim.rank.priority().cmp(&holder.priority) {
            Ordering::Equal if holder.is_ambient() => claim.rank < holder.holding_rank(),
            Ordering::Equal => {
                let holders = self.state.holds[agent].holders.iter();
                let mut families = holders.map(|key| self.state.lives[*key].family);
                families.find(|it| [claim.rank.family, holder.family].contains(it))
                    == Some(claim.rank.family)
            }
            order => order.is_gt(),
        }
    }

    /// Whether another branch of the same event has the agent at work. It could be shared, but is not cast again.
    pub(crate) fn is_at_work_for(&self, claim: &Claim, agent: EntityId) -> bool {
        self.state.holds[agent].holders.iter().any(|&key| {
            let holder = &self.state.lives[key];
            holder.family == claim.rank.family
                && !holder.lends(agent)
                && !claim.key.is_some_and(|own| self.is_inside(own, key))
        })
    }

    /// A thing that is an event's own is also its sub-events'.
    pub(crate) fn thing_access(&self, claim: &Claim, thing: EntityId) -> Access {
        // Those that have it are inside one another, so the innermost speaks for them all.
        let owner = match self.state.holds[thing].holders[..] {
            [owner] => Some(owner),
            ref holders => holders.iter().copied().max_by_key(|&it| self.state.lives[it].depth),
        };
        match owner {
            _ if claim.assumes_things_free => Access::Free,
            Some(owner) if !claim.key.is_some_and(|key| self.are_kin(key, owner)) => {
                Access::Busy(owner)
            }
            None if !self.state.reservations.is_empty() => {
                self.reserver(claim, thing).map_or(Access::Free, Access::Busy)
            }
            _ => Access::Free,
        }
    }

    /// Whether an occurrence is `outer`, or a sub-event of it.
    pub(crate) fn is_inside(&self, key: LiveKey, outer: LiveKey) -> bool {
        let mut inner = Some(key);
        while let Some(key) = inner.filter(|key| *key != outer) {
            inner = self.state.lives.get(key).and_then(|live| live.parent);
        }
        inner.is_some()
    }

    /// Whether one of two occurrences is inside the other.
    #[inline]
    pub(crate) fn are_kin(&self, one: LiveKey, other: LiveKey) -> bool {
        let depth = |key| self.state.lives.get(key).map_or(0, |live| live.depth);
        match depth(one).cmp(&depth(other)) {
            Ordering::Less => self.is_inside(other, one),
            Ordering::Equal => one == other,
            Ordering::Greater => self.is_inside(one, other),
        }
    }

    #[inline]
    fn conflicts(&self, claim: &Claim, holder: LiveKey) -> bool {
        // A phenomenon or a net may stand between an event and its sub-events, which then rank apart.
        let is_kin = |own: LiveKey| self.are_kin(own, holder);
        let holder = &self.state.lives[holder];
        let is_alongside = |event| self.program.events[event].alongside;
        holder.family != claim.rank.family
            && !is_alongside(claim.event)
            && !is_alongside(holder.event)
            && !claim.key.is_some_and(is_kin)
    }

    /// The agents that an occurrence holds while it runs.
    pub(crate) fn agents_of(&self, key: LiveKey) -> Parties {
        Parties::from_slice(&self.state.lives[key].agents)
    }

    /// Takes down an occurrence's agents and things, and puts it in the queues of those in the `changed` roles.
    pub(crate) fn index_cast(&mut self, key: LiveKey, changed: Mask) {
        let (lives, holds) = (&mut self.state.lives, &mut self.state.holds);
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
                    holds[entity].enqueue(key, |key| lives.contains_key(key));
                }
            }
        }
    }

    /// Says whether an event of another family holds any of them too.
    pub(crate) fn hold_agents(&mut self, key: LiveKey) -> bool {
        let (lives, mut is_contested) = (&self.state.lives, false);
        let live = &lives[key];
        for &agent in &live.agents {
            let holders = &mut self.state.holds[agent].holders;
            self.state.limits.count_work(holders.len());
            is_contested |= holders.iter().any(|holder| lives[*holder].family != live.family);
            if !holders.contains(&key) {
                holders.push(key);
            }
        }
        is_contested
    }

    pub(crate) fn hold_things(&mut self, key: LiveKey) {
        for &thing in &self.state.lives[key].things {
            let (holders, entity) =
                (&mut self.state.holds[thing].holders, &self.world.entities()[thing]);
            self.state.limits.count_work(holders.len());
            if holders.is_empty() && entity.removed == Stamp::NEVER {
                self.state.pools.take(entity.ty);
            }
            if !holders.contains(&key) {
                holders.push(key);
            }
        }
    }

    pub(crate) fn release_holds(&mut self, key: LiveKey, parties: &[EntityId]) {
        for &id in parties {
            let holders = &mut self.state.holds[id].holders;
            match holders.iter().rposition(|holder| *holder == key) {
                Some(position) if position + 1 == holders.len() => holders.pop(),
                Some(position) => Some(holders.remove(position)),
                None => continue,
            };
            let entity = &self.world.entities()[id];
            let is_present = entity.removed == Stamp::NEVER;
            if is_present && !entity.is_agent && holders.is_empty() {
                self.state.pools.give_back(id, entity.ty);
            }
            self.offer(id);
            if !is_present {
                self.state.holds.retire(id);
            }
        }
    }

    pub(crate) fn wake_waiters_of_cast(&mut self, key: LiveKey) {
        for position in 0..self.state.lives[key].agents.len() {
            self.offer(self.state.lives[key].agents[position]);
        }
    }

    /// Takes agents from the events below this one.
    pub(crate) fn preempt(&mut self, key: LiveKey, claim: &Claim, cast: &[EntityId]) -> Outcome {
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
            while let Some(lower) = self.rival(agent, claim, |holder| {
                self.prevails(claim, holder, agent) && !is_spared(holder, agent)
            }) {
                self.lose(lower, agent, Reason::Taken(agent, claim.rank.id))?;
                // However it coped, it does not hold this agent now.
                self.state.holds[agent].holders.retain(|holder| *holder != lower);
                if !self.state.lives.contains_key(key) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Notes each agent that an occurrence has only because a higher one lends it.
    pub(crate) fn note_loans(&mut self, key: LiveKey, claim: &Claim, agents: &[EntityId]) {
        for &agent in agents {
            let is_lender =
                |holder: &Live| holder.lends(agent) && !self.prevails(claim, holder, agent);
            if let Some(lender) = self.rival(agent, claim, is_lender) {
                self.note_loan(key, agent, lender);
            }
        }
    }

    fn rival(
        &self,
        agent: EntityId,
        claim: &Claim,
        is_meant: impl Fn(&Live) -> bool,
    ) -> Option<LiveKey> {
        let mut holders = self.state.holds[agent].holders.iter().copied();
        holders.find(|&key| self.conflicts(claim, key) && is_meant(&self.state.lives[key]))
    }

    /// Lends the cast while all that an event does is await others, and takes it back after.
    pub(crate) fn review_hold(&mut self, key: LiveKey) -> Outcome {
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

    /// Gives up those of these agents whom a higher rank has. Says whether the event still runs.
    pub(crate) fn give_way(
        &mut self,
        key: LiveKey,
        claim: &Claim,
        agents: &[EntityId],
    ) -> Outcome<bool> {
        for &agent in agents {
            let is_higher =
                |holder: &Live| !holder.lends(agent) && !self.prevails(claim, holder, agent);
            if let Some(higher) = self.rival(agent, claim, is_higher) {
                self.lose(key, agent, Reason::Taken(agent, self.state.lives[higher].id))?;
            }
            if self.status(key) != Some(Status::Running) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes back a running event's cast, or only one of it.
    pub(crate) fn take_back(&mut self, key: LiveKey, only: Option<EntityId>) -> Outcome {
        let wanted = |exec: &Self| {
            let mut cast = exec.agents_of(key);
            cast.retain(|agent| only.is_none_or(|only| only == *agent));
            cast
        };
        let claim = &self.claim(key);
        // A borrower may have risen above the lender since.
        if !self.give_way(key, claim, &wanted(self))? {
            return Ok(());
        }
        // Those who are in line for a clerk do not lose their places because it serves another.
        let is_in_line =
            |holder: &Live, agent| holder.lends(agent) && !holder.extras().in_line.is_empty();
        self.preempt_unless(key, claim, &wanted(self), is_in_line)
    }
}
