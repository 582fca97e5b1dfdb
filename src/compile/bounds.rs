//! Lowers what is settled by params before the world is made: the bounds of attributes and relations, and the clock.

use super::Compiler;
use super::schema::needs_entities;
use super::types::dimension;
use crate::analysis::fold;
use crate::ir::{DAY, Expr, TableId, Type};
use crate::source::{Code, Diagnostic};
use crate::syntax::ast;

impl Compiler<'_> {
    pub(super) fn lower_bounds(&mut self, id: TableId, (low, high): &(ast::Expr, ast::Expr)) {
        let (ty, span) = (self.program.tables[id].value, low.span.to(high.span));
        if id.is_built_in() {
            let help = "keep it in range with `clamp` where it is set";
            return self.refuse(Code::MISPLACED, span, "a built-in attribute takes no range", help);
        }
        if dimension(ty).is_none() && ty != Type::Unknown {
            let message = format!("{} cannot be kept in a range", self.describe(ty));
            return self.refuse(Code::WRONG_TYPE, span, message, "only numbers and quantities can");
        }
        let outer = std::mem::take(&mut self.scope);
        let ends = [low, high].map(|end| self.settled(end, ty, "the range of a value"));
        self.scope = outer;
        if fold(&ends[0]).zip(fold(&ends[1])).is_some_and(|(low, high)| low > high) {
            return self.refuse(
                Code::OUT_OF_RANGE,
                span,
                "this range runs backwards",
                "put the lesser end first",
            );
        }
        self.program.tables[id].bounds = Some(Box::new(ends));
    }

    /// A default that stands beside its range and lies outside it is a slip.
    pub(super) fn check_default(&mut self, id: TableId, default: &Expr) {
        let Some([low, high]) = self.program.tables[id].bounds.as_deref() else { return };
        let Some(value) = fold(default) else { return };
        if fold(low).is_some_and(|low| value < low) || fold(high).is_some_and(|high| value > high) {
            let error = Diagnostic::error(
                Code::OUT_OF_RANGE,
                default.span,
                "this default is outside its range",
            );
            self.report(error.with_related(low.span.to(high.span), "the range"));
        }
    }

    pub(super) fn lower_clock(&mut self, written: &ast::Expr) {
        let start = self.settled(written, Type::Duration, "the clock");
        if fold(&start).is_some_and(|start| !(0.0..DAY as f64).contains(&start)) {
            let message =
                "the clock starts at a time from `00:00` up to, but not including, `24:00`";
            self.refuse(Code::OUT_OF_RANGE, start.span, message, "");
        }
        if let Some(first) = self.program.setup.clock.replace(start) {
            let error =
                Diagnostic::error(Code::CONFLICT, written.span, "a scenario has only one `clock`");
            self.report(error.with_related(first.span, "the other is here"));
        }
    }

    fn settled(&mut self, written: &ast::Expr, ty: Type, what: &str) -> Expr {
        let value = self.typed(written, ty);
        self.forbid_random(&value, what);
        self.forbid_reading(&value, what, needs_entities);
        value
    }
}
