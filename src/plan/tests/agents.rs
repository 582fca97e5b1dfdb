//! What a scenario's agents ask of the planner.

use super::outcome;
use crate::plan::Change::{Add, Assign, Delete, Increase};
use crate::plan::Condition::Atom;
use crate::plan::Expression::{Constant, Variable};
use crate::plan::{
    AtomId, Budget, Change, Condition, Effect, Expression, NoPlan, Obstacle, Operator, OperatorId,
    Planner, Relation, RootCause, State, Task, VariableId, partial_order,
};

const BUDGET: Budget = Budget::states(1_000, 10_000);

fn add(task: &mut Task, precondition: Condition, changes: Vec<Change>, cost: f64) -> OperatorId {
    task.add_operator(Operator { precondition, effects: vec![Effect::always(changes)], cost })
}

fn compare(variable: VariableId, relation: Relation, value: f64) -> Condition {
    Condition::compare(Variable(variable), relation, Constant(value))
}

/// Bread can be bought with wages from clean or dirty work, or stolen.
struct Lunch {
    task: Task,
    start: State,
    jobs: AtomId,
    dirty: AtomId,
    bread: AtomId,
    money: VariableId,
    meals: VariableId,
    work: OperatorId,
    dig: OperatorId,
    buy: OperatorId,
    pinch: OperatorId,
    eat: OperatorId,
}

impl Lunch {
    fn at_price(price: f64) -> Lunch {
        let mut task = Task::default();
        let [jobs, dirty, bread, fed] = [(); 4].map(|()| task.add_atom());
        let [money, meals] = [(); 2].map(|()| task.add_variable());
        let wage = Increase(money, Constant(2.0));
        let work = add(&mut task, Atom(jobs), vec![wage.clone()], 2.0);
        let dig = add(&mut task, Condition::TRUE, vec![wage, Add(dirty)], 1.0);
        let purchase = vec![Increase(money, Constant(-price)), Add(bread)];
        let buy = add(&mut task, compare(money, Relation::AtLeast, price), purchase, 1.0);
        let pinch = add(&mut task, Condition::TRUE, vec![Add(bread)], 0.5);
        let meal = vec![Delete(bread), Add(fed), Increase(meals, Constant(1.0))];
        let eat = add(&mut task, Atom(bread), meal, 1.0);
        task.goal = Atom(fed);
        let mut start = State::new(&task);
        start.set(jobs, true);
        Lunch { task, start, jobs, dirty, bread, money, meals, work, dig, buy, pinch, eat }
    }

    fn honest_planner(&self) -> Planner {
        let mut planner = Planner::new(&self.task);
        planner.set_enabled(self.pinch, false);
        planner
    }
}

#[test]
fn bans_change_without_a_new_planner() {
    let lunch = Lunch::at_price(3.0);
    let Lunch { ref start, dig, buy, pinch, eat, .. } = lunch;
    let mut planner = lunch.honest_planner();
    assert_eq!(planner.plan(start, BUDGET).unwrap().steps, [dig, dig, buy, eat]);
    planner.set_enabled(pinch, true);
    let plan = planner.plan(start, BUDGET).unwrap();
    assert_eq!((plan.steps, plan.cost), (vec![pinch, eat], 1.5));
}

#[test]
fn an_invariant_rules_steps_out_only_while_it_holds() {
    let mut lunch = Lunch::at_price(3.0);
    lunch.task.invariants.push(Atom(lunch.dirty).negated());
    let mut planner = lunch.honest_planner();
    assert_eq!(planner.plan(&lunch.start, BUDGET).unwrap().steps[..2], [lunch.work; 2]);
    lunch.start.set(lunch.dirty, true);
    assert_eq!(planner.plan(&lunch.start, BUDGET).unwrap().steps[..2], [lunch.dig; 2]);
}

#[test]
fn no_plan_names_the_obstacle() {
    let mut lunch = Lunch::at_price(3.0);
    lunch.start.set(lunch.jobs, false);
    let mut planner = lunch.honest_planner();
    planner.set_enabled(lunch.dig, false);
    let banned = RootCause {
        condition: Atom(lunch.bread),
        needed_by: Some(lunch.eat),
        blocked: Some((lunch.pinch, Obstacle::Disabled)),
    };
    assert_eq!(planner.plan(&lunch.start, BUDGET), Err(NoPlan::Unreachable(banned)));

    lunch.task.operators[lunch.pinch.0 as usize].precondition = Condition::FALSE;
    lunch.task.invariants.push(Atom(lunch.dirty).negated());
    let too_vain = RootCause {
        condition: compare(lunch.money, Relation::AtLeast, 3.0),
        needed_by: Some(lunch.buy),
        blocked: Some((lunch.dig, Obstacle::Invariant(0))),
    };
    let found = Planner::new(&lunch.task).plan(&lunch.start, BUDGET);
    assert_eq!(found, Err(NoPlan::Unreachable(too_vain)));
}

