//! Which role to fill next, and how likely each candidate for it is to be in a cheapest plan.

use super::Lazy;
use super::casts::Cast;
use crate::engine::model::requirements::empty_roles;
use crate::engine::planning::oracle::{Aspect, Query, Search};
use crate::ir::{
    ChangeKind, Domain, EventId, Expr, ExprKind, Function, Mask, Slot, Spatial, TableId, Type,
    TypeId,
};
use crate::world::{EntityId, Frame, Value, value_in};

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub ordinal: EntityId,
    /// How many of the conditions on it are false now.
    unmet: u8,
    /// The event's cost, as far as that is known, with one for each of those conditions.
    estimate: f32,
    /// Whether no other has fewer unmet conditions, or none has a lower estimate.
    pub is_likeliest: bool,
}

impl Candidate {
    /// The lowest comes first. An estimate is never negative, so its bits are in its order.
    pub fn rank(&self) -> (bool, u32) {
        (!self.is_likeliest, self.estimate.to_bits())
    }
}

/// A condition on the role that is being filled.
struct Test<'a> {
    expr: &'a Expr,
    varies: bool,
    /// The two roles, if it says that one is in the other. That is looked up, since most casts are filled by it.
    presence: Option<[Slot; 2]>,
}

/// The roles that an expression reads, unless it also reads another variable.
pub(super) fn roles_read(expr: &Expr, count: usize) -> Option<Mask> {
    let mut roles = Some(0);
    expr.walk(&mut |part| {
        if let ExprKind::Slot(Slot(slot)) = part.kind {
            roles = roles.filter(|_| (slot as usize) < count).map(|roles: Mask| roles | 1 << slot);
        }
    });
    roles
}

