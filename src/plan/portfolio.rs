//! The search for any plan: one steady greedy search, by turns with short-lived scouts.
//!
//! How long a greedy search takes depends wildly on how its ties fall, so each scout breaks them
//! in another way. The scouts' lives follow Luby, Sinclair and Zuckerman, "Optimal Speedup of Las
//! Vegas Algorithms" (1993). Every other one looks ahead, which is very fast where it works but
//! makes longer plans. The steady search never restarts, so it can prove that there is no plan.

use super::NoPlan;
use super::bundles::Bundles;
use super::greedy::{Greedy, Style};
use super::landmarks::Landmarks;
use super::limits::Meter;
use super::model::ActionId;
use super::shorten::shorten;
use super::space::Space;
use super::tie_break::TieBreak;

/// The shortest life of a scout, in states, and what each step of a relaxed plan adds to it.
const BASE_LIFE: usize = 100;
const LIFE_PER_STEP: usize = 5;

/// The steady search starts with as many states as the scouts, and gains that share again after
/// this many rounds: the more scouts fail, the likelier it is that the task needs a long search.
const ROUNDS_PER_SHARE: u32 = 8;

/// LAMA's boost suits a long search. A scout cannot afford to follow preferred steps so far.
const STEADY_BOOST: i64 = 1000;
const SCOUT_BOOST: i64 = 30;

/// The work, in the units of [`Bundles::size`], that the steady search may do to beat a plan that
/// looking ahead has found; and the work of a state besides its estimate.
const SECOND_OPINION_WORK: usize = 50_000_000;
const WORK_PER_STATE: usize = 1000;

/// A greedy search meets about this many states for each step of its plan, when all goes well.
const STATES_PER_STEP: usize = 10;

/// A plan with no needless steps.
pub(super) fn search(space: &Space, meter: &mut Meter) -> Result<Vec<ActionId>, NoPlan> {
    let graph = &space.relaxation;
    let mut sweep = graph.sweep(&space.start, |rule| space.allows_rule(rule));
    if !sweep.reaches(graph.goal) {
        return Err(meter.exhausted());
    }
    let landmarks = Landmarks::new(space, &sweep);
    sweep.fired.sort_unstable();
    let bundles = Bundles::new(space, &sweep.fired);
    let begin = |style| Greedy::new(space, &bundles, &landmarks, style);
    let mut steady =
        begin(Style { looks_ahead: false, ties: TieBreak::AS_WRITTEN, boost: STEADY_BOOST });
    let relaxed_length = steady.first_estimate() as usize;
    let shortest_life = BASE_LIFE + LIFE_PER_STEP * relaxed_length;
    let mut steady_states = 0_usize;
    let mut round = 0_u32;
    loop {
        let looks_ahead = round.is_multiple_of(2);
        let life = shortest_life.saturating_mul(luby(round / 2 + 1));
        let style = Style { looks_ahead, ties: TieBreak(round), boost: SCOUT_BOOST };
        let scouted = begin(style).run(life, steady.bytes(), meter)?;
        if let Some(plan) = scouted.map(|plan| shorten(space, plan)) {
            // A plan within a quarter of the relaxed one has little to lose.
            let is_suspect = looks_ahead && plan.len() > relaxed_length + relaxed_length / 4;
            let states = SECOND_OPINION_WORK / (bundles.size() + WORK_PER_STATE);
            if is_suspect && states > STATES_PER_STEP * plan.len() {
                return Ok(second_opinion(space, plan, steady.run(states, 0, meter)));
            }
            return Ok(plan);
        }
        let share = 1 + round / ROUNDS_PER_SHARE;
        steady_states = steady_states.saturating_add(life.saturating_mul(share as usize));
        if let Some(plan) = steady.run(steady_states, 0, meter)? {
            return Ok(shorten(space, plan));
        }
        round += 1;
    }
}

/// The cheaper plan. A limit that ends the second search takes nothing from the first.
fn second_opinion(
    space: &Space,
    first: Vec<ActionId>,
    second: Result<Option<Vec<ActionId>>, NoPlan>,
) -> Vec<ActionId> {
    let second = second.ok().flatten().map(|plan| shorten(space, plan));
    second.filter(|second| space.cost_of(second) < space.cost_of(&first)).unwrap_or(first)
}

/// The sequence 1, 1, 2, 1, 1, 2, 4, 1, ..., from position 1.
fn luby(mut position: u32) -> usize {
    while !(position + 1).is_power_of_two() {
        position -= (1 << position.ilog2()) - 1;
    }
    1 << position.ilog2()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_luby_sequence_repeats_itself_before_it_doubles() {
        let start: Vec<usize> = (1..=15).map(super::luby).collect();
        assert_eq!(start, [1, 1, 2, 1, 1, 2, 4, 1, 1, 2, 1, 1, 2, 4, 8]);
    }
}
