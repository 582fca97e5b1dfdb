//! The plot layer of a scene: how each net's states were marked, and what each map decided.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Scene, rounded};
use crate::ir::{Program, Time};
use crate::trace::{self, Choice, Kind, Record};

/// The side panel has no room for the drawing of a larger net, so it only lists its marked states.
const MOST_STATES_DRAWN: usize = 40;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Plot {
    /// For each occurrence of a net, each time that a state was entered, reached or left.
    pub marks: BTreeMap<u64, Vec<(Time, String, Cow<'static, str>)>>,
    pub decisions: Vec<Decision>,
    /// For each net that is drawn, its SVG and its states in the order of their ids there.
    drawings: BTreeMap<String, (String, Vec<String>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Decision {
    from: Time,
    map: String,
    winner: String,
    values: Vec<(String, f64)>,
    pushes: Vec<(String, f64)>,
}

impl Plot {
    pub fn note(&mut self, program: &Program, record: &Record) {
        match (&record.kind, record.place.inside) {
            (Kind::State { net, state, change, .. }, Some(id)) => {
                let mark = (
                    record.time(),
                    net.state_name(*state, program).to_owned(),
                    change.name().into(),
                );
                self.marks.entry(id.0.into()).or_default().push(mark);
            }
            (Kind::Choice(Choice::Map(decision)), _) => {
                self.decisions.push(Decision::new(program, record.time(), decision));
            }
            _ => {}
        }
    }
}

impl Decision {
    fn new(program: &Program, from: Time, decision: &trace::Decision) -> Decision {
        let map = &program.maps[decision.map];
        Decision {
            from,
            map: map.name.clone(),
            winner: map.concepts[decision.winner].name.clone(),
            values: by_name(decision.named_values(program)),
            pushes: by_name(decision.named_pushes(program)),
        }
    }
}

fn by_name<'a>(numbers: impl Iterator<Item = (&'a str, f64)>) -> Vec<(String, f64)> {
    let sorted = BTreeMap::from_iter(numbers).into_iter();
    sorted.map(|(name, number)| (name.to_owned(), rounded(number))).collect()
}

/// Only the player shows drawings. `draw` gives a net's SVG by its name.
pub(crate) fn add_drawings(
    scene: &mut Scene,
    program: &Program,
    draw: impl Fn(&str) -> Option<String>,
) {
    for &id in scene.plot.marks.keys() {
        let name = &scene.occurrences[id as usize].event;
        if scene.plot.drawings.contains_key(name) {
            continue;
        }
        let drawing = drawing_of(program, name, &draw);
        scene.plot.drawings.extend(drawing.map(|drawing| (name.clone(), drawing)));
    }
}

/// A net's SVG and its states, unless it is too large.
pub(super) fn drawing_of(
    program: &Program,
    name: &str,
    draw: impl Fn(&str) -> Option<String>,
) -> Option<(String, Vec<String>)> {
    let net = program.events.iter().rfind(|event| event.name == name)?.net.as_ref();
    let net = net.filter(|net| net.states.len() <= MOST_STATES_DRAWN)?;
    Some((draw(name)?, net.states.iter().map(|state| state.name.clone()).collect()))
}
