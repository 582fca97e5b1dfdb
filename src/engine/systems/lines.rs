//! Waiting lines: joining one, moving up, being served and leaving.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use slotmap::KeyData;

use super::motion::activities::Activity;
use crate::engine::Exec;
use crate::engine::core::threads::{ThreadKey, Wait};
use crate::engine::kernel::channels::{Channel, Channels};
use crate::engine::kernel::scheduler::Alarm;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::live::LiveKey;
use crate::engine::model::reasons::Reason;
use crate::engine::resources::deadlock::Waiter;
use crate::ir::{ActionId, Expr, Pc, TableId, Time, Topic, Type, TypeId};
use crate::space::{Counter, File};
use crate::trace::LineChange;
use crate::world::{EntityId, Frame, Outcome, Value, Whereabouts};

/// By desk. A line is listed only while somebody is in it or on the way to it.
pub(crate) type Lines = FxHashMap<EntityId, Line>;

/// The `queue` steps that are neither in a line nor on the way to it, each after its desk.
pub(crate) type Absentees = BTreeSet<(EntityId, ThreadKey)>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Line {
    /// The head comes first.
    pub members: VecDeque<ThreadKey>,
    /// The further `queue` steps of the agent at the head. They are served with it, and keep the head after it.
    pub repeats: Vec<ThreadKey>,
    pub comers: Vec<ThreadKey>,
    /// Its places, with how often the walls had changed when they were measured out.
    file: Option<(File, u64)>,
}

/// A thread's `queue` step.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub agent: EntityId,
    pub desk: EntityId,
    pub stage: Stage,
    /// The instruction after the block.
    pub join: Pc,
    /// The last destination that it reached.
    pub reached: Value,
    /// It has none once its service has begun.
    pub patience: Option<Patience>,
}

/// The limit of a `queue ... within`. Only time in the line counts.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Patience {
    /// What was left when it last joined or left the line.
    pub left: Time,
    /// While it is in the line: when it joined, and the serial number of its alarm.
    pub running: Option<(Time, u64)>,
    /// The first instruction of the `else`.
    pub otherwise: Pc,
}

impl Line {
    /// The first in the line, and the other steps of the same agent.
    pub fn heads(&self) -> impl Iterator<Item = ThreadKey> {
        self.members.front().into_iter().chain(&self.repeats).copied()
    }
}

