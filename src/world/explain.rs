//! The parts that give a condition its value, in few enough words for a line of the trace.

use super::{Eval, Value};
use crate::ir::{Binding, Expr, ExprKind, Fold, Function, Printer, Pure, Slot, Type, kinds};

/// A part of a condition that is worth showing.
pub(crate) struct Part<'e> {
    pub expr: &'e Expr,
    pub text: String,
    pub value: String,
    binding: Binding,
}

impl Eval<'_> {
    /// An expression with the values of its variables written in.
    pub fn print(&self, expr: &Expr) -> String {
        self.write(expr).0
    }

    /// As `print`, with how tightly the text binds.
    pub fn write(&self, expr: &Expr) -> (String, Binding) {
        let name = |slot: Slot, ty: Type| match self.frame.get(slot.0 as usize) {
            Some(value) => self.show().role(value, ty),
            None => "_".to_owned(),
        };
        Printer::new(self.program, &name).write(expr)
    }

    /// The parts that give a condition its value, outermost first.
    pub fn parts<'e>(&mut self, expr: &'e Expr) -> Vec<Part<'e>> {
        let mut parts = Vec::new();
        self.gather(expr, &mut parts);
        let mut seen = std::collections::BTreeSet::new();
        parts.retain(|part| part.text != part.value && seen.insert(part.text.clone()));
        parts
    }

    fn gather<'e>(&mut self, expr: &'e Expr, parts: &mut Vec<Part<'e>>) {
        const MOST_PARTS: usize = 16;
        let Some(value) = self.value(expr).ok().filter(|_| parts.len() < MOST_PARTS) else {
            return;
        };
        match &expr.kind {
            ExprKind::And(all) | ExprKind::Or(all) => {
                for part in all {
                    if self.test(part).is_ok_and(|truth| truth == value.is_true()) {
                        self.gather(part, parts);
                    }
                }
            }
            ExprKind::Not(_) | ExprKind::Compare { .. } | ExprKind::Apply(Function::IsNone, _) => {
                expr.for_each_child(|child| self.gather(child, parts));
            }
            ExprKind::Apply(
                Function::Pure(Pure::Widen | Pure::ToSeconds | Pure::FromSeconds)
                | Function::Narrow(_),
                args,
            ) => {
                self.gather(&args[0], parts);
            }
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Number(_)
            | ExprKind::Text(_)
            | ExprKind::None => {}
            ExprKind::Named(_) if !value.is_none() => {}
            kinds::names!()
            | kinds::history!()
            | kinds::shifts!()
            | ExprKind::Template(_)
            | ExprKind::Now
            | ExprKind::Fact(..)
            | ExprKind::Arithmetic(..)
            | ExprKind::Apply(..)
            | ExprKind::If(_)
            | ExprKind::Let(..)
            | ExprKind::Fold(..)
            | ExprKind::Concept(..) => self.gather_leaf(expr, &value, parts),
        }
    }

    fn gather_leaf<'e>(&mut self, expr: &'e Expr, value: &Value, parts: &mut Vec<Part<'e>>) {
        let is_plain_variable = matches!(expr.kind, ExprKind::Slot(_)) && value.entity().is_none();
        let (text, binding) = if is_plain_variable {
            (self.program.sources.quote(expr.span), Binding::Whole)
        } else {
            self.write(expr)
        };
        parts.push(Part { expr, text, binding, value: self.show().value(value, expr.ty) });
        match &expr.kind {
            ExprKind::Arithmetic(..) | ExprKind::Apply(Function::Pure(_), _) => {
                expr.for_each_child(|child| self.gather(child, parts));
            }
            ExprKind::Apply(Function::Spatial(crate::ir::Spatial::In), args) => {
                let Ok(Value::Entity(entity)) = self.value(&args[0]) else { return };
                let place = self.sighting(entity).value();
                let text = format!("the position of {}", self.show().entity(entity));
                let value = self.show().brief(&place, Type::Point);
                parts.push(Part { expr, text, value, binding: Binding::Whole });
            }
            // The binding that decided it is still in the frame.
            ExprKind::Fold(fold @ (Fold::Any | Fold::All), binder, test)
                if value.is_true() == (*fold == Fold::Any) =>
            {
                for variable in &binder.variables {
                    let value = self
                        .show()
                        .value(&self.frame[variable.slot.0 as usize], variable.domain.ty());
                    parts.push(Part {
                        expr,
                        text: variable.name.clone(),
                        value,
                        binding: Binding::Whole,
                    });
                }
                test.iter().for_each(|test| self.gather(test, parts));
            }
            ExprKind::Believes(sides) | ExprKind::At(sides) => {
                let (start, is_belief) = (parts.len(), matches!(expr.kind, ExprKind::Believes(_)));
                let (setting, inner) =
                    if is_belief { (&sides[0], &sides[1]) } else { (&sides[1], &sides[0]) };
                let Ok(value) = self.value(setting) else { return };
                let (words, binding) = self.write(setting);
                let words = binding.enclose(&words, Binding::Sum);
                self.shifted(&value, |eval| eval.gather(inner, parts));
                for part in &mut parts[start..] {
                    let enclosed = |least| part.binding.enclose(&part.text, least);
                    (part.text, part.binding) = if is_belief {
                        (format!("{words} believes {}", enclosed(Binding::Not)), Binding::Not)
                    } else {
                        (format!("{} at {words}", enclosed(Binding::Compare)), Binding::At)
                    };
                }
            }
            kinds::literals!()
            | kinds::names!()
            | kinds::connectives!()
            | kinds::history!()
            | ExprKind::Template(_)
            | ExprKind::Now
            | ExprKind::Fact(..)
            | ExprKind::Compare { .. }
            | ExprKind::Apply(..)
            | ExprKind::If(_)
            | ExprKind::Let(..)
            | ExprKind::Fold(..)
            | ExprKind::Really(_)
            | ExprKind::Concept(..) => {}
        }
    }
}
