//! Lowers what is told, and the patterns and questions that match it.

use super::Compiler;
use super::changes::Lower;
use super::symbols::Callable;
use crate::ir::{
    Believer, Change, ChangeKind, Claim, Comparison, Expr, ExprKind, Matter, Pattern, Question,
    Recall, TableId, Tense, Testimony, TestimonyQuestion, Type,
};
use crate::source::{Code, Span};
use crate::syntax::ast::{self, Binary, ExprKind as Written, Update};

impl Code {
    const BAD_CLAIM: Code = Code(230);
    const NOT_A_BARE_FACT: Code = Code(231);
}

/// A claim with its `not`s and its `at` taken off, in whichever order they stand.
struct Peeled<'w> {
    core: &'w ast::Expr,
    is_negated: bool,
    time: Option<&'w ast::Expr>,
}

fn peel(written: &ast::Change) -> Peeled<'_> {
    let mut peeled = Peeled { core: &written.target, is_negated: false, time: None };
    while written.update.is_none() {
        match &peeled.core.node {
            Written::Not(inner) => (peeled.core, peeled.is_negated) = (inner, !peeled.is_negated),
            Written::Binary(Binary::At, sides) if peeled.time.is_none() => {
                (peeled.core, peeled.time) = (&sides[0], Some(&sides[1]));
            }
            _ => break,
        }
    }
    peeled
}

/// A `_` has been lowered to something invalid.
fn term(value: Expr) -> Option<Expr> {
    Some(value).filter(|value| value.ty != Type::Unknown)
}

fn truth(value: bool, span: Span) -> Option<Expr> {
    Some(Expr { kind: ExprKind::Bool(value), ty: Type::Bool, span })
}

impl<'a> Compiler<'a> {
    /// Whether a `tell` is of a deed or of another time. An entity that is read `at` a time is only named.
    pub(super) fn is_deed_or_past(&mut self, written: &ast::Change) -> bool {
        let Peeled { core, time, .. } = peel(written);
        if written.update.is_none() && self.deed_in(core).is_some() {
            return true;
        }
        let errors = self.errors.len();
        let is_past = time.is_some()
            && (matches!(core.node, Written::Binary(..))
                || !matches!(self.expr(core).ty, Type::Entity(_)));
        self.errors.truncate(errors);
        is_past
    }

    /// What a `tell` of a deed or of another time says. Its values are read as the teller believes them.
    pub(super) fn told_claim(&mut self, written: &ast::Change) -> Option<Claim> {
        let claim = self.claim(written, Self::change, Self::typed, "tell")?;
        claim.expressions().for_each(|it| self.program.note_past_reads(it, Believer::Somebody));
        if let Matter::Deed(event) = claim.matter {
            let pattern = Pattern { event, terms: claim.args.clone() };
            for member in self.program.alternatives(&pattern) {
                // A deed that has been both seen and told counts once, so the casts have to stay distinct.
                self.program.past_reads.note_event(member.event, Recall::Outcomes);
                // The teller of a kind picks the members that it believes to have been done.
                if member.event != event {
                    let kind = ExprKind::Occurrences(Question::Done, member);
                    let is_done = Expr { kind, ty: Type::Bool, span: written.span };
                    self.program.note_past_reads(&is_done, Believer::Somebody);
                }
            }
            self.ask_about(event);
        }
        Some(claim)
    }

    /// The listener, the teller and the claim of a `hears` or a `told`.
    pub(super) fn hearing(&mut self, call: &ast::Call) -> Option<([Option<Expr>; 2], Claim)> {
        let word = call.name.text.as_str();
        let is_from = |arg: &ast::Argument| arg.label.as_ref().is_some_and(|it| it.text == "from");
        let (listener, news, teller) = match &call.args[..] {
            [listener, news] => (listener, news, None),
            [listener, news, teller] if is_from(teller) => (listener, news, Some(teller)),
            _ => {
                let message = format!("`{word}` takes a listener and a change");
                let help = format!(
                    "write `{word}(listener, CHANGE)` or `{word}(listener, CHANGE, from: teller)`"
                );
                self.refuse(Code::WRONG_ARGUMENTS, call.span, message, &help);
                return None;
            }
        };
        let mut agent =
            |arg| self.plain_value(arg).and_then(|arg| self.open_term(arg, Type::AGENT));
        let parties = [agent(listener), teller.and_then(agent)];
        if let Some(Callable::Event(_)) = self.callable_in(&news.value.target) {
            let [agent, event] =
                [listener, news].map(|it| self.program.sources.quote(it.value.span));
            let help = format!(
                "write `{word}({agent}, done({event}))`, or `witnesses({agent}, {event})`, which \
                 includes hearing an `audible` event"
            );
            let message = format!("`{word}` matches a fact that is told, and this is an event");
            self.refuse(Code::NOT_A_CHANGE, news.value.span, message, &help);
            return None;
        }
        let claim = self.claim(&news.value, Self::change_pattern, Self::hole_or_matching, word)?;
        Some((parties, claim))
    }

