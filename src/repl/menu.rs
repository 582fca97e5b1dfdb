//! A player's menu in words, and the reading of an answer to it.

use crate::exec::{Possibility, Run};
use crate::syntax::composed;
use crate::trace::printable;

pub(crate) fn menu_lines(run: &Run, menu: &[Possibility]) -> Vec<String> {
    let (mut lines, mut heading) = (Vec::new(), None);
    for (position, possibility) in menu.iter().enumerate() {
        if heading.replace((possibility.player, possibility.is_offer()))
            != Some((possibility.player, possibility.is_offer()))
        {
            let name = printable(&run.world.name_of(possibility.player, run.world.stamp), " ");
            lines.push(format!(
                "{name} {}:",
                if possibility.is_offer() { "may" } else { "has to choose" }
            ));
        }
        lines.push(format!("  {}. {}", position + 1, printable(&possibility.label, " ")));
    }
    lines
}

/// The line that an answer means: by its number, or by its label, in any case and spacing.
pub(crate) fn find_answer<'m>(menu: &'m [Possibility], answer: &str) -> Option<&'m Possibility> {
    let plain =
        |text: &str| composed(text).to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let answer = answer.trim();
    let by_number =
        || menu.get(answer.trim_end_matches('.').parse::<usize>().ok()?.checked_sub(1)?);
    let loosely =
        || menu.iter().find(|it| plain(&it.label) == plain(answer.trim_matches(['"', '“', '”'])));
    by_number().or_else(|| menu.iter().find(|it| *it.label == *answer)).or_else(loosely)
}
