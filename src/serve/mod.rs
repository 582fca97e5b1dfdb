//! Plays a run live, for several people at once, each in a browser.
//!
//! One thread has the game, and makes each page's frames. Another has every connection. They share only
//! channels and the [`gate`], and the game's thread never waits for the other.

mod allowance;
mod desk;
mod facts;
mod game;
mod gate;
mod hot_seat;
mod http;
mod moves;
mod page;
mod room;
mod screen;
mod socket;
mod story;
#[cfg(test)]
mod tests;

use std::io;
use std::ops::RangeInclusive;

use serde::Deserialize;

pub(crate) use gate::Site;
pub(crate) use hot_seat::HotSeat;
pub(crate) use moves::{LONGEST_GAME, Misfit, Opening, SavedGame, checksum};
pub(crate) use room::{Room, Rules};
pub(crate) use story::next_look;

use crate::api::Run;

pub(crate) const SPEEDS: RangeInclusive<f64> = 0.01..=1_000.0;

/// What a game needs of the command that serves it.
pub(crate) trait Host {
    /// Compiles the scenario afresh, and starts it. An error is text for the author.
    fn open(&mut self) -> Result<Run, String>;
    /// Adds lines to the game's file, if it has one.
    fn record(&mut self, lines: &str) -> io::Result<()>;
    /// Gives out a new link.
    fn announce(&mut self, name: &str, link: &str);
    /// Tells whoever started the server of some trouble.
    fn warn(&mut self, words: &str);
}

/// What a token lets its holder be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Role {
    Author,
    /// By its agent's label.
    Player(String),
}

/// What a page may send. A player may only answer.
#[derive(Debug, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
enum Request {
    /// Only the author's `seat` is heeded.
    Answer {
        number: u64,
        seat: Option<String>,
    },
    Play,
    Pause,
    Speed {
        speed: f64,
    },
    /// An expression, or a step such as `set`.
    Enter {
        text: String,
    },
    Reload,
    Restart,
    Save,
}

/// What the game's thread is told. Each connection is a visitor, with a number of its own.
enum Event {
    Joined(u64, Role, tokio::sync::mpsc::Sender<String>),
    Asked(u64, Request),
    Left(u64),
    Stop,
}
