//! Asks the planner for a plan, within the run's memory.

use super::goals;
use super::pursuit::Pursuit;
use crate::engine::planning::{Allowance, Impasse, Problem, Solution, Solver};
use crate::engine::systems::Engine;
use crate::source::{Code, Diagnostic, Span};
use crate::world::Outcome;

pub(super) type Attempt = Option<Result<Solution, Impasse>>;

/// Calls `attempt` with the bytes that it may take, and again with more if those are too few. A lack of memory is an
/// error, so that `--memory` changes no plan.
pub(crate) fn within_memory<T>(
    engine: &mut Engine,
    span: Span,
    attempt: impl Fn(&Engine, u64) -> Outcome<Option<T>>,
) -> Outcome<T> {
    // Measuring the run is slow, and nearly every plan is made in so little that it need not be.
    if let Some(result) = attempt(engine, engine.state.kernel.memory.slack())? {
        return Ok(result);
    }
    engine.state.kernel.memory.ask_for_measurement();
    engine.check_memory(span)?;
    let meter = &engine.state.kernel.memory;
    attempt(engine, meter.room())?.ok_or_else(|| {
        let message = format!("this run has outgrown its {} MB of memory", meter.megabytes());
        Diagnostic::error(Code::TOO_MUCH, span, message)
            .with_label("it was here")
            .with_note("it ran out while making a plan")
            .with_help("split the aim into smaller ones, or mark events that cannot serve it `scripted`; `--memory` allows more")
    })
}

/// A plan for a pursuit, or why none was found. Gives `None` if that takes more than so many bytes.
pub(super) fn solve(engine: &Engine, pursuit: &Pursuit, bytes: u64) -> Outcome<Attempt> {
    solver_within(engine, bytes).solve(&problem(engine, pursuit))
}

/// A solver for checking a plan, which takes little memory.
pub(super) fn solver<'e>(engine: &'e Engine) -> Solver<'e> {
    solver_within(engine, engine.state.kernel.memory.limit())
}

pub(crate) fn solver_within<'e>(engine: &'e Engine, bytes: u64) -> Solver<'e> {
    let addressable = |bytes| usize::try_from(bytes).unwrap_or(usize::MAX);
    // The cache is no part of the run's size, which must not depend on what it holds.
    let cache = addressable(engine.state.kernel.memory.slack());
    let plans = &engine.systems.plans;
    Solver::new(
        engine.show(),
        &plans.catalogue,
        &plans.cache,
        plans,
        Allowance { working: addressable(bytes), cache },
    )
}

pub(super) fn problem<'p>(engine: &Engine, pursuit: &'p Pursuit) -> Problem<'p> {
    let pursuits = &engine.systems.plans;
    let maintained =
        pursuit.agent.and_then(|agent| pursuits.maintained.get(&agent)).into_iter().flatten();
    let priority =
        goals::inherited_rank_of(engine, pursuit).map_or(1.0, |(priority, _)| priority.outermost());
    let gives_way =
        |goal: &Pursuit| goals::written_priority(engine, goal).is_some_and(|own| own < priority);
    let maintained = maintained.map(|goal| &pursuits.all[*goal]).filter(|goal| !gives_way(goal));
    Problem {
        aim: &pursuit.aim,
        agent: pursuit.agent,
        priority,
        maintained: maintained.map(|goal| goal.aim.clone()).collect(),
        left_out: &pursuit.left_out,
        premises: Default::default(),
    }
}
