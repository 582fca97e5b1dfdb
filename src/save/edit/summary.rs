//! Writes out one side of a declaration, so that two scenarios can be compared on that side alone.

use std::fmt::Debug;

use crate::ir::{
    Action, Binder, Change, CognitiveMap, ConditionId, Event, Expr, Polling, Printer, Program,
    Rule, Slot, Table, Type,
};

pub(super) struct Summary<'a> {
    program: &'a Program,
    /// It names all that it uses, so it is the same for two declarations that mean the same.
    pub text: Vec<String>,
    pub exprs: Vec<&'a Expr>,
}

pub(super) type OfEvent = for<'a> fn(&'a Program, &'a Event) -> Summary<'a>;

impl<'a> Summary<'a> {
    fn new(program: &'a Program) -> Summary<'a> {
        Summary { program, text: Vec::new(), exprs: Vec::new() }
    }

    fn print(&mut self, write: impl FnOnce(&mut Printer) -> String) {
        let variable = |slot: Slot, _: Type| format!("${}", slot.0);
        let mut printer = Printer::new(self.program, &variable);
        printer.expands_all = true;
        self.text.push(write(&mut printer));
    }

    fn add(&mut self, plain: impl Debug) {
        self.text.push(format!("{plain:?}"));
    }

    fn add_exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        let exprs: Vec<&Expr> = exprs.into_iter().collect();
        self.print(|printer| printer.list(exprs.iter().copied()));
        self.exprs.extend(exprs);
    }

    fn add_condition(&mut self, condition: Option<ConditionId>) {
        let program = self.program;
        self.add_exprs(condition.map(|id| &program.conditions[id].expr));
    }

    fn add_binder(&mut self, binder: &'a Binder) {
        let types = binder.variables.iter().map(|it| self.program.type_name(it.domain.ty()));
        self.add(types.collect::<Vec<_>>());
        self.add_exprs(binder.expressions());
    }

    fn add_changes(&mut self, changes: &'a [Change]) {
        for change in changes {
            self.print(|printer| printer.change(change));
            change.for_each_expr(&mut |expr| self.exprs.push(expr));
        }
    }
}

/// An event's roles and requirements.
pub(super) fn positions<'a>(program: &'a Program, event: &'a Event) -> Summary<'a> {
    let mut summary = Summary::new(program);
    for role in &event.roles {
        summary.add((&role.name, role.kind, program.type_name(role.ty)));
        summary.add_exprs(role.size.iter().flatten());
    }
    for requirement in &event.requirements {
        summary.add(requirement.kind);
        summary.add_condition(Some(requirement.condition));
    }
    summary
}

/// What else decides when an event runs, and with whom.
pub(super) fn terms<'a>(program: &'a Program, event: &'a Event) -> Summary<'a> {
    let mut summary = Summary::new(program);
    summary.add((event.kind, event.alongside, event.covert, event.planning.repair));
    summary.add_condition(event.priority);
    summary.add_exprs(&event.audible);
    for consent in &event.consents {
        summary.add(consent.role);
        summary.add_condition(consent.condition);
    }
    if let Some(polling @ (Polling::Every(value) | Polling::Times(value))) = &event.polling {
        summary.add(matches!(polling, Polling::Every(_)));
        summary.add_exprs([value]);
    }
    for &(norm, position) in &event.rulings {
        let (norm, ruling) = (&program.norms[norm], &program.norms[norm].rulings[position]);
        summary.add((&norm.name, ruling.permits));
        summary.add_binder(&ruling.binder);
        summary.add_exprs(&norm.priority);
        ruling.pattern.terms.iter().for_each(|term| summary.add_exprs(term));
    }
    summary
}

pub(super) fn holds<'a>(program: &'a Program, event: &'a Event) -> Summary<'a> {
    let mut summary = Summary::new(program);
    summary.add((event.alongside, event.roles.iter().map(|role| role.kind).collect::<Vec<_>>()));
    summary
}

pub(super) fn layers<'a>(program: &'a Program, event: &'a Event) -> Summary<'a> {
    let mut summary = Summary::new(program);
    summary.add(&event.promotes);
    summary.add_changes(&event.during);
    summary
}

pub(super) fn limits<'a>(program: &'a Program, event: &'a Event) -> Summary<'a> {
    let mut summary = Summary::new(program);
    summary.add_exprs(&event.patience);
    summary.add_exprs(&event.deadline);
    summary
}

pub(super) fn effects<'a>(program: &'a Program, event: &'a Event) -> Summary<'a> {
    let mut summary = Summary::new(program);
    summary.add(event.planning.scripted);
    summary.add_exprs(&event.planning.delegable);
    summary.add_changes(&event.effects);
    summary
}

pub(super) fn guards<'a>(program: &'a Program, event: &'a Event) -> Summary<'a> {
    let mut summary = Summary::new(program);
    let Some(net) = &event.net else { return summary };
    for transition in &net.transitions {
        summary.add(transition.inputs.iter().map(|&it| &net.states[it].name).collect::<Vec<_>>());
        summary.add_condition(transition.guard);
    }
    summary
}

pub(super) fn sift<'a>(program: &'a Program, event: &'a Event) -> Summary<'a> {
    let mut summary = Summary::new(program);
    summary.add(event.roles.iter().map(|role| program.type_name(role.ty)).collect::<Vec<_>>());
    for line in event.sift.iter().flat_map(|sift| &sift.lines) {
        summary.add(line.is_unless);
        for pattern in &line.alternatives {
            summary.add(&program.events[pattern.event].name);
            pattern.terms.iter().for_each(|term| summary.add_exprs(term));
        }
    }
    summary
}

pub(super) fn trigger<'a>(program: &'a Program, rule: &'a Rule) -> Summary<'a> {
    let mut summary = Summary::new(program);
    summary.add(rule.viewer);
    summary.add_binder(&rule.binder);
    summary.add_exprs(rule.every.as_ref().map(|period| &period.length));
    summary
}

pub(super) fn action<'a>(program: &'a Program, action: &'a Action) -> Summary<'a> {
    let mut summary = Summary::new(program);
    summary.add(action.needs.iter().map(|&it| &program.anatomy.part_names[it]).collect::<Vec<_>>());
    summary.add(action.moves.as_ref().map(|movement| movement.to));
    summary.add_exprs(action.moves.as_ref().map(|movement| &movement.speed));
    summary
}

pub(super) fn map<'a>(program: &'a Program, map: &'a CognitiveMap) -> Summary<'a> {
    let mut summary = Summary::new(program);
    summary.add((std::mem::discriminant(&map.activation), map.update));
    for concept in &map.concepts {
        summary.add((&concept.name, concept.kind, concept.initial.is_some()));
    }
    map.edges.iter().for_each(|edge| summary.add((edge.from, edge.to)));
    summary.add_exprs(map.expressions());
    summary
}

pub(super) fn table<'a>(program: &'a Program, table: &'a Table) -> Summary<'a> {
    let mut summary = Summary::new(program);
    let types = table.keys.iter().chain([&table.value]).map(|ty| program.type_name(*ty));
    summary.add((table.kind, table.visibility, types.collect::<Vec<_>>()));
    summary
}
