//! Every performance in a scene, written compactly for the player's `pose.js`.
//!
//! An action gives the same joints the same curves each time, so a cue is four numbers however
//! many joints it moves and however long they go on.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Serialize, Serializer};

use super::{Scene, rounded};
use crate::ir::{Angles, Time};
use crate::pose::{Curve, Performance};

/// Its time, how far into the cycle it starts, and positions in `rhythms` and `moves`.
type Cue = (Time, Time, usize, usize);

/// The joints that take up a curve. One that is given none stops where it is.
type Move = Vec<(usize, Option<usize>)>;

#[derive(Default, Serialize)]
pub(super) struct Score {
    /// Lengths of phases.
    rhythms: IndexList<Arc<[Time]>>,
    curves: IndexList<WrittenCurve>,
    moves: IndexList<Move>,
    /// For each entity.
    cues: Vec<Vec<Cue>>,
}

impl Score {
    pub fn of(scene: &Scene) -> Score {
        let mut score = Score::default();
        for entity in &scene.entities {
            let cues = scene.performance_of(entity).map(|performance| score.write(&performance));
            score.cues.push(cues.unwrap_or_default());
        }
        score
    }

    fn write(&mut self, performance: &Performance) -> Vec<Cue> {
        let mut moves: BTreeMap<(Time, Time, usize), Move> = BTreeMap::new();
        for joint in 0..performance.joints() {
            let passages = performance.passages(joint);
            for (number, passage) in passages.iter().enumerate() {
                let rhythm = self.rhythms.add(passage.cycle.phases.clone());
                let curve = self.curves.add(WrittenCurve::of(&passage.curve));
                let cue = (passage.start, passage.cycle.progress_at(passage.start), rhythm);
                moves.entry(cue).or_default().push((joint, Some(curve)));

                let next_start = passages.get(number + 1).map(|next| next.start);
                if passage.is_cut_short() && next_start != Some(passage.end) {
                    moves.entry((passage.end, 0, rhythm)).or_default().push((joint, None));
                }
            }
        }
        let cue =
            |((time, progress, rhythm), joints)| (time, progress, rhythm, self.moves.add(joints));
        moves.into_iter().map(cue).collect()
    }
}

/// A curve's keys and then its slopes, as bits so that equal curves can be found.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct WrittenCurve([Vec<[u64; 3]>; 2]);

impl WrittenCurve {
    pub fn of(curve: &Curve) -> WrittenCurve {
        let bits = |angles: &Angles| angles.map(|angle| rounded(angle).to_bits());
        WrittenCurve([&curve.keys, &curve.slopes].map(|list| list.iter().map(bits).collect()))
    }
}

impl Serialize for WrittenCurve {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let angles = |list: &Vec<[u64; 3]>| -> Vec<Angles> {
            list.iter().map(|bits| bits.map(f64::from_bits)).collect()
        };
        serializer.collect_seq(self.0.iter().map(angles))
    }
}

/// A list that holds each item once.
struct IndexList<T>(IndexSet<T>);

impl<T: Eq + std::hash::Hash> IndexList<T> {
    fn add(&mut self, item: T) -> usize {
        self.0.insert_full(item).0
    }
}

impl<T> Default for IndexList<T> {
    fn default() -> Self {
        IndexList(IndexSet::default())
    }
}

impl<T: Serialize> Serialize for IndexList<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.0)
    }
}
