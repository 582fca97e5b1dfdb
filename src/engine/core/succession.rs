//! Who takes whose place when a cast changes.

use crate::ir::{Expr, ExprKind, Id};
use crate::world::{EntityId, Value};

pub(crate) struct Succession(Vec<Handover>);

struct Handover {
    role: usize,
    leaver: EntityId,
    successor: Option<EntityId>,
}

impl Succession {
    pub fn new(before: &[Value], after: &[Value]) -> Succession {
        let is_in = |value: &Value, entity: EntityId| {
            value.items().binary_search_by_key(&Some(entity), Value::entity).is_ok()
        };
        let mut handovers = Vec::new();
        for (role, (old, new)) in before.iter().zip(after).enumerate() {
            let mut joined = new.entities().filter(|&entity| !is_in(old, entity));
            let left = old.entities().filter(|&entity| !is_in(new, entity));
            handovers.extend(left.map(|leaver| Handover {
                role,
                leaver,
                successor: joined.next(),
            }));
        }
        Succession(handovers)
    }

    /// The entity that stands in for this one now. An entity that has left two roles has two successors, and `name` may
    /// say which is meant.
    pub fn of(&self, entity: EntityId, name: Option<&Expr>) -> Option<EntityId> {
        let is_named = |role| {
            name.is_some_and(|it| matches!(it.kind, ExprKind::Slot(slot) if slot.index() == role))
        };
        let handovers = self.0.iter().filter(|it| it.leaver == entity);
        handovers.min_by_key(|it| !is_named(it.role)).map_or(Some(entity), |it| it.successor)
    }

    /// Replaces each leaver among these values with its successor. Says whether the first value, which is an action's
    /// performer, is still filled.
    pub fn pass_on(&self, values: &mut [Value], performer: Option<&Expr>) -> bool {
        for (position, value) in values.iter_mut().enumerate() {
            let name = performer.filter(|_| position == 0);
            let substitute =
                |value: &Value| value.entity().map_or(value.clone(), |it| self.of(it, name).into());
            *value = match &*value {
                Value::List(items) => Value::List(items.iter().map(substitute).collect()),
                single => substitute(single),
            };
        }
        values.first().is_some_and(|first| !first.is_none())
    }

    /// The new value of a sub-event's role. A leaver with no successor stays in it.
    pub fn in_role(&self, role: &Value, name: Option<&Expr>) -> Value {
        let stand_in = |entity| self.of(entity, name).unwrap_or(entity);
        match role {
            Value::List(_) => Value::group(role.entities().map(stand_in)),
            &Value::Entity(entity) => stand_in(entity).into(),
            other => other.clone(),
        }
    }
}