impl Turn {
    pub fn timer(&self) -> Option<u64> {
        Some(self.patience?.running?.1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    /// It has lost its place, and has not set out again.
    Out,
    Coming,
    Waiting,
    Served,
}

impl Exec<'_> {
    pub(crate) fn queue(
        &mut self,
        key: ThreadKey,
        [who, desk]: [&Expr; 2],
        limit: Option<(&Expr, Pc)>,
        join: Pc,
    ) -> Outcome {
        let Value::Entity(agent) = self.eval(key).value(who)? else {
            return self.fail_for_none(key, who);
        };
        let Value::Entity(desk) = self.eval(key).value(desk)? else {
            return self.fail_for_none(key, desk);
        };
        let mut turn =
            Turn { agent, desk, stage: Stage::Out, join, reached: Value::None, patience: None };
        if let Some((limit, otherwise)) = limit {
            let Some(left) = self.duration(key, limit)? else { return Ok(()) };
            turn.patience = Some(Patience { left, running: None, otherwise });
        }
        self.set_turn(key, Some(turn));
        self.set_wait(key, Wait::Queuing);
        self.come(key)
    }

    fn turn(&mut self, key: ThreadKey) -> Option<&mut Turn> {
        self.state.threads.get_mut(key)?.turn.as_deref_mut()
    }

    /// Begins or ends a thread's `queue` step. Meanwhile its event does not lend the agent.
    pub(crate) fn set_turn(&mut self, key: ThreadKey, turn: Option<Turn>) {
        self.step_out(key);
        if let Some(&mut Turn { desk, .. }) = self.turn(key) {
            self.state.absentees.remove(&(desk, key));
        }
        if let Some(Turn { desk, stage: Stage::Out, .. }) = turn {
            self.state.absentees.insert((desk, key));
        }
        let (agent, thread) = (turn.as_ref().map(|turn| turn.agent), &mut self.state.threads[key]);
        let before = std::mem::replace(&mut thread.turn, turn.map(Box::new)).map(|turn| turn.agent);
        if let Some(agent) = before {
            self.state.holds[agent].turns.retain(|other| *other != key);
        }
        agent.into_iter().for_each(|agent| self.state.holds[agent].turns.push(key));
        let Some(live) = thread.owner().and_then(|owner| self.state.lives.get_mut(owner)) else {
            return;
        };
        let in_line = &mut live.extras_mut().in_line;
        if let Some(position) = in_line.iter().position(|other| Some(*other) == before) {
            in_line.remove(position);
        }
        in_line.extend(agent);
        before.into_iter().for_each(|agent| self.offer(agent));
    }

    /// Sets out for the end of the line.
    fn come(&mut self, key: ThreadKey) -> Outcome {
        let Some(&mut Turn { agent, desk, .. }) = self.turn(key) else { return Ok(()) };
        if let Some(owner) = self.state.threads[key].owner() {
            self.take_back(owner, Some(agent))?;
        }
        if self.state.threads.get(key).is_none_or(|thread| thread.is_paused) {
            return Ok(());
        }
        let Some(turn) = self.turn(key).filter(|turn| turn.stage == Stage::Out) else {
            return Ok(());
        };
        (turn.stage, turn.reached) = (Stage::Coming, Value::None);
        self.state.absentees.remove(&(desk, key));
        if self.is_being_served(agent, desk) {
            self.open_line(desk).repeats.push(key);
            return self.serve(key);
        }
        let line = self.open_line(desk);
        line.comers.push(key);
        let end = line.members.len();
        self.send_to(key, end)
    }

    pub(crate) fn is_being_served(&self, agent: EntityId, desk: EntityId) -> bool {
        let head = self.state.lines.get(&desk).and_then(|line| line.members.front());
        let turn = head.and_then(|head| self.state.threads[*head].turn.as_ref());
        turn.is_some_and(|turn| turn.agent == agent && turn.stage == Stage::Served)
    }

    /// A desk's line, which is watched from now on.
    pub(crate) fn open_line(&mut self, desk: EntityId) -> &mut Line {
        if !self.state.lines.contains_key(&desk) {
            let topics = [Topic::Line, Topic::Footing];
            let mut channels: Channels =
                topics.iter().map(|&it| Channel::about(it, desk)).collect();
            channels.extend(self.state.walls.has_doors().then_some(Channel::all(Topic::Walls)));
            self.watch(Watcher::Line(desk), channels);
        }
        self.state.lines.entry(desk).or_default()
    }

    /// Takes a `queue` step up again after a pause.
    pub(crate) fn resume_turn(&mut self, key: ThreadKey) -> Outcome {
        match self.turn(key).map(|turn| (turn.stage, turn.desk)) {
            Some((Stage::Out, _)) => self.come(key),
            Some((Stage::Coming | Stage::Waiting, desk)) => self.review_line(desk),
            _ => Ok(()),
        }
    }

    /// The line, its desk or a wall has changed, so everybody makes for the place that is now theirs.
    pub(crate) fn review_line(&mut self, desk: EntityId) -> Outcome {
        let Some(line) = self.state.lines.get(&desk) else { return Ok(()) };
        let is_on_map = self.world.whereabouts(desk).point().is_some();
        // Off the map there is no moving up, and only the head has anything to do.
        let members =
            line.members.iter().copied().zip(0..).take(if is_on_map { usize::MAX } else { 1 });
        let comers = line.comers.iter().filter(|_| is_on_map).map(|&key| (key, line.members.len()));
        let all: Vec<(ThreadKey, usize)> = members.chain(comers).collect();
        all.into_iter().try_for_each(|(key, number)| self.send_to(key, number))
    }

    fn send_to(&mut self, key: ThreadKey, number: usize) -> Outcome {
        let thread = self.state.threads.get(key).filter(|thread| !thread.is_paused);
        let turn = thread.and_then(|thread| thread.turn.as_deref());
        let Some(&Turn { agent, desk, stage: Stage::Coming | Stage::Waiting, .. }) = turn else {
            return Ok(());
        };
        let (destination, now) = (self.place_in_line(desk, agent, number), self.world.now());
        if let Some(activity) = self.activity(key) {
            if !destination.is_none() && activity.frame[1] != destination {
                (activity.frame[1], activity.walk.next) = (destination, Some(now));
                self.set_activity_alarm(key);
            }
            return Ok(());
        }
        let is_there =
            destination.is_none() || self.turn(key).is_some_and(|it| it.reached == destination);
        let Some(action) = self.way_of_walking(agent).filter(|_| !is_there) else {
            return self.stand_in_line(key);
        };
        let frame = Frame::from_iter([agent.into(), destination]);
        self.start_activity(key, Activity::in_line(action, frame))
    }

    /// Where somebody goes to stand. At a desk that is nowhere, that is `none`.
    fn place_in_line(&mut self, desk: EntityId, agent: EntityId, number: usize) -> Value {
        let (world, walls) = (&*self.world, self.state.walls.changes);
        let at = match world.whereabouts(desk) {
            Whereabouts::At(at) => at,
            _ if self.program.is_a(world.entities()[desk].ty, TypeId::PLACE) => return desk.into(),
            elsewhere => return elsewhere.value(),
        };
        let Some(line) = self.state.lines.get_mut(&desk) else { return Value::None };

        let facing = world.facing(desk, world.stamp());
        let is_current = |(file, then): &(File, u64)| {
            (file.counter.at, file.counter.facing, *then) == (at, facing, walls)
        };
        let (file, _) = line.file.take().filter(is_current).unwrap_or_else(|| {
            let radius = world.measure(agent, TableId::RADIUS, world.stamp());
            let reach = world.arms_length(agent, desk);
            (File::new(Counter { at, facing, reach, radius }, world.floor()), walls)
        });
        line.file.insert((file, walls)).0.place(number, world.floor()).into()
    }

    /// Its `walk` or, failing that, its first action that only takes a destination and moves there.
    fn way_of_walking(&self, agent: EntityId) -> Option<ActionId> {
        let (program, ty) = (self.program, self.world.entities()[agent].ty);
        let moving = program.actions.entries().filter(|(_, action)| {
            action.moves.is_some()
                && matches!(action.params[..], [Type::Destination | Type::Point])
                && program.is_a(ty, action.by)
        });
        let (id, _) = moving.min_by_key(|(_, action)| action.name != "walk")?;
        program.actions[program.action_for(id, ty)].moves.as_ref().and(Some(id))
    }

    /// A walk to the line or along it has ended.
    pub(crate) fn reach_place(&mut self, key: ThreadKey) -> Outcome {
        let destination = self.activity(key).map(|activity| activity.frame[1].clone());
        self.leave_activity(key);
        self.set_wait(key, Wait::Queuing);
        let Some(turn) = self.turn(key) else { return Ok(()) };
        turn.reached = destination.unwrap_or_default();
        let (agent, desk) = (turn.agent, turn.desk);
        let Some(line) = self.state.lines.get(&desk) else { return Ok(()) };
        // Somebody else may have taken the place in this same instant.
        let number = match &line.file {
            Some(_) => line.members.iter().position(|member| *member == key),
            None => return self.stand_in_line(key),
        };
        let number = number.unwrap_or(line.members.len());
        if let Some((file, _)) = &line.file {
            self.world.face(agent, file.facing(number));
            self.signal_track(agent, self.state.threads[key].cause);
        }
        self.send_to(key, number)
    }

    /// It is where it belongs: a newcomer joins the line, and the head is served.
    fn stand_in_line(&mut self, key: ThreadKey) -> Outcome {
        let Some(turn) = self.turn(key) else { return Ok(()) };
        let (desk, is_new) =
            (turn.desk, std::mem::replace(&mut turn.stage, Stage::Waiting) == Stage::Coming);
        let Some(line) = self.state.lines.get_mut(&desk) else { return Ok(()) };
        if is_new {
            remove_from(&mut line.comers, key);
            line.members.push_back(key);
        }
        let is_head = line.members.front() == Some(&key);
        if is_new {
            self.note_length(key, LineChange::Joins);
        }
        if is_head {
            return self.serve(key);
        }
        if is_new {
            self.start_patience(key);
            self.state.new_waits.push_back(Waiter::InLine(key));
        }
        Ok(())
    }

    fn start_patience(&mut self, key: ThreadKey) {
        let Some(patience) = self.turn(key).and_then(|turn| turn.patience) else { return };
        let running =
            Some((self.world.now(), self.set_alarm(self.after(patience.left), Alarm::Line(key))));
        self.turn(key)
            .into_iter()
            .for_each(|turn| turn.patience = Some(Patience { running, ..patience }));
    }

    /// The agent has stood in the line for as long as it will.
    pub(crate) fn give_up_turn(&mut self, key: ThreadKey) -> Outcome {
        let Some(patience) = self.turn(key).and_then(|turn| turn.patience) else { return Ok(()) };
        self.trace_fallback(key, &Reason::OutOfTime);
        self.state.threads[key].pc = patience.otherwise;
        self.release(key, &Reason::OutOfTime)
    }

    fn serve(&mut self, key: ThreadKey) -> Outcome {
        let Some(turn) = self.turn(key) else { return Ok(()) };
        (turn.stage, turn.patience) = (Stage::Served, None);
        let join = turn.join;
        self.set_wait(key, Wait::Joining(1));
        let thread = &mut self.state.threads[key];
        if thread.children.is_empty() {
            let body = std::mem::replace(&mut thread.pc, join);
            self.start_branch(key, body);
            return Ok(());
        }
        // Its block was interrupted, and goes on from where it stopped.
        thread.owner().map_or(Ok(()), |owner| self.unpause(owner))
    }

    /// Gives up a thread's place, or its way to one.
    fn step_out(&mut self, key: ThreadKey) {
        let now = self.world.now();
        let Some(turn) = self.turn(key) else { return };
        if let Some(patience) = &mut turn.patience
            && let Some((since, _)) = patience.running.take()
        {
            patience.left -= now - since;
        }
        let (desk, stage) = (turn.desk, std::mem::replace(&mut turn.stage, Stage::Out));
        let Some(line) = self.state.lines.get_mut(&desk).filter(|_| stage != Stage::Out) else {
            return;
        };
        if stage == Stage::Served && !line.repeats.is_empty() {
            // The agent keeps the head for its other steps.
            if line.members.front() == Some(&key) {
                line.members[0] = line.repeats.remove(0);
            }
            return remove_from(&mut line.repeats, key);
        }
        if stage == Stage::Coming {
            remove_from(&mut line.comers, key);
        } else if let Some(position) = line.members.iter().position(|member| *member == key) {
            line.members.remove(position);
        }
        let is_deserted = line.members.is_empty() && line.comers.is_empty();
        if stage != Stage::Coming {
            self.note_length(key, LineChange::Leaves);
        }
        if is_deserted {
            self.state.lines.remove(&desk);
            self.state.subscriptions.unwatch(Watcher::Line(desk));
        }
    }

    fn note_length(&mut self, key: ThreadKey, change: LineChange) {
        let Some(&mut Turn { agent, desk, .. }) = self.turn(key) else { return };
        let count = self.state.lines.get(&desk).map_or(0, |line| line.members.len() as u32);
        let author = self.author(key);
        self.world.set_line_length(desk, count, author.cause);
        self.trace_line([agent, desk], change, count, author);
        self.signal(Topic::Line, &[desk.into()], author.cause);
    }

    /// Suspension costs an occurrence its places. Its threads have been paused.
    pub(crate) fn lose_places(&mut self, owner: LiveKey) {
        if !self.state.lives[owner].extras().in_line.is_empty() {
            self.threads_of(owner).into_iter().for_each(|thread| self.lose_place(thread));
        }
    }

    fn lose_place(&mut self, key: ThreadKey) {
        if let Some(&mut Turn { desk, .. }) = self.turn(key) {
            self.step_out(key);
            self.state.absentees.insert((desk, key));
            self.set_wait(key, Wait::Queuing);
        }
    }

    /// Hands a paused thread's `queue` step to a new agent or desk. With either of them gone, it is skipped.
    pub(crate) fn pass_turn_on(
        &mut self,
        key: ThreadKey,
        successor: impl Fn(EntityId) -> Option<EntityId>,
    ) -> Outcome {
        let Some(turn) = self.turn(key).cloned() else { return Ok(()) };
        let Some((agent, desk)) = successor(turn.agent).zip(successor(turn.desk)) else {
            self.state.threads[key].pc = turn.join;
            return self.release(key, &Reason::Skipped);
        };
        if (agent, desk) != (turn.agent, turn.desk) {
            self.lose_place(key);
            let patience = self.turn(key).and_then(|turn| turn.patience);
            self.set_turn(key, Some(Turn { agent, desk, stage: Stage::Out, patience, ..turn }));
        }
        Ok(())
    }

    /// Whether a thread is in the block of a `queue` whose agent has to get back to the head first.
    pub(crate) fn awaits_turn(&self, key: ThreadKey) -> bool {
        let parent = |key: &ThreadKey| self.state.threads.get(*key)?.parent;
        let mut above = std::iter::successors(parent(&key), parent);
        above.any(|key| {
            self.state.threads[key].turn.as_ref().is_some_and(|it| it.stage != Stage::Served)
        })
    }

    /// Fails the `queue` steps at, or of, an entity that has been removed. A block that has begun goes on
    /// without its agent, and without a desk that its own event has removed.
    pub(crate) fn clear_lines_of(&mut self, entity: EntityId, remover: Option<LiveKey>) -> Outcome {
        let line = self.state.lines.get(&entity);
        let mut steps: Vec<ThreadKey> = line
            .iter()
            .flat_map(|line| line.members.iter().chain(&line.repeats).chain(&line.comers))
            .copied()
            .collect();
        steps.extend(&self.state.holds[entity].turns);
        let from_desk = self.state.absentees.range((entity, KeyData::from_ffi(0).into())..);
        steps.extend(from_desk.take_while(|(desk, _)| *desk == entity).map(|(_, key)| key));
        for key in steps {
            let Some(turn) = self.turn(key).filter(|it| it.agent == entity || it.desk == entity)
            else {
                continue;
            };
            let (is_served, is_desk) = (turn.stage == Stage::Served, turn.desk == entity);
            let owner = self.state.threads[key].owner();
            let is_own_doing =
                remover.zip(owner).is_some_and(|(remover, owner)| self.is_inside(remover, owner));
            if is_served && (!is_desk || is_own_doing) {
                self.set_turn(key, None);
            } else {
                self.release(key, &Reason::Removed(entity))?;
                self.fail_step(key, Reason::Removed(entity))?;
            }
        }
        Ok(())
    }
}

/// The one that is sought has most often come last.
fn remove_from(comers: &mut Vec<ThreadKey>, key: ThreadKey) {
    if let Some(position) = comers.iter().rposition(|comer| *comer == key) {
        comers.remove(position);
    }
}
