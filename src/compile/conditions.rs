//! Lowers conditions that are watched, and lists the signals that can change each.

use super::Compiler;
use super::scope::Viewer;
use super::types::written_part;
use crate::analysis::{Reading, stray_now};
use crate::ir::{Binder, Condition, ConditionId, Expr, Read, ReadArg, Type};
use crate::source::Code;
use crate::syntax::ast;

impl Compiler<'_> {
    pub(super) fn condition(&mut self, expr: &ast::Expr) -> ConditionId {
        let test = self.watched(expr, Type::Bool, "a condition");
        self.add_condition(test)
    }

    /// Lowers a value whose every change has to be noticed.
    pub(super) fn watched(&mut self, expr: &ast::Expr, ty: Type, place: &str) -> Expr {
        self.scope.is_watched = true;
        let value = self.steady(expr, ty, place);
        self.scope.is_watched = false;
        if let Some(now) = stray_now(&value) {
            let span = written_part(&value, now);
            let message = "this use of the time changes continuously, so it cannot be watched";
            let help = "compare it, as in `now - came > 5min`; round it, as in `floor(now / 1h)`; or use `every`";
            self.refuse(Code::UNWATCHABLE, span, message, help);
        }
        self.check_watched_maps(&value);
        value
    }

    pub(super) fn add_condition(&mut self, expr: Expr) -> ConditionId {
        let reads = self.expr_reads(&expr);
        self.program.conditions.push(Condition { expr, reads })
    }

    /// What can change a value.
    pub(super) fn expr_reads(&self, expr: &Expr) -> Vec<Read> {
        self.reading().of(expr)
    }

    /// What can change the set of a rule's bindings.
    pub(super) fn binder_reads(&self, binder: &Binder) -> Vec<Read> {
        self.reading().of_binder(binder)
    }

    pub(super) fn reading(&self) -> Reading<'_> {
        let viewer = self.scope.viewer.map(|viewer| match viewer {
            Viewer::Slot(slot) => ReadArg::Slot(slot),
            Viewer::Anyone => ReadArg::Any,
        });
        Reading { program: self.program, bound_slots: self.scope.next_slot, viewer }
    }
}
