//! A binding of a rule is the ordinals of its variables. In a partial binding, some of them are still open.

use crate::ir::{Binder, Domain, Mask};
use crate::world::{EntityId, Frame, Key, Value, value_in};

/// In a partial binding, a variable that may have any value.
pub(crate) const OPEN: i64 = i64::MIN;

pub(crate) fn open_binding(binder: &Binder) -> Key {
    Key::from_elem(OPEN, binder.variables.len())
}

/// The frame of a partial binding, and the variables that it binds.
pub(crate) fn frame_of(binder: &Binder, partial: &Key) -> (Frame, Mask) {
    let mut bound = 0;
    let values =
        binder.variables.iter().zip(partial).enumerate().map(|(at, (variable, &ordinal))| {
            bound |= Mask::from(ordinal != OPEN) << at;
            if ordinal == OPEN {
                Value::None
            } else if variable.domain == Domain::Range {
                Value::Int(ordinal)
            } else {
                value_in(variable.domain, EntityId(ordinal as u32))
            }
        });
    (values.collect(), bound)
}
