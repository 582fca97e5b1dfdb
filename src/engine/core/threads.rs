//! Threads: each is a place in a script, with its variables and what it is waiting for.

use serde::{Deserialize, Serialize};

use crate::engine::Exec;
use crate::engine::kernel::channels::Channels;
use crate::engine::kernel::limits::InstantCount;
use crate::engine::kernel::scheduler::Alarm;
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::live::LiveKey;
use crate::engine::model::reasons::Reason;
use crate::engine::systems::motion::activities::Activity;
use crate::ir::{ConditionId, Instruction, NormId, Pc, RuleId, ScriptId, Time};
use crate::source::Span;
use crate::world::{Author, Cause, EntityId, Eval, Frame, Outcome, Randomness, Stream};

slotmap::new_key_type! { pub(crate) struct ThreadKey; }

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Thread {
    pub source: Source,
    /// With none, it has no steps.
    pub script: Option<ScriptId>,
    /// The next instruction. While the thread waits, that is the one after the step that it is in.
    pub pc: Pc,
    pub frame: Frame,
    pub wait: Wait,
    /// While it is in a `queue` step, block included.
    pub turn: Option<Box<crate::engine::systems::lines::Turn>>,
    pub is_paused: bool,
    pub timer: u64,
    pub parent: Option<ThreadKey>,
    /// It may list some that have ended.
    pub children: Vec<ThreadKey>,
    /// Whose beliefs its expressions read.
    pub viewer: Option<EntityId>,
    pub cause: Cause,
    pub stream: Stream,
    pub chain: InstantCount,
    pub turns: InstantCount,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Source {
    Body(LiveKey),
    Task(LiveKey, crate::engine::systems::nets::Task),
    /// An agent's way back to where an event was interrupted.
    Return(LiveKey),
    Rule(RuleId),
    Breach(NormId),
    /// A test, a prompt or a world block.
    Outside(Span),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Wait {
    Ready,
    /// It wakes at this time or, while it is paused, has this long left.
    Sleeping(Time),
    Until(ConditionId),
    Acting(Box<Activity>),
    Awaiting(LiveKey),
    /// This player has to answer.
    Choosing(EntityId),
    Achieving(crate::engine::systems::plans::pursuits::PursuitKey),
    /// It stands in a line.
    Queuing,
    /// This many branches are left.
    Joining(usize),
    Trying {
        otherwise: Pc,
    },
    Within {
        otherwise: Pc,
    },
}

impl Thread {
    pub fn new(source: Source, script: Option<ScriptId>) -> Thread {
        Thread {
            source,
            script,
            pc: 0,
            frame: Frame::new(),
            wait: Wait::Ready,
            turn: None,
            is_paused: false,
            timer: 0,
            parent: None,
            children: Vec::new(),
            viewer: None,
            cause: Cause::Given,
            stream: Stream::default(),
            chain: InstantCount::default(),
            turns: InstantCount::default(),
        }
    }

    pub fn owner(&self) -> Option<LiveKey> {
        match self.source {
            Source::Body(key) | Source::Task(key, _) | Source::Return(key) => Some(key),
            _ => None,
        }
    }
}

impl Wait {
    /// Whether its event needs its cast meanwhile, and so cannot lend it.
    fn keeps_cast(&self) -> bool {
        match self {
            Wait::Acting(activity) => !activity.is_in_line,
            _ => matches!(self, Wait::Sleeping(_) | Wait::Until(_) | Wait::Choosing(_)),
        }
    }
}

impl<'a> Exec<'a> {
    /// The thread is made where it is to lie, since it is large.
    #[inline]
    pub(crate) fn start_thread(&mut self, make: impl FnOnce() -> Thread) -> ThreadKey {
        let chain = self.chain_here();
        let key = self.state.threads.insert_with_key(|_| Thread { chain, ..make() });
        self.state.ready.push_back(key);
        key
    }

    pub(crate) fn start_branch(&mut self, parent: ThreadKey, pc: Pc) -> ThreadKey {
        let Thread { source, script, ref frame, viewer, cause, stream, .. } =
            self.state.threads[parent];
        let branch = Thread {
            pc,
            frame: frame.clone(),
            parent: Some(parent),
            viewer,
            cause,
            stream,
            ..Thread::new(source, script)
        };
        let branch = self.start_thread(|| branch);
        self.state.threads[parent].children.push(branch);
        branch
    }

    /// An evaluator for a thread's steps.
    #[inline]
    pub(crate) fn eval(&mut self, key: ThreadKey) -> Eval<'_> {
        let thread = &mut self.state.threads[key];
        let mut eval =
            Eval::new(self.program, self.world, &mut thread.frame).believed_by(thread.viewer);
        eval.randomness = Randomness::Drawn(&mut self.state.streams, thread.stream);
        eval
    }

    pub(crate) fn holds(&mut self, key: ThreadKey, condition: ConditionId) -> Outcome<bool> {
        let condition = &self.program.conditions[condition].expr;
        self.eval(key).test(condition)
    }

    pub(crate) fn author(&self, key: ThreadKey) -> Author {
        let thread = &self.state.threads[key];
        thread
            .owner()
            .and_then(|owner| self.author_of(owner))
            .unwrap_or(Author::unseen(thread.cause))
    }

    /// The step that a waiting thread is in.
    pub(crate) fn current_step(&self, thread: &Thread) -> Option<&'a Instruction> {
        self.program.scripts[thread.script?].instructions.get(thread.pc.checked_sub(1)?)
    }

    #[inline]
    pub(crate) fn set_wait(&mut self, key: ThreadKey, wait: Wait) -> Wait {
        let thread = &mut self.state.threads[key];
        let keeps = wait.keeps_cast();
        let before = std::mem::replace(&mut thread.wait, wait);
        thread.timer = 0;
        if keeps != before.keeps_cast()
            && let Some(live) = thread.owner().and_then(|owner| self.state.lives.get_mut(owner))
        {
            live.keepers = if keeps { live.keepers + 1 } else { live.keepers - 1 };
        }
        before
    }

    pub(crate) fn set_thread_alarm(&mut self, key: ThreadKey, time: Time) {
        self.state.threads[key].timer = self.set_alarm(time, Alarm::Thread(key));
    }

    /// Drops whatever a thread is waiting for, and lets it go on.
    pub(crate) fn release(&mut self, key: ThreadKey, reason: &Reason) -> Outcome {
        self.abandon_step(key, reason)?;
        self.state.ready.push_back(key);
        Ok(())
    }

    /// Lets a thread go on from a call that is done.
    pub(crate) fn end_call(&mut self, key: ThreadKey) -> Outcome {
        let thread = &mut self.state.threads[key];
        let is_all = matches!(thread.wait, Wait::Awaiting(_))
            && thread.children.is_empty()
            && thread.turn.is_none();
        if !is_all {
            return self.release(key, &Reason::Cancelled);
        }
        (thread.wait, thread.timer) = (Wait::Ready, 0);
        self.state.ready.push_back(key);
        Ok(())
    }

    fn abandon_step(&mut self, key: ThreadKey, reason: &Reason) -> Outcome {
        if self.state.threads.get(key).is_some_and(|thread| matches!(thread.wait, Wait::Acting(_)))
        {
            self.leave_activity(key);
        }
        match self.set_wait(key, Wait::Ready) {
            Wait::Awaiting(child) if self.state.lives.contains_key(child) => {
                self.abandon(child, reason.clone())?
            }
            Wait::Achieving(pursuit) => self.end_pursuit(pursuit, reason.clone())?,
            Wait::Until(_) | Wait::Acting(_) => {
                self.state.subscriptions.unwatch(Watcher::Until(key))
            }
            _ => {}
        }
        for child in std::mem::take(&mut self.state.threads[key].children) {
            self.kill_thread(child, reason)?;
        }
        if self.state.threads.get(key).is_some_and(|thread| thread.turn.is_some()) {
            self.set_turn(key, None);
        }
        Ok(())
    }

    pub(crate) fn kill_thread(&mut self, key: ThreadKey, reason: &Reason) -> Outcome {
        if self.state.threads.contains_key(key) {
            self.abandon_step(key, reason)?;
            self.state.threads.remove(key);
        }
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn end_thread(&mut self, key: ThreadKey) -> Outcome {
        let Some(thread) = self.state.threads.get(key) else { return Ok(()) };
        let (parent, source, owner) = (thread.parent, thread.source, thread.owner());
        self.state.threads.remove(key);
        match (parent, source) {
            (Some(parent), _) => match &mut self.state.threads[parent].wait {
                Wait::Joining(left @ 2..) => *left -= 1,
                _ => self.release(parent, &Reason::Cancelled)?,
            },
            (None, Source::Body(owner)) => match &self.event_of(owner).net {
                Some(net) => return self.open_net(owner, net),
                None => return self.finish(owner),
            },
            (None, Source::Task(owner, task)) => self.end_task(owner, key, task)?,
            (None, Source::Return(owner)) => self.has_returned(owner, key)?,
            (None, _) => {}
        }
        owner.map_or(Ok(()), |owner| self.review_hold(owner))
    }

    /// A failure climbs to the nearest `try`, or fails the event.
    pub(crate) fn fail_step(&mut self, mut key: ThreadKey, reason: Reason) -> Outcome {
        while let Some(parent) = self.state.threads[key].parent {
            key = parent;
            if let Wait::Trying { otherwise } = self.state.threads[key].wait {
                self.trace_fallback(key, &reason);
                self.state.threads[key].pc = otherwise;
                return self.release(key, &Reason::SiblingFailed);
            }
        }
        if let Some(owner) = self.state.threads[key].owner() {
            return self.fail(owner, reason);
        }
        self.trace_stop(key, &reason);
        self.kill_thread(key, &Reason::SiblingFailed)
    }

    pub(crate) fn ring_thread(&mut self, key: ThreadKey) -> Outcome {
        match self.state.threads[key].wait {
            Wait::Acting(_) => self.review_activity(key),
            Wait::Within { otherwise } => {
                self.trace_fallback(key, &Reason::OutOfTime);
                self.state.threads[key].pc = otherwise;
                self.release(key, &Reason::OutOfTime)
            }
            Wait::Sleeping(_) => {
                self.set_wait(key, Wait::Ready);
                self.state.ready.push_back(key);
                Ok(())
            }
            _ => self.release(key, &Reason::Cancelled),
        }
    }

    /// Starts to follow the condition that ends a thread's step.
    pub(crate) fn watch_until(&mut self, key: ThreadKey) -> Outcome {
        let Some(condition) = self.until_of(key) else { return Ok(()) };
        let (condition, thread) = (&self.program.conditions[condition], &self.state.threads[key]);
        let mut channels = Channels::new();
        self.channels(&condition.reads, &thread.frame, &mut channels);
        self.wire([&condition.expr], thread.viewer, &mut channels);
        self.watch(Watcher::Until(key), channels);
        self.review_until(key)
    }

    fn until_of(&self, key: ThreadKey) -> Option<ConditionId> {
        match &self.state.threads.get(key).filter(|thread| !thread.is_paused)?.wait {
            Wait::Until(condition) => Some(*condition),
            Wait::Acting(activity) => activity.until,
            _ => None,
        }
    }

    pub(crate) fn review_until(&mut self, key: ThreadKey) -> Outcome {
        let Some(condition) = self.until_of(key) else { return Ok(()) };
        let condition = &self.program.conditions[condition].expr;
        let levels = self.state.subscriptions.levels_for(Watcher::Until(key));
        let mut eval = self.eval(key).watching();
        eval.levels = levels;
        if eval.test(condition)? {
            return self.release(key, &Reason::Cancelled);
        }
        let (wake, levels) = (eval.wake, eval.levels);
        self.state.subscriptions.set_thresholds(Watcher::Until(key), levels);
        self.wake(Watcher::Until(key), wake);
        Ok(())
    }

    /// An occurrence's threads, each before its branches.
    pub(crate) fn threads_of(&self, owner: LiveKey) -> Vec<ThreadKey> {
        let mut all: Vec<ThreadKey> =
            self.state.lives.get(owner).and_then(|live| live.thread).into_iter().collect();
        let marking = self.state.lives.get(owner).and_then(|live| live.extras().marking.as_ref());
        all.extend(marking.into_iter().flat_map(|marking| &marking.tasks));
        let mut next = 0;
        while let Some(thread) = all.get(next) {
            let children =
                self.state.threads.get(*thread).map_or(&[][..], |thread| &thread.children);
            all.extend(children);
            next += 1;
        }
        all.retain(|key| self.state.threads.contains_key(*key));
        all
    }

    /// The clock of a `within` goes on.
    pub(crate) fn pause_thread(&mut self, key: ThreadKey) {
        let thread = &mut self.state.threads[key];
        if std::mem::replace(&mut thread.is_paused, true) {
            return;
        }
        if let Wait::Sleeping(time) = &mut thread.wait {
            (*time, thread.timer) = (*time - self.world.now(), 0);
        }
        self.leave_activity(key);
    }

    pub(crate) fn unpause_thread(&mut self, key: ThreadKey) -> Outcome {
        if self.awaits_turn(key) {
            return Ok(());
        }
        let Some(thread) = self.state.threads.get_mut(key).filter(|thread| thread.is_paused) else {
            return Ok(());
        };
        thread.is_paused = false;
        match &mut thread.wait {
            Wait::Ready => self.state.ready.push_back(key),
            Wait::Sleeping(time) => {
                *time = time.saturating_add(self.world.now());
                let time = *time;
                self.set_thread_alarm(key, time);
            }
            Wait::Acting(_) => self.enter_activity(key)?,
            &mut Wait::Achieving(pursuit) => self.hear_news(pursuit),
            _ => {}
        }
        self.resume_turn(key)?;
        self.watch_until(key)
    }
}
