//! How an occurrence begins, is suspended, resumes and ends.

use super::Exec;
use super::holds::Claim;
use super::live::{Asker, Clock, Live, LiveKey, viewer};
use super::reasons::Reason;
use super::signals::Watcher;
use super::threads::{Source, Thread, Wait};
use crate::ir::{RoleKind, Topic};
use crate::world::{Cause, EntityId, Frame, Outcome, Status};

impl Exec<'_> {
    /// The cast can be had. If the conditions hold too, it begins or resumes.
    pub(super) fn go_ahead(&mut self, key: LiveKey, roles: Frame, is_short: bool) -> Outcome {
        let (event, claim) = (self.event_of(key), self.claim(key));
        let is_new = self.status(key) == Some(Status::Waiting);
        let Some(grounds) = self.judge_admission(key, &roles)? else { return Ok(()) };
        self.lengthen_chain(&event.name, event.span)?;
        self.state.lives[key].chain = self.chain_here();
        self.unblock(key)?;
        if is_short {
            self.trace_absences(key, &roles);
        }
        if is_new {
            self.begin(key, claim, roles, grounds)?;
        } else {
            self.resume(key, claim, roles)?;
        }
        self.follow_parent(key)
    }

    /// One that lost an agent to it may have made up for that with an agent of its parent.
    fn follow_parent(&mut self, key: LiveKey) -> Outcome {
        let Some(live) = self.state.lives.get(key) else { return Ok(()) };
        let is_alone = live.parent.is_some_and(|it| self.status(it) == Some(Status::Suspended));
        if is_alone && live.timers[Clock::Notice as usize] == 0 {
            self.take_notice(key)?;
        }
        Ok(())
    }

    fn begin(&mut self, key: LiveKey, claim: Claim, roles: Frame, grounds: Vec<Cause>) -> Outcome {
        let (event, id) = (self.event_of(key), self.state.lives[key].id);
        self.unbook(key);
        self.state.lives[key].open = 0;
        if self.set_roles(key, &roles) {
            self.watch_priority(key)?;
        }
        if !grounds.is_empty() {
            let cause = self
                .world
                .relays
                .join(grounds.into_iter().chain([self.world.occurrences[id].cause]));
            self.world.occurrences.set_cause(id, cause);
        }
        if event.roles.iter().any(|role| role.kind == RoleKind::Exclusive) {
            self.hold(key, &self.things_of(key));
        }
        if !self.take_the_stage(key, claim)? {
            return Ok(());
        }
        self.trace_stage(key, "begin", None);
        self.announce(key, Some(Topic::Begins));
        if !event.rulings.is_empty() {
            self.breach_bans(key, &roles)?;
        }
        let (viewer, dice) = (viewer(event, &roles), self.dice_for(event, &roles));
        if viewer.is_none() {
            self.note_stream(dice, &roles[..event.roles.len()]);
        }
        let body = Thread {
            frame: roles,
            viewer,
            dice,
            cause: Cause::Occurrence(id),
            ..Thread::new(Source::Body(key), event.script)
        };
        self.state.lives[key].thread = Some(self.start_thread(body));
        if event.polling.is_some() {
            self.start_polling(key)?;
        }
        self.show_itself(key)
    }

    /// Takes the agents, and marks the occurrence as running. Says whether it is still there.
    fn take_the_stage(&mut self, key: LiveKey, claim: Claim) -> Outcome<bool> {
        let agents = self.agents_of(key);
        self.hold(key, &agents);
        if !self.state.lives[key].is_lending {
            self.seize(key, claim, &agents)?;
        }
        let Some(live) = self.state.lives.get_mut(key) else { return Ok(false) };
        live.hindrance = None;
        self.set_status(key, Status::Running);
        self.note_loans(key, &claim, &agents);
        Ok(true)
    }

    fn set_status(&mut self, key: LiveKey, status: Status) {
        self.tick();
        self.world.occurrences.set_status(self.state.lives[key].id, status, self.world.stamp);
    }

    /// Starts all that goes with running: whenever an occurrence begins, resumes or changes its cast.
    pub(super) fn show_itself(&mut self, key: LiveKey) -> Outcome {
        let Some(event) = self.state.lives.get(key).map(|live| &self.program.events[live.event])
        else {
            return Ok(());
        };
        if !event.promotes.is_empty() || !event.during.is_empty() {
            self.promote_and_lay(key)?;
        }
        self.watch_conditions(key)?;
        self.open_to_witnesses(key)
    }

    fn promote_and_lay(&mut self, key: LiveKey) -> Outcome {
        let (event, Some(author)) = (self.event_of(key), self.author_of(key)) else {
            return Ok(());
        };
        for &role in &event.promotes {
            for agent in self.roles(key)[role].entities() {
                self.world.principals.entry(agent).or_insert(self.world.stamp);
                self.signal(Topic::Conduct, &[agent.into()], author.cause);
            }
        }
        if !event.during.is_empty() {
            let (mut roles, mut updates) = (self.roles(key), Vec::new());
            self.eval_clause(event, &mut roles).updates(&event.during, &mut updates)?;
            self.tick();
            for update in &updates {
                let layer = self.lay(update, author)?;
                self.state.lives[key].layers.extend(layer);
            }
        }
        Ok(())
    }

    pub(super) fn lift_layers(&mut self, key: LiveKey) -> Outcome {
        if self.state.lives.get(key).is_none_or(|live| live.layers.is_empty()) {
            return Ok(());
        }
        let Some(author) = self.author_of(key) else { return Ok(()) };
        std::mem::take(&mut self.state.lives[key].layers)
            .into_iter()
            .rev()
            .try_for_each(|layer| self.lift(layer, author))
    }

    fn resume(&mut self, key: LiveKey, claim: Claim, roles: Frame) -> Outcome {
        self.change_cast(key, roles)?;
        let Some(live) = self.state.lives.get_mut(key) else { return Ok(()) };
        live.is_lending = live.keepers == 0;
        if !self.take_the_stage(key, claim)? {
            return Ok(());
        }
        self.trace_stage(key, "resume", None);
        self.announce(key, None);
        for child in self.state.lives[key].children.clone() {
            self.state.lives[child].timers[Clock::Notice as usize] = 0;
        }
        self.show_itself(key)?;
        if self.state.lives[key].marking.is_some() {
            self.state.nets.prompt(key);
        }
        self.carry_on(key)
    }

    /// `absent` is the protagonist that was taken, if that is the reason.
    pub(super) fn suspend(
        &mut self,
        key: LiveKey,
        reason: Reason,
        absent: Option<EntityId>,
    ) -> Outcome {
        if self.status(key) != Some(Status::Running) {
            return Ok(());
        }
        self.set_status(key, Status::Suspended);
        self.trace_stage(key, "suspend", Some(&reason));
        self.state.lives[key].hindrance = Some(reason);
        self.announce(key, None);
        self.interrupt(key)?;
        self.lose_places(key);
        self.lift_layers(key)?;
        self.close_to_witnesses(key);
        self.let_go(key, &self.agents_of(key));
        let notice = if absent.is_some() {
            self.length_of(key, self.event_of(key).notice.as_ref())?
        } else {
            None
        };
        let id = self.state.lives[key].id;
        for child in self.state.lives[key].children.clone() {
            let has_part = |agent| {
                self.world.occurrences.has_part(self.state.lives[child].id, agent, self.world.stamp)
            };
            match notice.filter(|notice| *notice > 0 && !absent.is_some_and(has_part)) {
                Some(notice) => self.set_clock(child, Clock::Notice, self.after(notice)),
                None => self.suspend(child, Reason::ParentSuspended(id), absent)?,
            }
        }
        self.state.lives[key].is_candidate = false;
        self.nominate(key);
        Ok(())
    }

    pub(super) fn take_notice(&mut self, key: LiveKey) -> Outcome {
        let Some(parent) = self.state.lives[key].parent else { return Ok(()) };
        self.suspend(key, Reason::ParentSuspended(self.state.lives[parent].id), None)
    }

    /// Its steps are done, so its effects land, unless it rested on a false belief.
    pub(super) fn finish(&mut self, key: LiveKey) -> Outcome {
        if let Some(reason) = self.face_reality(key)? {
            return self.fail(key, reason);
        }
        let (event, Some(author)) = (self.event_of(key), self.author_of(key)) else {
            return Ok(());
        };
        self.tick();
        self.lift_layers(key)?;
        if !event.effects.is_empty() {
            let (mut roles, mut updates) =
                (self.roles(key), Vec::with_capacity(event.effects.len()));
            self.eval_clause(event, &mut roles).updates(&event.effects, &mut updates)?;
            self.land_here(&mut updates, author)?;
        }
        // It is done at the stamp of its effects, so that whoever saw the one saw the other.
        self.world.occurrences.set_status(self.state.lives[key].id, Status::Done, self.world.stamp);
        self.trace_stage(key, "done", None);
        self.announce(key, Some(Topic::Completes));
        match self.clear_away(key) {
            Asker::Step(thread) => self.release(thread, &Reason::Cancelled),
            Asker::Duty(duty) => self.end_duty(duty, true),
            Asker::Plan(pursuit) => self.end_step(pursuit, key, true),
            Asker::Nobody => Ok(()),
        }
    }

    pub(super) fn fail(&mut self, key: LiveKey, reason: Reason) -> Outcome {
        let Some(id) = self.state.lives.get(key).map(|live| live.id) else { return Ok(()) };
        self.set_status(key, Status::Failed);
        self.trace_stage(key, "fail", Some(&reason));
        self.announce(key, Some(Topic::Fails));
        let live = &self.state.lives[key];
        let is_uncast = live.or_similar && live.open != 0 && !matches!(reason, Reason::Cancelled);
        let priority = (!live.has_own_priority).then_some(live.priority);
        self.state.failures.insert(id, reason);
        self.stop_returning(key)?;
        self.stop_repair(key, Reason::ParentFailed(id))?;
        self.close_net(key, &Reason::ParentFailed(id))?;
        if is_uncast {
            self.start_similar(id, priority)?;
        }
        if let Some(thread) = self.state.lives[key].thread {
            self.kill_thread(thread, &Reason::ParentFailed(id))?;
        }
        self.lift_layers(key)?;
        match self.clear_away(key) {
            Asker::Step(thread) => {
                self.set_wait(thread, Wait::Ready);
                self.fail_step(thread, Reason::StepFailed(id))
            }
            Asker::Duty(duty) => self.end_duty(duty, false),
            Asker::Plan(pursuit) => self.end_step(pursuit, key, false),
            Asker::Nobody => Ok(()),
        }
    }

    /// Fails a sub-event that nobody awaits any more.
    pub(super) fn abandon(&mut self, key: LiveKey, reason: Reason) -> Outcome {
        self.state.lives.get_mut(key).into_iter().for_each(|live| live.asker = Asker::Nobody);
        self.fail(key, reason)
    }

    fn clear_away(&mut self, key: LiveKey) -> Asker {
        let event = self.event_of(key);
        if !event.requirements.is_empty() || self.state.lives[key].open != 0 {
            self.state.signals.unwatch(Watcher::Conditions(key));
        }
        if event.priority.is_some() {
            self.state.signals.unwatch(Watcher::Priority(key));
        }
        self.unpark(key);
        self.unbook(key);
        self.close_to_witnesses(key);
        self.let_go(key, &self.cast_of(key));
        let Some(Live { parent, asker, .. }) = self.state.lives.remove(key) else {
            return Asker::Nobody;
        };
        if let Some(parent) = parent.and_then(|parent| self.state.lives.get_mut(parent))
            && let Some(position) = parent.children.iter().position(|child| *child == key)
        {
            parent.children.remove(position);
        }
        asker
    }
}
