//! What is and what has been: entities, facts, occurrences and tracks, each with its history.
//!
//! Nobody has a copy of the world. A belief is worked out from the one history when it is read. This
//! module decides nothing: the executor writes to it, and [`Eval`] reads it.

mod beliefs;
mod causes;

mod entities;
mod eval;
mod explain;
mod facts;
mod folding;
mod footprint;
mod forgetting;
mod horizon;
mod layers;
mod lines;
mod occurrences;
mod posture;
mod show;
mod sight;
mod stamp;
mod stream;
mod value;
mod values;
mod vicinity;
mod viewpoint;
mod whereabouts;

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use beliefs::{Mind, Told};
pub(crate) use causes::{Audience, Author, Cause};
pub(crate) use entities::{Entities, Entity, EntityId, Label};
pub(crate) use eval::{
    Decision, Edit, Eval, Flow, Frame, Gauge, Level, Notes, Randomness, TermValues, Update,
    Visitor, add, gauge_among, matches_all, matches_term, overflow, set_slot, value_in,
};
pub(crate) use stream::{Stream, StreamPositions};

pub(crate) use facts::{FactId, Key, Version};
pub(crate) use footprint::heap_bytes;
pub(crate) use forgetting::Roots;
pub(crate) use layers::{Layer, LayerId};
pub(crate) use lines::Length;
pub(crate) use occurrences::{Cast, Details, OccurrenceId, Status};
pub(crate) use show::Show;
pub(crate) use sight::Target;
pub(crate) use stamp::Stamp;
pub(crate) use value::Value;
pub(crate) use viewpoint::Viewpoint;
pub(crate) use whereabouts::{MAX_HOLDERS, Whereabouts};

use crate::base::packed::Packable;
use crate::ir::{ActionId, IdVec, NamedId, NormId, ParamId, Program, Time, Topic};
use crate::source::{Code, Diagnostic};
use crate::space::{Crowd, Floor, Tracks};

impl Code {
    pub const ARITHMETIC: Code = Code(501);
    pub const BAD_VALUE: Code = Code(502);
    pub const ENDLESS: Code = Code(503);
    pub const TOO_MUCH: Code = Code(504);
}

/// The result of a step of a run. An error stops the run.
pub(crate) type Outcome<T = ()> = Result<T, Diagnostic>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct World {
    pub seed: u64,
    /// The stamp of the latest change. Its time is the present.
    pub stamp: Stamp,
    pub horizon: Option<horizon::Horizon>,
    /// The horizon has forgotten something that a belief about a belief may rest on.
    pub has_lost_nested_beliefs: bool,
    pub params: IdVec<ParamId, Value>,
    pub named: IdVec<NamedId, Value>,
    pub entities: entities::Entities,
    pub facts: facts::Facts,
    pub layers: layers::Layers,
    pub occurrences: occurrences::Occurrences,
    pub relays: causes::Relays,
    pub floor: Floor,
    pub tracks: Tracks,
    pub crowd: Crowd,
    pub lines: lines::LineLengths,
    pub stints: FxHashMap<EntityId, Packable<Vec<Stint>>>,
    pub breaches: IdVec<NormId, Vec<Happening>>,
    pub principals: FxHashMap<EntityId, Stamp>,
    /// What has just happened. It is emptied as each instant settles.
    pub moments: FxHashMap<Topic, Vec<Happening>>,
    vicinity: vicinity::Vicinity,
    pub hearsay: beliefs::Hearsay,
    /// How much text has been made.
    #[serde(skip)]
    text_bytes: Cell<u64>,
    #[serde(skip)]
    memos: beliefs::Memos,
    #[serde(skip)]
    digests: eval::Digests,
    #[serde(skip)]
    postures: posture::Postures,
}

/// An unbroken stretch in which an action drives an agent's body.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stint {
    pub action: ActionId,
    pub occurrence: OccurrenceId,
    pub start: Time,
    pub end: Option<Time>,
    /// How long the action had already run at `start`. Its phases repeat.
    pub progress: Time,
    pub phases: Arc<[Time]>,
    /// What its phases reach for, in written order.
    pub targets: Vec<Value>,
}

/// A moment or a breach.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Happening {
    pub args: Frame,
    pub stamp: Stamp,
    pub cause: Cause,
}

impl World {
    pub fn new(program: &Program, seed: u64, horizon: Option<Time>) -> World {
        World {
            seed,
            stamp: Stamp::ORIGIN,
            horizon: horizon.map(horizon::Horizon::new),
            has_lost_nested_beliefs: false,
            params: program.params.iter().map(|_| Value::None).collect(),
            named: program.setup.named.iter().map(|_| Value::None).collect(),
            entities: entities::Entities::new(program),
            facts: facts::Facts::new(program),
            layers: Default::default(),
            occurrences: occurrences::Occurrences::new(program),
            relays: Default::default(),
            floor: Floor::default(),
            tracks: Tracks::default(),
            crowd: Crowd::default(),
            lines: Default::default(),
            vicinity: Default::default(),
            stints: Default::default(),
            breaches: program.norms.iter().map(|_| Vec::new()).collect(),
            principals: Default::default(),
            moments: Default::default(),
            hearsay: Default::default(),
            text_bytes: Cell::new(0),
            memos: Default::default(),
            digests: Default::default(),
            postures: Default::default(),
        }
    }

    pub fn now(&self) -> Time {
        self.stamp.time()
    }

    /// What an agent did is seldom read once it has gone. Under a horizon it is soon forgotten instead.
    pub fn pack_past_of(&mut self, agent: EntityId) {
        if self.horizon.is_none() {
            self.tracks.pack(agent.0);
            self.stints.get_mut(&agent).into_iter().for_each(Packable::pack);
        }
    }
}
