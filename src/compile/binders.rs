//! Lowers binders to joins: each conjunct is tested as early as it can be, and may offer an index.

use super::Compiler;
use super::operators::{held, real};
use super::ranges::LowerEnd;
use super::types::invalid;
use crate::analysis::can_fault;
use crate::ir::{
    Binder, Comparison, Domain, Expr, ExprKind, Filter, Fold, Function, Lookup, Mask, Nearness,
    Question, Shortcut, Slot, Spatial, Type, TypeId, Variable, kinds,
};
use crate::source::{Code, Span};
use crate::syntax::ast::{self, TypeName};

pub(super) const MAX_VARIABLES: usize = Mask::BITS as usize;

impl<'a> Compiler<'a> {
    /// Brings the variables into scope, and lowers their `where`s.
    pub(super) fn binder(&mut self, written: &[ast::Variable]) -> Binder {
        let variables = self.bind_variables(written, |it, end| it.typed(end, Type::Int));
        let tests = self.filters_of(written);
        join(variables, tests)
    }

    pub(super) fn filters_of(&mut self, written: &[ast::Variable]) -> Vec<Expr> {
        let filters = written.iter().filter_map(|variable| variable.filter.as_ref());
        filters.map(|filter| self.filter(filter)).collect()
    }

    /// A condition that holds for all that follows it.
    pub(super) fn filter(&mut self, written: &ast::Expr) -> Expr {
        let test = self.steady(written, Type::Bool, "a condition");
        self.assume(&test, true);
        test
    }

    /// For ranges that are worked out whenever they are needed, and so cannot draw.
    pub(super) fn steady_end(&mut self, end: &ast::Expr) -> Expr {
        self.steady(end, Type::Int, "this range")
    }

    pub(super) fn bind_variables(
        &mut self,
        written: &[ast::Variable],
        lower: LowerEnd<'a>,
    ) -> Vec<Variable> {
        self.check_distinct(written.iter().map(|variable| &variable.name));
        self.check_count(written.iter().map(|variable| variable.name.span), "variables");
        let variables = written.iter().map(|variable| {
            let range = variable.range.as_ref().map(|ends| self.range(ends, lower));
            let domain =
                if range.is_some() { Some(Domain::Range) } else { self.domain(&variable.ty) };
            let slot = self.bind(&variable.name, domain.map_or(Type::Unknown, Domain::ty));
            let domain = domain.unwrap_or(Domain::Entities(TypeId::ENTITY));
            let ast::Name { text: name, span } = variable.name.clone();
            Variable { name, span, slot, domain, range, shortcuts: Vec::new() }
        });
        variables.collect()
    }

    pub(super) fn check_count(&mut self, mut spans: impl Iterator<Item = Span>, what: &str) {
        if let Some(span) = spans.nth(MAX_VARIABLES) {
            self.refuse(
                Code::TOO_LARGE,
                span,
                format!("there are more than {MAX_VARIABLES} {what}"),
                "",
            );
        }
    }

    pub(super) fn domain(&mut self, written: &TypeName) -> Option<Domain> {
        let ty = self.type_named(&written.name);
        let domain = Domain::of(ty);
        if domain.is_none() && ty != Type::Unknown {
            let message = format!("a variable cannot run through every `{}`", written.name.text);
            let help = "it runs through a type of entity, an enum, or a range such as `1..10`";
            self.refuse(Code::WRONG_TYPE, written.name.span, message, help);
        } else if written.optional {
            let message = "a variable that runs through a type is never `none`";
            self.refuse(Code::WRONG_TYPE, written.name.span, message, "remove the `?`");
        }
        domain
    }

    /// Reads a call's arguments as a binder.
    pub(super) fn binder_in(&mut self, call: &ast::Call) -> Option<Binder> {
        let variable = |arg: &ast::Argument| match (&arg.value.target.node, &arg.value.update) {
            (ast::ExprKind::Name(text), None) if arg.value.lasting.is_none() => {
                let name = ast::Name { text: text.clone(), span: arg.value.target.span };
                let ty = TypeName { name, optional: false };
                Some(ast::Variable {
                    name: arg.label.clone()?,
                    ty,
                    range: None,
                    filter: arg.filter.clone(),
                })
            }
            (ast::ExprKind::Binary(ast::Binary::Range, ends), None)
                if arg.value.lasting.is_none() =>
            {
                let [low, high] = (**ends).clone();
                let variable = ast::Variable::in_range(arg.label.clone()?, low, high);
                Some(ast::Variable { filter: arg.filter.clone(), ..variable })
            }
            _ => None,
        };
        let written: Option<Vec<ast::Variable>> = call.args.iter().map(variable).collect();
        let Some(written) = written.filter(|written| !written.is_empty()) else {
            let name = &call.name.text;
            let help =
                format!("write `{name}(x: Type where ...)`; for a group, `where x in group`");
            self.refuse(
                Code::WRONG_ARGUMENTS,
                call.span,
                format!("`{name}` takes a binder"),
                &help,
            );
            return None;
        };
        Some(self.binder(&written))
    }

