//! Builds expressions, calls and changes.

use std::cell::RefCell;
use std::sync::LazyLock;

use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::Rule;
use super::ast::{
    Argument, Assign, Binary, Call, Change, Expr, ExprKind, Name, TypeName, Update, Variable,
};
use super::literals::{read_quantity, read_time_of_day, unescape};
use super::parts::{Builder, Pair, Parts};
use crate::ir::{Comparison, Operator};
use crate::source::{Code, Diagnostic, Span};

/// Loosest first.
static OPERATORS: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let left = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(left(Rule::op_or))
        .op(left(Rule::op_and))
        .op(Op::prefix(Rule::op_not) | Op::infix(Rule::op_believes, Assoc::Right))
        .op(left(Rule::op_at))
        .op(left(Rule::op_compare) | left(Rule::op_in) | left(Rule::op_not_in) | left(Rule::op_is))
        .op(left(Rule::op_range))
        .op(left(Rule::op_add))
        .op(left(Rule::op_multiply))
        .op(Op::prefix(Rule::op_negate))
        .op(Op::postfix(Rule::field) | Op::postfix(Rule::index))
});

impl Builder<'_> {
    /// Builds an `expr`, a `sum` or a `postfix`.
    pub fn expr(&mut self, pair: Pair) -> Option<Expr> {
        let builder = RefCell::new(self);
        OPERATORS
            .map_primary(|pair| builder.borrow_mut().primary(pair))
            .map_prefix(|operator, operand| {
                let operand: Box<Expr> = Box::new(operand?);
                let span = builder.borrow().span(&operator).to(operand.span);
                let is_not = operator.as_rule() == Rule::op_not;
                let node = if is_not { ExprKind::Not(operand) } else { ExprKind::Negate(operand) };
                Some(Expr { node, span })
            })
            .map_postfix(|operand, suffix| builder.borrow_mut().suffix(operand?, suffix))
            .map_infix(|left, operator, right| {
                let (mut builder, left, right) = (builder.borrow_mut(), left?, right?);
                Some(match operator.as_rule() {
                    Rule::op_is => builder.type_test(left, right),
                    _ => builder.infix(left, binary(&operator), right),
                })
            })
            .parse(pair.into_inner())
    }

    /// `value is Type`, or `value is not Type`.
    fn type_test(&mut self, value: Expr, ty: Expr) -> Expr {
        let span = value.span.to(ty.span);
        let node = match ty.node {
            ExprKind::Name(text) => ExprKind::Is(Box::new(value), Name { text, span: ty.span }),
            ExprKind::Not(ty) => ExprKind::Not(Box::new(self.type_test(value, *ty))),
            ExprKind::Invalid => ExprKind::Invalid,
            _ => {
                let error = Diagnostic::error(Code::SYNTAX, ty.span, "expected a type after `is`");
                self.checked(Err(error.with_help("to compare, write `==` or `!=`")))
            }
        };
        Expr { node, span }
    }

    /// Two groupings are never meant, and as type errors they would puzzle.
    fn infix(&mut self, left: Expr, operator: Binary, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        let is_order = |comparison| !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let slip = match (&left.node, operator, &right.node) {
            (
                _,
                Binary::At,
                ExprKind::Binary(Binary::Compare(_) | Binary::In | Binary::NotIn, _),
            ) => Some((
                "this reads all that follows `at` as the time",
                "write `(x at 5s) == y`, or put the time last: `x == y at 5s`",
            )),
            (ExprKind::Binary(Binary::Compare(_), _), Binary::Compare(second), _)
                if is_order(second) =>
            {
                Some(("comparisons do not chain", "write `a < b and b < c`"))
            }
            _ => None,
        };
        let node = match slip {
            Some((message, help)) => {
                self.checked(Err(Diagnostic::error(Code::SYNTAX, span, message).with_help(help)))
            }
            None => ExprKind::Binary(operator, Box::new([left, right])),
        };
        Expr { node, span }
    }

    pub fn next_expr(&mut self, parts: &mut Parts) -> Option<Expr> {
        self.expr(parts.next()?)
    }

    /// The expression after this word or mark, if that comes next.
    pub fn expr_after(&mut self, parts: &mut Parts, rule: Rule) -> Option<Expr> {
        self.expr(parts.after(rule)?)
    }

    pub fn primary(&mut self, pair: Pair) -> Option<Expr> {
        let span = self.span(&pair);
        let node = match (pair.as_rule(), pair.as_str()) {
            (Rule::quantity, text) if text.contains(':') => {
                self.checked(read_time_of_day(text, span).map(ExprKind::Quantity))
            }
            (Rule::quantity, text) => {
                self.checked(read_quantity(text, span).map(ExprKind::Quantity))
            }
            (Rule::text, _) => self.template(pair)?,
            (Rule::line, _) => {
                let mut parts = Parts::of(pair);
                let text = self.primary(parts.next()?)?;
                match parts.after(Rule::kw_as) {
                    Some(id) => ExprKind::Line(Box::new(text), self.name(id)),
                    None => text.node,
                }
            }
            (Rule::hole, _) => ExprKind::Hole,
            (Rule::constant, "none") => ExprKind::None,
            (Rule::constant, "now") => ExprKind::Now,
            (Rule::constant, "self") => ExprKind::Name("self".to_owned()),
            (Rule::constant, text) => ExprKind::Bool(text == "true"),
            (Rule::conditional, _) => {
                let parts = Parts::of(pair).filter(|part| part.as_rule() == Rule::expr);
                let parts: Vec<Expr> = parts.filter_map(|part| self.expr(part)).collect();
                ExprKind::If(parts.try_into().ok()?)
            }
            (Rule::group, _) => {
                let items: Vec<Expr> = Parts::of(pair).filter_map(|item| self.expr(item)).collect();
                match <[Expr; 1]>::try_from(items) {
                    Ok([only]) => only.node,
                    Err(items) => ExprKind::Tuple(items),
                }
            }
            _ => {
                let mut parts = Parts::of(pair);
                let name = self.name(parts.next()?);
                match parts.next() {
                    Some(args) => ExprKind::Call(Box::new(self.arguments(name, args)?)),
                    None => ExprKind::Name(name.text),
                }
            }
        };
        Some(Expr { node, span })
    }

    fn suffix(&mut self, operand: Expr, suffix: Pair) -> Option<Expr> {
        let span = operand.span.to(self.span(&suffix));
        let is_index = suffix.as_rule() == Rule::index;
        let mut parts = Parts::of(suffix);
        let node = if is_index {
            ExprKind::Index(Box::new([operand, self.next_expr(&mut parts)?]))
        } else {
            let name = self.name(parts.next()?);
            match parts.next() {
                Some(args) => {
                    ExprKind::Method(Box::new(operand), Box::new(self.arguments(name, args)?))
                }
                None => ExprKind::Field(Box::new(operand), name),
            }
        };
        Some(Expr { node, span })
    }

    fn template(&mut self, pair: Pair) -> Option<ExprKind> {
        let mut parts = Vec::new();
        for part in pair.into_inner() {
            parts.push(match part.as_rule() {
                Rule::characters => {
                    let span = self.span(&part);
                    Expr {
                        node: self.checked(unescape(part.as_str(), span).map(ExprKind::Text)),
                        span,
                    }
                }
                _ => self.next_expr(&mut Parts::of(part))?,
            });
        }
        Some(match &parts[..] {
            [] => ExprKind::Text(String::new()),
            [Expr { node: only @ (ExprKind::Text(_) | ExprKind::Invalid), .. }] => only.clone(),
            _ => ExprKind::Template(parts),
        })
    }

    /// A text that names something, and so can hold no values.
    pub fn plain_text(&mut self, pair: Pair) -> Option<Name> {
        let span = self.span(&pair);
        match self.template(pair)? {
            ExprKind::Text(text) => Some(Name { text, span }),
            ExprKind::Invalid => None,
            _ => self.refuse(
                span,
                "this text cannot hold a value",
                "write `\\{` for the brace itself",
            ),
        }
    }

    pub fn refuse<T>(&mut self, span: Span, message: &str, help: &str) -> Option<T> {
        self.errors.push(Diagnostic::error(Code::SYNTAX, span, message).with_help(help));
        None
    }

    fn checked(&mut self, literal: Result<ExprKind, Diagnostic>) -> ExprKind {
        literal.unwrap_or_else(|error| {
            self.errors.push(error);
            ExprKind::Invalid
        })
    }

    pub fn call(&mut self, pair: Pair) -> Option<Call> {
        let mut parts = Parts::of(pair);
        self.arguments(self.name(parts.next()?), parts.next()?)
    }

    fn arguments(&mut self, name: Name, pair: Pair) -> Option<Call> {
        let span = name.span.to(self.span(&pair));
        let mut parts = Parts::of(pair);
        let mut args = Vec::new();
        while let Some(argument) = parts.accept(Rule::argument) {
            let mut parts = Parts::of(argument);
            let label = parts.accept(Rule::name).map(|label| self.name(label));
            let value = self.change(parts.next()?)?;
            args.push(Argument {
                label,
                value,
                filter: self.expr_after(&mut parts, Rule::kw_where),
            });
        }
        let body = parts.after(Rule::fat_arrow).and_then(|body| self.change(body)).map(Box::new);
        Some(Call { name, args, body, span })
    }

    pub fn changes(&mut self, pair: Pair) -> Option<Vec<Change>> {
        Parts::of(pair).map(|change| self.change(change)).collect()
    }

    pub fn change(&mut self, pair: Pair) -> Option<Change> {
        let span = self.span(&pair);
        let mut parts = Parts::of(pair);
        let target = self.next_expr(&mut parts)?;
        let updates = [
            (Rule::equals, Update::Assign),
            (Rule::add_equals, Update::Add),
            (Rule::subtract_equals, Update::Subtract),
        ];
        let update = updates
            .into_iter()
            .find_map(|(rule, update)| Some((update, self.expr_after(&mut parts, rule)?)));
        Some(Change {
            target,
            update,
            lasting: self.expr_after(&mut parts, Rule::kw_lasting),
            span,
        })
    }

    pub fn assign(&mut self, pair: Pair) -> Option<Assign> {
        let mut parts = Parts::of(pair);
        let name = self.name(parts.next()?);
        Some(Assign { name, value: self.expr_after(&mut parts, Rule::equals)? })
    }

    pub fn type_name(&mut self, pair: Pair) -> Option<TypeName> {
        let mut parts = Parts::of(pair);
        Some(TypeName { name: self.name(parts.next()?), optional: parts.skip_if(Rule::question) })
    }

    pub fn variables(&mut self, pair: Pair) -> Option<Vec<Variable>> {
        let variable = |pair| {
            let mut parts = Parts::of(pair);
            let name = self.name(parts.next()?);
            let variable = match parts.accept(Rule::range) {
                Some(range) => {
                    let (low, high) = self.range(range)?;
                    Variable::in_range(name, low, high)
                }
                None => {
                    Variable { name, ty: self.type_name(parts.next()?)?, range: None, filter: None }
                }
            };
            Some(Variable { filter: self.expr_after(&mut parts, Rule::kw_where), ..variable })
        };
        Parts::of(pair).map(variable).collect()
    }
}

fn binary(operator: &Pair) -> Binary {
    match operator.as_str() {
        "or" => Binary::Or,
        "and" => Binary::And,
        "believes" => Binary::Believes,
        "at" => Binary::At,
        "in" => Binary::In,
        ".." => Binary::Range,
        "==" => Binary::Compare(Comparison::Equal),
        "!=" => Binary::Compare(Comparison::NotEqual),
        "<" => Binary::Compare(Comparison::Less),
        "<=" => Binary::Compare(Comparison::AtMost),
        ">" => Binary::Compare(Comparison::Greater),
        ">=" => Binary::Compare(Comparison::AtLeast),
        "+" => Binary::Arithmetic(Operator::Add),
        "-" => Binary::Arithmetic(Operator::Subtract),
        "*" => Binary::Arithmetic(Operator::Multiply),
        "/" => Binary::Arithmetic(Operator::Divide),
        "%" => Binary::Arithmetic(Operator::Remainder),
        _ => Binary::NotIn,
    }
}
