//! Timers, subscriptions and random streams.

use rustc_hash::FxHashMap;

use super::values::{number, sorted, value};
use super::{Exporter, Positions};
use crate::engine::kernel::channels::Channel;
use crate::engine::kernel::keys::{PeriodKey, PursuitKey};
use crate::engine::kernel::scheduler::Timer;
use crate::engine::kernel::subscriptions::{SavedSubscriptions, Watcher};
use crate::engine::kernel::thresholds::{Subscriber, Thresholds};
use crate::ir::{Program, Topic, Type};
use crate::save::sections as saved;
use crate::world::{EntityId, LayerId, Stream, StreamPositions, value_in};

impl Exporter<'_> {
    pub(super) fn scheduler(&self) -> saved::Scheduler {
        let is_laid = |layer: &LayerId| {
            let stack = self.world.layers().of(layer.fact);
            stack.is_some_and(|(_, all)| all.iter().any(|(serial, _)| *serial == layer.serial))
        };
        let idle = self.scheduler.timers().filter_map(|(timer, serial, _)| {
            matches!(timer, Timer::Lift(layer) if !is_laid(layer)).then_some(serial)
        });
        saved::Scheduler {
            last_order: self.scheduler.last_serial(),
            idle_timers: sorted(idle).into_iter().filter_map(|it| self.timer(it)).collect(),
        }
    }

    pub(super) fn subscriptions(
        &self,
        SavedSubscriptions { watches, thresholds }: &SavedSubscriptions,
        pursuits: &Positions<PursuitKey>,
        periods: &Positions<PeriodKey>,
    ) -> saved::Subscriptions {
        let watches =
            sorted(watches).into_iter().filter_map(|&(order, watcher, channels, wake)| {
                let wake = wake.and_then(|serial| self.timer(serial));
                if channels.is_empty() && wake.is_none() {
                    return None;
                }
                Some(saved::Watch {
                    watcher: self.watcher(watcher, pursuits, periods)?,
                    order,
                    channels: channels.iter().map(|channel| self.channel(*channel)).collect(),
                    wake,
                    thresholds: self.thresholds(thresholds, Subscriber::Watcher(watcher)),
                })
            });
        let rules = sorted(thresholds.subscribers()).into_iter().filter_map(|subscriber| {
            let Subscriber::Rule(rule, binding) = subscriber else { return None };
            let variable = self.program.rules[rule].binder.variables.first();
            let binding = variable
                .zip(binding)
                .map(|(it, bound)| value_in(it.domain, EntityId(bound as u32)));
            Some(saved::RuleThresholds {
                rule: self.names.rules[rule].clone(),
                binding: value(&binding.unwrap_or_default()),
                thresholds: self.thresholds(thresholds, subscriber),
            })
        });
        saved::Subscriptions { watches: watches.collect(), rule_thresholds: rules.collect() }
    }

    /// `None` if what it watched for has ended.
    fn watcher(
        &self,
        watcher: Watcher,
        pursuits: &Positions<PursuitKey>,
        periods: &Positions<PeriodKey>,
    ) -> Option<saved::Watcher> {
        let pursuit = |key| Some(pursuits.get_index_of(&key)? as u32);
        Some(match watcher {
            Watcher::Door(door) => saved::Watcher::Door(door),
            Watcher::Conditions(key) => saved::Watcher::Conditions(self.occurrence_of(key)?),
            Watcher::Understudy(key) => saved::Watcher::Understudy(self.occurrence_of(key)?),
            Watcher::Priority(key) => saved::Watcher::Priority(self.occurrence_of(key)?),
            Watcher::Guard(key, transition) => {
                saved::Watcher::Guard(self.occurrence_of(key)?, transition)
            }
            Watcher::Until(key) => saved::Watcher::Until(self.position_of(key)?),
            Watcher::Walk(key) => saved::Watcher::Walk(self.position_of(key)?),
            // A measure subscribes again when it is next read.
            Watcher::Measure(_) => return None,
            Watcher::Line(desk) => saved::Watcher::Line(desk.0),
            Watcher::Aim(key) => saved::Watcher::Aim(pursuit(key)?),
            Watcher::GoalPriority(key) => saved::Watcher::GoalPriority(pursuit(key)?),
            Watcher::Period(key) => saved::Watcher::Period(periods.get_index_of(&key)? as u32),
        })
    }

    fn channel(&self, channel: Channel) -> saved::Channel {
        let through = channel.followed().map(|(_, table)| self.names.tables[table].clone());
        let filter = channel.filter().map(|(position, ordinal)| {
            let is_entity =
                through.is_some() || names_entity(self.program, channel.topic(), position);
            let entity = u32::try_from(ordinal).ok().filter(|_| is_entity);
            (position as u32, entity.map_or(saved::Value::Int(ordinal), saved::Value::Entity))
        });
        saved::Channel {
            topic: self.topic(channel.topic()),
            filter,
            through,
            uses_thresholds: channel.uses_thresholds(),
        }
    }

    pub(super) fn topic(&self, topic: Topic) -> saved::Topic {
        let names = &self.names;
        match topic {
            Topic::Motion => saved::Topic::Motion,
            Topic::Footing => saved::Topic::Footing,
            Topic::Walls => saved::Topic::Walls,
            Topic::Conduct => saved::Topic::Conduct,
            Topic::Line => saved::Topic::Line,
            Topic::Table(id) => saved::Topic::Table(names.tables[id].clone()),
            Topic::Hears(id) => saved::Topic::Hears(names.tables[id].clone()),
            Topic::HearsOfPast(id) => saved::Topic::HearsOfPast(names.tables[id].clone()),
            Topic::HearsOfDeed(id) => saved::Topic::HearsOfDeed(names.events[id].clone()),
            Topic::Event(id) => saved::Topic::Event(names.events[id].clone()),
            Topic::Begins(id) => saved::Topic::Begins(names.events[id].clone()),
            Topic::Completes(id) => saved::Topic::Completes(names.events[id].clone()),
            Topic::Fails(id) => saved::Topic::Fails(names.events[id].clone()),
            Topic::Witnesses(id) => saved::Topic::Witnesses(names.events[id].clone()),
            Topic::Breach(id) => saved::Topic::Breach(names.norms[id].clone()),
            Topic::Breaches(id) => saved::Topic::Breaches(names.norms[id].clone()),
            Topic::Extent(id) => saved::Topic::Extent(names.types[id].clone()),
        }
    }

    fn thresholds(&self, all: &Thresholds, subscriber: Subscriber) -> Vec<saved::Threshold> {
        let thresholds = all.marks_of(subscriber).map(|mark| saved::Threshold {
            table: self.names.tables[mark.gauge.0].clone(),
            subject: mark.gauge.1.map(number),
            mark: mark.value,
            is_below: mark.is_below,
        });
        thresholds.collect()
    }
}

/// Whether an argument of a topic's signals is an entity. No watcher listens for moments.
fn names_entity(program: &Program, topic: Topic, position: usize) -> bool {
    let ty = match topic {
        Topic::Table(id) => program.tables[id].keys.get(position).copied(),
        Topic::Event(id) => program.events[id].roles.get(position).map(|role| role.ty),
        Topic::Breach(id) => {
            program.norms[id].variables.variables.get(position).map(|it| it.domain.ty())
        }
        _ => None,
    };
    ty.is_none_or(|ty| matches!(ty, Type::Entity(_) | Type::Group(_) | Type::Destination))
}

pub(super) fn streams(
    (positions, owners): (&StreamPositions, &FxHashMap<Stream, EntityId>),
) -> saved::Streams {
    saved::Streams {
        draws: sorted(positions.0.iter().map(|(stream, count)| (stream.0, *count))),
        owners: sorted(owners.iter().map(|(stream, owner)| (stream.0, owner.0))),
    }
}
