//! Why an arm of a choice was not taken: it was spent, it scored less, or other words were typed.

use super::view::View;
use super::{Context, Finding, Inquiry, MOST_WAYS, values};
use crate::engine::systems::choices::taken::Taking;
use crate::ir::{Chooser, Expr, Label, Type};

/// Says when an arm that is `once` had been taken before.
pub(super) fn spent(cx: Context, chooser: &Chooser, label: &Label, view: &View) -> Vec<Finding> {
    let taker = match chooser {
        Chooser::Player(player, _) => cx.value(view, player).and_then(|it| it.entity()),
        Chooser::Chance | Chooser::Most | Chooser::Map(..) => {
            view.frame().first().and_then(|lead| lead.entity())
        }
    };
    let is_it = |it: &&Taking| {
        let is_own = it.arm == label.span && (it.taker.is_none() || it.taker == taker);
        label.is_once && is_own && it.time <= view.at.time()
    };
    let words = |taking: &Taking| {
        let variables = taking.binding.iter().zip(&label.binder.variables);
        let binding = variables.map(|(value, it)| cx.show().brief(value, it.domain.ty()));
        let binding = binding.collect::<Vec<_>>().join(", ");
        let binding = if binding.is_empty() { binding } else { format!(" for {binding}") };
        let (place, time) = (cx.place(label.value.span), cx.show().time(taking.time));
        Finding::plain(format!("the arm {place} is `once`, and had been taken{binding} at {time}"))
    };
    cx.systems.arms_taken.in_order().into_iter().filter(is_it).take(MOST_WAYS).map(words).collect()
}

/// The scores of arms that have no variables.
pub(super) fn scores(inquiry: &mut Inquiry, labels: [&Label; 2], view: &View) -> Vec<Finding> {
    let cx = inquiry.cx;
    let scored = |label: &Label| {
        let score = cx.value(view, &label.value).filter(|it| !it.is_none())?;
        let (place, score) = (cx.place(label.value.span), cx.show().brief(&score, Type::NUMBER));
        let text = format!("the arm {place} scored {score}");
        Some(inquiry.explain(text, |it| values::parts(it, view, &label.value)))
    };
    labels.into_iter().filter(|it| it.binder.variables.is_empty()).filter_map(scored).collect()
}

pub(super) fn typed_words(cx: Context, player: &Expr, view: &View) -> Option<Finding> {
    let player = cx.value(view, player)?.entity()?;
    let words = cx.world.attribute(player, cx.program.dialogue.typed?, view.at);
    let (player, words) = (cx.show().entity(player), cx.show().value(words, Type::Text));
    Some(Finding::plain(format!("{player} had typed {words}")))
}
