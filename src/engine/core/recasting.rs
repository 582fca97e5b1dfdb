//! What an occurrence does when it loses one of its cast.

use rustc_hash::FxHashSet;

use super::succession::Succession;
use super::threads::{Thread, Wait};
use crate::base::stack::with_room;
use crate::engine::Exec;
use crate::engine::casting::search::{Casting, CastingRequest};
use crate::engine::kernel::subscriptions::Watcher;
use crate::engine::model::live::{LiveKey, Requester, viewer};
use crate::engine::model::reasons::Reason;
use crate::ir::{Expr, Mask, Op, Role, RoleKind};
use crate::world::{EntityId, Frame, Outcome, Status, Value};

impl<'a> Exec<'a> {
    /// Whether these members would do for a group. For one who has left a single role, nothing does.
    pub(crate) fn is_enough(&self, role: &Role, members: &Value, roles: &Frame) -> Outcome<bool> {
        let Some([least, _]) = &role.size else { return Ok(false) };
        let least = self.reality(&mut roles.clone()).value(least)?.int().unwrap_or(0);
        Ok(members.items().len() as i64 >= least)
    }

    /// An agent has been taken, or an entity removed. The occurrence goes on if it can.
    pub(crate) fn lose(&mut self, key: LiveKey, entity: EntityId, reason: Reason) -> Outcome {
        let is_removed = !self.world.entities().is_present(entity);
        if self.state.lives[key].is_ambient() && !is_removed {
            return self.fail(self.ambient_top(key).0, reason);
        }
        match self.cast_without(key, entity)? {
            Some(roles) => {
                self.trace_departure(key, entity, &reason);
                self.change_cast(key, roles)
            }
            None if is_removed => self.fail(key, reason),
            None => self.suspend(key, reason, Some(entity)),
        }
    }

    fn cast_without(&mut self, key: LiveKey, entity: EntityId) -> Outcome<Option<Frame>> {
        let (event, mut roles) = (self.event_of(key), self.roles(key));
        let (mut open, mut is_short): (Mask, _) = (0, false);
        for (position, role) in
            event.roles.iter().enumerate().filter(|(_, role)| role.kind != RoleKind::About)
        {
            if !roles[position].items().contains(&entity.into()) {
                continue;
            }
            let others =
                || Value::group(roles[position].entities().filter(|member| *member != entity));
            let rest = if role.size.is_some() { others() } else { Value::None };
            let is_enough = self.is_enough(role, &rest, &roles)?;
            roles[position] =
                if role.kind == RoleKind::Optional && !is_enough { Value::None } else { rest };
            match role.kind {
                RoleKind::Replaceable => {
                    (open, is_short) = (open | 1 << position, is_short || !is_enough)
                }
                RoleKind::Optional => {}
                _ if is_enough => {}
                _ => return Ok(None),
            }
        }
        if open == 0 || self.status(key) == Some(Status::Waiting) {
            self.state.lives[key].open |= open;
            self.state.lives[key].directed |= open;
            return Ok(Some(roles));
        }
        let brief =
            CastingRequest { barred: Some(entity), ..CastingRequest::now(self.claim(key), open) };
        Ok(match self.cast(&brief, roles.clone())? {
            Casting::Cast(roles) => Some(roles),
            _ => Some(roles).filter(|_| !is_short),
        })
    }

    /// Writes a new cast into the log, and says whether it differs.
    pub(crate) fn set_roles(&mut self, key: LiveKey, roles: &[Value]) -> bool {
        let id = self.state.lives[key].id;
        let (mut changed, mut size): (Mask, usize) = (0, 0);
        let before = &self.world.occurrences()[id].roles;
        let roles = &roles[..before.len()];
        for (position, (old, new)) in before.iter().zip(roles).enumerate() {
            changed |= Mask::from(old != new) << position;
            size += new.items().len();
        }
        if changed == 0 {
            return false;
        }
        self.announce(key, None);
        self.world.recast(id, roles, changed);
        self.grow_by_values(size);
        self.index_cast(key, changed);
        self.trace_casting(key, changed);
        self.announce(key, None);
        true
    }

