//! A trial as a line of JSON.

use serde_json::{Map, Value as Json, json};

use super::milestones::Milestone;
use super::trial::{Experiment, Measured, Trial};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Answers,
    /// Also what happened, and what was measured.
    Full,
}

impl Experiment<'_> {
    pub fn row(&self, trial: &Trial, detail: Detail) -> String {
        let mut fields = Vec::new();
        if !self.sweep.is_empty() {
            let names = self.sweep.factors.iter().map(|factor| factor.name.clone());
            fields.push(("params", Json::Object(names.zip(trial.params.clone()).collect())));
        }
        fields.push(("seed", trial.seed.into()));
        match &trial.answers {
            Ok(answers) => {
                fields.push(("answers", answers.iter().map(|it| it.json.clone()).collect()))
            }
            Err(error) => {
                let sources = &self.program.sources;
                let (file, (line, column)) =
                    (&sources.file(error.span.file).name, sources.locate(error.span));
                let error = json!({
                    "t": trial.end, "code": error.code.to_string(), "message": error.message,
                    "file": file, "line": line, "column": column,
                });
                fields.extend([("answers", Json::Null), ("error", error)]);
            }
        }
        if trial.answers.is_ok() && trial.could_go_on && self.length.is_none() {
            fields.push(("cut_off", true.into()));
        }
        if detail == Detail::Full {
            fields.push(("t", trial.end.into()));
            fields.extend(self.milestones_of(trial));
            fields.push(("measures", self.measures_of(trial).into()));
        }
        let fields: Vec<String> =
            fields.iter().map(|(name, value): &(_, Json)| format!("\"{name}\": {value}")).collect();
        format!("{{{}}}", fields.join(", "))
    }

    fn milestones_of(&self, trial: &Trial) -> [(&'static str, Json); 6] {
        let mut lists =
            ["begun", "done", "failed", "reached", "breached", "chosen"].map(|it| (it, Vec::new()));
        let all = self.milestones.all.iter().zip(&trial.happened);
        for (milestone, _) in all.filter(|(_, has_happened)| **has_happened) {
            let list = match milestone {
                Milestone::Begins(_) => 0,
                Milestone::IsDone(_) => 1,
                Milestone::Fails(_) => 2,
                Milestone::Reaches(..) => 3,
                Milestone::IsBreached(_) => 4,
                Milestone::IsChosen(_) => 5,
            };
            lists[list].1.push(milestone.name(self.program));
        }
        lists.map(|(name, list)| (name, list.into()))
    }

    fn measures_of(&self, trial: &Trial) -> Map<String, Json> {
        let measures = trial.measures.iter().filter_map(|(id, measured)| {
            let is_timed = self.program.measures[id.measure].watched.is_some();
            Some((id.name(self.program), figures(measured, is_timed)?))
        });
        measures.collect()
    }
}

fn figures(measured: &Measured, is_timed: bool) -> Option<Json> {
    let (extent, parts) = if is_timed { ("over", "shares") } else { ("count", "counts") };
    Some(match measured {
        Measured::Numbers(values) => {
            let ([least, most], mean) = (values.extremes?, values.mean.value());
            json!({ extent: values.count, "mean": mean, "min": least.value, "max": most.value })
        }
        Measured::Categories(counts) => {
            let total: u64 = counts.iter().map(|(_, count)| count).sum();
            let figure = |count: u64| {
                if is_timed { json!(count as f64 / total as f64) } else { json!(count) }
            };
            let each: Map<_, _> =
                counts.iter().map(|it| (it.0.text.clone(), figure(it.1))).collect();
            json!({ extent: total, parts: each })
        }
    })
}
