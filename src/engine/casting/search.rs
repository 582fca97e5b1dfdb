//! The director: fills the open roles of an event.
//!
//! It binds one role at a time, tests each conjunct as soon as it can, and takes candidates from the
//! indexes that the conditions allow. With no `prefer`, it stops at the first cast that works.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Director;
use crate::engine::model::bans::bans_at;
use crate::engine::model::claim::Claim;
use crate::engine::model::live::viewer;
use crate::engine::model::reasons::Reason;
use crate::engine::model::requirements::{empty_roles, meets, suits_member};
use crate::ir::{Domain, Event, EventId, Mask, Requirement, RequirementKind, RoleKind, Time};
use crate::world::{EntityId, Eval, Frame, Outcome, Show, Stream, Value, value_in};

pub(crate) struct CastingRequest {
    pub claim: Claim,
    pub open: Mask,
    /// The time of the booking, if this is for one. A booking is cast by `where` alone, and not by who is busy now.
    pub booking: Option<Time>,
    /// The entity that is being replaced.
    pub barred: Option<EntityId>,
    /// The agents who have already been replaced in this instant.
    pub unfit: FxHashSet<EntityId>,
}

pub(crate) enum Casting {
    Cast(Frame),
    /// Those who qualify for this role are busy.
    Busy(usize),
    Nobody(Reason),
}

/// Which obstacles a search ignores.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Leniency {
    None,
    /// It ignores a ban on an agent whom the request named.
    NamedBans,
    /// It also ignores that candidates are busy, to learn whether waiting would help.
    Busy,
}

/// The values of the `prefer` clauses, and then how many of the cast are not free. A lower score is better.
pub(crate) type Score = (SmallVec<[f64; 2]>, usize);

pub(super) struct Search<'s> {
    pub director: Director<'s>,
    pub request: &'s CastingRequest,
    pub event: &'s Event,
    pub roles: Frame,
    pub bound: Mask,
    pub leniency: Leniency,
    /// The single roles that have to be filled, those that `prefer` reads first.
    pub order: SmallVec<[usize; 4]>,
    /// The only candidates for the one open role, in the order in which they were made.
    pub candidates: Option<Vec<EntityId>>,
    pub engaged: usize,
    pub best: Option<(Score, Frame)>,
    pub stream: Stream,
    pub tries: usize,
    pub span: Option<(Time, Time)>,
    pub busy_role: Option<usize>,
    met_ban: bool,
    /// A role and a requirement that hold in reality, and not in the lead's beliefs.
    unknown: Option<(usize, usize)>,
    /// The most roles that any attempt filled, with the role and the requirement that stopped it.
    pub furthest_failure: (usize, usize, Option<usize>),
}

impl CastingRequest {
    pub fn now(claim: Claim, open: Mask) -> CastingRequest {
        CastingRequest { claim, open, booking: None, barred: None, unfit: FxHashSet::default() }
    }
}

/// The stream that orders equally good candidates. It differs for each instant, and each time that the event begins.
pub(crate) fn casting_stream(show: Show, event: EventId, roles: &[Value]) -> Stream {
    let named = roles.iter().find_map(Value::entity);
    let stream = named
        .map_or_else(|| Stream::seeded(show.world.seed()), |it| show.world.entities()[it].stream);
    stream
        .named(&show.program.events[event].name)
        .with(show.world.occurrences().traits[event].begun)
        .with(show.world.now().cast_unsigned())
}

/// When somebody may come to qualify by time or by walking, with no signal to say so.
pub(crate) fn next_qualification(
    show: Show,
    event: &Event,
    open: Mask,
    mut roles: Frame,
) -> Outcome<Option<Time>> {
    let mut eval = Eval::new(show.program, show.world, &mut roles).watching();
    for requirement in &event.requirements {
        let (own, condition) =
            (requirement.roles & open, &show.program.conditions[requirement.condition].expr);
        let role = own.trailing_zeros() as usize;
        match event.roles.get(role).and_then(|role| Domain::of(role.ty)) {
            _ if !crate::analysis::drifts(show.program, condition) => {}
            // Trying every combination would cost more than looking again now and then.
            Some(_) if own.count_ones() > 1 => eval.sample(),
            Some(domain) => {
                for &candidate in eval.candidates(domain, &[], 0).iter() {
                    eval.frame[role] = value_in(domain, candidate);
                    eval.test(condition)?;
                }
            }
            None => drop(eval.test(condition)?),
        }
    }
    Ok(eval.wake)
}