    /// Carries on with another cast: its steps and sub-events pass to whoever takes a place.
    pub(crate) fn change_cast(&mut self, key: LiveKey, roles: Frame) -> Outcome {
        let (before, is_running) = (self.roles(key), self.status(key) == Some(Status::Running));
        if before[..] == roles[..before.len()] {
            return Ok(());
        }
        let live = &self.state.lives[key];
        let held = [&live.agents[..], &live.things].concat();
        let has_begun = live.status != Status::Waiting;
        if is_running {
            self.interrupt(key)?;
            self.world.begin_changes();
            self.lift_layers(key)?;
        }
        self.set_roles(key, &roles);
        // Those who stay are not let go, since a lender has to remain ahead of its borrowers.
        let live = &self.state.lives[key];
        let stays: FxHashSet<&EntityId> = live.agents.iter().chain(&live.things).collect();
        let leavers: Vec<EntityId> =
            held.iter().copied().filter(|it| !stays.contains(it)).collect();
        self.release_holds(key, &leavers);
        self.watch_priority(key)?;
        if has_begun {
            self.hold_things(key);
        }
        let (claim, agents) = (self.claim(key), self.agents_of(key));
        if is_running {
            self.hold_agents(key);
        }
        with_room(self.program.depth, || {
            self.pass_steps_on(key, &Succession::new(&before, &roles))
        })?;
        if !is_running {
            return self.wait_anew(key, has_begun);
        }
        let mut newcomers: Vec<EntityId> =
            agents.into_iter().filter(|agent| !held.contains(agent)).collect();
        // Each of these may change the cast again, and then that change has seen to the rest.
        let stands = |exec: &Self| {
            exec.status(key) == Some(Status::Running)
                && exec.roles(key)[..] == roles[..before.len()]
        };
        // A sub-event with a rank of its own is handed newcomers, whom it may not be able to have.
        if stands(self) && !self.state.lives[key].is_lending {
            self.give_way(key, &claim, &newcomers)?;
        }
        if self.status(key) == Some(Status::Running) {
            let cast = self.agents_of(key);
            newcomers.retain(|agent| cast.contains(agent));
            self.preempt(key, &claim, &newcomers)?;
        }
        if stands(self) {
            self.activate(key)?;
            self.continue_steps(key)?;
        }
        Ok(())
    }

    /// What blocked the old cast may not block the new, and a repair was for the old.
    fn wait_anew(&mut self, key: LiveKey, has_begun: bool) -> Outcome {
        if !self.state.lives.contains_key(key) {
            return Ok(());
        }
        self.stop_repair(key, Reason::Needless)?;
        self.schedule_admission(key);
        if has_begun {
            self.watch_conditions(key)?;
            if self.state.lives[key].is_blocked {
                self.state.subscriptions.request_recheck(Watcher::Conditions(key));
            }
        }
        Ok(())
    }

