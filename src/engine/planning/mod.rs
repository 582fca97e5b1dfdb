//! Turns what an agent wants, and what it believes, into a task for the planner.
//!
//! Grounding works backwards from the goal: only the facts that the goal reads, the events that can
//! move them the right way, and what those read in turn, ever become part of the task.

mod effects;
mod explain;
mod functions;
mod grounder;
mod operators;
mod ties;
mod translate;

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::kernel::subscriptions::Subscriptions;
use super::model::bans::bans_at;
use super::model::moves::Move;
use crate::analysis::Catalogue;
use crate::ir::{ConditionId, Program, Time, Topic};
use crate::plan::{Budget, OperatorId, Planner, partial_order};
use crate::world::{EntityId, Eval, Frame, Outcome, Show, Stream, World};
use grounder::{Grounder, Grounding};

/// How many states are searched for the cheapest plan, and then for any plan.
const BUDGET: Budget = Budget::states(20_000, 200_000);
/// A task with fewer operators is not cached, since grounding it again is faster than fetching it from memory.
const WORTH_KEEPING: usize = 32;
const MAX_KEPT_OPERATORS: usize = 200_000;

/// Conditions that are to hold together, with the values of their variables.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Aim {
    pub conditions: Vec<ConditionId>,
    pub frame: Frame,
}

pub(crate) struct Problem<'p> {
    pub aim: &'p Aim,
    /// The agent who plans. With none, the director does.
    pub agent: Option<EntityId>,
    pub priority: f64,
    pub maintained: Vec<Aim>,
    pub left_out: &'p [Move],
}

pub(crate) struct Solution {
    /// Each move, with the earlier ones that it waits for.
    pub moves: Vec<(Move, Vec<usize>)>,
    pub cost: f64,
}

/// Why there is no plan, and what could change that.
pub(crate) struct Impasse {
    pub reason: String,
    /// The conditions that the search read, with the values that it knew of their variables.
    pub conditions: Vec<Aim>,
    /// The other topics that the search read.
    pub topics: Vec<Topic>,
    pub wake: Option<Time>,
}

/// A cache of grounded tasks. It changes no result, so a copy of a run starts with an empty one.
#[derive(Default)]
pub(crate) struct Kept(RefCell<Shelf>);

#[derive(Default)]
struct Shelf {
    tasks: FxHashMap<(Vec<ConditionId>, Option<EntityId>), KeptTask>,
    operators: usize,
}

struct KeptTask {
    aims: Vec<Aim>,
    grounding: Grounding,
    planner: Planner,
}

impl Clone for Kept {
    fn clone(&self) -> Kept {
        Kept::default()
    }
}

impl Shelf {
    fn take(&mut self, problem: &Problem) -> Option<KeptTask> {
        let task = self.tasks.remove(&(problem.aim.conditions.clone(), problem.agent))?;
        self.operators -= task.grounding.moves.len();
        Some(task)
            .filter(|task| task.aims[0] == *problem.aim && task.aims[1..] == problem.maintained)
    }

    fn put(&mut self, problem: &Problem, grounding: Grounding, planner: Planner) {
        let size = grounding.moves.len();
        if size >= WORTH_KEEPING && self.operators + size <= MAX_KEPT_OPERATORS {
            let aims = std::iter::once(problem.aim).chain(&problem.maintained).cloned().collect();
            self.tasks.insert(
                (problem.aim.conditions.clone(), problem.agent),
                KeptTask { aims, grounding, planner },
            );
            self.operators += size;
        }
    }
}

