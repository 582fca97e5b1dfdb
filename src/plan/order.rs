//! Which steps of a plan must wait for which.
//!
//! Two steps stay in order only if they interfere, as in Bäckström, "Computational Aspects of
//! Reordering Plans" (JAIR 1998). Every order of the steps that respects the result is a plan,
//! and ends in the same state.

use rustc_hash::FxHashMap;

use super::influence::Directions;
use super::{Change, Operator, OperatorId, Subject, Task, bits};

/// For each step, the earlier steps that it directly waits for, by their places in `steps`.
/// `must_follow(earlier, later)` adds orderings of the caller's own, such as a shared agent.
pub(crate) fn partial_order(
    task: &Task,
    steps: &[OperatorId],
    must_follow: impl Fn(usize, usize) -> bool,
) -> Vec<Vec<usize>> {
    let footprints: Vec<Footprint> =
        steps.iter().map(|&step| Footprint::of(task, task.operator(step))).collect();
    let mut ancestors: Vec<Vec<u64>> = Vec::with_capacity(steps.len());
    let mut order = Vec::with_capacity(steps.len());
    for later in 0..steps.len() {
        let mut implied = vec![0; bits::words_for(later)];
        let mut direct = Vec::new();
        for earlier in (0..later).rev() {
            if bits::contains(&implied, earlier as u32) {
                continue;
            }
            if must_follow(earlier, later) || footprints[earlier].precedes(&footprints[later]) {
                direct.push(earlier);
                bits::insert(&mut implied, earlier as u32);
                bits::unite(&mut implied, &ancestors[earlier]);
            }
        }
        direct.reverse();
        order.push(direct);
        ancestors.push(implied);
    }
    order
}

#[derive(Default)]
struct Footprint {
    uses: FxHashMap<Subject, Use>,
    /// The invariants that read something that the step changes.
    invariants: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Use {
    /// The directions that favour the step. If its effects read the subject, both.
    needs: Directions,
    moves: Directions,
    is_assigned: bool,
}

impl Footprint {
    fn of(task: &Task, operator: &Operator) -> Footprint {
        let mut footprint = Footprint::default();
        operator.precondition.visit_needs(true, &mut |subject, way| footprint.need(subject, way));
        for effect in &operator.effects {
            effect.condition.visit_reads(&mut |subject| footprint.need(subject, Directions::BOTH));
            for change in &effect.changes {
                if let Some(operand) = change.operand() {
                    operand.visit_reads(&mut |subject| footprint.need(subject, Directions::BOTH));
                }
                let usage = footprint.uses.entry(change.subject()).or_default();
                usage.moves = usage.moves.with(change.directions());
                usage.is_assigned |= matches!(change, Change::Assign(..));
            }
        }
        for (index, invariant) in task.invariants.iter().enumerate() {
            let mut is_touched = false;
            invariant.visit_reads(&mut |subject| {
                is_touched |= footprint.uses.get(&subject).is_some_and(|usage| usage.changes());
            });
            footprint.invariants.extend(is_touched.then_some(index));
        }
        footprint
    }

    fn need(&mut self, subject: Subject, directions: Directions) {
        let usage = self.uses.entry(subject).or_default();
        usage.needs = usage.needs.with(directions);
    }

    fn precedes(&self, later: &Footprint) -> bool {
        let interferes = |(subject, first): (&Subject, &Use)| {
            later.uses.get(subject).is_some_and(|second| first.precedes(*second, *subject))
        };
        self.uses.iter().any(interferes)
            || self.invariants.iter().any(|invariant| later.invariants.contains(invariant))
    }
}

impl Use {
    fn changes(self) -> bool {
        self.moves != Directions::NONE
    }

    fn precedes(self, later: Use, subject: Subject) -> bool {
        let enables = self.moves.meets(later.needs);
        let is_threatened = later.moves.meets(self.needs.reversed());
        let clashes = match subject {
            Subject::Atom(_) => self.moves.meets(later.moves.reversed()),
            // Increases commute.
            Subject::Variable(_) => {
                self.changes() && later.changes() && (self.is_assigned || later.is_assigned)
            }
        };
        enables || is_threatened || clashes
    }
}
