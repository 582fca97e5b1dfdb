//! A game's file: how it began, and each thing that was done in it with its time.
//!
//! The file only grows. A reload or a restart adds a new header, and the last game in it is the one that counts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::api::{Choice, Error, Run};
use crate::ir::{Program, Time, write_duration};

const FORMAT: &str = "evt-game";
const VERSION: u32 = 1;

/// 1,000 hours.
pub(crate) const LONGEST_GAME: Time = 3_600_000_000;

/// All that decides a run before its first move.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Opening {
    pub seed: u64,
    /// Each is `name=value`.
    pub set: Vec<String>,
    pub keep: Option<Time>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    #[serde(flatten)]
    opening: Opening,
    scenario: Option<u32>,
}

/// With neither an answer nor a step, it only says how far the clock has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Move {
    pub t: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player: Option<String>,
    /// Never translated, so that a game replays in any language.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// How many earlier lines of the player's menu have the same label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
}

#[derive(Debug, Default)]
pub(crate) struct SavedGame {
    pub opening: Opening,
    /// The checksum of the scenario that it was played in.
    pub scenario: Option<u32>,
    /// Each with its line.
    pub moves: Vec<(usize, Move)>,
}

/// A line of a game's file, and what is wrong with it.
pub(crate) type Misfit = (usize, String);

/// Line endings aside, it changes with any edit.
pub(crate) fn checksum(program: &Program) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    let files = program.sources.files().iter().filter(|file| file.name.ends_with(".evt"));
    files.flat_map(|file| file.text.lines()).for_each(|line| hasher.update(line.as_bytes()));
    hasher.finalize()
}

fn line_of(data: &impl Serialize) -> String {
    serde_json::to_string(data).unwrap_or_default() + "\n"
}

impl Opening {
    pub fn is_like(&self, other: &Opening) -> bool {
        (self.seed, self.keep, self.params()) == (other.seed, other.keep, other.params())
    }

    /// Each param's value. Of two in a stored game, the last counts.
    fn params(&self) -> BTreeMap<&str, &str> {
        let pairs = self.set.iter().filter_map(|setting| setting.split_once('='));
        pairs.map(|(name, value)| (name.trim(), value.trim())).collect()
    }

    /// As they would be typed.
    pub fn options(&self) -> String {
        let settings = self.params().into_iter().map(|(name, value)| format!("{name}={value}"));
        let settings = settings.map(|setting| format!(" --set {setting:?}"));
        let keep = self.keep.map(|keep| format!(" --keep {}", write_duration(keep)));
        format!("--seed {}{}", self.seed, settings.chain(keep).collect::<String>())
    }

    pub fn line(&self, program: &Program) -> String {
        let (format, scenario) = (FORMAT.to_owned(), Some(checksum(program)));
        line_of(&Header { format, version: VERSION, opening: self.clone(), scenario })
    }
}

impl Move {
    pub fn clock(t: Time) -> Move {
        Move { t, ..Move::default() }
    }

    /// Taking a line of its player's menu as that stands now, if it is there.
    pub fn taking(choice: &Choice, run: &mut Run) -> Result<Option<Move>, Error> {
        let menu = run.choices_of(Some(choice.player()))?;
        let mut namesakes = menu.iter().filter(|other| other.0.label == choice.0.label);
        Ok(namesakes.position(|other| other == choice).map(|skip| Move {
            player: run.label(choice.player()),
            answer: Some(choice.0.label.to_string()),
            skip: Some(skip).filter(|skip| *skip > 0),
            ..Move::clock(run.core.now())
        }))
    }

    pub fn line(&self) -> String {
        line_of(self)
    }

    pub fn is_clock(&self) -> bool {
        self.answer.is_none() && self.step.is_none()
    }

    /// Makes it at the run's present time. False means that its answer is not on the menu.
    pub fn make(&self, run: &mut Run) -> Result<bool, Error> {
        if let Some(step) = &self.step {
            return run.perform(step).map(|()| true);
        }
        let Some(label) = &self.answer else { return Ok(true) };
        let Some(player) = self.player.as_ref().and_then(|label| run.entity(label)) else {
            return Ok(false);
        };
        let mut namesakes =
            run.choices_of(Some(player))?.into_iter().filter(|it| *it.0.label == **label);
        let Some(choice) = namesakes.nth(self.skip.unwrap_or(0)) else { return Ok(false) };
        run.answer(&choice).map(|()| true)
    }

    /// Makes it as it was first made, or says why it cannot be.
    pub fn repeat(&self, run: &mut Run) -> Result<(), String> {
        match self.make(run) {
            Ok(true) => Ok(()),
            Ok(false) => Err(format!("{} is not open at that time", self.words())),
            Err(error) => Err(format!("{} goes wrong:\n{error}", self.words())),
        }
    }

    pub fn words(&self) -> String {
        match (&self.step, &self.player, &self.answer) {
            (Some(step), ..) => format!("the step `{step}`"),
            (_, Some(player), Some(answer)) => format!("{player}'s answer `{answer}`"),
            _ => "the passing of time".to_owned(),
        }
    }

    fn check(&self, earliest: Time) -> Result<(), &'static str> {
        if self.t < earliest {
            Err("this move is earlier than the one before it")
        } else if self.t > LONGEST_GAME {
            Err("a game lasts 1,000 hours at most")
        } else if self.player.is_some() != self.answer.is_some() {
            Err("`player` and `answer` go together")
        } else if self.step.is_some() && self.answer.is_some() {
            Err("a move is an `answer` or a `step`, and not both")
        } else {
            Ok(())
        }
    }
}

impl SavedGame {
    /// Also gives the text without a last line that a crash has cut short.
    pub fn read(text: &str) -> Result<(SavedGame, &str), Misfit> {
        let (whole, last) = text.split_at(text.rfind('\n').map_or(0, |end| end + 1));
        let is_cut = serde_json::from_str::<serde_json::Value>(last).is_err_and(|it| it.is_eof());
        let text = if is_cut { whole } else { text };
        let mut game = None;
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let misfit = |words: &str| (number, words.to_owned());
            if let Ok(header) = serde_json::from_str(line) {
                game = Some(SavedGame::begin(header).map_err(|words| misfit(&words))?);
                continue;
            }
            let SavedGame { moves, .. } = game.as_mut().ok_or_else(|| misfit(NO_GAME))?;
            let next: Move = serde_json::from_str(line).map_err(|error| {
                let words = error.to_string();
                misfit(&format!(
                    "this is no move: {}",
                    words.split(" at line").next().unwrap_or("")
                ))
            })?;
            next.check(moves.last().map_or(0, |(_, last)| last.t)).map_err(misfit)?;
            moves.push((number, next));
        }
        Ok((game.ok_or((1, NO_GAME.to_owned()))?, text))
    }

    fn begin(header: Header) -> Result<SavedGame, String> {
        match (header.format.as_str(), header.version) {
            (FORMAT, VERSION) => Ok(SavedGame {
                opening: header.opening,
                scenario: header.scenario,
                moves: Vec::new(),
            }),
            (FORMAT, version) => {
                Err(format!("this game is in format {version}, which needs a newer evt"))
            }
            _ => Err(NO_GAME.to_owned()),
        }
    }
}

const NO_GAME: &str = "this is not a game that `evt serve` has saved";
