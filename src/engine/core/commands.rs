//! The steps that take no time.

use super::hooks::{Hooks, Job};
use super::requests::Request;
use super::{Core, variables};
use crate::engine::kernel::keys::ThreadKey;
use crate::engine::model::journal::{Heading, Note};
use crate::engine::model::measurements::{Label, Reading, SeriesId};
use crate::engine::model::reasons::Reason;
use crate::engine::model::thread::{Source, Thread};
use crate::ir;
use crate::ir::{Change, Command, Expr, MeasureId, Pattern, Population, Slot, Time};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{Author, Cause, Frame, OccurrenceId, Outcome, Stream, set_slot};

impl<S: Hooks> Core<'_, S> {
    /// Carries out a command. The thread may have ended by the time that this returns.
    #[inline]
    pub(super) fn command(&mut self, key: ThreadKey, command: &Command, span: Span) -> Outcome {
        match command {
            Command::Let(slot, value) => self.bind(key, *slot, value),
            Command::Set(changes) => self.set(key, changes),
            Command::Assign(assignments, changes) => {
                variables::assign(self, key, assignments, changes)
            }
            Command::Start(request) => self.start(key, request),
            Command::Cancel(pattern) => self.cancel(key, pattern, span),
            Command::Spawn(slot, population) => self.spawn_into(key, *slot, population),
            Command::Remove(value) => self.remove_all(key, value),
            Command::Record { measure, key: by, value } => {
                self.record(key, *measure, by.as_ref(), value)
            }
            Command::Say { speaker, text, listener } => {
                self.delegate(Job::Say(key, speaker, text, listener.as_deref()))
            }
            Command::Narrate(text) => super::narration::narrate(self, key, text),
            Command::Finish { words, score, player } => {
                self.delegate(Job::Finish(key, words, score.as_deref(), player.as_deref()))
            }
            Command::Tell { speaker, listener, news } => {
                self.delegate(Job::Tell(key, [speaker, listener], news))
            }
        }?;
        self.count_step(span)
    }

    #[inline(never)]
    fn bind(&mut self, key: ThreadKey, slot: Slot, value: &Expr) -> Outcome {
        let mut eval = self.eval(key);
        let value = eval.value(value)?;
        eval.set(slot, value);
        Ok(())
    }

    #[inline(never)]
    pub fn set(&mut self, key: ThreadKey, changes: &[Change]) -> Outcome {
        let mut updates = Vec::with_capacity(changes.len());
        self.eval(key).updates(changes, &mut updates)?;
        let author = self.doer(key);
        self.world.begin_changes();
        self.writer().apply(&mut updates, author)
    }

    #[inline(never)]
    pub(super) fn cancel(&mut self, key: ThreadKey, pattern: &Pattern, span: Span) -> Outcome {
        for id in self.eval(key).live_matches(pattern)? {
            if self.state.threads.contains_key(key) {
                self.trace().note_step(key, Heading::Step(span), Note::Happened);
            }
            self.fail(self.state.lives.key_of(id), Reason::Cancelled)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn spawn_into(&mut self, key: ThreadKey, slot: Slot, population: &Population) -> Outcome {
        let count = match &population.count {
            Some(count) => Some(self.eval(key).really(|eval| eval.value(count))?),
            None => None,
        };
        let author = self.author(key);
        self.world.begin_changes();
        let made = self.writer().make(population, count, author)?;
        if !self.state.defaults.is_bare(self.program, population) {
            let mut frame = std::mem::take(&mut self.state.threads[key].frame);
            // A new entity's starting attributes are not changes, so they are not traced.
            let records = self.records.take();
            let furnished = self.initialize(population, &made, &mut frame, author);
            (self.records, self.state.threads[key].frame) = (records, frame);
            furnished?;
        }
        for entity in made.entities() {
            self.trace().spawn(entity, author);
            self.writer().signal_extents(entity, author.cause);
            self.wake_waiters(entity);
        }
        set_slot(&mut self.state.threads[key].frame, slot, made);
        Ok(())
    }

    #[inline(never)]
    fn remove_all(&mut self, key: ThreadKey, value: &Expr) -> Outcome {
        let (author, owner) = (self.doer(key), self.state.threads[key].owner());
        let value = self.eval(key).value(value)?;
        value.entities().try_for_each(|entity| self.remove(entity, owner, author))
    }

    #[inline(never)]
    fn record(
        &mut self,
        key: ThreadKey,
        measure: MeasureId,
        by: Option<&Expr>,
        value: &Expr,
    ) -> Outcome {
        // Both are evaluated in the warm-up too, so that it changes no later draw.
        let by = by.map(|by| self.eval(key).value(by).map(|it| (it, by.ty))).transpose()?;
        let (value, ty) = (self.eval(key).value(value)?, value.ty);
        if self.world.now() < self.state.measurements.warmup() {
            return Ok(());
        }
        let label = by.map(|(by, ty)| Label::of(self.show(), &by, ty));
        let author = self.author(key);
        self.trace().measure(measure, label.as_ref(), &value, author);
        if let Some(reading) = Reading::of(self.show(), &value, ty) {
            let text_length = reading.text_length() + label.as_ref().map_or(0, |it| it.text.len());
            self.state.kernel.memory.grow_by_bytes(text_length as u64);
            self.state.measurements.record(SeriesId { measure, key: label }, reading);
        }
        Ok(())
    }

    /// The author of a thread's changes. What a rule does because of an occurrence must not count as the doing of that
    /// occurrence, or of its parent.
    fn doer(&mut self, key: ThreadKey) -> Author {
        let author = self.author(key);
        match (author.cause, author.occurrence()) {
            (Cause::Occurrence(id), None) => self.doer_after(id),
            _ => author,
        }
    }

    #[inline(never)]
    fn doer_after(&mut self, id: OccurrenceId) -> Author {
        let (cause, is_live) = (Cause::Occurrence(id), self.world.occurrences().is_in_progress(id));
        Author::unseen(if is_live { self.world.relay_cause(cause) } else { cause })
    }

    #[inline(never)]
    pub fn start(&mut self, key: ThreadKey, written: &ir::Request) -> Outcome {
        // Outside a scenario there is no event for a failed step to fail, so it is an error.
        if matches!(self.state.threads[key].source, Source::Outside(_)) {
            self.check_args(key, &written.call)?;
        }
        let call = &written.call;
        let mut request = Request::bare(call.event, self.state.threads[key].cause, call.span);
        (request.is_booked, request.or_similar) = (written.booked, written.or_similar);
        if !self.fill_in(key, call, &mut request)? {
            return Ok(());
        }
        if let Some(time) = &written.at {
            request.at = self.time_to_start(key, time)?;
            if request.at.is_none() {
                return self.fail_for_none(key, time);
            }
        }
        if let Some(priority) = &written.priority {
            request.priority = self.eval(key).value(priority)?.number();
        }
        self.request(&mut request).map(drop)
    }

    #[inline(never)]
    fn time_to_start(&mut self, key: ThreadKey, time: &Expr) -> Outcome<Option<Time>> {
        let due = self.eval(key).value(time)?.int();
        let Some(past) = due.filter(|due| *due < self.world.now()) else { return Ok(due) };
        let message =
            format!("this starts an event at {}, which has passed", self.show().time(past));
        let written = self.program.sources.quote(time.span);
        let help = if self.program.is_time_of_day(time) {
            format!(
                "`at` counts from the start of the run; for a time of day, write `at next({written})`"
            )
        } else {
            format!(
                "`at` counts from the start of the run; for a delay, write `at now + {written}`"
            )
        };
        Err(Diagnostic::error(Code::BAD_VALUE, time.span, message).with_help(help))
    }

    #[cold]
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

    /// Carries out a step from a test or a prompt, which may bind variables of the frame.
    pub fn command_from_outside(
        &mut self,
        command: &Command,
        span: Span,
        stream: Stream,
        frame: &mut Frame,
    ) -> Outcome {
        let thread = self.state.threads.insert(|| Thread {
            frame: frame.clone(),
            stream,
            ..Thread::new(Source::Outside(span), None)
        });
        self.enter_chain(0);
        self.command(thread, command, span)?;
        *frame = self.state.threads.remove(thread).map(|thread| thread.frame).unwrap_or_default();
        Ok(())
    }

    /// Carries out a world block's `start`.
    pub fn start_from_outside(&mut self, request: &ir::Request, stream: Stream) -> Outcome {
        let source = Source::Outside(request.call.span);
        let thread = self.state.threads.insert(|| Thread { stream, ..Thread::new(source, None) });
        self.start(thread, request)?;
        self.state.threads.remove(thread);
        Ok(())
    }
}
