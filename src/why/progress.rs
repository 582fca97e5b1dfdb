//! Where a running occurrence has got to, and what it waits for.

use super::view::View;
use super::{Asking, Finding, Inquiry, MOST_WAYS};
use crate::engine::core::threads::{Thread, ThreadKey, Wait};
use crate::engine::systems::lines::Stage;
use crate::ir::{ConditionId, Op, write_duration};
use crate::world::OccurrenceId;

impl Inquiry<'_> {
    pub(super) fn progress(&mut self, id: OccurrenceId) -> Vec<Finding> {
        let Some(live) = self.state.live(id) else { return Vec::new() };
        let tasks = live.extras().marking.iter().flat_map(|marking| marking.tasks.iter().copied());
        let mut findings = self.waits(live.thread.into_iter().chain(tasks).collect());
        if self.asking != Asking::Briefly {
            findings.extend(self.loans(live));
        }
        let net = live.extras().marking.as_ref().zip(self.program.events[live.event].net.as_ref());
        let Some((marking, net)) = net else { return findings };
        let view =
            View::of(&self.world.occurrences()[id].roles, marking.manager, self.world.stamp());
        for transition in marking.guarded.iter().take(MOST_WAYS).map(|&it| &net.transitions[it]) {
            findings.extend(
                transition.guard.map(|guard| self.awaited(&view, guard, "a transition waits for")),
            );
        }
        findings
    }

    /// What these threads and their branches are waiting for.
    pub(super) fn waits(&mut self, mut threads: Vec<ThreadKey>) -> Vec<Finding> {
        let (mut findings, mut next) = (Vec::new(), 0);
        while let Some(&key) = threads.get(next).filter(|_| findings.len() < MOST_WAYS) {
            next += 1;
            let Some(thread) = self.state.threads.get(key) else { continue };
            match thread.turn.as_deref() {
                // The summary of a run has the place in its own line.
                Some(_) if self.asking == Asking::Briefly => {}
                Some(turn) => findings.push(self.turn(key, turn)),
                None => findings.extend(self.wait(thread)),
            }
            if thread.turn.as_ref().is_none_or(|turn| turn.stage == Stage::Served) {
                threads.extend(&thread.children);
            }
        }
        findings
    }

    fn wait(&mut self, thread: &Thread) -> Option<Finding> {
        let view = View::of(&thread.frame, thread.viewer, self.world.stamp());
        let step = thread.script.zip(thread.pc.checked_sub(1));
        let step = step.and_then(|(script, pc)| self.program.scripts[script].instructions.get(pc));
        let until = match &thread.wait {
            Wait::Until(condition) => Some(*condition),
            Wait::Acting(activity) => activity.until,
            _ => None,
        };
        if let Some(condition) = until {
            return Some(self.awaited(&view, condition, "it waits for"));
        }
        // The summary of a run has a line for each of the rest.
        if self.asking == Asking::Briefly {
            return None;
        }
        Some(match &thread.wait {
            Wait::Awaiting(child) => {
                self.standing(self.state.lives.get(*child)?.id, "it waits for")
            }
            Wait::Achieving(pursuit) => self.pursuit(self.state.pursuits.all.get(*pursuit)?, None),
            Wait::Choosing(player) => Finding::plain(format!(
                "{} has not answered the `choose`; `:answer` shows the menu",
                self.show().entity(*player)
            )),
            Wait::Sleeping(end) => Finding::plain(format!(
                "it lets time pass until {} {}",
                write_duration(*end),
                self.place(step?.span)
            )),
            Wait::Acting(activity) => {
                let (name, action) =
                    (self.show().entity(activity.agent()), &self.program.actions[activity.action]);
                let args = activity.frame[1..].iter().zip(&action.params);
                let args: Vec<String> = args.map(|(arg, ty)| self.show().brief(arg, *ty)).collect();
                let place =
                    step.filter(|it| matches!(it.op, Op::Act(_))).map(|it| self.place(it.span));
                let text = format!(
                    "{name}.{}({}) is under way {}",
                    action.name,
                    args.join(", "),
                    place.unwrap_or_default()
                );
                Finding::with(text.trim_end(), self.jostling(activity.agent()))
            }
            _ => return None,
        })
    }

    fn awaited(&mut self, view: &View, condition: ConditionId, link: &str) -> Finding {
        let condition = &self.program.conditions[condition].expr;
        let mut text =
            format!("{link} `{}` {}", self.print(view, condition), self.place(condition.span));
        if let Some(mind) = view.mind.filter(|_| self.holds(&view.in_reality(), condition)) {
            text += &format!(", which is true, but not in {}", self.beliefs(mind));
        } else if !self.holds(view, condition) {
            text += ", which is false";
        }
        self.find(text, |it| it.behind(view, condition))
    }
}
