//! A player's menu in words, and the reading of an answer to it.

use crate::exec::{Possibility, Run};
use crate::ir::{Program, Stock};
use crate::syntax::composed;
use crate::trace::printable;

pub(crate) fn menu_lines(program: &Program, run: &Run, menu: &[Possibility]) -> Vec<String> {
    let (mut lines, mut heading) = (Vec::new(), None);
    for (position, possibility) in menu.iter().enumerate() {
        if heading.replace((possibility.player, possibility.is_offer()))
            != Some((possibility.player, possibility.is_offer()))
        {
            let name = run.show(program).name(possibility.player, run.world.stamp);
            let stock = if possibility.is_offer() { Stock::Offers } else { Stock::Choice };
            lines.push(printable(&program.translation.stock(stock, &[&name]), " "));
        }
        lines.push(format!("  {}. {}", position + 1, printable(&possibility.shown, " ")));
    }
    lines
}

/// The line that a recorded answer means: by its number, its label, or else its label as it is shown.
pub(crate) fn find_answer<'m>(menu: &'m [Possibility], answer: &str) -> Option<&'m Possibility> {
    find_by(menu, answer, |it| &it.label).or_else(|| find_by(menu, answer, |it| &it.shown))
}

/// The same for an answer that is typed under the menu, where what is shown comes first.
pub(crate) fn find_typed<'m>(menu: &'m [Possibility], answer: &str) -> Option<&'m Possibility> {
    find_by(menu, answer, |it| &it.shown).or_else(|| find_by(menu, answer, |it| &it.label))
}

/// A label matches in any case and spacing, and with either apostrophe.
fn find_by<'m>(
    menu: &'m [Possibility],
    answer: &str,
    label: fn(&Possibility) -> &str,
) -> Option<&'m Possibility> {
    let plain = |text: &str| {
        composed(text)
            .to_lowercase()
            .replace('’', "'")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let answer = answer.trim();
    let by_number =
        || menu.get(answer.trim_end_matches('.').parse::<usize>().ok()?.checked_sub(1)?);
    let loosely =
        || menu.iter().find(|it| plain(label(it)) == plain(answer.trim_matches(['"', '“', '”'])));
    by_number().or_else(|| menu.iter().find(|it| label(it) == answer)).or_else(loosely)
}
