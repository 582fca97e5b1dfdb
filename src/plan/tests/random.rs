//! Small random tasks, on which the planner must agree with exhaustive search.

use std::collections::{BTreeMap, HashSet};

use super::generator::{ATOMS, Case, Generator, VARIABLES};
use super::{outcome, successor};
use crate::plan::{
    AtomId, Budget, Condition, Expression, NoPlan, OperatorId, Planner, Reachable, Relation, State,
    Task, Valuation, VariableId, partial_order,
};

const SEEDS: u64 = 600;
const CHEAPEST: Budget = Budget::states(1_000_000, 0);
const ANY: Budget = Budget::states(0, 1_000_000);

#[test]
fn unit_cost_plans_are_as_short_as_breadth_first_search_finds() {
    check_seeds(&[1.0]);
}

#[test]
fn plans_are_as_cheap_as_uniform_cost_search_finds() {
    check_seeds(&[0.0, 0.5, 1.0, 2.0, 7.0]);
}

#[test]
fn every_order_that_the_partial_order_allows_ends_in_the_same_state() {
    let mut reordered = 0;
    for seed in 0..SEEDS {
        let mut generator = Generator::new(seed);
        let Case { mut task, start, .. } = generator.case(&[1.0]);
        task.goal = Condition::TRUE;
        let steps = random_walk(&task, &start, &mut generator);
        let order = partial_order(&task, &steps, |_, _| false);
        let mut done = Vec::new();
        while done.len() < steps.len() {
            let is_ready = |step: &usize| {
                !done.contains(step) && order[*step].iter().all(|earlier| done.contains(earlier))
            };
            let ready: Vec<usize> = (0..steps.len()).filter(is_ready).collect();
            done.push(generator.pick(&ready));
        }
        let shuffled: Vec<_> = done.iter().map(|&step| steps[step]).collect();
        assert_eq!(
            outcome(&task, &start, &shuffled),
            outcome(&task, &start, &steps),
            "seed {seed}"
        );
        reordered += u64::from(shuffled != steps);
    }
    assert!(reordered > SEEDS / 10, "only {reordered} walks were reordered");
}

#[test]
fn what_holds_in_some_reachable_state_is_held_to_be_within_reach() {
    let mut ruled_out = 0;
    for seed in 0..SEEDS {
        let case = Generator::new(seed).case(&[1.0]);
        let mut values = Reachable::default();
        (0..ATOMS).for_each(|atom| values.add_atom(case.start.is_true(AtomId(atom))));
        (0..VARIABLES).for_each(|it| values.add_variable(case.start.number(VariableId(it))));
        let mut waiting: Vec<_> = case.task.operators.iter().collect();
        while let Some(at) = waiting.iter().position(|it| values.may_be(&it.precondition, true)) {
            let effects = &waiting.swap_remove(at).effects;
            effects.iter().flat_map(|it| &it.changes).for_each(|it| _ = values.allow(it));
        }
        let states = reachable(&case);
        for condition in case.task.operators.iter().map(|it| &it.precondition) {
            let is_allowed =
                |(_, state): &(f64, State)| values.may_be(condition, condition.holds(state));
            assert!(states.iter().all(is_allowed), "seed {seed}: {condition:?}");
        }
        ruled_out += waiting.len() as u64;
    }
    assert!(ruled_out > SEEDS, "only {ruled_out} operators were ruled out");
}

fn check_seeds(costs: &[f64]) {
    let (mut unsolvable, mut long) = (0, 0);
    for seed in 0..SEEDS {
        // The harness shows this only on a failure, where the last line names the culprit.
        println!("seed {seed}");
        let mut case = Generator::new(seed).case(costs);
        let states = reachable(&case);
        // Most random goals are near or impossible, so every other one is the farthest state.
        if seed % 2 == 0 {
            case.task.goal = description(&states[states.len() - 1].1);
        }
        let mut goals = states.iter().filter(|(_, state)| case.task.goal.holds(state));
        let least_cost = goals.next().map(|&(cost, _)| cost);
        check_against(&case, least_cost);
        unsolvable += u64::from(least_cost.is_none());
        long += u64::from(least_cost >= Some(3.0));
    }
    assert!(unsolvable > SEEDS / 10 && long > SEEDS / 10, "{unsolvable} unsolvable, {long} long");
}

