//! Casts groups and optional roles, once the single roles are filled.

use rustc_hash::FxHashMap;

use super::search::Search;
use crate::ir::RoleKind;
use crate::world::{EntityId, Outcome, Value};

struct Ensemble {
    role: usize,
    /// How many more it needs, and how many more it can take.
    least: usize,
    most: usize,
    candidates: Vec<EntityId>,
    count: usize,
}

/// Each chosen entity, with its ensemble.
type Chosen = FxHashMap<EntityId, usize>;

impl Search<'_, '_> {
    /// Says whether every group that has to be filled has its least size.
    pub(crate) fn fill_ensembles(&mut self) -> Outcome<bool> {
        let (event, bound) = (self.event, self.bound);
        let open = (0..event.roles.len()).filter(|role| bound & 1 << role == 0);
        let (optional, needed): (Vec<usize>, Vec<usize>) =
            open.partition(|&role| event.roles[role].kind == RoleKind::Optional);
        if !self.fill_together(&needed)? {
            return Ok(false);
        }
        for role in optional {
            if !self.fill_together(&[role])? {
                self.roles[role] = Value::None;
                self.bound |= 1 << role;
            }
        }
        Ok(true)
    }

    /// Every group gets its least size before any gets more, so that none starves another.
    fn fill_together(&mut self, roles: &[usize]) -> Outcome<bool> {
        let mut ensembles =
            roles.iter().map(|&role| self.ensemble(role)).collect::<Outcome<Vec<_>>>()?;
        let wanted =
            ensembles.iter().fold(0, |sum: usize, ensemble| sum.saturating_add(ensemble.most));
        for ensemble in &mut ensembles {
            ensemble.candidates = self.shortlist(ensemble.role, wanted)?;
        }
        let mut chosen = Chosen::default();
        for own in 0..ensembles.len() {
            take_free(&mut ensembles, own, |ensemble| ensemble.least, &mut chosen);
            while ensembles[own].count < ensembles[own].least {
                let mut asked = vec![false; ensembles.len()];
                if !win_one(&mut ensembles, own, &mut chosen, &mut asked) {
                    let requirement = Some(self.setback)
                        .filter(|it| it.1 == ensembles[own].role)
                        .and_then(|it| it.2);
                    self.note_setback(ensembles[own].role, requirement);
                    return Ok(false);
                }
            }
        }
        for own in 0..ensembles.len() {
            take_free(&mut ensembles, own, |ensemble| ensemble.most, &mut chosen);
        }
        for (own, Ensemble { role, candidates, .. }) in ensembles.iter().enumerate() {
            let mut members =
                candidates.iter().copied().filter(|member| chosen.get(member) == Some(&own));
            self.roles[*role] = match self.event.roles[*role].size {
                Some(_) => Value::group(members.chain(self.roles[*role].entities())),
                None => members.next().into(),
            };
            self.bound |= 1 << role;
        }
        Ok(true)
    }

    fn ensemble(&mut self, role: usize) -> Outcome<Ensemble> {
        let mut sizes = [1, 1];
        if let Some(written) = &self.event.roles[role].size {
            let members = self.roles[role].items().len();
            for (size, expr) in sizes.iter_mut().zip(written) {
                let value =
                    self.exec.reality(&mut self.roles.clone()).value(expr)?.int().unwrap_or(0);
                *size = usize::try_from(value).unwrap_or(0).saturating_sub(members);
            }
        }
        Ok(Ensemble {
            role,
            least: sizes[0],
            most: sizes[1].max(sizes[0]),
            candidates: Vec::new(),
            count: 0,
        })
    }

    /// The best candidates. More than all groups together can take would be of no use.
    pub fn shortlist(&mut self, role: usize, wanted: usize) -> Outcome<Vec<EntityId>> {
        if self.is_ranked(role) {
            return Ok(self
                .ranked(role)?
                .iter()
                .filter_map(|(_, candidate)| candidate.entity())
                .take(wanted)
                .collect());
        }
        let mut found = Vec::new();
        self.each_candidate(role, &mut |_, candidate, _| {
            found.extend(candidate.entity());
            Ok(found.len() >= wanted)
        })?;
        Ok(found)
    }
}

fn take_free(
    ensembles: &mut [Ensemble],
    own: usize,
    size: fn(&Ensemble) -> usize,
    chosen: &mut Chosen,
) {
    let ensemble = &mut ensembles[own];
    let size = size(ensemble);
    for &candidate in &ensemble.candidates {
        if ensemble.count < size && !chosen.contains_key(&candidate) {
            chosen.insert(candidate, own);
            ensemble.count += 1;
        }
    }
}

/// Finds one more member, if need be from a group that can find another: an augmenting path.
fn win_one(
    ensembles: &mut [Ensemble],
    own: usize,
    chosen: &mut Chosen,
    asked: &mut [bool],
) -> bool {
    asked[own] = true;
    for position in 0..ensembles[own].candidates.len() {
        let candidate = ensembles[own].candidates[position];
        match chosen.get(&candidate).copied() {
            None => {}
            Some(other) if !asked[other] && win_one(ensembles, other, chosen, asked) => {
                ensembles[other].count -= 1
            }
            Some(_) => continue,
        }
        chosen.insert(candidate, own);
        ensembles[own].count += 1;
        return true;
    }
    false
}
