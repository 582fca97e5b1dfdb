//! Builds the starting world, and keeps its doors.

use serde::{Deserialize, Serialize};

use super::Exec;
use super::core::threads::{Source, Thread};
use super::kernel::channels::Channels;
use super::kernel::subscriptions::Watcher;
use super::systems::rules::Trigger;
use crate::ir::{Barrier, ConditionId, Expr, ParamId, Request, SetupPart, Shape, TableId, Topic};
use crate::source::{Code, Diagnostic, Span};
use crate::space::WallId;
use crate::world::{Author, Cause, Eval, Frame, Outcome, Randomness, Stream, Value, Whereabouts};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Walls {
    pub doors: Vec<(WallId, ConditionId, Span)>,
    /// How often a door has opened or shut.
    pub changes: u64,
}

impl Walls {
    pub fn has_doors(&self) -> bool {
        !self.doors.is_empty()
    }
}

impl Exec<'_> {
    /// Makes the tables that depend on the program alone.
    pub(crate) fn prepare(&mut self) {
        let (program, stream) = (self.program, Stream::seeded(self.world.seed()));
        self.state.measures = program.measures.iter().map(|_| Vec::new()).collect();
        self.state.triggers = program
            .rules
            .iter()
            .map(|rule| Trigger::new(stream.named("rule").named(&rule.name)))
            .collect();
        self.state.parking = super::resources::parking::Parking::new(program);
        self.state.pools = super::resources::pools::Pools::new(program);
        self.state.nets.prepare(program);
        self.state.catalogue = crate::analysis::Catalogue::new(program);
    }

    pub(crate) fn set_up(&mut self, overrides: &[(ParamId, Expr)]) -> Outcome {
        let program = self.program;
        self.prepare();
        let records = self.records.take();
        let built = self.build_world(overrides);
        self.records = records;
        built?;
        self.world.end_setup();
        self.state.subscriptions.listen_for_rules(program, self.world);
        program.setup.requests.iter().try_for_each(|request| self.start_statement(request))?;
        self.start_rules()?;
        self.settle()
    }

    /// Carries out a world block's `start`.
    pub(crate) fn start_statement(&mut self, request: &Request) -> Outcome {
        let (stream, source) =
            (self.statement_stream(request.call.span), Source::Outside(request.call.span));
        let thread = self.state.threads.insert(Thread { stream, ..Thread::new(source, None) });
        self.start(thread, request)?;
        self.state.threads.remove(thread);
        Ok(())
    }

    pub(crate) fn build_world(&mut self, overrides: &[(ParamId, Expr)]) -> Outcome {
        let (program, setup) = (self.program, &self.program.setup);
        for &id in &setup.param_order {
            let given =
                overrides.iter().rev().find(|(param, _)| *param == id).map(|(_, value)| value);
            let value = self
                .reality(&mut Frame::new())
                .value(given.unwrap_or(&program.params[id].default))?;
            self.world.set_param(id, value);
        }
        for (id, population) in setup.named.entries() {
            let count =
                population.count.as_ref().map(|count| self.statement_value(count)).transpose()?;
            let made = self.make(population, count, Author::default())?;
            self.world.bind_name(program, id, made);
        }
        self.set_defaults()?;
        for part in &setup.order {
            match *part {
                SetupPart::Barrier(barrier) => self.build_barrier(&setup.barriers[barrier])?,
                SetupPart::Attributes(id) => {
                    self.initialize(
                        &setup.named[id],
                        &self.world.named()[id].clone(),
                        &mut Frame::new(),
                        Author::default(),
                    )?;
                }
            }
        }
        for changes in &setup.changes {
            let (mut frame, mut updates) = (Frame::new(), Vec::new());
            let stream = self
                .statement_stream(changes.first().map_or(Span::default(), |change| change.span));
            let mut eval = Eval::new(program, self.world, &mut frame);
            eval.randomness = Randomness::Drawn(&mut self.state.streams, stream);
            eval.updates(changes, &mut updates)?;
            self.land(&mut updates, Author::default())?;
        }
        // An obstacle whose shape reads an agent is built after that agent has been placed.
        for (id, population) in setup.named.entries().filter(|_| !setup.barriers.is_empty()) {
            for entity in self.world.named()[id].entities() {
                let spot = self.world.attribute(entity, TableId::POS, self.world.stamp());
                self.check_spot(entity, Whereabouts::of(spot), population.span)?;
            }
        }
        (0..self.state.walls.doors.len()).try_for_each(|door| self.watch_door(door))
    }

    /// A line of a world block has no name, so its stream is known by its text.
    pub(crate) fn statement_stream(&self, span: Span) -> Stream {
        Stream::seeded(self.world.seed()).named("world").named(&self.program.sources.quote(span))
    }

    pub(crate) fn statement_value(&mut self, expr: &Expr) -> Outcome<Value> {
        let (mut frame, stream) = (Frame::new(), self.statement_stream(expr.span));
        let mut eval = Eval::new(self.program, self.world, &mut frame);
        eval.randomness = Randomness::Drawn(&mut self.state.streams, stream);
        eval.value(expr)
    }

    fn build_barrier(&mut self, barrier: &Barrier) -> Outcome {
        let missing = |expr: &Expr| {
            Diagnostic::error(
                Code::BAD_VALUE,
                expr.span,
                "this is `none`, so nothing can be built on it",
            )
        };
        match &barrier.shape {
            Shape::Obstacle(area) => {
                let Value::Area(shape) = self.statement_value(area)? else {
                    return Err(missing(area));
                };
                self.world.add_obstacle(&shape, barrier.transparent);
            }
            Shape::Wall { corners, present } => {
                let points = corners.iter().map(|corner| {
                    self.statement_value(corner)?.point().ok_or_else(|| missing(corner))
                });
                let points = points.collect::<Outcome<Vec<_>>>()?;
                let wall = self.world.add_wall(&points, barrier.transparent);
                self.state
                    .walls
                    .doors
                    .extend(present.map(|condition| (wall, condition, barrier.span)));
            }
        }
        Ok(())
    }

    pub(crate) fn watch_door(&mut self, door: usize) -> Outcome {
        let mut channels = Channels::new();
        self.channels(
            &self.program.conditions[self.state.walls.doors[door].1].reads,
            &[],
            &mut channels,
        );
        self.watch(Watcher::Door(door as u32), channels);
        self.review_door(door)
    }

    pub(crate) fn review_door(&mut self, door: usize) -> Outcome {
        let (wall, condition, span) = self.state.walls.doors[door];
        let mut frame = Frame::new();
        let mut eval = self.reality(&mut frame).watching();
        let (is_present, wake) = (eval.test(&self.program.conditions[condition].expr)?, eval.wake);
        self.wake(Watcher::Door(door as u32), wake);
        if self.world.set_door(wall, is_present) {
            self.lengthen_chain("this wall", span)?;
            self.state.walls.changes += 1;
            self.trace_door(wall, is_present, span);
            self.signal(Topic::Walls, &[], Cause::Given);
        }
        Ok(())
    }
}
