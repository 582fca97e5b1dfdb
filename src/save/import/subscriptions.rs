//! What each watcher, rule and onlooker was waiting to hear of. Those that an edit has touched are left to look again.

use super::values::{check_counts, real};
use super::{Importer, Migrated, ensure, find, pick};
use crate::engine::kernel::channels::{Channel, Channels, topic_number};
use crate::engine::kernel::scheduler::Timer;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::kernel::thresholds::{Mark, Subscriber};
use crate::engine::model::bindings::OPEN;
use crate::engine::systems::plans::pursuit::Phase;
use crate::ir::{RuleId, Topic};
use crate::save::sections as saved;
use crate::world::{Key, Status};

impl Importer<'_> {
    pub(super) fn keep_subscriptions(&mut self, saved: &saved::Subscriptions) -> Migrated {
        saved.watches.iter().try_for_each(|watch| self.restore_watch(watch))?;
        for saved in &saved.rule_thresholds {
            let Some(rule) = self.untouched_rule(&saved.rule) else { continue };
            let binding = self.value(&saved.binding)?.ordinal();
            if self.is_partial_binding(rule, &[binding.unwrap_or(OPEN)]) || binding.is_none() {
                self.restore_thresholds(Subscriber::Rule(rule, binding), &saved.thresholds)?;
            }
        }
        for trigger in &self.saved.triggers {
            let Some(rule) = self.untouched_rule(&trigger.rule) else { continue };
            for (partial, timer) in &trigger.wakes {
                let partial: Key =
                    self.values(partial)?.iter().map(|it| it.ordinal().unwrap_or(OPEN)).collect();
                ensure(self.is_partial_binding(rule, &partial), "a rule has the wrong variables")?;
                let serial =
                    self.set_timer(*timer, Timer::Rule(rule, Box::new(partial.clone())))?;
                self.engine.systems.triggers.restore_wake(rule, partial, timer.time, serial);
            }
        }
        Ok(())
    }

    fn untouched_rule(&self, name: &str) -> Option<RuleId> {
        self.new.rules.find(name).filter(|rule| self.pending.kept_rules.contains(rule))
    }

    /// Whether each ordinal is open, or in the range of its variable.
    fn is_partial_binding(&self, rule: RuleId, ordinals: &[i64]) -> bool {
        let (program, world) = (self.engine.program, &*self.engine.world);
        let variables = &program.rules[rule].binder.variables;
        let fits = |(ordinal, variable): (&i64, &crate::ir::Variable)| {
            let count = match variable.domain {
                crate::ir::Domain::Entities(_) => world.entities().count(),
                crate::ir::Domain::Members(id) => program.enums[id].members.len(),
                crate::ir::Domain::Range => return true,
            };
            (OPEN..count as i64).contains(ordinal)
        };
        ordinals.len() == variables.len() && ordinals.iter().zip(variables).all(fits)
    }

    fn restore_watch(&mut self, saved: &saved::Watch) -> Migrated {
        let Some(watcher) = self.watcher(saved.watcher)? else { return Ok(()) };
        check_counts([saved.order])?;
        let mut channels = Channels::new();
        for channel in &saved.channels {
            channels.extend(self.channel(channel)?);
        }
        if let Watcher::Aim(key) = watcher
            && self
                .engine
                .systems
                .plans
                .get(key)
                .is_some_and(|it| matches!(it.phase, Phase::Asleep(_)))
            && channels.iter().any(|channel| self.edit.plan_topics.contains(&channel.topic()))
        {
            self.pending.touched_pursuits.insert(key);
        }
        let wake = match saved.wake {
            Some(timer) => Some((timer.time, self.set_timer(timer, Timer::Watcher(watcher))?)),
            None => None,
        };
        self.engine.state.kernel.restore_watch(watcher, channels, saved.order, wake);
        self.restore_thresholds(Subscriber::Watcher(watcher), &saved.thresholds)
    }

    /// `None` if its owner is gone, or is to subscribe afresh.
    fn watcher(&self, saved: saved::Watcher) -> Migrated<Option<Watcher>> {
        let pending = &self.pending;
        let thread = |at| pick(&self.threads, at).copied();
        let pursuit = |at| {
            let key = *pick(&self.pursuits, at)?;
            Ok::<_, super::Misfit>(key.filter(|key| !pending.touched_pursuits.contains(key)))
        };
        Ok(match saved {
            saved::Watcher::Door(door) => {
                pick(self.engine.systems.doors.all(), door)?;
                (!pending.touched_doors.contains(&(door as usize))).then_some(Watcher::Door(door))
            }
            saved::Watcher::Conditions(owner) => self.untouched(owner)?.map(Watcher::Conditions),
            saved::Watcher::Understudy(owner) => self.untouched(owner)?.map(Watcher::Understudy),
            saved::Watcher::Priority(owner) => self.untouched(owner)?.map(Watcher::Priority),
            saved::Watcher::Guard(net, transition) => {
                let key = self.settled(net)?.filter(|key| self.edit_of(*key).keeps_guards);
                key.map(|key| Watcher::Guard(key, transition))
            }
            saved::Watcher::Until(at) => {
                thread(at)?.filter(|key| !pending.touched_threads.contains(key)).map(Watcher::Until)
            }
            saved::Watcher::Walk(at) => thread(at)?.map(Watcher::Walk),
            saved::Watcher::Line(desk) => Some(Watcher::Line(self.entity(desk)?)),
            saved::Watcher::Aim(at) => pursuit(at)?.map(Watcher::Aim),
            saved::Watcher::GoalPriority(at) => pursuit(at)?.map(Watcher::GoalPriority),
            saved::Watcher::Period(at) => {
                let key = *pick(&self.periods, at)?;
                key.filter(|key| !pending.touched_periods.contains(key)).map(Watcher::Period)
            }
        })
    }

    /// `None` if what it carried signals of is gone.
    fn channel(&self, saved: &saved::Channel) -> Migrated<Option<Channel>> {
        let Some(topic) = self.topic(&saved.topic) else { return Ok(None) };
        let mut channel = Channel::all(topic);
        if let Some((position, value)) = &saved.filter {
            let ordinal = self.value(value)?.ordinal().filter(|_| *position < u32::from(u16::MAX));
            let ordinal = ordinal.ok_or_else(|| super::nonsense("a channel is out of shape"))?;
            channel = Channel::at(topic_number(topic), *position as usize, ordinal);
            if let Some(name) = &saved.through {
                let Some(table) = self.new.tables.find(name) else { return Ok(None) };
                let is_attribute = self.engine.program.tables[table].keys.len() == 1;
                ensure(is_attribute && !saved.uses_thresholds, "a channel is out of shape")?;
                channel = channel.through(table);
            }
        }
        Ok(Some(if saved.uses_thresholds { channel.with_thresholds() } else { channel }))
    }

    pub(super) fn topic(&self, saved: &saved::Topic) -> Option<Topic> {
        let names = &self.new;
        Some(match saved {
            saved::Topic::Motion => Topic::Motion,
            saved::Topic::Footing => Topic::Footing,
            saved::Topic::Walls => Topic::Walls,
            saved::Topic::Conduct => Topic::Conduct,
            saved::Topic::Line => Topic::Line,
            saved::Topic::Table(name) => Topic::Table(names.tables.find(name)?),
            saved::Topic::Hears(name) => Topic::Hears(names.tables.find(name)?),
            saved::Topic::HearsOfPast(name) => Topic::HearsOfPast(names.tables.find(name)?),
            saved::Topic::HearsOfDeed(name) => Topic::HearsOfDeed(names.events.find(name)?),
            saved::Topic::Event(name) => Topic::Event(names.events.find(name)?),
            saved::Topic::Begins(name) => Topic::Begins(names.events.find(name)?),
            saved::Topic::Completes(name) => Topic::Completes(names.events.find(name)?),
            saved::Topic::Fails(name) => Topic::Fails(names.events.find(name)?),
            saved::Topic::Witnesses(name) => Topic::Witnesses(names.events.find(name)?),
            saved::Topic::Breach(name) => Topic::Breach(names.norms.find(name)?),
            saved::Topic::Breaches(name) => Topic::Breaches(names.norms.find(name)?),
            saved::Topic::Extent(name) => Topic::Extent(names.types.find(name)?),
        })
    }

    fn restore_thresholds(&mut self, subscriber: Subscriber, all: &[saved::Threshold]) -> Migrated {
        for saved in all {
            find(&self.old.tables, &saved.table)?;
            let Some(table) = self.new.tables.find(&saved.table) else { continue };
            let mark = Mark {
                gauge: (table, self.entity_if_any(saved.subject)?),
                value: saved.mark.map(real).transpose()?,
                is_below: saved.is_below,
            };
            self.engine.state.kernel.subscriptions.restore_threshold(subscriber, mark);
        }
        Ok(())
    }

    /// Those who have witnessed an occurrence do not witness it again.
    pub(super) fn restore_witnesses(&mut self) -> Migrated {
        for &(occurrence, agent) in &self.saved.witnesses.seen {
            let agent = self.entity(agent)?;
            if let Some(key) = self.settled(occurrence)? {
                self.engine.systems.witnesses.add_witness(key, agent);
            }
        }
        Ok(())
    }

    /// Has onlookers look again when they would have.
    pub(super) fn keep_looks(&mut self) -> Migrated {
        let saved = &self.saved.witnesses;
        let is_asked = |importer: &Self, key| {
            let event = importer.engine.state.lives()[key].event;
            importer.engine.state.kernel.subscriptions.is_heard(Topic::Witnesses(event))
        };
        for &(occurrence, lead) in &saved.open {
            let Some(key) = self.untouched(occurrence)?.filter(|key| is_asked(self, *key)) else {
                continue;
            };
            let (lead, witnesses) = (self.entity(lead)?, &self.engine.systems.witnesses);
            let is_running = self.engine.status(key) == Some(Status::Running);
            ensure(is_running && !witnesses.is_open(key), "what is not running is witnessed")?;
            self.engine.systems.witnesses.add(key, lead);
        }
        for &(occurrence, agent, timer) in &saved.looks {
            let agent = self.entity(agent)?;
            if let Some(key) = self.untouched(occurrence)?.filter(|key| is_asked(self, *key)) {
                let serial = self.set_timer(timer, Timer::Look(key, agent))?;
                self.engine.systems.witnesses.restore_look(key, agent, serial);
            }
        }
        let round =
            saved.next_round.map(|timer| self.set_timer(timer, Timer::Round)).transpose()?;
        self.engine.systems.witnesses.restore_rounds(real(saved.earshot)?, round.is_some());
        Ok(())
    }
}
