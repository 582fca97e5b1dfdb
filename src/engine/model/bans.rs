//! Which norms forbid a cast.

use crate::ir::{EventId, Expr, Id, Mask, NormId, Ruling};
use crate::world::{EntityId, Eval, Flow, Frame, Outcome, Show, Stamp, Value, matches_term};

/// A ban or a permission that bears on one cast.
pub(crate) struct Ban {
    pub norm: NormId,
    pub agent: EntityId,
    pub priority: f64,
    pub frame: Frame,
}

/// The bans on this cast that no permission lifts.
#[inline]
pub(crate) fn bans_at(show: Show, at: Stamp, event: EventId, roles: &[Value]) -> Outcome<Vec<Ban>> {
    if show.program.events[event].rulings.is_empty() {
        return Ok(Vec::new());
    }
    find_bans(show, at, event, roles)
}

fn find_bans(show: Show, at: Stamp, event: EventId, roles: &[Value]) -> Outcome<Vec<Ban>> {
    let (mut bans, mut permissions) = (Vec::new(), Vec::new());
    for &(norm, position) in &show.program.events[event].rulings {
        let ruling = &show.program.norms[norm].rulings[position];
        let found = if ruling.permits { &mut permissions } else { &mut bans };
        rulings_on(show, at, (norm, ruling), roles, found)?;
    }
    bans.retain(|ban| {
        !permissions.iter().any(|it| it.agent == ban.agent && it.priority >= ban.priority)
    });
    Ok(bans)
}

fn rulings_on(
    Show { program, world }: Show,
    at: Stamp,
    (norm, ruling): (NormId, &Ruling),
    roles: &[Value],
    found: &mut Vec<Ban>,
) -> Outcome {
    let count = ruling.binder.variables.len();
    let (mut frame, mut given): (_, Mask) = (Frame::from_elem(Value::None, count), 0);
    for (term, value) in ruling.pattern.terms.iter().zip(roles) {
        if let Some(variable) =
            term.as_ref().and_then(variable_of).filter(|_| value.ordinal().is_some())
        {
            frame[variable] = value.clone();
            given |= 1 << variable;
        }
    }
    let mut visit = |eval: &mut Eval| {
        let is_match = eval
            .terms(&ruling.pattern.terms)?
            .iter()
            .zip(roles)
            .all(|(term, value)| matches_term(term, value));
        let is_found = |it: &Ban| it.norm == norm && it.frame[..] == eval.frame[..count];
        let is_new = is_match && !(ruling.is_of_kind && found.iter().any(is_found));
        if let Some(agent) = eval.frame[ruling.agent.index()].entity().filter(|_| is_new) {
            found.push(Ban {
                norm,
                agent,
                frame: eval.frame[..count].into(),
                priority: priority_of(eval, norm)?,
            });
        }
        Ok(Flow::Next)
    };
    let mut eval = Eval::new(program, world, &mut frame).at_stamp(at);
    eval.join(&ruling.binder, given, program.norms[norm].span, &mut visit)
}

pub(crate) fn priority_of(eval: &mut Eval, norm: NormId) -> Outcome<f64> {
    let priority = eval.program.norms[norm]
        .priority
        .as_ref()
        .map(|priority| eval.value(priority))
        .transpose()?;
    Ok(priority.and_then(|priority| priority.number()).unwrap_or(1.0))
}

fn variable_of(term: &Expr) -> Option<usize> {
    term.variable().map(Id::index)
}
