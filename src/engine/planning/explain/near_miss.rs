//! Finds the move that came nearest to being possible, among the impossible ones that would meet a need.

use super::needs::Need;
use crate::engine::model::moves::Move;
use crate::engine::model::requirements::empty_roles;
use crate::engine::planning::grounder::Grounder;
use crate::engine::planning::limits::Limits;
use crate::engine::planning::oracle::{Oracle, Search as Candidates};
use crate::engine::planning::{Problem, Solver};
use crate::ir::{Domain, EventId, Mask};
use crate::world::{Value, value_in};

/// How many candidates for roles are tried. The bound is low, since this search runs each time that an agent with no
/// plan wakes.
const MOST_TRIES: usize = 4_000;

/// A move, and the requirement that no plan can meet. See [`Grounder::precondition`].
pub(super) type Miss = (Move, Option<usize>);

/// How many of a move's conditions are false for good, and how many are false in all.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    for_good: usize,
    in_all: usize,
}

impl Distance {
    /// A move that is ruled out has some condition that is false for good.
    fn of_a_miss(self) -> Distance {
        if self.for_good > 0 { self } else { Distance { for_good: 1, in_all: self.in_all + 1 } }
    }
}

struct Search<'g, 'a> {
    grounder: Grounder<'g, 'a>,
    best: Option<(Distance, Miss)>,
    tries_left: usize,
}

pub(super) fn nearest(solver: &Solver, problem: &Problem, need: &Need) -> Option<Miss> {
    // A fresh grounder looks only for this need, whatever else the task wanted of the fluent.
    let mut grounder = Grounder::asking(Oracle::new(solver, problem), Limits::SECOND_LOOK);
    grounder.subject(need.fluent, need.args.clone(), None);
    grounder.find_achievers(0, need.want);
    let any_miss = grounder.out.fluents[0].near_miss.take().filter(|_| !grounder.out.is_cut_short);
    grounder.resume_within(Limits::MOST);
    let casts = std::mem::take(&mut grounder.out.searched);
    let mut search = Search { grounder, best: None, tries_left: MOST_TRIES };
    for Move { event, roles } in casts {
        let given = !empty_roles(&roles);
        search.grounder.frame = roles;
        let distance = search.judged(event, Distance::default(), |roles| roles & !given == 0);
        search.fill(event, given, distance);
    }
    search.best.map(|(_, miss)| miss).or(any_miss)
}

impl Search<'_, '_> {
    /// Tries each way of filling the roles that a plan fills, unless it cannot come nearer than the best.
    fn fill(&mut self, id: EventId, bound: Mask, distance: Distance) {
        let solver = self.grounder.solver;
        let roles = &solver.program.events[id].roles;
        let open = solver.catalogue.planned_roles[id].unwrap_or(0) & !bound;
        let position = open.trailing_zeros() as usize;
        let Some(domain) = roles.get(position).and_then(|role| Domain::of(role.ty)) else {
            return self.consider(id, distance);
        };
        let bound = bound | 1 << position;
        let all = Candidates { domain, shortcuts: Vec::new(), bound: 0, taken: roles.len() };
        for candidate in self.grounder.oracle.candidates(&all, &mut self.grounder.frame, None) {
            if self.tries_left == 0 || !self.could_win(distance) {
                break;
            }
            let candidate = value_in(domain, candidate);
            if !self.grounder.oracle.admits(&all, &candidate, &mut self.grounder.frame, None) {
                continue;
            }
            self.tries_left -= 1;
            self.grounder.frame[position] = candidate;
            let is_due = |roles: Mask| roles & 1 << position != 0 && roles & !bound == 0;
            let distance = self.judged(id, distance, is_due);
            self.fill(id, bound, distance);
        }
        self.grounder.frame[position] = Value::None;
    }

    fn could_win(&self, distance: Distance) -> bool {
        self.best.as_ref().is_none_or(|(best, _)| distance.of_a_miss() < *best)
    }

    /// Adds to the distance each false condition that `is_due` selects by the roles that it reads.
    fn judged(
        &mut self,
        id: EventId,
        mut distance: Distance,
        is_due: impl Fn(Mask) -> bool,
    ) -> Distance {
        let program = self.grounder.solver.program;
        for requirement in program.events[id].requirements.iter().filter(|it| is_due(it.roles)) {
            let test = &program.conditions[requirement.condition].expr;
            if !self.grounder.constant(test).is_true() {
                distance.in_all += 1;
                distance.for_good += usize::from(!self.grounder.varies(test));
            }
        }
        distance
    }

    fn consider(&mut self, event: EventId, distance: Distance) {
        if !self.could_win(distance) {
            return;
        }
        let count = self.grounder.solver.program.events[event].roles.len();
        let roles = self.grounder.frame[..count].into();
        if let Err(requirement) = self.grounder.precondition(event) {
            self.best = Some((distance.of_a_miss(), (Move { event, roles }, requirement)));
        }
    }
}
