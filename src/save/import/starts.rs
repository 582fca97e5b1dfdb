//! Follows the `start` lines of world blocks through an edit.

use rustc_hash::FxHashMap;

use super::{Importer, Migrated};
use crate::engine::kernel::keys::LiveKey;
use crate::engine::{Run, setup};
use crate::ir::{Expr, Program, Request, Time, expr_listing, write_duration};
use crate::save::sections::Site;
use crate::source::Span;
use crate::world::{Eval, Frame, Outcome, Randomness, StreamPositions, Value};

pub(super) struct Starts<'a> {
    old: &'a Program,
    new: &'a Program,
    /// Each new line, with the old one that asks for the same event and cast.
    lines: Vec<(&'a Request, Option<&'a Request>)>,
    gone: Vec<&'a Request>,
}

impl<'a> Starts<'a> {
    /// Lines that also agree in their times are paired first.
    pub fn pair(old: &'a Program, new: &'a Program) -> Starts<'a> {
        let mut lines: Vec<_> = new.setup.requests.iter().map(|request| (request, None)).collect();
        let mut gone: Vec<&Request> = old.setup.requests.iter().collect();
        for compares_times in [true, false] {
            let key = |program: &Program, Request { call, at, .. }: &Request| {
                let parts = call.args.iter().chain([at].into_iter().filter(|_| compares_times));
                let parts = parts.map(|part| part.as_ref().map(|it| expr_listing(program, it)));
                (program.events[call.event].name.clone(), parts.collect::<Vec<_>>())
            };
            let mut waiting = FxHashMap::<_, Vec<&Request>>::default();
            for request in gone.drain(..).rev() {
                waiting.entry(key(old, request)).or_default().push(request);
            }
            for (request, before) in lines.iter_mut().filter(|(_, before)| before.is_none()) {
                *before = waiting.get_mut(&key(new, request)).and_then(Vec::pop);
            }
            gone.extend(waiting.into_values().flatten());
            gone.sort_by_key(|request| request.call.span);
        }
        Starts { old, new, lines, gone }
    }

    /// Keeps each occurrence with its line, however that is laid out now.
    pub fn follow_sites(&self, saved: &[Site], sites: &mut [Span]) {
        let paired = self
            .lines
            .iter()
            .filter_map(|(now, before)| Some(((*before)?.call.span, now.call.span)));
        let moves: FxHashMap<_, _> = paired.map(|(from, to)| (numbers_of(from), to)).collect();
        for (&Site(file, start, end), site) in saved.iter().zip(sites) {
            *site = moves.get(&(file, start, end)).copied().unwrap_or(*site);
        }
    }

    /// Finds what to start, move and drop, and reports what is too late.
    pub fn review(
        &self,
        importer: &mut Importer<'a>,
        old_opening: Option<&Run>,
        opening: &Run,
    ) -> Migrated {
        let appointments = appointments(importer);
        let appointment =
            |request: &Request| appointments.get(&numbers_of(request.call.span)).copied();
        for &request in &self.gone {
            let why = "its `start` line is gone";
            importer.pending.doomed.extend(appointment(request).map(|key| (key, why)));
        }
        for &(request, before) in &self.lines {
            let due = due_time(self.new, opening, request)?;
            let Some(before) = before else {
                self.start(importer, request, due)?;
                continue;
            };
            let was_due = old_opening.and_then(|old| due_time(self.old, old, before).ok());
            let is_kept = match (&before.at, &request.at) {
                // A line's draws go by its text, which may only have been laid out anew.
                (Some(was), Some(is)) => importer.edit.keeps(was, is) || was_due == Some(due),
                _ => was_due.is_none_or(|it| it == due),
            };
            if !is_kept {
                self.reschedule(importer, request, due, appointment(before));
            }
            if self.terms(self.old, before) != self.terms(self.new, request) {
                let line = self.line(request);
                let note = format!("did not apply the new terms of {line}: it has been asked for");
                importer.report.notes.push(note);
            }
        }
        Ok(())
    }

    fn line(&self, request: &Request) -> String {
        format!("`start {}`", self.new.sources.quote(request.call.span))
    }

    fn terms(&self, program: &Program, request: &Request) -> (Option<String>, bool) {
        (request.priority.as_ref().map(|it| expr_listing(program, it)), request.or_similar)
    }

    /// A new line is carried out now, unless its time has passed.
    fn start(&self, importer: &mut Importer<'a>, request: &'a Request, due: Time) -> Outcome {
        let mut lacks_a_role = false;
        for arg in request.call.args.iter().flatten() {
            lacks_a_role |= importer.engine.reality(&mut Frame::new()).value(arg)?.is_none();
        }
        let why = if request.at.is_some() && due < importer.engine.world.now() {
            "its time has passed"
        } else if lacks_a_role {
            "it names something that is not there"
        } else {
            importer.pending.new_starts.push(request);
            return Ok(());
        };
        importer.report.losses.push(format!("dropped the new {}: {why}", self.line(request)));
        Ok(())
    }

    fn reschedule(
        &self,
        importer: &mut Importer,
        request: &Request,
        due: Time,
        key: Option<LiveKey>,
    ) {
        let (line, time) = (self.line(request), write_duration(due));
        importer.pending.moved_starts.extend(key.map(|key| (key, due, request.booked)));
        importer.report.notes.push(match key {
            None => format!("did not move {line} to {time}: it is no longer an appointment"),
            Some(_) if due < importer.engine.world.now() => {
                format!("moved {line} to now: its new time, {time}, has passed")
            }
            Some(_) => format!("moved {line} to {time}"),
        });
    }
}

fn numbers_of(span: Span) -> (u32, u32, u32) {
    (span.file.0, span.start, span.end)
}

/// The occurrences that are not due yet, by where the saved scenario asked for them.
fn appointments(importer: &Importer) -> FxHashMap<(u32, u32, u32), LiveKey> {
    let world = &importer.saved.world;
    let appointment = |occurrence: &crate::save::sections::Occurrence| {
        let key = importer.settled(occurrence.number).ok()??;
        let &Site(file, start, end) = world.sites.get(occurrence.site as usize)?;
        (!importer.engine.state.lives()[key].is_due).then_some(((file, start, end), key))
    };
    world.occurrences.iter().filter(|it| it.end.is_none()).filter_map(appointment).collect()
}

/// The time that a line has at the start of a run.
fn due_time(program: &Program, opening: &Run, request: &Request) -> Outcome<Time> {
    let value = |at: &Expr| {
        let (mut frame, mut positions) = (Frame::new(), StreamPositions::default());
        let stream = setup::statement_stream(opening.show(program), request.call.span);
        let mut eval = Eval::new(program, &opening.world, &mut frame);
        eval.randomness = Randomness::Drawn(&mut positions, stream);
        eval.value(at)
    };
    Ok(request.at.as_ref().map(value).transpose()?.as_ref().and_then(Value::int).unwrap_or(0))
}
