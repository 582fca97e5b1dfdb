use super::sample::{
    ARM, ELBOW, FOOT, HAND, JAW, LEG, LEGS, MOUTH, Puppet, SHOULDER, grasp, stint,
};
use super::{Performance, Stint, Vector};
use crate::ir::{Action, Time};

fn pitches<const N: usize>(
    puppet: &Puppet,
    stints: &[Stint],
    joint: usize,
    times: [Time; N],
) -> [f64; N] {
    let performance = Performance::of(&puppet.skeleton(), stints);
    times.map(|time| performance.angles(joint, time)[0])
}

fn wave(puppet: &mut Puppet) -> Action {
    puppet.action(ARM, &[&[(SHOULDER, 150.0)], &[(SHOULDER, 0.0)]])
}

fn walk(puppet: &mut Puppet) -> Action {
    puppet.action(LEGS, &[&[(LEG, 30.0), (SHOULDER, -20.0)], &[(LEG, -30.0), (SHOULDER, 20.0)]])
}

#[test]
fn a_motion_reaches_its_target_as_its_phase_ends_on_every_repeat() {
    let mut puppet = Puppet::new();
    let wave = wave(&mut puppet);
    let times = [0, 500, 1_000, 2_000, 3_600_000, 3_601_000];
    let found = pitches(&puppet, &[stint(&wave, 0, 4_000_000)], SHOULDER, times);
    assert_eq!(found, [0.0, 75.0, 150.0, 0.0, 0.0, 150.0]);
}

#[test]
fn an_action_starts_from_the_pose_that_it_finds() {
    let mut puppet = Puppet::new();
    let (wave, point) = (wave(&mut puppet), puppet.action(ARM, &[&[(SHOULDER, 95.0)]]));
    let stints = [stint(&wave, 0, 500), stint(&point, 500, 1_500)];
    assert_eq!(pitches(&puppet, &stints, SHOULDER, [500, 1_000, 1_500]), [75.0, 85.0, 95.0]);
}

#[test]
fn a_joint_that_nothing_moves_keeps_its_angle() {
    let mut puppet = Puppet::new();
    let (wave, talk) = (wave(&mut puppet), puppet.action(MOUTH, &[&[(JAW, 20.0)]]));
    let stints = [stint(&wave, 0, 500), stint(&talk, 500, 1_500)];
    assert_eq!(pitches(&puppet, &stints, SHOULDER, [1_500, 60_000]), [75.0, 75.0]);
}

#[test]
fn an_essential_part_is_taken_from_a_walker_and_given_back() {
    let mut puppet = Puppet::new();
    let (walk, wave) = (walk(&mut puppet), wave(&mut puppet));
    for (walk_start, wave_start) in [(0, 2_000), (2_000, 0)] {
        let mut stints = [stint(&walk, walk_start, 9_000), stint(&wave, wave_start, 4_000)];
        stints.sort_by_key(|stint| stint.start);
        assert_eq!(pitches(&puppet, &stints, SHOULDER, [3_000, 5_000]), [150.0, -20.0]);
        assert_eq!(pitches(&puppet, &stints, LEG, [3_000, 4_000]), [30.0, -30.0]);
    }
}

#[test]
fn a_resumed_action_finishes_the_phase_that_it_was_in() {
    let mut puppet = Puppet::new();
    let wave = wave(&mut puppet);
    let stints = [stint(&wave, 0, 400), Stint { progress: 400, ..stint(&wave, 5_000, 6_600) }];
    assert_eq!(pitches(&puppet, &stints, SHOULDER, [5_600, 6_600]), [150.0, 0.0]);
}

#[test]
fn stints_with_no_break_between_them_move_as_one() {
    let mut puppet = Puppet::new();
    let walk = walk(&mut puppet);
    let split = [stint(&walk, 0, 2_300), Stint { progress: 300, ..stint(&walk, 2_300, 5_000) }];
    let times = [2_400, 2_700, 4_100];
    let whole = pitches(&puppet, &[stint(&walk, 0, 5_000)], LEG, times);
    assert_eq!(pitches(&puppet, &split, LEG, times), whole);
}

#[test]
fn idle_joints_return_to_ease_unless_a_posture_was_taken() {
    let mut puppet = Puppet::new();
    puppet.add_motion("at_ease", &[(LEG, [5.0, 0.0, 0.0])]);
    let (walk, sit) = (walk(&mut puppet), puppet.action(LEGS, &[&[(LEG, 90.0)]]));
    assert_eq!(pitches(&puppet, &[stint(&walk, 0, 1_000)], LEG, [0, 2_000]), [5.0, 5.0]);
    assert_eq!(pitches(&puppet, &[stint(&sit, 0, 1_000)], LEG, [9_000]), [90.0]);
    assert_eq!(pitches(&puppet, &[stint(&sit, 0, 600)], LEG, [9_000]), [5.0]);
}

#[test]
fn the_body_sinks_to_keep_a_foot_on_the_floor() {
    let puppet = Puppet::new();
    let skeleton = puppet.skeleton();
    let mut pose = skeleton.first_pose();
    pose[LEG][0] = 60.0;
    assert_eq!(skeleton.feet, [FOOT]);
    assert!((skeleton.sinking(&skeleton.frames(&pose)) - 0.4).abs() < 1e-9);
}

fn hand_after_reaching_for(target: Vector) -> Vector {
    let (puppet, grasp) = (Puppet::new(), grasp());
    let skeleton = puppet.skeleton();
    let reaching = Stint { targets: vec![Some(target)], ..stint(&grasp, 0, 1_000) };
    let pose = Performance::of(&skeleton, &[reaching]).pose(1_000);
    assert!((0.0..=150.0).contains(&pose[ELBOW][0]));
    skeleton.frames(&pose)[HAND].position
}

#[test]
fn a_reach_brings_the_hand_to_its_target() {
    for target in [[0.3, 0.0, 1.0], [0.2, -0.3, 1.0], [0.1, 0.2, 1.3]].map(Vector) {
        assert!((hand_after_reaching_for(target) - target).length() < 0.002, "{target:?}");
    }
}

#[test]
fn a_target_out_of_reach_gives_the_nearest_pose() {
    let (shoulder, target) = (Vector([0.0, 0.0, 1.4]), Vector([3.0, 1.0, 1.0]));
    let nearest = (target - shoulder).length() - 0.6;
    assert!((hand_after_reaching_for(target) - target).length() < nearest + 0.002);
}
