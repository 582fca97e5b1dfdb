//! Decides which action moves each joint, and when.

use std::sync::Arc;

use super::{Curve, Cycle, Passage, Performance, Skeleton, Stint, reach};
use crate::ir::{Angles, END_OF_TIME, PartId, Time};

/// How long an idle joint takes to return to `at_ease`.
pub(crate) const RELAXING: Time = 450;

pub(super) fn arrange(performance: &mut Performance, skeleton: &Skeleton, stints: &[Stint]) {
    let stints: Vec<_> = stints.iter().filter(|stint| takes_time(stint)).collect();
    let mut coming = stints.iter().enumerate().peekable();
    let mut claims: Vec<Claim> = Vec::new();
    let mut movers: Vec<Option<usize>> = vec![None; performance.joints()];

    for now in turning_points(&stints) {
        while let Some((number, stint)) = coming.next_if(|(_, stint)| stint.start <= now) {
            claims.push(Claim::new(skeleton, number, stint, performance.pose(now)));
        }
        for (joint, mover) in movers.iter_mut().enumerate() {
            let winner = winner(&claims, joint, skeleton.joints[joint].part, now);
            let loser = std::mem::replace(mover, winner.map(|(claim, _)| claim.number));
            if loser == *mover {
                continue;
            }
            let left_posed =
                claims.iter().any(|claim| Some(claim.number) == loser && claim.is_posture(now));
            let next = match winner {
                Some((claim, curve)) => Some((claim.cycle.clone(), curve.clone(), END_OF_TIME)),
                None if left_posed => None,
                None => skeleton.at_ease[joint].map(|angles| relaxation(angles, now)),
            };
            hand_over(performance, joint, now, next);
        }
        claims.retain(|claim| claim.end > now);
    }
}

fn takes_time(stint: &Stint) -> bool {
    !stint.phases.is_empty() && stint.end.is_none_or(|end| end > stint.start)
}

fn cycle_of(stint: &Stint) -> Cycle {
    Cycle { origin: stint.start - stint.progress, phases: stint.phases.clone() }
}

/// The times at which a joint can change hands, in order.
fn turning_points(stints: &[&Stint]) -> Vec<Time> {
    let mut times = Vec::new();
    for stint in stints {
        let cycle = cycle_of(stint);
        let during = stint.start..stint.end.unwrap_or(END_OF_TIME);
        let phase_starts = (1..cycle.phases.len()).map(|phase| cycle.first_start_of(phase));
        times.push(stint.start);
        times.extend(phase_starts.filter(|time| during.contains(time)));
        times.extend(stint.end);
    }
    times.sort_unstable();
    times.dedup();
    times
}

/// An action that needs the joint's part has it. Otherwise the latest to begin does.
fn winner<'c>(
    claims: &'c [Claim],
    joint: usize,
    part: Option<PartId>,
    now: Time,
) -> Option<(&'c Claim<'c>, &'c Arc<Curve>)> {
    let mut live = claims.iter().rev().filter(|claim| claim.end > now);
    let needs_it = |claim: &&Claim| part.is_some_and(|part| claim.needs.contains(&part));
    let moving = |claim: &'c Claim| match &claim.joints[joint] {
        Some((from, curve)) if *from <= now => Some((claim, curve)),
        _ => None,
    };
    match live.clone().find(needs_it) {
        Some(owner) => moving(owner),
        None => live.find_map(moving),
    }
}

fn relaxation(angles: Angles, now: Time) -> (Cycle, Arc<Curve>, Time) {
    let cycle = Cycle { origin: now, phases: Arc::new([RELAXING]) };
    (cycle, Arc::new(Curve::still(angles)), now + RELAXING)
}

/// Ends what the joint is doing, and has it follow `next` until the time given with it.
fn hand_over(
    performance: &mut Performance,
    joint: usize,
    now: Time,
    next: Option<(Cycle, Arc<Curve>, Time)>,
) {
    let found = performance.angles(joint, now);
    let passages = &mut performance.passages[joint];
    // When a performance is extended, what it began at this very instant never happened.
    passages.pop_if(|last| last.start == now);
    if let Some(last) = passages.last_mut().filter(|last| last.end >= now) {
        // An action that is logged in two stints with no break between them goes on undisturbed.
        if let Some((cycle, curve, end)) = &next
            && cycle.is_in_step_with(&last.cycle)
            && *curve == last.curve
        {
            last.end = *end;
            return;
        }
        last.end = now;
    }
    if let Some((cycle, curve, end)) = next {
        passages.push(Passage { start: now, end, found, cycle, curve });
    }
}

/// What one stint asks of the body.
struct Claim<'a> {
    number: usize,
    end: Time,
    needs: &'a [PartId],
    travels: bool,
    cycle: Cycle,
    /// For each joint that it moves: when a phase first names the joint, and the path from then on.
    joints: Vec<Option<(Time, Arc<Curve>)>>,
}

impl<'a> Claim<'a> {
    fn new(skeleton: &Skeleton, number: usize, stint: &Stint<'a>, pose: Vec<Angles>) -> Claim<'a> {
        let cycle = cycle_of(stint);
        let path = |targets: &Vec<Option<Angles>>| {
            let first_phase = targets.iter().position(Option::is_some)?;
            Some((cycle.first_start_of(first_phase), Arc::new(Curve::through(targets)?)))
        };
        Claim {
            number,
            end: stint.end.unwrap_or(END_OF_TIME),
            needs: &stint.action.needs,
            travels: stint.action.moves.is_some(),
            joints: targets_by_joint(skeleton, stint, pose).iter().map(path).collect(),
            cycle,
        }
    }

    /// An action of one phase, such as sitting down, leaves the body as it put it.
    fn is_posture(&self, now: Time) -> bool {
        let reached = |length: Time| now >= self.cycle.origin + length;
        !self.travels && matches!(*self.cycle.phases, [length] if reached(length))
    }
}

/// For each joint, its target in each phase. A reach is solved from `pose`, as the phases up to its
/// own have changed it.
fn targets_by_joint(
    skeleton: &Skeleton,
    stint: &Stint,
    mut pose: Vec<Angles>,
) -> Vec<Vec<Option<Angles>>> {
    let mut targets = vec![vec![None; stint.phases.len()]; pose.len()];
    let mut aims = stint.targets.iter().copied();
    for (number, phase) in stint.action.phases.iter().enumerate().take(stint.phases.len()) {
        let motions = phase.motions.iter().map(|&motion| &skeleton.anatomy.motions[motion]);
        for &(id, angles) in motions.flat_map(|motion| &motion.targets) {
            if let Some(joint) = skeleton.find(id) {
                pose[joint] = skeleton.within_limits(joint, angles);
                targets[joint][number] = Some(pose[joint]);
            }
        }
        for (id, _) in &phase.reaches {
            let (Some(tip), Some(aim)) = (skeleton.find(*id), aims.next().flatten()) else {
                continue;
            };
            let limb = reach::limb(skeleton, tip, &stint.action.needs);
            reach::solve(skeleton, &limb, tip, aim, &mut pose);
            for joint in limb {
                targets[joint][number] = Some(pose[joint]);
            }
        }
    }
    targets
}