    pub(super) fn testimony(
        &mut self,
        question: TestimonyQuestion,
        call: &ast::Call,
    ) -> Option<(ExprKind, Type)> {
        let ([listener, teller], claim) = match question {
            TestimonyQuestion::Told => self.hearing(call)?,
            TestimonyQuestion::Source | TestimonyQuestion::Learned => self.sourced(call)?,
        };
        let ty = match question {
            TestimonyQuestion::Source => Type::AGENT,
            TestimonyQuestion::Learned => Type::Duration,
            TestimonyQuestion::Told => Type::Bool,
        };
        let ask = |question, claim| {
            let (listener, teller) = (listener.clone(), teller.clone());
            ExprKind::Testimony(Box::new(Testimony { question, listener, teller, claim }))
        };
        let kind = match claim.deed().filter(|it| self.is_kind(it)) {
            Some(pattern) if question != TestimonyQuestion::Told => {
                let learned = |it| ask(TestimonyQuestion::Learned, claim.with_deed(it));
                let answer = |it| (ask(question, claim.with_deed(it)), ty);
                self.of_latest_member(pattern, listener.as_ref()?, call.span, learned, answer)?
            }
            _ => self.any_claim(&claim, call.span, |claim| ask(question, claim))?,
        };
        Some((kind, ty))
    }

    /// A test of a claim. If that is of a kind, it holds if it does for any member.
    pub(super) fn any_claim(
        &mut self,
        claim: &Claim,
        span: Span,
        test: impl Fn(Claim) -> ExprKind,
    ) -> Option<ExprKind> {
        match claim.deed() {
            Some(pattern) => self.any_member([pattern], span, |[it]| test(claim.with_deed(it))),
            None => Some(test(claim.clone())),
        }
    }

    /// The agent and the fact of a `source` or a `learned`.
    fn sourced(&mut self, call: &ast::Call) -> Option<([Option<Expr>; 2], Claim)> {
        let word = format!("`{}`", call.name.text);
        if call.args.get(1).is_some_and(|it| it.value.update.is_some()) {
            return self.not_bare(call.args[1].value.span, &word);
        }
        let args = self.values_of(call, 2)?;
        let agent = self.matching(args[0], Type::AGENT);
        let Peeled { core, time, .. } = peel(&call.args[1].value);
        if time.is_some() {
            return self.not_bare(args[1].span, &word);
        }
        let claim = self.bare_matter(core, Self::matching, &word)?;
        if let Matter::Deed(event) = claim.matter {
            self.ask_about(event);
        }
        Some(([Some(agent), None], Claim { value: None, ..claim }))
    }

    /// What follows the `of` of a doubt.
    pub(super) fn doubted(&mut self, written: &ast::Change) -> Option<Claim> {
        let Peeled { core, is_negated, time } = peel(written);
        if is_negated || time.is_some() || written.update.is_some() || written.lasting.is_some() {
            return self.not_bare(written.span, "a doubt");
        }
        self.bare_matter(core, Self::hole_or_matching, "a doubt")
    }

    /// A fact or a deed, whatever its value. Only `x in place` has a value, which is the place.
    fn bare_matter(&mut self, written: &ast::Expr, lower: Lower<'a>, what: &str) -> Option<Claim> {
        if let Some(call) = self.deed_in(written) {
            return self.deed(call, None);
        }
        let (table, keys, value) = match &written.node {
            Written::Binary(Binary::In, sides) => {
                let entity = lower(self, &sides[0], Type::ENTITY);
                (TableId::POS, vec![entity], term(self.hole_or_matching(&sides[1], Type::PLACE)))
            }
            Written::Binary(..) => return self.not_bare(written.span, what),
            _ if matches!(self.callable_in(written), Some(Callable::Event(_))) => {
                let help = format!("write `done({})`", self.program.sources.quote(written.span));
                let message = format!("{what} takes a fact, and this is an event");
                self.refuse(Code::NOT_A_BARE_FACT, written.span, message, &help);
                return None;
            }
            _ => self.fact(written, lower).map(|(table, keys)| (table, keys, None))?,
        };
        let args = keys.into_iter().map(term).collect();
        Some(Claim { matter: Matter::Fact(table), args, value, tense: Tense::Present, time: None })
    }

