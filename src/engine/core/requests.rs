//! How an occurrence is requested.

use super::Core;
use super::hooks::Hooks;
use crate::engine::kernel::keys::{Clock, LiveKey};
use crate::engine::kernel::limits::MAX_NESTING;
use crate::engine::model::live::{Live, Requester};
use crate::engine::model::moves::Move;
use crate::engine::model::rank::Priority;
use crate::engine::model::requirements::empty_roles;
use crate::ir::{Call, EventId, EventKind, Mask, Program, RoleKind, Time};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{Cast, Cause, Eval, Outcome, Value};

pub(crate) struct Request {
    pub event: EventId,
    pub roles: Cast,
    /// The roles that are left to the director.
    pub open: Mask,
    /// The roles that the director has already filled.
    pub directed: Mask,
    pub cause: Cause,
    pub span: Span,
    pub requester: Requester,
    pub parent: Option<LiveKey>,
    /// A priority that replaces the event's own.
    pub priority: Option<f64>,
    pub at: Option<Time>,
    pub is_booked: bool,
    pub or_similar: bool,
    /// The priority and the family of the plan, the obligation or the ambient that the request belongs to.
    pub inherited_rank: Option<(Priority, u64)>,
    pub is_under_way: bool,
}

impl Request {
    /// A request with no roles yet.
    #[inline]
    pub fn bare(event: EventId, cause: Cause, span: Span) -> Request {
        Request {
            event,
            roles: Cast::new(),
            open: 0,
            directed: 0,
            cause,
            span,
            requester: Requester::Nobody,
            parent: None,
            priority: None,
            at: None,
            is_booked: false,
            or_similar: false,
            inherited_rank: None,
            is_under_way: false,
        }
    }

    /// A role with no term is left open.
    pub fn new(
        program: &Program,
        event: EventId,
        terms: impl IntoIterator<Item = Option<Value>>,
        cause: Cause,
        span: Span,
    ) -> Request {
        let (mut request, mut terms) = (Request::bare(event, cause, span), terms.into_iter());
        for _ in &program.events[event].roles {
            match terms.next().flatten() {
                Some(value) => request.roles.push(value),
                None => request.leave_open(),
            }
        }
        request
    }

    /// A request for a step of a plan.
    pub fn of_move(program: &Program, step: &Move, cause: Cause, span: Span) -> Request {
        let mut roles = Cast::from(&step.roles[..]);
        roles.resize(program.events[step.event].roles.len(), Value::None);
        Request { open: empty_roles(&roles), roles, ..Request::bare(step.event, cause, span) }
    }

    /// Gives the roles the values of a call's arguments.
    #[inline]
    pub fn fill_in(&mut self, eval: &mut Eval, call: &Call) -> Outcome {
        for role in 0..eval.program.events[call.event].roles.len() {
            match call.args.get(role) {
                Some(Some(arg)) => eval.push_value(arg, &mut self.roles)?,
                _ => self.leave_open(),
            }
        }
        Ok(())
    }

    /// Leaves the next role to the director.
    #[inline]
    pub fn leave_open(&mut self) {
        self.open |= 1 << self.roles.len();
        self.roles.push(Value::None);
    }

    /// A role that has to be filled, and was given `none`.
    #[inline]
    pub fn unfilled(&self, program: &Program) -> Option<usize> {
        self.roles.iter().enumerate().position(|(role, value)| {
            value.is_none()
                && self.open & 1 << role == 0
                && program.events[self.event].roles[role].kind != RoleKind::Optional
        })
    }
}

#[cold]
fn too_deep(span: Span) -> Diagnostic {
    let message = format!("sub-events nest more than {MAX_NESTING} deep here");
    let help = "an event that goes on for ever is a `while` loop, or `start`s the next one";
    Diagnostic::error(Code::ENDLESS, span, message).with_help(help)
}

impl<S: Hooks> Core<'_, S> {
    /// Creates a waiting occurrence, and schedules its admission or its appointment. The roles are moved out of the
    /// request.
    pub fn request(&mut self, request: &mut Request) -> Outcome<LiveKey> {
        let (mut depth, mut parent_id) = (0, None);
        let (mut inherited, mut is_under_way) =
            (request.inherited_rank.take(), request.is_under_way);
        if let Some(parent) = request.parent.and_then(|parent| self.state.lives.get(parent)) {
            (depth, parent_id) = (parent.depth + 1, Some(parent.id));
            if depth >= MAX_NESTING {
                return Err(too_deep(request.span));
            }
            // Phenomena and nets hold nobody, so what they call has a rank of its own.
            if self.program.events[parent.event].kind == EventKind::Event {
                (inherited, is_under_way) = (Some((parent.priority.clone(), parent.family)), true);
            }
        }
        let (outer_priority, family) =
            inherited.unwrap_or_else(|| (Priority::UNWRITTEN, self.state.kernel.next_serial()));
        let id = self.world.request_occurrence(
            request.event,
            std::mem::take(&mut request.roles),
            parent_id,
            (request.cause, request.span),
        );
        let chain = self.chain_here();
        let key = self.state.lives.insert(|| Live {
            id,
            event: request.event,
            requester: request.requester,
            parent: request.parent,
            depth,
            priority: outer_priority.then(request.priority),
            outer_priority,
            own_priority: request.priority,
            family,
            open: request.open,
            directed: request.open | request.directed,
            has_fixed_priority: request.priority.is_some(),
            is_under_way,
            or_similar: request.or_similar,
            chain,
            ..Live::default()
        });
        self.index_cast(key, Mask::MAX);
        self.watch_priority(key)?;
        self.announce(key, None);
        let later = request.at.filter(|time| *time > self.world.now());
        self.trace().request(key, later);
        match later {
            Some(time) => self.make_appointment(key, time, request.is_booked)?,
            None => self.fall_due(key)?,
        }
        Ok(key)
    }

    pub fn fall_due(&mut self, key: LiveKey) -> Outcome {
        let live = &mut self.state.lives[key];
        live.is_due = true;
        let deadline = self.program.events[live.event].deadline.as_ref();
        // Once an occurrence is due, it competes for its cast by rank, and not by its booking.
        self.unbook(key);
        if let Some(length) = self.length_of(key, deadline)? {
            self.set_clock(key, Clock::Deadline, self.after(length));
        }
        self.schedule_admission(key);
        Ok(())
    }
}
