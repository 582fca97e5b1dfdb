//! What the players have answered.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What the players have answered, from which a game finds its place in an answers file.
///
/// The names of its fields, and of those of the types in it, are part of the save format.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Transcript {
    pub answers: Vec<Given>,
    /// How many answers had been given at the start of the last answers file that began in mid-game.
    pub file_start: usize,
    /// The menu that is open, if the last answer was to pass it over.
    pub passed: Option<PassedMenu>,
    /// Whether the run began from a save of format 1, which lists no answers.
    pub is_partial: bool,
}

impl Transcript {
    pub fn pass(&mut self, menu: PassedMenu) {
        self.answers.push(Given::Wait);
        self.passed = Some(menu);
    }

    /// Adds another way of naming the last menu entry that was taken.
    pub fn add_spelling(&mut self, spelling: String) {
        if let Some(Given::Taken(spellings)) = self.answers.last_mut()
            && !spellings.contains(&spelling)
        {
            spellings.push(spelling);
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Given {
    Wait,
    /// The ways in which a file may name the menu entry that was taken. evt writes the first.
    Taken(Vec<String>),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PassedMenu {
    pub questions: u64,
    pub labels: Vec<Arc<str>>,
    pub can_wait: bool,
}
