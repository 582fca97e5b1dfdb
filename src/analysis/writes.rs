//! What the events of a program can change. It is worked out once a run.

use serde::{Deserialize, Serialize};

use crate::ir::{
    Act, Domain, Event, EventId, Expr, ExprKind, Function, Id, IdVec, Mask, Program, Question,
    RoleKind, Spatial, TableId, Type,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Catalogue {
    /// For each table, the effects on it: an event, and a position among its effects.
    pub writers: IdVec<TableId, Vec<(EventId, usize)>>,
    /// For each event that can be planned, the roles that a plan fills.
    pub planned_roles: IdVec<EventId, Option<Mask>>,
}

impl Catalogue {
    pub fn new(program: &Program) -> Catalogue {
        let planned_roles: IdVec<EventId, _> = program.events.iter().map(planned_roles).collect();
        let mut writers: IdVec<TableId, Vec<_>> =
            program.tables.iter().map(|_| Vec::new()).collect();
        for (id, event) in program.events.entries().filter(|(id, _)| planned_roles[*id].is_some()) {
            for (position, change) in event.effects.iter().enumerate() {
                let table = change.table();
                if table == TableId::POS
                    || !matches!(
                        program.tables[table].value,
                        Type::Point | Type::Area | Type::Destination
                    )
                {
                    writers[table].push((id, position));
                }
            }
        }
        Catalogue { writers, planned_roles }
    }

    /// Whether a plan can change the value of this very part.
    pub fn is_fluent(&self, part: &Expr) -> bool {
        let is_written = |table| !self.writers[table].is_empty();
        if let ExprKind::Apply(Function::Spatial(Spatial::In), args) = &part.kind {
            return args.iter().all(|arg| matches!(arg.ty, Type::Entity(_)))
                && (is_written(TableId::POS) || is_written(TableId::HOLDER));
        }
        if let ExprKind::Occurrences(Question::Done | Question::Times, pattern) = &part.kind {
            return self.planned_roles[pattern.event].is_some();
        }
        matches!(part.kind, ExprKind::Fact(table, _) if is_written(table))
    }
}

/// Where an action goes, if it moves its agent. The action's first slot is that agent, and its arguments follow.
pub(crate) fn destination<'a>(program: &Program, act: &'a Act) -> Option<&'a Expr> {
    let movement = program.actions[act.action].moves.as_ref()?;
    act.args.get(movement.to.index().checked_sub(1)?)
}

/// A role that makes no difference to a plan is left for the director, who knows who is free by then.
fn planned_roles(event: &Event) -> Option<Mask> {
    let mut read: Mask = 1;
    let mut note = |expr: &Expr| {
        expr.walk(&mut |part| {
            read |= if let ExprKind::Slot(slot) = part.kind {
                1_u32.checked_shl(slot.0).unwrap_or(0)
            } else {
                0
            };
        });
    };
    event.effects.iter().for_each(|change| change.for_each_expr(&mut note));
    event.planning.cost.iter().chain(&event.planning.delegable).for_each(note);
    let is_planned = |&position: &usize| {
        let (role, own) = (&event.roles[position], 1 << position);
        let mut conditions =
            event.requirements.iter().filter(|requirement| requirement.roles & own != 0);
        let matters = read & own != 0
            || Domain::of(role.ty).is_none()
            || conditions.any(|it| role.is_parameter || it.roles & !(own | 1) != 0);
        matters && role.size.is_none() && role.kind != RoleKind::Optional
    };
    let planned =
        (0..event.roles.len()).filter(is_planned).fold(0, |mask, position| mask | 1 << position);
    event.is_plannable().then_some(planned)
}
