//! Expressions, and the calls and changes that are written like them.

use super::{Name, Spanned};
use crate::ir::{Comparison, Operator, Type};
use crate::source::Span;

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub target: Expr,
    pub update: Option<(Update, Expr)>,
    pub lasting: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    Assign,
    Add,
    Subtract,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub name: Name,
    pub args: Vec<Argument>,
    /// What follows `=>`.
    pub body: Option<Box<Change>>,
    pub span: Span,
}

/// A value, a named role, a binder's variable or a change.
#[derive(Clone, Debug)]
pub(crate) struct Argument {
    pub label: Option<Name>,
    pub value: Change,
    pub filter: Option<Expr>,
}

pub(crate) type Expr = Spanned<ExprKind>;

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    None,
    Now,
    Hole,
    Bool(bool),
    Quantity(Quantity),
    Text(String),
    /// Texts and the expressions between them.
    Template(Vec<Expr>),
    /// A text and its id.
    Line(Box<Expr>, Name),
    Name(String),
    Tuple(Vec<Expr>),
    Call(Box<Call>),
    Field(Box<Expr>, Name),
    Method(Box<Expr>, Box<Call>),
    Index(Box<[Expr; 2]>),
    /// A value and a type.
    Is(Box<Expr>, Name),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    /// Already reported.
    Invalid,
}

impl ExprKind {
    /// The expressions directly inside this one.
    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Self::None | Self::Now | Self::Hole | Self::Invalid => Vec::new(),
            Self::Bool(_) | Self::Quantity(_) | Self::Text(_) | Self::Name(_) => Vec::new(),
            Self::Template(parts) | Self::Tuple(parts) => parts.iter().collect(),
            Self::Call(call) => call.parts().collect(),
            Self::Method(owner, call) => call.parts().chain([&**owner]).collect(),
            Self::Field(inner, _)
            | Self::Line(inner, _)
            | Self::Is(inner, _)
            | Self::Not(inner)
            | Self::Negate(inner) => {
                vec![inner]
            }
            Self::Index(sides) | Self::Binary(_, sides) => sides.iter().collect(),
            Self::If(parts) => parts.iter().collect(),
        }
    }
}

impl Call {
    fn parts(&self) -> impl Iterator<Item = &Expr> {
        let args = self.args.iter().flat_map(|arg| arg.value.parts().chain(&arg.filter));
        args.chain(self.body.iter().flat_map(|body| body.parts()))
    }
}

impl Change {
    fn parts(&self) -> impl Iterator<Item = &Expr> {
        let value = self.update.as_ref().map(|(_, value)| value);
        [Some(&self.target), value, self.lasting.as_ref()].into_iter().flatten()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    /// An `Int` or a `Duration`.
    Whole(i64, Type),
    Real(f64, Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Or,
    And,
    Believes,
    At,
    In,
    NotIn,
    Range,
    Compare(Comparison),
    Arithmetic(Operator),
}
