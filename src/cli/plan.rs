//! `evt plan`: the agents' planner on a PDDL task.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};
use miette::{IntoDiagnostic, WrapErr};

use super::files::{Guard, claim, read, write_claimed};
use super::output::{Done, Failure, colour};
use crate::pddl::{self, GroundTask};
use crate::plan::{Budget, Estimate, NoPlan, Plan, Planner, Progress};
use crate::source::{Diagnostic, SourceMap, counted, render};

#[derive(clap::Args)]
pub(crate) struct PlanArgs {
    /// The PDDL domain
    domain: PathBuf,
    /// The PDDL problem
    problem: PathBuf,
    /// Write the plan to this file, and not to standard output
    #[arg(short, long, value_name = "PLAN")]
    output: Option<PathBuf>,
    /// Find a cheapest plan, which can take far longer
    #[arg(long)]
    optimal: bool,
    /// Give up when the task and the search need more than this many megabytes
    #[arg(long, value_name = "MB", default_value_t = 4096)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=15_360))]
    memory: u32,
    /// Give up after this many states
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_states: Option<u64>,
}

pub(crate) fn run(args: &PlanArgs) -> Done {
    check_output(args)?;
    let memory = (args.memory as usize).saturating_mul(1 << 20);
    let Some(ground) = load(args, memory)? else { return Err(Failure::Input(String::new())) };
    let states = args.max_states.and_then(|states| states.try_into().ok()).unwrap_or(usize::MAX);
    let (cheapest, any) = if args.optimal { (states, 0) } else { (0, states) };
    let budget = Budget { cheapest, any, memory: memory.saturating_sub(ground.bytes) };
    let mut planner = Planner::new(&ground.task);
    let mut reporter = Reporter::new();
    let found = planner.plan_observed(&ground.start, budget, &mut |now| reporter.show(now));
    drop(reporter);
    let status = match found {
        Ok(plan) => {
            write_plan(args.output.as_deref(), &plan_text(&plan, &ground))?;
            note(&summary(&plan));
            Ok(())
        }
        Err(failure) => Err(Failure::Input(reason(&failure, &ground, args) + "\n")),
    };
    // The process ends here, and freeing a large task can take longer than its search.
    std::mem::forget((ground, planner));
    status
}

/// A slip in `-o` should cost neither an input file nor a long search.
fn check_output(args: &PlanArgs) -> miette::Result<()> {
    let Some(output) = &args.output else { return Ok(()) };
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
    if let Some(missing) = folder.filter(|folder| !folder.is_dir()) {
        miette::bail!(
            "cannot write {}: there is no folder {}",
            output.display(),
            missing.display()
        );
    }
    claim(output, &mut Guard::default().reading([&args.domain, &args.problem]))
}

/// Prints what is wrong with the files; `None` if that includes an error.
fn load(args: &PlanArgs, memory: usize) -> miette::Result<Option<GroundTask>> {
    let mut sources = SourceMap::default();
    let domain = sources.add_bytes(&args.domain.to_string_lossy(), &read(&args.domain)?);
    let problem = sources.add_bytes(&args.problem.to_string_lossy(), &read(&args.problem)?);
    let mut warnings = Vec::new();
    let loaded =
        domain.and_then(|domain| pddl::load(&sources, domain, problem?, memory, &mut warnings));
    warnings.iter().chain(loaded.as_ref().err()).for_each(|it| show_diagnostic(it, &sources));
    Ok(loaded.ok())
}

fn show_diagnostic(diagnostic: &Diagnostic, sources: &SourceMap) {
    note(render(diagnostic, sources, colour(&io::stderr())).trim_end());
}

fn note(line: &str) {
    super::output::note(&format!("{line}\n"));
}

/// The format of the International Planning Competition.
fn plan_text(plan: &Plan, ground: &GroundTask) -> String {
    let steps: String = plan.steps.iter().map(|&step| ground.step_text(step) + "\n").collect();
    let kind = if ground.has_costs { "general" } else { "unit" };
    format!("{steps}; cost = {} ({kind} cost)\n", plan.cost)
}

fn write_plan(output: Option<&Path>, text: &str) -> miette::Result<()> {
    if let Some(path) = output {
        return write_claimed(path, text.as_bytes());
    }
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.into_diagnostic().wrap_err("cannot write the plan"),
    }
}

fn summary(plan: &Plan) -> String {
    let kind = if plan.is_cheapest { "a cheapest plan" } else { "a plan" };
    let (steps, states) =
        (with_commas(plan.steps.len(), "step"), with_commas(plan.states, "state"));
    format!("found {kind} of {steps} and cost {}, after {states}", plan.cost)
}

fn with_commas(count: usize, noun: &str) -> String {
    counted(HumanCount(count as u64), noun)
}

fn reason(failure: &NoPlan, ground: &GroundTask, args: &PlanArgs) -> String {
    let remedy = if args.optimal { ", or leave out `--optimal`" } else { "" };
    match failure {
        NoPlan::Unreachable(cause) => match ground.literal_text(&cause.condition) {
            Some(literal) => format!("no plan: nothing can bring about {literal}"),
            None => "no plan: the goal can never hold".to_owned(),
        },
        NoPlan::Exhausted { .. } => "no plan: no reachable state meets the whole goal".to_owned(),
        NoPlan::OutOfStates => {
            format!("gave up at the limit on states; raise `--max-states`{remedy}")
        }
        NoPlan::OutOfMemory => {
            format!("gave up at the memory limit of {} MB; raise `--memory`{remedy}", args.memory)
        }
    }
}

/// Shows how a long search is going: on a terminal in one line, and otherwise as a log.
struct Reporter {
    due: Instant,
    spinner: Option<ProgressBar>,
}

impl Reporter {
    const QUIET_START: Duration = Duration::from_secs(1);
    const SPINNER_PERIOD: Duration = Duration::from_millis(100);
    const LOG_PERIOD: Duration = Duration::from_secs(5);

    fn new() -> Reporter {
        Reporter { due: Instant::now() + Reporter::QUIET_START, spinner: None }
    }

    fn show(&mut self, progress: Progress) {
        let now = Instant::now();
        if now < self.due {
            return;
        }
        let estimate = match progress.estimate {
            Estimate::CostAtLeast(cost) => format!("a plan costs at least {cost}"),
            Estimate::StepsLeft(steps) => {
                format!("about {} to go", with_commas(steps as usize, "step"))
            }
        };
        let states = with_commas(progress.states, "state");
        let line = format!("searching: {states}, {} MB, {estimate}", progress.bytes >> 20);
        if io::stderr().is_terminal() {
            self.spinner.get_or_insert_with(ProgressBar::new_spinner).set_message(line);
            self.due = now + Reporter::SPINNER_PERIOD;
        } else {
            note(&line);
            self.due = now + Reporter::LOG_PERIOD;
        }
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        if let Some(spinner) = &self.spinner {
            spinner.finish_and_clear();
        }
    }
}
