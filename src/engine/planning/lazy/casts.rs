//! Fills the roles of the events that would serve a demand, and makes moves of the casts that are whole.

use rustc_hash::FxHashMap;

use super::Lazy;
use super::ranking::Candidate;
use crate::engine::model::moves::Move;
use crate::engine::model::requirements::empty_roles;
use crate::engine::planning::grounding::{Fluent, Want};
use crate::engine::planning::limits::BYTES_OF_CAST;
use crate::engine::planning::operators::{Achiever, has_doubles};
use crate::engine::planning::oracle::Query;
use crate::ir::{Domain, EventId, Expr, Mask};
use crate::plan::{Change, Condition, Expression, OperatorId, Relation, Subject};
use crate::world::{Frame, Value, value_in};

/// How many candidates for a role are tried before the aim turns out to need more.
#[derive(Clone, Copy)]
pub(in crate::engine::planning) struct Breadth {
    /// How many of the likeliest.
    likeliest: usize,
    /// How many besides. Equally likely ones are taken all together or not at all, so that none is favoured.
    others: usize,
}

impl Breadth {
    pub const SAMPLE: Breadth = Breadth { likeliest: 8, others: 0 };
    pub const NARROW: Breadth = Breadth { likeliest: usize::MAX, others: 4 };
    pub const WIDE: Breadth = Breadth { likeliest: usize::MAX, others: 64 };
    pub const ALL: Breadth = Breadth { likeliest: usize::MAX, others: usize::MAX };
}

/// The entities that the planner knows, by type.
pub(super) type Domains = FxHashMap<Domain, Value>;

/// An event that would serve a demand, with the roles that have been filled so far.
#[derive(Clone)]
pub(super) struct Cast<'a> {
    pub demand: usize,
    pub event: EventId,
    pub roles: Frame,
    /// The roles that a plan has yet to fill.
    pub open: Mask,
    /// The role that was filled last. The conditions that do not read it have been checked.
    newest: Option<usize>,
    /// The amount that the event adds to the fluent, if the demand is for a rise or a fall, and the roles that it reads.
    pub amount: Option<(&'a Expr, Mask)>,
    /// The conditions of a whole cast, once they are translated.
    precondition: Option<Condition>,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Hopeful,
    /// It waits for its amount to go the right way.
    Unhelpful,
    /// It is impossible, and is grounded only to show that.
    Example,
}

/// The candidates for a role that have not been tried, with the likeliest last.
pub(super) struct Dormant<'a> {
    cast: Cast<'a>,
    role: usize,
    rest: Vec<Candidate>,
    /// How many may be woken at once.
    most: usize,
}

impl Dormant<'_> {
    pub fn count(&self) -> usize {
        self.rest.len()
    }

    /// How many of the next candidates are equally likely.
    fn level(&self, after: usize) -> usize {
        let mut next = self.rest.iter().rev().skip(after).peekable();
        let first = next.peek().map(|it| it.rank());
        next.take_while(|it| Some(it.rank()) == first).count()
    }
}

impl<'a> Cast<'a> {
    pub fn as_example(&self) -> Option<Cast<'a>> {
        (self.progress == Progress::Hopeful)
            .then(|| Cast { progress: Progress::Example, ..self.clone() })
    }

    fn is_due(&self, reads: Mask) -> bool {
        reads & empty_roles(&self.roles) == 0
            && self.newest.is_none_or(|role| reads & 1 << role != 0)
    }
}

