//! Lowers calls of events, and patterns that match their occurrences.

use super::Compiler;
use super::expr::argument_count;
use super::index::Among;
use super::symbols::Callable;
use super::types::invalid;
use crate::ir::{
    Call, Claim, Domain, EventId, EventKind, Expr, ExprKind, NormId, Pattern, Question, Request,
    Terms, Topic, Type, Variable,
};
use crate::source::{Code, listed};
use crate::syntax::ast::{self, ExprKind as Written, Name};

type Lowered = Option<(ExprKind, Type)>;

/// A role or a norm's variable, as an argument sees it.
struct Parameter {
    name: String,
    ty: Type,
    is_positional: bool,
}

impl Compiler<'_> {
    pub(super) fn request(&mut self, request: &ast::Request) -> Option<Request> {
        let call = self.event_call(&request.call);
        let at = request.at.as_ref().map(|time| self.typed(time, Type::Duration));
        at.iter().for_each(|time| self.note_time_since_start(time));
        let priority =
            request.priority.as_ref().map(|value| self.steady(value, Type::NUMBER, "`priority`"));
        Some(Request {
            call: call?,
            at,
            booked: request.booked,
            priority,
            or_similar: request.or_similar,
        })
    }

    pub(super) fn event_call(&mut self, call: &ast::Call) -> Option<Call> {
        let event = self.event_named(call)?;
        self.check_requestable(event, &call.name)?;
        let roles = self.roles_of(event);
        let args = self.terms(call, &roles, Self::typed)?;
        for (role, _) in roles.iter().zip(&args).filter(|(_, arg)| arg.is_none()) {
            if Domain::of(role.ty).is_none() && role.ty != Type::Unknown {
                let message =
                    format!("`{}` is {}, which cannot be cast", role.name, self.describe(role.ty));
                self.refuse(Code::WRONG_ARGUMENTS, call.span, message, "give it a value");
            }
        }
        Some(Call { event, args, span: call.span })
    }

    pub(super) fn pattern(&mut self, call: &ast::Call) -> Option<Pattern> {
        let event = self.event_named(call)?;
        let terms = self.terms(call, &self.roles_of(event), Self::term)?;
        Some(Pattern { event, terms })
    }

    /// A pattern that asks about the past, for which the event's history has to be indexed.
    fn asked_pattern(&mut self, expr: &ast::Expr) -> Option<Pattern> {
        self.pattern_in(expr).inspect(|pattern| self.ask_about(pattern.event))
    }

    pub(super) fn ask_about(&mut self, event: EventId) {
        let members = self.program.events[event].members.iter().map(|it| it.event);
        self.program.asked_events.extend(members.chain([event]));
    }

    pub(super) fn pattern_in(&mut self, expr: &ast::Expr) -> Option<Pattern> {
        self.expect_call(expr, Among::Events);
        let call = self.call_in(expr, "an event with its roles")?;
        self.pattern(call)
    }

    fn call_in<'e>(&mut self, expr: &'e ast::Expr, what: &str) -> Option<&'e ast::Call> {
        let help = match &expr.node {
            Written::Call(call) => return Some(call),
            Written::Invalid => return None,
            Written::Name(name) => format!("write `{name}(...)`, with `_` for any"),
            _ => "write it as in `steal(bob, _)`".to_owned(),
        };
        self.refuse(Code::WRONG_ARGUMENTS, expr.span, format!("expected {what}"), &help);
        None
    }

    /// A group role is matched by one of its members, or by the whole group.
    fn term(&mut self, expr: &ast::Expr, ty: Type) -> Expr {
        let Type::Group(member) = ty else { return self.matching(expr, ty) };
        let value = self.expr(expr);
        match value.ty {
            Type::Entity(found) if self.program.is_a(member, found) => value,
            Type::Group(_) => self.coerce(value, ty),
            _ => self.coerce(value, Type::Entity(member)),
        }
    }

    fn event_named(&mut self, call: &ast::Call) -> Option<EventId> {
        let (name, text) = (&call.name, &call.name.text);
        self.mention(name, Among::Events);
        let hint = match self.look_up(|names| &names.callables, name) {
            Some(Callable::Event(event)) => {
                self.mention_labels(call, Among::Roles(event));
                return Some(event);
            }
            Some(Callable::Relation(_)) => {
                Some(format!("`{text}` is a relation; `set {text}(...)` changes it"))
            }
            _ if self.symbols.actions.contains_key(text) => Some(format!(
                "`{text}` is an action, which an event performs as `agent.{text}(...)`"
            )),
            _ => {
                let events = self
                    .symbols
                    .callables
                    .entries()
                    .filter(|(_, it)| matches!(it, Callable::Event(_)));
                self.hint(name, events.map(|(name, _)| name))
            }
        };
        self.unknown(name, "event", hint);
        self.salvage(call, &[]);
        None
    }

    fn roles_of(&self, event: EventId) -> Vec<Parameter> {
        let roles = self.program.events[event].roles.iter();
        roles
            .map(|role| Parameter {
                name: role.name.clone(),
                ty: role.ty,
                is_positional: role.is_parameter,
            })
            .collect()
    }

    /// Gives each argument to its parameter, by position or by name.
    fn terms(
        &mut self,
        call: &ast::Call,
        params: &[Parameter],
        lower: fn(&mut Self, &ast::Expr, Type) -> Expr,
    ) -> Option<Terms> {
        if let Some(body) = &call.body {
            self.refuse(
                Code::WRONG_ARGUMENTS,
                body.span,
                format!("`{}` takes no `=>`", call.name.text),
                "",
            );
        }
        let positional = params.iter().filter(|param| param.is_positional).count();
        let mut given: Vec<Option<&ast::Expr>> = vec![None; params.len()];
        let mut is_surplus = false;
        for (position, arg) in call.args.iter().enumerate() {
            let position = match &arg.label {
                Some(label) => self.parameter_named(label, call, params)?,
                None if position < positional => position,
                None => {
                    is_surplus = true;
                    continue;
                }
            };
            if given[position].replace(self.plain_value(arg)?).is_some() {
                let message = format!("`{}` is given twice", params[position].name);
                self.refuse(Code::WRONG_ARGUMENTS, arg.value.span, message, "");
            }
        }
        let is_miscounted = is_surplus || given[..positional].iter().any(Option::is_none);
        if is_miscounted {
            self.salvage(call, &params.iter().map(|param| param.ty).collect::<Vec<_>>());
            let names: Vec<&str> =
                params[..positional].iter().map(|param| param.name.as_str()).collect();
            let help =
                format!("it is `{}({})`; `_` leaves one open", call.name.text, names.join(", "));
            self.wrong_count(call, &argument_count(positional), &help);
        }
        let terms = given.into_iter().zip(params).map(|(arg, param)| {
            let arg = arg.filter(|arg| !matches!(arg.node, Written::Hole))?;
            Some(lower(self, arg, if is_miscounted { Type::Unknown } else { param.ty }))
        });
        Some(terms.collect()).filter(|_| !is_miscounted)
    }

    fn parameter_named(
        &mut self,
        label: &Name,
        call: &ast::Call,
        params: &[Parameter],
    ) -> Option<usize> {
        let position = params.iter().position(|param| param.name == label.text);
        if position.is_none() {
            let names: Vec<String> =
                params.iter().map(|param| format!("`{}`", param.name)).collect();
            let all = (!names.is_empty()).then(|| format!("it has {}", listed(&names, "and")));
            let hint = self.hint(label, params.iter().map(|param| param.name.as_str())).or(all);
            self.missing_name(
                label,
                format!("`{}` has no role `{}`", call.name.text, label.text),
                hint,
            );
        }
        position
    }

    pub(super) fn question(&mut self, question: Question, call: &ast::Call) -> Lowered {
        let arg = self.values_of(call, 1)?[0];
        let ty = match question {
            Question::Times => Type::Int,
            Question::StartOf | Question::EndOf => Type::Duration,
            Question::Waiting
            | Question::Running
            | Question::Suspended
            | Question::Pending
            | Question::Done
            | Question::Failed
            | Question::Reached(_) => Type::Bool,
        };
        let pattern = self.asked_pattern(arg)?;
        Some((self.question_of(question, pattern, call.span)?, ty))
    }

    pub(super) fn caused(&mut self, call: &ast::Call) -> Lowered {
        let args = self.values_of(call, 2)?;
        let (cause, effect) = (self.asked_pattern(args[0]), self.asked_pattern(args[1]));
        let caused = |patterns| ExprKind::Caused(Box::new(patterns));
        Some((self.any_member([cause?, effect?], call.span, caused)?, Type::Bool))
    }

    pub(super) fn reached(&mut self, call: &ast::Call) -> Lowered {
        let args = self.values_of(call, 2)?;
        let pattern = self.asked_pattern(args[0])?;
        let name = self.bare_name(args[1], "a state")?;
        self.mention(&name, Among::States(pattern.event));
        let event = &self.program.events[pattern.event];
        if event.kind != EventKind::Net {
            let message = format!("`{}` is not a net, so it has no states", event.name);
            self.refuse(
                Code::WRONG_TYPE,
                args[0].span,
                message,
                "ask `done(...)` or `running(...)`",
            );
            return None;
        }
        let states =
            || event.net.iter().flat_map(|net| &net.states).map(|state| state.name.as_str());
        let Some(&state) = self.symbols.states.get(&(pattern.event, name.text.clone())) else {
            let message = format!("`{}` has no state `{}`", event.name, name.text);
            let hint = self.hint(&name, states());
            self.missing_name(&name, message, hint);
            return None;
        };
        Some((ExprKind::Occurrences(Question::Reached(state), pattern), Type::Bool))
    }

    pub(super) fn breached(&mut self, call: &ast::Call) -> Lowered {
        let (norm, terms) = self.norm_pattern(call)?;
        Some((ExprKind::Breached(norm, terms), Type::Bool))
    }

    pub(super) fn breaches(&mut self, call: &ast::Call) -> Lowered {
        let (norm, terms) = self.norm_pattern(call)?;
        self.moment(call, Topic::Breaches(norm), terms)
    }

    fn norm_pattern(&mut self, call: &ast::Call) -> Option<(NormId, Terms)> {
        let arg = self.values_of(call, 1)?[0];
        self.expect_call(arg, Among::Norms);
        let inner = self.call_in(arg, "a norm with its variables")?;
        self.mention(&inner.name, Among::Norms);
        let Some(norm) = self.resolve(|names| &names.rules, &inner.name, "norm")? else {
            let message = format!("`{}` is not a norm, so it cannot be breached", inner.name.text);
            self.refuse(Code::WRONG_TYPE, inner.name.span, message, "");
            return None;
        };
        self.mention_labels(inner, Among::NormVariables(norm));
        let variables = self.program.norms[norm].variables.variables.clone();
        Some((norm, self.binding_terms(inner, &variables)?))
    }

    /// The terms of a pattern that matches a rule's bindings.
    pub(super) fn binding_terms(
        &mut self,
        call: &ast::Call,
        variables: &[Variable],
    ) -> Option<Terms> {
        let parameter = |it: &Variable| Parameter {
            name: it.name.clone(),
            ty: it.domain.ty(),
            is_positional: !it.name.starts_with('('),
        };
        let params: Vec<Parameter> = variables.iter().map(parameter).collect();
        self.terms(call, &params, Self::matching)
    }

    pub(super) fn event_moment(
        &mut self,
        topic: fn(EventId) -> Topic,
        call: &ast::Call,
    ) -> Lowered {
        let arg = self.values_of(call, 1)?[0];
        let pattern = self.pattern_in(arg)?;
        self.check_moment(call)?;
        let moment = |[it]: [Pattern; 1]| ExprKind::Moment(topic(it.event), it.terms);
        Some((self.any_member([pattern], call.span, moment)?, Type::Bool))
    }

    pub(super) fn witnesses(&mut self, call: &ast::Call) -> Lowered {
        let args = self.values_of(call, 2)?;
        let witness = self.open_term(args[0], Type::AGENT);
        if let Some(Callable::Relation(_)) = self.callable_in(args[1]) {
            let [agent, fact] = [args[0], args[1]].map(|it| self.program.sources.quote(it.span));
            let help = format!("write `hears({agent}, {fact})` or `{agent} believes {fact}`");
            let message = "`witnesses` matches an event, and this is a fact";
            self.refuse(Code::WRONG_ARGUMENTS, args[1].span, message, &help);
            return None;
        }
        let pattern = self.pattern_in(args[1])?;
        self.check_witnessable(pattern.event, args[1].span)?;
        self.check_moment(call)?;
        let moment = |[it]: [Pattern; 1]| {
            let terms = std::iter::once(witness.clone()).chain(it.terms);
            ExprKind::Moment(Topic::Witnesses(it.event), terms.collect())
        };
        Some((self.any_member([pattern], call.span, moment)?, Type::Bool))
    }

    pub(super) fn hears(&mut self, call: &ast::Call) -> Lowered {
        let ([listener, teller], claim) = self.hearing(call)?;
        self.check_moment(call)?;
        let moment = |claim: Claim| {
            let topic = claim.matter.moment(claim.tense);
            let parties = [listener.clone(), teller.clone()].into_iter();
            ExprKind::Moment(topic, parties.chain(claim.into_terms(call.span)).collect())
        };
        Some((self.any_claim(&claim, call.span, moment)?, Type::Bool))
    }

    pub(super) fn callable_in(&self, expr: &ast::Expr) -> Option<Callable> {
        let Written::Call(call) = &expr.node else { return None };
        self.look_up(|names| &names.callables, &call.name)
    }

    pub(super) fn open_term(&mut self, expr: &ast::Expr, ty: Type) -> Option<Expr> {
        (!matches!(expr.node, Written::Hole)).then(|| self.matching(expr, ty))
    }

    /// An argument of a change that is only matched. A `_` is left invalid, with no error.
    pub(super) fn hole_or_matching(&mut self, expr: &ast::Expr, ty: Type) -> Expr {
        self.open_term(expr, ty).unwrap_or(invalid(expr.span))
    }

    fn moment(&mut self, call: &ast::Call, topic: Topic, terms: Terms) -> Lowered {
        self.check_moment(call)?;
        Some((ExprKind::Moment(topic, terms), Type::Bool))
    }

    fn check_moment(&mut self, call: &ast::Call) -> Option<()> {
        if !self.scope.allows_moments {
            let message = format!(
                "`{}` is true only for an instant, so it belongs in `when`",
                call.name.text
            );
            let help = "`running`, `done`, `failed` and `breached` can be asked anywhere";
            self.refuse(Code::MISPLACED, call.span, message, help);
            return None;
        }
        Some(())
    }
}
