//! Parts whose faults would leave plans valid, and only make them slower to find or longer.

use crate::plan::Change::{Add, Delete};
use crate::plan::Condition::Atom;
use crate::plan::discovery::discover;
use crate::plan::novelty::{Novelty, NoveltyTables};
use crate::plan::shorten::shorten;
use crate::plan::space::Space;
use crate::plan::{AtomId, Budget, Change, Condition, Effect, Operator, Planner, State, Task};

fn add(task: &mut Task, precondition: Condition, changes: Vec<Change>) {
    task.add_operator(Operator { precondition, effects: vec![Effect::always(changes)], cost: 1.0 });
}

fn space_from(task: &Task, only_truth: AtomId) -> Space {
    let mut start = State::new(task);
    start.set(only_truth, true);
    let mut space = Space::new(task);
    space.begin_at(&start);
    space
}

#[test]
fn either_van_is_a_landmark_and_so_is_what_both_need() {
    let mut task = Task::default();
    let [waiting, packed, delivered] = [(); 3].map(|()| task.add_atom());
    let vans = [(); 2].map(|()| task.add_atom_in(0));
    add(&mut task, Atom(waiting), vec![Add(packed)]);
    for van in vans {
        add(&mut task, Atom(packed), vec![Add(van)]);
        add(&mut task, Atom(van), vec![Add(delivered)]);
    }
    task.goal = Atom(delivered);
    let space = space_from(&task, waiting);
    let landmarks = discover(&space, &space.relaxation.sweep(&space.start, |_| true));
    let fact = |atom: AtomId| space.model.facts_of_atom[atom.0 as usize][1];
    let goal = landmarks.iter().find(|landmark| landmark.is_goal).unwrap();
    let loaded = &landmarks[goal.prerequisites[0] as usize];
    assert_eq!(loaded.members[..], vans.map(fact));
    assert_eq!(landmarks[loaded.prerequisites[0] as usize].members[..], [fact(packed)]);
}

#[test]
fn a_detour_becomes_one_move() {
    let mut task = Task::default();
    let [home, inn, mill] = [(); 3].map(|()| task.add_atom());
    for (from, to) in [(home, inn), (inn, mill), (home, mill)] {
        add(&mut task, Atom(from), vec![Delete(from), Add(to)]);
    }
    task.goal = Atom(mill);
    assert_eq!(shorten(&space_from(&task, home), vec![0, 1]), [2]);
    task.operators[2].cost = 3.0;
    assert_eq!(shorten(&space_from(&task, home), vec![0, 1]), [0, 1]);
}

#[test]
fn novelty_sees_new_facts_and_then_new_pairs() {
    let mut tables = NoveltyTables::new(3);
    assert_eq!(tables.record(0, &[0b011], None), Novelty::NewFact);
    assert_eq!(tables.record(0, &[0b110], Some(&[0b011])), Novelty::NewFact);
    assert_eq!(tables.record(0, &[0b101], Some(&[0b110])), Novelty::NewPair);
    assert_eq!(tables.record(0, &[0b111], None), Novelty::Nothing);
    assert_eq!(tables.record(1, &[0b111], None), Novelty::NewFact);
}

/// With careless ties between supporters, LM-cut merges the cells' cuts and A* drowns.
#[test]
fn the_cheapest_tour_of_a_grid_takes_few_states() {
    const SIDE: usize = 6;
    let mut task = Task::default();
    let cells: Vec<[AtomId; 2]> =
        (0..SIDE * SIDE).map(|_| [task.add_atom(), task.add_atom()]).collect();
    for (from, &[here, _]) in cells.iter().enumerate() {
        for (to, &[there, seen]) in cells.iter().enumerate() {
            if (from / SIDE).abs_diff(to / SIDE) + (from % SIDE).abs_diff(to % SIDE) == 1 {
                add(&mut task, Atom(here), vec![Delete(here), Add(there), Add(seen)]);
            }
        }
    }
    task.goal = Condition::all(cells[1..].iter().map(|&[_, seen]| Atom(seen)));
    let mut start = State::new(&task);
    start.set(cells[0][0], true);
    let plan = Planner::new(&task).plan(&start, Budget::states(500, 0)).unwrap();
    assert_eq!(plan.steps.len(), SIDE * SIDE - 1);
}
