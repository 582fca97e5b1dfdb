//! Writes a question about a kind out as questions about its members, so that indexes, watches and plans see
//! through it.

use super::Compiler;
use super::defines::slots_used;
use crate::ir::{
    Comparison, EventKind, Expr, ExprKind, Function, Operator, Pattern, Question, Slot, Type,
};
use crate::source::{Code, Span};

/// The most parts that one question may have, once it is written out.
const MAX_PARTS: usize = 20_000;

/// Builds the parts of one question.
struct Expander {
    span: Span,
    next_slot: u32,
    /// The terms that draw, which have to be worked out once for all the members.
    draws: Vec<(Slot, Expr)>,
    parts_left: usize,
}

/// A pattern that counts only if these pairs of terms are equal.
#[derive(Clone)]
struct Guarded {
    pattern: Pattern,
    guards: Vec<[Expr; 2]>,
}

impl Compiler<'_> {
    pub(super) fn question_of(
        &mut self,
        question: Question,
        mut pattern: Pattern,
        span: Span,
    ) -> Option<ExprKind> {
        let is_value = matches!(question, Question::Times | Question::StartOf | Question::EndOf);
        if !is_value || !self.is_kind(&pattern) {
            return self.any_member([pattern], span, |[it]| ExprKind::Occurrences(question, it));
        }
        let mut expander = self.expander(std::slice::from_mut(&mut pattern), span);
        let members = self.program.alternatives(&pattern);
        let value = if question == Question::Times {
            let all = members.into_iter().map(|pattern| Guarded { pattern, guards: Vec::new() });
            expander.count(all.collect())
        } else {
            let asked = members.into_iter().map(|it| ExprKind::Occurrences(question, it));
            let times = asked.map(|it| expander.spend(it, Type::Duration)).collect::<Option<_>>();
            times.map(|times| expander.latest(times, expander.next_slot))
        };
        self.finish_expansion(expander, value)
    }

    /// A test that holds if it does for any members of the kinds among the patterns.
    pub(super) fn any_member<const N: usize>(
        &mut self,
        mut patterns: [Pattern; N],
        span: Span,
        test: impl Fn([Pattern; N]) -> ExprKind,
    ) -> Option<ExprKind> {
        if !patterns.iter().any(|it| self.is_kind(it)) {
            return Some(test(patterns));
        }
        let mut expander = self.expander(&mut patterns, span);
        let members = patterns.each_ref().map(|it| self.program.alternatives(it));
        let count: usize = members.iter().map(Vec::len).product();
        let combination = |mut number: usize| {
            members.each_ref().map(|all| {
                let member = all[number % all.len()].clone();
                number /= all.len();
                member
            })
        };
        let tests = (0..count).map(|number| expander.spend(test(combination(number)), Type::Bool));
        let value = tests.collect::<Option<Vec<Expr>>>().map(|mut tests| match tests.len() {
            1 => tests.swap_remove(0),
            _ => expander.expr(ExprKind::Or(tests), Type::Bool),
        });
        self.finish_expansion(expander, value)
    }

    /// The `answer` for the member of a kind whose `time` is the latest. Both may read `agent`.
    pub(super) fn of_latest_member(
        &mut self,
        mut pattern: Pattern,
        agent: &Expr,
        span: Span,
        time: impl Fn(Pattern) -> ExprKind,
        answer: impl Fn(Pattern) -> (ExprKind, Type),
    ) -> Option<ExprKind> {
        let mut expander = self.expander(std::slice::from_mut(&mut pattern), span);
        let slot = Slot(expander.next_slot.max(slots_used(agent)));
        let members = self.program.alternatives(&pattern);
        let write_out = |expander: &mut Expander| {
            let (mut times, mut rest) = (Vec::new(), None);
            for member in members.into_iter().rev() {
                let own = expander.spend(time(member.clone()), Type::Duration)?;
                let (kind, ty) = answer(member);
                let value = expander.spend(kind, ty)?;
                let latest = expander.expr(ExprKind::Slot(slot), Type::Duration);
                let is_latest = expander.compare(Comparison::Equal, [own.clone(), latest]);
                rest = Some(match rest {
                    Some(rest) => {
                        expander.expr(ExprKind::If(Box::new([is_latest, value, rest])), ty)
                    }
                    None => value,
                });
                times.push(own);
            }
            Some(expander.binding(slot, expander.latest(times, slot.0), rest?))
        };
        let value = write_out(&mut expander);
        self.finish_expansion(expander, value)
    }

    pub(super) fn is_kind(&self, pattern: &Pattern) -> bool {
        self.program.events[pattern.event].kind == EventKind::Kind
    }

    fn expander(&self, patterns: &mut [Pattern], span: Span) -> Expander {
        let terms = patterns.iter().flat_map(|it| it.terms.iter().flatten());
        let next_slot = terms.map(slots_used).fold(self.scope.next_slot, u32::max);
        let mut expander = Expander { span, next_slot, draws: Vec::new(), parts_left: MAX_PARTS };
        for term in patterns.iter_mut().flat_map(|it| it.terms.iter_mut().flatten()) {
            if term.find(&Expr::is_random).is_some() {
                let slot = Slot(expander.next_slot);
                let variable = Expr { kind: ExprKind::Slot(slot), ty: term.ty, span: term.span };
                expander.draws.push((slot, std::mem::replace(term, variable)));
                expander.next_slot += 1;
            }
        }
        expander
    }

    fn finish_expansion(
        &mut self,
        mut expander: Expander,
        value: Option<Expr>,
    ) -> Option<ExprKind> {
        let Some(value) = value else {
            let message = "this is too large once its kinds are written out";
            let help = format!("the limit is {MAX_PARTS} parts");
            self.refuse(Code::TOO_LARGE, expander.span, message, &help);
            return None;
        };
        let draws = std::mem::take(&mut expander.draws).into_iter().rev();
        Some(draws.fold(value, |body, (slot, draw)| expander.binding(slot, draw, body)).kind)
    }
}

