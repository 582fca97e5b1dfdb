//! Notices who witnesses an occurrence. It is done only for events that some `witnesses` names.
//!
//! In a large cast, only those who are near an occurrence look at it. On the map that includes all who can come
//! into range before the next *round*, and rounds go on for as long as anybody walks.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::engine::Exec;
use crate::engine::kernel::scheduler::Alarm;
use crate::engine::kernel::subscriptions::Signal;
use crate::engine::model::live::LiveKey;
use crate::ir::{Time, Topic, TypeId};
use crate::world::{Cause, EntityId, Frame, Outcome, Status, Target, Value};

/// In place of a look's serial number: this agent has witnessed it.
pub(crate) const WITNESSED: u64 = u64::MAX;
/// With up to this many agents, everybody looks at everything.
const SMALL_CAST: usize = 32;
const ROUND: Time = 2_000;

/// The running occurrences that some rule asks about the witnesses of.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Witnessed {
    /// Each with its lead, and a number that grows in the order that they were opened.
    open: FxHashMap<LiveKey, (u64, EntityId)>,
    by_lead: FxHashMap<EntityId, SmallVec<[LiveKey; 1]>>,
    opened: u64,
    /// No occurrence has been audible from further off.
    earshot: f64,
    is_round_due: bool,
}

impl Witnessed {
    fn add(&mut self, key: LiveKey, lead: EntityId) {
        self.opened += 1;
        self.open.insert(key, (self.opened, lead));
        self.by_lead.entry(lead).or_default().push(key);
    }

    fn remove(&mut self, key: LiveKey) {
        let Some((_, lead)) = self.open.remove(&key) else { return };
        let led = self.by_lead.entry(lead).or_default();
        led.retain(|other| *other != key);
        if led.is_empty() {
            self.by_lead.remove(&lead);
        }
    }

    /// Those with one of these leads, or all, in the order that they were opened.
    fn led_by(&self, leads: Option<Vec<EntityId>>) -> Vec<LiveKey> {
        let mut keys: Vec<LiveKey> = match leads {
            Some(leads) => {
                leads.iter().filter_map(|it| self.by_lead.get(it)).flatten().copied().collect()
            }
            None => self.open.keys().copied().collect(),
        };
        keys.sort_by_cached_key(|key| self.open[key].0);
        keys.dedup();
        keys
    }
}

impl Exec<'_> {
    pub(crate) fn open_to_witnesses(&mut self, key: LiveKey) -> Outcome {
        let (event, live) = (self.event_of(key), &self.state.lives[key]);
        let (id, is_asked) =
            (live.id, self.state.subscriptions.is_heard(Topic::Witnesses(live.event)));
        if let Some(range) = &event.audible {
            let mut roles = self.roles(key);
            let range = self.reality(&mut roles).value(range)?.number();
            self.world.set_audible_range(id, range);
            self.state.witnessed.earshot = self.state.witnessed.earshot.max(range.unwrap_or(0.0));
        }
        if is_asked && (!event.covert || event.audible.is_some()) {
            self.close_to_witnesses(key);
            if let Some(lead) = self.world.occurrences()[id].lead() {
                self.state.witnessed.add(key, lead);
                self.look_all(key);
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn close_to_witnesses(&mut self, key: LiveKey) {
        if !self.state.witnessed.open.is_empty() {
            self.state.witnessed.remove(key);
        }
    }

    /// Has those look again for whom a signal may have changed the view.
    pub(crate) fn look_after(&mut self, signal: &Signal) {
        let is_news =
            matches!(signal.topic, Topic::Motion | Topic::Walls | Topic::Extent(TypeId::AGENT));
        if !is_news || self.state.witnessed.open.is_empty() {
            return;
        }
        let Some(moved) = signal.args.first().and_then(Value::entity) else {
            return self.look_round();
        };
        let is_agent = self.world.entities()[moved].is_agent;
        let mut leads = if is_agent { self.near(moved, TypeId::ENTITY) } else { Some(Vec::new()) };
        leads.iter_mut().for_each(|leads| leads.push(moved));
        for key in self.state.witnessed.led_by(leads) {
            if self.state.witnessed.open[&key].1 == moved {
                self.look_all(key);
            } else {
                self.look(key, moved);
            }
        }
    }

    pub(crate) fn ring_round(&mut self) {
        self.state.witnessed.is_round_due = false;
        self.look_round();
    }

    fn look_round(&mut self) {
        self.state.witnessed.led_by(None).into_iter().for_each(|key| self.look_all(key));
    }

    fn look_all(&mut self, key: LiveKey) {
        let near = self.near(self.state.witnessed.open[&key].1, TypeId::AGENT);
        let mut agents =
            near.unwrap_or_else(|| self.world.entities().recent(TypeId::AGENT).to_vec());
        agents.sort_unstable();
        agents.dedup();
        agents.into_iter().for_each(|agent| self.look(key, agent));
    }

    /// All of a type that may see or hear an entity, or be seen or heard by it, before the next round.
    fn near(&mut self, entity: EntityId, ty: TypeId) -> Option<Vec<EntityId>> {
        let cast = self.world.entities().recent(TypeId::AGENT).len();
        if cast <= SMALL_CAST {
            return None;
        }
        if self.world.crowd().is_astir()
            && !std::mem::replace(&mut self.state.witnessed.is_round_due, true)
        {
            self.set_alarm(self.after(ROUND), Alarm::Round);
        }
        let scope = self.world.range_of_notice(entity, self.state.witnessed.earshot, ROUND)?;
        self.world.entities_in(self.program, ty, scope, 2 * cast)
    }

    pub(crate) fn look(&mut self, key: LiveKey, agent: EntityId) {
        let (world, live) = (&*self.world, &self.state.lives[key]);
        let (id, event, stamp) = (live.id, live.event, world.stamp());
        let is_open = self.status(key) == Some(Status::Running)
            && live.extras().looks.get(&agent) != Some(&WITNESSED);
        let Some(lead) = world.occurrences()[id]
            .lead()
            .filter(|_| is_open && !world.occurrences().has_part(id, agent, stamp))
        else {
            return;
        };
        let (is_overt, range) = (
            !self.program.events[event].covert,
            world.occurrences().details(id).and_then(|it| it.audible),
        );
        let is_heard = || range.is_some_and(|range| world.is_in_earshot(agent, lead, range, stamp));
        if (is_overt && world.sees(agent, Target::Entity(lead), stamp)) || is_heard() {
            self.state.lives[key].extras_mut().looks.insert(agent, WITNESSED);
            self.trace_witness(key, agent);
            let args: Frame = std::iter::once(agent.into()).chain(self.roles(key)).collect();
            return self.signal(Topic::Witnesses(event), &args, Cause::Occurrence(id));
        }
        let [ear, source] = [agent, lead].map(|entity| world.locate(entity, stamp).anchor);
        let hearing = range.and_then(|range| world.next_within(ear, source, range));
        let sight = is_overt.then(|| world.next_look(agent, Target::Entity(lead))).flatten();
        if let Some(time) =
            hearing.into_iter().chain(sight).filter(|time| *time > world.now()).min()
        {
            let serial = self.set_alarm(time, Alarm::Look(key, agent));
            self.state.lives[key].extras_mut().looks.insert(agent, serial);
        }
    }
}
