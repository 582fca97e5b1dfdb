//! A run, as the commands, the tests and the REPL see it.

use serde::{Deserialize, Serialize};

use super::core::threads::{Source, Thread};
use super::memory::DEFAULT_MEGABYTES;
use super::{Exec, State};
use crate::base::stack::with_room;
use crate::ir::{Command, END_OF_TIME, Expr, MeasureId, ParamId, Program, Time, write_duration};
use crate::source::Span;
use crate::trace::Record;
use crate::world::{Eval, Frame, Outcome, Randomness, Show, Stream, Value, World};

/// How long a run goes on at most, unless it is told.
pub(crate) const DEFAULT_LENGTH: Time = 3_600_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub seed: u64,
    pub params: Vec<(ParamId, Expr)>,
    /// The same, each as `name=value`, for a save.
    pub param_texts: Vec<String>,
    pub is_traced: bool,
    /// Whether players' choices wait for an answer.
    pub is_attended: bool,
    /// How long history is kept. With none, it all is.
    pub horizon: Option<Time>,
    /// What is past the horizon stays in memory, for an owner that reads the whole run afterwards.
    pub keeps_all: bool,
    /// The most memory that the run may take. With none, there is a default.
    pub megabytes: Option<u32>,
}

/// After an error a run stands as it was at that point, and can only be read.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Run {
    pub world: World,
    pub(crate) state: State,
    pub settings: Settings,
    /// What has happened since its owner last emptied this.
    #[serde(skip)]
    pub records: Vec<Record>,
}

impl Run {
    pub fn new(program: &Program, settings: Settings) -> Run {
        let mut world = World::new(program, settings.seed, settings.horizon);
        if settings.keeps_all {
            world.never_sweep();
        }
        Run { world, state: State::default(), settings, records: Vec::new() }
    }

    /// Builds the starting world, and settles it at time 0.
    pub fn begin(&mut self, program: &Program) -> Outcome {
        let params = std::mem::take(&mut self.settings.params);
        self.state.players.is_attended = self.settings.is_attended;
        self.exec(program, |exec| exec.set_up(&params))
    }

    pub fn now(&self) -> Time {
        self.world.now()
    }

    pub fn show<'a>(&'a self, program: &'a Program) -> Show<'a> {
        Show { program, world: &self.world }
    }

    /// When something is next due, if anything is.
    pub fn next_time(&mut self) -> Option<Time> {
        self.state.next_time(&mut self.world)
    }

    /// Plays out the next instant at which something is due, or moves to `limit` if none comes by then.
    pub fn step(&mut self, program: &Program, limit: Time) -> Outcome {
        let time = self.next_time().map_or(limit, |next| next.min(limit)).min(END_OF_TIME);
        self.exec(program, |exec| exec.advance_to(time))
    }

    /// Runs on for as long as something is due by `limit`, and `goes_on` agrees after each instant.
    pub fn play(
        &mut self,
        program: &Program,
        limit: Time,
        mut goes_on: impl FnMut(&World, &mut Vec<Record>) -> bool,
    ) -> Outcome {
        self.exec(program, |exec| {
            while let Some(time) = exec.state.next_time(exec.world).filter(|time| *time <= limit) {
                exec.advance_to(time)?;
                if !goes_on(exec.world, exec.records.as_deref_mut().unwrap_or(&mut Vec::new())) {
                    break;
                }
            }
            Ok(())
        })
    }

    /// Carries out a step from outside the scenario, and settles.
    pub fn command(
        &mut self,
        program: &Program,
        command: &Command,
        span: Span,
        frame: &mut Frame,
    ) -> Outcome {
        let stream = self.outside_stream();
        self.exec(program, |exec| {
            let thread =
                Thread { frame: frame.clone(), stream, ..Thread::new(Source::Outside(span), None) };
            let thread = exec.state.threads.insert(thread);
            exec.state.limits.enter(0);
            exec.command(thread, command, span)?;
            *frame =
                exec.state.threads.remove(thread).map(|thread| thread.frame).unwrap_or_default();
            exec.settle()
        })
    }

    /// An evaluator of reality, which draws nothing.
    pub fn eval<'a>(&'a mut self, program: &'a Program, frame: &'a mut Frame) -> Eval<'a> {
        self.index_history(program);
        Eval::new(program, &self.world, frame)
    }

    /// A condition's value, and the next time at which that may change with nothing due.
    pub fn watch(
        &mut self,
        program: &Program,
        condition: &Expr,
        frame: &Frame,
    ) -> Outcome<(bool, Time)> {
        let (mut frame, next) = (frame.clone(), self.now() + 1);
        let mut eval = self.eval(program, &mut frame).watching();
        Ok((eval.test(condition)?, eval.wake.unwrap_or(Time::MAX).max(next)))
    }

    /// A value for a test or a prompt. Its draws come from a stream that the scenario does not use.
    pub fn draw(
        &mut self,
        program: &Program,
        expr: &Expr,
        frame: &mut Frame,
        believer: Option<crate::world::EntityId>,
    ) -> Outcome<Value> {
        self.index_history(program);
        // Steps from outside have a stream of their own, so that they can be played again without the questions.
        let stream = self.outside_stream().named("questions");
        let mut eval = Eval::new(program, &self.world, frame).believed_by(believer);
        eval.randomness = Randomness::Drawn(&mut self.state.streams, stream);
        with_room(program.depth, || eval.value(expr))
    }

    pub fn measurements(&self, measure: MeasureId) -> &[f64] {
        self.state.measures.get(measure.0 as usize).map_or(&[], Vec::as_slice)
    }

    fn outside_stream(&self) -> Stream {
        Stream::seeded(self.world.seed()).named("outside the scenario")
    }

    /// A question may have been compiled since the run began.
    pub(crate) fn index_history(&mut self, program: &Program) {
        program.asked_events.iter().for_each(|&event| self.world.index_event(event));
    }

    /// A save does not hold the limit, and whoever opens one may change it.
    pub(crate) fn limit_memory(&mut self) {
        self.state.memory.megabytes = self.settings.megabytes.unwrap_or(DEFAULT_MEGABYTES);
    }

    pub(crate) fn exec(
        &mut self,
        program: &Program,
        work: impl FnOnce(&mut Exec) -> Outcome,
    ) -> Outcome {
        self.index_history(program);
        self.limit_memory();
        let records = Some(&mut self.records).filter(|_| self.settings.is_traced);
        let mut exec = Exec { program, world: &mut self.world, state: &mut self.state, records };
        with_room(program.depth, || work(&mut exec)).map_err(|error| {
            error.with_note(format!(
                "the run stopped at {}, with seed {}",
                write_duration(self.now()),
                self.world.seed()
            ))
        })
    }
}

impl Exec<'_> {
    fn advance_to(&mut self, time: Time) -> Outcome {
        if time > self.world.now() {
            // The sweep comes first, so that it forgets nothing that the run's owner has not yet seen.
            self.sweep();
            self.world.advance_to(time);
            self.state.limits.reset();
            self.check_memory(Span::default())?;
        }
        self.settle()
    }
}
