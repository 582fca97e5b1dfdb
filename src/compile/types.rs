//! Type names, and which types fit which.

use super::Compiler;
use super::index::Among;
use crate::ir::{Dimension, Expr, ExprKind, Function, Pure, Type, TypeId};
use crate::source::{Code, Diagnostic, Span};
use crate::syntax::ast::{self, Name};
use crate::syntax::narrowing;

pub(super) fn invalid(span: Span) -> Expr {
    Expr { kind: ExprKind::None, ty: Type::Unknown, span }
}

/// Applies a function that changes how a value is held, and keeps its span.
pub(super) fn converted(function: Function, value: Expr, ty: Type) -> Expr {
    let span = value.span;
    if let (Function::Pure(Pure::Widen), ExprKind::Int(whole)) = (function, &value.kind) {
        return Expr { kind: ExprKind::Number(*whole as f64), ty, span };
    }
    Expr { kind: ExprKind::Apply(function, vec![value]), ty, span }
}

/// Where a part stands in the text of a value. For a part of a `define`, that is where the `define` is used.
pub(super) fn written_part(value: &Expr, part: &Expr) -> Span {
    let mut span = value.span;
    value.for_each_child(|child| {
        let is_inside = child.span.file == value.span.file
            && value.span.start <= child.span.start
            && child.span.end <= value.span.end;
        if is_inside && child.find(&|it| std::ptr::eq(it, part)).is_some() {
            span = written_part(child, part);
        }
    });
    span
}

pub(super) fn dimension(ty: Type) -> Option<Dimension> {
    match ty {
        Type::Int => Some(Dimension::new(0, 0, 0)),
        Type::Duration => Some(Dimension::TIME),
        Type::Quantity(dimension) => Some(dimension),
        _ => None,
    }
}

/// Whether nothing is known of the type, so that no use of it is an error.
pub(super) fn is_open(ty: Type) -> bool {
    matches!(ty, Type::Unknown | Type::Nothing)
}

