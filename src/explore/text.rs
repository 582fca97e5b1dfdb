//! The report for a terminal.

use unicode_width::UnicodeWidthStr;

use super::report::{FaultReport, Report, Share, Spread, Table};

/// A longer label does not push every row's figures along.
const WIDEST_LABEL: usize = 48;
const WIDTH: usize = 100;

pub(crate) fn text(report: &Report) -> String {
    let (Report { title, command, .. }, summary) = (report, report.summary.join("\n"));
    let mut blocks = vec![format!("{title}: {summary}\nTo play a seed again: {command}\n")];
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
        let bars =
            spread.bins.iter().map(|(_, count)| BARS[(count * 8).div_ceil(tallest) as usize]);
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