    pub(super) fn fold(&mut self, fold: Fold, call: &ast::Call) -> Option<(ExprKind, Type)> {
        let errors = self.errors.len();
        let binder = self.binder_in(call)?;
        if fold == Fold::List {
            return self.list(binder, call);
        }
        let name = &call.name.text;
        let needs_value =
            matches!(fold, Fold::All | Fold::Sum | Fold::Mean | Fold::Least | Fold::Most);
        let value = match (&call.body, needs_value) {
            (Some(body), true) => {
                Some(self.unchanged(body).map_or(invalid(body.span), |value| self.expr(value)))
            }
            (None, false) => None,
            (Some(body), false) => {
                let help = format!("put the condition after `where`: `{name}(x: Type where ...)`");
                self.refuse(
                    Code::WRONG_ARGUMENTS,
                    body.span,
                    format!("`{name}` takes no `=>`"),
                    &help,
                );
                return None;
            }
            (None, true) => {
                let help = format!("write `{name}(x: Type where ... => value)`");
                self.refuse(
                    Code::WRONG_ARGUMENTS,
                    call.span,
                    format!("`{name}` needs a value after `=>`"),
                    &help,
                );
                return None;
            }
        };
        let value = value.map(|value| {
            if fold == Fold::All {
                return self.coerce(value, Type::Bool);
            }
            if fold == Fold::Mean {
                return real(self.numeric(value));
            }
            let is_ranked = matches!(value.ty, Type::Enum(_) | Type::Text) && fold != Fold::Sum;
            if is_ranked { value } else { self.numeric(value) }
        });
        let ty = match fold {
            Fold::Any | Fold::All => Type::Bool,
            Fold::Count => Type::Int,
            Fold::Sum | Fold::Mean | Fold::List => value.as_ref()?.ty,
            _ if self.errors.len() > errors => Type::Unknown,
            Fold::Least | Fold::Most | Fold::Pick => binder.variables.first()?.domain.ty(),
        };
        let kind = ExprKind::Fold(fold, Box::new(binder), value.map(Box::new));
        let folded = held(Expr { kind, ty, span: call.span });
        Some((folded.kind, folded.ty))
    }
}

pub(super) fn join(mut variables: Vec<Variable>, tests: Vec<Expr>) -> Binder {
    let slots: Vec<Slot> = variables.iter().map(|variable| variable.slot).collect();
    let tests: Vec<Expr> = tests.into_iter().flat_map(Expr::into_conjuncts).collect();
    for variable in variables.iter_mut().filter(|it| it.domain != Domain::Range) {
        variable.shortcuts = shortcuts(variable.slot, &slots, &tests);
    }
    let mut earlier = 0;
    let filters = tests.into_iter().map(|test| {
        let own = mask(&test, &slots);
        earlier |= own;
        // The conjuncts before it may be there to guard it.
        let needs = if test.find(&can_fault).is_some() { earlier } else { own };
        Filter { test, needs }
    });
    Binder { variables, filters: filters.collect() }
}

/// Which of the slots the expression reads.
pub(super) fn mask(expr: &Expr, slots: &[Slot]) -> Mask {
    let mut mask = 0;
    expr.walk(&mut |part| {
        if let ExprKind::Slot(slot) = part.kind
            && let Some(position) =
                slots.iter().take(MAX_VARIABLES).position(|known| *known == slot)
        {
            mask |= 1 << position;
        }
    });
    mask
}

