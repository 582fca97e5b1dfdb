//! What params settle before the world is made: the clock's start, and the bounds of attributes and relations.
//!
//! They are worked out whenever they are needed, so that a run has nothing of them to save.

use std::cmp::Ordering;

use super::{Eval, Frame, Outcome, Show, Value};
use crate::ir::{DAY, Date, Expr, TableId, Time, write_duration, write_time_of_day};
use crate::source::{Code, Diagnostic};

impl Show<'_> {
    /// The time of day at the start, if the scenario gives one.
    pub fn clock(self) -> Option<Time> {
        self.settled(self.program.setup.clock.as_ref()?)
            .ok()?
            .int()
            .filter(|time| (0..DAY).contains(time))
    }

    /// A time in the run, to follow "at": `90s` or, with a clock, `07:30 on day 2`.
    pub fn time(self, time: Time) -> String {
        let Some(start) = self.clock() else { return write_duration(time) };
        let Date { day, time_of_day } = Date::at(time, start);
        format!("{} on day {day}", write_time_of_day(time_of_day))
    }

    /// The least and the most that a table's values can be.
    pub fn bounds(self, table: TableId) -> Option<[Value; 2]> {
        let ends = self.program.tables[table].bounds.as_deref()?;
        Some(ends.each_ref().map(|end| self.settled(end).unwrap_or_default()))
    }

    /// The value, or the nearer of the table's bounds if it lies outside them.
    #[inline]
    pub fn bounded(self, table: TableId, value: Value) -> Value {
        match self.bounds(table) {
            Some([low, _]) if value.order(&low) == Some(Ordering::Less) => low,
            Some([_, high]) if value.order(&high) == Some(Ordering::Greater) => high,
            _ => value,
        }
    }

    /// Refuses params that make nonsense of the clock or of some bounds. A bound that is `none` sets no limit.
    pub fn check_settled(self) -> Outcome {
        if let Some(start) = &self.program.setup.clock {
            let value = self.settled(start)?;
            if self.clock().is_none() {
                let message = format!("the clock cannot start at {}", self.value(&value, start.ty));
                return Err(Diagnostic::error(Code::BAD_VALUE, start.span, message).with_help(
                    "it starts at a time from `00:00` up to, but not including, `24:00`",
                ));
            }
        }
        for table in self.program.tables.iter() {
            let Some([low, high]) = table.bounds.as_deref() else { continue };
            let ends = [self.settled(low)?, self.settled(high)?];
            if ends[0].order(&ends[1]) == Some(Ordering::Greater) {
                let [least, most] = ends.map(|end| self.value(&end, table.value));
                let message =
                    format!("the range of `{}` runs backwards: {least}..{most}", table.name);
                return Err(Diagnostic::error(Code::BAD_VALUE, low.span.to(high.span), message));
            }
        }
        Ok(())
    }

    fn settled(self, expr: &Expr) -> Outcome<Value> {
        Eval::new(self.program, self.world, &mut Frame::new()).value(expr)
    }
}
