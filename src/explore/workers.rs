//! Shares runs out among threads, and hands their trials on in order.

use std::collections::VecDeque;
use std::io;
use std::ops::RangeInclusive;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};

use super::trial::{Experiment, Trial};
use crate::base::stack::{ANY_DEPTH, with_room};

/// How far the threads may get ahead of a slow seed. It bounds the trials that wait in memory.
const SEEDS_AHEAD_PER_THREAD: usize = 32;

/// A combination and a seed, and where their trial is to go.
type Order = ((usize, u64), SyncSender<Trial>);

impl Experiment<'_> {
    /// Goes on until the seeds are used up, `take` says no more, or `is_stopped` is set.
    pub fn run(
        &self,
        seeds: RangeInclusive<u64>,
        threads: usize,
        is_stopped: &AtomicBool,
        mut take: impl FnMut(Trial) -> bool,
    ) -> io::Result<()> {
        let runs_of = |combination| seeds.clone().map(move |seed| (combination, seed));
        let mut runs = (0..self.sweep.combinations()).flat_map(runs_of);
        let threads = runs.clone().take(threads).count();
        let (orders, inbox) = channel::<Order>();
        let inbox = &Mutex::new(inbox);
        std::thread::scope(move |scope| {
            for _ in 0..threads {
                let work = move || with_room(ANY_DEPTH, || self.work(inbox, is_stopped));
                std::thread::Builder::new().spawn_scoped(scope, work)?;
            }
            let mut awaited = VecDeque::new();
            loop {
                for run in runs.by_ref().take(threads * SEEDS_AHEAD_PER_THREAD - awaited.len()) {
                    let (reply, trial) = sync_channel(1);
                    awaited.extend(orders.send((run, reply)).ok().map(|()| trial));
                }
                let trial = awaited.pop_front().and_then(|trial| trial.recv().ok());
                if !trial.is_some_and(&mut take) {
                    is_stopped.store(true, Ordering::Relaxed);
                    return Ok(());
                }
            }
        })
    }

    fn work(&self, inbox: &Mutex<Receiver<Order>>, is_stopped: &AtomicBool) {
        let is_wanted = || !is_stopped.load(Ordering::Relaxed);
        let next_order = || inbox.lock().ok()?.recv().ok();
        while let Some(((combination, seed), reply)) = next_order() {
            if let Some(trial) =
                is_wanted().then(|| self.trial(combination, seed, is_wanted)).flatten()
            {
                reply.send(trial).ok();
            }
        }
    }
}
