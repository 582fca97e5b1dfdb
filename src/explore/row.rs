//! A trial as a line of JSON.

use serde_json::{Map, Value as Json, json};

use super::milestones::Milestone;
use super::trial::{Experiment, Trial};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Answers,
    /// Also what happened, and what was measured.
    Full,
}

impl Experiment<'_> {
    pub fn row(&self, trial: &Trial, detail: Detail) -> String {
        let mut fields = vec![("seed", trial.seed.into())];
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
        let measures = self.program.measures.iter().zip(&trial.measures);
        let recorded = measures.filter_map(|(measure, values)| {
            let [least, most] = values.extremes?;
            let figures = json!({
                "count": values.count, "mean": values.mean.value(),
                "min": least.value, "max": most.value,
            });
            Some((measure.name.clone(), figures))
        });
        recorded.collect()
    }
}