#[test]
fn no_plan_names_the_condition_at_the_root() {
    let mut lunch = Lunch::at_price(3.0);
    lunch.start.set(lunch.jobs, false);
    for impossible in [lunch.dig, lunch.pinch] {
        lunch.task.operators[impossible.0 as usize].precondition = Condition::FALSE;
    }
    let cause =
        RootCause { condition: Atom(lunch.jobs), needed_by: Some(lunch.work), blocked: None };
    let found = Planner::new(&lunch.task).plan(&lunch.start, BUDGET);
    assert_eq!(found, Err(NoPlan::Unreachable(cause)));
}

#[test]
fn no_plan_names_an_invariant_that_only_the_search_meets() {
    let mut lunch = Lunch::at_price(3.0);
    lunch.task.invariants.push(compare(lunch.money, Relation::Less, 3.0));
    let found = lunch.honest_planner().plan(&lunch.start, BUDGET);
    assert_eq!(found, Err(NoPlan::Exhausted { invariant: Some(0) }));
}

#[test]
fn past_one_budget_any_plan_will_do_and_past_the_other_none() {
    let lunch = Lunch::at_price(500.0);
    let mut planner = lunch.honest_planner();
    assert!(planner.plan(&lunch.start, BUDGET).unwrap().is_cheapest);
    let plan = planner.plan(&lunch.start, Budget::states(10, 300)).unwrap();
    assert_eq!((plan.is_cheapest, plan.steps.len()), (false, 252));
    assert!(outcome(&lunch.task, &lunch.start, &plan.steps).is_some());
    assert_eq!(planner.plan(&lunch.start, Budget::states(10, 100)), Err(NoPlan::OutOfStates));
    let cramped = Budget { memory: 2_000, ..BUDGET };
    assert_eq!(planner.plan(&lunch.start, cramped), Err(NoPlan::OutOfMemory));
}

#[test]
fn what_cannot_bear_on_the_goal_is_left_out() {
    let mut lunch = Lunch::at_price(3.0);
    let squander =
        add(&mut lunch.task, Condition::TRUE, vec![Increase(lunch.money, Constant(-1.0))], 1.0);
    let model = crate::plan::space::Space::new(&lunch.task).model;
    assert!(model.action_of(lunch.work).is_some() && model.action_of(squander).is_none());
    assert!(model.variables.contains(&lunch.money) && !model.variables.contains(&lunch.meals));
}

#[test]
fn news_can_break_the_rest_of_a_plan() {
    let mut lunch = Lunch::at_price(3.0);
    let planner = lunch.honest_planner();
    assert!(!planner.still_works(&lunch.start, &[lunch.buy, lunch.eat]));
    lunch.start.set_number(lunch.money, 3.0);
    assert!(planner.still_works(&lunch.start, &[lunch.buy, lunch.eat]));
    assert!(!planner.still_works(&lunch.start, &[lunch.pinch, lunch.eat]));
}

#[test]
fn a_variable_without_a_value_meets_no_comparison() {
    let mut lunch = Lunch::at_price(3.0);
    lunch.start.set_number(lunch.money, f64::NAN);
    let found = lunch.honest_planner().plan(&lunch.start, BUDGET);
    assert_eq!(found, Err(NoPlan::Exhausted { invariant: None }));
}

#[test]
fn enum_values_chain_without_search() {
    let mut task = Task::default();
    let larder = task.add_variable();
    let mut stage = |from: f64| {
        let next = vec![Assign(larder, Constant(from + 1.0))];
        add(&mut task, compare(larder, Relation::Equal, from), next, 1.0)
    };
    let steps = [0.0, 1.0, 2.0].map(&mut stage);
    task.goal = compare(larder, Relation::Equal, 3.0);
    let plan = Planner::new(&task).plan(&State::new(&task), BUDGET).unwrap();
    assert_eq!((plan.steps, plan.states), (steps.to_vec(), 4));
}

#[test]
fn a_count_guides_the_greedy_search() {
    let mut task = Task::default();
    let served: Vec<AtomId> = (0..60).map(|_| task.add_atom()).collect();
    for &guest in &served {
        add(&mut task, Condition::TRUE, vec![Add(guest)], 1.0);
    }
    let one_if = |&guest| Expression::If(Box::new((Atom(guest), Constant(1.0), Constant(0.0))));
    let count = Expression::Sum(served.iter().map(one_if).collect());
    task.goal = Condition::compare(count, Relation::AtLeast, Constant(40.0));
    let plan = Planner::new(&task).plan(&State::new(&task), Budget::states(0, 500)).unwrap();
    assert_eq!(plan.steps.len(), 40);
}

#[test]
fn independent_steps_are_unordered_unless_the_caller_ties_them() {
    let mut task = Task::default();
    let [flour, heat, cake] = [(); 3].map(|()| task.add_atom());
    let mill = add(&mut task, Condition::TRUE, vec![Add(flour)], 1.0);
    let stoke = add(&mut task, Condition::TRUE, vec![Add(heat)], 1.0);
    let bake = add(&mut task, Condition::all([Atom(flour), Atom(heat)]), vec![Add(cake)], 1.0);
    let steps = [mill, stoke, bake];
    assert_eq!(partial_order(&task, &steps, |_, _| false), [vec![], vec![], vec![0, 1]]);
    assert_eq!(partial_order(&task, &steps, |_, _| true), [vec![], vec![0], vec![1]]);
}
