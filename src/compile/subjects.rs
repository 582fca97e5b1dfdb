//! Reads what a question at the prompt is about: an event, a rule or a value.

use super::Compiler;
use super::symbols::Callable;
use crate::ir::{Expr, NormId, Pattern, RuleId, Terms};
use crate::syntax::ast::{self, ExprKind as Written, Name};

pub(crate) enum Subject {
    Event(Pattern),
    /// A cause, an obligation, a goal or an ambient.
    Rule(RuleId, Terms),
    /// A norm that obliges nobody, and so never fires.
    Ban(NormId, Terms),
    Value(Expr),
}

impl Compiler<'_> {
    /// The bare name of an event or a rule stands for any cast.
    pub(super) fn subject_of(&mut self, expr: &ast::Expr) -> Option<Subject> {
        let (name, call) = match &expr.node {
            Written::Call(call) => (call.name.clone(), Some(&**call)),
            Written::Name(text) => (Name { text: text.clone(), span: expr.span }, None),
            _ => return Some(Subject::Value(self.expr(expr))),
        };
        let callable = self.look_up(|names| &names.callables, &name);
        let is_value = match call {
            Some(_) => callable.is_some_and(|it| !matches!(it, Callable::Event(_))),
            None => {
                self.scope.find(&name.text).is_some()
                    || self.look_up(|names| &names.globals, &name).is_some()
            }
        };
        match (callable, self.look_up(|names| &names.rules, &name)) {
            _ if is_value => Some(Subject::Value(self.expr(expr))),
            (Some(Callable::Event(event)), _) => Some(Subject::Event(match call {
                Some(call) => self.pattern(call)?,
                None => {
                    Pattern { event, terms: vec![None; self.program.events[event].roles.len()] }
                }
            })),
            (_, Some(norm)) => self.rule_subject(&name, norm, call),
            _ => {
                let measured = self.measured_by(&name).filter(|_| call.is_none());
                Some(Subject::Value(measured.unwrap_or_else(|| self.expr(expr))))
            }
        }
    }

    /// The name of a measure stands for its expression.
    fn measured_by(&self, name: &Name) -> Option<Expr> {
        let (id, _) = self.symbols.measures.get(&name.text)?;
        Some(self.program.conditions[self.program.measures[*id].watched?].expr.clone())
    }

    fn rule_subject(
        &mut self,
        name: &Name,
        norm: Option<NormId>,
        call: Option<&ast::Call>,
    ) -> Option<Subject> {
        if self.program.doubts.iter().any(|doubt| doubt.name == name.text) {
            let message =
                format!("`{}` is a doubt, which is judged only when something is told", name.text);
            let help = "ask about the belief, as in `:whynot ann believes ...`";
            self.refuse(crate::source::Code::MISPLACED, name.span, message, help);
            return None;
        }
        let rules = &self.program.rules;
        let rule = rules.ids().rev().find(|&id| rules[id].name == name.text);
        let variables = match rule {
            Some(rule) => rules[rule].binder.variables.clone(),
            None => self.program.norms[norm?].variables.variables.clone(),
        };
        let terms = match call {
            Some(call) => self.binding_terms(call, &variables)?,
            None => vec![None; variables.len()],
        };
        Some(match rule {
            Some(rule) => Subject::Rule(rule, terms),
            None => Subject::Ban(norm?, terms),
        })
    }
}
