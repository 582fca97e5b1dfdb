//! Tells a sheet's data from what spreadsheets and people put round it: totals, notes and repeated headers.
//!
//! A row is left out only on good evidence. Where a last row could as well be data, it is refused.
//! Among the data, a row is kept unless its words or its figures show that it is none.

use rustc_hash::FxHashMap;

use super::figures::{Tallies, is_figure};
use super::titles::Title;
use super::{Cell, Sheet, says_no_value};
use crate::syntax::is_name;

const TOTALS: &str = "a row of totals or means";
const NOTE: &str = "a note";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Data,
    /// A line that is drawn across the table, as in Markdown.
    Rule,
    /// Each has what the row is taken for.
    LeftOut(&'static str),
    Doubtful(&'static str),
}

struct Row<'a> {
    position: usize,
    cells: &'a [Cell],
    /// Its name, or else the words that it begins with.
    text: &'a str,
    /// `None` if it has neither.
    title: Option<Title>,
    is_named: bool,
    /// Whether it has nothing but its title.
    is_lone: bool,
    follows_gap: bool,
}

/// What the rows so far have shown.
#[derive(Default)]
struct Body {
    all: Tallies,
    /// The rows since the last subtotal.
    section: Tallies,
    has_gaps: bool,
    has_nameless: bool,
    has_lone: bool,
    has_prose: bool,
}

/// A verdict for each row. `text` is the whole file.
pub(super) fn judge(
    sheet: &Sheet,
    text: &str,
    name_column: usize,
    is_known: &dyn Fn(&Cell) -> bool,
) -> Vec<Verdict> {
    let (mut verdicts, mut rows) = (Vec::new(), Vec::new());
    let above = std::iter::once(&sheet.header).chain(&sheet.rows);
    for (position, (cells, above)) in sheet.rows.iter().zip(above).enumerate() {
        let verdict = by_shape(cells, &sheet.header);
        if verdict == Verdict::Data {
            let mut row = Row::new(position, cells, name_column, has_gap(text, above, cells));
            if cells.get(name_column).is_some_and(is_known) {
                (row.title, row.is_lone) = (Some(Title::Name), false);
            }
            rows.push(row);
        }
        verdicts.push(verdict);
    }
    // The footer, if there is one, is among the rows after the last that is plainly data.
    let last_plain = rows.iter().rposition(Row::is_plainly_data);
    let (middle, end) = rows.split_at(last_plain.map_or(0, |last| last + 1));
    let mut body = Body::default();
    let mut sums = FxHashMap::<&str, usize>::default();
    for row in rows.iter().filter(|row| row.title == Some(Title::Namesake)) {
        *sums.entry(row.text).or_default() += 1;
    }
    for (at, row) in middle.iter().enumerate() {
        let verdict = match at {
            0 if sums_up_what_follows(row, &middle[1..]) => Verdict::LeftOut(TOTALS),
            _ => body.among_data(row, sums.get(row.text) > Some(&1)),
        };
        body.note(row, verdict);
        verdicts[row.position] = verdict;
    }
    let mut is_in_footer = false;
    for (at, row) in end.iter().enumerate() {
        let verdict =
            if is_in_footer { body.in_footer(row) } else { body.at_end(row, end.get(at + 1)) };
        is_in_footer |= verdict != Verdict::Data;
        body.note(row, verdict);
        verdicts[row.position] = verdict;
    }
    verdicts
}

/// Rules, fences and repeated headers are known wherever they stand.
fn by_shape(row: &[Cell], header: &[Cell]) -> Verdict {
    let is_line =
        |cell: &Cell| cell.text.chars().all(|mark| matches!(mark, '-' | '=' | ':' | '+' | '_'));
    let is_fence = |cell: &Cell| cell.text.starts_with("```") || cell.text.starts_with("~~~");
    // Files that were joined have a byte order mark before each header.
    let heading = |cell: &Cell| cell.word().replace(['\u{feff}', '"'], "");
    if filled(row).all(is_line) && filled(row).any(|cell| cell.text.len() > 1) {
        Verdict::Rule
    } else if filled(row).next().is_some_and(is_fence) {
        Verdict::LeftOut("a Markdown fence")
    } else if filled(row).map(heading).filter(|it| !it.is_empty()).eq(filled(header).map(heading)) {
        Verdict::LeftOut("a repeat of the header")
    } else {
        Verdict::Data
    }
}

