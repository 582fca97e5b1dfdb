//! One run, boiled down to what is counted.

use serde_json::Value as Json;

use super::distribution::Distribution;
use super::milestones::Milestones;
use crate::engine::{DEFAULT_LENGTH, Run, Settings};
use crate::ir::{Expr, Program, Time};
use crate::source::Diagnostic;
use crate::trace::TypedValue;
use crate::world::{Frame, Outcome, World};

pub(crate) struct Question {
    pub text: String,
    pub expr: Expr,
}

/// All that the runs have in common.
pub(crate) struct Experiment<'a> {
    pub(super) program: &'a Program,
    settings: Settings,
    /// With none, a run goes on until nothing more can happen, or for the default length.
    pub(super) length: Option<Time>,
    pub(super) questions: Vec<Question>,
    pub(super) milestones: Milestones,
}

pub(super) struct Answer {
    pub text: String,
    pub json: Json,
    pub number: Option<f64>,
}

pub(crate) struct Trial {
    pub(super) seed: u64,
    pub(super) end: Time,
    /// Whether more was due when it stopped.
    pub(super) could_go_on: bool,
    pub(super) answers: Result<Vec<Answer>, Diagnostic>,
    /// For each milestone.
    pub(super) happened: Vec<bool>,
    pub(super) measures: Vec<Distribution>,
}

impl<'a> Experiment<'a> {
    pub fn new(
        program: &'a Program,
        settings: Settings,
        length: Option<Time>,
        questions: Vec<Question>,
    ) -> Experiment<'a> {
        Experiment { program, settings, length, questions, milestones: Milestones::of(program) }
    }

    /// There is no trial if it stops being wanted.
    pub(super) fn trial(&self, seed: u64, is_wanted: impl Fn() -> bool) -> Option<Trial> {
        let (program, limit) = (self.program, self.length.unwrap_or(DEFAULT_LENGTH));
        let mut happened = vec![false; self.milestones.all.len()];
        let mut run = Run::new(program, Settings { seed, ..self.settings.clone() });
        let played = run.begin(program).and_then(|()| {
            let mut look = |world: &World| {
                if world.is_sweep_due() {
                    self.milestones.mark(world, &mut happened);
                }
                is_wanted()
            };
            look(&run.world);
            run.play(program, limit, |world, _| look(world))
        });
        if !is_wanted() {
            return None;
        }
        let could_go_on = run.next_time().is_some();
        let answers = played.and_then(|()| {
            if could_go_on || self.length.is_some() {
                run.step(program, limit)?;
            }
            self.questions.iter().map(|question| self.answer(&mut run, &question.expr)).collect()
        });
        self.milestones.mark(&run.world, &mut happened);
        self.milestones.mark_choices(&run, &mut happened);
        let measures =
            program.measures.ids().map(|id| Distribution::of(run.measurements(id), seed));
        let measures = measures.collect();
        Some(Trial { seed, end: run.now(), could_go_on, answers, happened, measures })
    }

    fn answer(&self, run: &mut Run, question: &Expr) -> Outcome<Answer> {
        let value = run.draw(self.program, question, &mut Frame::new(), None)?;
        let show = run.show(self.program);
        let text = show.answer(&value, question.ty);
        let json = serde_json::json!(TypedValue { show, value: &value, ty: question.ty });
        Ok(Answer { text, number: json.as_f64(), json })
    }
}
