//! The variables in reach, and what may be written where.

use super::Compiler;
use crate::ir::{Believer, Expr, ExprKind, Pc, Slot, Type, TypeId};
use crate::source::Span;
use crate::syntax::ast::Name;

#[derive(Clone, Default)]
pub(crate) struct Scope {
    /// Each variable with what it stands for: its slot or, in a `define`, perhaps the argument itself.
    pub(super) variables: Vec<(String, Expr)>,
    pub(super) next_slot: u32,
    /// How many of the first slots are roles.
    pub(super) roles: u32,
    /// The slots of optional roles and of group members, which can be left empty.
    pub(super) vacancies: Vec<Slot>,
    /// The slot of each `var`, with the `branches` of its declaration.
    pub(super) changeable: Vec<(Slot, u32)>,
    /// The values that have passed an `is`, each with that type.
    pub(super) narrowed: Vec<(Expr, TypeId)>,
    /// How many blocks round this step run in a thread of their own.
    pub(super) branches: u32,
    /// The loops round this step, outermost first.
    pub(super) loops: Vec<Loop>,
    /// The agent whose beliefs are read.
    pub(super) viewer: Option<Viewer>,
    pub(super) allows_actions: bool,
    pub(super) allows_moments: bool,
    pub(super) is_watched: bool,
}

#[derive(Clone)]
pub(super) struct Loop {
    /// The scope's `branches` where the loop stands.
    pub branches: u32,
    /// Each `break` that leaves it, with how many branches further in that is.
    pub breaks: Vec<(Pc, u32)>,
}

#[derive(Clone, Copy)]
pub(super) enum Viewer {
    Slot(Slot),
    /// It is known only at run time.
    Anyone,
}

impl Scope {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|(name, _)| name.as_str())
    }

    pub(super) fn find(&self, name: &str) -> Option<&Expr> {
        self.variables.iter().rev().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    pub(super) fn believer(&self) -> Believer {
        match self.viewer {
            None => Believer::Nobody,
            Some(Viewer::Slot(slot)) => Believer::Slot(slot),
            Some(Viewer::Anyone) => Believer::Somebody,
        }
    }

    /// The `branches` of the declaration, if the slot is that of a `var`.
    pub(super) fn declared_at(&self, slot: Slot) -> Option<u32> {
        self.changeable.iter().find(|(known, _)| *known == slot).map(|(_, branches)| *branches)
    }

    pub(super) fn new_slot(&mut self) -> Slot {
        self.next_slot += 1;
        Slot(self.next_slot - 1)
    }

    pub(super) fn bind(&mut self, name: &Name, ty: Type) -> Slot {
        self.bind_word(&name.text, ty, name.span)
    }

    pub(super) fn bind_word(&mut self, word: &str, ty: Type, span: Span) -> Slot {
        let slot = self.new_slot();
        self.variables.push((word.to_owned(), Expr { kind: ExprKind::Slot(slot), ty, span }));
        slot
    }

    /// The vacancies that these expressions name.
    pub(super) fn vacancies_in<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Slot> {
        let mut named = Vec::new();
        for expr in exprs.into_iter().filter(|_| !self.vacancies.is_empty()) {
            expr.walk(&mut |part| {
                if let ExprKind::Slot(slot) = part.kind
                    && self.vacancies.contains(&slot)
                {
                    named.push(slot);
                }
            });
        }
        named.sort_unstable();
        named.dedup();
        named
    }
}

impl Compiler<'_> {
    /// Lowers a part of an expression whose variables, and their slots, end with it.
    pub(super) fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let next_slot = self.scope.next_slot;
        let lowered = self.enclosed(lower);
        self.scope.next_slot = next_slot;
        lowered
    }

    /// Lowers a block whose variables end with it. Their slots are not used again.
    pub(super) fn enclosed<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, vacancies) = (self.scope.variables.len(), self.scope.vacancies.len());
        let (changeable, narrowed) = (self.scope.changeable.len(), self.scope.narrowed.len());
        let lowered = lower(self);
        self.scope.changeable.truncate(changeable);
        self.scope.narrowed.truncate(narrowed);
        self.scope.variables.truncate(variables);
        self.scope.vacancies.truncate(vacancies);
        lowered
    }
}
