//! Keeps a bounded value in its range in a plan.

use crate::plan::{Binary, Change, Condition, Effect, Expression, Function, Relation, VariableId};

/// Rewrites the effects on a variable, of which the last has just been added, so that none leaves its bounds.
///
/// A bound that is missing is NaN.
pub(super) fn keep_within(effects: &mut Vec<Effect>, variable: VariableId, bounds: [f64; 2]) {
    let is_own = |effect: &mut Effect| matches!(effect.changes[..], [Change::Assign(it, _) | Change::Increase(it, _)] if it == variable);
    let own: Vec<Effect> = effects.extract_if(.., is_own).collect();
    if let [Effect { condition, changes }] = &own[..]
        && let [Change::Increase(_, Expression::Constant(amount))] = changes[..]
    {
        return effects.extend(step(condition, variable, amount, bounds));
    }
    if let [Effect { condition, changes }] = &own[..]
        && let [Change::Assign(_, value)] = &changes[..]
    {
        let changes = vec![Change::Assign(variable, clamped(value.clone(), bounds))];
        return effects.push(Effect { condition: condition.clone(), changes });
    }
    let mut value = Expression::Variable(variable);
    for Effect { condition, changes } in own {
        let either = |yes, no| Expression::If(Box::new((condition, yes, no)));
        value = match changes.into_iter().next() {
            Some(Change::Increase(_, amount)) => {
                let amount = either(amount, Expression::Constant(0.0));
                clamped(Expression::binary(Binary::Add, value, amount), bounds)
            }
            Some(Change::Assign(_, new)) => either(clamped(new, bounds), value),
            _ => value,
        };
    }
    effects.push(Effect::always(vec![Change::Assign(variable, value)]));
}

/// A constant step, which stops at the bound that it goes towards. It stays an increase, which the heuristics can count.
fn step(when: &Condition, variable: VariableId, amount: f64, [low, high]: [f64; 2]) -> [Effect; 2] {
    let (relation, bound) =
        if amount < 0.0 { (Relation::Less, low) } else { (Relation::Greater, high) };
    let (amount, bound) = (Expression::Constant(amount), Expression::Constant(bound));
    let after = Expression::binary(Binary::Add, Expression::Variable(variable), amount.clone());
    let passes = Condition::compare(after, relation, bound.clone());
    [
        (passes.clone().negated(), Change::Increase(variable, amount)),
        (passes, Change::Assign(variable, bound)),
    ]
    .map(|(case, change)| Effect {
        condition: Condition::all([when.clone(), case]),
        changes: vec![change],
    })
}

fn clamped(value: Expression, [low, high]: [f64; 2]) -> Expression {
    let keep = Function::new("keep within", |it| {
        Some(it[0].max(it[1]).min(it[2])).filter(|_| !it[0].is_nan())
    });
    let [low, high] = [(low, f64::MIN), (high, f64::MAX)]
        .map(|(bound, widest)| Expression::Constant(if bound.is_nan() { widest } else { bound }));
    Expression::call(keep, vec![value, low, high])
}
