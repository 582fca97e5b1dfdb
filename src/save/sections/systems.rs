//! The state of the constructs that are built on occurrences and threads.

use serde::{Deserialize, Serialize};

use super::{
    Cause, EntityNumber, LastMove, Move, OccurrenceNumber, Phase, PlanStep, Priority, Purpose,
    Timer, Value,
};
use crate::engine::Transcript;

/// Where an occurrence's agents go back to after an interruption.
#[derive(Serialize, Deserialize)]
pub(crate) struct LastMoves {
    pub occurrence: OccurrenceNumber,
    /// Each with the thread that takes its agent back, while that is on the way.
    pub moves: Vec<(LastMove, Option<u32>)>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Witnesses {
    /// The occurrences that can be witnessed, each with its lead, in the order in which they were opened.
    pub open: Vec<(OccurrenceNumber, EntityNumber)>,
    pub seen: Vec<(OccurrenceNumber, EntityNumber)>,
    /// When an agent next looks for an occurrence.
    pub looks: Vec<(OccurrenceNumber, EntityNumber, Timer)>,
    /// The greatest range at which any occurrence has been audible.
    pub earshot: f64,
    pub next_round: Option<Timer>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Players {
    pub transcript: Transcript,
    /// Answers that have been given ahead of their choices.
    pub answers: Vec<String>,
    /// How many choices there have been.
    pub questions: u64,
    /// The number of each question that waits, in the order that its thread's `Choosing` gives.
    pub question_numbers: Vec<u64>,
    /// In the order in which they were last taken.
    pub arms_taken: Vec<ArmTaken>,
    pub endings: Vec<Ending>,
    pub is_over: bool,
}

/// An arm that is `once`, or is one of a choice by score.
#[derive(Serialize, Deserialize)]
pub(crate) struct ArmTaken {
    /// The file that has it, and where it starts there.
    pub arm: (u32, u32),
    pub taker: Option<EntityNumber>,
    pub binding: Vec<Value>,
    pub time: i64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ending {
    /// With nobody, it is for all who have none of their own.
    pub player: Option<EntityNumber>,
    pub words: String,
    pub score: Option<f64>,
}

/// The state of one occurrence of a net.
#[derive(Serialize, Deserialize)]
pub(crate) struct Marking {
    pub occurrence: OccurrenceNumber,
    pub tokens: Vec<(String, u32)>,
    pub manager: Option<EntityNumber>,
    /// The transitions that wait for their guards, and those that are yet to be tried.
    pub guarded: Vec<u32>,
    pub untried: Vec<u32>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Plans {
    /// Oldest first.
    pub pursuits: Vec<Pursuit>,
    pub repairs: Vec<RepairTries>,
}

/// Something that is wanted, and the plan for it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pursuit {
    pub purpose: Purpose,
    pub variables: Vec<Value>,
    /// With nobody, the director plans.
    pub agent: Option<EntityNumber>,
    /// The priority and the family of its steps.
    pub standing: Option<(Priority, u64)>,
    pub cause: Cause,
    pub phase: Phase,
    pub has_begun: bool,
    /// Something has changed that its plan has yet to be checked against.
    pub has_news: bool,
    pub steps: Vec<PlanStep>,
    pub left_out: Vec<Move>,
    pub plans_left: u32,
    pub plans_allowed: u32,
}

/// What has been tried to get an occurrence round its blocks.
#[derive(Serialize, Deserialize)]
pub(crate) struct RepairTries {
    pub occurrence: OccurrenceNumber,
    pub plans_made: u32,
    pub candidates: Vec<EntityNumber>,
}

/// What is known of the condition of a cause, phenomenon, norm, goal or ambient.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Trigger {
    pub rule: String,
    /// The bindings for which it holds, and has therefore fired, each with whether that rests on a moment.
    pub holding: Vec<(Vec<Value>, bool)>,
    /// When it may change with no signal, for bindings in which `none` stands for any value.
    pub wakes: Vec<(Vec<Value>, Timer)>,
    /// The end of its period in format 1, which has nothing else of an `every`.
    #[serde(skip)]
    pub period_end: Option<Timer>,
}

/// A running period of an `every`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Countdown {
    pub rule: String,
    /// It is empty if all bindings share the clock.
    pub binding: Vec<Value>,
    pub first_draw: u64,
    /// With none, the clock stands still.
    pub length: Option<i64>,
    /// The share of the period that was left at the time `since`.
    pub share: f64,
    pub since: i64,
    pub timer: Option<Timer>,
}

/// A player has been asked to consent to an occurrence.
#[derive(Serialize, Deserialize)]
pub(crate) struct Consent {
    pub occurrence: OccurrenceNumber,
    pub player: EntityNumber,
    pub number: u64,
    pub is_granted: bool,
}

/// The stories of one sift that have begun. Of those with the same values, the latest comes last.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sifting {
    pub sift: String,
    pub stories: Vec<PartialStory>,
}

/// A variable that is not bound is `none`.
#[derive(Serialize, Deserialize)]
pub(crate) struct PartialStory {
    pub variables: Vec<Value>,
    /// What has matched its lines so far.
    pub parts: Vec<OccurrenceNumber>,
    /// The values for which an `unless` has matched.
    pub vetoes: Vec<Vec<Value>>,
}
