//! Notices who witnesses an occurrence. It is done only for events that some `witnesses` names.
//!
//! When there are many agents, only those who are near an occurrence look at it. On the map that includes all who can
//! come into range before the next periodic check, or *round*. Rounds go on for as long as anybody walks.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Engine;
use crate::engine::kernel::keys::LiveKey;
use crate::engine::kernel::scheduler::Timer;
use crate::engine::kernel::subscriptions::Signal;
use crate::engine::part::{Part, Size};
use crate::ir::{Time, Topic, TypeId};
use crate::world::{Cause, EntityId, Frame, Outcome, Roots, Show, Status, Target, Value, World};

/// Stands in for the serial number of a look's timer, once the agent has witnessed the occurrence.
const WITNESSED: u64 = u64::MAX;
/// With up to this many agents, everybody looks at everything.
const SMALL_CAST: usize = 32;
const ROUND: Time = 2_000;

/// The running occurrences whose witnesses some rule asks about.
#[derive(Clone, Default)]
pub(crate) struct Witnesses {
    /// Each such occurrence, with a number that grows in the order in which they were opened, and its lead.
    open: FxHashMap<LiveKey, (u64, EntityId)>,
    by_lead: FxHashMap<EntityId, SmallVec<[LiveKey; 1]>>,
    opened: u64,
    /// For each agent that has witnessed a live occurrence or may, the serial number of the next look.
    looks: FxHashMap<LiveKey, FxHashMap<EntityId, u64>>,
    /// The greatest range at which any occurrence has been audible.
    earshot: f64,
    is_round_due: bool,
}

impl Witnesses {
    pub fn add(&mut self, key: LiveKey, lead: EntityId) {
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

    /// The open occurrences with one of these leads, or all of them, in the order in which they were opened.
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

    /// Stops looking for the witnesses of an occurrence that is not running.
    #[inline]
    pub fn close(&mut self, key: LiveKey) {
        if !self.open.is_empty() {
            self.remove(key);
        }
    }

    /// Drops all that is known of an occurrence that has ended.
    #[inline]
    pub fn end(&mut self, key: LiveKey) {
        self.close(key);
        if !self.looks.is_empty() {
            self.looks.remove(&key);
        }
    }

    /// The serial number of the timer for an agent's next look.
    pub fn timer_of(&self, key: LiveKey, agent: EntityId) -> Option<u64> {
        self.looks.get(&key)?.get(&agent).copied()
    }

    pub fn has_witnessed(&self, key: LiveKey, agent: EntityId) -> bool {
        self.timer_of(key, agent) == Some(WITNESSED)
    }

    pub fn is_open(&self, key: LiveKey) -> bool {
        self.open.contains_key(&key)
    }

    pub fn restore_look(&mut self, key: LiveKey, agent: EntityId, timer: u64) {
        self.looks.entry(key).or_default().insert(agent, timer);
    }

    pub fn restore_rounds(&mut self, earshot: f64, is_round_due: bool) {
        (self.earshot, self.is_round_due) = (earshot, is_round_due);
    }

    pub fn add_witness(&mut self, key: LiveKey, agent: EntityId) {
        self.looks.entry(key).or_default().insert(agent, WITNESSED);
    }
}

pub(crate) struct SavedWitnesses {
    /// Each with its lead, in the order in which they were opened.
    pub open: Vec<(LiveKey, EntityId)>,
    /// The serial number of each agent's next look, or none if it has witnessed the occurrence. They are in no order.
    pub looks: Vec<(LiveKey, EntityId, Option<u64>)>,
    pub earshot: f64,
}

impl Part for Witnesses {
    type Saved<'a> = SavedWitnesses;

