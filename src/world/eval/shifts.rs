//! Reads in another mind or at another time, as far back as history is kept.

use super::{Eval, Frame, Notes, nothing_of};
use crate::ir::{Expr, Time};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{Mind, Outcome, Stamp, Value};

impl Eval<'_> {
    pub fn really<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mind = std::mem::replace(&mut self.mind, self.confinement);
        let result = read(self);
        self.mind = mind;
        result
    }

    pub(super) fn value_in(&mut self, setting: &Expr, inner: &Expr) -> Outcome<Value> {
        let (span, setting) = (setting.span, self.value(setting)?);
        if let Some(time) = setting.int().filter(|time| (0..self.world.earliest()).contains(time)) {
            self.check_horizon(time, inner, span)?;
        }
        let is_nested = || {
            self.mind
                .zip(setting.entity())
                .is_some_and(|(mind, it)| mind.imagining(it).via.is_some())
        };
        if self.world.has_lost_nested_beliefs() && is_nested() {
            return Err(self.forgotten("what agents saw each other learn", span));
        }
        self.shifted(&setting, |eval| eval.value(inner)).unwrap_or(Ok(nothing_of(inner)))
    }

    /// A question that the scenario does not ask has come too late.
    pub(super) fn forgotten(&self, what: &str, span: Span) -> Diagnostic {
        let earliest = crate::ir::write_duration(self.world.earliest());
        let message = format!("this depends on {what} before {earliest}, which is forgotten");
        let help = "`--keep` remembers what the scenario, its tests or a query can ask; ask this there, or raise `--keep`";
        Diagnostic::error(Code::BAD_VALUE, span, message).with_help(help)
    }

    /// Past the horizon, only what is about principals can be read.
    fn check_horizon(&mut self, time: Time, inner: &Expr, span: Span) -> Outcome {
        let outer = self.notes.replace(Notes { facts: Some(Vec::new()), ..Notes::default() });
        self.shifted(&Value::Int(time), |eval| eval.value(inner)).transpose()?;
        let notes = std::mem::replace(&mut self.notes, outer).unwrap_or_default();
        let facts = notes.facts.unwrap_or_default();
        let is_kept = |args: &Frame| time >= self.world.earliest_for(args);
        let is_in_a_view = self.mind.is_some() || inner.find(&Expr::is_a_view).is_some();
        let has_read = !facts.is_empty() || !notes.subjects.is_empty();
        let is_folded = is_in_a_view && has_read && self.world.memories.covers(Stamp::end_of(time));
        if !is_folded
            && facts.iter().all(|(_, args)| is_kept(args))
            && notes.subjects.iter().all(is_kept)
        {
            Ok(())
        } else {
            Err(self.past_horizon(time, span))
        }
    }

    pub(super) fn past_horizon(&self, time: Time, span: Span) -> Diagnostic {
        let [time, earliest] = [time, self.world.earliest()].map(crate::ir::write_duration);
        let message =
            format!("this reads the world at {time}, and history is kept only from {earliest}");
        Diagnostic::error(Code::BAD_VALUE, span, message)
            .with_help("raise `--keep`, or make the agent a principal with `promotes`")
    }

    /// Reads in an agent's beliefs, or at another time.
    pub(in crate::world) fn shifted<T>(
        &mut self,
        setting: &Value,
        read: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let before = (self.mind, self.at, self.clock);
        match *setting {
            Value::Entity(agent) => {
                self.mind = Some(self.mind.map_or(Mind::of(agent), |mind| mind.imagining(agent)))
            }
            Value::Int(time @ 0..) => {
                let present = self.replayed().map_or(self.world.stamp, Stamp::end_of);
                self.wake_at(Some(time).filter(|time| *time > present.time()));
                (self.at, self.clock) = (Stamp::end_of(time).min(present), time);
            }
            _ => return None,
        }
        let result = read(self);
        (self.mind, self.at, self.clock) = before;
        Some(result)
    }
}
