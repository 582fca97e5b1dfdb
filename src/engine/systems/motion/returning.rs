//! The walk back to where an occurrence was interrupted, which comes before its steps go on.

use rustc_hash::FxHashMap;

use super::{activities, walking};
use crate::engine::core::hooks::Job;
use crate::engine::core::succession::Succession;
use crate::engine::kernel::keys::{LiveKey, ThreadKey};
use crate::engine::model::activity::Activity;
use crate::engine::model::reasons::Reason;
use crate::engine::model::thread::{Source, Thread, Wait};
use crate::engine::part::{Part, Size};
use crate::engine::systems::Engine;
use crate::ir::{ActionId, Id, TableId, TypeId};
use crate::world::{Cause, EntityId, Frame, Outcome, Roots, Show, Value, Whereabouts, World};

/// An agent's last finished moving action in an event.
#[derive(Clone)]
pub(crate) struct LastMove {
    pub action: ActionId,
    /// The agent, and then the arguments.
    pub frame: Frame,
    /// Where the agent was when the event was interrupted.
    pub left_at: Option<Whereabouts>,
    /// The thread that takes the agent back, while it is on its way.
    pub way_back: Option<ThreadKey>,
}

#[derive(Clone, Default)]
pub(crate) struct LastMoves(FxHashMap<LiveKey, Vec<LastMove>>);

impl LastMoves {
    pub fn of(&self, key: LiveKey) -> &[LastMove] {
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }

    /// The threads that take agents back, in no particular order.
    pub fn all_ways_back(&self) -> impl Iterator<Item = ThreadKey> {
        self.0.values().flatten().filter_map(|last| last.way_back)
    }

    pub fn restore(&mut self, key: LiveKey, moves: Vec<LastMove>) {
        self.0.insert(key, moves);
    }

    /// Hands an occurrence's last moves to those who take their agents' places.
    pub fn pass_on(&mut self, key: LiveKey, succession: &Succession) {
        if let Some(moves) = self.0.get_mut(&key) {
            moves.retain_mut(|last| succession.pass_on(&mut last.frame, None));
        }
    }

    /// Notes where an occurrence's agents are as it is interrupted.
    pub fn note_places(&mut self, key: LiveKey, world: &World) {
        for last in self.of_mut(key) {
            let here = last.frame[0].entity().map(|agent| world.whereabouts(agent));
            last.left_at = last.left_at.or(here);
        }
    }

    #[inline]
    pub fn remove(&mut self, key: LiveKey) {
        if !self.0.is_empty() {
            self.0.remove(&key);
        }
    }

    fn of_mut(&mut self, key: LiveKey) -> &mut [LastMove] {
        self.0.get_mut(&key).map_or(&mut [], Vec::as_mut_slice)
    }
}

impl Part for LastMoves {
    type Saved<'a> = &'a LastMoves;

    fn saved(&self) -> &LastMoves {
        self
    }

    /// No roots are needed, since a move whose agent or target has been removed is not made again.
    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    /// Last moves are counted with their occurrences.
    fn size(&self) -> Size {
        Size::default()
    }
}

/// Whether an agent's last move has to be made again: the agent is no longer where the move led, and the event itself
/// did not cause that.
fn has_to_return(engine: &Engine, key: LiveKey, last: &LastMove) -> bool {
    let (world, movement) = (&*engine.world, &engine.program.actions[last.action].moves);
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
    let is_own =
        |since, cause| engine.state.lives()[key].has_made(engine.world, Some((since, cause)));
    let was_moved = walker.whereabouts != left_at || !is_own(walker.since, walker.cause);
    if engine.program.is_a(world.entities()[target].ty, TypeId::PLACE) {
        let area = world.version(TableId::AREA, &[target.0.into()], world.stamp());
        let has_shifted =
            area.is_some_and(|it| it.stamp > walker.since && !is_own(it.stamp, it.author.cause));
        return (was_moved || has_shifted)
            && !world.is_within(walker.whereabouts, target, world.stamp());
    }
    let there = world.locate(target, world.stamp());
    let has_strayed = (there.since > walker.since || world.moves_after(there.anchor, world.now()))
        && !is_own(there.since, there.cause);
    let is_met = there.anchor == agent
        || walking::is_within_reach(engine, agent, target)
        || [walker.whereabouts, there.whereabouts] == [Whereabouts::Nowhere; 2];
    (was_moved || has_strayed) && !is_met
}