impl Compiler<'_> {
    pub(super) fn type_named(&mut self, name: &Name) -> Type {
        self.mention(name, Among::Types(self.symbols.layer(name.span)));
        self.resolve(|symbols| &symbols.types, name, "type").unwrap_or(Type::Unknown)
    }

    /// The type that `what` must have, which has to be a kind of entity.
    pub(super) fn entity_type(&mut self, name: &Name, what: &str) -> Option<TypeId> {
        match self.type_named(name) {
            Type::Entity(ty) => return Some(ty),
            Type::Unknown => {}
            _ => {
                let message =
                    format!("{what} must be a type of entity, and `{}` is not", name.text);
                let help = "types of entity descend from `Thing`, `Place`, `Agent` or `Entity`";
                self.refuse(Code::WRONG_TYPE, name.span, message, help);
            }
        }
        None
    }

    /// "a `Duration`"
    pub(super) fn describe(&self, ty: Type) -> String {
        match ty {
            Type::Nothing => "`none`".to_owned(),
            Type::Destination => "a `Point` or an `Entity`".to_owned(),
            Type::Group(ty) => format!("a group of `{}`", self.program.types[ty].name),
            _ => {
                let name = self.program.type_name(ty);
                let article = if name.starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" };
                format!("{article} `{name}`")
            }
        }
    }

    pub(super) fn descends(&self, ty: TypeId, ancestor: TypeId) -> bool {
        self.program.is_a(ty, ancestor) || self.is_orphan(ty)
    }

    pub(super) fn is_orphan(&self, ty: TypeId) -> bool {
        self.program.lineage(ty).any(|ty| self.symbols.orphans.contains(&ty))
    }

    /// Lowers an expression that is to be stored or passed as a `wanted`.
    pub(super) fn typed(&mut self, expr: &ast::Expr, wanted: Type) -> Expr {
        let value = self.expr_towards(expr, wanted);
        self.coerce(value, wanted)
    }

    /// Lowers an expression that is only to be matched against a `wanted`, so a wider type will do.
    pub(super) fn matching(&mut self, expr: &ast::Expr, wanted: Type) -> Expr {
        let value = self.expr_towards(expr, wanted);
        match (value.ty, wanted) {
            (Type::Entity(wide), Type::Entity(ty)) if wide != ty && self.program.is_a(ty, wide) => {
                converted(Function::Narrow(ty), value, wanted)
            }
            _ => self.coerce(value, wanted),
        }
    }

    /// Lowers a value for something that takes `none` only if it is `optional`.
    pub(super) fn stored(&mut self, expr: &ast::Expr, wanted: Type, optional: bool) -> Expr {
        let value = self.typed(expr, wanted);
        if value.ty == Type::Nothing && !optional && wanted != Type::Unknown {
            let message = format!("expected {}, found `none`", self.describe(wanted));
            let help =
                format!("declare it as `{}?` to allow `none`", self.program.type_name(wanted));
            self.refuse(Code::WRONG_TYPE, value.span, message, &help);
        }
        value
    }

    pub(super) fn coerce(&mut self, value: Expr, wanted: Type) -> Expr {
        match (value.ty, wanted) {
            (Type::Nothing, Type::Bool) => value,
            (found, _) if found == wanted || is_open(found) || wanted == Type::Unknown => value,
            (Type::Int, Type::NUMBER) => converted(Function::Pure(Pure::Widen), value, wanted),
            (Type::Point | Type::Entity(_), Type::Destination) => value,
            (Type::Entity(found), Type::Entity(ty)) | (Type::Group(found), Type::Group(ty))
                if self.descends(found, ty) =>
            {
                value
            }
            (Type::Entity(_) | Type::Destination, Type::Entity(ty))
                if self.found_type(&value).is_some_and(|found| self.descends(found, ty)) =>
            {
                self.narrowed(value)
            }
            // `holder` is any entity, and would be of no use if it could not be passed on.
            (Type::ENTITY, Type::Entity(ty)) => converted(Function::Narrow(ty), value, wanted),
            _ => {
                self.mismatch(&value, &self.describe(wanted), self.conversion_hint(&value, wanted))
            }
        }
    }

    pub(super) fn mismatch(&mut self, value: &Expr, wanted: &str, hint: Option<String>) -> Expr {
        if value.ty != Type::Unknown {
            let message = format!("expected {wanted}, found {}", self.describe(value.ty));
            self.report(Diagnostic::error(Code::WRONG_TYPE, value.span, message).with_hint(hint));
        }
        invalid(value.span)
    }

    pub(super) fn conversion_hint(&self, value: &Expr, wanted: Type) -> Option<String> {
        let text = self.program.sources.quote(value.span);
        let is_literal = matches!(value.kind, ExprKind::Int(_) | ExprKind::Number(_));
        let unit = match wanted {
            Type::Duration => "s".to_owned(),
            Type::Quantity(dimension) => dimension.unit(),
            _ => String::new(),
        };
        Some(match (value.ty, wanted) {
            (Type::LENGTH, Type::Duration) if is_literal && text.ends_with('m') => {
                format!(
                    "`m` is metres; minutes are `min`, as in `{}min`",
                    text.trim_end_matches('m')
                )
            }
            (Type::NUMBER, Type::Int) => "`round` and `floor` give an `Int`".to_owned(),
            (Type::Int | Type::NUMBER, _) if !unit.is_empty() && is_literal => {
                format!("give it a unit, as in `{text}{unit}`")
            }
            (Type::Int | Type::NUMBER, _) if !unit.is_empty() => {
                format!("multiply it by a unit, such as `1{unit}`")
            }
            (Type::Duration, Type::NUMBER) => "divide it by a unit, such as `1s`".to_owned(),
            (Type::Quantity(found), Type::NUMBER) => {
                format!("divide it by a unit, such as `1{}`", found.unit())
            }
            (Type::Entity(wide), Type::Entity(ty)) if self.program.is_a(ty, wide) => {
                narrowing(&text, &self.program.types[ty].name)
            }
            (Type::Entity(_), Type::Point) => format!("its position is `{text}.pos`"),
            (Type::Entity(_), Type::Bool) => {
                format!("to ask if it is there, write `{text} != none`")
            }
            (Type::Group(_), Type::Entity(_)) => {
                format!("name one member, as in `{text}[1]`, or go through them with `for`")
            }
            (_, Type::Text) => format!("put it in a text, as in `\"{{{text}}}\"`"),
            _ => return None,
        })
    }

    /// The narrowest type that both fit.
    pub(super) fn common_type(&self, a: Type, b: Type) -> Option<Type> {
        match (a, b) {
            (Type::Unknown, _) | (_, Type::Unknown) => Some(Type::Unknown),
            (Type::Nothing, other) | (other, Type::Nothing) => Some(other),
            (Type::Int, Type::NUMBER) | (Type::NUMBER, Type::Int) => Some(Type::NUMBER),
            (Type::Entity(a), Type::Entity(b)) => {
                self.program.lineage(a).find(|&ty| self.program.is_a(b, ty)).map(Type::Entity)
            }
            _ => (a == b).then_some(a),
        }
    }

    /// Brings values to one type, and reports the first that cannot join those before it.
    pub(super) fn unify(&mut self, values: Vec<Expr>) -> (Vec<Expr>, Type) {
        let mut ty = Type::Nothing;
        for value in &values {
            ty = self.common_type(ty, value.ty).unwrap_or_else(|| {
                self.mismatch(value, &self.describe(ty), self.conversion_hint(value, ty)).ty
            });
        }
        (values.into_iter().map(|value| self.coerce(value, ty)).collect(), ty)
    }

    pub(super) fn numeric(&mut self, value: Expr) -> Expr {
        if dimension(value.ty).is_some() || is_open(value.ty) {
            return value;
        }
        self.mismatch(&value, "a number or a quantity", None)
    }

    /// Reports a random function in `place`, where the value has to follow from the world alone.
    pub(super) fn forbid_random(&mut self, value: &Expr, place: &str) {
        if let Some(random) = value.find(&Expr::is_random) {
            self.refuse_random(value, random, place);
        }
    }

    pub(super) fn refuse_random(&mut self, value: &Expr, random: &Expr, place: &str) {
        let what = if random.is_a_draw() { "a random function" } else { "a text that varies" };
        let message = format!("{what} cannot be used in {place}");
        let written = written_part(value, random);
        let error = Diagnostic::error(Code::MISPLACED, written, message)
            .with_help("draw the value in a step with `let` or `set`, and read it here");
        self.report(if written == random.span {
            error
        } else {
            error.with_related(random.span, "it draws here")
        });
    }

    pub(super) fn steady(&mut self, expr: &ast::Expr, wanted: Type, place: &str) -> Expr {
        let value = self.typed(expr, wanted);
        self.forbid_random(&value, place);
        value
    }
}
