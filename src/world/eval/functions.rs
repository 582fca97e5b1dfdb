//! Applies the functions whose arguments are all evaluated first.

use super::{Eval, arithmetic, clock, nothing_of, wording};
use crate::analysis::jumps_with_the_clock;
use crate::ir::{ActionId, Expr, Function, Spatial};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{Cause, EntityId, Outcome, Stamp, Value};

impl Eval<'_> {
    #[inline(never)]
    pub(super) fn apply(
        &mut self,
        function: &Function,
        args: &[Expr],
        expr: &Expr,
    ) -> Outcome<Value> {
        if self.follows_the_clock() && jumps_with_the_clock(expr) {
            return self.until_it_jumps(expr, |eval| eval.apply_to_many(*function, args, expr));
        }
        // Every change of unit is a function of one argument, so that case makes no list.
        let [arg] = args else { return self.apply_to_many(*function, args, expr) };
        let value = self.value(arg)?;
        let values = std::slice::from_ref(&value);
        if let Function::Pure(pure) = *function
            && !value.is_none()
        {
            return arithmetic::pure(pure, values, expr.span);
        }
        if let Function::Random(random) = *function
            && !value.is_none()
        {
            return self.random(random, values, expr);
        }
        self.apply_to(*function, args, values, expr)
    }

    #[inline(never)]
    fn apply_to_many(&mut self, function: Function, args: &[Expr], expr: &Expr) -> Outcome<Value> {
        if let Function::Text(function) = function {
            return wording::choose(self, function, args);
        }
        let values = self.values(args)?;
        self.apply_to(function, args, &values, expr)
    }

    #[inline(never)]
    fn apply_to(
        &mut self,
        function: Function,
        args: &[Expr],
        values: &[Value],
        expr: &Expr,
    ) -> Outcome<Value> {
        let (world, at) = (self.world, self.at);
        let entity = values.first().and_then(Value::entity);
        if matches!(function, Function::Spatial(_) | Function::Performing(_) | Function::Angle(_)) {
            self.note_subjects(values);
            if self.notes.is_some() {
                super::history::note_function(self, function, values);
            }
        }
        Ok(match function {
            Function::IsNone => Value::Bool(values[0].is_none()),
            _ if values.iter().any(Value::is_none) => nothing_of(expr),
            Function::Pure(function) => return arithmetic::pure(function, values, expr.span),
            Function::Random(function) => return self.random(function, values, expr),
            Function::Spatial(Spatial::Travelled)
                if values[1].int().unwrap_or(0).max(0) < world.earliest_for(values) =>
            {
                return Err(self.past_horizon(values[1].int().unwrap_or(0), args[1].span));
            }
            Function::Spatial(function @ (Spatial::Visited | Spatial::PathGap))
                if world.memories.has_lost_paths
                    && (function == Spatial::PathGap || world.memories.visits.is_none()) =>
            {
                return Err(self.forgotten("the paths that were taken", expr.span));
            }
            Function::Spatial(function) => self.spatial(function, values),
            Function::Clock(function) => {
                let (value, lasts) =
                    clock::read(function, values, self.show().clock().unwrap_or(0));
                if self.follows_the_clock() {
                    self.wake_at(lasts.map(|length| self.clock + length));
                }
                value
            }
            // Those that choose between texts have several arguments, and do not come here.
            Function::Text(_) => wording::capital(&self.program.translation, &values[0]),
            Function::Narrow(ty) => {
                entity.filter(|&it| self.program.is_a(world.entities[it].ty, ty)).into()
            }
            Function::Is(ty) => {
                entity.is_some_and(|it| self.program.is_a(world.entities[it].ty, ty)).into()
            }
            Function::Member => return self.member(values, expr.span),
            Function::InGroup => Value::Bool(is_in_group(&values[0], values[1].items())),
            Function::Principal => entity
                .and_then(|it| world.principal_since(it))
                .is_some_and(|since| since <= at)
                .into(),
            Function::Performing(action) => {
                entity.is_some_and(|agent| self.is_performing(agent, action)).into()
            }
            Function::Angle(joint) => {
                let Some(agent) = entity else { return Ok(Value::None) };
                let posture = crate::world::Posture::of(self.program, world, agent);
                if posture.may_change() {
                    self.sample();
                }
                posture.pitch(joint, self.seen_as_of(agent).time()).into()
            }
        })
    }

    fn member(&mut self, args: &[Value], span: Span) -> Outcome<Value> {
        let (members, number) = (args[0].items(), args[1].int().unwrap_or(0));
        let position = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
        match position.and_then(|position| members.get(position)) {
            Some(member) => Ok(self.existing(member.clone())),
            None => {
                let message =
                    format!("there is no member {number} in a group of {}", members.len());
                Err(Diagnostic::error(Code::BAD_VALUE, span, message)
                    .with_help("members count from 1"))
            }
        }
    }

    fn is_performing(&mut self, agent: EntityId, action: ActionId) -> bool {
        let (time, actions) = (self.seen_as_of(agent).time(), &self.program.actions);
        let mut running = self
            .world
            .stints()
            .around(agent, time)
            .iter()
            .rev()
            .filter(|stint| stint.end.is_none_or(|end| end > time));
        let found = running.find(|stint| actions[stint.action].name == actions[action].name);
        found
            .inspect(|stint| {
                self.note(Stamp::start_of(stint.start), Cause::Occurrence(stint.occurrence))
            })
            .is_some()
    }
}

/// A group's members are always in the order that they were made.
fn is_in_group(item: &Value, members: &[Value]) -> bool {
    members.binary_search_by_key(&item.ordinal(), Value::ordinal).is_ok()
}
