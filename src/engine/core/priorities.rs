//! Keeps an occurrence's priority up to date.

use super::Core;
use super::hooks::Hooks;
use crate::base::stack::with_room;
use crate::engine::kernel::channels::Channels;
use crate::engine::kernel::keys::LiveKey;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::rank::Priority;
use crate::ir::ConditionId;
use crate::world::{Outcome, Status};

impl<S: Hooks> Core<'_, S> {
    #[inline]
    pub fn watch_priority(&mut self, key: LiveKey) -> Outcome {
        let live = &self.state.lives[key];
        match self.program.events[live.event].priority {
            Some(priority) if !live.has_fixed_priority && !live.is_ambient() => {
                self.follow_priority(key, priority)
            }
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn follow_priority(&mut self, key: LiveKey, priority: ConditionId) -> Outcome {
        let mut channels = Channels::new();
        self.channels(&self.program.conditions[priority].reads, &self.roles(key), &mut channels);
        self.watch(Watcher::Priority(key), channels);
        self.review_priority(key)
    }

    pub fn review_priority(&mut self, key: LiveKey) -> Outcome {
        let Some(event) = self.state.lives.get(key).map(|live| &self.program.events[live.event])
        else {
            return Ok(());
        };
        let (Some(priority), mut roles) = (event.priority, self.roles(key)) else { return Ok(()) };
        let priority = &self.program.conditions[priority].expr;
        let mut eval = self.eval_clause(event, &mut roles).watching();
        let (priority, wake) = (eval.value(priority)?.number().unwrap_or(1.0), eval.wake);
        self.schedule_recheck(Watcher::Priority(key), wake);
        if self.state.lives[key].own_priority.replace(priority) != Some(priority) {
            self.rerank(key);
        }
        Ok(())
    }

    /// Changes the priority that an occurrence inherits.
    pub fn set_outer_priority(&mut self, key: LiveKey, outer: Priority) {
        self.state.lives[key].outer_priority = outer;
        self.rerank(key);
    }

    /// Works an occurrence's priority out again, and then those of its sub-events and repair steps in the same family.
    fn rerank(&mut self, key: LiveKey) {
        let live = &mut self.state.lives[key];
        let priority = live.outer_priority.then(live.own_priority);
        let before = std::mem::replace(&mut live.priority, priority.clone());
        let (family, mut inner) = (live.family, live.children.clone());
        if let Some(repair) = live.extras().repair {
            inner.extend(self.systems.steps_of(repair.pursuit));
        }
        if self.records.is_some() && before.outermost() != priority.outermost() {
            self.world.log_priority(live.id, priority.outermost());
        }
        if before != priority {
            // The attempt that was scheduled under its old rank is dropped when it comes up.
            live.is_candidate = false;
            if live.status == Status::Running {
                self.wake_waiters_of_cast(key)
            } else {
                // If the occurrence stayed parked under its old rank, it could be woken ahead of those that are now
                // above it.
                let was_parked = live.parked.is_some();
                self.unpark(key);
                self.schedule_admission(key);
                if was_parked && self.state.lives[key].is_blocked {
                    self.state.kernel.subscriptions.request_recheck(Watcher::Conditions(key));
                }
            }
        }
        for child in inner {
            if self.state.lives[child].family == family {
                with_room(self.program.depth, || self.set_outer_priority(child, priority.clone()));
            }
        }
    }
}
