//! Spawns and removes entities, and takes a removed one out of all that it was in.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Core;
use super::hooks::{Hooks, Job};
use crate::engine::kernel::keys::{LiveKey, ThreadKey};
use crate::engine::model::reasons::Reason;
use crate::engine::writing::population::attribute_value;
use crate::ir::{Expr, Population, TableId, TypeId};
use crate::world::{Author, Cause, EntityId, Frame, Outcome, Stamp, Status, Value};

impl<S: Hooks> Core<'_, S> {
    /// Takes a removed entity out of every occurrence and step that it was in.
    fn remove_from_occurrences(&mut self, entity: EntityId, remover: Option<LiveKey>) -> Outcome {
        let queue = self.state.resources.holds.take_queue(entity);
        for &key in &queue {
            // An event that removes one of its own cast goes on, and so do its ancestors.
            if self.state.lives.contains_key(key)
                && !remover.is_some_and(|remover| self.state.lives.is_inside(remover, key))
            {
                self.cope_with_removal(key, entity)?;
            }
        }
        let actor = &self.state.resources.holds[entity];
        let has_steps = !actor.turns.is_empty() || !actor.activities.is_empty();
        if has_steps
            || !self.state.resources.lines.is_empty()
            || self.state.resources.lines.has_absentees()
        {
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

    /// Ends the actions and the `queue` steps of a removed entity.
    #[inline(never)]
    fn end_steps_with(&mut self, entity: EntityId, remover: Option<LiveKey>) -> Outcome {
        self.delegate(Job::ClearLines(entity, remover))?;
        while let Some(&thread) = self.state.resources.holds[entity].activities.first() {
            self.abandon_step(thread, &Reason::Removed(entity))?;
            if !remover
                .zip(self.state.threads[thread].owner())
                .is_some_and(|(remover, owner)| self.state.lives.is_inside(remover, owner))
            {
                self.fail_step(thread, Reason::Removed(entity))?;
            }
        }
        Ok(())
    }

    /// The entity that a step deals with. The step fails if that is `none`, or is only believed to be there still.
    pub fn party(&mut self, key: ThreadKey, expr: &Expr) -> Outcome<Option<EntityId>> {
        match self.eval(key).value(expr)? {
            Value::Entity(entity) if self.world.entities().is_present(entity) => Ok(Some(entity)),
            Value::Entity(entity) => self.fail_for_vanished(key, entity).map(|()| None),
            _ => self.fail_for_none(key, expr).map(|()| None),
        }
    }

    /// Fails a step that needs what a `covert` event has removed. Its lead has now found that out.
    #[cold]
    pub fn fail_for_vanished(&mut self, key: ThreadKey, entity: EntityId) -> Outcome {
        if let Some(agent) = self.state.threads[key].viewer {
            let cause = self.author(key).cause;
            self.writer().reveal_removal(entity, agent, cause);
        }
        self.fail_step(key, Reason::Removed(entity))
    }

    /// Takes from a waiting occurrence a member that its requester did not know to be gone, and says whether it had one.
    #[inline(never)]
    pub(super) fn lose_the_vanished(&mut self, key: LiveKey) -> Outcome<bool> {
        let (world, live) = (&*self.world, &self.state.lives[key]);
        let (id, log) = (live.id, world.occurrences());
        let mut members = log[id].roles.iter().filter_map(Value::entity);
        let gone =
            members.find(|&it| world.vanishings().has(it) && log.has_part(id, it, world.stamp()));
        let Some(entity) = gone.filter(|_| live.status == Status::Waiting) else {
            return Ok(false);
        };
        for agent in self.world.involved_in(id) {
            self.writer().reveal_removal(entity, agent, Cause::Occurrence(id));
        }
        self.lose(key, entity, Reason::Removed(entity))?;
        self.schedule_admission(key);
        Ok(true)
    }

    /// Gives new entities their attributes, and puts them in their place.
    pub fn initialize(
        &mut self,
        population: &Population,
        made: &Value,
        frame: &mut Frame,
        author: Author,
    ) -> Outcome {
        if self.state.defaults.is_bare(self.program, population) {
            return Ok(());
        }
        let mut crowds: IndexMap<EntityId, Vec<EntityId>, FxBuildHasher> = IndexMap::default();
        for (position, entity) in made.entities().enumerate() {
            self.writer().give_attributes(population, (position, entity), frame, author)?;
            self.check_memory(population.span)?;
            if self.program.is_a(population.ty, TypeId::PLACE) {
                self.world.map_place(self.program, entity);
            }
            let Some(place) = &population.place else { continue };
            let found = attribute_value(self.show(), entity, TableId::HOLDER, place, frame)?;
            let Value::Entity(found) = found else { continue };
            if self.world.entities()[entity].is_agent && population.count.is_some() {
                crowds.entry(found).or_default().push(entity);
            } else {
                self.writer().put(entity, found, author, place.span)?;
            }
        }
        let span = population.place.as_ref().map_or(population.span, |place| place.span);
        crowds
            .iter()
            .try_for_each(|(place, crowd)| self.writer().put_crowd(crowd, *place, author, span))
    }

    /// Removes an entity. `remover` is the occurrence whose step does so.
    pub fn remove(
        &mut self,
        entity: EntityId,
        remover: Option<LiveKey>,
        author: Author,
    ) -> Outcome {
        if self.world.entities()[entity].removed != Stamp::NEVER {
            return Ok(());
        }
        self.writer().remove(entity, author)?;
        self.state.resources.note_removal(entity, &self.world.entities()[entity]);
        self.remove_from_occurrences(entity, remover)?;
        self.state.resources.holds.retire(entity);
        if self.world.entities()[entity].is_agent {
            self.world.pack_past_of(entity);
        }
        Ok(())
    }
}
