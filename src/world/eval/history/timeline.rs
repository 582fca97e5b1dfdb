//! The spells in which a condition held, over the stretch of history that has been gone through.

use crate::ir::Time;

/// It covers the instants in `start..until`.
#[derive(Clone, Default)]
pub(super) struct Timeline {
    pub start: Time,
    pub until: Time,
    /// A spell begins at each even position, and ends at the next.
    turns: Vec<Turn>,
}

#[derive(Clone, Copy)]
struct Turn {
    time: Time,
    /// For how long the condition had held by then.
    held: Time,
}

impl Timeline {
    pub fn starting_at(start: Time) -> Timeline {
        Timeline { start, until: start, turns: Vec::new() }
    }

    pub fn size(&self) -> usize {
        self.turns.len()
    }

    /// How often the condition has turned up to and including a time.
    pub fn turns_by(&self, time: Time) -> usize {
        self.turns.partition_point(|turn| turn.time <= time)
    }

    pub fn holds_at(&self, time: Time) -> bool {
        !self.turns_by(time).is_multiple_of(2)
    }

    /// For how long it held before a time.
    pub fn held_before(&self, time: Time) -> Time {
        let last = self.turns[..self.turns_by(time)].last();
        last.map_or(0, |last| last.held + if self.holds_at(time) { time - last.time } else { 0 })
    }

    /// When it last stopped holding, if it does not hold at `time`.
    pub fn last_end(&self, time: Time) -> Option<Time> {
        match self.holds_at(time - 1) {
            true => Some(time),
            false => self.turns[..self.turns_by(time - 1)].last().map(|turn| turn.time),
        }
    }

    /// The start and the end of each spell. One that is still going on ends at `until`.
    pub fn spells(&self) -> impl Iterator<Item = [Time; 2]> {
        self.turns
            .chunks(2)
            .map(|spell| [spell[0].time, spell.get(1).map_or(self.until, |it| it.time)])
    }

    /// Notes the condition's value at a time that is later than any turn.
    pub fn note(&mut self, time: Time, holds: bool) {
        if holds == self.turns.len().is_multiple_of(2) {
            self.turns.push(Turn { time, held: self.held_before(time) });
        }
    }

    /// Forgets all from a time on.
    pub fn cut_at(&mut self, time: Time) {
        self.turns.truncate(self.turns_by(time - 1));
        self.until = time;
    }

    /// Adds the stretch that follows this one.
    pub fn append(&mut self, later: &Timeline) {
        self.note(later.start, later.holds_at(later.start));
        for (position, turn) in later.turns.iter().enumerate() {
            self.note(turn.time, position.is_multiple_of(2));
        }
        self.until = later.until;
    }
}