impl Expander {
    fn expr(&self, kind: ExprKind, ty: Type) -> Expr {
        Expr { kind, ty, span: self.span }
    }

    fn binding(&self, slot: Slot, value: Expr, body: Expr) -> Expr {
        let ty = body.ty;
        self.expr(ExprKind::Let(slot, Box::new([value, body])), ty)
    }

    /// Gives `None` once the question has grown too large.
    fn spend(&mut self, kind: ExprKind, ty: Type) -> Option<Expr> {
        let (expr, mut parts) = (self.expr(kind, ty), 0);
        expr.walk(&mut |_| parts += 1);
        self.parts_left = self.parts_left.checked_sub(parts)?;
        Some(expr)
    }

    fn compare(&self, comparison: Comparison, sides: [Expr; 2]) -> Expr {
        let sides = Box::new(sides);
        self.expr(ExprKind::Compare { comparison, sides, on_clock: false }, Type::Bool)
    }

    /// The latest of some times, any of which may be `none`. It joins halves, to stay shallow.
    fn latest(&self, mut times: Vec<Expr>, slot: u32) -> Expr {
        if times.len() < 2 {
            return times.pop().unwrap_or(self.expr(ExprKind::None, Type::Duration));
        }
        let rest = times.split_off(times.len() / 2);
        let [first, second] =
            [slot, slot + 1].map(|slot| self.expr(ExprKind::Slot(Slot(slot)), Type::Duration));
        let is_later = self.compare(Comparison::Greater, [second.clone(), first.clone()]);
        let is_only = self.expr(ExprKind::Apply(Function::IsNone, vec![first.clone()]), Type::Bool);
        let test = self.expr(ExprKind::Or(vec![is_later, is_only]), Type::Bool);
        let later = self.expr(ExprKind::If(Box::new([test, second, first])), Type::Duration);
        let inner = self.binding(Slot(slot + 1), self.latest(rest, slot + 1), later);
        self.binding(Slot(slot), self.latest(times, slot), inner)
    }

    /// How many occurrences fit any of the patterns. Each adds those that no later pattern has too.
    fn count(&mut self, patterns: Vec<Guarded>) -> Option<Expr> {
        let mut counts = Vec::new();
        for (position, own) in patterns.iter().enumerate() {
            let later = patterns[position + 1..].iter();
            let shared: Vec<Guarded> = later.filter_map(|other| own.meet(other)).collect();
            let mut count = self.guarded_count(own.clone())?;
            if !shared.is_empty() {
                let sides = Box::new([count, self.count(shared)?]);
                count = self.expr(ExprKind::Arithmetic(Operator::Subtract, sides), Type::Int);
            }
            counts.push(count);
        }
        Some(self.sum(counts))
    }

    fn guarded_count(&mut self, Guarded { pattern, guards }: Guarded) -> Option<Expr> {
        let count = ExprKind::Occurrences(Question::Times, pattern);
        if guards.is_empty() {
            return self.spend(count, Type::Int);
        }
        let tests = guards.into_iter().map(|sides| self.compare(Comparison::Equal, sides));
        let test = self.expr(ExprKind::And(tests.collect()), Type::Bool);
        let parts = [test, self.expr(count, Type::Int), self.expr(ExprKind::Int(0), Type::Int)];
        self.spend(ExprKind::If(Box::new(parts)), Type::Int)
    }

    fn sum(&self, mut counts: Vec<Expr>) -> Expr {
        if counts.len() < 2 {
            return counts.pop().unwrap_or(self.expr(ExprKind::Int(0), Type::Int));
        }
        let rest = counts.split_off(counts.len() / 2);
        let sides = Box::new([self.sum(counts), self.sum(rest)]);
        self.expr(ExprKind::Arithmetic(Operator::Add, sides), Type::Int)
    }
}

impl Guarded {
    /// The pattern for what fits both, unless nothing can.
    fn meet(&self, other: &Guarded) -> Option<Guarded> {
        if self.pattern.event != other.pattern.event {
            return None;
        }
        let mut both = self.clone();
        both.guards.extend(other.guards.iter().cloned());
        for (own, other) in both.pattern.terms.iter_mut().zip(&other.pattern.terms) {
            match (&*own, other) {
                (Some(own), Some(other)) => match are_equal(own, other) {
                    Some(false) => return None,
                    Some(true) => {}
                    None => both.guards.push([own.clone(), other.clone()]),
                },
                (None, _) => own.clone_from(other),
                (_, None) => {}
            }
        }
        Some(both)
    }
}

/// Whether two terms have one value, if that is known before the run.
fn are_equal(a: &Expr, b: &Expr) -> Option<bool> {
    if let (ExprKind::Int(a), ExprKind::Int(b)) = (&a.kind, &b.kind) {
        return Some(a == b);
    }
    if let (ExprKind::Named(a), ExprKind::Named(b)) = (&a.kind, &b.kind) {
        return Some(a == b);
    }
    (a.variable().is_some() && a.variable() == b.variable()).then_some(true)
}