    fn pass_steps_on(&mut self, key: LiveKey, succession: &Succession) -> Outcome {
        let (event, roles) = (self.event_of(key), self.roles(key));
        let stream = self.stream_for(event, &roles);
        if let Some(extras) = &mut self.state.lives[key].extras {
            extras.last_moves.retain_mut(|last| succession.pass_on(&mut last.frame, None));
        }
        for thread in self.threads_of(key) {
            let Some(state) = self.state.threads.get(thread) else { continue };
            let (step, performer) = (self.current_step(state), self.performer_in(state));
            let state = &mut self.state.threads[thread];
            succession.pass_on(&mut state.frame, None);
            state.frame[..roles.len()].clone_from_slice(&roles);
            (state.viewer, state.stream) = (viewer(event, &roles), stream);
            if state.turn.is_some() {
                self.pass_turn_on(thread, |entity| succession.of(entity, performer))?;
                continue;
            }
            let has_performer = match &mut state.wait {
                Wait::Acting(activity) => succession.pass_on(&mut activity.frame, performer),
                Wait::Ready | Wait::Joining(_) | Wait::Trying { .. } | Wait::Within { .. } => {
                    continue;
                }
                _ => true,
            };
            let vacancies = step.map_or(&[][..], |step| &step.unless_empty);
            if !has_performer || self.eval(thread).is_any_empty(vacancies) {
                self.release(thread, &Reason::Skipped)?;
            }
        }
        for child in self.state.lives[key].children.clone() {
            if self.state.lives.contains_key(child) {
                let (mut roles, args) = (self.roles(child), self.args_of(child));
                for (position, role) in roles.iter_mut().enumerate() {
                    *role = succession.in_role(role, args.get(position).and_then(Option::as_ref));
                }
                self.change_cast(child, roles)?;
            }
        }
        Ok(())
    }

    /// How a thread's step names the agent that acts or queues in it.
    fn performer_in(&self, thread: &Thread) -> Option<&'a Expr> {
        let Some(turn) = &thread.turn else {
            let Op::Act(act) = &self.current_step(thread)?.op else { return None };
            return Some(&act.agent);
        };
        let mut steps = self.program.scripts[thread.script?].instructions.iter();
        steps.find_map(|step| {
            let Op::Queue { agent, join, .. } = &step.op else { return None };
            (*join == turn.join).then_some(agent)
        })
    }

    /// The arguments of the step that called a sub-event.
    fn args_of(&self, child: LiveKey) -> &'a [Option<Expr>] {
        let Requester::Step(thread) = self.state.lives[child].asker else { return &[] };
        let op = self.current_step(&self.state.threads[thread]).map(|step| &step.op);
        if let Some(Op::Call(call)) = op { &call.args } else { &[] }
    }

    /// Takes an entity that has been removed out of all that it was in.
    pub(crate) fn remove_from_occurrences(
        &mut self,
        entity: EntityId,
        remover: Option<LiveKey>,
    ) -> Outcome {
        let queue = std::mem::take(&mut self.state.holds[entity].queue);
        for &key in &queue {
            // An event that removes one of its own cast goes on, and so do those above it.
            if self.state.lives.contains_key(key)
                && !remover.is_some_and(|remover| self.is_inside(remover, key))
            {
                self.cope_with_removal(key, entity)?;
            }
        }
        let actor = &self.state.holds[entity];
        let has_steps = !actor.turns.is_empty() || !actor.activities.is_empty();
        if has_steps || !self.state.lines.is_empty() || !self.state.absentees.is_empty() {
            self.end_steps_with(entity, remover)?;
        }
        self.readmit_waiters(entity);
        Ok(())
    }

    #[inline(never)]
    fn cope_with_removal(&mut self, key: LiveKey, entity: EntityId) -> Outcome {
        if self.world.occurrences().has_part(self.state.lives[key].id, entity, self.world.stamp()) {
            self.lose(key, entity, Reason::Removed(entity))?;
        }
        if self.state.lives.contains_key(key) && self.event_of(key).polling.is_none() {
            self.review_conditions(key)?;
        }
        Ok(())
    }

    /// Ends the actions and the `queue` steps of one who has been removed.
    #[inline(never)]
    fn end_steps_with(&mut self, entity: EntityId, remover: Option<LiveKey>) -> Outcome {
        self.clear_lines_of(entity, remover)?;
        while let Some(&thread) = self.state.holds[entity].activities.first() {
            self.release(thread, &Reason::Removed(entity))?;
            if !remover
                .zip(self.state.threads[thread].owner())
                .is_some_and(|(remover, owner)| self.is_inside(remover, owner))
            {
                self.fail_step(thread, Reason::Removed(entity))?;
            }
        }
        Ok(())
    }
}
