//! Keeps an occurrence's priority up to date.

use super::Exec;
use super::channels::Channels;
use super::live::LiveKey;
use super::signals::Watcher;
use crate::ir::ConditionId;
use crate::world::{Outcome, Status};

impl Exec<'_> {
    #[inline]
    pub(super) fn watch_priority(&mut self, key: LiveKey) -> Outcome {
        let live = &self.state.lives[key];
        let priority = self.program.events[live.event].priority.filter(|_| live.has_own_priority);
        priority.map_or(Ok(()), |priority| self.follow_priority(key, priority))
    }

    #[inline(never)]
    fn follow_priority(&mut self, key: LiveKey, priority: ConditionId) -> Outcome {
        let mut channels = Channels::new();
        self.channels(&self.program.conditions[priority].reads, &self.roles(key), &mut channels);
        self.watch(Watcher::Priority(key), channels);
        self.review_priority(key)
    }

    pub(super) fn review_priority(&mut self, key: LiveKey) -> Outcome {
        let Some(event) = self.state.lives.get(key).map(|live| &self.program.events[live.event])
        else {
            return Ok(());
        };
        let (Some(priority), mut roles) = (event.priority, self.roles(key)) else { return Ok(()) };
        let priority = &self.program.conditions[priority].expr;
        let mut eval = self.eval_clause(event, &mut roles).watching();
        let (priority, wake) = (eval.value(priority)?.number().unwrap_or(1.0), eval.wake);
        self.wake(Watcher::Priority(key), wake);
        self.set_priority(key, priority);
        Ok(())
    }

    pub(super) fn set_priority(&mut self, key: LiveKey, priority: f64) {
        let live = &mut self.state.lives[key];
        if std::mem::replace(&mut live.priority, priority) == priority {
            return;
        }
        let (family, mut children) = (live.family, live.children.clone());
        children.extend(
            live.extras()
                .repair
                .pursuit
                .into_iter()
                .flat_map(|repair| self.state.pursuits.all[repair].live_steps()),
        );
        // A nomination under the old rank is dropped when it comes up.
        live.is_candidate = false;
        if self.records.is_some() {
            let now = self.world.now();
            self.world.occurrences.details_mut(live.id).priorities.push((now, priority));
        }
        if self.status(key) == Some(Status::Running) {
            self.offer_cast(key)
        } else {
            // Under its old rank it would stop an offer short of those who are now above it.
            self.unpark(key);
            self.nominate(key)
        }
        for child in children {
            if self.state.lives[child].family == family {
                self.set_priority(child, priority);
            }
        }
    }
}
