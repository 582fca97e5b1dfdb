//! What one page has been shown, and the frame that brings it up to date.
//!
//! A player's frame is made from a [`Viewpoint`] of its agent and from its own seat, and from nothing else.

use std::collections::BTreeSet;

use serde::Serialize;

use super::facts;
use super::game::{Game, Seat};
use crate::animate::live::{Bodies, Picture, Update};
use crate::ir::{Stock, Time};
use crate::world::Viewpoint;

/// Facts are listed afresh in one frame of so many.
const FRAMES_A_LISTING: u64 = 5;

#[derive(Default)]
pub(super) struct Screen {
    frames: u64,
    picture: Picture,
    facts: BTreeSet<String>,
    lines_read: usize,
    menu: Vec<MenuLine>,
}

/// What everybody knows.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Pace {
    pub state: State,
    pub speed: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum State {
    /// It has not begun, since a seat is empty.
    Waiting,
    Running,
    Paused,
    /// Its clock runs, but only the author can make more happen.
    Over,
    /// It has run for as long as it was to.
    Ended,
    /// An error has stopped it.
    Stopped,
}

/// The page's `protocol.js` describes the same data.
#[derive(Serialize)]
pub(super) struct Frame<'a> {
    t: Time,
    #[serde(flatten)]
    pace: Pace,
    /// The page starts afresh when a frame has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    hello: Option<Hello<'a>>,
    /// The number of the player's own agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    you: Option<usize>,
    #[serde(flatten)]
    picture: Update,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    story: Vec<StoryLine<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    learned: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dropped: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    menu: Option<Vec<MenuLine>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<Reply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub desk: Option<super::desk::Update<'a>>,
}

#[derive(Serialize)]
struct Hello<'a> {
    title: &'a str,
    /// The author has none.
    name: Option<String>,
    /// Over its choices and over its offers, in the game's language.
    headings: Option<[String; 2]>,
    /// The time of day at the start, if the scenario gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    clock: Option<Time>,
}

#[derive(Serialize)]
struct StoryLine<'a> {
    from: Time,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    speaker: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<&'a str>,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MenuLine {
    number: u64,
    label: String,
    is_offer: bool,
}

/// The outcome of something that one page has asked for.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Reply {
    Notice(String),
    Value(String),
    Error(String),
    /// The text of the game's file.
    Game(String),
}

pub(super) fn menu_of(seat: &Seat) -> impl Iterator<Item = MenuLine> {
    seat.menu.iter().map(|(number, choice)| MenuLine {
        number: *number,
        label: choice.label().to_owned(),
        is_offer: choice.is_offer(),
    })
}

impl<'a> Hello<'a> {
    fn of(title: &'a str, view: Viewpoint) -> Hello<'a> {
        let (name, words) = (view.agent().map(|it| view.name(it)), &view.show.program.translation);
        let headings =
            |name: &str| [Stock::Choice, Stock::Offers].map(|it| words.stock(it, &[name]));
        Hello { title, headings: name.as_deref().map(headings), name, clock: view.show.clock() }
    }
}

impl Screen {
    /// With no seat, it is the author's, and shows reality.
    pub fn frame<'a>(
        &mut self,
        (game, title, pace): (&'a Game, &'a str, Pace),
        seat: Option<&'a Seat>,
        bodies: &mut Bodies,
    ) -> Frame<'a> {
        let view = Viewpoint::now(game.show(), seat.map(|seat| seat.agent));
        let picture = self.picture.update(view, bodies);
        let (learned, dropped) = self.list_facts(view);
        let lines = seat.map_or(&game.story, |seat| &seat.story).lines.unread(&mut self.lines_read);
        let story = lines.map(|line| StoryLine {
            from: line.from,
            text: &line.text,
            line: line.id.as_deref(),
            name: line.speaker.as_ref().map(|(_, name)| name.as_str()),
            speaker: line.speaker.as_ref().and_then(|(agent, _)| self.picture.number_of(*agent)),
        });
        let menu: Vec<MenuLine> = seat.into_iter().flat_map(menu_of).collect();
        let frame = Frame {
            t: game.now(),
            pace,
            hello: (self.frames == 0).then(|| Hello::of(title, view)),
            you: view.agent().and_then(|agent| self.picture.number_of(agent)),
            picture,
            story: story.collect(),
            learned,
            dropped,
            menu: (menu != self.menu).then(|| menu.clone()),
            replies: Vec::new(),
            desk: None,
        };
        (self.frames, self.menu) = (self.frames + 1, menu);
        frame
    }

    /// The facts that have come, and those that have gone.
    fn list_facts(&mut self, view: Viewpoint) -> (Vec<String>, Vec<String>) {
        if !self.frames.is_multiple_of(FRAMES_A_LISTING) {
            return Default::default();
        }
        let old = std::mem::replace(&mut self.facts, facts::known(view));
        (
            self.facts.difference(&old).cloned().collect(),
            old.difference(&self.facts).cloned().collect(),
        )
    }
}
