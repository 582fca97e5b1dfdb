//! Events that an edit has taken away, and whose occurrences are still history.

use crate::ir::{Event, EventKind, Planning, Program, Role, RoleKind, Type};
use crate::save::sections::{RetiredEvent, RetiredRole};

/// Adds an event that nothing can ask for, so that its occurrences stay history, and what was
/// learned from them stays known.
pub(crate) fn retire(program: &mut Program, event: &RetiredEvent) {
    let role = |role: &RetiredRole| Role {
        name: role.name.clone(),
        span: Default::default(),
        ty: Type::Unknown,
        kind: if role.takes_part { RoleKind::Plain } else { RoleKind::About },
        is_parameter: role.is_parameter,
        size: None,
        shortcuts: Vec::new(),
    };
    program.retired_count += 1;
    program.events.push(Event {
        name: event.name.clone(),
        kind: EventKind::Phenomenon,
        roles: event.roles.iter().take(crate::ir::Mask::BITS as usize).map(role).collect(),
        covert: event.is_covert,
        planning: Planning { scripted: true, ..Planning::default() },
        ..Event::default()
    });
}

pub(crate) fn retired_events(program: &Program) -> Vec<RetiredEvent> {
    let retired = program.events.iter().skip(program.events.len() - program.retired_count);
    retired.map(|event| retirement(event.name.clone(), event)).collect()
}

pub(super) fn retirement(name: String, event: &Event) -> RetiredEvent {
    let role = |role: &Role| RetiredRole {
        name: role.name.clone(),
        is_parameter: role.is_parameter,
        takes_part: role.kind != RoleKind::About,
    };
    RetiredEvent { name, is_covert: event.covert, roles: event.roles.iter().map(role).collect() }
}