impl<'a> Lazy<'_, 'a> {
    /// The role that the most conditions can judge. Those on what the planner cannot simply change about itself count first,
    /// and those on where somebody is count last, since a place is best chosen when all who meet there are known.
    pub(super) fn next_role(&self, cast: &Cast) -> usize {
        let program = self.grounder.solver.program;
        let (event, empty) = (&program.events[cast.event], empty_roles(&cast.roles));
        let planner = self.grounder.problem.agent.map(Value::Entity);
        let own: Mask = cast
            .roles
            .iter()
            .position(|it| Some(it) == planner.as_ref())
            .map_or(0, |role| 1 << role);
        let merit = |&role: &usize| {
            let (mut on_others, mut on_places, mut on_planner) = (0, 0, 0);
            let requirements = event
                .requirements
                .iter()
                .map(|it| (&program.conditions[it.condition].expr, it.roles));
            for (expr, reads) in
                requirements.chain(cast.amount).filter(|(_, reads)| reads & empty == 1 << role)
            {
                match self.presence_in(expr) {
                    _ if reads & own != 0 => on_planner += 1,
                    Some(_) => on_places += 1,
                    None => on_others += 1,
                }
            }
            (on_others, on_places, on_planner, std::cmp::Reverse(role))
        };
        (0..cast.roles.len())
            .filter(|role| cast.open & 1 << role != 0)
            .max_by_key(merit)
            .unwrap_or(0)
    }

    /// The candidates for a role that no fixed condition rules out.
    pub(super) fn rank(&mut self, cast: &Cast<'a>, role: usize) -> Vec<Candidate> {
        let program = self.grounder.solver.program;
        let (event, empty) = (&program.events[cast.event], empty_roles(&cast.roles));
        let Some(domain) = Domain::of(event.roles[role].ty) else { return Vec::new() };
        let due = event.requirements.iter().filter(|it| it.roles & empty == 1 << role);
        let tests: Vec<Test> =
            due.map(|it| self.test_of(&program.conditions[it.condition].expr)).collect();
        let is_known = |cost: &&Expr| match roles_read(cost, cast.roles.len()) {
            Some(reads) => reads & empty == 1 << role,
            None => cast.open == 1 << role,
        };
        let cost = event.planning.cost.as_ref().filter(is_known);
        let mut ranked = Vec::new();
        for ordinal in self.candidates(cast, role, domain) {
            self.grounder.spend(1);
            if self.is_cut_short() {
                break;
            }
            self.grounder.frame[role] = value_in(domain, ordinal);
            let Some(unmet) = self.count_unmet(&tests) else { continue };
            let cost =
                cost.and_then(|cost| self.grounder.constant(cost).number()).filter(|it| *it > 0.0);
            let estimate = (cost.unwrap_or(0.0) + f64::from(unmet)) as f32;
            ranked.push(Candidate { ordinal, unmet, estimate, is_likeliest: false });
        }
        let fewest = ranked.iter().map(|it| it.unmet).min();
        let lowest = ranked.iter().map(|it| it.estimate).fold(f32::INFINITY, f32::min);
        ranked
            .iter_mut()
            .for_each(|it| it.is_likeliest = Some(it.unmet) == fewest || it.estimate == lowest);
        ranked
    }

    /// Puts candidates in a random order. That differs from one plan to the next, so the task is not cached.
    pub(super) fn shuffle(&mut self, candidates: &mut [Candidate], event: EventId, role: usize) {
        let solver = self.grounder.solver;
        if let Type::Entity(_) = solver.program.events[event].roles[role].ty {
            let (stream, entities) =
                (solver.stream_for(self.grounder.problem), solver.world.entities());
            candidates.sort_by_cached_key(|it| stream.ticket(entities[it.ordinal].stream));
            self.grounder.oracle.log = None;
        }
    }

    /// The known candidates that are not in the cast already.
    fn candidates(&mut self, cast: &Cast, role: usize, domain: Domain) -> Vec<EntityId> {
        let (grounder, bound) = (&mut self.grounder, !empty_roles(&cast.roles));
        let shortcuts = &grounder.solver.program.events[cast.event].roles[role].shortcuts;
        let shortcuts: Vec<_> =
            grounder.usable(shortcuts).into_iter().filter(|it| it.needs & !bound == 0).collect();
        let (mut found, planner) = (Vec::new(), grounder.problem.agent);
        let others = if shortcuts.is_empty() {
            // The planner is listed apart, so that the others are in the same places for every agent.
            found.extend(planner.map(Value::Entity).filter(|it| grounder.is_known(it, domain)));
            self.domains
                .entry(domain)
                .or_insert_with(|| {
                    let search = Box::new(Search { domain, shortcuts, bound: 0, taken: 1 });
                    grounder.oracle.ask(
                        Query::Candidates(search, usize::MAX),
                        Frame::from_elem(planner.into(), 1),
                        None,
                    )
                })
                .clone()
        } else {
            let search = Box::new(Search { domain, shortcuts, bound, taken: cast.roles.len() });
            grounder.oracle.ask(Query::Candidates(search, usize::MAX), cast.roles.clone(), None)
        };
        let free = found
            .iter()
            .chain(others.items())
            .filter(|it| it.entity().is_none() || !cast.roles.contains(it));
        free.filter_map(Value::ordinal).map(|ordinal| EntityId(ordinal as u32)).collect()
    }

    fn test_of(&self, expr: &'a Expr) -> Test<'a> {
        Test { expr, varies: self.grounder.varies(expr), presence: self.presence_in(expr) }
    }

    fn presence_in(&self, expr: &Expr) -> Option<[Slot; 2]> {
        let program = self.grounder.solver.program;
        let is_place = |ty| matches!(ty, Type::Entity(ty) if program.is_a(ty, TypeId::PLACE));
        if let ExprKind::Apply(Function::Spatial(Spatial::In), args) = &expr.kind
            && let [ExprKind::Slot(entity), ExprKind::Slot(place)] = [&args[0].kind, &args[1].kind]
            && matches!(args[0].ty, Type::Entity(_))
            && is_place(args[1].ty)
        {
            Some([*entity, *place])
        } else {
            None
        }
    }

    /// Gives `None` if one of the tests is false, and no plan can change that.
    fn count_unmet(&mut self, tests: &[Test]) -> Option<u8> {
        let mut unmet = 0_u8;
        for test in tests {
            let roles = test
                .presence
                .map(|slots| slots.map(|it| self.grounder.frame[it.0 as usize].entity()));
            let (holds, may_change) = match roles {
                Some([Some(entity), Some(place)]) => {
                    let is_there = self.grounder.oracle.lists(Aspect::Places, entity, place);
                    (is_there, test.varies && (is_there || self.can_be_moved(entity)))
                }
                _ => (self.grounder.constant(test.expr).is_true(), test.varies),
            };
            if !holds && !may_change {
                return None;
            }
            unmet = unmet.saturating_add((!holds).into());
        }
        Some(unmet)
    }

    /// An agent who plans can move other agents only by events that it asks of them, or that move more than their lead.
    fn can_be_moved(&self, entity: EntityId) -> bool {
        let solver = self.grounder.solver;
        let moves_others = |&(event, position): &(EventId, usize)| {
            let event = &solver.program.events[event];
            let moved = match &event.effects[position].innermost().kind {
                ChangeKind::Put { entity, .. } => Some(entity),
                ChangeKind::Assign { keys, .. } | ChangeKind::Add { keys, .. } => keys.first(),
                ChangeKind::Each(..) => None,
            };
            event.planning.delegable.is_some() || moved.and_then(Expr::variable) != Some(Slot(0))
        };
        self.grounder.problem.agent.is_none_or(|planner| planner == entity)
            || !solver.world.entities()[entity].is_agent
            || solver.catalogue.writers[TableId::POS].iter().any(moves_others)
    }
}