impl Director<'_> {
    pub fn cast(&self, request: &CastingRequest, roles: Frame) -> Outcome<Casting> {
        if let Some(cast) = self.cast_nearest(request, &roles) {
            return Ok(Casting::Cast(cast));
        }
        let mut search = Search::new(*self, request, roles);
        for leniency in [Leniency::None, Leniency::NamedBans, Leniency::Busy] {
            let is_worth_it = match leniency {
                Leniency::None => true,
                Leniency::NamedBans => search.met_ban,
                Leniency::Busy => search.busy_role.is_some(),
            };
            if let Some(role) = search.busy_role.filter(|_| leniency == Leniency::Busy)
                && search.event.requirements.is_empty()
                && search.event.rulings.is_empty()
                && request.open == 1 << role
                && search.order.len() == 1
            {
                // Nothing but being busy can rule anybody out.
                return Ok(Casting::Busy(role));
            }
            search.leniency = leniency;
            if is_worth_it && search.fill(0)? {
                return Ok(match (search.best.take(), search.busy_role) {
                    (Some((score, roles)), _) if leniency < Leniency::Busy => {
                        Casting::Cast(search.draw_among_ties(score, roles)?)
                    }
                    (_, role) => Casting::Busy(role.unwrap_or(0)),
                });
            }
        }
        if let Some((role, requirement)) = search.unknown {
            return Ok(Casting::Nobody(Reason::Unknown(request.claim.event, role, requirement)));
        }
        let (_, role, requirement) = search.furthest_failure;
        Ok(Casting::Nobody(Reason::Nobody {
            event: request.claim.event,
            role,
            requirement,
            is_banned: search.met_ban,
        }))
    }
}

