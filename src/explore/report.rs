//! The totals in words and figures, for the text and the page to lay out.

use super::distribution::Distribution;
use super::intervals::of_share;
use super::milestones::{BEGINS, IS_DONE, Milestone};
use super::tally::{Answers, Fault, Frequency, Tally};
use super::trial::{Experiment, Question};
use crate::ir::{EventId, Program, Type, write_duration, write_number};
use crate::source::{Colour, FileId, counted, render};
use crate::trace::printable;

/// A question with more different answers shows the commonest or, if they are numbers, their spread.
const MOST_ANSWERS_SHOWN: usize = 12;
const BINS: usize = 24;

/// What the runs were given, with each word as a shell takes it.
pub(crate) struct Invocation {
    pub file: String,
    pub options: Vec<String>,
}

pub(crate) struct Report {
    pub(super) title: String,
    pub(super) summary: Vec<String>,
    /// The command that plays the first seed again.
    pub(super) command: String,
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

pub(super) struct Spread {
    pub heading: String,
    /// How many values there were, and their mean.
    pub words: String,
    pub figures: Vec<(&'static str, String)>,
    /// Each bin's range and count. With one value there are none.
    pub bins: Vec<(String, u64)>,
    pub ends: [String; 2],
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
    fn command(&self, seed: u64) -> String {
        let options = self.options.iter().map(|option| format!(" {option}"));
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
            title: printable(&program.sources.file(FileId(0)).name, " "),
            summary: summary(experiment, invocation, tally),
            command: invocation.command(tally.seeds.unwrap_or_default().0),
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
                .map(|it| fault(it, program, invocation, colour))
                .collect(),
        };
        let answered = tally.runs - tally.errors();
        for (question, answers) in experiment.questions.iter().zip(&tally.answers) {
            report.add_answers(program, question, answers, answered);
        }
        report.add_milestones(experiment, tally);
        for (measure, values) in program.measures.iter().zip(&tally.measures) {
            report.spreads.extend(spread(&measure.name, values, measure.ty));
            if values.count == 0 {
                report.add_never("recorded", measure.name.clone());
            }
        }
        if experiment.length.is_none() && tally.could_go_on < answered {
            report.spreads.extend(spread("the length of a run", &tally.lengths, Type::Duration));
        }
        report.tables.retain(|table| !table.rows.is_empty());
        report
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
            self.spreads.extend(spread(&heading, &answers.numbers, ty));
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
        let [mut events, mut states, mut choices, mut breaches] =
            ["Events", "States of nets", "Players' choices", "Breaches"]
                .map(|heading| Table { heading: heading.to_owned(), rows: Vec::new() });
        for (&milestone, &frequency) in milestones.all.iter().zip(&tally.milestones) {
            // What goes without saying is left out, such as a net's `start` and `end`.
            let (table, verb, absence) = match milestone {
                Milestone::Begins(id) if frequency.runs == 0 && is_from_library(program, id) => {
                    continue;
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
        self.tables.extend([events, states, choices, breaches]);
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

fn fault(fault: &Fault, program: &Program, invocation: &Invocation, colour: Colour) -> FaultReport {
    let seeds: Vec<String> = fault.seeds.iter().map(u64::to_string).collect();
    let noun = match fault.runs {
        1 => "seed",
        all if all == seeds.len() as u64 => "seeds",
        _ => "first seeds",
    };
    FaultReport {
        seeds: format!("{}, with the {noun} {}", runs(fault.runs), seeds.join(", ")),
        message: render(&fault.error, &program.sources, colour),
        command: invocation.command(fault.seeds.first().copied().unwrap_or_default()),
    }
}

fn spread(heading: &str, values: &Distribution, ty: Type) -> Option<Spread> {
    let [least, most] = values.extremes?;
    let (mean, margin) = (values.mean.value().clamp(least.value, most.value), values.mean.margin());
    let mean_figure =
        |mean: f64| if ty == Type::Bool { percent(mean.clamp(0.0, 1.0)) } else { figure(mean, ty) };
    let interval = margin.filter(|_| least.value < most.value).map_or(String::new(), |margin| {
        format!(" (95% interval {} to {})", mean_figure(mean - margin), mean_figure(mean + margin))
    });
    let (count, noun) = (values.count, if ty == Type::Bool { "true in" } else { "mean" });
    let words = format!("count {count}, {noun} {}{interval}", mean_figure(mean));
    let ends = [least, most].map(|end| figure(end.value, ty));
    let with_seed = |end: usize| format!("{} (seed {})", ends[end], [least, most][end].seed);
    let figures = match ty {
        _ if least.value == most.value => vec![("always", ends[0].clone())],
        Type::Bool => vec![
            ("false", format!("in seed {}", least.seed)),
            ("true", format!("in seed {}", most.seed)),
        ],
        _ => vec![
            ("min", with_seed(0)),
            ("p5", figure(values.percentile(5), ty)),
            ("median", figure(values.median(), ty)),
            ("p95", figure(values.percentile(95), ty)),
            ("max", with_seed(1)),
        ],
    };
    let bins = bins(values, [least.value, most.value], ty);
    Some(Spread { heading: heading.to_owned(), words, figures, bins, ends })
}

/// Whole numbers get bins of whole widths, or some bins would hold more of them than others.
fn bins(values: &Distribution, [least, most]: [f64; 2], ty: Type) -> Vec<(String, u64)> {
    let range = most - least;
    if range == 0.0 || !range.is_finite() {
        return Vec::new();
    }
    let is_whole = ty != Type::Duration && values.values().all(|(value, _)| value.fract() == 0.0);
    let width = if is_whole { ((range + 1.0) / BINS as f64).ceil() } else { range / BINS as f64 };
    let mut counts = vec![0; ((range / width) as usize + 1).min(BINS)];
    let last = counts.len() - 1;
    for (value, count) in values.values() {
        counts[(((value - least) / width) as usize).min(last)] += count;
    }
    let label = |bin: usize| {
        let low = least + width * bin as f64;
        let high = (low + width - f64::from(is_whole)).min(most);
        if low == high {
            figure(low, ty)
        } else {
            format!("{} to {}", figure(low, ty), figure(high, ty))
        }
    };
    counts.into_iter().enumerate().map(|(bin, count)| (label(bin), count)).collect()
}

/// About four significant digits, or a whole number.
fn figure(value: f64, ty: Type) -> String {
    let rounded = if value.abs() < 1e3 {
        format!("{value:.3e}").parse().unwrap_or(value)
    } else {
        value.round()
    };
    match ty {
        Type::Duration => {
            let step = [(600_000.0, 1_000.0), (60_000.0, 100.0), (10_000.0, 10.0)];
            let step = step.iter().find(|(from, _)| value.abs() >= *from).map_or(1.0, |it| it.1);
            write_duration(((value / step).round() * step) as i64)
        }
        Type::Bool => (value != 0.0).to_string(),
        Type::Quantity(dimension) => write_number(rounded) + &dimension.unit(),
        _ => write_number(rounded),
    }
}

/// It takes more places sooner than show what is only close to none or all as 0% or 100%.
fn percent(share: f64) -> String {
    let (percent, gap) = (100.0 * share, 100.0 * share.min(1.0 - share));
    let is_told_apart = |places: &usize| gap * 10_f64.powi(*places as i32) >= 1.0;
    let places = if gap == 0.0 { 0 } else { (1..12).find(is_told_apart).unwrap_or(12) };
    format!("{percent:.places$}%")
}
