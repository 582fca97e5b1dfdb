//! Lowers `consent` clauses.

use super::Compiler;
use super::scope::Viewer;
use crate::ir::{Believer, Consent, Event, Expr, Id, Reaction, Slot, Type};
use crate::source::{Code, Diagnostic, Span};
use crate::syntax::ast;

impl Compiler<'_> {
    pub(super) fn consent(&mut self, event: &mut Event, written: &ast::Consent, span: Span) {
        let Some(role) = self.agent_role(event, &written.role) else { return };
        if let Some(first) = event.consents.iter().find(|it| it.role == role) {
            let message = format!("`{}` is asked for consent twice", written.role.text);
            let error = Diagnostic::error(Code::CONFLICT, span, message);
            let error = error.with_related(first.span, "the other is here");
            self.report(error.with_help("join the two conditions with `and` or `or`"));
        }
        let lead = self.scope.viewer.replace(Viewer::Slot(Slot::from_index(role)));
        let consent = self.enclosed(|compiler| {
            compiler.name_one_member(role);
            let condition = written.condition.as_ref().map(|test| {
                let test = compiler.steady(test, Type::Bool, "a condition");
                compiler.add_condition(test)
            });
            let labels = written.labels.as_ref().map(|labels| {
                labels.each_ref().map(|label| compiler.steady(label, Type::Text, "a label"))
            });
            Consent { role, condition, labels, span }
        });
        self.scope.viewer = lead;
        event.consents.push(consent);
    }

    /// To foresee a consent, a planner reads the other's goals, and all that a plan for them reads, in what it takes
    /// the other to believe. A horizon has to keep what that rests on.
    pub(super) fn note_what_consent_reads(&mut self) {
        let program = &*self.program;
        if program.events.iter().all(|event| event.consents.is_empty()) {
            return;
        }
        let mut conditions = Vec::new();
        let mut read: Vec<Expr> = Vec::new();
        for event in program.events.iter() {
            conditions.extend(event.consents.iter().filter_map(|it| it.condition));
            if !program.goals.is_empty() && (event.is_plannable() || !event.consents.is_empty()) {
                conditions.extend(event.requirements.iter().map(|it| it.condition));
                read.extend(event.planning.cost.iter().chain(&event.planning.delegable).cloned());
                for change in &event.effects {
                    change.for_each_expr(&mut |expr| read.push(expr.clone()));
                }
            }
        }
        for rule in program.rules.iter() {
            let Reaction::Pursue(goal) = rule.reaction else { continue };
            conditions.extend(
                program.goals[goal].priority.into_iter().chain([program.goals[goal].condition]),
            );
            read.extend(rule.binder.expressions().cloned());
        }
        read.extend(conditions.iter().map(|&id| program.conditions[id].expr.clone()));
        let is_planned =
            program.events.iter().any(|it| it.is_plannable() && !it.consents.is_empty());
        let believer = if is_planned { Believer::Imagined } else { Believer::Somebody };
        read.iter().for_each(|expr| self.program.note_past_reads(expr, believer));
        self.program.past_reads.has_nested_beliefs |= is_planned;
    }
}