impl<'s> Search<'s> {
    pub fn new(director: Director<'s>, request: &'s CastingRequest, roles: Frame) -> Search<'s> {
        let event = &director.program.events[request.claim.event];
        let is_needed = |&role: &usize| {
            request.open & 1 << role != 0
                && event.roles[role].size.is_none()
                && event.roles[role].kind != RoleKind::Optional
        };
        let mut order = SmallVec::<[usize; 4]>::new();
        (0..event.roles.len()).filter(is_needed).for_each(|role| order.push(role));
        if !event.preferences.is_empty() {
            order.sort_by_key(|role| {
                event
                    .preferences
                    .iter()
                    .position(|it| it.roles & 1 << role != 0)
                    .unwrap_or(usize::MAX)
            });
        }
        let mut stream = casting_stream(director.show(), request.claim.event, &roles);
        if let Some(time) = request.booking {
            // Many occurrences may be booked in one instant, with no beginning between them to change the stream.
            stream = stream.with(time.cast_unsigned()).with(director.roster.booking_count() as u64);
        }
        Search {
            director,
            request,
            event,
            roles,
            bound: !request.open,
            leniency: Leniency::None,
            order,
            candidates: None,
            engaged: 0,
            best: None,
            stream,
            tries: 0,
            span: None,
            busy_role: None,
            met_ban: false,
            unknown: None,
            furthest_failure: (0, request.open.trailing_zeros() as usize, None),
        }
    }

    /// Fills the roles from this one on, and says whether any cast was found.
    pub fn fill(&mut self, depth: usize) -> Outcome<bool> {
        let Some(&role) = self.order.get(depth) else { return self.complete() };
        let is_ranked = self.leniency < Leniency::Busy && self.is_ranked(role);
        let mut is_found = false;
        if is_ranked {
            for (score, candidate) in self.ranked(role)? {
                self.place(role, candidate, score.1);
                if self.can_improve()? {
                    is_found |= self.fill(depth + 1)?;
                }
                self.unplace(role, score.1);
            }
            return Ok(is_found);
        }
        self.each_candidate(role, &mut |search, candidate, cost| {
            search.place(role, candidate, cost);
            is_found = search.fill(depth + 1)?;
            search.unplace(role, cost);
            Ok(is_found)
        })?;
        Ok(is_found)
    }

    pub fn place(&mut self, role: usize, value: Value, cost: usize) {
        self.roles[role] = value;
        self.bound |= 1 << role;
        self.engaged += cost;
    }

    pub fn unplace(&mut self, role: usize, cost: usize) {
        self.roles[role] = Value::None;
        self.bound &= !(1 << role);
        self.engaged -= cost;
    }

    pub fn counts(&self, requirement: &Requirement) -> bool {
        let has_begun = self.director.roster.has_begun(&self.request.claim);
        match requirement.kind {
            RequirementKind::Where(_) => true,
            RequirementKind::Initially if has_begun => requirement.roles & self.request.open != 0,
            _ => self.request.booking.is_none(),
        }
    }

    /// Tests the conjuncts that this candidate completes.
    pub fn qualifies(&mut self, role: usize, candidate: &Value) -> Outcome<bool> {
        if self.event.requirements.is_empty() {
            return Ok(true);
        }
        let is_group = self.event.roles[role].size.is_some();
        self.roles[role] = candidate.clone();
        let usable = (self.bound | 1 << role) & !empty_roles(&self.roles);
        let mut passes = true;
        for (position, requirement) in self.event.requirements.iter().enumerate() {
            let is_own = requirement.kind == RequirementKind::Where(role);
            let is_due =
                (is_own || requirement.roles & 1 << role != 0) && requirement.roles & !usable == 0;
            if !is_due || !self.counts(requirement) {
                continue;
            }
            let mut roles = self.roles.clone();
            let mut eval = self.director.reality(&mut roles);
            let is_met = if is_group && !is_own {
                suits_member(&mut eval, requirement, role, candidate)?
            } else {
                meets(&mut eval, requirement)?
            };
            if !is_met {
                self.note_failure(role, Some(position));
                passes = false;
                break;
            }
        }
        self.roles[role] = Value::None;
        Ok(passes)
    }

    pub fn note_failure(&mut self, role: usize, requirement: Option<usize>) {
        self.furthest_failure =
            self.furthest_failure.max((self.bound.count_ones() as usize, role, requirement));
    }

    /// Fills the groups and optional roles once the single roles are filled, and keeps the cast if it is the best so
    /// far.
    pub fn complete(&mut self) -> Outcome<bool> {
        let score = if self.event.preferences.is_empty() {
            (SmallVec::new(), self.engaged)
        } else {
            self.score()?.0
        };
        let has_others = self.bound != Mask::MAX;
        let before = has_others.then(|| (self.roles.clone(), self.bound));
        let is_cast = (!has_others || self.fill_groups()?) && self.is_acceptable()?;
        if is_cast {
            self.best = Some((score, self.roles.clone()));
        }
        if let Some(before) = before {
            (self.roles, self.bound) = before;
        }
        Ok(is_cast)
    }

    /// The whole cast has to meet the conditions in reality and as its lead sees them, and break no ban.
    pub fn is_acceptable(&mut self) -> Outcome<bool> {
        if self.event.requirements.is_empty() && self.event.rulings.is_empty() {
            return Ok(true);
        }
        let (director, open, empty) = (self.director, self.request.open, empty_roles(&self.roles));
        let lead = viewer(self.event, &self.roles);
        for (position, requirement) in self.event.requirements.iter().enumerate() {
            let is_directed =
                matches!(requirement.kind, RequirementKind::Where(role) if open & 1 << role != 0);
            let concerns_cast = requirement.roles & open != 0;
            let is_judged = concerns_cast
                || is_directed
                || (lead.is_some() && open & 1 != 0 && self.request.barred.is_none());
            if !is_judged || requirement.roles & empty != 0 || !self.counts(requirement) {
                continue;
            }
            let is_true = !(concerns_cast || is_directed)
                || meets(&mut director.reality(&mut self.roles.clone()), requirement)?;
            if !is_true
                || !(is_directed
                    || meets(
                        &mut director.reality(&mut self.roles.clone()).believed_by(lead),
                        requirement,
                    )?)
            {
                let blamed = if concerns_cast { requirement.roles & open } else { open };
                self.unknown = self.unknown.or((is_true && concerns_cast)
                    .then_some((blamed.trailing_zeros() as usize, position)));
                self.note_failure(blamed.trailing_zeros() as usize, Some(position));
                return Ok(false);
            }
        }
        if self.event.rulings.is_empty() || self.request.booking.is_some() {
            return Ok(true);
        }
        let chosen = || {
            (0..self.event.roles.len())
                .filter(|role| open & 1 << role != 0)
                .flat_map(|role| self.roles[role].entities())
        };
        let is_chosen = |agent: EntityId| chosen().any(|it| it == agent);
        let bans = bans_at(
            director.show(),
            director.world.stamp(),
            self.request.claim.event,
            &self.roles,
        )?;
        let is_banned = bans.iter().any(|ban| {
            ban.priority >= self.request.claim.priority
                && (self.leniency == Leniency::None || is_chosen(ban.agent))
        });
        self.met_ban |= is_banned;
        Ok(!is_banned)
    }
}
