//! The steps that take no time.

use super::Exec;
use super::journal::{Heading, Turn};
use super::live::Request;
use super::reasons::Reason;
use super::threads::{Source, ThreadKey};
use crate::ir::{self, Command, write_duration};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{Author, Cause, Outcome, Value, set_slot};

impl Exec<'_> {
    /// The thread may have ended by the time that this returns.
    pub(super) fn command(&mut self, key: ThreadKey, command: &Command, span: Span) -> Outcome {
        match command {
            Command::Let(slot, value) => {
                let mut eval = self.eval(key);
                let value = eval.value(value)?;
                eval.set(*slot, value);
            }
            Command::Set(changes) => {
                let mut updates = Vec::with_capacity(changes.len());
                self.eval(key).updates(changes, &mut updates)?;
                let author = self.doer(key);
                self.land(updates, author)?;
            }
            Command::Start(request) => self.start(key, request)?,
            Command::Cancel(pattern) => {
                for id in self.eval(key).live_matches(pattern)? {
                    if self.state.threads.contains_key(key) {
                        self.note_turn(key, Heading::Step(span), Turn::Happened);
                    }
                    self.fail(self.state.live_of[id], Reason::Cancelled)?;
                }
            }
            Command::Spawn(slot, population) => {
                let count = population
                    .count
                    .as_ref()
                    .map(|count| self.eval(key).really(|eval| eval.value(count)))
                    .transpose()?;
                let mut frame = std::mem::take(&mut self.state.threads[key].frame);
                let made = self.spawn(population, count, &mut frame, self.author(key))?;
                set_slot(&mut frame, *slot, made);
                self.state.threads[key].frame = frame;
            }
            Command::Remove(value) => {
                let (author, owner) = (self.doer(key), self.state.threads[key].owner());
                for entity in self.eval(key).value(value)?.entities() {
                    self.remove(entity, owner, author)?;
                }
            }
            Command::Record(measure, value) => {
                let value = self.eval(key).value(value)?;
                self.state.measures[*measure].extend(value.number());
                self.trace_measure(*measure, &value, self.author(key));
            }
            Command::Say { speaker, text } => self.say(key, speaker, text)?,
            Command::Tell { speaker, listener, news } => {
                self.tell(key, [speaker, listener], news)?
            }
        }
        self.count_step(span)
    }

    /// What a rule does because of an occurrence is not that occurrence's own doing, nor its parent's.
    fn doer(&mut self, key: ThreadKey) -> Author {
        let (author, log) = (self.author(key), &self.world.occurrences);
        match (author.cause, author.occurrence()) {
            (Cause::Occurrence(id), None) if log.lineage(id).any(|id| log[id].status.is_live()) => {
                Author::unseen(self.world.relays.pass_on(author.cause))
            }
            _ => author,
        }
    }

    pub(super) fn start(&mut self, key: ThreadKey, written: &ir::Request) -> Outcome {
        // Outside a scenario there is no event for a failed step to fail, so it is an error.
        if matches!(self.state.threads[key].source, Source::Outside(_)) {
            self.check_args(key, &written.call)?;
        }
        let Some(request) = self.request_for(key, &written.call)? else { return Ok(()) };
        let mut at = None;
        if let Some(time) = &written.at {
            let Value::Int(due) = self.eval(key).value(time)? else {
                return self.fail_for_none(key, time);
            };
            if due < self.world.now() {
                let message =
                    format!("this starts an event at {}, which has passed", write_duration(due));
                let help = format!(
                    "`at` counts from the start of the run; for a delay, write `at now + {}`",
                    self.program.sources.quote(time.span)
                );
                return Err(Diagnostic::error(Code::BAD_VALUE, time.span, message).with_help(help));
            }
            at = Some(due);
        }
        let priority =
            written.priority.as_ref().map(|priority| self.eval(key).value(priority)).transpose()?;
        let priority = priority.and_then(|priority| priority.number());
        self.request(Request {
            at,
            priority,
            is_booked: written.booked,
            or_similar: written.or_similar,
            ..request
        })
        .map(drop)
    }

    fn check_args(&mut self, key: ThreadKey, call: &ir::Call) -> Outcome {
        let mut frame = self.state.threads[key].frame.clone();
        let roles = self.program.events[call.event].roles.iter().zip(&call.args);
        for (role, arg) in roles.filter(|(role, _)| role.kind != ir::RoleKind::Optional) {
            if let Some(arg) = arg
                && self.reality(&mut frame).value(arg)?.is_none()
            {
                let message =
                    format!("this is `none`, and the role `{}` is not optional", role.name);
                return Err(Diagnostic::error(Code::BAD_VALUE, arg.span, message));
            }
        }
        Ok(())
    }
}
