//! Lowers operators, and checks their units.

use super::Compiler;
use super::types::{converted, dimension, invalid, is_open};
use crate::analysis::is_on_clock;
use crate::ir::{Comparison, Dimension, Expr, ExprKind, Function, Operator, Pure, Spatial, Type};
use crate::source::{Code, Diagnostic, Span};
use crate::syntax::ast::{self, Binary, ExprKind as Written, Name};
use crate::syntax::narrowing;

impl Compiler<'_> {
    pub(super) fn binary(
        &mut self,
        operator: Binary,
        sides: &[ast::Expr; 2],
        span: Span,
        wanted: Type,
    ) -> Expr {
        let [left, right] = sides;
        let (kind, ty) = match operator {
            Binary::And | Binary::Or => (self.junction(operator, sides), Type::Bool),
            Binary::In => (self.membership(left, right, span), Type::Bool),
            Binary::Range => return self.stray_range(span),
            Binary::NotIn => (self.absence(left, right, span), Type::Bool),
            Binary::Compare(comparison) => (self.comparison(comparison, sides, span), Type::Bool),
            Binary::At => {
                let (value, time) =
                    (self.expr_towards(left, wanted), self.typed(right, Type::Duration));
                self.note_time_since_start(&time);
                let ty = value.ty;
                (ExprKind::At(Box::new([value, time])), ty)
            }
            Binary::Believes => {
                let (agent, value) =
                    (self.matching(left, Type::AGENT), self.expr_towards(right, wanted));
                let ty = value.ty;
                let believes =
                    Expr { kind: ExprKind::Believes(Box::new([agent, value])), ty, span };
                return self.within_nesting(believes);
            }
            Binary::Arithmetic(operator) => {
                let sides = [self.expr(left), self.expr(right)];
                return self.arithmetic(operator, sides, span);
            }
        };
        Expr { kind, ty, span }
    }

    fn within_nesting(&mut self, believes: Expr) -> Expr {
        if belief_depth(&believes) <= 2 {
            return believes;
        }
        self.too_many_believers(believes.span);
        invalid(believes.span)
    }

    pub(super) fn too_many_believers(&mut self, span: Span) {
        let help = "`ann believes bob believes ...` is as deep as beliefs go";
        self.refuse(Code::TOO_LARGE, span, "beliefs nest only two deep", help);
    }

    fn junction(&mut self, operator: Binary, sides: &[ast::Expr; 2]) -> ExprKind {
        let mut left = self.typed(&sides[0], Type::Bool);
        let right =
            self.given(&left, operator == Binary::And, |it| it.typed(&sides[1], Type::Bool));
        let mut parts = if let (Binary::And, ExprKind::And(parts))
        | (Binary::Or, ExprKind::Or(parts)) = (operator, &mut left.kind)
        {
            std::mem::take(parts)
        } else {
            vec![left]
        };
        parts.push(right);
        if operator == Binary::And { ExprKind::And(parts) } else { ExprKind::Or(parts) }
    }

    fn membership(&mut self, left: &ast::Expr, right: &ast::Expr, span: Span) -> ExprKind {
        if let Written::Binary(Binary::Range, ends) = &right.node {
            return self.in_range(left, ends, span);
        }
        let (item, errors) = (self.expr(left), self.errors.len());
        let container = self.expr(right);
        if let Written::Name(text) = &right.node
            && let Some(error) = self.errors.get(errors)
            && let Some(Type::Entity(_)) =
                self.look_up(|names| &names.types, &Name { text: text.clone(), span: right.span })
        {
            let help = narrowing(&self.program.sources.quote(left.span), text);
            self.errors[errors] = error.clone().with_help(help);
        }
        if let Type::Group(_) = container.ty {
            return ExprKind::Apply(
                Function::InGroup,
                vec![self.coerce(item, Type::ENTITY), container],
            );
        }
        let container = match container.ty {
            Type::Area => container,
            Type::Entity(_) | Type::Nothing => self.coerce(container, Type::PLACE),
            _ => self.mismatch(&container, "a `Place`, an `Area` or a group", None),
        };
        let item = self.coerce(item, Type::Destination);
        ExprKind::Apply(Function::Spatial(Spatial::In), vec![item, container])
    }

    fn absence(&mut self, left: &ast::Expr, right: &ast::Expr, span: Span) -> ExprKind {
        let kind = self.membership(left, right, span);
        ExprKind::Not(Box::new(Expr { kind, ty: Type::Bool, span }))
    }

    fn comparison(
        &mut self,
        comparison: Comparison,
        [left, right]: &[ast::Expr; 2],
        span: Span,
    ) -> ExprKind {
        let written = [left, right];
        // An enum member takes its type from the other side.
        let (left, right) = if self.is_member(left) {
            let right = self.expr(right);
            (self.expr_towards(left, right.ty), right)
        } else {
            let left = self.expr(left);
            let right = self.expr_towards(right, left.ty);
            (left, right)
        };
        written.into_iter().for_each(|side| self.note_unseen(side));
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        if is_equality && (left.ty == Type::Nothing || right.ty == Type::Nothing) {
            let value = if left.ty == Type::Nothing { right } else { left };
            let kind = ExprKind::Apply(Function::IsNone, vec![value]);
            return match comparison {
                Comparison::Equal => kind,
                _ => ExprKind::Not(Box::new(Expr { kind, ty: Type::Bool, span })),
            };
        }
        let (sides, ty) = self.unify_pair([left, right]);
        self.note_comparison_with_now(&sides);
        let is_ordered = dimension(ty).is_some() || matches!(ty, Type::Enum(_) | Type::Text);
        if !is_equality && !is_ordered && !is_open(ty) {
            let message = format!("{} is neither more nor less than another", self.describe(ty));
            let help = match ty {
                Type::Bool => "a range takes `in`, as in `x in 1..5`, or two comparisons",
                _ => "compare them with `==` or `!=`",
            };
            self.refuse(Code::WRONG_TYPE, span, message, help);
        }
        ExprKind::Compare { comparison, on_clock: is_on_clock(&sides), sides: Box::new(sides) }
    }

    fn is_member(&self, expr: &ast::Expr) -> bool {
        let Written::Name(text) = &expr.node else { return false };
        let name = Name { text: text.clone(), span: expr.span };
        self.scope.find(text).is_none() && !self.members_named(&name).is_empty()
    }

    pub(super) fn negation(&mut self, inner: &ast::Expr, span: Span) -> Expr {
        let value = self.expr(inner);
        Expr { span, ..negated(self.numeric(value)) }
    }

    fn arithmetic(&mut self, operator: Operator, sides: [Expr; 2], span: Span) -> Expr {
        use Operator::{Add, Divide, Multiply, Remainder, Subtract};
        let join =
            |sides, ty| Expr { kind: ExprKind::Arithmetic(operator, Box::new(sides)), ty, span };
        let (left, right) = (sides[0].ty, sides[1].ty);
        match (operator, left, right) {
            (_, Type::Unknown, _) | (_, _, Type::Unknown) => invalid(span),
            (_, Type::Nothing, _) | (_, _, Type::Nothing) => join(sides, Type::Nothing),
            (Add | Subtract, Type::Point, Type::Point) => join(sides, Type::Point),
            (Multiply | Divide, Type::Point, Type::Int | Type::NUMBER)
            | (Multiply, Type::Int | Type::NUMBER, Type::Point) => {
                join(sides.map(real), Type::Point)
            }
            (Multiply, Type::Int, ty @ (Type::Int | Type::Duration))
            | (Multiply, ty @ Type::Duration, Type::Int) => join(sides, ty),
            _ => match (operator, dimension(left), dimension(right)) {
                (Add | Subtract | Remainder, Some(a), Some(b)) if a == b => {
                    let (sides, ty) = self.unify_pair(sides);
                    join(sides, ty)
                }
                (Multiply | Divide, Some(a), Some(b)) => {
                    let sign = if operator == Multiply { 1 } else { -1 };
                    held(join(sides.map(real), Type::Quantity(product(a, b, sign))))
                }
                _ => self.bad_arithmetic(operator, &sides, span),
            },
        }
    }

    fn bad_arithmetic(
        &mut self,
        operator: Operator,
        [left, right]: &[Expr; 2],
        span: Span,
    ) -> Expr {
        let (first, second) = (self.describe(left.ty), self.describe(right.ty));
        let message = match operator {
            Operator::Add => format!("cannot add {second} to {first}"),
            Operator::Subtract => format!("cannot subtract {second} from {first}"),
            Operator::Multiply => format!("cannot multiply {first} by {second}"),
            Operator::Divide | Operator::Remainder => format!("cannot divide {first} by {second}"),
        };
        let hint = if left.ty == Type::Text || right.ty == Type::Text {
            Some("join texts with braces, as in `\"Hello, {guest}\"`".to_owned())
        } else {
            self.conversion_hint(right, left.ty).or_else(|| self.conversion_hint(left, right.ty))
        };
        self.report(Diagnostic::error(Code::WRONG_TYPE, span, message).with_hint(hint));
        invalid(span)
    }
}

