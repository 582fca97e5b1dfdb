use std::fmt;

use super::Entity;
use crate::ir::Type;
use crate::world::{self, Show};

/// The answer to a query. It displays as it would be written in a scenario.
///
/// ```
/// let mut run = evt::Run::start(&evt::Scenario::compile("")?, &evt::Options::new())?;
/// let pace = run.query("18km/h")?;
/// assert_eq!((pace.as_number(), pace.to_string()), (Some(5.0), "5m/s".to_owned()));
/// # Ok::<(), evt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Value {
    value: world::Value,
    ty: Type,
    written: String,
}

impl Value {
    pub(super) fn new(value: world::Value, ty: Type, show: Show) -> Value {
        Value { written: show.value(&value, ty), value, ty }
    }

    /// Whether it is `none`.
    pub fn is_none(&self) -> bool {
        self.value.is_none()
    }

    /// A `Bool`.
    pub fn as_bool(&self) -> Option<bool> {
        if let world::Value::Bool(truth) = self.value { Some(truth) } else { None }
    }

    /// An `Int`.
    pub fn as_int(&self) -> Option<i64> {
        self.value.int().filter(|_| self.ty == Type::Int)
    }

    /// Any number or quantity, in metres, seconds and degrees. A `Duration` is in seconds too.
    pub fn as_number(&self) -> Option<f64> {
        match self.ty {
            Type::Int | Type::Quantity(_) => self.value.number(),
            Type::Duration => self.value.number().map(|milliseconds| milliseconds / 1_000.0),
            _ => None,
        }
    }

    /// A `Text` without its quotes, or the name of an enum's member.
    pub fn as_text(&self) -> Option<&str> {
        match (&self.value, self.ty) {
            (world::Value::Text(text), _) => Some(text),
            (world::Value::Int(_), Type::Enum(_)) => Some(&self.written),
            _ => None,
        }
    }

    /// A `Point`: x and y, in metres.
    pub fn as_point(&self) -> Option<[f64; 2]> {
        self.value.point().map(|point| [point.x, point.y])
    }

    /// An entity.
    pub fn as_entity(&self) -> Option<Entity> {
        self.value.entity().map(Entity)
    }

    /// The members of a group.
    pub fn as_group(&self) -> Option<Vec<Entity>> {
        matches!(self.value, world::Value::List(_))
            .then(|| self.value.entities().map(Entity).collect())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.written)
    }
}
