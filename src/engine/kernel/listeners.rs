//! The watchers that subscribe to each channel.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::channels::Channel;
use super::subscriptions::Watcher;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ChannelListeners(FxHashMap<Channel, Audience>);

/// Watchers by ascending serial number. A removed watcher leaves a tombstone, until half of the entries are such.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Audience {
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
        let Some(audience) = self.0.get_mut(&channel) else { return };
        let Ok(position) = audience.watchers.binary_search_by_key(&serial, |entry| entry.0) else {
            return;
        };
        audience.watchers[position].1 = None;
        audience.struck_out += 1;
        if audience.struck_out == audience.watchers.len() {
            self.0.remove(&channel);
        } else if audience.struck_out * 2 >= audience.watchers.len() {
            audience.watchers.retain(|entry| entry.1.is_some());
            audience.struck_out = 0;
        }
    }

    pub fn on(&self, channel: Channel) -> impl Iterator<Item = (u64, Watcher)> {
        let watchers = self.0.get(&channel).into_iter().flat_map(|audience| &audience.watchers);
        watchers.filter_map(|&(serial, watcher)| Some((serial, watcher?)))
    }
}
