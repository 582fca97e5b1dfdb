//! Whom the director may try for one role, and in what order.

use smallvec::SmallVec;

use super::estimates::expected_length;
use super::lottery::Lottery;
use super::search::{Leniency, Search};
use crate::base::counters::Counter;
use crate::engine::kernel::keys::LiveKey;
use crate::engine::model::claim::Access;
use crate::ir::{Domain, Event, RoleKind, Type, TypeId};
use crate::source::{Code, Diagnostic};
use crate::world::{EntityId, Outcome, Value};

/// The most candidates that one casting may try.
const MAX_TRIES: usize = 20_000_000;
/// A pool of up to this size is searched without an index.
const SMALL_POOL: usize = 16;

/// After this many candidates, a search asks whether all but [`FEW_VACANCIES`] of the pool are busy.
const FIRST_TRIES: usize = 4;
const FEW_VACANCIES: usize = 8;

impl Search<'_> {
    /// Visits the candidates who qualify and can be had, until `visit` returns true. Free ones come first, and the seed
    /// orders the rest.
    pub fn each_candidate(
        &mut self,
        role: usize,
        visit: &mut dyn FnMut(&mut Self, Value, usize) -> Outcome<bool>,
    ) -> Outcome {
        let stream = self.stream.with(role as u64);
        match Domain::of(self.event.roles[role].ty) {
            Some(Domain::Entities(ty)) => {
                let entities = self.director.world.entities();
                let given = self.candidates.take();
                let is_given = given.is_some();
                let shortlist = given.or_else(|| self.indexed(role, ty));
                let mut lottery = Lottery::new(entities, ty, shortlist.as_deref(), stream);
                let mut drawn = 0;
                let next = |search: &Self| {
                    if drawn == FIRST_TRIES {
                        lottery.narrow(|_| search.vacancies(role, ty, FEW_VACANCIES));
                    }
                    drawn += 1;
                    let entity = lottery.next_pick().or_else(|| {
                        lottery.narrow(|most| search.vacancies(role, ty, most));
                        lottery.next()
                    });
                    entity.map(Value::Entity)
                };
                let is_stopped = self.visit_in_order(role, next, visit)?;
                if let Some(shortlist) = shortlist.filter(|_| !is_stopped && !is_given) {
                    self.try_one_left_out(role, ty, &shortlist);
                }
            }
            Some(Domain::Members(id)) => {
                let mut members: Vec<u64> =
                    (0..self.director.program.enums[id].members.len() as u64).collect();
                members.sort_by_key(|&member| stream.with(member).0);
                let mut members = members.into_iter().map(|it| Value::Int(it as i64));
                self.visit_in_order(role, |_| members.next(), visit)?;
            }
            Some(Domain::Range) | None => {}
        }
        Ok(())
    }

    /// A shortlist of candidates from an index, if one applies.
    fn indexed(&mut self, role: usize, ty: TypeId) -> Option<Vec<EntityId>> {
        let (director, shortcuts) = (self.director, &self.event.roles[role].shortcuts);
        let count = director.world.entities().recent(ty).len();
        if shortcuts.is_empty() || count <= SMALL_POOL || self.request.booking.is_some() {
            return None;
        }
        // Where many qualify, a few tries at random find one sooner than the index can be read.
        let limit = if self.is_ranked(role) { count } else { count.min(4 * count.isqrt()) };
        director.reality(&mut self.roles).narrowed(shortcuts, self.bound, limit)
    }

    /// Those who may not be busy. The first busy candidate decides which role a wait names, so none is left out until
    /// one has been met.
    pub fn vacancies(&self, role: usize, ty: TypeId, most: usize) -> Option<Vec<EntityId>> {
        let skips_busy = self.busy_role.is_some()
            && self.request.booking.is_none()
            && self.leniency != Leniency::Busy;
        let (claim, role) = (&self.request.claim, &self.event.roles[role]);
        skips_busy.then(|| self.director.roster.vacancies(claim, role, ty, most))?
    }

    /// Visits the free candidates, and then the engaged ones. Says whether `visit` stopped the search.
    fn visit_in_order(
        &mut self,
        role: usize,
        mut next: impl FnMut(&Self) -> Option<Value>,
        visit: &mut dyn FnMut(&mut Self, Value, usize) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let (members, owners) = (std::mem::take(&mut self.roles[role]), self.own_lineage(role));
        let (mut engaged, mut is_stopped) = (Vec::new(), false);
        while let Some(candidate) = next(self) {
            Counter::Candidate.add(1);
            // In a busy pool most things are taken. Once one has shown that the role is busy, the others can be skipped
            // cheaply.
            if let Some(own) = owners.as_deref().filter(|_| self.busy_role.is_some())
                && let Value::Entity(thing) = candidate
                && self.director.roster.last_holder(thing).is_some_and(|it| !own.contains(&it))
            {
                self.tries += 1;
                continue;
            }
            match self.cost_of(role, &candidate, &members)? {
                Some(0) => {
                    is_stopped = self.qualifies(role, &candidate)? && visit(self, candidate, 0)?
                }
                Some(_) => engaged.push(candidate),
                None => {}
            }
            if is_stopped {
                break;
            }
        }
        for candidate in engaged {
            is_stopped =
                is_stopped || (self.qualifies(role, &candidate)? && visit(self, candidate, 1)?);
        }
        self.roles[role] = members;
        Ok(is_stopped)
    }

    /// Tests one entity that the index left out, so that a failure can name the condition that rules such entities out.
    fn try_one_left_out(&mut self, role: usize, ty: TypeId, shortlist: &[EntityId]) {
        let entities = self.director.world.entities();
        let is_left_out =
            |it: &&EntityId| shortlist.binary_search(it).is_err() && entities.is_present(**it);
        if let Some(&other) = entities.recent(ty).iter().find(is_left_out) {
            let members = std::mem::take(&mut self.roles[role]);
            self.qualifies(role, &other.into()).ok();
            self.roles[role] = members;
        }
    }

    /// For a role that competes for things now: the requester and its ancestors, whose things it may share.
    fn own_lineage(&self, role: usize) -> Option<SmallVec<[LiveKey; 4]>> {
        let (director, declared) = (self.director, &self.event.roles[role]);
        let is_contended = declared.kind == RoleKind::Exclusive
            && self.request.booking.is_none()
            && self.leniency != Leniency::Busy
            && !self.request.claim.assumes_things_free
            && matches!(declared.ty, Type::Entity(ty) if ty != TypeId::ENTITY && !director.program.is_a(ty, TypeId::AGENT));
        is_contended.then(|| director.roster.lineage(&self.request.claim))
    }

    /// Gives 0 for a free candidate, 1 for an engaged one, and `None` for one who cannot be had.
    #[inline(never)]
    fn cost_of(
        &mut self,
        role: usize,
        candidate: &Value,
        members: &Value,
    ) -> Outcome<Option<usize>> {
        self.tries += 1;
        if self.tries > MAX_TRIES {
            return Err(too_many_tries(self.event));
        }
        let (director, declared) = (self.director, &self.event.roles[role]);
        let (&Value::Entity(entity), Some(Domain::Entities(ty))) =
            (candidate, Domain::of(declared.ty))
        else {
            return Ok(Some(0));
        };
        let access = if self.request.booking.is_some() || self.leniency == Leniency::Busy {
            Access::Free
        } else {
            director.roster.access(&self.request.claim, declared, entity)
        };
        if matches!(access, Access::Busy(_)) && self.busy_role.is_some() {
            return Ok(None);
        }
        let has_it = |value: &Value| value.entities().any(|it| it == entity);
        let is_cast = has_it(members) || self.roles.iter().take(self.event.roles.len()).any(has_it);
        let is_there = director.world.entities().is_present(entity)
            && director.program.is_a(director.world.entities()[entity].ty, ty);
        let is_barred = self.request.barred == Some(entity) || self.request.unfit.contains(&entity);
        if is_cast || !is_there || is_barred {
            return Ok(None);
        }
        if self.leniency == Leniency::Busy {
            return Ok(Some(0));
        }
        let is_at_work = access == Access::Engaged
            && director.roster.is_at_work_for(&self.request.claim, entity);
        if matches!(access, Access::Busy(_))
            || is_at_work
            || (declared.kind != RoleKind::About && self.is_booked(entity))
        {
            self.busy_role.get_or_insert(role);
            return Ok(None);
        }
        Ok(Some(usize::from(access == Access::Engaged)))
    }

    fn is_booked(&mut self, entity: EntityId) -> bool {
        let (director, from) =
            (self.director, self.request.booking.unwrap_or(self.director.world.now()));
        let mut span = || {
            *self.span.get_or_insert_with(|| {
                (
                    from,
                    from.saturating_add(expected_length(director.show(), self.event, &self.roles)),
                )
            })
        };
        director.roster.is_booked(&self.request.claim, entity, &mut span)
    }
}

#[cold]
fn too_many_tries(event: &Event) -> Diagnostic {
    let millions = MAX_TRIES / 1_000_000;
    let message = format!("casting `{}` has tried {millions} million candidates", event.name);
    let help = "give each role a `where` of its own, or use a group for roles that are alike";
    Diagnostic::error(Code::TOO_MUCH, event.span, message).with_help(help)
}
