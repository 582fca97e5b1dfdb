//! The totals in words and figures, for the text and the page to lay out.

use super::charts::Charts;
use super::intervals::of_share;
use super::milestones::{BEGINS, IS_DONE, Milestone};
use super::spread::{Spread, Weighting, of_series, spread};
use super::tally::{Answers, Fault, Frequency, MOST_KEYED_SERIES, Tally};
use super::trial::{Experiment, Question};
use super::wording::percent;
use crate::engine::model::measurements::{Label, SeriesId};
use crate::ir::{EventId, EventKind, Program, Type, write_duration};
use crate::source::{Colour, FileId, counted, listed, render};
use crate::trace::printable;

/// A question with more different answers shows the commonest or, if they are numbers, their spread.
const MOST_ANSWERS_SHOWN: usize = 12;

/// What the runs were given, with each word as a shell takes it.
pub(crate) struct Invocation {
    pub file: String,
    pub options: Vec<String>,
    /// Writes any other word that way.
    pub quoted: fn(&str) -> String,
}

pub(crate) struct Report {
    pub(super) title: String,
    pub(super) summary: Vec<String>,
    /// The command that plays the first seed again.
    pub(super) command: String,
    /// A sweep has these, and no tables or spreads.
    pub(super) charts: Charts,
    pub(super) tables: Vec<Table>,
    pub(super) spreads: Vec<Spread>,
    /// What did not happen, and the names of all that it goes for.
    pub(super) never: Vec<(String, Vec<String>)>,
    pub(super) never_note: String,
    pub(super) faults: Vec<FaultReport>,
}

pub(super) struct FaultReport {
    pub seeds: String,
    pub message: String,
    /// It plays the first of the seeds again.
    pub command: String,
}

pub(super) struct Table {
    pub heading: String,
    pub rows: Vec<Share>,
}

/// How often something happened.
pub(super) struct Share {
    pub label: String,
    pub frequency: Frequency,
    pub share: f64,
    pub interval: (f64, f64),
}

impl Share {
    fn new(label: String, frequency: Frequency, runs: u64) -> Share {
        let (share, interval) =
            (frequency.runs as f64 / runs as f64, of_share(frequency.runs, runs));
        Share { label, frequency, share, interval }
    }

    pub const COLUMNS: [&'static str; 5] = ["share", "95% interval", "runs", "seed", "not in seed"];

    pub fn cells(&self) -> [String; 5] {
        let seed = |seed: Option<u64>| seed.map_or(String::new(), |seed| seed.to_string());
        [
            percent(self.share),
            format!("{} to {}", percent(self.interval.0), percent(self.interval.1)),
            self.frequency.runs.to_string(),
            seed(self.frequency.first_with),
            seed(self.frequency.first_without),
        ]
    }
}

impl Invocation {
    /// `settings` are those of a combination of the sweep.
    fn command(&self, seed: u64, settings: &[String]) -> String {
        let swept = settings.iter().map(|setting| format!(" --set {}", (self.quoted)(setting)));
        let options = swept.chain(self.options.iter().map(|option| format!(" {option}")));
        printable(
            &format!("evt run {} --seed {seed}{}", self.file, String::from_iter(options)),
            " ",
        )
    }
}

impl Report {
    pub fn new(
        experiment: &Experiment,
        invocation: &Invocation,
        tally: &Tally,
        colour: Colour,
    ) -> Report {
        let program = experiment.program;
        let mut report = Report {
            title: printable(
                program.title().as_ref().unwrap_or(&program.sources.file(FileId(0)).name),
                " ",
            ),
            summary: summary(experiment, invocation, tally),
            command: invocation
                .command(tally.seeds.unwrap_or_default().0, &experiment.sweep.settings(0)),
            charts: Charts::default(),
            tables: Vec::new(),
            spreads: Vec::new(),
            never: Vec::new(),
            never_note: format!(
                "each may still happen in up to {} of runs",
                percent(of_share(0, tally.runs).1)
            ),
            faults: tally
                .faults
                .values()
                .map(|it| fault(it, experiment, invocation, colour))
                .collect(),
        };
        if !experiment.sweep.is_empty() {
            return Report { charts: Charts::new(experiment, &tally.comparison), ..report };
        }
        let answered = tally.runs - tally.errors();
        for (question, answers) in experiment.questions.iter().zip(&tally.answers) {
            report.add_answers(program, question, answers, answered);
        }
        report.add_milestones(experiment, tally);
        report.add_measures(program, tally);
        if experiment.length.is_none() && tally.could_go_on < answered {
            report.spreads.extend(spread(
                "the length of a run",
                &tally.lengths,
                Type::Duration,
                Weighting::Count,
            ));
        }
        report.tables.retain(|table| !table.rows.is_empty());
        report
    }

