//! Lowers the declarations of kinds.

use super::binders::mask;
use super::order::dependencies_first;
use super::symbols::Callable;
use super::{Compiler, Scope};
use crate::ir::{Event, EventId, EventKind, Expr, Pattern, Printer, Role, RoleKind, Slot, Type};
use crate::source::{Code, Span};
use crate::syntax::ast::{self, ExprKind as Written, Headed, Name};

impl Code {
    const BAD_MEMBER: Code = Code(235);
    const NO_EVENT: Code = Code(236);
}

/// It counts the members of the kinds among them.
const MAX_MEMBERS: usize = 100;

type Declared = Headed<ast::Call>;

impl Compiler<'_> {
    pub(super) fn declare_kind(&mut self, kind: &Declared) -> EventId {
        self.check_count(kind.params.iter().map(|param| param.name.span), "variables");
        let params = self.plain_params(&kind.params, "a `kind`");
        let roles = params.into_iter().map(|(name, ty)| variable_role(&name, ty)).collect();
        self.add_event(&kind.name, Event { kind: EventKind::Kind, roles, ..Event::default() })
    }

    /// Any pattern may name a kind, so these come before all other bodies.
    pub(super) fn lower_kinds(&mut self, kinds: &[(EventId, &Declared)]) {
        let mut edges = Vec::new();
        for (outer, (_, kind)) in kinds.iter().enumerate() {
            for member in &kind.clauses {
                if let Some(Callable::Event(id)) = self.look_up(|it| &it.callables, &member.name) {
                    let inner = kinds.binary_search_by_key(&id, |(id, _)| *id);
                    edges.extend(inner.map(|inner| (outer, inner)));
                }
            }
        }
        let order = dependencies_first(kinds.len(), &edges);
        for cycle in &order.cycles {
            let name = &kinds[cycle[0]].1.name;
            let message = format!("the kind `{}` is a member of itself", name.text);
            self.refuse(Code::CIRCULAR, name.span, message, "list the events that it stands for");
        }
        for position in order.nodes {
            self.scope = Scope::default();
            self.lower_kind(kinds[position].0, kinds[position].1);
        }
    }

    fn lower_kind(&mut self, id: EventId, written: &Declared) {
        let event = self.program.events[id].clone();
        self.bind_roles(&event);
        let mut members = indexmap::IndexMap::new();
        for call in &written.clauses {
            let Some(pattern) = self.kind_member(&event, call) else { continue };
            let variable = |slot: Slot, _| format!("${}", slot.0);
            for member in self.program.alternatives(&pattern) {
                let text = Printer::new(self.program, &variable).call(member.event, &member.terms);
                members.entry((member.event, text)).or_insert(member);
            }
        }
        if members.len() > MAX_MEMBERS {
            let message = format!("a kind has at most {MAX_MEMBERS} members");
            return self.refuse(Code::TOO_LARGE, written.name.span, message, "");
        }
        self.program.events[id].members = members.into_values().collect();
    }

    fn kind_member(&mut self, kind: &Event, call: &ast::Call) -> Option<Pattern> {
        if let Some(arg) = call.args.iter().find(|arg| !is_plain(&arg.value.target)) {
            self.salvage(call, &[]);
            return self.refuse_argument(arg.value.target.span);
        }
        let pattern = self.pattern(call)?;
        let terms: Vec<&Expr> = pattern.terms.iter().flatten().collect();
        if terms.iter().any(|term| term.ty == Type::Unknown) {
            return None;
        }
        let slots: Vec<Slot> = (0..kind.roles.len() as u32).map(Slot).collect();
        if let Some(term) = terms.iter().find(|it| it.variable().is_none() && mask(it, &slots) != 0)
        {
            return self.refuse_argument(term.span);
        }
        for (role, &slot) in kind.roles.iter().zip(&slots) {
            let fault = match terms.iter().filter(|term| term.variable() == Some(slot)).count() {
                1 => continue,
                0 => format!("this member leaves out `{}`", role.name),
                _ => format!("this member has `{}` more than once", role.name),
            };
            let help =
                "each member has each of the kind's variables once, with the type of its role";
            self.refuse(Code::BAD_MEMBER, call.span, fault, help);
            return None;
        }
        Some(pattern)
    }

    fn refuse_argument(&mut self, span: Span) -> Option<Pattern> {
        let message = "a member takes only the kind's variables, constants and `_`";
        let help = "test anything else where the kind is used, or in a `define`";
        self.refuse(Code::BAD_MEMBER, span, message, help);
        None
    }

    pub(super) fn check_requestable(&mut self, event: EventId, name: &Name) -> Option<()> {
        let (what, help) = match self.program.events[event].kind {
            EventKind::Kind => ("kind", "start one of its members"),
            EventKind::Sift => ("sift", "it is found once its lines have happened"),
            EventKind::Event | EventKind::Phenomenon | EventKind::Net => return Some(()),
        };
        let message = format!("`{}` is a {what}, so nothing can start it", name.text);
        self.refuse(Code::NO_EVENT, name.span, message, help);
        None
    }

    pub(super) fn check_witnessable(&mut self, event: EventId, span: Span) -> Option<()> {
        let events = &self.program.events;
        let mut all = events[event].members.iter().map(|it| it.event).chain([event]);
        let Some(sift) = all.find(|&it| events[it].kind == EventKind::Sift) else {
            return Some(());
        };
        let message = format!("`{}` is a sift, so nobody witnesses it", events[sift].name);
        let help = "an agent who knows of all its events `believes done(...)` of it";
        self.refuse(Code::NO_EVENT, span, message, help);
        None
    }
}

/// The variable of a kind or a sift, which takes no part in anything.
pub(super) fn variable_role(name: &Name, ty: Type) -> Role {
    Role {
        name: name.text.clone(),
        span: name.span,
        ty,
        kind: RoleKind::About,
        is_parameter: true,
        size: None,
        shortcuts: Vec::new(),
    }
}

/// Whether it is `_`, a name or a constant.
fn is_plain(expr: &ast::Expr) -> bool {
    let is_leaf = |node: &Written| {
        matches!(node, Written::Hole | Written::Invalid | Written::Name(_))
            || matches!(node, Written::Bool(_) | Written::Quantity(_) | Written::Text(_))
    };
    is_leaf(&expr.node)
        || (matches!(expr.node, Written::Negate(_) | Written::Index(_))
            && expr.node.children().iter().all(|child| is_leaf(&child.node)))
}