    fn saved(&self) -> SavedWitnesses {
        let open = self.led_by(None).into_iter().map(|key| (key, self.open[&key].1));
        let looks = self.looks.iter().flat_map(|(&key, looks)| {
            let next = |look: u64| Some(look).filter(|look| *look != WITNESSED);
            looks.iter().map(move |(&agent, &look)| (key, agent, next(look)))
        });
        SavedWitnesses { open: open.collect(), looks: looks.collect(), earshot: self.earshot }
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    /// Looks are counted with their occurrences and timers.
    fn size(&self) -> Size {
        Size::default()
    }
}

pub(crate) fn open_to_witnesses(engine: &mut Engine, key: LiveKey) -> Outcome {
    let (event, live) = (engine.event_of(key), &engine.state.lives()[key]);
    let (id, is_asked) =
        (live.id, engine.state.kernel.subscriptions.is_heard(Topic::Witnesses(live.event)));
    if let Some(range) = &event.audible {
        let mut roles = engine.roles(key);
        let range = engine.reality(&mut roles).value(range)?.number();
        engine.world.set_audible_range(id, range);
        engine.systems.witnesses.earshot =
            engine.systems.witnesses.earshot.max(range.unwrap_or(0.0));
    }
    if is_asked && (!event.covert || event.audible.is_some()) {
        engine.systems.witnesses.close(key);
        if let Some(lead) = engine.world.occurrences()[id].lead() {
            engine.systems.witnesses.add(key, lead);
            look_all(engine, key);
        }
    }
    Ok(())
}

/// Has each agent look again whose view a signal may have changed.
pub(crate) fn look_after(engine: &mut Engine, signal: &Signal) {
    let is_news =
        matches!(signal.topic, Topic::Motion | Topic::Walls | Topic::Extent(TypeId::AGENT));
    if !is_news || engine.systems.witnesses.open.is_empty() {
        return;
    }
    let Some(moved) = signal.args.first().and_then(Value::entity) else {
        return look_round(engine);
    };
    let is_agent = engine.world.entities()[moved].is_agent;
    let mut leads = if is_agent { near(engine, moved, TypeId::ENTITY) } else { Some(Vec::new()) };
    leads.iter_mut().for_each(|leads| leads.push(moved));
    for key in engine.systems.witnesses.led_by(leads) {
        if engine.systems.witnesses.open[&key].1 == moved {
            look_all(engine, key);
        } else {
            look(engine, key, moved);
        }
    }
}

pub(crate) fn start_round(engine: &mut Engine) {
    engine.systems.witnesses.is_round_due = false;
    look_round(engine);
}

fn look_round(engine: &mut Engine) {
    engine.systems.witnesses.led_by(None).into_iter().for_each(|key| look_all(engine, key));
}

fn look_all(engine: &mut Engine, key: LiveKey) {
    let near = near(engine, engine.systems.witnesses.open[&key].1, TypeId::AGENT);
    let mut agents = near.unwrap_or_else(|| engine.world.entities().recent(TypeId::AGENT).to_vec());
    agents.sort_unstable();
    agents.dedup();
    agents.into_iter().for_each(|agent| look(engine, key, agent));
}

/// The entities of a type that may see or hear this one, or be seen or heard by it, before the next round. `None`
/// stands for all.
fn near(engine: &mut Engine, entity: EntityId, ty: TypeId) -> Option<Vec<EntityId>> {
    let cast = engine.world.entities().recent(TypeId::AGENT).len();
    if cast <= SMALL_CAST {
        return None;
    }
    if engine.world.crowd().is_astir()
        && !std::mem::replace(&mut engine.systems.witnesses.is_round_due, true)
    {
        engine.set_timer(engine.after(ROUND), Timer::Round);
    }
    let scope = engine.world.range_of_notice(entity, engine.systems.witnesses.earshot, ROUND)?;
    engine.world.entities_in(engine.program, ty, scope, 2 * cast)
}

pub(crate) fn look(engine: &mut Engine, key: LiveKey, agent: EntityId) {
    let (world, live) = (&*engine.world, &engine.state.lives()[key]);
    let (id, event, stamp) = (live.id, live.event, world.stamp());
    let is_open = engine.status(key) == Some(Status::Running)
        && !engine.systems.witnesses.has_witnessed(key, agent);
    let Some(lead) = world.occurrences()[id]
        .lead()
        .filter(|_| is_open && !world.occurrences().has_part(id, agent, stamp))
    else {
        return;
    };
    let (is_overt, range) = (
        !engine.program.events[event].covert,
        world.occurrences().details(id).and_then(|it| it.audible),
    );
    let is_heard = || range.is_some_and(|range| world.is_in_earshot(agent, lead, range, stamp));
    if (is_overt && world.sees(agent, Target::Entity(lead), stamp)) || is_heard() {
        engine.systems.witnesses.add_witness(key, agent);
        engine.trace().witness(key, agent);
        let args: Frame = std::iter::once(agent.into()).chain(engine.roles(key)).collect();
        return engine.signal(Topic::Witnesses(event), &args, Cause::Occurrence(id));
    }
    let [ear, source] = [agent, lead].map(|entity| world.locate(entity, stamp).anchor);
    let hearing = range.and_then(|range| world.next_within(ear, source, range));
    let sight = is_overt.then(|| world.next_look(agent, Target::Entity(lead))).flatten();
    if let Some(time) = hearing.into_iter().chain(sight).filter(|time| *time > world.now()).min() {
        let serial = engine.set_timer(time, Timer::Look(key, agent));
        engine.systems.witnesses.looks.entry(key).or_default().insert(agent, serial);
    }
}
