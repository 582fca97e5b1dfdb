//! A player's menu in words, and the reading of an answer to it.

use std::collections::HashSet;

use crate::engine::{Possibility, Run};
use crate::ir::{Program, Stock};
use crate::syntax::composed;
use crate::trace::printable;
use crate::world::Outcome;

/// The answer that lets time pass.
pub(crate) const WAIT: &str = "(wait)";
/// The answer that ends a game at a terminal.
pub(crate) const LEAVE: &str = "q";

/// The lines that can be taken now, each with the key that stands before it.
pub(crate) struct Menu {
    pub lines: Vec<Possibility>,
    pub keys: Vec<String>,
    /// Numbers would be mistaken for labels here, so the keys are letters.
    pub is_lettered: bool,
}

/// Where an answer comes from, which decides what it is matched against first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Under the menu: the label as it is shown, the scenario's own label, or the key.
    Typed,
    /// In a file: the scenario's own label, the label as it is shown, the key, or the position.
    Recorded,
    /// In a file of version 1, where a number is a position even if it is also a label.
    Version1,
}

impl Menu {
    pub fn of(program: &Program, run: &mut Run) -> Outcome<Menu> {
        let lines = run.menu(program)?;
        let labels = || lines.iter().flat_map(|line| [&*line.label, &*line.shown]);
        let is_lettered = labels().any(is_number);
        let keys = if is_lettered {
            let taken: HashSet<String> = labels().chain([LEAVE]).map(plain).collect();
            (1..).map(letters).filter(|key| !taken.contains(key)).take(lines.len()).collect()
        } else {
            (1..=lines.len()).map(|number| number.to_string()).collect()
        };
        Ok(Menu { lines, keys, is_lettered })
    }

    /// Whether an event waits for an answer, which it does not for an offer.
    pub fn has_choice(&self) -> bool {
        !self.lines.iter().all(Possibility::is_offer)
    }

    pub fn text(&self, program: &Program, run: &Run) -> Vec<String> {
        let (mut text, mut heading) = (Vec::new(), None);
        for (line, key) in self.lines.iter().zip(&self.keys) {
            let section = (line.player, line.is_offer());
            if heading.replace(section) != Some(section) {
                let name = run.show(program).name(line.player, run.world.stamp());
                let stock = if line.is_offer() { Stock::Offers } else { Stock::Choice };
                text.push(printable(&program.translation.stock(stock, &[&name]), " "));
            }
            text.push(format!("  {key}. {}", printable(&line.shown, " ")));
        }
        text
    }

    /// The position of the line that an answer means.
    pub fn find(&self, answer: &str, reading: Reading) -> Option<usize> {
        let answer = answer.trim();
        let by_label = |answer| self.find_label(answer, |line| &line.label);
        let by_shown = |answer| self.find_label(answer, |line| &line.shown);
        // A key may be copied from the menu with its full stop.
        let key = answer.trim_end_matches('.');
        let by_key = || self.keys.iter().position(|own| own.eq_ignore_ascii_case(key));
        let number = key.parse::<usize>().ok();
        let by_position = || number?.checked_sub(1).filter(|position| *position < self.lines.len());
        let digits = number.map(|number| number.to_string());
        let by_digits = || digits.as_deref().and_then(|it| by_label(it).or_else(|| by_shown(it)));
        let labelled = match reading {
            Reading::Typed => by_shown(answer).or_else(|| by_label(answer)),
            Reading::Recorded => by_label(answer).or_else(|| by_shown(answer)),
            Reading::Version1 => {
                by_position().or_else(|| by_label(answer)).or_else(|| by_shown(answer))
            }
        };
        // Under a menu of letters, a number that is no label is a wrong answer, and not a position.
        let counts_lines = !(self.is_lettered && reading == Reading::Typed);
        let keyed = || by_key().or_else(|| by_position().filter(|_| counts_lines));
        labelled.or_else(by_digits).or_else(keyed)
    }

    /// A label outlives a change to the scenario, so the key is written only where the label would be misread.
    pub fn written(&self, position: usize, reading: Reading) -> String {
        let label = &*self.lines[position].label;
        let is_plain = label == label.trim()
            && !label.is_empty()
            && !label.starts_with('#')
            && !label.contains(char::is_control)
            && label != WAIT;
        if is_plain && self.find(label, reading) == Some(position) {
            label.to_owned()
        } else {
            self.keys[position].clone()
        }
    }

    /// Takes a line, and leaves in the run's transcript each way in which a file may have named it.
    pub fn take(&self, position: usize, program: &Program, run: &mut Run) -> Outcome {
        let line = &self.lines[position];
        let others =
            [line.shown.to_string(), self.keys[position].clone(), (position + 1).to_string()];
        let fits = |answer: &String| self.find(answer, Reading::Recorded) == Some(position);
        let mut spellings = vec![self.written(position, Reading::Recorded)];
        spellings.extend(others.into_iter().filter(fits));
        spellings.dedup();
        run.act_on_spelt(program, line, spellings)
    }

    fn find_label(&self, answer: &str, label: fn(&Possibility) -> &str) -> Option<usize> {
        let exactly = self.lines.iter().position(|line| label(line) == answer);
        let loose = plain(answer.trim_matches(QUOTES));
        exactly.or_else(|| self.lines.iter().position(|line| plain(label(line)) == loose))
    }
}

const QUOTES: [char; 3] = ['"', '“', '”'];

/// Whether an answer is a spelling of another, as that of a label may be.
pub(crate) fn is_spelling_of(answer: &str, other: &str) -> bool {
    let bare = |text: &str| plain(text.trim_matches(QUOTES).trim_end_matches('.'));
    bare(answer) == bare(other)
}

/// A label matches in any case and spacing, and with either apostrophe.
fn plain(text: &str) -> String {
    let text = composed(text).to_lowercase().replace('’', "'");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_number(label: &str) -> bool {
    label.contains(char::is_numeric)
        && label.chars().all(|c| c.is_numeric() || c.is_whitespace() || "+-−.,".contains(c))
}

/// 1 is `a`, 26 is `z`, and 27 is `aa`.
fn letters(mut number: usize) -> String {
    let mut key = String::new();
    while number > 0 {
        key.insert(0, char::from(b'a' + ((number - 1) % 26) as u8));
        number = (number - 1) / 26;
    }
    key
}
