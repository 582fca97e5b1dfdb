//! Figures as a report writes them.

use crate::ir::{Type, write_duration, write_number};

/// About four significant digits, or a whole number.
pub(super) fn figure(value: f64, ty: Type) -> String {
    let rounded = if value.abs() < 1e3 {
        format!("{value:.3e}").parse().unwrap_or(value)
    } else {
        value.round()
    };
    match ty {
        Type::Duration => {
            let step = [(600_000.0, 1_000.0), (60_000.0, 100.0), (10_000.0, 10.0)];
            let step = step.iter().find(|(from, _)| value.abs() >= *from).map_or(1.0, |it| it.1);
            write_duration(((value / step).round() * step) as i64)
        }
        Type::Bool => (value != 0.0).to_string(),
        Type::Quantity(dimension) => write_number(rounded) + &dimension.unit(),
        _ => write_number(rounded),
    }
}

/// It takes more places sooner than show what is only close to none or all as 0% or 100%.
pub(super) fn percent(share: f64) -> String {
    let (percent, gap) = (100.0 * share, 100.0 * share.min(1.0 - share));
    let is_told_apart = |places: &usize| gap * 10_f64.powi(*places as i32) >= 1.0;
    let places = if gap == 0.0 { 0 } else { (1..12).find(is_told_apart).unwrap_or(12) };
    format!("{percent:.places$}%")
}
