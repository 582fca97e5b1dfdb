//! Lowers calls of the functions that come with the language, as their table says.

use super::Compiler;
use super::index::Among;
use super::operators::{held, real};
use super::types::{dimension, invalid};
use crate::analysis::{fold, folded};
use crate::ir::{
    BuiltInId, Dimension, Expr, ExprKind, Fault, Form, Function, Pure, Random, Refusal, Signature,
    Special, Type,
};
use crate::source::Code;
use crate::syntax::ast::{self, Name};

impl Compiler<'_> {
    pub(super) fn built_in(&mut self, call: &ast::Call) -> Expr {
        let lowered = BuiltInId::named(&call.name.text).and_then(|id| match id.row().form {
            Form::Math(ref math) => {
                self.by_signature(call, Function::Pure(Pure::Math(id)), math.signature)
            }
            Form::Function(function, signature, _) => self.by_signature(call, function, signature),
            Form::Fold(fold) => self.nested(|compiler| compiler.fold(fold, call)),
            Form::Question(question) => self.question(question, call),
            Form::Moment(topic) => self.event_moment(topic, call),
            Form::Special(special) => self.special(call, special),
            Form::Text(function) => self.text_function(function, call),
        });
        let value =
            lowered.map_or(invalid(call.span), |(kind, ty)| Expr { kind, ty, span: call.span });
        self.check_constants(&value);
        value
    }

    /// Refuses constant arguments for which a function has no result.
    fn check_constants(&mut self, call: &Expr) {
        let ExprKind::Apply(function, args) = &call.kind else { return };
        if let Function::Pure(Pure::Math(id)) = function
            && id.math().is_some_and(|math| math.refusal == Refusal::Early)
            && args.iter().all(|arg| fold(arg).is_some())
            && let Some(Err(Fault::BadValue(message))) = folded(call)
        {
            self.refuse(Code::OUT_OF_RANGE, call.span, message, "");
        }
        if let Function::Random(Random::From(distribution)) = function
            && distribution.is_checked_early()
            && let Some(params) = args.iter().map(fold).collect::<Option<Vec<f64>>>()
            && let Some((position, message)) = distribution.objection(&params)
        {
            self.refuse(Code::OUT_OF_RANGE, args[position].span, message, "");
        }
    }

    fn by_signature(
        &mut self,
        call: &ast::Call,
        function: Function,
        signature: Signature,
    ) -> Option<(ExprKind, Type)> {
        match signature {
            Signature::Fixed(params, result) => {
                let mut args = self.arguments(call, params, Self::matching);
                if matches!(function, Function::Clock(it) if it.implies_now()) {
                    args.insert(
                        0,
                        Expr { kind: ExprKind::Now, ty: Type::Duration, span: call.span },
                    );
                }
                Some((ExprKind::Apply(function, args), result))
            }
            Signature::Rounding => {
                let args = self.arguments(call, &[Type::NUMBER], Self::whole_or_real);
                Some((ExprKind::Apply(function, args), Type::Int))
            }
            Signature::Ratio(result) => Some((self.same_unit(call, function, 2, 2)?.0, result)),
            Signature::Scaled => self.scaled(call, function),
            Signature::SameUnit(least, most) => self.same_unit(call, function, least, most),
            Signature::Root => self.square_root(call, function),
        }
    }

    fn special(&mut self, call: &ast::Call, special: Special) -> Option<(ExprKind, Type)> {
        match special {
            Special::Rect => self.rect(call),
            Special::Polygon => self.polygon(call),
            Special::Caused => self.caused(call),
            Special::Reached => self.reached(call),
            Special::Breached => self.breached(call),
            Special::Witnesses => self.witnesses(call),
            Special::Breaches => self.breaches(call),
            Special::Hears => self.hears(call),
            Special::Testimony(question) => self.testimony(question, call),
            Special::History(question) => self.history(question, call),
            Special::Performing => self.performing(call),
            Special::Angle => self.joint_angle(call),
            Special::Really => self.really(call),
            Special::Player(fact) => Some(self.player_fact(fact, call)),
        }
    }

    fn same_unit(
        &mut self,
        call: &ast::Call,
        function: Function,
        least: usize,
        most: usize,
    ) -> Option<(ExprKind, Type)> {
        if least < most && call.args.len() < least {
            self.wrong_count(call, &format!("{least} or more arguments"), "");
            return None;
        }
        let args = self.values_of(call, call.args.len().clamp(least, most))?;
        let mut values = Vec::new();
        for arg in args {
            let value = self.expr(arg);
            values.push(self.numeric(value));
        }
        let (values, ty) = self.unify(values);
        if ty == Type::Int && matches!(function, Function::Random(_)) {
            return Some((
                ExprKind::Apply(function, values.into_iter().map(real).collect()),
                Type::NUMBER,
            ));
        }
        Some((ExprKind::Apply(function, values), ty))
    }

    /// An `Int` stays whole, so that none of its digits are lost.
    pub(super) fn whole_or_real(&mut self, arg: &ast::Expr, wanted: Type) -> Expr {
        let value = self.expr(arg);
        if value.ty == Type::Int { value } else { self.coerce(value, wanted) }
    }

    fn scaled(&mut self, call: &ast::Call, function: Function) -> Option<(ExprKind, Type)> {
        let args = self.values_of(call, 2)?;
        let (shape, scale) = (self.typed(args[0], Type::NUMBER), self.expr(args[1]));
        let scale = if scale.ty == Type::Int { real(scale) } else { self.numeric(scale) };
        let ty = scale.ty;
        Some((ExprKind::Apply(function, vec![shape, scale]), ty))
    }

    fn square_root(&mut self, call: &ast::Call, function: Function) -> Option<(ExprKind, Type)> {
        let arg = self.values_of(call, 1)?[0];
        let value = self.expr(arg);
        let value = self.numeric(value);
        let Dimension { length, time, angle } = dimension(value.ty)?;
        if [length, time, angle].iter().any(|power| power % 2 != 0) {
            let message = format!("{} has no square root", self.describe(value.ty));
            self.refuse(Code::WRONG_TYPE, value.span, message, "divide it by its unit first");
            return None;
        }
        let ty = Type::Quantity(Dimension::new(length / 2, time / 2, angle / 2));
        let kind = ExprKind::Apply(function, vec![real(value)]);
        let root = held(Expr { kind, ty, span: call.span });
        Some((root.kind, root.ty))
    }

    fn rect(&mut self, call: &ast::Call) -> Option<(ExprKind, Type)> {
        let edges =
            self.values_of(call, 4)?.into_iter().map(|edge| self.coordinate(edge)).collect();
        Some((ExprKind::Apply(Function::Pure(Pure::Rect), edges), Type::Area))
    }

    fn polygon(&mut self, call: &ast::Call) -> Option<(ExprKind, Type)> {
        if call.args.len() < 3 {
            self.wrong_count(call, "3 or more points", "");
            return None;
        }
        let corners = self.arguments(call, &vec![Type::Point; call.args.len()], Self::typed);
        Some((ExprKind::Apply(Function::Pure(Pure::Polygon), corners), Type::Area))
    }

    fn really(&mut self, call: &ast::Call) -> Option<(ExprKind, Type)> {
        let arg = self.values_of(call, 1)?[0];
        let value = self.expr(arg);
        let ty = value.ty;
        Some((ExprKind::Really(Box::new(value)), ty))
    }

    fn performing(&mut self, call: &ast::Call) -> Option<(ExprKind, Type)> {
        let args = self.values_of(call, 2)?;
        let agent = self.matching(args[0], Type::AGENT);
        let name = self.bare_name(args[1], "an action")?;
        self.mention(&name, Among::AllActions);
        let Some(&action) = self.symbols.actions.get(&name.text).and_then(|all| all.first()) else {
            let hint = self.hint(&name, self.symbols.actions.keys().map(String::as_str));
            self.unknown(&name, "action", hint);
            return None;
        };
        Some((ExprKind::Apply(Function::Performing(action), vec![agent]), Type::Bool))
    }

    fn joint_angle(&mut self, call: &ast::Call) -> Option<(ExprKind, Type)> {
        let args = self.values_of(call, 2)?;
        let agent = self.matching(args[0], Type::AGENT);
        let name = self.bare_name(args[1], "a joint")?;
        let joint = self.joint_named(&name)?;
        if let Type::Entity(ty) = agent.ty
            && let Some(body) = self.program.types[ty].body
        {
            self.joint_of(body, joint, name.span)?;
        }
        Some((ExprKind::Apply(Function::Angle(joint), vec![agent]), Type::ANGLE))
    }

    pub(super) fn bare_name(&mut self, expr: &ast::Expr, what: &str) -> Option<Name> {
        if let ast::ExprKind::Name(text) = &expr.node {
            return Some(Name { text: text.clone(), span: expr.span });
        }
        self.refuse(Code::WRONG_ARGUMENTS, expr.span, format!("expected the name of {what}"), "");
        None
    }
}