    fn add_measures(&mut self, program: &Program, tally: &Tally) {
        for (id, totals) in &tally.measures {
            self.spreads.extend(of_series(
                &id.name(program),
                &program.measures[id.measure],
                totals,
            ));
        }
        // What has been left out may well have happened.
        if tally.has_left_series_out {
            let words = format!(
                "Only the first {MOST_KEYED_SERIES} series are shown; `--format csv` has all."
            );
            return self.summary.push(words);
        }
        let foreseen = SeriesId::foreseen(program);
        for (id, measure) in program.measures.entries() {
            let verb = if measure.watched.is_some() { "measured" } else { "recorded" };
            if !tally.measures.keys().any(|series| series.measure == id) {
                self.add_never(verb, measure.name.clone());
                continue;
            }
            for series in foreseen.iter().filter(|series| series.measure == id) {
                let name = series.name(program);
                let Some(totals) = tally.measures.get(series) else {
                    self.add_never(verb, name);
                    continue;
                };
                let is_complete = matches!(measure.ty, Type::Enum(_)) && totals.others == 0;
                for member in Label::all_of(program, measure.ty) {
                    if is_complete && !totals.categories.contains_key(&member) {
                        self.add_never(&format!("the value of {name}"), member.text);
                    }
                }
            }
        }
    }

    fn add_never(&mut self, what: &str, name: String) {
        match self.never.iter_mut().find(|(known, _)| known == what) {
            Some((_, names)) => names.push(name),
            None => self.never.push((what.to_owned(), vec![name])),
        }
    }

    fn add_answers(
        &mut self,
        program: &Program,
        question: &Question,
        answers: &Answers,
        runs: u64,
    ) {
        let (heading, ty) = (printable(&question.text, " "), question.expr.ty);
        let mut each: Vec<_> = answers.each.iter().collect();
        let mut others = answers.others;
        if answers.numbers.count > 0 && each.len() > 1 {
            self.spreads.extend(spread(&heading, &answers.numbers, ty, Weighting::Count));
        }
        if each.len() > MOST_ANSWERS_SHOWN && answers.numbers.count > 0 {
            each.retain(|(_, (_, number))| number.is_none());
            others = Frequency::default();
        }
        // Numbers go by size, and the rest by how often they came up.
        let order = |(frequency, number): &(Frequency, Option<f64>)| {
            (number.is_none(), number.unwrap_or(-(frequency.runs as f64)))
        };
        each.sort_by(|a, b| {
            order(a.1).partial_cmp(&order(b.1)).unwrap_or(std::cmp::Ordering::Equal)
        });
        for (_, (rare, _)) in each.split_off(each.len().min(MOST_ANSWERS_SHOWN)) {
            others.runs += rare.runs;
            others.first_with = others.first_with.into_iter().chain(rare.first_with).min();
        }
        let shown = each.iter().map(|(text, (frequency, _))| (printable(text, " "), *frequency));
        let shown = shown.chain((others.runs > 0).then(|| ("(any other)".to_owned(), others)));
        let rows = shown.map(|(label, frequency)| Share::new(label, frequency, runs)).collect();
        let possible = match ty {
            _ if runs == 0 || answers.others.runs > 0 => Vec::new(),
            Type::Bool => vec!["true".to_owned(), "false".to_owned()],
            Type::Enum(id) => program.enums[id].members.clone(),
            _ => Vec::new(),
        };
        for answer in possible.into_iter().filter(|it| !answers.each.contains_key(it)) {
            self.add_never(&format!("the answer to {heading}"), answer);
        }
        self.tables.push(Table { heading, rows });
    }

