//! Draws a sweep's means and intervals as SVG: one param along the foot, and a line for each combination of the others.

use std::collections::BTreeMap;

use super::charts::{Axis, Chart, Charts};
use crate::base::markup::escape_markup;
use crate::ir::Type;

const WIDTH: f64 = 460.0;
const HEIGHT: f64 = 250.0;
const TOP: f64 = 10.0;
const FOOT: f64 = HEIGHT - 42.0;
/// About the width of a character of a label.
const CHARACTER: f64 = 6.8;
const LONGEST_LABEL: usize = 16;
/// As many as the style sheet has colours. More lines go into further plots, with the same scales.
const LINES_IN_A_PLOT: usize = 6;

/// The combinations that differ only in the param along the foot.
struct Line {
    label: String,
    /// Each is the position of a level of that param, and the combination.
    points: Vec<(usize, usize)>,
}

/// Where things go in all the plots of one chart.
struct Plot<'a> {
    chart: &'a Chart,
    axis: &'a Axis,
    ticks: Vec<f64>,
    /// Room for the labels of the ticks.
    left: f64,
    /// The place of each level along the foot.
    places: Vec<f64>,
}

pub(super) fn plots(charts: &Charts, chart: &Chart) -> String {
    // A line means most along the numbers that have the most values.
    let worth = |axis: &Axis| (axis.labels.len() > 1, axis.numbers.is_some(), axis.labels.len());
    let foot = (0..charts.axes.len()).rev().max_by_key(|&it| worth(&charts.axes[it]));
    let Some((foot, ticks)) = foot.zip(chart.span().and_then(|span| ticks(span, chart.ty))) else {
        return String::new();
    };
    let axis = &charts.axes[foot];
    let widest = ticks.iter().map(|tick| tick_label(chart, *tick).chars().count()).max();
    let left = 10.0 + CHARACTER * widest.unwrap_or(0) as f64;
    let plot = Plot { chart, axis, ticks, left, places: places(axis, left) };
    lines(charts, foot).chunks(LINES_IN_A_PLOT).map(|lines| plot.draw(lines)).collect()
}

fn lines(charts: &Charts, foot: usize) -> Vec<Line> {
    let mut lines = BTreeMap::new();
    for (combination, positions) in charts.combinations.iter().enumerate() {
        let mut others = positions.clone();
        let position = others.remove(foot);
        let new_line = || {
            let levels = charts.axes.iter().zip(charts.labels(combination));
            let mut labels: Vec<_> =
                levels.map(|(it, label)| format!("{}={label}", it.name)).collect();
            labels.remove(foot);
            Line { label: labels.join(", "), points: Vec::new() }
        };
        lines.entry(others).or_insert_with(new_line).points.push((position, combination));
    }
    lines.into_values().collect()
}

/// Numbers stand to scale, and any other levels evenly.
fn places(axis: &Axis, left: f64) -> Vec<f64> {
    let count = axis.labels.len();
    let sizes = axis.numbers.clone().unwrap_or_else(|| (0..count).map(|it| it as f64).collect());
    let least = sizes.iter().copied().fold(f64::INFINITY, f64::min);
    let range = sizes.iter().map(|size| size - least).fold(0.0, f64::max);
    let margin = ((WIDTH - left) / (2 * count) as f64).max(30.0);
    let share = |size: f64| if range > 0.0 { (size - least) / range } else { 0.5 };
    sizes.iter().map(|&it| left + margin + share(it) * (WIDTH - left - 2.0 * margin)).collect()
}

/// Round values that cover a span. There are none if it is too wide or too narrow to draw.
fn ticks((low, high): (f64, f64), ty: Type) -> Option<Vec<f64>> {
    // Labels have four digits, so a scale has to span enough for them to differ.
    let least_range = match ty {
        Type::Duration => (high.abs() / 100.0).max(4.0),
        _ if high == 0.0 && low == 0.0 => 1.0,
        _ => high.abs() / 100.0,
    };
    let step = round_step((high - low).max(least_range) / 5.0, ty);
    let first = (low / step).floor();
    let count = ((high / step).ceil() - first).max(1.0);
    let first = if ty == Type::Bool && low == 1.0 { first - 1.0 } else { first };
    (step.is_normal() && count < 10.0)
        .then(|| (0..=count as usize).map(|tick| (first + tick as f64) * step).collect())
}

/// The least round step that is at least this long.
fn round_step(least: f64, ty: Type) -> f64 {
    const SECONDS: [u32; 17] =
        [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 10_800, 21_600, 43_200];
    const DAY: f64 = 86_400_000.0;
    if ty == Type::Duration && least > 500.0 {
        let mut steps = SECONDS.iter().map(|&seconds| 1_000.0 * f64::from(seconds));
        let days = || DAY * round_step(least / DAY, Type::NUMBER);
        return steps.find(|step| *step >= least).unwrap_or_else(days);
    }
    let power = libm::exp10(libm::log10(least).floor());
    [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|it| *it >= least).unwrap_or(10.0 * power)
}

fn tick_label(chart: &Chart, tick: f64) -> String {
    chart
        .figure(if chart.ty == Type::Bool { (tick * 1e9).round() / 1e9 } else { tick })
        .replace(".0%", "%")
}