fn check_against(case: &Case, least_cost: Option<f64>) {
    let Case { task, start, disabled } = case;
    let mut planner = Planner::new(task);
    let before_disabling = planner.plan(start, CHEAPEST);
    disabled.iter().for_each(|&operator| planner.set_enabled(operator, false));
    for budget in [CHEAPEST, ANY] {
        let plan = match planner.plan(start, budget) {
            Ok(plan) => plan,
            Err(failure) => {
                assert_eq!(least_cost, None);
                match failure {
                    NoPlan::Unreachable(cause) => assert!(!cause.condition.holds(start)),
                    other => assert!(matches!(other, NoPlan::Exhausted { .. })),
                }
                continue;
            }
        };
        assert!(outcome(task, start, &plan.steps).is_some());
        assert!(planner.still_works(start, &plan.steps));
        assert!(plan.steps.iter().all(|step| !disabled.contains(step)));
        assert_eq!(plan.cost, plan.steps.iter().map(|&step| task.operator(step).cost).sum::<f64>());
        assert_eq!(plan.is_cheapest, budget == CHEAPEST);
        assert!(!plan.is_cheapest || Some(plan.cost) == least_cost);
        for needless in 0..plan.steps.len() {
            let rest = [&plan.steps[..needless], &plan.steps[needless + 1..]].concat();
            assert_eq!(outcome(task, start, &rest), None);
        }
    }
    planner.enable_all();
    assert_eq!(planner.plan(start, CHEAPEST), before_disabling);
}

/// Every state with its least cost, cheapest first. With unit costs this is breadth-first search.
fn reachable(Case { task, start, disabled }: &Case) -> Vec<(f64, State)> {
    let mut layers = BTreeMap::from([(0, vec![start.clone()])]);
    let mut seen = HashSet::new();
    let mut states = Vec::new();
    while let Some((halves, layer)) = layers.pop_first() {
        for state in layer.into_iter().filter(|state| seen.insert(key(state))) {
            for step in operators(task).filter(|step| !disabled.contains(step)) {
                if let Some(next) = successor(task, &state, step) {
                    let cost = halves + (task.operator(step).cost * 2.0) as u32;
                    layers.entry(cost).or_default().push(next);
                }
            }
            states.push((f64::from(halves) / 2.0, state));
        }
    }
    states
}

/// Every atom of a state, and a bound on one of its variables.
fn description(state: &State) -> Condition {
    let literal = |atom| match state.is_true(atom) {
        true => Condition::Atom(atom),
        false => Condition::Atom(atom).negated(),
    };
    let (variable, value) = (Expression::Variable(VariableId(0)), state.number(VariableId(0)));
    let bound = Condition::compare(variable, Relation::AtLeast, Expression::Constant(value));
    Condition::all((0..ATOMS).map(AtomId).map(literal).chain([bound]))
}

fn key(state: &State) -> Vec<i64> {
    let atoms = (0..ATOMS).map(|atom| i64::from(state.is_true(AtomId(atom))));
    atoms.chain((0..VARIABLES).map(|it| state.number(VariableId(it)) as i64)).collect()
}

fn operators(task: &Task) -> impl Iterator<Item = OperatorId> {
    (0..task.operators.len() as u32).map(OperatorId)
}

fn random_walk(task: &Task, start: &State, generator: &mut Generator) -> Vec<OperatorId> {
    let mut state = start.clone();
    let mut steps = Vec::new();
    for _ in 0..16 {
        let step = generator.pick(&operators(task).collect::<Vec<_>>());
        if let Some(next) = successor(task, &state, step) {
            steps.push(step);
            state = next;
        }
    }
    steps
}
