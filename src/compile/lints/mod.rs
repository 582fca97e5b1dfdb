//! Finds faults in scenarios, nets and maps whose every line is well formed.

pub(super) mod allowances;
mod maps;
mod markings;
mod nets;
mod paths;
mod search;
mod story;
mod structure;
#[cfg(test)]
mod tests;
mod times;

use rustc_hash::FxHashSet;

use super::Compiler;
use crate::source::{Code, Diagnostic, Span};
use crate::syntax::MAX_ERRORS;
use crate::syntax::ast::{Declaration, File, Headed, Item};
use allowances::Allowances;

impl Code {
    const NO_WAY_IN: Code = Code(301);
    const NO_WAY_OUT: Code = Code(302);
    const NEVER_FIRES: Code = Code(303);
    const NEVER_ENDS: Code = Code(304);
    const LEFT_RUNNING: Code = Code(305);
    const PILES_UP: Code = Code(306);
    const PARTLY_CHECKED: Code = Code(307);
    const NO_EFFECT: Code = Code(311);
    const DIVERGES: Code = Code(312);
    const LIMIT_CYCLE: Code = Code(313);
}

/// The most findings of one kind in one net or map. More would never be shown.
const MAX_FINDINGS: usize = MAX_ERRORS + 1;

impl Compiler<'_> {
    pub(super) fn lint(&mut self, files: &[File]) {
        self.lint_nets_and_maps(files);
        self.lint_times_of_day();
        // After an error, whatever the faulty part would have done seems to be missing.
        let is_sound = !self.errors.iter().any(Diagnostic::is_error);
        if is_sound {
            self.errors.extend(story::check(self.program, self.symbols));
        }
        let mut allowances = Allowances::new(&self.program.sources, files);
        self.errors.retain(|found| found.is_error() || !allowances.allow(found));
        if is_sound && story::runs_by_itself(self.program) {
            self.errors.extend(allowances.needless());
        }
    }

    /// A net or map with a line that could not be read is left alone: the rest would look wrong.
    fn lint_nets_and_maps(&mut self, files: &[File]) {
        let declarations = files.iter().flat_map(|file| &file.declarations);
        let damaged_name = |declaration: &Declaration| match &declaration.node {
            Item::Net(Headed { name, .. }) | Item::Fcm(Headed { name, .. }) => {
                self.is_damaged(declaration.span).then_some(name.span)
            }
            _ => None,
        };
        let damaged: FxHashSet<Span> = declarations.filter_map(damaged_name).collect();
        let mut budget = search::Budget::default();
        for event in self.program.events.iter().filter(|event| !damaged.contains(&event.span)) {
            if let Some(net) = &event.net {
                self.errors.extend(nets::check(&event.name, net, &mut budget));
            }
        }
        let mut steps_left = maps::MAX_STEPS;
        for (id, map) in self.program.maps.entries() {
            if !damaged.contains(&map.span) && !self.symbols.broken_maps.contains(&id) {
                self.errors.extend(maps::check(map, &mut steps_left));
            }
        }
    }
}
