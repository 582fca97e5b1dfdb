//! Reads the values that `--sweep` gives one param: a list, in which any item may be a range.

use crate::ir::{Type, write_duration, write_number, write_time_of_day};
use crate::source::Span;
use crate::syntax::{ast::Quantity, read_quantity, read_time_of_day};

#[derive(Debug, PartialEq)]
pub(super) enum Fault {
    TooMany,
    Unreadable(String),
}

/// Each value as `--set` would be given it. A text has no ranges.
pub(super) fn levels(list: &str, is_text: bool, most: usize) -> Result<Vec<String>, Fault> {
    let mut levels = Vec::new();
    for item in items(list, is_text) {
        if item.is_empty() {
            return Err(Fault::Unreadable("a value is missing".to_owned()));
        }
        if is_text || !item.contains("..") {
            levels.push(item.to_owned());
        } else {
            levels.extend(Range::read(item)?.values(most)?);
        }
        if levels.len() > most {
            return Err(Fault::TooMany);
        }
    }
    Ok(levels)
}

/// Splits at the commas that are outside quotes and brackets. In a bare text, those are only characters.
fn items(list: &str, is_text: bool) -> Vec<&str> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    let (mut is_quoted, mut is_escaped) = (false, false);
    for (position, character) in list.char_indices() {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' if is_quoted => is_escaped = true,
            '"' if is_quoted => is_quoted = false,
            _ if is_quoted => {}
            '"' => is_quoted = !is_text || list[start..position].trim().is_empty(),
            '(' | '[' if !is_text => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => {
                items.push(list[start..position].trim());
                start = position + 1;
            }
            _ => {}
        }
    }
    items.push(list[start..].trim());
    items
}

/// A number, a quantity or a time of day, perhaps with a minus sign.
pub(super) fn quantity(text: &str) -> Option<Quantity> {
    let text = text.trim();
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    if !digits.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let read = if digits.contains(':') { read_time_of_day } else { read_quantity };
    Some(match read(digits, Span::default()).ok()? {
        Quantity::Whole(whole, ty) => Quantity::Whole(sign * whole, ty),
        Quantity::Real(real, ty) => Quantity::Real(sign as f64 * real, ty),
    })
}

pub(super) fn size_and_type(quantity: Quantity) -> (f64, Type) {
    match quantity {
        Quantity::Whole(whole, ty) => (whole as f64, ty),
        Quantity::Real(real, ty) => (real, ty),
    }
}

/// `FIRST..LAST` or `FIRST..LAST..STEP`.
struct Range<'a> {
    /// The first, the last and the step.
    parts: [Quantity; 3],
    ty: Type,
    /// The unit that the step is written in.
    unit: &'a str,
    /// Whether both ends are written as times of day. The values are then written so too.
    is_on_clock: bool,
}