    fn not_bare<T>(&mut self, span: Span, what: &str) -> Option<T> {
        let message = format!("{what} is about a fact, whatever its value");
        let help =
            "write only the fact, as in `wanted(x)`, `x.mood`, `x in park` or `done(rob(x, _))`";
        self.refuse(Code::NOT_A_BARE_FACT, span, message, help);
        None
    }

    /// A call of the built-in `done`.
    fn deed_in<'w>(&self, written: &'w ast::Expr) -> Option<&'w ast::Call> {
        let Written::Call(call) = &written.node else { return None };
        let is_hidden =
            matches!(self.callable_in(written), Some(Callable::Relation(_) | Callable::Define(_)));
        (call.name.text == "done" && !is_hidden).then_some(&**call)
    }

    fn deed(&mut self, call: &ast::Call, value: Option<Expr>) -> Option<Claim> {
        self.mention(&call.name, super::index::Among::Functions);
        let arg = self.values_of(call, 1)?[0];
        let pattern = self.pattern_in(arg)?;
        let matter = Matter::Deed(pattern.event);
        Some(Claim { matter, args: pattern.terms, value, tense: Tense::Present, time: None })
    }

    /// `word` is the step or the function that has it.
    fn claim(
        &mut self,
        written: &ast::Change,
        lower_change: fn(&mut Self, &ast::Change) -> Option<Change>,
        lower: Lower<'a>,
        word: &str,
    ) -> Option<Claim> {
        let Peeled { core, is_negated, time } = peel(written);
        let deed = self.deed_in(core).filter(|_| written.update.is_none());
        if let Some(lasting) = written.lasting.as_ref().filter(|_| deed.is_some() || time.is_some())
        {
            self.refuse(Code::BAD_CLAIM, lasting.span, "what has been said cannot be unsaid", "");
        }
        match (deed, time) {
            (Some(call), None) => self.deed(call, truth(!is_negated, core.span)),
            (Some(_), Some(time)) => {
                let help = "tell the deed, and then where its doer was, as in `(x in park) at T`";
                self.refuse(Code::BAD_CLAIM, time.span, "a deed is told with no time", help);
                None
            }
            (None, None) => {
                let change = lower_change(self, written)?;
                self.claim_of(change, word)
            }
            (None, Some(time)) => {
                let (stated, is_denial) = self.statement_of(core, is_negated)?;
                let change = lower_change(self, &stated)?;
                let time = lower(self, time, Type::Duration);
                self.note_time_since_start(&time);
                let tense = if is_denial { Tense::PastDenial } else { Tense::Past };
                Some(Claim { tense, time: term(time), ..self.claim_of(change, word)? })
            }
        }
    }

    /// A test of one fact, as the change that would give it that value, and whether the value is denied.
    fn statement_of(&mut self, test: &ast::Expr, is_negated: bool) -> Option<(ast::Change, bool)> {
        let span = test.span;
        let at = |node| ast::Expr { node, span };
        let (target, update, is_denial) = match &test.node {
            Written::Binary(operator @ (Binary::In | Binary::NotIn), sides) => {
                let target = at(Written::Binary(Binary::In, sides.clone()));
                (target, None, is_negated != (*operator == Binary::NotIn))
            }
            Written::Binary(
                Binary::Compare(sign @ (Comparison::Equal | Comparison::NotEqual)),
                sides,
            ) => {
                let [fact, value] = (**sides).clone();
                (fact, Some((Update::Assign, value)), is_negated != (*sign == Comparison::NotEqual))
            }
            Written::Binary(..) => {
                let message = "a claim about another time is of one fact and its value";
                let help = "write `(x in park) at T`, `wanted(x) at T` or `(x.mood == angry) at T`";
                self.refuse(Code::BAD_CLAIM, span, message, help);
                return None;
            }
            _ if is_negated => (at(Written::Not(Box::new(test.clone()))), None, false),
            _ => (test.clone(), None, false),
        };
        Some((ast::Change { target, update, lasting: None, span }, is_denial))
    }

    fn claim_of(&mut self, change: Change, word: &str) -> Option<Claim> {
        let is_plain = change.believers.is_empty();
        let (table, keys, value) = match change.kind {
            ChangeKind::Assign { table, keys, value } if is_plain => (table, keys, value),
            ChangeKind::Put { entity, place } if is_plain => (TableId::POS, vec![entity], place),
            _ => {
                let message = format!("`{word}` matches one fact and its value");
                let help = "write a fact, such as `wanted(x)`, `not x.hurt`, `x.mood = angry` or `x in park`";
                self.refuse(Code::MISPLACED, change.span, message, help);
                return None;
            }
        };
        let (args, value) = (keys.into_iter().map(term).collect(), term(value));
        Some(Claim { matter: Matter::Fact(table), args, value, tense: Tense::Present, time: None })
    }
}
