//! Says when history that an answer needs is past the horizon, so that the answer never guesses.

use super::{Context, Finding, sentence};
use crate::ir::EventId;
use crate::world::{EntityId, FactId, OccurrenceId, Stamp};

impl Context<'_> {
    /// "since 5min", once history has begun to be forgotten.
    pub(super) fn since(&self) -> Option<String> {
        let earliest = self.world.earliest();
        (earliest > 0).then(|| format!("since {}", self.show().time(earliest)))
    }

    pub(super) fn is_past_horizon(&self, at: Stamp) -> bool {
        at.time() < self.world.earliest()
    }

    /// Whether all that is left of a time is what agents remember of it.
    pub(super) fn is_folded(&self, at: Stamp) -> bool {
        self.world.memories().covers(at)
    }

    pub(super) fn is_forgotten(&self, id: OccurrenceId) -> bool {
        self.world.occurrences().get(id).is_none() || self.world.is_forgotten(id)
    }

    /// Whether an entity was removed so long ago that its facts and its track may be gone.
    pub(super) fn is_freed(&self, id: EntityId) -> bool {
        self.world.entities().get(id).is_none_or(|entity| self.is_past_horizon(entity.removed))
    }

    pub(super) fn forgotten(&self) -> Finding {
        let earliest = self.show().time(self.world.earliest());
        Finding::plain(format!("history before {earliest} is forgotten, by `--keep`"))
    }

    /// A forgotten occurrence. Its name is kept as long as something that it caused is.
    pub(super) fn forgotten_occurrence(&self, id: OccurrenceId, link: &str) -> Finding {
        let text = match self.world.occurrences().get(id) {
            Some(it) => {
                let predicate = format!("ended at {}", self.time(it.ended));
                sentence(link, &self.show().occurrence(id), &predicate)
            }
            None => sentence(link, "an event", "ended long ago"),
        };
        Finding::with(text, vec![self.forgotten()])
    }

    /// Says how many of an event's occurrences had begun and are forgotten, if any.
    pub(super) fn forgotten_occurrences(&self, event: EventId) -> Option<Finding> {
        self.since()?;
        let log = self.world.occurrences();
        let kept = self.matches(event, &[]).into_iter().filter(|&id| log[id].begun != Stamp::NEVER);
        let count = log.traits[event].begun.saturating_sub(kept.count() as u64);
        let (mut finding, name) = (self.forgotten(), &self.program.events[event].name);
        finding.text += &match count {
            0 => return None,
            1 => format!(", and with it 1 `{name}` that had begun"),
            _ => format!(", and with it {count} of `{name}` that had begun"),
        };
        Some(finding)
    }

    /// Whether the change that gave a fact its value may have been dropped.
    pub(super) fn has_lost_versions(&self, id: FactId, turn: Option<Stamp>) -> bool {
        let oldest = self.world.facts()[id].versions.first().map(|version| version.stamp);
        let last = turn.or(oldest.filter(|&stamp| !self.is_initial(id, stamp)));
        self.world.drops_old_values(id) && last.is_some_and(|it| self.is_past_horizon(it))
    }

    /// Whether a value is one that the world, or the entity, was made with.
    pub(super) fn is_initial(&self, id: FactId, stamp: Stamp) -> bool {
        let fact = &self.world.facts()[id];
        let is_made_so = |entity| self.world.entities()[entity].made >= stamp;
        stamp == Stamp::ORIGIN
            || self.world.facts().columns[fact.table].subjects(&fact.key).any(is_made_so)
    }
}
