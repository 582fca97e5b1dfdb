//! One run, boiled down to what is counted.

use serde_json::Value as Json;

use super::distribution::Distribution;
use super::milestones::Milestones;
use super::sweep::{Factor, Sweep};
use crate::engine::model::measurements::{Label, Series, SeriesId};
use crate::engine::{DEFAULT_LENGTH, Run, Settings};
use crate::ir::{Expr, ExprKind, Program, Time};
use crate::source::Diagnostic;
use crate::trace::TypedValue;
use crate::world::{Frame, Outcome, Value, World};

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
    pub(super) sweep: Sweep,
}

pub(super) struct Answer {
    pub text: String,
    pub json: Json,
    pub number: Option<f64>,
    /// Where it stands among the values of its type, if they have an order.
    pub order: i64,
}

/// What one series of one run holds.
pub(super) enum Measured {
    Numbers(Distribution),
    /// Each enum member or text with its count or, for a `measure`, its milliseconds.
    Categories(Vec<(Label, u64)>),
}

pub(crate) struct Trial {
    pub(super) combination: usize,
    /// The value of each swept param.
    pub(super) params: Vec<Json>,
    pub(super) seed: u64,
    pub(super) end: Time,
    /// Whether more was due when it stopped.
    pub(super) could_go_on: bool,
    pub(super) answers: Result<Vec<Answer>, Diagnostic>,
    /// For each milestone.
    pub(super) happened: Vec<bool>,
    pub(super) measures: Vec<(SeriesId, Measured)>,
}

impl<'a> Experiment<'a> {
    pub fn new(
        program: &'a Program,
        settings: Settings,
        length: Option<Time>,
        questions: Vec<Question>,
        sweep: Sweep,
    ) -> Experiment<'a> {
        let milestones = Milestones::of(program);
        Experiment { program, settings, length, questions, milestones, sweep }
    }

    /// There is no trial if it stops being wanted.
    pub(super) fn trial(
        &self,
        combination: usize,
        seed: u64,
        is_wanted: impl Fn() -> bool,
    ) -> Option<Trial> {
        let (program, limit) = (self.program, self.length.unwrap_or(DEFAULT_LENGTH));
        let mut happened = vec![false; self.milestones.all.len()];
        let mut settings = Settings { seed, ..self.settings.clone() };
        let swept = self.sweep.levels(combination);
        settings.params.extend(swept.map(|(factor, level)| (factor.param, level.expr.clone())));
        let mut run = Run::new(program, settings);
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
        let params = self.sweep.factors.iter().map(|it| self.param(&mut run, it)).collect();
        let measures = run.series().into_iter().map(|(id, series)| {
            let measured = match series {
                Series::Recorded(values) => Measured::Numbers(Distribution::of(values, seed)),
                Series::Held(values) => Measured::Numbers(Distribution::over_time(&values, seed)),
                Series::Categories(counts) => Measured::Categories(counts),
            };
            (id, measured)
        });
        let (end, measures) = (run.now(), measures.collect());
        Some(Trial { combination, params, seed, end, could_go_on, answers, happened, measures })
    }

    /// It is `null` if the run met an error before the param had its value.
    fn param(&self, run: &mut Run, factor: &Factor) -> Json {
        let param = &self.program.params[factor.param];
        let expr = Expr { kind: ExprKind::Param(factor.param), ty: param.ty, span: param.span };
        self.answer(run, &expr).map_or(Json::Null, |answer| answer.json)
    }

    fn answer(&self, run: &mut Run, question: &Expr) -> Outcome<Answer> {
        let value = run.draw(self.program, question, &mut Frame::new(), None)?;
        let show = run.show(self.program);
        let text = show.answer(&value, question.ty);
        let json = serde_json::json!(TypedValue { show, value: &value, ty: question.ty });
        let order = if let Value::Int(position) = value { position } else { 0 };
        Ok(Answer { text, number: json.as_f64(), json, order })
    }
}
