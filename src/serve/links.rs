//! The tokens of a game's links and the port that they name, which are kept beside the game's file.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::Role;

const VERSION: u32 = 1;
const TOKEN_DIGITS: usize = 32;

#[derive(Serialize, Deserialize)]
pub(crate) struct Links {
    version: u32,
    pub port: u16,
    author: Option<String>,
    /// By their agents' labels.
    players: BTreeMap<String, String>,
}

impl Links {
    /// With no tokens yet, and any port.
    pub fn new() -> Links {
        Links { version: VERSION, port: 0, author: None, players: BTreeMap::new() }
    }

    /// Gives nothing for a text with a token that is short, or that would let two in.
    pub fn read(text: &str) -> Option<Links> {
        let (links, mut seen) = (serde_json::from_str::<Links>(text).ok()?, HashSet::new());
        let is_sound = links.author.iter().chain(links.players.values()).all(|token| {
            token.len() == TOKEN_DIGITS
                && token.bytes().all(|digit| digit.is_ascii_hexdigit())
                && seen.insert(token.clone())
        });
        (is_sound && links.version == VERSION).then_some(links)
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    /// The token that a role has had before, or else a new one.
    pub(super) fn token(&mut self, role: &Role) -> Result<String, getrandom::Error> {
        let mut bytes = [0; TOKEN_DIGITS / 2];
        getrandom::fill(&mut bytes)?;
        let fresh = data_encoding::HEXLOWER.encode(&bytes);
        let token = match role {
            Role::Author => self.author.get_or_insert(fresh),
            Role::Player(label) => self.players.entry(label.clone()).or_insert(fresh),
        };
        Ok(token.clone())
    }
}
