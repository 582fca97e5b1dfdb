//! The functions that come with the language.

use super::Compiler;
use super::index::Among;
use super::operators::{held, real};
use super::types::{dimension, invalid};
use crate::ir::{
    Dimension, Expr, ExprKind, Fold, Function, Pure, Question, Random, Spatial, Topic, Type,
};
use crate::source::Code;
use crate::syntax::ast::{self, Name};

#[derive(Clone, Copy)]
enum BuiltIn {
    /// Its parameters and its result.
    Fixed(Function, &'static [Type], Type),
    /// It takes between so many values of one unit, and gives that unit.
    SameUnit(Function, usize, usize),
    Fold(Fold),
    Question(Question),
    Moment(fn(crate::ir::EventId) -> Topic),
    Special(fn(&mut Compiler, &ast::Call) -> Option<(ExprKind, Type)>),
}

const fn spatial(function: Spatial, params: &'static [Type], result: Type) -> BuiltIn {
    BuiltIn::Fixed(Function::Spatial(function), params, result)
}

const TIMED_PLACE: &[Type] = &[Type::ENTITY, Type::PLACE, Type::Duration];

const BUILT_INS: &[(&str, BuiltIn)] = {
    use BuiltIn::{Fixed, SameUnit, Special};
    use Type::{Bool, Destination, Duration, Int};
    const ENTITY: Type = Type::ENTITY;
    &[
        ("abs", SameUnit(Function::Pure(Pure::Abs), 1, 1)),
        ("min", SameUnit(Function::Pure(Pure::Min), 2, usize::MAX)),
        ("max", SameUnit(Function::Pure(Pure::Max), 2, usize::MAX)),
        ("clamp", SameUnit(Function::Pure(Pure::Clamp), 3, 3)),
        ("round", Fixed(Function::Pure(Pure::Round), &[Type::NUMBER], Int)),
        ("floor", Fixed(Function::Pure(Pure::Floor), &[Type::NUMBER], Int)),
        ("sqrt", Special(|compiler, call| compiler.square_root(call))),
        ("rect", Special(|compiler, call| compiler.rect(call))),
        ("polygon", Special(|compiler, call| compiler.polygon(call))),
        ("chance", Fixed(Function::Random(Random::Chance), &[Type::NUMBER], Bool)),
        ("uniform", SameUnit(Function::Random(Random::Uniform), 2, 2)),
        ("normal", SameUnit(Function::Random(Random::Normal), 2, 2)),
        ("exponential", SameUnit(Function::Random(Random::Exponential), 1, 1)),
        ("somewhere", Fixed(Function::Random(Random::Somewhere), &[Type::PLACE], Type::Point)),
        ("any", BuiltIn::Fold(Fold::Any)),
        ("all", BuiltIn::Fold(Fold::All)),
        ("count", BuiltIn::Fold(Fold::Count)),
        ("sum", BuiltIn::Fold(Fold::Sum)),
        ("least", BuiltIn::Fold(Fold::Least)),
        ("most", BuiltIn::Fold(Fold::Most)),
        ("pick", BuiltIn::Fold(Fold::Pick)),
        ("waiting", BuiltIn::Question(Question::Waiting)),
        ("running", BuiltIn::Question(Question::Running)),
        ("suspended", BuiltIn::Question(Question::Suspended)),
        ("done", BuiltIn::Question(Question::Done)),
        ("failed", BuiltIn::Question(Question::Failed)),
        ("times", BuiltIn::Question(Question::Times)),
        ("start_of", BuiltIn::Question(Question::StartOf)),
        ("end_of", BuiltIn::Question(Question::EndOf)),
        ("caused", Special(|compiler, call| compiler.caused(call))),
        ("reached", Special(|compiler, call| compiler.reached(call))),
        ("breached", Special(|compiler, call| compiler.breached(call))),
        ("begins", BuiltIn::Moment(Topic::Begins)),
        ("completes", BuiltIn::Moment(Topic::Completes)),
        ("fails", BuiltIn::Moment(Topic::Fails)),
        ("witnesses", Special(|compiler, call| compiler.witnesses(call))),
        ("breaches", Special(|compiler, call| compiler.breaches(call))),
        ("hears", Special(|compiler, call| compiler.hears(call))),
        ("principal", Fixed(Function::Principal, &[Type::AGENT], Bool)),
        ("performing", Special(|compiler, call| compiler.performing(call))),
        ("angle", Special(|compiler, call| compiler.joint_angle(call))),
        ("really", Special(|compiler, call| compiler.really(call))),
        ("distance", spatial(Spatial::Distance, &[Destination, Destination], Type::LENGTH)),
        ("sees", spatial(Spatial::Sees, &[Type::AGENT, Destination], Bool)),
        ("velocity", spatial(Spatial::Velocity, &[ENTITY], Type::SPEED)),
        ("line_length", spatial(Spatial::LineLength, &[ENTITY], Int)),
        ("visited", spatial(Spatial::Visited, &[ENTITY, Type::PLACE], Bool)),
        ("travelled", spatial(Spatial::Travelled, &[ENTITY, Duration, Duration], Type::LENGTH)),
        ("will_enter", spatial(Spatial::WillEnter, TIMED_PLACE, Bool)),
        ("will_leave", spatial(Spatial::WillLeave, TIMED_PLACE, Bool)),
        ("will_collide", spatial(Spatial::WillCollide, &[ENTITY, ENTITY, Duration], Bool)),
        ("path_gap", spatial(Spatial::PathGap, &[ENTITY, ENTITY], Type::LENGTH)),
    ]
};

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    BUILT_INS.iter().map(|(name, _)| *name)
}

impl Compiler<'_> {
    pub(super) fn built_in(&mut self, call: &ast::Call) -> Expr {
        let found = BUILT_INS.iter().find(|(name, _)| *name == call.name.text);
        let lowered = found.and_then(|&(_, built_in)| match built_in {
            BuiltIn::Fixed(function, params, result) => Some((
                ExprKind::Apply(function, self.arguments(call, params, Self::matching)),
                result,
            )),
            BuiltIn::SameUnit(function, least, most) => self.same_unit(call, function, least, most),
            BuiltIn::Fold(fold) => self.nested(|compiler| compiler.fold(fold, call)),
            BuiltIn::Question(question) => self.question(question, call),
            BuiltIn::Moment(topic) => self.event_moment(topic, call),
            BuiltIn::Special(lower) => lower(self, call),
        });
        lowered.map_or(invalid(call.span), |(kind, ty)| Expr { kind, ty, span: call.span })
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

    fn square_root(&mut self, call: &ast::Call) -> Option<(ExprKind, Type)> {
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
        let kind = ExprKind::Apply(Function::Pure(Pure::Sqrt), vec![real(value)]);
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
