//! `:run` and `:step`.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Answer, Fault, KEPT_RECORDS, Repl, Session, typed};
use crate::exec::DEFAULT_LENGTH;
use crate::ir::{END_OF_TIME, Expr, Time, Type, write_duration};

#[derive(PartialEq)]
pub(super) enum Stop {
    AtEnd,
    Met,
    Quiet,
    Interrupted,
    /// A player has been given a choice.
    Asked,
}

/// What ends a run before its time is up.
#[derive(Clone)]
pub(super) enum Until {
    Condition(Expr),
    Quiet,
    /// Only a choice does.
    Asked,
    /// So many instants in which something shows.
    Instants(usize),
}

impl Repl {
    pub(super) fn run(&mut self, words: &str, lines: &mut Vec<String>) -> Answer {
        let session = &mut self.session;
        let (condition, length) = match words.strip_prefix("until ") {
            Some(rest) => rest
                .rsplit_once(" within ")
                .map_or((Some(rest), ""), |(condition, length)| (Some(condition), length)),
            None => (None, words),
        };
        let condition = condition
            .map(|text| session.compiled.condition(typed(text), &session.scope))
            .transpose()?;
        let condition = condition.map(|id| session.compiled.program.conditions[id].expr.clone());
        let until = condition
            .map_or(if length.is_empty() { Until::Quiet } else { Until::Asked }, Until::Condition);
        let end = session.run.now().saturating_add(if length.is_empty() {
            DEFAULT_LENGTH
        } else {
            session.length(length)?
        });
        self.run_until(end.min(END_OF_TIME), until, lines)
    }

    /// After an answer, a `:run` that a choice had stopped goes on.
    pub(super) fn run_on(&mut self, lines: &mut Vec<String>) -> Answer {
        let is_asking = self.session.is_asking();
        match self.session.unfinished.take_if(|_| !is_asking) {
            Some((end, until)) => self.run_until(end, until, lines),
            None => {
                self.take_records(lines);
                Ok(())
            }
        }
    }

    fn run_until(&mut self, end: Time, until: Until, lines: &mut Vec<String>) -> Answer {
        let stop = self.session.advance(end, Some(until.clone()), &self.interrupt);
        self.take_records(lines);
        let (stop, now) = (stop?, write_duration(self.session.run.now()));
        lines.extend(match (&stop, &until) {
            (Stop::Asked, _) => Some("`:answer N` goes on, and `:run` lets time pass.".to_owned()),
            (Stop::Quiet, _) if self.session.is_asking() => {
                Some("Nothing more can happen without an `:answer`.".to_owned())
            }
            (Stop::Quiet, _) => Some(format!("Nothing more can happen after {now}.")),
            (Stop::Interrupted, _) => Some(format!("Stopped at {now}.")),
            (Stop::AtEnd, Until::Condition(_)) => Some(format!("It is still false at {now}.")),
            (Stop::AtEnd, Until::Quiet) => Some(format!("Stopped after an hour, at {now}.")),
            (Stop::AtEnd | Stop::Met, _) => None,
        });
        self.session.unfinished = matches!(stop, Stop::Asked | Stop::Quiet).then_some((end, until));
        Ok(())
    }

    pub(super) fn step(&mut self, count: &str, lines: &mut Vec<String>) -> Answer {
        let count = if count.is_empty() { Ok(1) } else { count.parse() };
        let count = count.map_err(|_| {
            Fault::Usage(
                "error: `:step` takes a number of steps; `:run` takes a length of time".to_owned(),
            )
        })?;
        let stop = self.session.advance(END_OF_TIME, Some(Until::Instants(count)), &self.interrupt);
        self.take_records(lines);
        lines.extend((stop? == Stop::Quiet).then(|| {
            format!("Nothing more can happen after {}.", write_duration(self.session.run.now()))
        }));
        Ok(())
    }
}

impl Session {
    fn is_asking(&mut self) -> bool {
        self.run
            .menu(&self.compiled.program)
            .is_ok_and(|menu| menu.iter().any(|possibility| !possibility.is_offer()))
    }

    fn length(&mut self, text: &str) -> Answer<Time> {
        let length = self.compiled.typed(typed(text), &self.scope, Type::Duration)?;
        let length =
            self.run.eval(&self.compiled.program, &mut self.frame.clone()).value(&length)?.int();
        length
            .filter(|length| *length >= 0)
            .ok_or_else(|| Fault::Usage("error: `:run` only goes forwards".to_owned()))
    }

    /// On an error, the run is left as it stood just before the instant that went wrong.
    pub(super) fn advance(
        &mut self,
        end: Time,
        until: Option<Until>,
        interrupt: &AtomicBool,
    ) -> Answer<Stop> {
        let before = self.run.clone();
        interrupt.store(false, Ordering::Relaxed);
        let error = match self.play(end, until, interrupt) {
            Ok(stop) => return Ok(stop),
            Err(error) => error,
        };
        let failed_at = std::mem::replace(&mut self.run, before).now();
        self.play(failed_at - 1, None, interrupt)?;
        Err(error
            .with_note(format!(
                "the run stands at {}, just before this",
                write_duration(self.run.now())
            ))
            .into())
    }

    fn play(
        &mut self,
        end: Time,
        mut until: Option<Until>,
        interrupt: &AtomicBool,
    ) -> crate::world::Outcome<Stop> {
        let (program, run) = (&self.compiled.program, &mut self.run);
        let questions = run.questions();
        loop {
            let mut limit = end;
            match &until {
                Some(Until::Condition(condition)) => {
                    match run.watch(program, condition, &self.frame)? {
                        (true, _) => return Ok(Stop::Met),
                        (false, Time::MAX) if run.next_time().is_none() => return Ok(Stop::Quiet),
                        (false, wake) => limit = limit.min(wake),
                    }
                }
                Some(Until::Instants(0)) => return Ok(Stop::Met),
                Some(Until::Quiet | Until::Instants(_)) if run.next_time().is_none() => {
                    return Ok(Stop::Quiet);
                }
                _ => {}
            }
            if until.is_some() && run.questions() > questions {
                return Ok(Stop::Asked);
            }
            if run.now() >= end {
                return Ok(Stop::AtEnd);
            }
            if interrupt.load(Ordering::Relaxed) {
                return Ok(Stop::Interrupted);
            }
            if run.records.len() > 2 * KEPT_RECORDS {
                run.records.drain(..KEPT_RECORDS);
            }
            let known = run.records.len();
            run.step(program, limit)?;
            if let Some(Until::Instants(left)) = &mut until {
                *left -=
                    usize::from(run.records[known..].iter().any(|record| record.text.is_some()));
            }
        }
    }
}
