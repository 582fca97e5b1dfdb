//! Tries bindings of the variables that are not known, up to a limit.

use std::cell::Cell;

use super::Context;
use super::view::{View, open_slots};
use crate::ir::{Expr, Id, Slot, Type};

/// How many bindings one search for a near miss may try.
const MOST_TRIES: usize = 20_000;

pub(super) struct Search<'a> {
    cx: Context<'a>,
    tries_left: Cell<usize>,
}

impl<'a> Search<'a> {
    pub fn new(cx: Context<'a>) -> Search<'a> {
        Search { cx, tries_left: Cell::new(MOST_TRIES) }
    }

    pub fn is_cut_short(&self) -> bool {
        self.tries_left.get() == 0
    }

    /// Visits each way of binding these variables, until the visitor returns true or the tries run out.
    pub fn any_binding(
        &self,
        view: &View,
        open: &[(Slot, Type)],
        visit: &mut dyn FnMut(&View) -> bool,
    ) -> bool {
        let Some((&(slot, ty), rest)) = open.split_first() else { return visit(view) };
        let mut view = view.clone();
        for value in self.cx.values_of(&view, slot, ty) {
            let Some(left) = self.tries_left.get().checked_sub(1) else { break };
            self.tries_left.set(left);
            view.put(slot, None);
            let mut others = view.values.iter().take(view.roles).flatten();
            if slot.index() < view.roles
                && value.entity().is_some()
                && others.any(|it| *it == value)
            {
                continue;
            }
            view.put(slot, Some(value));
            if self.any_binding(&view, rest, visit) {
                return true;
            }
        }
        false
    }

    /// How many of the leading tests can hold together, and a binding for which they do.
    pub fn longest_prefix(&self, view: &View, tests: &[&Expr]) -> (usize, View) {
        let mut best = (0, view.clone());
        let Some((test, rest)) = tests.split_first() else { return best };
        self.any_binding(view, &open_slots(view, test), &mut |bound| {
            if self.cx.holds(bound, test) {
                let (count, view) = self.longest_prefix(bound, rest);
                if count >= best.0 {
                    best = (count + 1, view);
                }
            }
            best.0 == tests.len()
        });
        best
    }
}