/// Finds and checks plans in the world as it stands. It changes nothing there.
pub(crate) struct Solver<'a> {
    program: &'a Program,
    world: &'a World,
    catalogue: &'a Catalogue,
    /// The subscriptions count changes, which shows whether a cached task is still valid.
    subscriptions: &'a Subscriptions,
    kept: &'a Kept,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(
        Show { program, world }: Show<'a>,
        catalogue: &'a Catalogue,
        subscriptions: &'a Subscriptions,
        kept: &'a Kept,
    ) -> Solver<'a> {
        Solver { program, world, catalogue, subscriptions, kept }
    }

    fn show(&self) -> Show<'a> {
        Show { program: self.program, world: self.world }
    }

    fn reality<'e>(&'e self, frame: &'e mut Frame) -> Eval<'e> {
        Eval::new(self.program, self.world, frame)
    }

    pub(crate) fn solve(&self, problem: &Problem) -> Outcome<Result<Solution, Impasse>> {
        let mut shelf = self.kept.0.borrow_mut();
        let kept = (!shelf.tasks.is_empty()).then(|| shelf.take(problem)).flatten();
        let (grounding, mut planner) = match kept.filter(|kept| kept.grounding.is_current(self)) {
            Some(kept) => (kept.grounding, kept.planner),
            None => {
                let grounding = Grounder::new(self, problem).ground_all();
                let planner = Planner::new(&grounding.task);
                (grounding, planner)
            }
        };
        planner.enable_all();
        for (position, step) in grounding.moves.iter().enumerate() {
            if problem.left_out.contains(step) || self.ban_on(step, problem.priority)?.is_some() {
                planner.set_enabled(OperatorId(position as u32), false);
            }
        }
        let (start, wake) = grounding.start(self, problem.agent);
        let outcome = match planner.plan(&start, BUDGET) {
            Ok(plan) => {
                let planner_stream =
                    problem.agent.map_or(Stream::seeded(self.world.seed()), |it| {
                        self.world.entities()[it].stream
                    });
                let stream = planner_stream
                    .named("plan")
                    .for_binding(&problem.aim.frame, self.world.entities())
                    .with(self.world.now().cast_unsigned());
                let entities = self.world.entities();
                let steps = ties::Ties {
                    grounding: &grounding,
                    planner: &planner,
                    start: &start,
                    entities,
                    stream,
                }
                .draw(plan.steps);
                Ok(Solution { moves: self.ordered(&grounding, &steps), cost: plan.cost })
            }
            Err(failure) => Err(Impasse {
                reason: self.explain_impasse(problem, &grounding, &failure)?,
                conditions: grounding.conditions_read(self.program, problem),
                topics: grounding.topics_read(self.program, problem),
                wake: Some(wake.min(grounding.wake)),
            }),
        };
        shelf.put(problem, grounding, planner);
        Ok(outcome)
    }

    /// Gives each step the earlier ones that it waits for. Steps that share an agent stay in the order of the plan.
    fn ordered(&self, grounding: &Grounding, steps: &[OperatorId]) -> Vec<(Move, Vec<usize>)> {
        let moves: Vec<&Move> =
            steps.iter().map(|step| &grounding.moves[step.0 as usize]).collect();
        let agents = |step: usize| {
            let roles = self.program.events[moves[step].event].roles.iter().zip(&moves[step].roles);
            let cast = roles
                .filter(|(role, _)| role.kind != crate::ir::RoleKind::About)
                .filter_map(|(_, value)| value.entity());
            cast.filter(|&entity| self.world.entities()[entity].is_agent)
        };
        let order = partial_order(&grounding.task, steps, |a, b| {
            agents(a).any(|agent| agents(b).any(|other| other == agent))
        });
        moves.iter().map(|&step| step.clone()).zip(order).collect()
    }

    /// Whether these moves still lead to the aim. The conditions of those that have begun are not judged.
    pub(crate) fn still_works<'m>(
        &self,
        problem: &Problem,
        moves: impl Iterator<Item = (&'m Move, bool)>,
    ) -> bool {
        let Some(grounding) = Grounder::new(self, problem).ground_moves(moves) else {
            return false;
        };
        let steps: Vec<OperatorId> = (0..grounding.moves.len() as u32).map(OperatorId).collect();
        Planner::new(&grounding.task).still_works(&grounding.start(self, problem.agent).0, &steps)
    }

    /// A norm that forbids a move to a plan of this priority.
    pub(crate) fn ban_on(&self, step: &Move, priority: f64) -> Outcome<Option<crate::ir::NormId>> {
        let bans = bans_at(self.show(), self.world.stamp(), step.event, &step.roles)?;
        Ok(bans.iter().find(|ban| ban.priority >= priority).map(|ban| ban.norm))
    }
}
