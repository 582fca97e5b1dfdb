//! Keeps the game's file up to date.

use super::Room;
use crate::ir::Time;
use crate::serve::game::Game;
use crate::serve::moves::Move;
use crate::serve::screen::Reply;
use crate::serve::{Host, Role};

/// How much of the game its file has.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Recorded {
    moves: usize,
    time: Time,
}

impl Recorded {
    pub fn all_of(game: &Game) -> Recorded {
        Recorded { moves: game.moves.len(), time: game.now() }
    }
}

impl Room {
    pub(super) fn whole_file(&self) -> String {
        self.rules.opening.line(self.game.show().program) + &self.lines_from(0)
    }

    /// The moves from one on, and then the time, unless the last of them tells it.
    fn lines_from(&self, first: usize) -> String {
        let (moves, now) = (&self.game.moves[first..], self.game.now());
        let clock = moves.last().is_none_or(|last| last.t < now).then(|| Move::clock(now));
        moves.iter().chain(&clock).map(Move::line).collect()
    }

    pub(super) fn record(&mut self, host: &mut impl Host) {
        if self.recorded != Recorded::all_of(&self.game) {
            self.write(&self.lines_from(self.recorded.moves), host);
        }
    }

    /// A full disk does not stop the lesson.
    pub(super) fn write(&mut self, lines: &str, host: &mut impl Host) {
        self.recorded = Recorded::all_of(&self.game);
        let Err(error) = host.record(lines) else { return };
        let words = format!(
            "error: the game's file cannot be written from here on: {}\n  help: Save, on the author's page, still gives the whole game",
            error.kind()
        );
        host.warn(&words);
        for author in self.visitors.values_mut().filter(|it| it.role == Role::Author) {
            author.replies.push(Reply::Error(words.clone()));
        }
    }
}
