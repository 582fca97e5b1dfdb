//! Follows the steps of a script through an edit.

mod pairing;
pub(crate) mod shape;

use rustc_hash::FxHashMap;

use crate::ir::{Command, Instruction, Op, Pc, Program, Slot, kinds};

/// A script's instructions, with the scenario that they are in.
#[derive(Clone, Copy)]
pub(crate) struct Steps<'a> {
    pub program: &'a Program,
    pub all: &'a [Instruction],
}

/// Which step of a new script each step of an old one has become.
pub(crate) struct Alignment<'a> {
    pub old: Steps<'a>,
    pub new: Steps<'a>,
    /// By the old steps. With none, the two scripts are the same.
    pairs: Option<Vec<Option<Pc>>>,
    /// The new slot of each old variable that a step binds.
    slots: FxHashMap<Slot, Slot>,
}

impl Steps<'_> {
    /// A step as it is written, without its layout.
    fn text(self, pc: Pc) -> String {
        self.program.sources.text(self.all[pc].span).split_whitespace().collect()
    }

    pub fn quote(self, pc: Pc) -> String {
        self.program.sources.quote(self.all[pc].span)
    }
}

impl<'a> Alignment<'a> {
    pub fn of_equals(old: Steps<'a>, new: Steps<'a>) -> Alignment<'a> {
        Alignment { old, new, pairs: None, slots: FxHashMap::default() }
    }

    pub fn find(old: Steps<'a>, new: Steps<'a>) -> Alignment<'a> {
        let pairs = Some(pairing::pair(old, new));
        let mut alignment = Alignment { old, new, pairs, slots: FxHashMap::default() };
        for pc in 0..old.all.len() {
            let bound = alignment.step(pc).map(|to| alignment.bound_by(pc, to));
            for (from, to) in bound.unwrap_or_default() {
                alignment.slots.entry(from).or_insert(to);
            }
        }
        alignment
    }

    pub fn is_edited(&self) -> bool {
        self.pairs.is_some()
    }

    /// `None` if the step has gone.
    pub fn step(&self, old: Pc) -> Option<Pc> {
        match &self.pairs {
            Some(pairs) => *pairs.get(old)?,
            None => (old < self.new.all.len()).then_some(old),
        }
    }

    pub fn slot(&self, old: Slot) -> Option<Slot> {
        if self.is_edited() { self.slots.get(&old).copied() } else { Some(old) }
    }

    /// Whether a step is written as it was.
    pub fn keeps_text(&self, old: Pc, new: Pc) -> bool {
        !self.is_edited() || self.old.text(old) == self.new.text(new)
    }

    /// Where a thread goes on that was between two steps, with `next` to come.
    pub fn gap_before(&self, next: Pc) -> Option<Pc> {
        if !self.is_edited() || next == 0 {
            return (next < self.new.all.len().max(1)).then_some(next);
        }
        let is_plain = |pc: Pc| {
            !matches!(self.old.all[pc].op, kinds::control!() | kinds::blocks!() | Op::Choose { .. })
        };
        let is_written = !matches!(self.old.all.get(next)?.op, Op::Jump(_) | Op::End);
        let after_last = self.step(next - 1).filter(|_| is_plain(next - 1)).map(|pc| pc + 1);
        let end = self.new.all.len().checked_sub(1).filter(|_| next + 1 == self.old.all.len());
        after_last.or(self.step(next).filter(|_| is_written)).or(end)
    }

    /// Whether each `for` loop round a step was round it before. A new one would have nothing to run through.
    pub fn keeps_loops(&self, old: Pc, new: Pc) -> bool {
        let before = || shape::for_loops_round(self.old.all, old).filter_map(|it| self.step(it));
        !self.is_edited()
            || shape::for_loops_round(self.new.all, new).all(|head| before().any(|it| it == head))
    }

    /// The variables that a step binds, each with its slot in the new script.
    fn bound_by(&self, old: Pc, new: Pc) -> Vec<(Slot, Slot)> {
        let (was, is) = (&self.old.all[old].op, &self.new.all[new].op);
        let (Op::Choose { arms: old_arms, .. }, Op::Choose { arms: new_arms, .. }) = (was, is)
        else {
            return bound_slots(was).into_iter().zip(bound_slots(is)).collect();
        };
        let mut slots = Vec::new();
        for (label, start) in old_arms {
            let is_written = |pc: &Pc| !matches!(self.old.all[*pc].op, Op::Jump(_) | Op::End);
            let inside = (*start..shape::end_of(self.old.all, old)).filter(is_written);
            let Some(moved) = inside.filter_map(|pc| self.step(pc)).next() else { continue };
            let Some((now, _)) = new_arms.iter().rfind(|(_, start)| *start <= moved) else {
                continue;
            };
            let both = label.binder.variables.iter().zip(&now.binder.variables);
            slots.extend(both.map(|(from, to)| (from.slot, to.slot)));
        }
        slots
    }
}

fn bound_slots(op: &Op) -> Vec<Slot> {
    match op {
        Op::Command(Command::Let(slot, _) | Command::Spawn(slot, _)) | Op::Countdown(slot, _) => {
            vec![*slot]
        }
        // The slot after a list's holds the place in it.
        Op::Next { list, variables, .. } => [&[*list, Slot(list.0 + 1)], &variables[..]].concat(),
        Op::ForkEach { variables, .. } => variables.clone(),
        Op::Command(_)
        | Op::Act(_)
        | Op::Call(_)
        | Op::Wait(_)
        | Op::WaitUntil(_)
        | Op::Fail(_)
        | Op::Jump(_)
        | Op::JumpUnless(..)
        | Op::Break { .. }
        | Op::Collect { .. }
        | Op::Fork { .. }
        | Op::Try { .. }
        | Op::Within { .. }
        | Op::Queue { .. }
        | Op::Achieve { .. }
        | Op::Choose { .. }
        | Op::End => Vec::new(),
    }
}
