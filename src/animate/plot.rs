//! The plot layer of a scene: how each net's states were marked, and what each map decided.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Scene, rounded};
use crate::ir::{Program, Time};
use crate::trace::Record;

/// The side panel has no room for the drawing of a larger net, so it only lists its marked states.
const MOST_STATES_DRAWN: usize = 40;

#[derive(Debug, Default, Serialize)]
pub(super) struct Plot {
    /// For each occurrence of a net, each time that a state was entered, reached or left.
    pub marks: BTreeMap<u64, Vec<(Time, String, String)>>,
    pub decisions: Vec<Decision>,
    /// For each net that is drawn, its SVG and its states in the order of their ids there.
    drawings: BTreeMap<String, (String, Vec<String>)>,
}

#[derive(Debug, Serialize)]
pub(super) struct Decision {
    from: Time,
    map: String,
    winner: String,
    values: Vec<(String, f64)>,
    pushes: Vec<(String, f64)>,
}

impl Plot {
    pub fn note(&mut self, record: &Record) {
        let text = |name| record.field(name).as_str().unwrap_or_default().to_owned();
        let numbers = |name| {
            let all = record.field(name).as_object().into_iter().flatten();
            all.filter_map(|(name, value)| Some((name.clone(), rounded(value.as_f64()?)))).collect()
        };
        match (record.kind, record.field("by").as_u64()) {
            ("state", Some(net)) => self.marks.entry(net).or_default().push((
                record.time,
                text("state"),
                text("change"),
            )),
            ("choice", _) if text("chooser") == "map" => self.decisions.push(Decision {
                from: record.time,
                map: text("map"),
                winner: text("decision"),
                values: numbers("values"),
                pushes: numbers("pushes"),
            }),
            _ => {}
        }
    }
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
