//! Plans for a task that is too large to ground eagerly, in lazy groundings of growing breadth.

use super::grounder::Grounder;
use super::lazy::{self, Breadth, Extent};
use super::limits::{Limits, MOST_BYTES_FOR_CHEAPEST, budget_for, second_look_budget};
use super::names::Renaming;
use super::oracle::Oracle;
use super::prepared::Prepared;
use crate::plan::{Budget, NoPlan, Plan, RootCause, State};
use crate::world::Outcome;

/// One grounding, with its start.
struct Round {
    prepared: Prepared,
    start: State,
    extent: Extent,
}

/// A task whose result for the present is settled.
pub(super) fn plan<'g, 'a>(oracle: Oracle<'g, 'a>) -> Outcome<(Prepared, Oracle<'g, 'a>)> {
    let solver = oracle.solver;
    let (mut grounder, mut extent) = ground(oracle, Breadth::NARROW, Limits::ALL_TIES);
    if grounder.out.is_cut_short {
        (grounder, extent) = ground(grounder.into_oracle(), Breadth::SAMPLE, Limits::MOST);
    }
    let mut wider = [Breadth::WIDE, Breadth::ALL].into_iter();
    loop {
        let (mut round, oracle) = Round::of(grounder, extent)?;
        let result = round.search(&oracle);
        let is_final = round.prepared.grounding.is_cut_short || solver.memory.is_exceeded();
        let is_partial = !is_final && matches!(round.extent, Extent::Partial { .. });
        match result {
            Ok(plan) if is_partial => return look_again(round, plan, oracle),
            Err(NoPlan::Unreachable(_) | NoPlan::Exhausted { .. }) if is_partial => {
                drop(round);
                (grounder, extent) =
                    ground(oracle, wider.next().unwrap_or(Breadth::ALL), Limits::MOST);
            }
            result => return Ok(round.settle(result, oracle)),
        }
    }
}

fn ground<'g, 'a>(
    oracle: Oracle<'g, 'a>,
    breadth: Breadth,
    limits: Limits,
) -> (Grounder<'g, 'a>, Extent) {
    lazy::ground(Grounder::asking(oracle, limits), breadth)
}

/// Looks for a cheaper plan among all the moves, if they are not too many.
fn look_again<'g, 'a>(
    first: Round,
    plan: Plan,
    oracle: Oracle<'g, 'a>,
) -> Outcome<(Prepared, Oracle<'g, 'a>)> {
    let (solver, moves) = (oracle.solver, first.prepared.grounding.moves.len());
    if matches!(first.extent, Extent::Partial { casts } if moves + casts > Limits::SECOND_LOOK.moves)
    {
        return Ok(first.settle(Ok(plan), oracle));
    }
    let mut grounder = Grounder::asking(oracle, Limits::SECOND_LOOK);
    // The first task is held meanwhile.
    grounder.allocate(first.prepared.grounding.bytes);
    let (grounder, extent) = lazy::ground(grounder, Breadth::ALL);
    if grounder.out.is_cut_short {
        return Ok(first.settle(Ok(plan), grounder.into_oracle()));
    }
    let (mut whole, oracle) = Round::of(grounder, extent)?;
    let budget = second_look_budget(whole.prepared.grounding.moves.len());
    let cheaper = whole.prepared.within(budget, solver, |planner, budget| {
        planner.plan_cheaper(&whole.start, plan.cost, budget)
    });
    // The plan moves to the whole task even if it stands, so that the draw among equals has them all.
    let same = || {
        let steps =
            plan.steps.iter().map(|&step| whole.prepared.operator_of(first.prepared.step(step)));
        let steps: Vec<_> = steps.collect::<Option<_>>()?;
        whole.prepared.planner.still_works(&whole.start, &steps).then_some(Plan { steps, ..plan })
    };
    Ok(match cheaper.or_else(same) {
        Some(best) => whole.settle(Ok(best), oracle),
        None => first.settle(Ok(plan), oracle),
    })
}

impl Round {
    fn of<'g, 'a>(grounder: Grounder<'g, 'a>, extent: Extent) -> Outcome<(Round, Oracle<'g, 'a>)> {
        let Grounder { mut out, mut oracle, .. } = grounder;
        if oracle.solver.memory.is_exceeded() {
            out = Default::default();
        }
        let mut prepared = Prepared::new(out);
        let start = prepared.begin(&mut oracle, &Renaming::default())?;
        Ok((Round { prepared, start, extent }, oracle))
    }

    fn search(&mut self, oracle: &Oracle) -> Result<Plan, NoPlan> {
        let Extent::Impossible { unexplained } = &self.extent else {
            let (start, budget) = (&self.start, budget_for(self.prepared.grounding.moves.len()));
            let mut search = |budget| {
                self.prepared.within(budget, oracle.solver, |planner, it| planner.plan(start, it))
            };
            return match search(Budget { any: 0, memory: MOST_BYTES_FOR_CHEAPEST, ..budget }) {
                Err(NoPlan::OutOfStates | NoPlan::OutOfMemory) => {
                    search(Budget { cheapest: 0, ..budget })
                }
                result => result,
            };
        };
        if let Some(condition) = unexplained.clone() {
            return Err(NoPlan::Unreachable(RootCause {
                condition,
                needed_by: None,
                blocked: None,
            }));
        }
        // With no states to search, the planner only looks for the root cause.
        match self.prepared.planner.plan(&self.start, Budget::states(0, 0)) {
            Err(cause @ NoPlan::Unreachable(_)) => Err(cause),
            _ => Err(NoPlan::Exhausted { invariant: None }),
        }
    }

    fn settle<'g, 'a>(
        mut self,
        result: Result<Plan, NoPlan>,
        oracle: Oracle<'g, 'a>,
    ) -> (Prepared, Oracle<'g, 'a>) {
        self.prepared.settle(&self.start, result, oracle.solver, &Renaming::default());
        (self.prepared, oracle)
    }
}