fn filled(row: &[Cell]) -> impl Iterator<Item = &Cell> {
    row.iter().filter(|cell| !cell.text.is_empty())
}

/// Whether a blank row lies between two rows.
fn has_gap(text: &str, above: &[Cell], below: &[Cell]) -> bool {
    let ends = above.last().zip(below.first());
    let between =
        ends.and_then(|(last, first)| text.get(last.span.end as usize..first.span.start as usize));
    between.is_some_and(|it| it.matches('\n').count() > 1 || it.matches('\r').count() > 1)
}

/// Some reports have their totals on top.
fn sums_up_what_follows(row: &Row, below: &[Row]) -> bool {
    matches!(row.title, Some(Title::Summary | Title::Phrase)) && {
        let mut tallies = Tallies::default();
        below.iter().for_each(|row| tallies.add(row.cells));
        tallies.are_summed_up_by(row.cells)
    }
}

impl<'a> Row<'a> {
    fn new(position: usize, cells: &'a [Cell], name_column: usize, follows_gap: bool) -> Row<'a> {
        let name = cells.get(name_column).filter(|cell| !cell.text.is_empty());
        let is_lone = filled(cells).count() == 1;
        // A title may be left of the names, and then a count may stand under `name`.
        let is_title = |(column, first): &(usize, &Cell)| {
            let is_placed =
                *column < name_column || first.text.ends_with(':') || (is_lone && follows_gap);
            is_placed
                && !is_figure(&first.text)
                && (is_lone || Title::of(&first.text) != Title::Name)
        };
        let first = cells.iter().enumerate().find(|(_, cell)| !cell.text.is_empty());
        let words = name.filter(|name| !is_figure(&name.text));
        let titled = words.or_else(|| Some(first.filter(is_title)?.1)).or(name);
        Row {
            position,
            cells,
            text: titled.map_or("", |cell| &cell.text),
            title: titled.map(|cell| Title::of(&cell.text)),
            is_named: name.is_some(),
            is_lone,
            follows_gap,
        }
    }

    fn is_plainly_data(&self) -> bool {
        matches!(self.title, Some(Title::Name | Title::Prose)) && !self.is_lone && self.is_named
    }

    /// Whether it has words besides its title, as data may and totals do not.
    fn has_details(&self) -> bool {
        let is_detail = |cell: &Cell| {
            cell.text != self.text
                && !says_no_value(&cell.text)
                && !is_figure(&cell.text)
                && cell.text.contains(char::is_alphabetic)
        };
        filled(self.cells).any(is_detail) && !self.has_formula()
    }

    fn has_formula(&self) -> bool {
        filled(self.cells).any(|cell| cell.text.starts_with('=') && cell.text.ends_with(')'))
    }
}

impl Body {
    fn note(&mut self, row: &Row, verdict: Verdict) {
        if verdict == Verdict::LeftOut(TOTALS) {
            self.section = Tallies::default();
        } else if verdict == Verdict::Data {
            self.all.add(row.cells);
            self.section.add(row.cells);
            self.has_gaps |= row.follows_gap && self.all.rows > 1;
            self.has_nameless |= !row.is_named;
            self.has_lone |= row.is_lone;
            self.has_prose |= row.title == Some(Title::Prose);
        }
    }

    fn is_summed_up_by(&self, row: &Row) -> bool {
        let agrees = [&self.all, &self.section].iter().any(|it| it.are_summed_up_by(row.cells));
        row.has_formula() || (agrees && !row.has_details())
    }

