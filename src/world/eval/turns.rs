//! Finds when a watched value that reads the clock next changes.
//!
//! Such a value is linear in `now` from each jump to the next. The innermost parts report their next jump, and each part
//! round them looks no further than that. Bisection gives the very millisecond, however the arithmetic rounds.

use super::Eval;
use crate::analysis::stepped_side;
use crate::ir::{Clock, END_OF_TIME, Expr, ExprKind, Function, MINUTE, Time};
use crate::world::{Outcome, Value};

impl Eval<'_> {
    /// Whether `now` is the present or the instant that is replayed, and somebody wants to know when its passing matters.
    #[inline]
    pub(super) fn follows_the_clock(&self) -> bool {
        self.wake.is_some()
            && ((self.at == self.world.stamp && self.clock == self.world.now())
                || self.replayed() == Some(self.clock))
    }

    /// The sides of a comparison that is on the clock. It is watched until they stand in another order.
    #[inline(never)]
    pub(super) fn sides_on_clock(&mut self, sides: &[Expr; 2]) -> Outcome<(Value, Value)> {
        let stepped = stepped_side(sides);
        let (values, next_jump) = self.until_next_jump(|eval| {
            let mut side = |it: usize| {
                if stepped == Some(it) {
                    eval.across_steps(&sides[it])
                } else {
                    eval.value(&sides[it])
                }
            };
            Ok((side(0)?, side(1)?))
        })?;
        if !values.0.is_none() && !values.1.is_none() {
            self.wake_on_change(next_jump, |eval| {
                Ok(eval.value(&sides[0])?.order(&eval.value(&sides[1])?))
            });
        }
        Ok(values)
    }

    /// A value that goes up or down in steps. Only the step that turns its comparison matters, so none is watched.
    fn across_steps(&mut self, side: &Expr) -> Outcome<Value> {
        if let ExprKind::Apply(_, args) = &side.unwidened().kind {
            self.value(&args[0])?;
        }
        let wake = self.wake.take();
        let value = self.value(side);
        self.wake = wake;
        value
    }

    /// The value of a part that jumps with the clock. It is watched until its next jump.
    #[inline(never)]
    pub(super) fn until_it_jumps(
        &mut self,
        expr: &Expr,
        evaluate: impl FnOnce(&mut Self) -> Outcome<Value>,
    ) -> Outcome<Value> {
        let (value, next_jump) = self.until_next_jump(evaluate)?;
        self.wake_on_change(next_jump, |eval| eval.jump_count(expr));
        Ok(value)
    }

    /// A number that changes at each jump of a part, and always in one direction.
    fn jump_count(&mut self, expr: &Expr) -> Outcome<Value> {
        if let ExprKind::Arithmetic(_, sides) = &expr.kind {
            return Ok(match (self.value(&sides[0])?, self.value(&sides[1])?) {
                (Value::Int(a), Value::Int(b)) => a.checked_div_euclid(b).into(),
                (Value::Number(a), Value::Number(b)) => ((a - a.rem_euclid(b)) / b).round().into(),
                _ => Value::None,
            });
        }
        if let ExprKind::Apply(Function::Clock(Clock::Text), args) = &expr.kind {
            let (time, start) = (self.value(&args[0])?.int(), self.show().clock().unwrap_or(0));
            return Ok(time.map(|it| it.saturating_add(start).div_euclid(MINUTE)).into());
        }
        self.value(expr)
    }

    /// A result, and the first time at which one of the parts that it read may change with no signal.
    pub(super) fn until_next_jump<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<(T, Time)> {
        let outer = self.wake.replace(Time::MAX);
        let result = read(self);
        let own = self.wake.unwrap_or(Time::MAX);
        self.wake_at(outer);
        Ok((result?, own))
    }

    /// Wakes at the first time before `limit` at which a reading differs. Until then it never comes back to what it was.
    pub(super) fn wake_on_change<T: PartialEq>(
        &mut self,
        limit: Time,
        read: impl Fn(&mut Self) -> Outcome<T>,
    ) {
        let (now, wake, notes) = (self.clock, self.wake.take(), self.notes.take());
        let (present, last) = (read(self).ok(), END_OF_TIME.min(limit - 1));
        let mut has_changed = |time| {
            self.clock = time;
            // An overflow counts as a change, so that the run meets it at its true time.
            read(self).ok() != present
        };
        let change = (last > now && has_changed(last)).then(|| {
            let (mut before, mut after) = (now, last);
            while after - before > 1 {
                let middle = before + (after - before) / 2;
                *(if has_changed(middle) { &mut after } else { &mut before }) = middle;
            }
            after
        });
        (self.clock, self.wake, self.notes) = (now, wake, notes);
        self.wake_at(change);
    }
}
