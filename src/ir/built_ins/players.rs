//! The functions about what players have typed, and how their games have ended.

use super::{BuiltIn, Form, Special};

/// A fact about a player that only the engine sets.
#[derive(Clone, Copy)]
pub(crate) enum PlayerFact {
    Typed,
    Finished,
    Score,
}

pub(super) static ROWS: &[BuiltIn] = &[
    BuiltIn {
        name: "typed",
        usage: "(player: Agent): Text",
        doc: "What the player last typed. At first it is empty.",
        form: Form::Special(Special::Player(PlayerFact::Typed)),
    },
    BuiltIn {
        name: "finished",
        usage: "(player: Agent): Bool",
        doc: "Whether a `finish` has ended the player's game.",
        form: Form::Special(Special::Player(PlayerFact::Finished)),
    },
    BuiltIn {
        name: "score",
        usage: "(player: Agent): Number",
        doc: "The score with which the player finished, from 0 to 1, or `none`.",
        form: Form::Special(Special::Player(PlayerFact::Score)),
    },
];
