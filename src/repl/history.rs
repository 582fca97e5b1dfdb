//! `:back`. A run is rewound by taking an earlier copy of it, and playing the same steps again.

use std::sync::atomic::AtomicBool;

use super::clock::Stop;
use super::{Answer, Fault, Repl, Session};
use crate::compile::Scope;
use crate::engine::Run;
use crate::ir::{Time, write_duration};
use crate::world::Frame;

/// How many copies of the run are kept: the first, and the latest.
const MOST_CHECKPOINTS: usize = 6;

#[derive(Default)]
pub(super) struct History {
    /// Where the run stood before each command that could change it.
    pub marks: Vec<Mark>,
    checkpoints: Vec<Checkpoint>,
    /// How many records have gone into the trace.
    pub records: usize,
}

/// A time, and how many steps had been typed by then.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Mark(Time, usize);

#[derive(Clone)]
struct Checkpoint {
    mark: Mark,
    run: Run,
    scope: Scope,
    frame: Frame,
    records: usize,
}

impl Repl {
    pub(super) fn back(&mut self, words: &str, lines: &mut Vec<String>) -> Answer {
        let session = &mut self.session;
        let target = session.target_of(words)?;
        let undone = session.rewind(target, &self.interrupt)?;
        self.take_records(&mut Vec::new());
        lines.extend(undone.iter().map(|(time, step)| {
            format!(
                "Undone: `{step}`, at {}.",
                self.session.run.show(&self.session.compiled.program).time(*time)
            )
        }));
        lines.push(format!("Back at {}.", self.session.present()));
        self.show_menu(lines, "");
        Ok(())
    }
}

impl Session {
    fn mark(&self) -> Mark {
        Mark(self.run.now(), self.steps.len())
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            mark: self.mark(),
            run: self.run.clone(),
            scope: self.scope.clone(),
            frame: self.frame.clone(),
            records: self.history.records,
        }
    }

    /// Makes the present a place to come back to.
    pub(super) fn remember(&mut self) {
        if self.history.checkpoints.last().is_some_and(|last| last.mark == self.mark()) {
            return;
        }
        let checkpoint = self.checkpoint();
        self.history.marks.push(checkpoint.mark);
        self.history.checkpoints.push(checkpoint);
        if self.history.checkpoints.len() > MOST_CHECKPOINTS {
            self.history.checkpoints.remove(1);
        }
    }

    fn target_of(&mut self, words: &str) -> Answer<Mark> {
        let (present, now) = (self.mark(), self.run.now());
        let earliest = self.history.checkpoints.first().map_or(now, |first| first.mark.0);
        let time = match words.strip_prefix("to ") {
            _ if words.is_empty() => {
                let mark = self.history.marks.iter().copied().rfind(|mark| *mark < present);
                return mark.ok_or_else(|| {
                    Fault::Usage("error: there is nothing to go back on".to_owned())
                });
            }
            Some(time) => self.duration(time)?,
            None => self.duration(words)?.map(|length| now.saturating_sub(length)),
        };
        let Some(time) = time.filter(|time| (earliest..=now).contains(time)) else {
            let [earliest, now] = [earliest, now].map(write_duration);
            return Err(Fault::Usage(format!(
                "error: `:back` reaches the times from {earliest} to {now}"
            )));
        };
        Ok(Mark(time, self.steps.partition_point(|(taken, _)| *taken <= time)))
    }

    /// Gives the steps that it has undone. If it is interrupted, the run stays as it was.
    fn rewind(&mut self, target: Mark, interrupt: &AtomicBool) -> Answer<Vec<(Time, String)>> {
        let Some(start) = self.history.checkpoints.iter().rfind(|it| it.mark <= target).cloned()
        else {
            return Ok(Vec::new());
        };
        let (present, mut steps, records) = (self.checkpoint(), self.steps.clone(), start.records);
        let again = &steps[start.mark.1..target.1];
        self.steps.truncate(start.mark.1);
        self.restore(start);
        if let Err(fault) = self.replay(again, target.0, interrupt) {
            self.restore(present);
            self.steps = steps;
            return Err(fault);
        }
        let history = &mut self.history;
        self.trace.truncate(self.trace.len().saturating_sub(history.records - records));
        history.records = records;
        history.marks.retain(|mark| *mark <= target);
        history.checkpoints.retain(|it| it.mark <= target);
        self.unfinished = None;
        Ok(steps.split_off(target.1))
    }

    fn restore(&mut self, checkpoint: Checkpoint) {
        (self.run, self.scope, self.frame) = (checkpoint.run, checkpoint.scope, checkpoint.frame);
    }

    /// Takes each step at its time, and then runs on to `end`.
    pub(super) fn replay(
        &mut self,
        steps: &[(Time, String)],
        end: Time,
        interrupt: &AtomicBool,
    ) -> Answer {
        let reach = |session: &mut Session, time| match session.advance(time, None, interrupt)? {
            Stop::Interrupted => Err(Fault::Usage("error: it was interrupted\n".to_owned())),
            _ => Ok(()),
        };
        for (time, step) in steps {
            reach(self, *time)?;
            self.perform(step)?;
        }
        reach(self, end)
    }
}
