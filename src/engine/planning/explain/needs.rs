//! The changes that would make an unmet condition true.

use crate::engine::planning::grounder::Grounder;
use crate::engine::planning::grounding::{Fluent, Grounding, Want};
use crate::ir::{
    Comparison, Expr, ExprKind, Fold, Function, Operator, Pure, Slot, Spatial, TableId, Type, kinds,
};
use crate::plan::{Condition, Expression, Relation, Subject};
use crate::world::{Frame, Value, set_slot};

/// A change to one fluent that would help.
pub(super) struct Need {
    pub fluent: Fluent,
    /// `none` stands for any value.
    pub args: Frame,
    pub want: Want,
}

/// The needs of an atom or a comparison of the task, or of the negation of one.
pub(super) fn of_literal(grounding: &Grounding, literal: &Condition) -> Vec<Need> {
    let (inner, truth) = match literal {
        Condition::Not(inner) => (&**inner, false),
        _ => (literal, true),
    };
    let mut needs = Vec::new();
    inner.visit_reads(&mut |subject| {
        let Some((fluent, entry)) = grounding.entry_of(subject) else { return };
        let is_it = |side: &Expression| {
            matches!(side, Expression::Variable(it) if Subject::Variable(*it) == subject)
        };
        let want = match inner {
            Condition::Compare(it) if is_it(&it.left) => want_of(it.relation, &it.right, truth),
            Condition::Compare(it) if is_it(&it.right) => {
                opposite(want_of(it.relation, &it.left, truth))
            }
            Condition::Compare(_) => Want::Any,
            _ => Want::Is(truth.into()),
        };
        needs.push(Need { fluent, args: entry.args.clone(), want });
    });
    needs
}

/// A need for each number that the task wants more or less of, since the usable events may not move it far enough.
pub(super) fn of_amounts(grounding: &Grounding) -> Vec<Need> {
    let mut needs = Vec::new();
    for ((fluent, _), entry) in &grounding.fluents {
        let wants = entry.wants.iter().filter(|want| matches!(want, Want::More | Want::Less));
        needs.extend(wants.map(|&want| Need { fluent: *fluent, args: entry.args.clone(), want }));
    }
    needs
}

/// How the left side of a comparison has to change for the comparison to have this truth value.
fn want_of(relation: Relation, right: &Expression, truth: bool) -> Want {
    match (relation, right) {
        (Relation::Equal, Expression::Constant(value)) if truth => Want::Is(*value),
        (Relation::Equal, _) => Want::Any,
        (Relation::Greater | Relation::AtLeast, _) if truth => Want::More,
        (Relation::Less | Relation::AtMost, _) if !truth => Want::More,
        _ => Want::Less,
    }
}

fn opposite(want: Want) -> Want {
    match want {
        Want::More => Want::Less,
        Want::Less => Want::More,
        other => other,
    }
}

/// The needs of a condition as it is written, whose variables are in the grounder's frame. It may read facts that no
/// plan changes.
pub(super) fn of_condition(grounder: &mut Grounder, condition: &Expr) -> Vec<Need> {
    let mut walk = Walk { grounder, unknown: Vec::new(), needs: Vec::new() };
    walk.visit(condition, Want::Is(1.0));
    walk.needs
}

struct Walk<'w, 'g, 'a> {
    grounder: &'w mut Grounder<'g, 'a>,
    /// The variables of the folds that the walk is inside.
    unknown: Vec<Slot>,
    needs: Vec<Need>,
}

