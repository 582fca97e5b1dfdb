//! Tasks made of many copies of one part, some of which differ a little.

use super::generator::Generator;
use super::outcome;
use crate::plan::{
    AtomId, Budget, Change, Condition, Effect, Expression, Operator, Planner, Relation, State,
    Task, VariableId,
};

const ATOMS_OF_A_PART: u32 = 2;

fn operator(needs: Vec<Condition>, changes: Vec<Change>, cost: f64) -> Operator {
    Operator { precondition: Condition::all(needs), effects: vec![Effect::always(changes)], cost }
}

fn is(variable: VariableId, relation: Relation, value: f64) -> Condition {
    Condition::compare(Expression::Variable(variable), relation, Expression::Constant(value))
}

/// Each part is a place to be at, where two things are done in turn. The goal is to finish so many parts.
fn chores(costs: &[f64], wanted: f64) -> (Task, State) {
    let mut task = Task::default();
    let place = task.add_variable();
    let mut terms = Vec::new();
    for (number, &cost) in (1..).map(f64::from).zip(costs) {
        let [begun, finished] = [(); ATOMS_OF_A_PART as usize].map(|()| task.add_atom());
        let here = || is(place, Relation::Equal, number);
        task.operators.extend([
            operator(vec![], vec![Change::Assign(place, Expression::Constant(number))], 1.0),
            operator(vec![here()], vec![Change::Add(begun)], cost),
            operator(vec![here(), Condition::Atom(begun)], vec![Change::Add(finished)], 1.0),
        ]);
        let [one, zero] = [1.0, 0.0].map(Expression::Constant);
        terms.push(Expression::If(Box::new((Condition::Atom(finished), one, zero))));
    }
    task.goal =
        Condition::compare(Expression::Sum(terms), Relation::AtLeast, Expression::Constant(wanted));
    let start = State::new(&task);
    (task, start)
}

#[test]
fn equal_parts_are_searched_as_one() {
    let (task, start) = chores(&[1.0; 150], 4.0);
    let plan = Planner::new(&task).plan(&start, Budget::states(1_000, 0)).unwrap();
    assert_eq!(plan.cost, 12.0);
}

#[test]
fn parts_that_differ_in_a_cost_or_at_the_start_are_told_apart() {
    for seed in 0..30 {
        let mut generator = Generator::new(seed);
        let costs: Vec<f64> =
            (0..120).map(|_| generator.pick(&[3.0, 3.0, 3.0, 3.0, 3.0, 2.0])).collect();
        let (task, mut start) = chores(&costs, 3.0);
        let mut totals: Vec<f64> = costs.iter().map(|cost| cost + 2.0).collect();
        for _ in 0..seed % 3 {
            let part = generator.pick(&(0..120).collect::<Vec<u32>>());
            start.set(AtomId(ATOMS_OF_A_PART * part), true);
            totals[part as usize] = 2.0;
        }
        totals.sort_by(f64::total_cmp);
        let plan = Planner::new(&task).plan(&start, Budget::states(20_000, 0)).unwrap();
        assert_eq!(plan.cost, totals[..3].iter().sum::<f64>(), "seed {seed}");
        assert!(outcome(&task, &start, &plan.steps).is_some());
    }
}