    fn add_milestones(&mut self, experiment: &Experiment, tally: &Tally) {
        let (program, milestones) = (experiment.program, &experiment.milestones);
        let runs_of = |event, offset| tally.milestones[milestones.position(event, offset)].runs;
        let is_always_done = |event| runs_of(event, BEGINS) == runs_of(event, IS_DONE);
        let [mut events, mut stories, mut states, mut choices, mut breaches] =
            ["Events", "Stories found", "States of nets", "Players' choices", "Breaches"]
                .map(|heading| Table { heading: heading.to_owned(), rows: Vec::new() });
        for (&milestone, &frequency) in milestones.all.iter().zip(&tally.milestones) {
            // What goes without saying is left out, such as a net's `start` and `end`.
            let (table, verb, absence) = match milestone {
                Milestone::Begins(id) if frequency.runs == 0 && is_from_library(program, id) => {
                    continue;
                }
                Milestone::Begins(id) if program.events[id].kind == EventKind::Kind => continue,
                Milestone::Begins(id) if program.events[id].kind == EventKind::Sift => {
                    (&mut stories, "", Some("found"))
                }
                Milestone::Begins(id) if is_always_done(id) => {
                    (&mut events, " begins, and is done", Some("begun"))
                }
                Milestone::Begins(_) => (&mut events, " begins", None),
                Milestone::IsDone(id) if is_always_done(id) => continue,
                Milestone::IsDone(_) => (&mut events, " is done", Some("done, though begun")),
                Milestone::Fails(_) => (&mut events, " fails", None),
                Milestone::Reaches(id, state) if state < 2 || runs_of(id, BEGINS) == 0 => continue,
                Milestone::Reaches(..) => (&mut states, "", Some("reached")),
                Milestone::IsChosen(_) => (&mut choices, "", Some("chosen")),
                Milestone::IsBreached(id) => {
                    let norm = &program.norms[id];
                    let can_be = norm.duty.is_some() || norm.rulings.iter().any(|it| !it.permits);
                    (&mut breaches, "", can_be.then_some("breached"))
                }
            };
            let name = milestone.name(program);
            if frequency.runs > 0 {
                table.rows.push(Share::new(name + verb, frequency, tally.runs));
            } else if let Some(absence) = absence {
                self.add_never(absence, name);
            }
        }
        self.tables.extend([stories, events, states, choices, breaches]);
    }
}

fn is_from_library(program: &Program, event: EventId) -> bool {
    program.sources.file(program.events[event].span.file).name.starts_with("<std.")
}

fn runs(count: u64) -> String {
    counted(count, "run")
}

fn summary(experiment: &Experiment, invocation: &Invocation, tally: &Tally) -> Vec<String> {
    let ((first, last), errors) = (tally.seeds.unwrap_or_default(), tally.errors());
    let length = experiment.length.map(|length| format!(" of {}", write_duration(length)));
    let mut lines = vec![format!(
        "{}{}, with seeds {first}..{last}.",
        runs(tally.runs),
        length.unwrap_or_default()
    )];
    if !experiment.sweep.is_empty() {
        let count = counted(tally.comparison.answered.len(), "combination");
        let names: Vec<_> = experiment.sweep.factors.iter().map(|it| it.name.clone()).collect();
        lines.push(format!(
            "The sweep has {count} of {}. A difference is from the first, seed by seed.",
            listed(&names, "and")
        ));
    }
    if !invocation.options.is_empty() {
        lines.push(printable(&format!("Options: {}", invocation.options.join(" ")), " "));
    }
    if experiment.length.is_none() && tally.could_go_on > 0 {
        let count = tally.could_go_on;
        lines.push(format!(
            "{count} stopped after one simulated hour; `--for` sets another length."
        ));
    }
    lines.extend((errors > 0).then(|| format!("{errors} ended in an error.")));
    lines
}

fn fault(
    fault: &Fault,
    experiment: &Experiment,
    invocation: &Invocation,
    colour: Colour,
) -> FaultReport {
    let seeds: Vec<String> = fault.seeds.iter().map(u64::to_string).collect();
    let noun = match fault.runs {
        1 => "seed",
        all if all == seeds.len() as u64 => "seeds",
        _ => "first seeds",
    };
    let (first, settings) = (
        fault.seeds.first().copied().unwrap_or_default(),
        experiment.sweep.settings(fault.combination),
    );
    let seeds = if settings.is_empty() {
        format!("with the {noun} {}", seeds.join(", "))
    } else {
        printable(&format!("first with {} and the seed {first}", settings.join(", ")), " ")
    };
    FaultReport {
        seeds: format!("{}, {seeds}", runs(fault.runs)),
        message: render(&fault.error, &experiment.program.sources, colour),
        command: invocation.command(first, &settings),
    }
}
