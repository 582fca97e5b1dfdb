//! The report for a terminal.

use unicode_width::UnicodeWidthStr;

use super::charts::{Chart, Charts};
use super::report::{FaultReport, Report, Share, Table};
use super::spread::Spread;

/// A longer label does not push every row's figures along.
const WIDEST_LABEL: usize = 48;
const WIDTH: usize = 100;
const PLOT_WIDTH: usize = 21;

pub(crate) fn text(report: &Report) -> String {
    let (Report { title, command, .. }, summary) = (report, report.summary.join("\n"));
    let mut blocks = vec![format!("{title}: {summary}\nTo play a seed again: {command}\n")];
    blocks.extend(report.charts.all.iter().map(|it| chart(&report.charts, it)));
    blocks.extend(report.charts.notes.iter().map(|note| format!("{note}\n")));
    blocks.extend(tables(&report.tables));
    blocks.extend(report.spreads.iter().map(spread));
    if !report.never.is_empty() {
        let lines =
            report.never.iter().map(|(what, names)| wrapped(&format!("  never {what}:"), names));
        blocks.push(format!(
            "What never happened ({})\n{}",
            report.never_note,
            String::from_iter(lines)
        ));
    }
    for FaultReport { seeds, message, command } in &report.faults {
        blocks
            .push(format!("An error in {seeds}:\n{}\nTo see it: {command}\n", message.trim_end()));
    }
    blocks.join("\n")
}

/// A row for each combination, which ends with a plot of its mean and interval.
fn chart(charts: &Charts, chart: &Chart) -> String {
    let names = charts.axes.iter().map(|axis| axis.name.as_str()).chain(Chart::COLUMNS);
    let mut rows = vec![names.map(str::to_owned).collect::<Vec<_>>()];
    rows.extend((0..chart.estimates.len()).map(|combination| {
        charts.labels(combination).map(str::to_owned).chain(chart.cells(combination)).collect()
    }));
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let mut text = format!("{}\n", chart.heading);
    for (position, row) in rows.iter().enumerate() {
        let mut line = String::new();
        for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
            let padding = " ".repeat(width - cell.width());
            let is_label = column < charts.axes.len();
            line +=
                &if is_label { format!("  {cell}{padding}") } else { format!("  {padding}{cell}") };
        }
        let plot = position.checked_sub(1).and_then(|combination| whisker(chart, combination));
        text += format!("{line}  {}", plot.unwrap_or_default()).trim_end();
        text.push('\n');
    }
    text
}

/// The scale runs from the lowest end of any row's interval to the highest.
fn whisker(chart: &Chart, combination: usize) -> Option<String> {
    let (mean, (least, most)) = (chart.estimates[combination]?.mean, chart.span()?);
    let place =
        |value: f64| ((value - least) / (most - least) * (PLOT_WIDTH - 1) as f64).round() as usize;
    let (low, high) = chart.ends(mean);
    let mark = |column| match column {
        _ if column == place(mean.value) => '●',
        _ if (place(low)..=place(high)).contains(&column) => '─',
        _ => ' ',
    };
    (least < most).then(|| format!("|{}|", String::from_iter((0..PLOT_WIDTH).map(mark))))
}

/// All the tables have their columns in the same places.
fn tables(tables: &[Table]) -> Vec<String> {
    let lines_of = |table: &Table| {
        let mut columns = Share::COLUMNS.map(str::to_owned);
        if table.rows.iter().all(|row| row.frequency.first_without.is_none()) {
            columns[4].clear();
        }
        let rows = table.rows.iter().map(|row| (format!("  {}", row.label), row.cells()));
        Vec::from_iter(std::iter::once((table.heading.clone(), columns)).chain(rows))
    };
    let tables: Vec<_> = tables.iter().map(lines_of).collect();
    let all = || tables.iter().flatten();
    let labels = all().map(|(label, _)| label.width()).filter(|width| *width <= WIDEST_LABEL);
    let label_width = labels.max().unwrap_or(0);
    let widths: [usize; 5] = std::array::from_fn(|column| {
        all().map(|(_, cells)| cells[column].len()).max().unwrap_or(0)
    });
    let line = |(label, cells): &(String, [String; 5])| {
        let mut line = match label_width.checked_sub(label.width()) {
            Some(padding) => format!("{label}{:padding$}", ""),
            None => format!("{label}\n{:label_width$}", ""),
        };
        line.extend(cells.iter().zip(widths).map(|(cell, width)| format!("  {cell:>width$}")));
        format!("{}\n", line.trim_end())
    };
    tables.iter().map(|lines| lines.iter().map(line).collect()).collect()
}

fn spread(spread: &Spread) -> String {
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let figures: Vec<String> =
        spread.figures.iter().map(|(name, it)| format!("{name} {it}")).collect();
    let mut text = format!("{}: {}\n  {}\n", spread.heading, spread.words, figures.join(", "));
    if let Some(tallest) = spread.bins.iter().map(|(_, count)| *count).max() {
        let bars = spread
            .bins
            .iter()
            .map(|(_, count)| BARS[(u128::from(*count) * 8).div_ceil(tallest.into()) as usize]);
        text += &format!("  {} |{}| {}\n", spread.ends[0], String::from_iter(bars), spread.ends[1]);
    }
    text
}

fn wrapped(opening: &str, names: &[String]) -> String {
    let (mut text, mut column) = (opening.to_owned(), opening.width());
    for (position, name) in names.iter().enumerate() {
        if position > 0 && column + name.width() + 2 > WIDTH {
            (text, column) = (text + "\n   ", 3);
        }
        text += &format!(" {name}{}", if position + 1 < names.len() { "," } else { "\n" });
        column += name.width() + 2;
    }
    text
}
