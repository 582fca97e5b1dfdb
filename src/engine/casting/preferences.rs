//! Ranks casts by their `prefer` clauses.

use smallvec::SmallVec;

use super::search::{Score, Search};
use crate::ir::{Mask, Preference};
use crate::world::{Frame, Outcome, Value};

impl Search<'_> {
    pub fn is_ranked(&self, role: usize) -> bool {
        self.event.preferences.iter().any(|it| it.roles & 1 << role != 0)
    }

    /// Every candidate for a role, the most preferred first.
    pub fn ranked(&mut self, role: usize) -> Outcome<Vec<(Score, Value)>> {
        let mut all = Vec::new();
        self.each_candidate(role, &mut |search, candidate, cost| {
            let mut roles = search.roles.clone();
            roles[role] = candidate.clone();
            let is_known = |it: &&Preference| {
                it.roles & 1 << role != 0 && it.roles & !(search.bound | 1 << role) == 0
            };
            all.push((
                (
                    search.preferences(
                        &mut roles,
                        search.event.preferences.iter().filter(is_known),
                    )?,
                    cost,
                ),
                candidate,
            ));
            Ok(false)
        })?;
        all.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        Ok(all)
    }

    fn preferences<'p>(
        &self,
        roles: &mut Frame,
        all: impl Iterator<Item = &'p Preference>,
    ) -> Outcome<SmallVec<[f64; 2]>> {
        let score = |preference: &Preference| {
            let value = self.director.reality(roles).value(&preference.value)?.number();
            Ok(value.map_or(f64::INFINITY, |value| if preference.most { -value } else { value }))
        };
        all.map(score).collect()
    }

    /// The score of a partial cast, from the leading clauses that its single roles settle, and whether no more are to
    /// come.
    pub fn score(&self) -> Outcome<(Score, bool)> {
        let singles = self.order.iter().fold(!self.request.open, |mask, role| mask | 1 << role);
        let groups = self
            .event
            .roles
            .iter()
            .enumerate()
            .fold(0, |mask, (at, role)| mask | Mask::from(role.size.is_some()) << at);
        let all = || self.event.preferences.iter().filter(|it| it.roles & (!singles | groups) == 0);
        let known = self.preferences(
            &mut self.roles.clone(),
            all().take_while(|it| it.roles & !self.bound == 0),
        )?;
        let is_whole = known.len() == all().count();
        Ok(((known, self.engaged), is_whole))
    }

    pub fn can_equal(&self, best: &Score) -> Outcome<bool> {
        let (score, is_whole) = self.score()?;
        Ok(if is_whole { score <= *best } else { score.0[..] <= best.0[..score.0.len()] })
    }

    pub fn can_improve(&self) -> Outcome<bool> {
        let Some((best, _)) = &self.best else { return Ok(true) };
        let (score, is_whole) = self.score()?;
        Ok(if is_whole { score < *best } else { score.0[..] <= best.0[..score.0.len()] })
    }
}