    /// One `Sum` among the data is somebody, whatever the figures. Only subtotals repeat the word.
    fn among_data(&self, row: &Row, is_repeated: bool) -> Verdict {
        let is_total = match row.title {
            Some(Title::Note) if row.is_lone || row.text.starts_with('#') => {
                return Verdict::LeftOut(NOTE);
            }
            Some(Title::Heading) => true,
            Some(Title::Summary | Title::Phrase) => self.is_summed_up_by(row),
            Some(Title::Namesake) => is_repeated && self.is_summed_up_by(row),
            None => !self.has_nameless && self.is_summed_up_by(row),
            _ => false,
        };
        if is_total { Verdict::LeftOut(TOTALS) } else { Verdict::Data }
    }

    /// For a row that may begin the footer.
    fn at_end(&self, row: &Row, next: Option<&Row>) -> Verdict {
        let is_set_apart = row.follows_gap && !self.has_gaps && self.all.rows > 0;
        // In a list of bare names, any row but the last few is among the data.
        let is_before_data = next.is_some_and(|next| {
            next.title == Some(Title::Name) && next.is_named && !next.follows_gap
        });
        match row.title {
            _ if is_before_data && !is_set_apart => self.among_data(row, false),
            Some(Title::Note) => Verdict::LeftOut(NOTE),
            Some(Title::Heading | Title::Summary) => Verdict::LeftOut(TOTALS),
            Some(Title::Namesake | Title::Phrase) if self.is_summed_up_by(row) => {
                Verdict::LeftOut(TOTALS)
            }
            Some(Title::Namesake | Title::Phrase) if !row.has_details() => {
                Verdict::Doubtful(TOTALS)
            }
            Some(Title::Statistic) => {
                let is_before_totals = next.is_some_and(|next| {
                    matches!(
                        next.title,
                        Some(Title::Heading | Title::Summary | Title::Namesake | Title::Statistic)
                    )
                });
                let is_bound = self.all.are_bounded_by(row.cells) && !row.has_details();
                if is_set_apart || (is_before_totals && is_bound) {
                    Verdict::Doubtful(TOTALS)
                } else {
                    Verdict::Data
                }
            }
            None if self.has_nameless => Verdict::Data,
            None if self.is_summed_up_by(row) => Verdict::LeftOut(TOTALS),
            None if row.has_details() => Verdict::Data,
            None if is_set_apart || self.all.has_a_sum_in(row.cells) => Verdict::Doubtful(TOTALS),
            Some(Title::Prose | Title::Name) => self.lone_at_end(row, is_set_apart),
            _ => Verdict::Data,
        }
    }

    /// For words that stand by themselves, or outside the column of names.
    fn lone_at_end(&self, row: &Row, is_set_apart: bool) -> Verdict {
        let is_odd =
            self.all.rows > 0 && if row.is_named { !self.has_lone } else { !self.has_nameless };
        let is_prose = row.title == Some(Title::Prose) && !self.has_prose;
        let is_identifier = row.text.starts_with(char::is_lowercase) && is_name(row.text);
        if (is_prose && is_set_apart) || (is_odd && !row.is_named && (is_prose || is_set_apart)) {
            Verdict::LeftOut(NOTE)
        } else if is_odd && (is_prose || (is_set_apart && !is_identifier)) {
            Verdict::Doubtful(NOTE)
        } else {
            Verdict::Data
        }
    }

    /// For a row below a total or a note.
    fn in_footer(&self, row: &Row) -> Verdict {
        match row.title {
            Some(Title::Note | Title::Prose) => Verdict::LeftOut(NOTE),
            Some(Title::Name) if row.is_named => Verdict::Doubtful(NOTE),
            Some(Title::Name) => Verdict::LeftOut(NOTE),
            _ if row.has_details() => Verdict::Doubtful(TOTALS),
            _ => Verdict::LeftOut(TOTALS),
        }
    }
}
