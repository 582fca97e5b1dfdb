//! Appointments, and how long events are expected to take.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::base::stack::with_room;
use crate::engine::Exec;
use crate::engine::casting::search::{Casting, CastingRequest};
use crate::engine::core::conditions::{empty_roles, meets};
use crate::engine::model::live::{Clock, LiveKey};
use crate::engine::model::reasons::Reason;
use crate::ir::{Act, Estimate, Event, Extent, Mask, RequirementKind, Time};
use crate::world::{EntityId, Eval, Frame, Outcome, Value};

/// How many steps one estimate looks at. It bounds events that call themselves.
const ESTIMATE_STEPS: usize = 500;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Bookings {
    pub spans: FxHashMap<EntityId, Vec<(Time, Time, LiveKey)>>,
    pub booked: FxHashMap<LiveKey, Vec<EntityId>>,
}

impl Bookings {
    /// Whether the entity has another booking within a span. Even an instant event takes up its instant.
    pub fn clashes(
        &self,
        entity: EntityId,
        own: Option<LiveKey>,
        span: impl FnOnce() -> (Time, Time),
    ) -> bool {
        let Some(spans) = self.spans.get(&entity).filter(|spans| !spans.is_empty()) else {
            return false;
        };
        let (from, to) = span();
        spans.iter().any(|&(start, end, key)| {
            Some(key) != own && (start == from || (start < to && from < end))
        })
    }
}

impl Exec<'_> {
    pub(crate) fn make_appointment(
        &mut self,
        key: LiveKey,
        time: Time,
        casts_now: bool,
    ) -> Outcome {
        self.set_clock(key, Clock::Due, time);
        self.state.lives[key].hindrance = Some(Reason::Appointment(time));
        let open = self.state.lives[key].open;
        let brief =
            CastingRequest { booking: Some(time), ..CastingRequest::now(self.claim(key), open) };
        // If nobody can be booked now, it is cast when it is due.
        if casts_now
            && open != 0
            && let Casting::Cast(roles) = self.cast(&brief, self.roles(key))?
        {
            self.state.lives[key].open = 0;
            self.set_roles(key, &roles);
            self.watch_priority(key)?;
        }
        let end = time.saturating_add(self.expected_length(self.event_of(key), &self.roles(key)));
        let live = &self.state.lives[key];
        self.book(key, [&live.agents[..], &live.things].concat(), (time, end));
        Ok(())
    }

    /// Opens each booked role again whose `where` has turned false since.
    pub(crate) fn drop_unqualified(&mut self, key: LiveKey, booked: Mask) -> Outcome {
        for (position, requirement) in self.event_of(key).requirements.iter().enumerate() {
            let RequirementKind::Where(role) = requirement.kind else { continue };
            let (mut roles, mut tested) = (self.roles(key), self.roles(key));
            if booked & 1 << role == 0
                || requirement.roles & empty_roles(&roles) != 0
                || meets(&mut self.reality(&mut tested), requirement)?
            {
                continue;
            }
            let reason = Reason::untrue(self.show(), self.state.lives[key].event, position, &roles);
            for entity in std::mem::take(&mut roles[role]).entities() {
                self.trace_departure(key, entity, &reason);
            }
            self.state.lives[key].open |= 1 << role;
            self.set_roles(key, &roles);
            self.watch_priority(key)?;
        }
        Ok(())
    }

    pub(crate) fn book(&mut self, key: LiveKey, cast: Vec<EntityId>, (from, to): (Time, Time)) {
        let bookings = &mut self.state.bookings;
        cast.iter()
            .for_each(|&entity| bookings.spans.entry(entity).or_default().push((from, to, key)));
        bookings.booked.entry(key).or_default().extend(cast);
    }

    #[inline]
    pub(crate) fn unbook(&mut self, key: LiveKey) {
        if !self.state.bookings.booked.is_empty() {
            self.cancel_booking(key);
        }
    }

    #[inline(never)]
    fn cancel_booking(&mut self, key: LiveKey) {
        let Some(cast) = self.state.bookings.booked.remove(&key) else { return };
        self.readmit_sharers();
        for entity in cast {
            self.state.bookings.spans.entry(entity).or_default().retain(|booking| booking.2 != key);
            self.offer(entity);
        }
    }

    /// Random lengths count at their means, and whatever cannot be worked out yet counts as nothing.
    pub(crate) fn expected_length(&self, event: &Event, roles: &[Value]) -> Time {
        let mut steps = ESTIMATE_STEPS;
        self.estimate(&event.expected, &mut self.reality(&mut roles.into()), &mut steps)
    }

    fn estimate(&self, estimate: &Estimate, eval: &mut Eval, steps: &mut usize) -> Time {
        let Some(left) = steps.checked_sub(1) else { return 0 };
        *steps = left;
        let whole = |eval: &mut Eval, expr| {
            eval.value(expr).ok().and_then(|value| value.int()).unwrap_or(0).max(0)
        };
        match estimate {
            Estimate::Duration(length) => whole(eval, length),
            Estimate::Sum(parts) => parts
                .iter()
                .map(|part| self.estimate(part, eval, steps))
                .fold(0, Time::saturating_add),
            Estimate::Longest(parts) => {
                parts.iter().map(|part| self.estimate(part, eval, steps)).max().unwrap_or(0)
            }
            Estimate::Repeated(count, body) => {
                whole(eval, count).saturating_mul(self.estimate(body, eval, steps))
            }
            Estimate::Act(act) => match &act.extent {
                Extent::For(length) => whole(eval, length),
                _ => self.natural_length(act, eval).unwrap_or(0),
            },
            Estimate::Call(call) => {
                let terms = eval.terms(&call.args).unwrap_or_default();
                let mut roles: Frame = terms.into_iter().map(Option::unwrap_or_default).collect();
                let (expected, mut eval) =
                    (&self.program.events[call.event].expected, self.reality(&mut roles));
                with_room(self.program.depth, || self.estimate(expected, &mut eval, steps))
            }
        }
    }

    fn natural_length(&self, act: &Act, eval: &mut Eval) -> Option<Time> {
        let mut frame = eval.values(&act.args).ok()?;
        frame.insert(0, eval.value(&act.agent).ok()?);
        let agent = frame[0].entity();
        let action = agent.map_or(act.action, |agent| {
            self.program.action_for(act.action, self.world.entities()[agent].ty)
        });
        let (action, mut eval) = (&self.program.actions[action], self.reality(&mut frame));
        let Some(movement) = &action.moves else {
            let lengths =
                action.phases.iter().filter_map(|phase| eval.value(&phase.length).ok()?.int());
            return Some(lengths.map(|length| length.max(0)).fold(0, Time::saturating_add));
        };
        let speed = eval.value(&movement.speed).ok()?.number().filter(|speed| *speed > 0.0)?;
        let destination = eval.frame[movement.to.0 as usize].clone();
        Some((eval.distance(&agent?.into(), &destination)? / speed * 1_000.0) as Time)
    }
}
