//! Lowers `measure` declarations and `record` steps.

use super::Compiler;
use super::types::{dimension, written_part};
use crate::analysis::{drifts, stray_now};
use crate::ir::{Command, Expr, ExprKind, Input, Measure, MeasureId, Program, Reads, Type};
use crate::source::{Code, Diagnostic, Span};
use crate::syntax::Kind;
use crate::syntax::ast::{self, Name};

impl Compiler<'_> {
    pub(super) fn lower_measure(&mut self, ast::Assign { name, value }: &ast::Assign) {
        self.introduce(name, Kind::Measure, 0);
        self.scope.is_watched = true;
        let value = self.measured(value);
        self.scope.is_watched = false;
        self.forbid_random(&value, "a measure");
        self.check_exact(&value);
        if let Some(&(_, first)) = self.symbols.measures.get(&name.text) {
            return self.report_namesake(name, first);
        }
        let id = self.measure_named(name, value.ty);
        let watched = self.add_condition(value);
        let measure = &mut self.program.measures[id];
        (measure.watched, measure.has_plain_series) = (Some(watched), true);
    }

    pub(super) fn record(
        &mut self,
        name: &Name,
        key: Option<&ast::Expr>,
        value: &ast::Expr,
    ) -> Option<Command> {
        self.introduce(name, Kind::Measure, 0);
        let key = key.map(|key| self.series_key(key));
        let value = self.measured(value);
        if key.iter().chain([&value]).any(|it| it.ty == Type::Unknown) {
            return None;
        }
        let measure = self.measure_named(name, value.ty);
        let first = self.symbols.measures[&name.text].1;
        if self.program.measures[measure].watched.is_some() {
            self.report_namesake(name, first);
            return None;
        }
        let ty = self.program.measures[measure].ty;
        if ty != value.ty {
            let (wanted, found) = (self.describe(ty), self.describe(value.ty));
            let message = format!("`{}` measures {wanted}, not {found}", name.text);
            let error = Diagnostic::error(Code::WRONG_TYPE, value.span, message);
            self.report(error.with_related(first, "as it does here"));
        }
        match &key {
            Some(key) => self.note_key(measure, key),
            None => self.program.measures[measure].has_plain_series = true,
        }
        Some(Command::Record { measure, key, value })
    }

    /// The first use of a name declares it.
    fn measure_named(&mut self, name: &Name, ty: Type) -> MeasureId {
        let measures = &mut self.program.measures;
        let add = || {
            let measure = Measure {
                name: name.text.clone(),
                ty,
                key: None,
                has_plain_series: false,
                watched: None,
            };
            (measures.push(measure), name.span)
        };
        self.symbols.measures.entry(name.text.clone()).or_insert_with(add).0
    }

    fn report_namesake(&mut self, name: &Name, first: Span) {
        let message = format!("`{}` already names a measure or a record", name.text);
        let error = Diagnostic::error(Code::DUPLICATE, name.span, message);
        self.report(error.with_related(first, "the other is here"));
    }

    fn measured(&mut self, written: &ast::Expr) -> Expr {
        let value = self.expr(written);
        self.note_unseen(written);
        match value.ty {
            Type::Int => self.coerce(value, Type::NUMBER),
            Type::Bool | Type::Enum(_) | Type::Text => value,
            ty if dimension(ty).is_some() => value,
            _ => self.mismatch(&value, "a number, a quantity, a `Bool`, an enum or a text", None),
        }
    }

    fn series_key(&mut self, written: &ast::Expr) -> Expr {
        let key = self.expr(written);
        self.note_unseen(written);
        if matches!(
            key.ty,
            Type::Enum(_) | Type::Text | Type::Bool | Type::Int | Type::Duration | Type::Entity(_)
        ) {
            return key;
        }
        let hint = matches!(key.ty, Type::Quantity(_))
            .then(|| "group the values into bands, as in `by floor(height / 10cm)`".to_owned());
        self.mismatch(&key, "an enum, a text, a `Bool`, an `Int`, a `Duration` or an entity", hint)
    }

    /// All the keys of one name have one type, so that its series have an order and distinct names.
    fn note_key(&mut self, measure: MeasureId, key: &Expr) {
        let ty = if matches!(key.ty, Type::Entity(_)) { Type::ENTITY } else { key.ty };
        let known = *self.program.measures[measure].key.get_or_insert(ty);
        if known != ty {
            let name = &self.program.measures[measure].name;
            let (wanted, found) = (self.describe(known), self.describe(key.ty));
            let message = format!("`{name}` is recorded by {wanted} elsewhere, not by {found}");
            let help = "give each way of grouping a name of its own";
            self.refuse(Code::WRONG_TYPE, key.span, message, help);
        }
    }

    /// A mean over time is exact only if the value changes in steps, at times that can be worked out.
    fn check_exact(&mut self, value: &Expr) {
        let (part, message, help) = if let Some(now) = stray_now(value) {
            (
                now,
                "this use of the clock changes all the time, so it cannot be measured",
                "compare it, as in `now - came > 5min`, or `record` it in a cause with `every`",
            )
        } else if let Some(part) = sampled_part(self.program, value, false) {
            (
                part,
                "this changes all the time as bodies move, so it cannot be measured exactly",
                "measure `x in place` or `line_length`, or `record` it in a cause with `every`",
            )
        } else {
            return self.check_watched_maps(value);
        };
        self.refuse(Code::UNWATCHABLE, written_part(value, part), message, help);
    }
}

/// A part whose changes a watcher learns of only by looking now and then. The crossing of a border is worked out
/// exactly, unless it `is_shifted` into a mind or to another time.
fn sampled_part<'e>(program: &Program, expr: &'e Expr, is_shifted: bool) -> Option<&'e Expr> {
    let is_sampled = if let Input::Function(reads, _) = expr.input() {
        match reads {
            Reads::Positions | Reads::Sight | Reads::Pose => true,
            Reads::Containment => is_shifted,
            Reads::Nothing | Reads::Area | Reads::Line | Reads::Conduct => false,
        }
    } else {
        matches!(expr.kind, ExprKind::Concept(..)) && drifts(program, expr)
    };
    let is_shifted = is_shifted || matches!(expr.kind, ExprKind::At(_) | ExprKind::Believes(_));
    let mut found = is_sampled.then_some(expr);
    expr.for_each_child(|child| found = found.or_else(|| sampled_part(program, child, is_shifted)));
    found
}
