//! The watchers that subscribe to each channel.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::channels::Channel;
use super::subscriptions::{Rechecks, Watcher};

#[derive(Clone, Default)]
pub(crate) struct ChannelListeners(FxHashMap<Channel, Subscribers>);

/// Watchers by ascending serial number. A removed watcher leaves a tombstone, until half of the entries are such.
#[derive(Clone, Default)]
struct Subscribers {
    watchers: SmallVec<[(u64, Option<Watcher>); 2]>,
    struck_out: usize,
}

impl ChannelListeners {
    pub fn add(&mut self, channel: Channel, serial: u64, watcher: Watcher) {
        let watchers = &mut self.0.entry(channel).or_default().watchers;
        match watchers.last() {
            Some(last) if last.0 > serial => {
                let position = watchers.partition_point(|entry| entry.0 < serial);
                watchers.insert(position, (serial, Some(watcher)));
            }
            _ => watchers.push((serial, Some(watcher))),
        }
    }

    pub fn remove(&mut self, channel: Channel, serial: u64) {
        let Some(subscribers) = self.0.get_mut(&channel) else { return };
        let Ok(position) = subscribers.watchers.binary_search_by_key(&serial, |entry| entry.0)
        else {
            return;
        };
        subscribers.watchers[position].1 = None;
        subscribers.struck_out += 1;
        if subscribers.struck_out == subscribers.watchers.len() {
            self.0.remove(&channel);
        } else if subscribers.struck_out * 2 >= subscribers.watchers.len() {
            subscribers.watchers.retain(|entry| entry.1.is_some());
            subscribers.struck_out = 0;
        }
    }

    pub fn add_watchers(&self, channel: Channel, found: &mut Rechecks) {
        let Some(subscribers) = self.0.get(&channel) else { return };
        for &(serial, watcher) in &subscribers.watchers {
            if let Some(watcher) = watcher {
                found.push((serial, watcher));
            }
        }
    }
}
