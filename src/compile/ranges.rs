//! Lowers ranges: those that a variable runs through, and those after `in`.

use super::Compiler;
use super::types::{dimension, invalid, is_open};
use crate::analysis::{fold, is_on_clock};
use crate::ir::{Comparison, Expr, ExprKind, MAX_RANGE, Type, Variable};
use crate::source::{Code, Span};
use crate::syntax::ast;

/// How the ends of a binder's ranges are lowered.
pub(super) type LowerEnd<'a> = fn(&mut Compiler<'a>, &ast::Expr) -> Expr;

impl<'a> Compiler<'a> {
    pub(super) fn range(
        &mut self,
        (low, high): &(ast::Expr, ast::Expr),
        lower: LowerEnd<'a>,
    ) -> Box<[Expr; 2]> {
        let ends = [low, high].map(|end| lower(self, end));
        if let [Some(first), Some(last)] = ends.each_ref().map(fold)
            && last - first >= MAX_RANGE as f64
        {
            let message =
                format!("this range has more than {} million numbers", MAX_RANGE / 1_000_000);
            let help = "to count that far, use a `var` in a `while` with a `wait` in it";
            self.refuse(Code::TOO_LARGE, low.span.to(high.span), message, help);
        }
        Box::new(ends)
    }

    /// `x in low..high`, as two comparisons, so that it is watched and planned for as they are.
    pub(super) fn in_range(
        &mut self,
        value: &ast::Expr,
        ends: &[ast::Expr; 2],
        span: Span,
    ) -> ExprKind {
        self.nested(|compiler| {
            // The slot is taken first, so that no variable inside the value or the ends has it too.
            let (slot, value) = (compiler.scope.new_slot(), compiler.expr(value));
            let ends = ends.each_ref().map(|end| compiler.expr_towards(end, value.ty));
            let (parts, ty) = compiler.unify([value].into_iter().chain(ends).collect());
            let Ok([value, low, high]) = <[Expr; 3]>::try_from(parts) else {
                return ExprKind::None;
            };
            if dimension(ty).is_none() && !matches!(ty, Type::Enum(_)) && !is_open(ty) {
                compiler.mismatch(&value, "a number or a quantity", None);
            }
            if is_brief(&value) {
                return ExprKind::And(between(&value, [low, high], span).into());
            }
            let held = Expr { kind: ExprKind::Slot(slot), ty, span: value.span };
            let kind = ExprKind::And(between(&held, [low, high], span).into());
            ExprKind::Let(slot, Box::new([value, Expr { kind, ty: Type::Bool, span }]))
        })
    }

    pub(super) fn stray_range(&mut self, span: Span) -> Expr {
        let help =
            "a range follows `in`, as in `x in 1..10`, or a variable, as in `count(n: 1..10)`";
        self.refuse(Code::MISPLACED, span, "a range is not a value", help);
        invalid(span)
    }
}

/// That each variable is in its range. A rule tests this, since it is also tried for bindings that it is given.
pub(super) fn range_tests(variables: &[Variable]) -> Vec<Expr> {
    let tests = |variable: &Variable| {
        let ends = variable.range.as_deref()?;
        let value =
            Expr { kind: ExprKind::Slot(variable.slot), ty: Type::Int, span: variable.span };
        Some(between(&value, ends.clone(), variable.span.to(ends[1].span)))
    };
    variables.iter().filter_map(tests).flatten().collect()
}

fn between(value: &Expr, [low, high]: [Expr; 2], span: Span) -> [Expr; 2] {
    [(Comparison::AtLeast, low), (Comparison::AtMost, high)].map(|(comparison, end)| {
        let sides = Box::new([value.clone(), end]);
        let kind = ExprKind::Compare { comparison, on_clock: is_on_clock(&sides), sides };
        Expr { kind, ty: Type::Bool, span }
    })
}

/// Whether a value can be written out twice.
fn is_brief(value: &Expr) -> bool {
    let mut parts = 0;
    value.walk(&mut |_| parts += 1);
    parts <= 32 && value.find(&Expr::is_random).is_none()
}
