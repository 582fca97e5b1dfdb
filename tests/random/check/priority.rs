//! Priorities: what is written from the outermost event inwards, and who may interrupt whom.

use std::cmp::Ordering;

use super::holds::agents_of;
use super::line::Line;
use super::{Occurrence, Replay, Rule, Status, Verdict};
use crate::model::{FALLING, Kind, RISING};

/// The written levels. A missing one counts as 1.
#[derive(Clone, Debug)]
pub(super) struct Priority(Vec<f64>);

impl Priority {
    pub fn of(request: &Line) -> Priority {
        let outermost = request.priority.unwrap_or(f64::NEG_INFINITY);
        Priority(request.priorities.clone().unwrap_or(vec![outermost]))
    }

    pub fn outermost(&self) -> f64 {
        self.0[0]
    }

    pub fn is_ambient(&self) -> bool {
        self.outermost() == f64::NEG_INFINITY
    }
}

impl PartialOrd for Priority {
    fn partial_cmp(&self, other: &Priority) -> Option<Ordering> {
        let padded = |it: &Priority| {
            let mut levels = it.0.clone();
            levels.resize(self.0.len().max(other.0.len()), 1.0);
            levels
        };
        padded(self).partial_cmp(&padded(other))
    }
}

impl PartialEq for Priority {
    fn eq(&self, other: &Priority) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl<'a> Replay<'a> {
    pub(super) fn priority(&self, occurrence: &Occurrence<'a>) -> Priority {
        Priority(occurrence.priority.0.iter().map(|first| self.level_now(*first)).collect())
    }

    /// See `RISING` and `FALLING`.
    fn level_now(&self, first: f64) -> f64 {
        let mood = self.fact(&self.facts, "mood", "") as f64;
        match first.rem_euclid(1.0) {
            0.25 => mood + 0.25,
            0.75 => 4.75 - mood,
            _ => first,
        }
    }

    /// A sub-event has its parent's priorities, and then its own.
    pub(super) fn check_priority(&self, occurrence: &Occurrence<'a>) -> Verdict {
        let Some(parent) = self.parent(occurrence).filter(|it| it.event.kind == Kind::Event) else {
            return Ok(());
        };
        let (found, outer) = (self.priority(occurrence), self.priority(parent));
        let own = occurrence.event.written_priority().filter(|_| !outer.is_ambient());
        let own = own.map(|written| match written {
            RISING => self.level_now(0.25),
            FALLING => self.level_now(0.75),
            number => number.parse().unwrap(),
        });
        let is_passed_over = outer.0 == [1.0] && found.0 == Vec::from_iter(own);
        if is_passed_over || found.0 == [&outer.0[..], own.as_slice()].concat() {
            return Ok(());
        }
        self.broken(Rule::Rank, format!("{occurrence} has {found:?}, inside {outer:?}"))
    }

    /// A request never interrupts a higher priority, nor an equal that has not borrowed from it.
    pub(super) fn check_interruptions(&self, taker: &Occurrence<'a>) -> Verdict {
        // A lender that takes its agent back has no line of its own, so what begins next may be something else.
        let name = format!("{}(", taker.event.name);
        for (victim, agent, _) in self.called_away.iter().filter(|it| it.2.starts_with(&name)) {
            let victim = &self.occurrences[*victim];
            let may_have_lent = self
                .running()
                .any(|it| it.id != taker.id && self.holds(it, agent) && self.may_be_kin(it, taker));
            let is_wrong = match self.priority(taker).partial_cmp(&self.priority(victim)) {
                Some(Ordering::Equal) => !may_have_lent && !self.priority(taker).is_ambient(),
                order => order == Some(Ordering::Less),
            };
            if is_wrong && agents_of(taker).any(|it| it == agent) {
                return self.broken(Rule::Rank, format!("{taker} takes {agent} from {victim}"));
            }
        }
        Ok(())
    }

    /// Whether an event above the asker has lent the agent to the holder, whose priority is no higher.
    pub(super) fn has_lent(
        &self,
        asker: &Occurrence<'a>,
        holder: &Occurrence<'a>,
        agent: &str,
    ) -> bool {
        let is_lender = |lender: &Occurrence<'a>| {
            let mut others = self
                .running()
                .filter(|it| self.holds(it, agent) && self.top(it).id != self.top(asker).id);
            self.is_inside(asker, lender)
                && self.top(lender).id == self.top(asker).id
                && self.holds(lender, agent)
                && lender.status == Status::Running
                && !lender.was_interrupted
                && others.all(|other| other.taken[agent] > lender.since)
        };
        !self.priority(asker).is_ambient()
            && self.priority(holder) == self.priority(asker)
            && self.live().any(is_lender)
    }
}
