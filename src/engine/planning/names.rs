//! Lets a task that was grounded for some entities stand for the same task about others.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::grounding::Fluent;
use crate::engine::model::moves::Move;
use crate::world::{Entities, EntityId, Frame, Value};

/// The entities of a task, in the order in which its grounder learned of them.
#[derive(Default)]
pub(super) struct Names(IndexMap<EntityId, Nature, FxBuildHasher>);

/// All that the grounder knows of an entity without asking.
#[derive(Clone, Copy, PartialEq)]
struct Nature {
    is_agent: bool,
    is_present: bool,
}

impl Nature {
    fn of(entity: EntityId, entities: &Entities) -> Nature {
        Nature { is_agent: entities[entity].is_agent, is_present: entities.is_present(entity) }
    }
}

impl Names {
    pub fn learn(&mut self, value: &Value, entities: &Entities) {
        value
            .entities()
            .for_each(|it| _ = self.0.entry(it).or_insert_with(|| Nature::of(it, entities)));
    }
}

/// Which entity of the present each entity of a task stands for. By default each stands for itself.
#[derive(Default)]
pub(super) struct Renaming<'n> {
    names: Option<&'n Names>,
    /// In the order of the names.
    present: IndexSet<EntityId, FxBuildHasher>,
}

impl<'n> Renaming<'n> {
    /// One in which no name stands for anything yet.
    pub fn of(names: &'n Names) -> Renaming<'n> {
        Renaming { names: Some(names), present: IndexSet::default() }
    }

    /// Has the names in a task's value stand for the entities in a present one. Says whether the two then agree.
    pub fn unify(&mut self, old: &Value, new: &Value, entities: &Entities) -> bool {
        match (old, new) {
            (Value::Entity(old), Value::Entity(new)) => {
                let Some((position, _, nature)) = self.names.and_then(|it| it.0.get_full(old))
                else {
                    return false;
                };
                let (index, is_new) = self.present.insert_full(*new);
                index == position && (!is_new || *nature == Nature::of(*new, entities))
            }
            (Value::List(old), Value::List(new)) => {
                old.len() == new.len()
                    && old.iter().zip(new.iter()).all(|(a, b)| self.unify(a, b, entities))
            }
            _ => old == new,
        }
    }

    pub fn changes_nothing(&self) -> bool {
        self.names.is_none_or(|names| names.0.keys().eq(&self.present))
    }

    /// It is `None` for an entity that was left in a variable which the grounder did not read.
    pub fn entity(&self, old: EntityId) -> Option<EntityId> {
        let Some(names) = self.names else { return Some(old) };
        self.present.get_index(names.0.get_index_of(&old)?).copied()
    }

    pub fn value(&self, old: &Value) -> Value {
        match old {
            Value::Entity(old) => self.entity(*old).into(),
            Value::List(items) => Value::List(items.iter().map(|it| self.value(it)).collect()),
            _ => old.clone(),
        }
    }

    pub fn frame(&self, old: &[Value]) -> Frame {
        old.iter().map(|it| self.value(it)).collect()
    }

    pub fn step(&self, old: &Move) -> Move {
        Move { event: old.event, roles: self.frame(&old.roles) }
    }

    pub fn fluent(&self, old: Fluent) -> Fluent {
        let Fluent::Fact(table, Some(believer)) = old else { return old };
        Fluent::Fact(table, self.entity(believer))
    }

    /// The task's number for a present entity. One that the task does not name differs from all others.
    pub fn number_of(&self, new: EntityId) -> f64 {
        let Some(names) = self.names else { return new.0.into() };
        let old = self.present.get_index_of(&new).and_then(|position| names.0.get_index(position));
        old.map_or(-1.0 - f64::from(new.0), |(old, _)| old.0.into())
    }
}
