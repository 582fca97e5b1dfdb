//! Whichever action interrupts which, at any moment, no joint jumps or leaves its limits.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::sample::{self, ARM, LEGS, MOUTH, Puppet};
use super::{Performance, Stint, Vector};
use crate::ir::{Action, Angles, Time};

const SHORTEST_PHASE: Time = 100;
const WIDEST_ANGLE: f64 = 180.0;

/// In degrees a millisecond. A spline's slope is at most three times its chord's, and catching up
/// with the spline adds half as much again.
const FASTEST_TURN: f64 = 4.5 * 2.0 * WIDEST_ANGLE / SHORTEST_PHASE as f64;

/// A joint is never faster than this for its first millisecond in a new action.
const FASTEST_START: f64 = 0.5;

type Targets = Vec<(usize, Angles)>;

#[derive(Clone, Debug)]
struct Turn {
    part: usize,
    /// Each phase's length and targets. With none, the action is a reach.
    phases: Vec<(Time, Targets)>,
    aim: [f64; 3],
    pause: Time,
    length: Time,
    progress: Time,
}

fn turn() -> impl Strategy<Value = Turn> {
    let targets = vec((0..7usize, prop::array::uniform3(-WIDEST_ANGLE..WIDEST_ANGLE)), 0..5);
    let phases = vec((SHORTEST_PHASE..700, targets), 0..4);
    let aim = prop::array::uniform3(-2.0..2.0);
    let pause = prop_oneof![Just(0), 0..600 as Time];
    (0..3usize, phases, aim, pause, 0..1_200 as Time, 0..3_000 as Time).prop_map(
        |(part, phases, aim, pause, length, progress)| Turn {
            part,
            phases,
            aim,
            pause,
            length,
            progress,
        },
    )
}

fn action_for(turn: &Turn, puppet: &mut Puppet) -> Action {
    let needs = [LEGS, ARM, MOUTH][turn.part];
    if turn.phases.is_empty() {
        return Action { needs: vec![needs], ..sample::grasp() };
    }
    let phases = turn.phases.iter().map(|(_, targets)| puppet.add_motion("", targets));
    sample::action(needs, phases.collect())
}

/// The turns of one part follow each other, and those of different parts overlap.
fn schedule<'a>(turns: &[Turn], actions: &'a [Action]) -> Vec<Stint<'a>> {
    let mut free_from = [0; 3];
    let mut stints = Vec::new();
    for (turn, action) in turns.iter().zip(actions) {
        let start = free_from[turn.part] + turn.pause;
        free_from[turn.part] = start + turn.length;
        let mut stint = sample::stint(action, start, start + turn.length);
        stint.progress = turn.progress;
        stint.targets = vec![Some(Vector(turn.aim))];
        if !turn.phases.is_empty() {
            stint.phases = turn.phases.iter().map(|(length, _)| *length).collect();
        }
        stints.push(stint);
    }
    stints.sort_by_key(|stint| stint.start);
    stints
}

fn cast(turns: &[Turn], relaxes: bool) -> (Puppet, Vec<Action>) {
    let mut puppet = Puppet::new();
    if relaxes {
        puppet.add_motion("at_ease", &(0..7).map(|joint| (joint, [5.0; 3])).collect::<Vec<_>>());
    }
    let actions = turns.iter().map(|turn| action_for(turn, &mut puppet)).collect();
    (puppet, actions)
}

fn gap(before: Angles, after: Angles) -> f64 {
    (0..3).map(|axis| (after[axis] - before[axis]).abs()).fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(2018),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_joint_jumps_or_leaves_its_limits(turns in vec(turn(), 1..12), relaxes: bool) {
        let (puppet, actions) = cast(&turns, relaxes);
        let (skeleton, stints) = (puppet.skeleton(), schedule(&turns, &actions));
        let performance = Performance::of(&skeleton, &stints);
        let end = stints.iter().filter_map(|stint| stint.end).max().unwrap() + 500;
        for joint in 0..skeleton.joints.len() {
            let mut before = skeleton.first_pose()[joint];
            for time in 0..end {
                let angles = performance.angles(joint, time);
                prop_assert!(gap(before, angles) <= FASTEST_TURN, "joint {joint} at {time}ms");
                prop_assert!(gap(skeleton.within_limits(joint, angles), angles) < 1e-9);
                before = angles;
            }
            // A change of action is where a jump would be, so the bound there is far tighter.
            for pair in performance.passages(joint).windows(2) {
                let left_at = pair[0].angles(pair[1].start);
                prop_assert!(gap(left_at, pair[1].angles(pair[1].start + 1)) < FASTEST_START);
            }
        }
    }

    #[test]
    fn extending_a_performance_equals_arranging_it_whole(
        mut turns in vec(turn(), 2..8),
        relaxes: bool,
        split in 1..8usize,
    ) {
        turns.iter_mut().for_each(|turn| turn.part = 1);
        let (puppet, actions) = cast(&turns, relaxes);
        let (skeleton, stints) = (puppet.skeleton(), schedule(&turns, &actions));
        let (earlier, later) = stints.split_at(split.min(stints.len() - 1));
        let mut extended = Performance::of(&skeleton, earlier).tail();
        extended.extend(&skeleton, later);
        let whole = Performance::of(&skeleton, &stints);
        for time in (later[0].start..12_000).step_by(37) {
            prop_assert_eq!(extended.pose(time), whole.pose(time));
        }
    }

    #[test]
    fn a_pose_does_not_depend_on_what_comes_later(
        turns in vec(turn(), 1..12),
        relaxes: bool,
        now in 0..3_000 as Time,
    ) {
        let (puppet, actions) = cast(&turns, relaxes);
        let (skeleton, stints) = (puppet.skeleton(), schedule(&turns, &actions));
        let so_far: Vec<_> = stints
            .iter()
            .filter(|stint| stint.start <= now)
            .map(|stint| Stint { end: stint.end.filter(|&end| end <= now), ..stint.clone() })
            .collect();
        let live = Performance::of(&skeleton, &so_far).pose(now);
        let replayed = Performance::of(&skeleton, &stints).pose(now);
        for (live, replayed) in live.into_iter().zip(replayed) {
            prop_assert!(gap(live, replayed) < 1e-9);
        }
    }
}
