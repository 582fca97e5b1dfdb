//! Lowers the choosers and the labels of choices, which nets and bodies share.

use super::Compiler;
use super::binders::join;
use super::index::Among;
use super::symbols::Callable;
use super::types::invalid;
use crate::ir::{
    Binder, Chooser, ConceptKind, Expr, ExprKind, Label, Manner, MapId, PlayerFact, Type,
};
use crate::source::{Code, Span};
use crate::syntax::ast;

impl Code {
    const BAD_ARM: Code = Code(220);
}

impl Compiler<'_> {
    pub(super) fn chooser(&mut self, chooser: &ast::Chooser) -> Option<Chooser> {
        let call = match chooser {
            ast::Chooser::Chance => return Some(Chooser::Chance),
            ast::Chooser::Most => return Some(Chooser::Most),
            ast::Chooser::Player(agent, manner) => {
                if *manner == Manner::Typing {
                    self.keep_player_fact(PlayerFact::Typed);
                }
                return Some(Chooser::Player(self.typed(agent, Type::AGENT), *manner));
            }
            ast::Chooser::Map(call) => call,
        };
        self.mention(&call.name, Among::Maps);
        let Callable::Map(map) = self.resolve(|names| &names.callables, &call.name, "map")? else {
            let help =
                "a choice is made by `chance`, by `most`, by `player someone` or by an `fcm`";
            let message = format!("`{}` is not a map", call.name.text);
            self.refuse(Code::WRONG_TYPE, call.name.span, message, help);
            return None;
        };
        let params = self.program.maps[map].params.clone();
        Some(Chooser::Map(map, self.arguments(call, &params, Self::typed)))
    }

    /// Refuses an `else` that is not the last arm of its choice.
    pub(super) fn check_arms<'l>(
        &mut self,
        labels: impl DoubleEndedIterator<Item = &'l ast::Label>,
    ) {
        for label in labels.rev().skip(1).filter(|label| label.values.is_empty()) {
            let help = "a choice has one `else`, after its other arms";
            self.refuse(Code::BAD_ARM, else_of(label), "this `else` is not the last arm", help);
        }
    }

    /// Lowers an arm's labels, and brings its variables into scope.
    pub(super) fn label(&mut self, chooser: Option<&Chooser>, label: &ast::Label) -> Label {
        let binder = self.proviso(label);
        if let (Some(Chooser::Chance | Chooser::Most), [_, second, ..]) =
            (chooser, &label.values[..])
        {
            let what = if let Some(Chooser::Most) = chooser { "score" } else { "weight" };
            let help = "add them up, or give each an arm of its own";
            self.refuse(Code::BAD_ARM, second.span, format!("an arm has only one {what}"), help);
        }
        let mut values = label.values.iter().map(|value| self.label_value(chooser, value));
        let nothing = Expr { kind: ExprKind::None, ty: Type::Nothing, span: else_of(label) };
        Label {
            value: values.next().unwrap_or(nothing),
            others: values.collect(),
            binder,
            is_once: label.is_once,
            is_else: label.values.is_empty(),
            span: label.span,
        }
    }

    /// The `if` or the `for` after a label.
    pub(super) fn proviso(&mut self, label: &ast::Label) -> Binder {
        let variables = self.bind_variables(&label.variables, Self::steady_end);
        let mut tests = self.filters_of(&label.variables);
        tests.extend(label.guard.as_ref().map(|guard| self.filter(guard)));
        join(variables, tests)
    }

    fn label_value(&mut self, chooser: Option<&Chooser>, value: &ast::Expr) -> Expr {
        let lowered = match chooser {
            Some(Chooser::Chance) => Some(self.steady(value, Type::NUMBER, "a weight")),
            Some(Chooser::Most) => Some(self.steady(value, Type::NUMBER, "a score")),
            Some(Chooser::Player(..)) => Some(self.steady(value, Type::Text, "a label")),
            Some(Chooser::Map(map, _)) => self.decision(*map, value),
            None => None,
        };
        lowered.unwrap_or(invalid(value.span))
    }

    fn decision(&mut self, map: MapId, label: &ast::Expr) -> Option<Expr> {
        let name = self.bare_name(label, "a decision")?;
        let position = self.concept_named(map, &name)?;
        if self.program.maps[map].concepts[position].kind != ConceptKind::Decision {
            let help = format!("declare it with `decision {}`", name.text);
            let message = format!("`{}` is not a decision", name.text);
            self.refuse(Code::WRONG_TYPE, name.span, message, &help);
        }
        Some(Expr { kind: ExprKind::Int(position as i64), ty: Type::Int, span: name.span })
    }
}

/// The word with which an `else` arm starts.
fn else_of(label: &ast::Label) -> Span {
    Span { end: label.span.start + "else".len() as u32, ..label.span }
}
