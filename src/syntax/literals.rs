//! Numbers with their units, and the escapes of texts.

use std::ops::RangeInclusive;

use super::ast::Quantity;
use super::parts::composed;
use crate::ir::{DAY, HOUR, MINUTE, TIME_UNITS, Time, Type};
use crate::source::{Code, Diagnostic, Span};

/// Each unit, with what to multiply and then divide by. Dividing last keeps `40cm` equal to `0.4m`.
const UNITS: [(&str, f64, f64, Type); 8] = [
    ("m", 1.0, 1.0, Type::LENGTH),
    ("cm", 1.0, 100.0, Type::LENGTH),
    ("km", 1_000.0, 1.0, Type::LENGTH),
    ("m/s", 1.0, 1.0, Type::SPEED),
    ("cm/s", 1.0, 100.0, Type::SPEED),
    ("km/h", 1_000.0, 3_600.0, Type::SPEED),
    ("m/s2", 1.0, 1.0, Type::ACCELERATION),
    ("deg", 1.0, 1.0, Type::ANGLE),
];

pub(crate) fn read_quantity(written: &str, span: Span) -> Result<Quantity, Diagnostic> {
    let fault = |message: String| Diagnostic::error(Code::BAD_NUMBER, span, message);
    let too_large = || fault("this number is too large".to_owned());
    let text = written.replace('_', "");
    let (digits, unit) = split_number(&text);
    let value: f64 = digits.parse().map_err(|_| fault("this is not a number".to_owned()))?;
    if !(value * 1_000.0).is_finite() {
        return Err(too_large());
    }
    if unit.is_empty() && !digits.contains(['.', 'e', 'E']) {
        return digits.parse().map(|n| Quantity::Whole(n, Type::Int)).map_err(|_| too_large());
    }
    if unit.is_empty() {
        return Ok(Quantity::Real(value, Type::NUMBER));
    }
    if let Some((_, times, over, ty)) = UNITS.iter().find(|(name, ..)| *name == unit) {
        return Ok(Quantity::Real(value * times / over, *ty));
    }
    let milliseconds = read_duration(&text).map_err(|unit| {
        fault(format!("`{unit}` is not a unit")).with_help(match usual_unit(unit) {
            Some(usual) => format!("did you mean `{usual}`?"),
            None => {
                "the units are ms, s, min, h, d, cm, m, km, m/s, cm/s, km/h, m/s2 and deg".into()
            }
        })
    })?;
    if milliseconds > 9e15 {
        return Err(too_large());
    }
    if (milliseconds - milliseconds.round()).abs() > 1e-3 {
        return Err(fault("a duration is a whole number of milliseconds".to_owned()));
    }
    Ok(Quantity::Whole(milliseconds.round() as i64, Type::Duration))
}

/// `07:30`, `07:30:15` or `07:30:15.250`, as the time since midnight.
pub(crate) fn read_time_of_day(written: &str, span: Span) -> Result<Quantity, Diagnostic> {
    let fault = |help: &str| {
        let message =
            format!("`{}` is not a time of day", written.chars().take(40).collect::<String>());
        Diagnostic::error(Code::BAD_NUMBER, span, message).with_help(help)
    };
    let (clock, fraction) = match written.split_once('.') {
        Some((clock, fraction)) if clock.matches(':').count() == 2 => (clock, fraction),
        _ => (written, "0"),
    };
    let number = |digits: &str, widths: RangeInclusive<usize>| {
        digits.parse::<Time>().ok().filter(|_| widths.contains(&digits.len()))
    };
    let mut fields = clock.splitn(3, ':');
    let fields =
        [1..=9, 2..=2, 2..=2].map(|widths| fields.next().map_or(Some(0), |it| number(it, widths)));
    let ([Some(hours), Some(minutes), Some(seconds)], Some(milliseconds)) =
        (fields, number(&format!("{fraction:0<3}"), 3..=3))
    else {
        return Err(fault("write it by the 24-hour clock, as in `07:30`, `19:05` or `19:05:30`"));
    };
    if minutes > 59 || seconds > 59 {
        return Err(fault("minutes and seconds go up to 59"));
    }
    let time = hours * HOUR + minutes * MINUTE + seconds * 1_000 + milliseconds;
    if time > DAY {
        return Err(fault(
            "the clock goes from `00:00` to `24:00`; write a longer time as in `25h30min`",
        ));
    }
    Ok(Quantity::Whole(time, Type::Duration))
}

/// The digits, with their point and exponent, and what follows them.
fn split_number(text: &str) -> (&str, &str) {
    let digits = |text: &str| text.bytes().take_while(|b| b.is_ascii_digit() || *b == b'.').count();
    let mut end = digits(text);
    // A spreadsheet writes `1.2E+03`.
    let exponent = text[end..].strip_prefix(['e', 'E']);
    let exponent = exponent.map(|rest| rest.strip_prefix(['-', '+']).unwrap_or(rest));
    if let Some(rest) = exponent.filter(|rest| digits(rest) > 0) {
        end = text.len() - rest.len() + digits(rest);
    }
    text.split_at(end)
}

/// The milliseconds in `1h30min`, or the part that is not a unit of time.
fn read_duration(mut text: &str) -> Result<f64, &str> {
    let mut total = 0.0;
    let whole_unit = split_number(text).1;
    while !text.is_empty() {
        let (digits, rest) = split_number(text);
        let (unit, rest) =
            rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let size = TIME_UNITS.iter().find(|(name, _)| *name == unit).ok_or(whole_unit)?.1;
        total += digits.parse::<f64>().map_err(|_| whole_unit)? * size as f64;
        text = rest;
    }
    Ok(total)
}

/// evt's spelling of a unit that people also write in other ways.
pub(super) fn usual_unit(unit: &str) -> Option<&'static str> {
    Some(match unit.to_lowercase().as_str() {
        "ms" | "msec" => "ms",
        "s" | "sec" | "secs" | "second" | "seconds" => "s",
        "min" | "mins" | "minute" | "minutes" => "min",
        "h" | "hr" | "hrs" | "hour" | "hours" => "h",
        "d" | "day" | "days" => "d",
        "m" | "metre" | "metres" | "meter" | "meters" => "m",
        "cm" => "cm",
        "km" => "km",
        "kmh" | "kph" => "km/h",
        "deg" | "degree" | "degrees" => "deg",
        _ => return None,
    })
}

pub(super) fn unescape(written: &str, span: Span) -> Result<String, Diagnostic> {
    let mut text = String::new();
    let mut characters = written.char_indices();
    while let Some((at, c)) = characters.next() {
        if c != '\\' {
            text.push(c);
            continue;
        }
        match characters.next().map_or('\\', |(_, escaped)| escaped) {
            'n' => text.push('\n'),
            escaped @ ('"' | '\\' | '{' | '}') => text.push(escaped),
            other => {
                let start = span.start as usize + at;
                let span = Span::new(span.file, start, start + 1 + other.len_utf8());
                let message = format!("`\\{other}` is not an escape");
                return Err(Diagnostic::error(Code::BAD_TEXT, span, message)
                    .with_help("the escapes are `\\\"`, `\\\\`, `\\n` and `\\{`"));
            }
        }
    }
    Ok(composed(&text))
}