impl Plot<'_> {
    fn draw(&self, lines: &[Line]) -> String {
        let (heading, name) = (escape_markup(&self.chart.heading), escape_markup(&self.axis.name));
        let marks = lines.iter().enumerate().map(|(colour, line)| {
            // Lines stand a little apart, so that one's intervals do not hide another's.
            let shift = 5.0 * (colour as f64 - (lines.len() - 1) as f64 / 2.0);
            format!("<g class=\"line{colour}\">{}</g>\n", self.marks(line, shift))
        });
        let key = lines.iter().enumerate().filter(|(_, line)| !line.label.is_empty());
        let key = key.map(|(colour, line)| {
            format!("<li><span class=\"line{colour}\">●</span> {}</li>", escape_markup(&line.label))
        });
        format!(
            "<div class=\"plot\"><svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" \
             aria-label=\"{heading} against {name}\">\n{}{}\
             <text x=\"{:.1}\" y=\"{}\" text-anchor=\"middle\">{name}</text>\n{}</svg>\n\
             <ul>{}</ul></div>\n",
            self.grid(),
            self.foot(),
            (self.left + WIDTH) / 2.0,
            HEIGHT - 6.0,
            String::from_iter(marks),
            String::from_iter(key),
        )
    }

    fn height_of(&self, value: f64) -> f64 {
        let (low, high) = (self.ticks[0], self.ticks[self.ticks.len() - 1]);
        FOOT - (value - low) / (high - low) * (FOOT - TOP)
    }

    fn grid(&self) -> String {
        let rule = |&tick: &f64| {
            let (left, y, label) = (self.left, self.height_of(tick), tick_label(self.chart, tick));
            format!(
                "<path class=\"grid\" d=\"M{left:.1} {y:.1}H{WIDTH}\"/>\
                 <text x=\"{:.1}\" y=\"{:.1}\" text-anchor=\"end\">{label}</text>\n",
                left - 6.0,
                y + 4.0
            )
        };
        self.ticks.iter().map(rule).collect()
    }

    /// A label that would run into the one before it is left out.
    fn foot(&self) -> String {
        let mut levels: Vec<_> = self.places.iter().zip(&self.axis.labels).collect();
        levels.sort_by(|a, b| a.0.total_cmp(b.0));
        let (mut text, mut taken) = (String::new(), f64::NEG_INFINITY);
        for (x, label) in levels {
            let mut short: String = label.chars().take(LONGEST_LABEL).collect();
            short.extend((short.len() < label.len()).then_some('…'));
            let reach = CHARACTER * (short.chars().count() + 1) as f64 / 2.0;
            if x - reach >= taken {
                taken = x + reach;
                let (y, short) = (FOOT + 17.0, escape_markup(&short));
                text += &format!(
                    "<text x=\"{x:.1}\" y=\"{y}\" text-anchor=\"middle\">{short}</text>\n"
                );
            }
        }
        text
    }

    fn marks(&self, line: &Line, shift: f64) -> String {
        let mut points = line.points.clone();
        points.sort_by(|a, b| self.places[a.0].total_cmp(&self.places[b.0]));
        let (mut marks, mut joins, mut is_joined) = (String::new(), String::new(), false);
        for (position, combination) in points {
            let Some(estimate) = self.chart.estimates[combination] else {
                is_joined = false;
                continue;
            };
            let (x, y) = (self.places[position] + shift, self.height_of(estimate.mean.value));
            let (low, high) = self.chart.ends(estimate.mean);
            let (low, high) = (self.height_of(low), self.height_of(high));
            let level = format!("{}={}", self.axis.name, self.axis.labels[position]);
            let title =
                escape_markup(&format!("{level}: {}", self.chart.figure(estimate.mean.value)));
            joins += &format!("{}{x:.1} {y:.1}", if is_joined { 'L' } else { 'M' });
            is_joined = self.axis.numbers.is_some();
            marks += &format!(
                "<path d=\"M{x:.1} {low:.1}V{high:.1}m-3 0h6M{:.1} {low:.1}h6\"/>\
                 <circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3.5\"><title>{title}</title></circle>",
                x - 3.0
            );
        }
        format!("<path class=\"join\" d=\"{joins}\"/>{marks}")
    }
}

#[cfg(test)]
mod tests {
    use super::ticks;
    use crate::ir::Type;

    #[test]
    fn ticks_are_round_and_cover_the_span() {
        assert_eq!(ticks((3.0, 47.0), Type::NUMBER).unwrap(), [0.0, 10.0, 20.0, 30.0, 40.0, 50.0]);
        let minutes = ticks((400_000.0, 3_300_000.0), Type::Duration).unwrap();
        assert_eq!(minutes, [0, 10, 20, 30, 40, 50, 60].map(|it| f64::from(it) * 60_000.0));
        for (ty, value) in
            [(Type::Int, 0.0), (Type::Int, -7.0), (Type::Bool, 1.0), (Type::Duration, 0.0)]
        {
            let found = ticks((value, value), ty).unwrap();
            assert!(found.len() > 1 && found[0] <= value && value <= found[found.len() - 1]);
        }
        assert_eq!(ticks((-f64::MAX, f64::MAX), Type::NUMBER), None);
    }
}
