//! When a condition held, for `ever`, `how_long` and `last_time`.

use super::view::View;
use super::{Finding, Inquiry, MOST_SHOWN, values};
use crate::ir::{History, Time};
use crate::world::{Stamp, spells};

pub(super) fn history(inquiry: &mut Inquiry, view: &View, history: &History) -> Vec<Finding> {
    let (cx, present) = (inquiry.cx, view.at.time());
    let time_of = |end| cx.value(view, end)?.int();
    let (from, to) = match &history.period {
        Some([from, to]) => match time_of(from).zip(time_of(to)) {
            Some((from, to)) => (from.max(0), to.min(present)),
            None => {
                return [from, to]
                    .into_iter()
                    .flat_map(|it| values::parts(inquiry, view, it))
                    .collect();
            }
        },
        None => (0, present),
    };
    let time = |time: Time| cx.show().time(time);
    if from > to {
        return vec![Finding::plain(format!("no time lies from {} to {}", time(from), time(to)))];
    }
    let found = cx.read(view, |eval| spells(eval, history, [from, (to + 1).min(present)]));
    let Ok(mut all) = found else { return Vec::new() };
    if to == present && cx.holds(view, &history.condition) {
        let start = all.pop_if(|[_, end]| *end == present).map_or(present, |[start, _]| start);
        all.push([start, Time::MAX]);
    }
    let then = |time| View { at: Stamp::end_of(time).min(view.at), ..view.clone() };
    let Some(&[start, end]) = all.last() else {
        let text = format!("it held at no time from {} to {}", time(from), time(to));
        return vec![inquiry.explain_once((text.clone(), view.at), text, |it| {
            values::parts(it, &then(to), &history.condition)
        })];
    };
    let words = |[start, end]: [Time; 2]| match end {
        Time::MAX => format!("it has held since {}", time(start)),
        _ => format!("it held from {} to {}", time(start), time(end.min(to))),
    };
    let mut findings = cx.left_out(all.len(), "earlier");
    let earlier = &all[all.len().saturating_sub(MOST_SHOWN)..all.len() - 1];
    findings.extend(earlier.iter().map(|&spell| Finding::plain(words(spell))));
    let text = words([start, end]);
    findings.push(inquiry.explain_once((text.clone(), view.at), text, |it| {
        it.looking_back(|it| values::parts(it, &then(start), &history.condition))
    }));
    findings
}
