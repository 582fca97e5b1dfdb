//! What is under way. Whatever follows from this, such as who holds whom, is worked out again.

use serde::{Deserialize, Serialize};

use super::{Cause, EntityNumber, OccurrenceNumber, Performance, Stamp, Timer, Value};

#[derive(Serialize, Deserialize)]
pub(crate) struct Present {
    /// No `order` or `family` is greater, but an ambient's family.
    pub last_order: u64,
    /// One for each occurrence that has not ended, in the same order.
    pub lives: Vec<Live>,
    /// Each comes before its branches.
    pub threads: Vec<Thread>,
    pub duties: Vec<Duty>,
    /// Oldest first.
    pub pursuits: Vec<Pursuit>,
    pub rules: Vec<Rule>,
    pub idlers: Vec<Idler>,
    /// Answers that have been given ahead of their choices, and how many choices there have been.
    pub answers: Vec<String>,
    pub questions: u64,
    /// For each depth of the text trace, the occurrence whose line was the last.
    pub outline: Vec<Option<OccurrenceNumber>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Live {
    pub occurrence: OccurrenceNumber,
    pub priority: f64,
    /// It breaks ties of priority, and is shared by an event and its sub-events.
    pub family: u64,
    pub has_own_priority: bool,
    /// It is a step of something that has begun, and so ranks as running.
    pub is_under_way: bool,
    pub or_similar: bool,
    /// A bit for each role that is still to be cast, and for each that the director fills.
    pub open: u32,
    pub directed: u32,
    pub is_due: bool,
    pub is_blocked: bool,
    /// Why it is not running.
    pub hindrance: Option<String>,
    /// The requirements that its own doings have made false.
    pub exempt: Vec<u32>,
    pub delusion: Option<Delusion>,
    /// Its appointment, patience, deadline, next `check`, and `notice`.
    pub timers: [Option<Timer>; 5],
    pub check_period: i64,
    pub bookings: Vec<(EntityNumber, [i64; 2])>,
    pub last_moves: Vec<LastMove>,
    pub witnesses: Vec<EntityNumber>,
    pub repairs_made: u32,
    pub groomed: Vec<EntityNumber>,
    pub marking: Option<Marking>,
}

/// A condition that the lead took to hold, and that did not, with the facts that it read.
#[derive(Serialize, Deserialize)]
pub(crate) struct Delusion {
    pub reason: String,
    pub facts: Vec<(String, Vec<Value>)>,
}

/// Where an agent goes back to after an interruption.
#[derive(Serialize, Deserialize)]
pub(crate) struct LastMove {
    pub action: u32,
    /// The agent, and then the arguments.
    pub args: Vec<Value>,
    pub left_at: Option<Value>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Marking {
    pub tokens: Vec<(String, u32)>,
    pub manager: Option<EntityNumber>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Thread {
    pub origin: Origin,
    /// What it does next. With none, it has no steps.
    pub next: Option<Step>,
    /// The roles or parameters, and then the variables in the order that they are bound.
    pub variables: Vec<Value>,
    pub wait: Wait,
    /// While it is in a `queue` step, block included.
    pub turn: Option<Box<Turn>>,
    pub timer: Option<Timer>,
    pub is_paused: bool,
    pub viewer: Option<EntityNumber>,
    pub cause: Cause,
    pub stream: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Origin {
    /// A block of the thread at this position.
    Branch(u32),
    Body(OccurrenceNumber),
    /// Of a net: choosing at a transition, one of a transition's branches, and a composite state.
    Choice(OccurrenceNumber, u32),
    Task(OccurrenceNumber, u32, u32),
    Composite(OccurrenceNumber, String),
    Cause(String),
    Breach(String),
}

/// The byte at which a step starts in its file, and how many of the body's steps start there before it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Step(pub u32, pub u32);

#[derive(Serialize, Deserialize)]
pub(crate) enum Wait {
    Ready,
    /// It wakes at this time or, while it is paused, has this long left.
    Sleeping(i64),
    Until,
    Acting(Box<Activity>),
    Awaiting(OccurrenceNumber),
    /// A player has to answer. The choices are put in this order.
    Choosing(EntityNumber, u32),
    Achieving,
    Joining,
    /// These two have the first step of their `else`.
    Trying(Step),
    Within(Step),
    /// It is in a line, or on its way to one.
    Queuing,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Activity {
    /// The performer, and then the arguments.
    pub args: Vec<Value>,
    pub length: Option<i64>,
    pub performance: Performance,
    /// Actions that need the same part of a body go by `turn`, and then by `order`.
    pub turn: u64,
    pub order: u64,
    /// Where a walk's target was last known to be, and as of when.
    pub lead: Option<(Value, Stamp)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Turn {
    pub agent: EntityNumber,
    pub desk: EntityNumber,
    pub stage: Stage,
    /// How many are before it, in the line or among those who are on their way.
    pub place: u32,
    /// The step after the block.
    pub join: Step,
    /// The last destination that it reached.
    pub reached: Value,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Stage {
    /// It has lost its place, and has not set out again.
    Out,
    Coming,
    Waiting,
    Served,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Duty {
    pub norm: String,
    pub variables: Vec<Value>,
    pub cause: Cause,
    pub since: Stamp,
    /// The roles of the event that it asks for, and the occurrence of that, while it lasts.
    pub terms: Vec<Option<Value>>,
    pub task: Option<OccurrenceNumber>,
    pub is_timed: bool,
    pub timer: Option<Timer>,
    pub is_breached: bool,
}

/// Something that is wanted, and the plan for it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pursuit {
    pub purpose: Purpose,
    pub variables: Vec<Value>,
    /// With nobody, the director plans.
    pub agent: Option<EntityNumber>,
    /// The priority and the family of its steps.
    pub standing: Option<(f64, u64)>,
    pub cause: Cause,
    pub phase: Phase,
    pub has_begun: bool,
    pub steps: Vec<PlanStep>,
    pub left_out: Vec<Move>,
    pub plans_left: u32,
    pub plans_allowed: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Purpose {
    Goal(String),
    /// These two have a position among the threads, and among the duties.
    Achieve(u32),
    Duty(u32),
    Repair {
        occurrence: OccurrenceNumber,
        requirements: Vec<u32>,
        candidate: Option<EntityNumber>,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Phase {
    Planning,
    Acting,
    /// There is no plan, for this reason.
    Asleep(String),
    Satisfied,
    Over,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PlanStep {
    pub action: Move,
    pub after: Vec<u32>,
    pub occurrence: Option<OccurrenceNumber>,
    pub is_done: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Move {
    pub event: u32,
    pub roles: Vec<Value>,
}

/// A cause, phenomenon, norm, goal or ambient.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rule {
    pub name: String,
    /// The bindings for which its condition holds, and for which it has therefore fired.
    pub holding: Vec<Vec<Value>>,
    /// The next turn of its `every`.
    pub timer: Option<Timer>,
}

/// An agent that has had an ambient event drawn for it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Idler {
    pub agent: EntityNumber,
    pub last_draw: i64,
    pub next_draw: Option<Timer>,
}
