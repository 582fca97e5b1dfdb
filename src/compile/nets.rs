//! Lowers goal nets, and the choices that nets and bodies share.

use indexmap::IndexMap;

use super::Compiler;
use super::scope::Viewer;
use crate::ir::{
    Branch, Event, EventId, EventKind, ExprKind, Net, RequirementKind, Role, RoleKind, State,
    Transition, Type,
};
use crate::source::Span;
use crate::syntax::ast::{self, Headed, Name, NetClause, Spanned};

type Declared = Headed<Spanned<NetClause>>;

impl Compiler<'_> {
    pub(super) fn declare_net(&mut self, net: &Declared) -> EventId {
        self.check_distinct(net.params.iter().map(|param| &param.name));
        self.check_count(net.params.iter().map(|param| param.name.span), "roles");
        let role = |param: &ast::Variable| Role {
            name: param.name.text.clone(),
            span: param.name.span,
            ty: self.type_named(&param.ty.name),
            kind: if param.ty.optional { RoleKind::Optional } else { RoleKind::Plain },
            is_parameter: true,
            size: None,
            shortcuts: Vec::new(),
        };
        let roles = net.params.iter().map(role).collect();
        let states = states_of(net).into_iter().map(|(name, span)| State {
            name: name.to_owned(),
            span,
            composite: None,
        });
        let shape = Net { states: states.collect(), ..Net::default() };
        let id = self.program.events.next_id();
        let positions = shape.states.iter().enumerate();
        self.symbols.states.extend(positions.map(|(at, state)| ((id, state.name.clone()), at)));
        self.add_event(
            &net.name,
            Event { kind: EventKind::Net, roles, net: Some(shape), ..Event::default() },
        )
    }

    pub(super) fn lower_net(&mut self, id: EventId, written: &Declared) {
        let mut event = self.program.events[id].clone();
        let mut net = event.net.take().unwrap_or_default();
        self.bind_roles(&event);
        for (position, param) in written.params.iter().enumerate() {
            if let Some(filter) = &param.filter {
                self.require(&mut event, RequirementKind::Where(position), filter, false);
            }
        }
        let mut seen = Vec::new();
        for clause in &written.clauses {
            let NetClause::Manager(agent) = &clause.node else { continue };
            self.once(&mut seen, "`manager`", clause.span);
            let manager = self.steady(agent, Type::AGENT, "`manager`");
            self.scope.viewer = Some(if let ExprKind::Slot(slot) = manager.kind {
                Viewer::Slot(slot)
            } else {
                Viewer::Anyone
            });
            net.manager = Some(manager);
        }
        self.index_states(id, written);
        let states = states_of(written);
        for clause in &written.clauses {
            self.scope.next_slot = self.scope.roles;
            self.net_clause(&mut net, &states, clause);
        }
        self.finish_event(id, Event { net: Some(net), ..event });
    }

    fn net_clause(
        &mut self,
        net: &mut Net,
        states: &IndexMap<&str, Span>,
        clause: &Spanned<NetClause>,
    ) {
        let span = clause.span;
        let places = |names: &[Name]| {
            names.iter().filter_map(|name| states.get_index_of(name.text.as_str())).collect()
        };
        match &clause.node {
            NetClause::Manager(_) => {}
            NetClause::State { name, call } => {
                let (call, Some(at)) =
                    (self.event_call(call), states.get_index_of(name.text.as_str()))
                else {
                    return;
                };
                if let Some(first) = std::mem::replace(&mut net.states[at].composite, call) {
                    self.duplicate(name, first.span);
                }
            }
            NetClause::Transition { inputs, outputs, guard, tasks } => {
                let guard = guard.as_ref().map(|guard| self.condition(guard));
                let tasks = tasks.as_ref().map(|steps| self.script(steps, span).0);
                let branches = vec![Branch { label: None, tasks, outputs: places(outputs) }];
                net.transitions.push(Transition {
                    span,
                    inputs: places(inputs),
                    guard,
                    chooser: None,
                    branches,
                });
            }
            NetClause::Choice { inputs, chooser, arms } => {
                let chooser = self.chooser(chooser);
                self.check_arms(arms.iter().map(|arm| &arm.label));
                let branch = |arm: &ast::NetArm| {
                    self.enclosed(|compiler| Branch {
                        label: Some(compiler.label(chooser.as_ref(), &arm.label)),
                        tasks: arm.tasks.as_ref().map(|steps| compiler.script(steps, span).0),
                        outputs: places(&arm.outputs),
                    })
                };
                let branches = arms.iter().map(branch).collect();
                net.transitions.push(Transition {
                    span,
                    inputs: places(inputs),
                    guard: None,
                    chooser,
                    branches,
                });
            }
        }
    }
}

/// Every state, with where it is first named.
fn states_of(net: &Declared) -> IndexMap<&str, Span> {
    let mut states = IndexMap::from([("start", net.name.span), ("end", net.name.span)]);
    for name in net.clauses.iter().flat_map(|clause| states_in(&clause.node)) {
        states.entry(&name.text).or_insert(name.span);
    }
    states
}

pub(super) fn states_in(clause: &NetClause) -> Vec<&Name> {
    match clause {
        NetClause::Manager(_) => Vec::new(),
        NetClause::State { name, .. } => vec![name],
        NetClause::Transition { inputs, outputs, .. } => inputs.iter().chain(outputs).collect(),
        NetClause::Choice { inputs, arms, .. } => {
            inputs.iter().chain(arms.iter().flat_map(|arm| &arm.outputs)).collect()
        }
    }
}
