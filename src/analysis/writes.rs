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
    /// The events that need consent, and the tables that they change. Whoever is asked has to suppose them done, even
    /// if no plan can use them.
    consented_events: Vec<EventId>,
    consented_tables: Vec<TableId>,
}

impl Catalogue {
    pub fn new(program: &Program) -> Catalogue {
        let planned_roles: IdVec<EventId, _> =
            program.events.iter().map(|event| planned_roles(program, event)).collect();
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
        let consented = || program.events.entries().filter(|(_, it)| !it.consents.is_empty());
        let tables = consented().flat_map(|(_, it)| &it.effects).map(|change| change.table());
        let is_held = |table: &TableId| {
            let is_shape = matches!(
                program.tables[*table].value,
                Type::Point | Type::Area | Type::Destination
            );
            *table == TableId::POS || !is_shape
        };
        let consented_tables = tables.filter(is_held).collect();
        let consented_events = consented().map(|(id, _)| id).collect();
        Catalogue { writers, planned_roles, consented_events, consented_tables }
    }

    /// Whether a table may differ from the present in a state that a planner considers.
    pub fn is_written(&self, table: TableId) -> bool {
        !self.writers[table].is_empty() || self.consented_tables.contains(&table)
    }

    pub fn has_consents(&self) -> bool {
        !self.consented_events.is_empty()
    }

    /// Whether a plan can change the value of this very part.
    pub fn is_fluent(&self, part: &Expr) -> bool {
        let is_written = |table| self.is_written(table);
        if let ExprKind::Apply(Function::Spatial(Spatial::In), args) = &part.kind {
            return args.iter().all(|arg| matches!(arg.ty, Type::Entity(_)))
                && (is_written(TableId::POS) || is_written(TableId::HOLDER));
        }
        if let ExprKind::Occurrences(Question::Done | Question::Times, pattern) = &part.kind {
            return self.planned_roles[pattern.event].is_some()
                || self.consented_events.contains(&pattern.event);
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
fn planned_roles(program: &Program, event: &Event) -> Option<Mask> {
    let mut read: Mask = event.consents.iter().fold(1, |read, consent| read | 1 << consent.role);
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
    let consents = event.consents.iter().filter_map(|it| it.condition);
    consents.for_each(|condition| note(&program.conditions[condition].expr));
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
