//! Words for states, and for the paths that lead to a fault.

use super::structure::{Move, Structure};
use crate::source::listed;

/// A long path is shown by its last steps, and a long list by its first names.
pub(super) const STEPS_SHOWN: usize = 8;
const NAMES_SHOWN: usize = 4;

impl Structure<'_> {
    /// `start -> a, b; a -> c`, from its moves with the last first.
    pub fn path(&self, backwards: impl IntoIterator<Item = Move>) -> String {
        let mut backwards = backwards.into_iter();
        let shown = backwards.by_ref().take(STEPS_SHOWN);
        let mut steps: Vec<String> = shown.map(|step| self.step(step)).collect();
        steps.extend(backwards.next().map(|_| "…".to_owned()));
        // A step that loops back on itself need be shown only once.
        steps.dedup();
        steps.reverse();
        steps.join("; ")
    }

    fn step(&self, step: Move) -> String {
        let side = |states: &[usize]| {
            let mut names: Vec<&str> =
                states.iter().take(NAMES_SHOWN).map(|&state| self.name(state)).collect();
            names.extend((states.len() > NAMES_SHOWN).then_some("…"));
            names.join(", ")
        };
        format!("{} -> {}", side(self.inputs(step.transition)), side(self.outputs(step)))
    }

    /// "`a`, `b` and `c`".
    pub fn names(&self, states: &[usize]) -> String {
        let shown = states.iter().take(NAMES_SHOWN);
        let mut names: Vec<String> = shown.map(|&it| format!("`{}`", self.name(it))).collect();
        if states.len() > NAMES_SHOWN {
            names.push(format!("{} more", states.len() - NAMES_SHOWN));
        }
        listed(&names, "and")
    }
}
