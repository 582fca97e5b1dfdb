//! All the values of one question or series, in words and as a histogram.

use super::distribution::Distribution;
use super::tally::Totals;
use super::wording::{figure, percent};
use crate::ir::{Measure, Time, Type, write_duration};
use crate::trace::printable;

const BINS: usize = 24;
/// Past this many different values, only the commonest are named.
const MOST_CATEGORIES_SHOWN: usize = 12;

pub(super) struct Spread {
    pub heading: String,
    /// How many values there were, and their mean.
    pub words: String,
    pub figures: Vec<(String, String)>,
    /// Each bin's range and weight. With one value there are none.
    pub bins: Vec<(String, u64)>,
    pub ends: [String; 2],
    weighting: Weighting,
}

/// What the weight of a value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Weighting {
    Count,
    Milliseconds,
}

impl Weighting {
    fn extent(self, weight: u64) -> String {
        match self {
            Weighting::Count => format!("count {weight}"),
            Weighting::Milliseconds => {
                format!("over {}", write_duration(Time::try_from(weight).unwrap_or(Time::MAX)))
            }
        }
    }
}

impl Spread {
    /// A bin's weight, in words.
    pub fn weight(&self, weight: u64) -> String {
        if self.weighting == Weighting::Count {
            return weight.to_string();
        }
        let total: f64 = self.bins.iter().map(|(_, weight)| *weight as f64).sum();
        format!("{} of the time", percent(weight as f64 / total))
    }
}

pub(super) fn of_series(name: &str, measure: &Measure, totals: &Totals) -> Option<Spread> {
    let weighting =
        if measure.watched.is_some() { Weighting::Milliseconds } else { Weighting::Count };
    let heading = printable(name, " ");
    if totals.categories.is_empty() {
        return spread(&heading, &totals.numbers, measure.ty, weighting);
    }
    let mut counts: Vec<(&str, u64)> =
        totals.categories.iter().map(|(label, count)| (label.text.as_str(), *count)).collect();
    let sum = |counts: &[(&str, u64)]| {
        counts.iter().fold(totals.others, |sum, (_, count)| sum.saturating_add(*count))
    };
    let total = sum(&counts);
    if counts.len() > MOST_CATEGORIES_SHOWN {
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let rare = counts.split_off(MOST_CATEGORIES_SHOWN);
        counts.push(("(any other)", sum(&rare)));
    }
    let figures = counts.into_iter().map(|(label, count)| {
        let share = percent(count as f64 / total as f64);
        let figure =
            if weighting == Weighting::Count { format!("{count} ({share})") } else { share };
        (printable(label, " "), figure)
    });
    let (words, figures) = (weighting.extent(total), figures.collect());
    Some(Spread { heading, words, figures, bins: Vec::new(), ends: Default::default(), weighting })
}

pub(super) fn spread(
    heading: &str,
    values: &Distribution,
    ty: Type,
    weighting: Weighting,
) -> Option<Spread> {
    let [least, most] = values.extremes?;
    let (mean, margin) = (values.mean.value().clamp(least.value, most.value), values.mean.margin());
    let mean_figure =
        |mean: f64| if ty == Type::Bool { percent(mean.clamp(0.0, 1.0)) } else { figure(mean, ty) };
    let interval = margin.filter(|_| least.value < most.value).map_or(String::new(), |margin| {
        format!(" (95% interval {} to {})", mean_figure(mean - margin), mean_figure(mean + margin))
    });
    let (extent, noun) =
        (weighting.extent(values.count), if ty == Type::Bool { "true in" } else { "mean" });
    let words = format!("{extent}, {noun} {}{interval}", mean_figure(mean));
    let ends = [least, most].map(|end| figure(end.value, ty));
    let with_seed = |end: usize| format!("{} (seed {})", ends[end], [least, most][end].seed);
    let figures = match ty {
        _ if least.value == most.value => vec![("always", ends[0].clone())],
        Type::Bool => vec![
            ("false", format!("in seed {}", least.seed)),
            ("true", format!("in seed {}", most.seed)),
        ],
        _ => vec![
            ("min", with_seed(0)),
            ("p5", figure(values.percentile(5), ty)),
            ("median", figure(values.median(), ty)),
            ("p95", figure(values.percentile(95), ty)),
            ("max", with_seed(1)),
        ],
    };
    let bins = bins(values, [least.value, most.value], ty);
    let figures = figures.into_iter().map(|(name, figure)| (name.to_owned(), figure)).collect();
    Some(Spread { heading: heading.to_owned(), words, figures, bins, ends, weighting })
}

/// Whole numbers get bins of whole widths, or some bins would hold more of them than others.
fn bins(values: &Distribution, [least, most]: [f64; 2], ty: Type) -> Vec<(String, u64)> {
    let range = most - least;
    if range == 0.0 || !range.is_finite() {
        return Vec::new();
    }
    let is_whole = ty != Type::Duration && values.values().all(|(value, _)| value.fract() == 0.0);
    let width = if is_whole { ((range + 1.0) / BINS as f64).ceil() } else { range / BINS as f64 };
    let mut counts = vec![0; ((range / width) as usize + 1).min(BINS)];
    let last = counts.len() - 1;
    for (value, count) in values.values() {
        counts[(((value - least) / width) as usize).min(last)] += count;
    }
    let label = |bin: usize| {
        let low = least + width * bin as f64;
        let high = (low + width - f64::from(is_whole)).min(most);
        if low == high {
            figure(low, ty)
        } else {
            format!("{} to {}", figure(low, ty), figure(high, ty))
        }
    };
    counts.into_iter().enumerate().map(|(bin, count)| (label(bin), count)).collect()
}
