//! Lowers lengths of time and counts, and refuses the constants that could never make sense.

use super::Compiler;
use crate::analysis::fold;
use crate::ir::{Expr, Type};
use crate::source::Code;
use crate::syntax::ast;

impl Compiler<'_> {
    /// How long something lasts. One that only comes out negative in a run counts as `0s`.
    pub(super) fn length(&mut self, written: &ast::Expr) -> Expr {
        let length = self.typed(written, Type::Duration);
        if fold(&length).is_some_and(|length| length < 0.0) {
            let message = "a length of time cannot be negative";
            self.refuse(Code::OUT_OF_RANGE, length.span, message, "`0s` takes no time");
        }
        length
    }

    pub(super) fn above_zero(
        &mut self,
        written: &ast::Expr,
        ty: Type,
        what: &str,
        help: &str,
    ) -> Expr {
        let value = self.typed(written, ty);
        if fold(&value).is_some_and(|value| value <= 0.0) {
            self.refuse(Code::OUT_OF_RANGE, value.span, format!("{what} has to be above 0"), help);
        }
        value
    }
}