/// A thread's moving action has reached its destination.
pub(super) fn arrive(engine: &mut Engine, key: ThreadKey) -> Outcome {
    let thread = &engine.state.threads()[key];
    if thread.turn.is_some() {
        return engine.delegate(Job::ReachPlace(key));
    }
    if let (Source::Body(owner), Wait::Acting(activity)) = (thread.source, &thread.wait) {
        let (action, frame) = (activity.action, activity.frame.clone());
        let moves = engine.systems.last_moves.0.entry(owner).or_default();
        moves.retain(|other| other.way_back.is_some() || other.frame[0] != frame[0]);
        moves.push(LastMove { action, frame, left_at: None, way_back: None });
    }
    engine.finish_step(key);
    Ok(())
}

/// An agent that sets off again has no old place to go back to, in this event or those above it.
pub(super) fn forget_last_moves(engine: &mut Engine, key: ThreadKey, agent: EntityId) {
    let Source::Body(owner) = engine.state.threads()[key].source else { return };
    let lives = engine.state.lives();
    for key in std::iter::successors(Some(owner), |key| lives.get(*key)?.parent) {
        if let Some(moves) = engine.systems.last_moves.0.get_mut(&key) {
            moves.retain(|last| last.way_back.is_some() || last.frame[0] != Value::Entity(agent));
        }
    }
}

pub(crate) fn stop_returning(engine: &mut Engine, key: LiveKey) -> Outcome {
    if !engine.state.lives()[key].extras().is_returning {
        return Ok(());
    }
    let moves = engine.systems.last_moves.of_mut(key).iter_mut();
    let ways: Vec<ThreadKey> = moves.filter_map(|last| last.way_back.take()).collect();
    engine.set_returning(key, false);
    ways.into_iter().try_for_each(|thread| engine.kill_thread(thread, &Reason::Cancelled))
}

/// Takes up an occurrence's steps again. An agent that is no longer at its last destination goes there first.
pub(crate) fn continue_steps(engine: &mut Engine, key: LiveKey) -> Outcome {
    for position in 0..engine.systems.last_moves.of(key).len() {
        let last = engine.systems.last_moves.of(key)[position].clone();
        let Some(agent) = last.frame[0].entity().filter(|_| has_to_return(engine, key, &last))
        else {
            engine.systems.last_moves.of_mut(key)[position].left_at = None;
            continue;
        };
        let cause = Cause::Occurrence(engine.state.lives()[key].id);
        let stream = engine.world.entities()[agent].stream;
        let thread = engine.start_thread(|| Thread {
            cause,
            stream,
            viewer: Some(agent),
            ..Thread::new(Source::Return(key), None)
        });
        engine.systems.last_moves.of_mut(key)[position].way_back = Some(thread);
        engine.set_returning(key, true);
        activities::start_activity(engine, thread, Activity::new(last.action, last.frame))?;
    }
    engine.unpause(key)
}

/// The thread that took an agent back to an occurrence has ended.
pub(crate) fn end_return(engine: &mut Engine, key: LiveKey, thread: ThreadKey) -> Outcome {
    let moves = engine.systems.last_moves.of_mut(key);
    for last in moves.iter_mut().filter(|last| last.way_back == Some(thread)) {
        (last.left_at, last.way_back) = (None, None);
    }
    let is_returning = moves.iter().any(|last| last.way_back.is_some());
    engine.set_returning(key, is_returning);
    engine.unpause(key)
}
