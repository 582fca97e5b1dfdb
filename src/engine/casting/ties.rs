//! Makes the director's draw uniform over whole casts, where several roles are open.
//!
//! Filling one role after another favours some casts: of two leads, the one with fewer possible partners would give
//! each of them a larger share. So once the search has found one best cast, the draw among its equals is made anew.
//! First each role is drawn by itself, and the result is taken if it is a best cast too (rejection sampling). Where
//! such casts are rare, they are listed, and each gets a ticket.

use super::search::{Score, Search};
use crate::ir::Mask;
use crate::world::{Frame, Outcome, Stream, Value};

const SAMPLES: u64 = 32;
/// The listing stops after this many candidates have been placed. They come in a random order, so the result is still
/// close to fair.
const MOST_PLACINGS: usize = 512;

/// The state of a listing of the best casts.
struct Contest {
    score: Score,
    winner: Option<(f64, Frame)>,
    placings: usize,
}

impl Search<'_> {
    /// Gives one of the casts that are as good as `first`.
    pub fn draw_among_ties(&mut self, score: Score, first: Frame) -> Outcome<Frame> {
        if self.request.open.count_ones() < 2 {
            return Ok(first);
        }
        self.tries = 0;
        if let Some(cast) = self.sample(&first)? {
            return Ok(cast);
        }
        let mut contest = Contest { score, winner: None, placings: 0 };
        if !self.order.is_empty() {
            self.list_ties(0, &mut contest)?;
        }
        Ok(contest.winner.map_or(first, |(_, cast)| cast))
    }

    fn open_roles(&self) -> impl Iterator<Item = usize> + use<> {
        let open = self.request.open;
        (0..self.event.roles.len()).filter(move |role| open & 1 << role != 0)
    }

    /// Whether a role drawn by itself would say little: a `prefer` compares two open roles, or who may
    /// fill a group or an optional role depends on another.
    fn has_linked_roles(&self) -> bool {
        let open = self.request.open;
        let groups = self.order.iter().fold(open, |mask, role| mask & !(1 << role));
        let links = |roles: Mask| (roles & open).count_ones() > 1;
        self.event.preferences.iter().any(|it| links(it.roles))
            || self.event.requirements.iter().any(|it| links(it.roles) && it.roles & groups != 0)
    }

    fn sample(&mut self, first: &Frame) -> Outcome<Option<Frame>> {
        if self.has_linked_roles() {
            return Ok(None);
        }
        let (stream, given, bound) = (self.stream, self.roles.clone(), self.bound);
        let contenders = self
            .open_roles()
            .map(|role| self.contenders(role, &first[role]))
            .collect::<Outcome<Vec<_>>>()?;
        for sample in 0..SAMPLES {
            self.stream = stream.named("tie").with(sample);
            let mut cast = given.clone();
            for (role, contenders) in self.open_roles().zip(&contenders) {
                cast[role] = match contenders {
                    Some(all) => all[self.stream.with(role as u64).below(all.len())].clone(),
                    None => self.draw_alone(role, &first[role])?,
                };
            }
            if !self.is_distinct(&cast) {
                continue;
            }
            (self.roles, self.bound) = (cast, Mask::MAX);
            let is_acceptable = self.is_acceptable()?;
            let cast = std::mem::replace(&mut self.roles, given.clone());
            self.bound = bound;
            if is_acceptable {
                return Ok(Some(cast));
            }
        }
        self.stream = stream;
        Ok(None)
    }

    /// For a single role that a `prefer` ranks: the candidates who rank as `holder` does, and are the freest of those.
    fn contenders(&mut self, role: usize, holder: &Value) -> Outcome<Option<Vec<Value>>> {
        if !self.order.contains(&role) || !self.is_ranked(role) {
            return Ok(None);
        }
        let ranked = self.ranked(role)?;
        let own = ranked.iter().find(|(_, candidate)| candidate == holder);
        let best = own.and_then(|(own, _)| ranked.iter().find(|(score, _)| score.0 == own.0));
        Ok(best.map(|(best, _)| {
            ranked.iter().filter(|(score, _)| score == best).map(|it| it.1.clone()).collect()
        }))
    }

    /// Fills a role as if no other were open, with as many members as `model` has.
    fn draw_alone(&mut self, role: usize, model: &Value) -> Outcome<Value> {
        if self.order.contains(&role) {
            let mut drawn = Value::None;
            self.each_candidate(role, &mut |_, candidate, _| {
                drawn = candidate;
                Ok(true)
            })?;
            return Ok(drawn);
        }
        let wanted = self.newcomers(role, model);
        if wanted == 0 {
            return Ok(model.clone());
        }
        let drawn = self.shortlist(role, wanted)?;
        Ok(match self.event.roles[role].size {
            Some(_) => Value::group(drawn.into_iter().chain(self.roles[role].entities())),
            None => drawn.first().copied().into(),
        })
    }

    /// How many members the director has added to a role.
    fn newcomers(&self, role: usize, members: &Value) -> usize {
        members.items().len().saturating_sub(self.roles[role].items().len())
    }

    fn is_distinct(&self, cast: &Frame) -> bool {
        let mut drawn: Vec<_> = self.open_roles().flat_map(|role| cast[role].entities()).collect();
        drawn.sort_unstable();
        drawn.windows(2).all(|pair| pair[0] != pair[1])
    }

    fn list_ties(&mut self, depth: usize, contest: &mut Contest) -> Outcome {
        let Some(&role) = self.order.get(depth) else { return self.enter_cast(contest) };
        let mut visit = |search: &mut Self, candidate, cost| {
            search.place(role, candidate, cost);
            if search.can_equal(&contest.score)? {
                contest.placings += 1;
                search.list_ties(depth + 1, contest)?;
            }
            search.unplace(role, cost);
            Ok(contest.placings >= MOST_PLACINGS)
        };
        if !self.is_ranked(role) {
            return self.each_candidate(role, &mut visit);
        }
        for (score, candidate) in self.ranked(role)? {
            if visit(self, candidate, score.1)? {
                break;
            }
        }
        Ok(())
    }

    /// Enters the present single roles in the contest, weighted by the number of ways to fill the other roles.
    fn enter_cast(&mut self, contest: &mut Contest) -> Outcome {
        self.complete()?;
        let Some((score, cast)) = self.best.take().filter(|best| best.0 <= contest.score) else {
            return Ok(());
        };
        if score < contest.score {
            (contest.score, contest.winner) = (score, None);
        }
        let singles: Frame = self.order.iter().map(|&role| cast[role].clone()).collect();
        let own: Stream = self.stream.for_binding(&singles, self.director.world.entities());
        // The chance that an exponential draw is the least is in proportion to its rate. Logarithms keep large rates
        // finite.
        let mut ticket = libm::log(-libm::log(1.0 - own.nth(0)));
        for role in self.open_roles() {
            if !self.order.contains(&role) {
                contest.placings += 1;
                ticket -= self.log_ways(role, self.newcomers(role, &cast[role]))?;
            }
        }
        if contest.winner.as_ref().is_none_or(|(best, _)| ticket < *best) {
            contest.winner = Some((ticket, cast));
        }
        Ok(())
    }

    /// The logarithm of the number of equally good ways to add this many members to a role.
    fn log_ways(&mut self, role: usize, count: usize) -> Outcome<f64> {
        let ranked = self.ranked(role)?;
        let Some((worst, _)) = count.checked_sub(1).and_then(|last| ranked.get(last)) else {
            return Ok(0.0);
        };
        let equals = ranked.iter().filter(|(score, _)| score == worst).count();
        let chosen = ranked[..count].iter().filter(|(score, _)| score == worst).count();
        let log_factorial = |n: usize| libm::lgamma(n as f64 + 1.0);
        Ok(log_factorial(equals) - log_factorial(chosen) - log_factorial(equals - chosen))
    }
}
