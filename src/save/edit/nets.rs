//! Follows the transitions and branches of a net through an edit.

use crate::ir::{Branch, Net, Program, Transition};

/// A net, with the scenario that it is in.
#[derive(Clone, Copy)]
pub(crate) struct NetOf<'a>(pub &'a Program, pub &'a Net);

impl<'a> NetOf<'a> {
    fn names(self, states: &[usize]) -> Vec<&'a str> {
        states.iter().map(|&state| self.1.states[state].name.as_str()).collect()
    }

    fn outputs(self, transition: &Transition) -> Vec<Vec<&'a str>> {
        transition.branches.iter().map(|branch| self.names(&branch.outputs)).collect()
    }

    fn label(self, branch: &Branch) -> Option<String> {
        branch.label.as_ref().map(|label| self.0.sources.quote(label.value.span))
    }
}

/// The transition that leaves the same states. Where several do, it is the one that leads to the same states.
pub(crate) fn follow_transition(old: NetOf, new: NetOf, position: usize) -> Option<usize> {
    let (was, is) = (&old.1.transitions, &new.1.transitions);
    let inputs = old.names(&was.get(position)?.inputs);
    let by_inputs = |net: NetOf, it: &Transition| net.names(&it.inputs) == inputs;
    let outputs = old.outputs(&was[position]);
    let by_both = |net: NetOf, it: &Transition| by_inputs(net, it) && net.outputs(it) == outputs;
    same_rank(position, (was, |it| by_both(old, it)), (is, |it| by_both(new, it))).or_else(|| {
        same_rank(position, (was, |it| by_inputs(old, it)), (is, |it| by_inputs(new, it)))
    })
}

/// The branch with the same label or, failing that, the one that leads to the same states, or stands in the same place.
pub(crate) fn follow_branch(
    (old, was): (NetOf, &Transition),
    (new, is): (NetOf, &Transition),
    position: usize,
) -> Option<usize> {
    let (was, is) = (&was.branches, &is.branches);
    let (label, outputs) = (old.label(was.get(position)?), old.names(&was[position].outputs));
    let by_label = |net: NetOf, it: &Branch| net.label(it) == label;
    let by_outputs = |net: NetOf, it: &Branch| net.names(&it.outputs) == outputs;
    same_rank(position, (was, |it| by_label(old, it)), (is, |it| by_label(new, it)))
        .or_else(|| {
            same_rank(position, (was, |it| by_outputs(old, it)), (is, |it| by_outputs(new, it)))
        })
        .or((was.len() == is.len()).then_some(position))
}

/// If an old item is the nth of those that are alike, this is the position of the nth new one that is.
fn same_rank<T>(
    position: usize,
    (old, was_alike): (&[T], impl Fn(&T) -> bool),
    (new, is_alike): (&[T], impl Fn(&T) -> bool),
) -> Option<usize> {
    let rank = old[..position].iter().filter(|item| was_alike(item)).count();
    (0..new.len()).filter(|&at| is_alike(&new[at])).nth(rank)
}
