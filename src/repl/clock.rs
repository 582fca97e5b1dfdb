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
}

/// What ends a run before its time is up.
pub(super) enum Until<'a> {
    Condition(&'a Expr),
    Quiet,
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
        let until =
            condition.as_ref().map(Until::Condition).or(length.is_empty().then_some(Until::Quiet));
        let end = session.run.now().saturating_add(if length.is_empty() {
            DEFAULT_LENGTH
        } else {
            session.length(length)?
        });
        let stop = session.advance(end.min(END_OF_TIME), until, &self.interrupt);
        self.take_records(lines);
        let now = write_duration(self.session.run.now());
        lines.extend(match stop? {
            Stop::Quiet => Some(format!("Nothing more can happen after {now}.")),
            Stop::Interrupted => Some(format!("Stopped at {now}.")),
            Stop::AtEnd if condition.is_some() => Some(format!("It is still false at {now}.")),
            Stop::AtEnd if length.is_empty() => Some(format!("Stopped after an hour, at {now}.")),
            Stop::AtEnd | Stop::Met => None,
        });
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
                Some(_) if run.next_time().is_none() => return Ok(Stop::Quiet),
                _ => {}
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