impl Range<'_> {
    fn read(text: &str) -> Result<Range<'_>, Fault> {
        let fault = |words: &str| Fault::Unreadable(format!("the range `{text}` {words}"));
        let is_misread_time = |part: &&str| part.contains(':') && quantity(part).is_none();
        if let Some(part) = text.split("..").find(is_misread_time) {
            return Err(fault(&format!("has `{}`, which is not a time of day", part.trim())));
        }
        let is_on_clock =
            text.split("..").take(2).all(|end| end.contains(':') && !end.contains('-'));
        let written: Option<Vec<Quantity>> = text.split("..").map(quantity).collect();
        let is_int = |part| matches!(part, Quantity::Whole(_, Type::Int));
        let parts = match written.as_deref() {
            Some(&[first, last, step]) => [first, last, step],
            Some(&[first, last]) if is_int(first) && is_int(last) => {
                [first, last, Quantity::Whole(1, Type::Int)]
            }
            Some([_, _]) => {
                return Err(fault("needs a step, since its ends are not whole numbers"));
            }
            _ => return Err(fault("is not two or three numbers")),
        };
        let typed = parts.map(size_and_type);
        let ty = typed.iter().map(|(_, ty)| *ty).find(|ty| *ty != Type::Int).unwrap_or(Type::Int);
        let fits = |&(size, own): &(f64, Type)| {
            own == ty || (own == Type::Int && (ty == Type::NUMBER || size == 0.0))
        };
        let [first, last, step] = typed.map(|(size, _)| size);
        if !typed.iter().all(fits) {
            Err(fault("mixes units"))
        } else if step <= 0.0 {
            Err(fault("needs a step above 0"))
        } else if last < first && is_on_clock {
            Err(fault("runs over midnight; write two, as in 22:00..23:00..1h,00:00..02:00..1h"))
        } else if last < first {
            Err(fault("ends before it starts"))
        } else {
            let step = text.rsplit("..").next().unwrap_or_default();
            let unit = step.trim_start_matches(|it: char| !it.is_alphabetic() || "eE".contains(it));
            Ok(Range { parts, ty, unit: unit.trim_end(), is_on_clock })
        }
    }

    fn values(&self, most: usize) -> Result<Vec<String>, Fault> {
        if let [Quantity::Whole(first, _), Quantity::Whole(last, _), Quantity::Whole(step, _)] =
            self.parts
        {
            let [first, last, step] = [first, last, step].map(i128::from);
            let steps = (last - first) / step;
            let write = |whole: i128| match self.ty {
                Type::Duration if self.is_on_clock => write_time_of_day(whole as i64),
                Type::Duration => write_duration(whole as i64),
                _ => whole.to_string(),
            };
            let values = (0..=steps).map(|position| write(first + position * step));
            return if steps < most as i128 { Ok(values.collect()) } else { Err(Fault::TooMany) };
        }
        // The values keep the step's unit, since 1km/h is no round number of metres a second.
        let one = quantity(&format!("1{}", self.unit)).map_or(1.0, |it| size_and_type(it).0);
        let [first, last, step] = self.parts.map(|part| size_and_type(part).0 / one);
        // Rounding error must not lose the last value of 0..0.3..0.1.
        let steps = ((last - first) / step + 1e-9).floor();
        if steps >= most as f64 {
            return Err(Fault::TooMany);
        }

        // Places far below the step hold only rounding error, as in 0.30000000000000004.
        let places = (9.0 - step.log10().floor()).max(0.0) as usize;
        let write = |real: f64| {
            let rounded = format!("{real:.places$}").parse().unwrap_or(real);
            write_number(rounded) + self.unit
        };
        Ok((0..=steps as usize).map(|position| write(first + position as f64 * step)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::{Fault, levels};

    #[test]
    fn lists_and_ranges_are_spelt_out() {
        for (list, expected) in [
            ("4..7", "4|5|6|7"),
            ("1, 2,5..9..2", "1|2|5|7|9"),
            ("-1..1", "-1|0|1"),
            ("0..0.3..0.1", "0|0.1|0.2|0.3"),
            ("-0.3..0..0.1", "-0.3|-0.2|-0.1|0"),
            ("0..1h..25min", "0s|25min|50min"),
            ("06:00..07:00..30min", "06:00|06:30|07:00"),
            ("23:00..24:00..00:30", "23:00|23:30|24:00"),
            ("8:00..08:01..45s", "08:00|08:00:45"),
            ("-01:00..01:00..1h", "-1h|0s|1h"),
            ("50cm..1m..25cm", "50cm|75cm|100cm"),
            ("1km/h..3km/h..1km/h", "1km/h|2km/h|3km/h"),
            ("(1, 2),none", "(1, 2)|none"),
        ] {
            assert_eq!(levels(list, false, 9).unwrap().join("|"), expected);
        }
    }

    #[test]
    fn a_text_has_no_ranges_and_needs_quotes_only_for_a_comma() {
        let found = levels(r#"1..3,:(,6" nail,"a, \"b\",c""#, true, 9).unwrap();
        assert_eq!(found, ["1..3", ":(", "6\" nail", r#""a, \"b\",c""#]);
    }

    #[test]
    fn a_range_that_is_too_long_is_not_spelt_out() {
        for list in
            ["1..10", "1..5,1..5", "-9223372036854775807..9223372036854775807", "0..1..1e-300"]
        {
            assert_eq!(levels(list, false, 9), Err(Fault::TooMany));
        }
    }

    #[test]
    fn a_range_that_means_nothing_says_why() {
        for (list, words) in [
            ("7..4", "ends before it starts"),
            ("1min..5min", "needs a step"),
            ("06:00..09:00", "needs a step"),
            ("06:00..25:00..1h", "`25:00`, which is not a time of day"),
            ("22:00..02:00..1h", "over midnight"),
            ("1..5..0", "above 0"),
            ("1min..5min..1", "mixes units"),
            ("1..", "two or three numbers"),
            ("1,,2", "missing"),
        ] {
            let found = levels(list, false, 9);
            assert!(
                matches!(&found, Err(Fault::Unreadable(it)) if it.contains(words)),
                "{found:?}"
            );
        }
    }
}