pub(super) fn negated(value: Expr) -> Expr {
    let ty = value.ty;
    if let ExprKind::Int(whole) = value.kind {
        return Expr { kind: ExprKind::Int(whole.saturating_neg()), ..value };
    }
    if let ExprKind::Number(real) = value.kind {
        return Expr { kind: ExprKind::Number(0.0 - real), ..value };
    }
    converted(Function::Pure(Pure::Negate), value, ty)
}

/// The value as a real number of metres, seconds and degrees.
pub(super) fn real(value: Expr) -> Expr {
    match value.ty {
        Type::Int => converted(Function::Pure(Pure::Widen), value, Type::NUMBER),
        Type::Duration => {
            converted(Function::Pure(Pure::ToSeconds), value, Type::Quantity(Dimension::TIME))
        }
        _ => value,
    }
}

/// Undoes `real` for a number of seconds.
pub(super) fn held(value: Expr) -> Expr {
    match value.ty {
        Type::Quantity(Dimension::TIME) => {
            converted(Function::Pure(Pure::FromSeconds), value, Type::Duration)
        }
        _ => value,
    }
}

fn product(a: Dimension, b: Dimension, sign: i16) -> Dimension {
    let power = |a: i16, b: i16| a.saturating_add(b.saturating_mul(sign));
    Dimension::new(power(a.length, b.length), power(a.time, b.time), power(a.angle, b.angle))
}

fn belief_depth(expr: &Expr) -> usize {
    if let ExprKind::Believes(parts) = &expr.kind {
        return 1 + belief_depth(&parts[1]);
    }
    let mut deepest = 0;
    if !matches!(expr.kind, ExprKind::Really(_)) {
        expr.for_each_child(|child| deepest = deepest.max(belief_depth(child)));
    }
    deepest
}