impl Walk<'_, '_, '_> {
    fn visit(&mut self, expr: &Expr, want: Want) {
        let truth = if let Want::Is(wanted) = want { Some(wanted != 0.0) } else { None };
        if expr.ty == Type::Bool && truth.is_some_and(|it| self.value(expr) == it.into()) {
            return;
        }
        match &expr.kind {
            ExprKind::Not(inner) => {
                self.visit(inner, truth.map_or(Want::Any, |it| Want::Is((!it).into())));
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                parts.iter().for_each(|part| self.visit(part, want));
            }
            ExprKind::Fact(table, keys) => {
                self.need(Fluent::Fact(*table, self.grounder.believer), keys, want);
            }
            ExprKind::Apply(Function::Spatial(Spatial::In), args) => {
                self.need(Fluent::In, args, want);
            }
            ExprKind::Apply(Function::Spatial(Spatial::Distance | Spatial::Sees), args) => {
                for arg in args.iter().filter(|arg| matches!(arg.ty, Type::Entity(_))) {
                    self.need(
                        Fluent::Fact(TableId::POS, None),
                        std::slice::from_ref(arg),
                        Want::Any,
                    );
                }
            }
            ExprKind::Compare { comparison, sides, .. } => self.compare(*comparison, sides, truth),
            ExprKind::Arithmetic(operator @ (Operator::Add | Operator::Subtract), sides) => {
                let want = if truth.is_some() { Want::Any } else { want };
                self.visit(&sides[0], want);
                self.visit(
                    &sides[1],
                    if *operator == Operator::Add { want } else { opposite(want) },
                );
            }
            ExprKind::Apply(
                Function::Narrow(_)
                | Function::Pure(Pure::Widen | Pure::ToSeconds | Pure::FromSeconds),
                args,
            ) => self.visit(&args[0], want),
            ExprKind::Believes(sides) => {
                let believer = self.value(&sides[0]).entity();
                let outer = std::mem::replace(&mut self.grounder.believer, believer);
                if believer.is_some() {
                    self.visit(&sides[1], want);
                }
                self.grounder.believer = outer;
            }
            ExprKind::Let(slot, parts) => {
                self.visit(&parts[0], Want::Any);
                let value = self.value(&parts[0]);
                let outer = self.unknown.len();
                self.unknown.extend(value.is_none().then_some(*slot));
                set_slot(&mut self.grounder.frame, *slot, value);
                self.visit(&parts[1], want);
                self.unknown.truncate(outer);
            }
            ExprKind::Fold(fold, binder, value) => {
                let outer = self.unknown.len();
                self.unknown.extend(binder.variables.iter().map(|variable| variable.slot));
                let (of_filters, of_value) = match (fold, want) {
                    (Fold::Any, _) => (want, want),
                    (Fold::All, _) => (Want::Any, want),
                    (Fold::Count, Want::More) => (Want::Is(1.0), Want::Any),
                    (Fold::Count, Want::Less) => (Want::Is(0.0), Want::Any),
                    (
                        Fold::Count
                        | Fold::Sum
                        | Fold::Mean
                        | Fold::Least
                        | Fold::Most
                        | Fold::Pick
                        | Fold::List,
                        _,
                    ) => (Want::Any, Want::Any),
                };
                binder.filters.iter().for_each(|filter| self.visit(&filter.test, of_filters));
                value.iter().for_each(|value| self.visit(value, of_value));
                self.unknown.truncate(outer);
            }
            // No event changes the past.
            ExprKind::At(_) | ExprKind::Occurrences(..) => {}
            kinds::literals!()
            | kinds::names!()
            | ExprKind::Template(_)
            | ExprKind::Now
            | ExprKind::Arithmetic(..)
            | ExprKind::Apply(..)
            | ExprKind::If(_)
            | ExprKind::Caused(_)
            | ExprKind::Breached(..)
            | ExprKind::Moment(..)
            | ExprKind::Testimony(_)
            | ExprKind::History(_)
            | ExprKind::Really(_)
            | ExprKind::Concept(..) => expr.for_each_child(|child| self.visit(child, Want::Any)),
        }
    }

    fn compare(&mut self, comparison: Comparison, sides: &[Expr; 2], truth: Option<bool>) {
        for (own, other, is_left) in [(&sides[0], &sides[1], true), (&sides[1], &sides[0], false)] {
            let want = match (comparison, truth) {
                (Comparison::Equal, Some(true)) | (Comparison::NotEqual, Some(false)) => {
                    let other = self.value(other);
                    if other.is_none() {
                        Want::Any
                    } else {
                        Want::Is(self.grounder.number_of(&other))
                    }
                }
                (Comparison::Equal | Comparison::NotEqual, _) | (_, None) => Want::Any,
                (_, Some(truth)) => {
                    let is_above = matches!(comparison, Comparison::Greater | Comparison::AtLeast);
                    if (is_above == truth) == is_left { Want::More } else { Want::Less }
                }
            };
            self.visit(own, want);
        }
    }

    fn need(&mut self, fluent: Fluent, args: &[Expr], want: Want) {
        let args = args.iter().map(|arg| self.value(arg)).collect();
        self.needs.push(Need { fluent, args, want });
    }

    /// An expression's value, or `none` if it reads a variable that is not known.
    fn value(&mut self, expr: &Expr) -> Value {
        let is_unknown =
            |part: &Expr| matches!(part.kind, ExprKind::Slot(slot) if self.unknown.contains(&slot));
        if expr.find(&is_unknown).is_some() { Value::None } else { self.grounder.constant(expr) }
    }
}
