//! Pausing an occurrence's steps, and the walk back that comes before they go on.

use serde::{Deserialize, Serialize};

use super::activities::Activity;
use crate::engine::Exec;
use crate::engine::core::threads::{Source, Thread, ThreadKey, Wait};
use crate::engine::model::live::LiveKey;
use crate::engine::model::reasons::Reason;
use crate::ir::{ActionId, Id, TableId, TypeId};
use crate::world::{EntityId, Frame, Outcome, Status, Value, Whereabouts};

/// An agent's last finished moving action in an event.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LastMove {
    pub action: ActionId,
    /// The agent, and then the arguments.
    pub frame: Frame,
    /// Where the agent was when the event was interrupted.
    pub left_at: Option<Whereabouts>,
    /// Its way back, while it is on it.
    pub way_back: Option<ThreadKey>,
}

impl Exec<'_> {
    pub(crate) fn arrive(&mut self, key: ThreadKey) -> Outcome {
        let thread = &self.state.threads[key];
        if thread.turn.is_some() {
            return self.reach_place(key);
        }
        if let (Source::Body(owner), Wait::Acting(activity)) = (thread.source, &thread.wait) {
            let last = LastMove {
                action: activity.action,
                frame: activity.frame.clone(),
                left_at: None,
                way_back: None,
            };
            let last_moves = &mut self.state.lives[owner].extras_mut().last_moves;
            last_moves.retain(|other| other.way_back.is_some() || other.frame[0] != last.frame[0]);
            last_moves.push(last);
        }
        self.release(key, &Reason::Cancelled)
    }

    /// An agent that sets off again has no old place to go back to, in this event or those above it.
    pub(crate) fn forget_last_moves(&mut self, key: ThreadKey, agent: EntityId) {
        let mut next = if let Source::Body(owner) = self.state.threads[key].source {
            Some(owner)
        } else {
            None
        };
        while let Some(live) = next.and_then(|key| self.state.lives.get_mut(key)) {
            if let Some(extras) = &mut live.extras {
                let stays = |last: &LastMove| {
                    last.way_back.is_some() || last.frame[0] != Value::Entity(agent)
                };
                extras.last_moves.retain(stays);
            }
            next = live.parent;
        }
    }

    /// Pauses an occurrence's steps, and notes where its agents are.
    pub(crate) fn interrupt(&mut self, key: LiveKey) -> Outcome {
        self.stop_returning(key)?;
        self.threads_of(key).into_iter().for_each(|thread| self.pause_thread(thread));
        for last in self.state.lives[key].extras.iter_mut().flat_map(|it| &mut it.last_moves) {
            last.left_at =
                last.left_at.or(last.frame[0].entity().map(|agent| self.world.whereabouts(agent)));
        }
        Ok(())
    }

    pub(crate) fn stop_returning(&mut self, key: LiveKey) -> Outcome {
        let last_moves = self.state.lives[key].extras.iter_mut().flat_map(|it| &mut it.last_moves);
        let ways: Vec<ThreadKey> = last_moves.filter_map(|last| last.way_back.take()).collect();
        ways.into_iter().try_for_each(|thread| self.kill_thread(thread, &Reason::Cancelled))
    }

    pub(crate) fn is_returning(&self, key: LiveKey) -> bool {
        self.state.lives[key].extras().last_moves.iter().any(|last| last.way_back.is_some())
    }

    /// Whether an agent's last move has to be made again: it is no longer where that led, and not by the event's own doing.
    fn has_to_return(&self, key: LiveKey, last: &LastMove) -> bool {
        let (world, movement) = (&*self.world, &self.program.actions[last.action].moves);
        let (Some(agent), Some(left_at), Some(movement)) =
            (last.frame[0].entity(), last.left_at, movement)
        else {
            return false;
        };
        if !last.frame.iter().filter_map(Value::entity).all(|it| world.entities().is_present(it)) {
            return false;
        }
        let walker = world.locate(agent, world.stamp());
        let Value::Entity(target) = last.frame[movement.to.index()] else {
            return walker.whereabouts != left_at;
        };
        let is_own = |since, cause| self.is_own_doing(key, Some((since, cause)));
        let was_moved = walker.whereabouts != left_at || !is_own(walker.since, walker.cause);
        if self.program.is_a(world.entities()[target].ty, TypeId::PLACE) {
            let area = world.version(TableId::AREA, &[target.0.into()], world.stamp());
            let has_shifted = area
                .is_some_and(|it| it.stamp > walker.since && !is_own(it.stamp, it.author.cause));
            return (was_moved || has_shifted)
                && !world.is_within(walker.whereabouts, target, world.stamp());
        }
        let there = world.locate(target, world.stamp());
        let has_strayed = (there.since > walker.since
            || world.moves_after(there.anchor, world.now()))
            && !is_own(there.since, there.cause);
        let is_met = there.anchor == agent
            || self.is_within_reach(agent, target)
            || [walker.whereabouts, there.whereabouts] == [Whereabouts::Nowhere; 2];
        (was_moved || has_strayed) && !is_met
    }

    /// Takes up an occurrence's steps again. An agent that is no longer at its last destination goes there first.
    pub(crate) fn continue_steps(&mut self, key: LiveKey) -> Outcome {
        for position in 0..self.state.lives[key].extras().last_moves.len() {
            let last = self.state.lives[key].extras().last_moves[position].clone();
            let has_to_return = self.has_to_return(key, &last);
            let (live, LastMove { action, frame, .. }) = (&mut self.state.lives[key], last);
            let Some(agent) = frame[0].entity().filter(|_| has_to_return) else {
                live.extras_mut().last_moves[position].left_at = None;
                continue;
            };
            let cause = crate::world::Cause::Occurrence(live.id);
            let stream = self.world.entities()[agent].stream;
            let thread = self.start_thread(|| Thread {
                cause,
                stream,
                viewer: Some(agent),
                ..Thread::new(Source::Return(key), None)
            });
            self.state.lives[key].extras_mut().last_moves[position].way_back = Some(thread);
            self.start_activity(thread, Activity::new(action, frame))?;
        }
        self.unpause(key)
    }

    pub(crate) fn has_returned(&mut self, key: LiveKey, thread: ThreadKey) -> Outcome {
        for last in self.state.lives[key]
            .extras_mut()
            .last_moves
            .iter_mut()
            .filter(|last| last.way_back == Some(thread))
        {
            (last.left_at, last.way_back) = (None, None);
        }
        self.unpause(key)
    }

    /// The steps go on once everybody is back.
    pub(crate) fn unpause(&mut self, key: LiveKey) -> Outcome {
        if self.is_returning(key) {
            return self.review_hold(key);
        }
        self.threads_of(key).into_iter().try_for_each(|thread| self.unpause_thread(thread))?;
        for child in self.state.lives[key].children.clone() {
            if self.status(child) != Some(Status::Running) {
                self.schedule_admission(child);
            }
        }
        self.review_hold(key)
    }
}