impl<'a> Lazy<'_, 'a> {
    /// Starts a cast for each way in which an event could serve a demand.
    pub(super) fn open(&mut self, demand: usize) {
        let (fluent, want) = (self.demands[demand].fluent, self.demands[demand].want);
        for Achiever { event, mut cast, amount } in self.grounder.achievers(fluent, want) {
            let Some(unknowns) = self.grounder.open_roles(event, &mut cast) else { continue };
            let open = unknowns.iter().fold(0, |open: Mask, it| open | 1 << it.0);
            self.grounder.allocate(BYTES_OF_CAST);
            self.grounder.out.searched.push(Move { event, roles: cast.clone() });
            let amount =
                amount.and_then(|it| Some((it, super::ranking::roles_read(it, cast.len())?)));
            let (newest, precondition, progress) = (None, None, Progress::Hopeful);
            let cast =
                Cast { demand, event, roles: cast, open, newest, amount, precondition, progress };
            self.agenda.extend((!has_doubles(&cast.roles)).then_some(cast));
        }
    }

    pub(super) fn advance(&mut self, mut cast: Cast<'a>) {
        self.grounder.frame = cast.roles.clone();
        if cast.progress != Progress::Example {
            match self.first_obstacle(&mut cast) {
                Some(obstacle) if obstacle.is_false() => return,
                Some(obstacle) => return self.wait(cast, obstacle),
                None => {}
            }
        }
        if cast.open == 0 { self.complete(cast) } else { self.fill_role(cast) }
    }

    /// A condition of the roles filled so far that is out of reach.
    fn first_obstacle(&mut self, cast: &mut Cast<'a>) -> Option<Condition> {
        if let Some((amount, _)) = cast.amount.filter(|(_, reads)| cast.is_due(*reads)) {
            let is_rise = self.demands[cast.demand].want == Want::More;
            let relation = if is_rise { Relation::Greater } else { Relation::Less };
            let amount = self.grounder.number(amount, Want::Any);
            let helps = Condition::compare(amount, relation, Expression::Constant(0.0));
            if self.obstacle_in(&helps).is_some() {
                cast.progress = Progress::Unhelpful;
                return Some(helps);
            }
        }
        cast.progress = Progress::Hopeful;
        let program = self.grounder.solver.program;
        // A whole cast has all its conditions checked as a move.
        let requirements =
            program.events[cast.event].requirements.iter().filter(|_| cast.open != 0);
        requirements.filter(|it| cast.is_due(it.roles)).find_map(|requirement| {
            let test = self
                .grounder
                .condition(&program.conditions[requirement.condition].expr, Some(true));
            self.obstacle_in(&test).cloned()
        })
    }

    fn fill_role(&mut self, cast: Cast<'a>) {
        let role = self.next_role(&cast);
        let mut rest = self.rank(&cast, role);
        let likeliest = rest.iter().filter(|it| it.is_likeliest).count();
        if likeliest > self.breadth.likeliest {
            self.shuffle(&mut rest, cast.event, role);
        }
        rest.sort_by_key(Candidate::rank);
        rest.reverse();
        let is_example = cast.progress == Progress::Example;
        let mut dormant = Dormant { cast, role, rest, most: self.breadth.likeliest };
        if is_example {
            return self.wake(&mut dormant, 1);
        }
        let (mut count, mut room) = (likeliest.min(self.breadth.likeliest), self.breadth.others);
        while let level @ 1.. = dormant.level(count)
            && level <= room
        {
            (count, room) = (count + level, room - level);
        }
        self.wake(&mut dormant, count);
        self.put_to_sleep(dormant);
    }

    pub(super) fn wake_more(&mut self, mut dormant: Dormant<'a>) {
        dormant.most = dormant.most.saturating_mul(2);
        let count = dormant.level(0).min(dormant.most);
        self.wake(&mut dormant, count);
        if dormant.count() > 0 {
            self.demands[dormant.cast.demand].dormant.push(dormant);
        }
    }

    fn put_to_sleep(&mut self, mut dormant: Dormant<'a>) {
        if dormant.count() > 0 {
            dormant.rest.shrink_to_fit();
            self.grounder.allocate(size_of_val(&dormant.rest[..]));
            self.demands[dormant.cast.demand].dormant.push(dormant);
        }
    }

    fn wake(&mut self, Dormant { cast, role, rest, .. }: &mut Dormant<'a>, count: usize) {
        let ty = self.grounder.solver.program.events[cast.event].roles[*role].ty;
        let Some(domain) = Domain::of(ty) else { return };
        for candidate in rest.drain(rest.len().saturating_sub(count)..) {
            let mut child =
                Cast { open: cast.open & !(1 << *role), newest: Some(*role), ..cast.clone() };
            child.roles[*role] = value_in(domain, candidate.ordinal);
            self.grounder.allocate(BYTES_OF_CAST);
            // Going deep first gives some whole casts even if a limit stops the rest.
            self.agenda.push_front(child);
        }
    }

    fn complete(&mut self, mut cast: Cast<'a>) {
        let key = (cast.event, self.grounder.key_of(&cast.roles));
        if let Some(&known) = self.grounder.known_moves.get(&key) {
            return known.into_iter().for_each(|_| self.serve(cast.demand));
        }
        let translated =
            cast.precondition.take().or_else(|| self.grounder.precondition(cast.event).ok());
        let Some(precondition) = translated else {
            self.grounder.known_moves.insert(key, None);
            return;
        };
        let is_example = cast.progress == Progress::Example;
        if is_example {
            self.add_root(precondition.clone());
        } else if let Some(obstacle) = self.obstacle_in(&precondition).cloned() {
            return self.wait(Cast { precondition: Some(precondition), ..cast }, obstacle);
        }
        self.demand(&precondition);
        let operator = self.grounder.add_operator(cast.event, precondition);
        // A move that is ruled out stays in the task, where it can be blamed, but brings nothing within reach.
        let operator = operator.filter(|_| !self.is_ruled_out(&cast) && !is_example);
        self.grounder.known_moves.insert(key, operator);
        if let Some(operator) = operator {
            self.allow(operator);
            self.serve(cast.demand);
        }
    }

    fn is_ruled_out(&mut self, cast: &Cast) -> bool {
        let (event, roles) = (cast.event, &cast.roles);
        let is_left_out =
            self.grounder.problem.left_out.iter().any(|it| it.event == event && it.roles == *roles);
        let has_rulings = !self.grounder.solver.program.events[event].rulings.is_empty();
        is_left_out
            || has_rulings
                && self.grounder.oracle.ask(Query::IsBanned(event), roles.clone(), None).is_true()
    }

    /// Brings an operator's effects within reach, and demands all that they read.
    fn allow(&mut self, operator: OperatorId) {
        self.read_start();
        let (out, mut reads) = (&self.grounder.out, Vec::new());
        for effect in &out.task.operator(operator).effects {
            effect.condition.visit_reads(&mut |subject| reads.push(subject));
            for change in &effect.changes {
                change.operand().inspect(|it| it.visit_reads(&mut |subject| reads.push(subject)));
                self.changed.extend(
                    self.reachable.allow(change).then(|| out.position_of(change.subject())),
                );
            }
        }
        reads.into_iter().for_each(|subject| self.add_demand(subject, Want::Any));
    }

    /// Takes a demand on a place or on history as met, since those effects are added only when grounding ends.
    fn serve(&mut self, demand: usize) {
        let changes = match (self.fluent_of(demand), self.demands[demand].want) {
            (None | Some((Fluent::Fact(..), _)), _) => return,
            (Some((_, Subject::Variable(count))), _) => {
                vec![Change::Increase(count, Expression::Constant(1.0))]
            }
            (Some((_, Subject::Atom(atom))), Want::Is(0.0)) => vec![Change::Delete(atom)],
            (Some((_, Subject::Atom(atom))), Want::Is(_)) => vec![Change::Add(atom)],
            (Some((_, Subject::Atom(atom))), _) => vec![Change::Add(atom), Change::Delete(atom)],
        };
        for change in changes {
            self.changed
                .extend(self.reachable.allow(&change).then_some(self.demands[demand].fluent));
        }
    }
}
