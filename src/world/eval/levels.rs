//! Notes what shared numbers were compared with, so that a watcher can sleep until one reaches its mark.

use super::Eval;
use crate::ir::{Expr, ExprKind, TableId, Type};
use crate::world::{EntityId, Value};

/// A number that any amount of conditions may read: a relation with no keys, or an attribute of a named entity.
pub(crate) type Gauge = (TableId, Option<EntityId>);

pub(crate) struct Level {
    pub gauge: Gauge,
    pub reading: Option<f64>,
    /// What it was compared with.
    pub mark: f64,
    /// The ordinal of the first variable at the time.
    pub binding: Option<i64>,
}

/// Which side of a comparison is a gauge, with its table and its keys.
pub(crate) fn gauge_among(sides: &[Expr; 2]) -> Option<(usize, TableId, &[Expr])> {
    sides.iter().enumerate().find_map(|(position, side)| {
        let side = side.unwidened();
        let ExprKind::Fact(table, keys) = &side.kind else { return None };
        let is_shared = matches!(keys[..], [] | [Expr { kind: ExprKind::Named(_), .. }]);
        let is_number =
            matches!(side.ty, Type::Int | Type::Quantity(_) | Type::Duration | Type::Enum(_));
        (is_shared && is_number && !table.is_built_in()).then_some((position, *table, &keys[..]))
    })
}

impl Eval<'_> {
    #[inline(never)]
    pub(super) fn note_level(&mut self, sides: &[Expr; 2], values: [&Value; 2]) {
        let Some((side, table, keys)) = gauge_among(sides) else { return };
        let Some(mark) = values[1 - side].number() else { return };
        let subject = if let [Expr { kind: ExprKind::Named(id), .. }] = keys {
            self.world.named[*id].entity()
        } else {
            None
        };
        let (reading, binding) =
            (values[side].number(), self.frame.first().and_then(Value::ordinal));
        if let Some(levels) = &mut self.levels {
            levels.push(Level { gauge: (table, subject), reading, mark, binding });
        }
    }
}
