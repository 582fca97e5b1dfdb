//! Notices who witnesses an occurrence. It is done only for events that some `witnesses` names.

use super::Exec;
use super::agenda::Alarm;
use super::live::LiveKey;
use super::signals::Signal;
use crate::ir::{Topic, TypeId};
use crate::world::{Cause, EntityId, Frame, Outcome, Status, Target, Value};

/// In place of a look's serial number: this agent has witnessed it.
pub(super) const WITNESSED: u64 = u64::MAX;

impl Exec<'_> {
    pub(super) fn open_to_witnesses(&mut self, key: LiveKey) -> Outcome {
        let (event, live) = (self.event_of(key), &self.state.lives[key]);
        let (id, is_asked) = (live.id, self.state.signals.is_heard(Topic::Witnesses(live.event)));
        if let Some(range) = &event.audible {
            let mut roles = self.roles(key);
            self.world.occurrences.details_mut(id).audible =
                self.reality(&mut roles).value(range)?.number();
        }
        if is_asked && (!event.covert || event.audible.is_some()) {
            self.close_to_witnesses(key);
            self.state.witnessed.push(key);
            self.look_all(key);
        }
        Ok(())
    }

    pub(super) fn close_to_witnesses(&mut self, key: LiveKey) {
        if self.state.signals.is_heard(Topic::Witnesses(self.state.lives[key].event)) {
            self.state.witnessed.retain(|other| *other != key);
        }
    }

    /// Has those look again for whom a signal may have changed the view.
    pub(super) fn look_after(&mut self, signal: &Signal) {
        if !matches!(signal.topic, Topic::Motion | Topic::Walls | Topic::Extent(TypeId::AGENT)) {
            return;
        }
        let moved = signal.args.first().and_then(Value::entity);
        for position in 0..self.state.witnessed.len() {
            let key = self.state.witnessed[position];
            match moved.filter(|&moved| {
                Some(moved) != self.world.occurrences[self.state.lives[key].id].lead()
            }) {
                Some(moved) if self.world.entities[moved].is_agent => self.look(key, moved),
                Some(_) => {}
                None => self.look_all(key),
            }
        }
    }

    fn look_all(&mut self, key: LiveKey) {
        for position in 0..self.world.entities.recent(TypeId::AGENT).len() {
            self.look(key, self.world.entities.recent(TypeId::AGENT)[position]);
        }
    }

    pub(super) fn look(&mut self, key: LiveKey, agent: EntityId) {
        let (world, live) = (&*self.world, &self.state.lives[key]);
        let (id, event, stamp) = (live.id, live.event, world.stamp);
        let is_open =
            self.status(key) == Some(Status::Running) && live.looks.get(&agent) != Some(&WITNESSED);
        let Some(lead) = world.occurrences[id]
            .lead()
            .filter(|_| is_open && !world.occurrences.has_part(id, agent, stamp))
        else {
            return;
        };
        let (is_overt, range) = (
            !self.program.events[event].covert,
            world.occurrences.details(id).and_then(|it| it.audible),
        );
        let is_heard = || range.is_some_and(|range| world.is_in_earshot(agent, lead, range, stamp));
        if (is_overt && world.sees(agent, Target::Entity(lead), stamp)) || is_heard() {
            self.state.lives[key].looks.insert(agent, WITNESSED);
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
            self.state.lives[key].looks.insert(agent, serial);
        }
    }
}
