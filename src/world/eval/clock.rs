//! The functions of the time of day.

use crate::ir::{Clock, DAY, Date, MINUTE, Time, write_time_of_day};
use crate::world::Value;

/// A function's value, and for how long it goes on with no jump. `start` is the time of day at which the run starts.
///
/// None of the arguments is `none`.
pub(super) fn read(function: Clock, args: &[Value], start: Time) -> (Value, Option<Time>) {
    let arg = |position: usize| args[position].int().unwrap_or(0);
    let date = Date::at(arg(0), start);
    let until_midnight = DAY - date.time_of_day;
    match function {
        Clock::TimeOfDay => (date.time_of_day.into(), Some(until_midnight)),
        Clock::Day => (date.day.into(), Some(until_midnight)),
        Clock::Between => {
            let (is_between, lasts) = between(date, arg(1), arg(2));
            (is_between.into(), lasts)
        }
        Clock::Next => {
            let wait = date.until(arg(1));
            (arg(0).saturating_add(wait).into(), Some(wait + 1))
        }
        Clock::Text => {
            let minute = date.time_of_day - date.time_of_day % MINUTE;
            (Value::Text(write_time_of_day(minute).into()), None)
        }
    }
}

/// Whether the clock is in a part of the day, and for how long that stays so, unless it is for ever.
fn between(date: Date, from: Time, to: Time) -> (bool, Option<Time>) {
    let is_all_day = to.saturating_sub(from) >= DAY;
    if is_all_day || date.until(from) == date.until(to) {
        return (is_all_day, None);
    }
    // An end that the clock shows now has been passed, and comes again in a day.
    let [opens, closes] =
        [from, to].map(|end| Some(date.until(end)).filter(|it| *it > 0).unwrap_or(DAY));
    (closes < opens, Some(opens.min(closes)))
}
