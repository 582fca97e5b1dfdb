//! Casts a role with `prefer least distance` by searching outwards, and stops at the first candidate who will do.

use super::Director;
use super::search::{CastingRequest, Search};
use crate::analysis::can_fault;
use crate::base::counters::Counter;
use crate::ir::{Event, Expr, ExprKind, Function, Id, Program, RoleKind, Spatial, Type, TypeId};
use crate::world::{EntityId, Frame};

/// Ranking this many costs less than asking the spatial index.
const FEW: usize = 32;

/// The radius of the first ring, in metres. Each ring is twice as wide as the last, and the last covers any map.
const FIRST_RADIUS: f64 = 8.0;
const RINGS: i32 = 23;

/// After this many candidates who will not do, the search asks whether nearly all of the pool is busy.
const FIRST_REFUSALS: usize = 8;

/// The one open role of a request, where its first preference is to be near something.
struct Aim<'p> {
    role: usize,
    pool: TypeId,
    distance: &'p Expr,
    target: &'p Expr,
}

impl Director<'_> {
    /// The cast that ranking the whole pool would give. With `None`, the pool has to be ranked after all, which also
    /// says why nobody can be cast.
    pub(super) fn cast_nearest(&self, request: &CastingRequest, roles: &Frame) -> Option<Frame> {
        let event = &self.program.events[request.claim.event];
        let aim = Aim::of(self.program, event, request)?;
        let count = self.world.entities().present_of(aim.pool);
        if count <= FEW {
            return None;
        }
        let mut frame = roles.clone();
        let mut eval = self.reality(&mut frame);
        let target = eval.value(aim.target).ok()?;
        let centre = eval.region_of(&target)?;

        let mut search = Search::new(*self, request, roles.clone());
        let (mut budget, mut refusals, mut searched) = (count, 0, f64::NEG_INFINITY);
        for radius in (0..RINGS).map(|ring| FIRST_RADIUS * f64::from(1 << ring)) {
            let scope = (Some(centre.grown(radius)), None);
            let near = self.world.entities_in(self.program, aim.pool, scope, budget)?;
            budget -= near.len();
            Counter::Candidate.add(near.len());
            let mut ring = Vec::new();
            for entity in near {
                eval.frame[aim.role] = entity.into();
                let distance = eval.value(aim.distance).ok()?.number();
                let in_ring = distance.filter(|it| searched < *it && *it <= radius);
                ring.extend(in_ring.map(|distance| (distance, entity)));
            }
            ring.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            ring.dedup();

            // Those who are equally near are ranked as usual, by the other preferences and by the seed.
            for equals in ring.chunk_by(|a, b| a.0 == b.0) {
                if let Some(cast) = search.best_among(equals.iter().map(|it| it.1).collect())? {
                    return Some(cast);
                }
                refusals += 1;
                if refusals == FIRST_REFUSALS
                    && search.vacancies(aim.role, aim.pool, count.isqrt()).is_some()
                {
                    return None;
                }
            }
            searched = radius;
        }
        None
    }
}

impl Search<'_> {
    /// The best cast with one of these candidates, if there is any. It gives `None` on an error.
    fn best_among(&mut self, candidates: Vec<EntityId>) -> Option<Option<Frame>> {
        self.candidates = Some(candidates);
        self.fill(0).ok()?;
        Some(self.best.take().map(|(_, cast)| cast))
    }
}

impl<'p> Aim<'p> {
    fn of(program: &Program, event: &'p Event, request: &CastingRequest) -> Option<Aim<'p>> {
        let first = event.preferences.first().filter(|it| !it.most)?;
        let ExprKind::Apply(Function::Spatial(Spatial::Distance), ends) = &first.value.kind else {
            return None;
        };
        let role = request.open.trailing_zeros() as usize;
        let declared = event.roles.get(role).filter(|_| request.open == 1 << role)?;
        let Type::Entity(pool) = declared.ty else { return None };

        let is_role = |expr: &Expr| expr.variable().is_some_and(|slot| slot.index() == role);
        let is_own_end = |end: &Expr| {
            is_role(end)
                || matches!(&end.kind, ExprKind::Apply(Function::Spatial(Spatial::Position), args) if is_role(&args[0]))
        };
        let target = &ends[1 - ends.iter().position(is_own_end)?];
        let is_group = |position: usize| event.roles[position].size.is_some();
        let reads_group =
            (0..event.roles.len()).any(|it| first.roles & 1 << it != 0 && is_group(it));

        // Ranking the whole pool would meet an error that only a distant candidate gives.
        let conditions = event.requirements.iter().map(|it| &program.conditions[it.condition].expr);
        let mut tests = conditions.chain(event.preferences[1..].iter().map(|it| &it.value));
        let is_simple = declared.kind != RoleKind::Optional
            && !reads_group
            && target.find(&is_role).is_none()
            && tests.all(|test| test.find(&can_fault).is_none());
        is_simple.then_some(Aim { role, pool, distance: &first.value, target })
    }
}
