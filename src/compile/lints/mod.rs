//! Finds faults in nets and maps whose every line is well formed.

mod maps;
mod markings;
mod nets;
mod paths;
mod search;
mod structure;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use super::Compiler;
use crate::source::{Code, Span};
use crate::syntax::MAX_ERRORS;
use crate::syntax::ast::{Declaration, Headed, Item};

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
    /// A net or map with a line that could not be read is left alone: the rest would look wrong.
    pub(super) fn lint(&mut self, declarations: &[&Declaration]) {
        let damaged_name = |declaration: &&Declaration| match &declaration.node {
            Item::Net(Headed { name, .. }) | Item::Fcm(Headed { name, .. }) => {
                self.is_damaged(declaration.span).then_some(name.span)
            }
            _ => None,
        };
        let damaged: FxHashSet<Span> = declarations.iter().filter_map(damaged_name).collect();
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
