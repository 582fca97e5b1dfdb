//! Tests the conditions of an event for a cast.

use super::live::Live;
use crate::ir::{
    Event, Expr, ExprKind, Fold, Function, Id, Mask, Program, Read, ReadArg, Requirement,
    RequirementKind, Role, Topic, TypeId,
};
use crate::world::{Eval, Frame, Outcome, Show, Status, Value};

/// The roles that have nobody in them.
pub(crate) fn empty_roles(roles: &[Value]) -> Mask {
    roles
        .iter()
        .take(Mask::BITS as usize)
        .enumerate()
        .fold(0, |mask, (role, value)| mask | Mask::from(value.is_none()) << role)
}

/// Tests a requirement. A group's `where` has to hold for each member, and a member that fails it is left in the
/// group's slot.
pub(crate) fn meets(eval: &mut Eval, requirement: &Requirement) -> Outcome<bool> {
    let condition = &eval.program.conditions[requirement.condition].expr;
    let RequirementKind::Where(role) = requirement.kind else { return eval.test(condition) };
    let group @ Value::List(_) = eval.frame[role].clone() else { return eval.test(condition) };
    for member in group.items() {
        eval.frame[role] = member.clone();
        if !eval.test(condition)? {
            return Ok(false);
        }
    }
    eval.frame[role] = group;
    Ok(true)
}

/// Whether a group could meet a requirement with this member in it. Only a requirement on each member can say no.
pub(crate) fn suits_member(
    eval: &mut Eval,
    requirement: &Requirement,
    group: usize,
    member: &Value,
) -> Outcome<bool> {
    let condition = &eval.program.conditions[requirement.condition].expr;
    if !is_about_each_member(condition, group) {
        return Ok(true);
    }
    eval.frame[group] = Value::group(member.entity());
    meets(eval, requirement)
}

/// Whether a condition is `all(x where x in group => ...)` or `not any(x where x in group and ...)`.
fn is_about_each_member(condition: &Expr, group: usize) -> bool {
    let binder = if let ExprKind::Fold(Fold::All, binder, _) = &condition.kind {
        binder
    } else if let ExprKind::Not(inner) = &condition.kind
        && let ExprKind::Fold(Fold::Any, binder, _) = &inner.kind
    {
        binder
    } else {
        return false;
    };
    let is_group = |part: &Expr| matches!(part.kind, ExprKind::Slot(slot) if slot.index() == group);
    let memberships = binder.filters.iter().filter(|filter| {
        matches!(&filter.test.kind, ExprKind::Apply(Function::InGroup, args) if is_group(&args[1]))
    });
    let mut mentions = 0;
    condition.walk(&mut |part| mentions += usize::from(is_group(part)));
    mentions == memberships.count()
}

/// The requirements that bear on an occurrence as it stands.
pub(crate) fn bearing<'e>(
    live: &Live,
    event: &'e Event,
    roles: &[Value],
) -> impl Iterator<Item = (usize, &'e Requirement)> + use<'e> {
    let (empty, directed) = (empty_roles(roles), live.directed);
    let exempt = live.extras.as_ref().map_or(Vec::new(), |extras| extras.exempt.clone());
    let has_begun = live.status != Status::Waiting;
    event.requirements.iter().enumerate().filter(move |(position, requirement)| {
        let applies = match requirement.kind {
            RequirementKind::Requires => !exempt.contains(position),
            RequirementKind::Initially => !has_begun,
            RequirementKind::Where(role) => !has_begun && directed & 1 << role == 0,
        };
        applies && requirement.roles & empty == 0
    })
}

/// What a requirement reads. The removal of one of the cast is dealt with directly, so it needs no watch.
pub(crate) fn reads_of<'e>(
    program: &'e Program,
    event: &'e Event,
    requirement: &Requirement,
) -> impl Iterator<Item = &'e Read> + use<'e> {
    let is_role = |read: &Read| matches!(read.args[..], [ReadArg::Slot(slot)] if slot.index() < event.roles.len());
    let reads = program.conditions[requirement.condition].reads.iter();
    reads.filter(move |read| read.topic != Topic::Extent(TypeId::ENTITY) || !is_role(read))
}

/// Whether these members are enough for a group. For a single role, the answer is always no.
pub(crate) fn is_enough(show: Show, role: &Role, members: &Value, roles: &Frame) -> Outcome<bool> {
    let Some([least, _]) = &role.size else { return Ok(false) };
    let least = Eval::new(show.program, show.world, &mut roles.clone()).value(least)?;
    Ok(members.items().len() as i64 >= least.int().unwrap_or(0))
}
