//! Finds the doubt, if any, that keeps a listener from believing what it is told.

use super::{Eval, Flow, Frame, matches_term};
use crate::ir::{Domain, Doubt, DoubtId, Expr, Matter, Slot, TableKind};
use crate::world::{EntityId, Outcome, Show, Stamp, Statement, Value};

/// A variable or an expression of a doubt, and what stands in its place in a telling.
type Pairing<'p> = (&'p Expr, &'p Value);

/// The first doubt that covers a telling and holds in the listener's beliefs, with its variables. With no statement, what
/// is told is a belief about a belief, which only a doubt with no `of` covers.
pub(crate) fn doubt_of(
    show: Show,
    [listener, teller]: [EntityId; 2],
    statement: Option<&Statement>,
    at: Stamp,
) -> Outcome<Option<(DoubtId, Frame)>> {
    for (id, doubt) in show.program.doubts.entries() {
        let mut frame: Frame = [listener, teller].into_iter().map(Value::from).collect();
        let mut parties = doubt.variables.variables.iter().zip(&frame);
        if !parties.all(|(variable, value)| fits(show, value, variable.domain)) {
            continue;
        }
        let mut eval = Eval::new(show.program, show.world, &mut frame);
        eval = eval.believed_by(Some(listener)).at_stamp(at);
        for pairings in ways_to_match(show, doubt, statement) {
            if holds(&mut eval, doubt, (&pairings, 0), &mut vec![Slot(0), Slot(1)])? {
                return Ok(Some((id, frame)));
            }
        }
    }
    Ok(None)
}

/// A symmetric relation matches either way round.
fn ways_to_match<'p>(
    show: Show,
    doubt: &'p Doubt,
    statement: Option<&'p Statement>,
) -> Vec<Vec<Pairing<'p>>> {
    let Some(subject) = &doubt.subject else { return vec![Vec::new()] };
    let Some(said) = statement.filter(|it| it.matter == subject.matter) else { return Vec::new() };
    let paired = |args: Vec<&'p Value>| {
        let terms = subject.args.iter().zip(args).chain([(&subject.value, &said.value)]);
        terms.filter_map(|(term, value)| Some((term.as_ref()?, value))).collect()
    };
    let mut ways = vec![paired(said.args.iter().collect())];
    if matches!(said.matter, Matter::Fact(it) if show.program.tables[it].kind == TableKind::Symmetric)
    {
        ways.push(paired(said.args.iter().rev().collect()));
    }
    ways
}

/// Binds the variables among the pairings from a position on, and then tries the condition.
fn holds(
    eval: &mut Eval,
    doubt: &Doubt,
    (pairings, next): (&[Pairing], usize),
    bound: &mut Vec<Slot>,
) -> Outcome<bool> {
    let Some(&(term, value)) = pairings.get(next) else { return is_met(eval, doubt, pairings) };
    let slot = term.variable().filter(|slot| !bound.contains(slot));
    let Some(variable) = doubt.variables.variables.iter().find(|it| Some(it.slot) == slot) else {
        return holds(eval, doubt, (pairings, next + 1), bound);
    };
    bound.push(variable.slot);
    // A variable stands for any one member of a group.
    for item in value.items() {
        eval.set(variable.slot, item.clone());
        if fits(eval.show(), item, variable.domain)
            && holds(eval, doubt, (pairings, next + 1), bound)?
        {
            return Ok(true);
        }
    }
    bound.pop();
    Ok(false)
}

fn is_met(eval: &mut Eval, doubt: &Doubt, pairings: &[Pairing]) -> Outcome<bool> {
    let mut is_met = false;
    eval.each_binding(&doubt.condition, doubt.span, |eval| {
        for &(term, value) in pairings {
            if !matches_term(&Some(eval.value(term)?), value) {
                return Ok(Flow::Next);
            }
        }
        is_met = true;
        Ok(Flow::Stop)
    })?;
    Ok(is_met)
}

/// The listener need not have known of an entity before it was spoken of.
fn fits(Show { program, world }: Show, value: &Value, domain: Domain) -> bool {
    match domain {
        Domain::Entities(ty) => {
            value.entity().is_some_and(|it| program.is_a(world.entities[it].ty, ty))
        }
        Domain::Members(_) | Domain::Range => value.int().is_some(),
    }
}