/// The indexes that hold every value of `slot` for which all the tests can be true.
pub(super) fn shortcuts<'e>(
    slot: Slot,
    slots: &[Slot],
    tests: impl IntoIterator<Item = &'e Expr>,
) -> Vec<Shortcut> {
    let mut found = Vec::new();
    for test in tests {
        match &test.kind {
            ExprKind::Fact(table, keys) => {
                found.extend(indexed(slot, slots, Lookup::Facts(*table), keys.iter().map(Some)));
            }
            ExprKind::Apply(Function::InGroup, args) => {
                found.extend(keyed(slot, slots, &args[0], &args[1]))
            }
            ExprKind::Compare { comparison: Comparison::Equal, sides, .. } => {
                for (side, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
                    found.extend(keyed(slot, slots, side, other));
                    found.extend(chained(slot, slots, side, other));
                    if let (ExprKind::Fact(table, keys), Type::Entity(_)) = (&side.kind, side.ty) {
                        let args = keys.iter().chain([other]).map(Some);
                        found.extend(indexed(slot, slots, Lookup::Facts(*table), args));
                    }
                }
            }
            ExprKind::Apply(Function::Spatial(Spatial::In), args) => {
                found.extend(near(slot, slots, [&args[0], &args[1]], Nearness::Inside));
            }
            ExprKind::Apply(Function::Spatial(Spatial::Sees), args) => {
                found.extend(near(slot, slots, [&args[1], &args[0]], Nearness::Seen));
            }
            ExprKind::Compare { comparison, sides, .. } => {
                let (gap, range) = match comparison {
                    Comparison::Less | Comparison::AtMost => (&sides[0], &sides[1]),
                    Comparison::Greater | Comparison::AtLeast => (&sides[1], &sides[0]),
                    _ => continue,
                };
                if let ExprKind::Apply(Function::Spatial(Spatial::Distance), ends) = &gap.kind {
                    for ends in [[&ends[0], &ends[1]], [&ends[1], &ends[0]]] {
                        found.extend(near(
                            slot,
                            slots,
                            ends,
                            Nearness::Within(Box::new(range.clone())),
                        ));
                    }
                }
            }
            ExprKind::Occurrences(question, pattern) => {
                let index = match question {
                    Question::Waiting
                    | Question::Running
                    | Question::Suspended
                    | Question::Pending => Lookup::Live(pattern.event),
                    Question::Done | Question::Failed => Lookup::Ended(pattern.event),
                    Question::Times
                    | Question::StartOf
                    | Question::EndOf
                    | Question::Reached(_) => continue,
                };
                found.extend(indexed(slot, slots, index, pattern.terms.iter().map(Option::as_ref)));
            }
            ExprKind::Moment(topic, terms) => {
                found.extend(indexed(
                    slot,
                    slots,
                    Lookup::Moments(*topic),
                    terms.iter().map(Option::as_ref),
                ));
            }
            kinds::literals!()
            | kinds::names!()
            | kinds::connectives!()
            | kinds::shifts!()
            | ExprKind::Template(_)
            | ExprKind::Now
            | ExprKind::Arithmetic(..)
            | ExprKind::Apply(..)
            | ExprKind::If(_)
            | ExprKind::Let(..)
            | ExprKind::Fold(..)
            | ExprKind::Caused(_)
            | ExprKind::Breached(..)
            | ExprKind::Testimony(_)
            | ExprKind::History(_)
            | ExprKind::Concept(..) => {}
        }
    }
    found
}

fn is_variable(expr: &Expr, slot: Slot) -> bool {
    expr.variable() == Some(slot)
}

fn keyed(slot: Slot, slots: &[Slot], variable: &Expr, key: &Expr) -> Option<Shortcut> {
    (is_variable(variable, slot) && mask(key, &[slot]) == 0).then(|| Shortcut {
        index: Lookup::Key,
        position: 0,
        key: Some((1, key.clone())),
        needs: mask(key, slots),
    })
}

/// For a test such as `flight.gate.terminal == key`.
fn chained(slot: Slot, slots: &[Slot], chain: &Expr, key: &Expr) -> Option<Shortcut> {
    let (mut link, mut tables) = (chain, Vec::new());
    while let (ExprKind::Fact(table, keys), Type::Entity(_)) = (&link.kind, link.ty)
        && let [subject] = &keys[..]
    {
        tables.push(*table);
        link = subject;
    }
    let shortcut = keyed(slot, slots, link, key)?;
    let is_chain =
        tables.len() > 1 && [link, key].iter().all(|it| matches!(it.ty, Type::Entity(_)));
    is_chain.then_some(Shortcut { index: Lookup::Chain(tables), ..shortcut })
}

fn near(
    slot: Slot,
    slots: &[Slot],
    [variable, key]: [&Expr; 2],
    nearness: Nearness,
) -> Option<Shortcut> {
    let (Type::Entity(ty), shortcut) = (variable.ty, keyed(slot, slots, variable, key)?) else {
        return None;
    };
    let range = if let Nearness::Within(range) = &nearness { Some(&**range) } else { None };
    if range.is_some_and(|range| mask(range, &[slot]) != 0) {
        return None;
    }
    let needs = shortcut.needs | range.map_or(0, |range| mask(range, slots));
    Some(Shortcut { index: Lookup::Space(nearness, ty), needs, ..shortcut })
}

fn indexed<'e>(
    slot: Slot,
    slots: &[Slot],
    index: Lookup,
    args: impl Iterator<Item = Option<&'e Expr>>,
) -> Vec<Shortcut> {
    let args: Vec<(usize, &Expr)> =
        args.enumerate().filter_map(|(at, arg)| Some((at, arg?))).collect();
    let Some(&(position, _)) = args.iter().find(|(_, arg)| is_variable(arg, slot)) else {
        return Vec::new();
    };
    let keys =
        args.iter().filter(|(_, arg)| matches!(arg.ty, Type::Entity(_)) && mask(arg, &[slot]) == 0);
    let keyed = keys.map(|&(at, arg)| Shortcut {
        index: index.clone(),
        position,
        key: Some((at, arg.clone())),
        needs: mask(arg, slots),
    });
    keyed.chain([Shortcut { index: index.clone(), position, key: None, needs: 0 }]).collect()
}
