//! Judges an occurrence's conditions, and watches them.

use smallvec::SmallVec;

use super::Core;
use super::hooks::{Hooks, Job};
use crate::engine::casting::estimates::expected_length;
use crate::engine::casting::search::next_qualification;
use crate::engine::kernel::channels::{Channel, Channels, silence};
use crate::engine::kernel::keys::{Clock, LiveKey};
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::live::{FalseBelief, viewer};
use crate::engine::model::reasons::Reason;
use crate::engine::model::requirements::{bearing, meets};
use crate::ir::{Domain, Polling, Requirement, RequirementKind, TableId, Time, Topic};
use crate::source::{Code, Diagnostic};
use crate::world::{Cause, EntityId, Frame, Mind, Notes, Outcome, Stamp, Status, Value};

struct Verdict {
    /// The first requirement that is false.
    unmet: Option<usize>,
    wake: Option<Time>,
    grounds: Grounds,
}

type Grounds = SmallVec<[Cause; 4]>;

/// What is known of an occurrence's conditions, once they have been found to hold.
#[derive(Default)]
pub(super) struct Approval {
    /// What made them true.
    pub grounds: Grounds,
    /// When they were judged, unless they may change with no signal.
    pub steady_at: Option<Stamp>,
}

impl<S: Hooks> Core<'_, S> {
    /// Tests the requirements in the lead's beliefs. One that the occurrence has itself made false is exempt from now
    /// on.
    fn judge(&mut self, key: LiveKey, roles: &Frame) -> Outcome<Verdict> {
        let (event, id) = (self.event_of(key), self.state.lives[key].id);
        let (mut frame, mut exempt) = (roles.clone(), Vec::new());
        let mut verdict = Verdict { unmet: None, wake: None, grounds: Grounds::new() };
        let mut eval = self.reality(&mut frame).believed_by(viewer(event, roles)).watching();
        eval.levels = self.state.kernel.subscriptions.levels_for(Watcher::Conditions(key));
        for (position, requirement) in bearing(&self.state.lives[key], event, roles) {
            eval.notes = Some(Notes::default());
            let holds = meets(&mut eval, requirement)?;
            let notes = eval.notes.take().unwrap_or_default();
            if holds {
                let is_other =
                    |cause: &Cause| ![Cause::Given, Cause::Occurrence(id)].contains(cause);
                notes.causes().filter(is_other).for_each(|cause| verdict.grounds.push(cause));
            } else if self.state.lives[key].has_made(self.world, notes.latest())
                && self.has_spoilt(key, requirement, roles, viewer(event, roles))?
                && self.has_spoilt(key, requirement, roles, None)?
            {
                exempt.push(position);
            } else {
                verdict.unmet = Some(position);
                break;
            }
        }
        let levels = eval.levels;
        verdict.wake = eval.wake;
        match verdict.unmet {
            // The reason for a block quotes values, so it has to follow each change.
            Some(_) => self.state.kernel.subscriptions.drop_thresholds(Watcher::Conditions(key)),
            None => {
                self.state.kernel.subscriptions.set_thresholds(Watcher::Conditions(key), levels)
            }
        }

        if !exempt.is_empty() {
            self.state.lives[key].extras_mut().exempt.extend(exempt);
        }
        Ok(verdict)
    }

    /// Whether only an occurrence's own changes lie between now and when a requirement last held.
    fn has_spoilt(
        &self,
        key: LiveKey,
        requirement: &Requirement,
        roles: &Frame,
        believer: Option<EntityId>,
    ) -> Outcome<bool> {
        let mut at = self.world.stamp();
        loop {
            let mut frame = roles.clone();
            let mut eval = self.reality(&mut frame).believed_by(believer).at_stamp(at).noting();
            if meets(&mut eval, requirement)? {
                return Ok(true);
            }
            let latest = eval.notes.and_then(|notes| notes.latest());
            let own = latest.filter(|&(stamp, _)| {
                stamp <= at && self.state.lives[key].has_made(self.world, latest)
            });
            let Some(before) = own.and_then(|(stamp, _)| stamp.previous()) else {
                return Ok(false);
            };
            at = before;
        }
    }

    /// Says whether the conditions hold, and gives what made them true. If they do not, the occurrence is blocked.
    #[inline(never)]
    pub(super) fn judge_admission(
        &mut self,
        key: LiveKey,
        roles: &Frame,
        approval: &mut Approval,
    ) -> Outcome<bool> {
        let is_new = self.status(key) == Some(Status::Waiting);
        if !is_new && self.event_of(key).polling.is_some() {
            return Ok(true);
        }
        let verdict = self.judge(key, roles)?;
        if let Some(unmet) = verdict.unmet {
            self.face_unmet(key, unmet, roles)?;
            if is_new && self.state.lives.get(key).is_some_and(|live| live.is_blocked) {
                self.watch_candidates(key, false)?;
                self.schedule_recheck(Watcher::Conditions(key), verdict.wake);
            }
            return Ok(false);
        }
        if is_new {
            let false_belief =
                self.find_false_belief(key, roles, |kind| kind != RequirementKind::Requires)?;
            let live = &mut self.state.lives[key];
            if false_belief.is_some() || live.extras.is_some() {
                live.extras_mut().false_belief = false_belief.map(Box::new);
            }
        }
        approval.grounds = verdict.grounds;
        approval.steady_at = (verdict.wake == Some(Time::MAX)).then(|| self.world.stamp());
        Ok(true)
    }

    fn find_false_belief(
        &self,
        key: LiveKey,
        roles: &Frame,
        is_meant: impl Fn(RequirementKind) -> bool,
    ) -> Outcome<Option<FalseBelief>> {
        let event = self.event_of(key);
        for (position, requirement) in
            bearing(&self.state.lives[key], event, roles).filter(|(_, it)| is_meant(it.kind))
        {
            if meets(&mut self.reality(&mut roles.clone()), requirement)? {
                continue;
            }
            let mut frame = roles.clone();
            let mut eval = self.reality(&mut frame);
            eval.notes = Some(Notes { facts: Some(Vec::new()), ..Notes::default() });
            meets(&mut eval, requirement)?;
            let notes = eval.notes.unwrap_or_default();
            if !self.has_spoilt(key, requirement, roles, None)? {
                return Ok(Some(FalseBelief {
                    reason: Reason::untrue(
                        self.show(),
                        self.state.lives[key].event,
                        position,
                        roles,
                    ),
                    facts: notes.facts.unwrap_or_default(),
                }));
            }
        }
        Ok(None)
    }

    /// Gives the reason why the effects cannot be applied, if a requirement is really false. The lead then learns the
    /// truth.
    #[inline(never)]
    pub(super) fn check_reality(&mut self, key: LiveKey) -> Outcome<Option<Reason>> {
        let (event, roles) = (self.event_of(key), self.roles(key));
        let early = self.state.lives[key].extras.as_mut().and_then(|it| it.false_belief.take());
        let false_belief = if early.is_some() {
            early.map(|it| *it)
        } else {
            self.find_false_belief(key, &roles, |_| true)?
        };
        let Some(FalseBelief { reason, facts }) = false_belief else { return Ok(None) };
        let (Some(lead), cause) =
            (viewer(event, &roles), Cause::Occurrence(self.state.lives[key].id))
        else {
            return Ok(Some(reason));
        };
        self.world.begin_changes();
        for (table, args) in facts {
            let Some(fact) = self.world.intern_fact(table, &args) else { continue };
            let truth = match args.first() {
                Some(&Value::Entity(entity)) if table == TableId::POS => {
                    self.world.whereabouts(entity).value()
                }
                _ => self.world.present_value(fact).clone(),
            };
            if table == TableId::POS
                && let Some(holder) = self.world.intern_fact(TableId::HOLDER, &args)
            {
                let value = self.world.present_value(holder).clone();
                self.writer().inform(Mind::of(lead), holder, value, None, cause);
            }
            self.writer().inform(Mind::of(lead), fact, truth, None, cause);
        }
        Ok(Some(reason))
    }

    /// Deals with a false requirement. Agents in the replaceable roles that it reads are replaced if others meet it,
    /// and otherwise the occurrence is blocked.
    fn face_unmet(&mut self, key: LiveKey, position: usize, roles: &Frame) -> Outcome {
        let reason = Reason::unmet(self.show(), self.state.lives[key].event, position, roles);
        let replaceable = self.replaceable_in(key, position);
        if replaceable != 0 && self.replace_unfit(key, position, replaceable, &reason)? {
            return Ok(());
        }
        self.block(key, reason.clone(), roles)?;
        if replaceable != 0 && self.state.lives.contains_key(key) {
            self.await_understudy(key, replaceable, reason)?;
        }
        Ok(())
    }

    /// Blocks an occurrence on a false condition, or on a role that nobody qualifies for. With neither a repair nor
    /// patience, it fails.
    fn block(&mut self, key: LiveKey, reason: Reason, roles: &Frame) -> Outcome {
        self.delegate(Job::StartRepair(key, &reason, roles))?;
        if self.state.lives[key].extras().repair.is_none()
            && !self.try_patience(key, reason.clone())?
        {
            return Ok(());
        }
        self.state.lives[key].is_blocked = true;
        self.unpark(key);
        self.suspend(key, reason.clone(), None)?;
        self.hinder(key, reason);
        Ok(())
    }

    /// Starts an occurrence's patience, unless that is running. An occurrence with no patience fails. Says whether it
    /// is still live.
    pub fn try_patience(&mut self, key: LiveKey, reason: Reason) -> Outcome<bool> {
        if self.state.lives[key].timer(Clock::Patience) != 0 {
            return Ok(true);
        }
        match self.length_of(key, self.event_of(key).patience.as_ref())? {
            Some(patience @ 1..) => self.set_clock(key, Clock::Patience, self.after(patience)),
            _ => self.fail(key, reason)?,
        }
        Ok(self.state.lives.contains_key(key))
    }

    pub(super) fn block_uncast(&mut self, key: LiveKey, reason: Reason) -> Outcome {
        self.block(key, reason, &self.roles(key))?;
        if self.state.lives.contains_key(key) { self.watch_candidates(key, true) } else { Ok(()) }
    }

    #[inline]
    pub fn unblock(&mut self, key: LiveKey) -> Outcome {
        let live = &mut self.state.lives[key];
        live.is_blocked = false;
        if live.extras.is_none() {
            return Ok(());
        }
        live.stop_clock(Clock::Patience);
        self.delegate(Job::StopRepair(key, Reason::Needless))
    }

    /// Watches all that could let a waiting occurrence begin, or be cast.
    pub(super) fn watch_candidates(&mut self, key: LiveKey, awaits_newcomers: bool) -> Outcome {
        let (event, open) = (self.event_of(key), self.state.lives[key].open);
        if event.requirements.is_empty() && event.rulings.is_empty() && !awaits_newcomers {
            return Ok(());
        }
        let (roles, mut channels) = (self.roles(key), Channels::new());
        self.channels(&self.state.shapes[self.state.lives[key].event].reads, &roles, &mut channels);
        for (_, role) in
            event.roles.iter().enumerate().filter(|(position, _)| open & 1 << position != 0)
        {
            if let Some(Domain::Entities(ty)) = Domain::of(role.ty) {
                channels.push(Channel::all(Topic::Extent(ty)));
            }
        }
        self.watch(Watcher::Conditions(key), channels);
        if open != 0 {
            let wake = next_qualification(self.show(), event, open, roles)?;
            self.schedule_recheck(Watcher::Conditions(key), wake);
        }
        Ok(())
    }

    /// Watches the conditions of an occurrence that has begun.
    pub fn watch_conditions(&mut self, key: LiveKey) -> Outcome {
        self.watch_judged(key, None)
    }

    /// `steady_at` is from the occurrence's [`Approval`], if it has only just begun.
    pub(super) fn watch_judged(&mut self, key: LiveKey, steady_at: Option<Stamp>) -> Outcome {
        let Some(watched) = &self.state.shapes[self.state.lives[key].event].watched else {
            self.unwatch(Watcher::Conditions(key));
            return Ok(());
        };
        let (roles, mut channels) = (self.roles(key), Channels::new());
        self.channels(&watched.reads, &roles, &mut channels);
        let compared = watched.compared(viewer(self.event_of(key), &roles).is_some());
        silence(compared, &mut channels);
        // If its beginning is the only change since they were judged, the verdict stands.
        let is_judged = watched.rests_on_facts
            && compared.is_empty()
            && steady_at.map(Stamp::next) == Some(self.world.stamp());
        self.watch(Watcher::Conditions(key), channels);
        if is_judged {
            return Ok(());
        }
        let verdict = self.judge(key, &roles)?;
        self.schedule_recheck(Watcher::Conditions(key), verdict.wake);
        // Taking the occurrence's agents may have made a condition false before it was watched.
        if verdict.unmet.is_some() && self.status(key) == Some(Status::Running) {
            self.state.kernel.subscriptions.request_recheck(Watcher::Conditions(key));
        }
        Ok(())
    }

    pub fn review_conditions(&mut self, key: LiveKey) -> Outcome {
        // A repair watches the same conditions, and knows when its own last step has ended.
        let Some(live) = self.state.lives.get(key).filter(|live| !live.is_being_repaired()) else {
            return Ok(());
        };
        let (event, is_blocked, is_waiting) =
            (self.event_of(key), live.is_blocked, self.status(key) == Some(Status::Waiting));
        if is_waiting && (live.open != 0 || !is_blocked) {
            self.schedule_admission(key);
            return Ok(());
        }
        let roles = self.roles(key);
        let verdict = self.judge(key, &roles)?;
        if is_waiting || event.polling.is_none() {
            self.schedule_recheck(Watcher::Conditions(key), verdict.wake);
        }
        match verdict.unmet {
            Some(unmet) => return self.face_unmet(key, unmet, &roles),
            None if is_blocked => {
                self.unblock(key)?;
                self.schedule_admission(key);
            }
            None => {}
        }
        Ok(())
    }

    pub fn start_polling(&mut self, key: LiveKey) -> Outcome {
        let (event, mut roles) = (self.event_of(key), Frame::new());
        let Some(polling) = &event.polling else { return Ok(()) };
        roles.extend(self.roles(key));
        let (Polling::Every(value) | Polling::Times(value)) = polling;
        let Some(given @ 1..) = self.eval_clause(event, &mut roles).value(value)?.int() else {
            return Err(Diagnostic::error(
                Code::BAD_VALUE,
                value.span,
                "`check` needs a value above 0",
            ));
        };
        let period = if matches!(polling, Polling::Every(_)) {
            given
        } else {
            expected_length(self.show(), event, &roles) / given
        };
        // An event with no expected length is not polled. Its conditions are still checked when it finishes.
        if period > 0 {
            self.state.lives[key].extras_mut().poll_period = period;
            self.set_clock(key, Clock::Poll, self.after(period));
        }
        Ok(())
    }

    pub(super) fn poll(&mut self, key: LiveKey) -> Outcome {
        self.set_clock(key, Clock::Poll, self.after(self.state.lives[key].extras().poll_period));
        self.review_conditions(key)
    }
}
