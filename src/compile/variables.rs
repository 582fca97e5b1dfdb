//! Lowers `var`, and a `set` that changes one.

use super::Compiler;
use super::index::Among;
use super::operators::negated;
use super::types::dimension;
use crate::ir::{Assignment, Command, Expr, ExprKind, Slot, Type};
use crate::source::Code;
use crate::syntax::ast::{self, Name, TypeName, Update};

impl Compiler<'_> {
    pub(super) fn declare_variable(
        &mut self,
        ast::Assign { name, value }: &ast::Assign,
        ty: Option<&TypeName>,
    ) -> Command {
        let (value, ty) = match ty.map(|ty| self.type_named(&ty.name)) {
            Some(ty) => (self.typed(value, ty), ty),
            None => {
                let value = self.expr(value);
                let ty = value.ty;
                (value, ty)
            }
        };
        if ty == Type::Nothing {
            let message = format!("`none` does not show what type `{}` has", name.text);
            let help = format!("write it out, as in `var {}: Agent? = none`", name.text);
            self.refuse(Code::WRONG_TYPE, value.span, message, &help);
        }
        let slot = self.bind(name, if ty == Type::Nothing { Type::Unknown } else { ty });
        self.scope.changeable.push((slot, self.scope.branches));
        Command::Let(slot, value)
    }

    pub(super) fn set(&mut self, written: &[ast::Change]) -> Command {
        let (mut assignments, mut changes) = (Vec::new(), Vec::new());
        for change in written {
            match self.variable_in(change) {
                Some(target) => assignments.extend(self.assignment(change, &target)),
                None => changes.extend(self.change(change)),
            }
        }
        if assignments.is_empty() {
            Command::Set(changes)
        } else {
            Command::Assign(assignments, changes)
        }
    }

    /// The `var` that a name stands for, with its type and the `branches` of its declaration.
    pub(super) fn variable_named(&self, name: &str) -> Option<(Slot, Type, u32)> {
        let variable = self.scope.find(name)?;
        let slot = variable.variable()?;
        Some((slot, variable.ty, self.scope.declared_at(slot)?))
    }

    /// The name in `total += 1`, `found` or `not found`, if it is that of a `var`.
    fn variable_in(&self, change: &ast::Change) -> Option<Name> {
        let target = match &change.target.node {
            ast::ExprKind::Not(inner) if change.update.is_none() => inner,
            _ => &change.target,
        };
        let ast::ExprKind::Name(text) = &target.node else { return None };
        self.variable_named(text).map(|_| Name { text: text.clone(), span: target.span })
    }

    fn assignment(&mut self, change: &ast::Change, name: &Name) -> Option<Assignment> {
        self.mention(name, Among::Values(Type::Unknown));
        let (slot, ty, declared_at) = self.variable_named(&name.text)?;
        if let Some(length) = &change.lasting {
            let message = "`lasting` cannot undo a change to a `var`";
            self.refuse(
                Code::MISPLACED,
                length.span,
                message,
                "keep the value in an attribute or a relation",
            );
        }
        let value = match &change.update {
            Some((Update::Assign, value)) => self.variable_value(value, name, ty),
            Some((update, amount)) if dimension(ty).is_some() || ty == Type::Unknown => {
                let amount = self.variable_value(amount, name, ty);
                if *update == Update::Add { amount } else { negated(amount) }
            }
            Some(_) => {
                let message = format!("nothing can be added to {}", self.describe(ty));
                self.refuse(Code::WRONG_TYPE, name.span, message, "give it a new value with `=`");
                return None;
            }
            None if matches!(ty, Type::Bool | Type::Unknown) => {
                let truth = !matches!(change.target.node, ast::ExprKind::Not(_));
                Expr { kind: ExprKind::Bool(truth), ty, span: change.span }
            }
            None => {
                let message =
                    format!("`{}` is {}, not true or false", name.text, self.describe(ty));
                self.refuse(
                    Code::WRONG_TYPE,
                    name.span,
                    message,
                    &format!("give it a value: `{} = ...`", name.text),
                );
                return None;
            }
        };
        Some(Assignment {
            slot,
            branches_up: self.scope.branches - declared_at,
            is_added: matches!(change.update, Some((Update::Add | Update::Subtract, _))),
            span: change.span,
            unless_empty: self.scope.vacancies_in([&value]),
            value,
        })
    }

    /// A `var` takes its type from its first value, which is often narrower than the author meant.
    fn variable_value(&mut self, written: &ast::Expr, name: &Name, ty: Type) -> Expr {
        let value = self.expr_towards(written, ty);
        let (wider, errors) = (self.common_type(ty, value.ty), self.errors.len());
        let value = self.coerce(value, ty);
        if let (Some(wider), Some(error)) = (wider, self.errors.get_mut(errors)) {
            let wider = self.program.type_name(wider);
            *error = error
                .clone()
                .with_help(format!("declare it as `var {}: {wider} = ...`", name.text));
        }
        value
    }
}
