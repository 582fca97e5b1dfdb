//! The records of a run, and their three forms: text, story and JSON lines.

use std::fmt::Write as _;

use serde_json::Value as Json;

use crate::ir::Time;
use crate::world::{EntityId, Stamp};

const JSONL_VERSION: u32 = 1;
/// Deeper sub-events are not indented further.
const MAX_INDENT: usize = 16;

/// One thing that happened. Names are resolved, so a record needs no run to be read.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub time: Time,
    /// The point in history that it tells of, from which to work out who perceived it.
    pub stamp: Stamp,
    pub speaker: Option<EntityId>,
    pub kind: &'static str,
    /// How many events it is inside.
    pub depth: usize,
    /// The occurrence whose steps are indented below it, and the one that it is indented below.
    pub heads: Option<u32>,
    pub inside: Option<u32>,
    /// Its line in the text trace. With none, it is only in the JSON.
    pub text: Option<String>,
    /// Its line in the story.
    pub story: Option<String>,
    pub fields: Vec<(&'static str, Json)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Text,
    Story,
    Jsonl,
}

impl Record {
    pub fn new(kind: &'static str, text: String) -> Record {
        Record {
            time: 0,
            stamp: Stamp::ORIGIN,
            speaker: None,
            kind,
            depth: 0,
            heads: None,
            inside: None,
            text: Some(text),
            story: None,
            fields: Vec::new(),
        }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Json>) -> Record {
        self.fields.push((name, value.into()));
        self
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> u64 {
        let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        let measured = |value: &Json| value.as_str().map_or(64, str::len) + 48;
        let fields: usize = self.fields.iter().map(|(_, value)| measured(value)).sum();
        (400 + length(&self.text) + length(&self.story) + fields) as u64
    }

    /// `null` if it has no such field.
    pub fn field(&self, name: &str) -> &Json {
        let found = self.fields.iter().find(|(field, _)| *field == name);
        found.map_or(&Json::Null, |(_, value)| value)
    }

    /// Its line in that form, if it has one.
    pub fn line(&self, form: Form) -> Option<String> {
        match form {
            Form::Story => self.story.as_deref().map(|line| printable(line, "\n")),
            Form::Text => {
                let (indent, text) =
                    (2 * self.depth.min(MAX_INDENT), printable(self.text.as_ref()?, "\\n"));
                let head = format!("{}  {:indent$}", clock(self.time), "");
                let why = self.field("why").as_array().into_iter().flatten();
                let below = why
                    .filter_map(Json::as_str)
                    .map(|line| format!("\n{}{line}", " ".repeat(head.len())));
                Some(format!("{head}{text}{}", below.collect::<String>()))
            }
            Form::Jsonl => {
                let mut line = format!("{{\"t\": {}, \"kind\": \"{}\"", self.time, self.kind);
                for (name, value) in &self.fields {
                    write!(line, ", \"{name}\": {value}").ok()?;
                }
                Some(line + "}")
            }
        }
    }
}

/// The first line of the JSON form.
pub(crate) fn jsonl_header(seed: u64) -> String {
    format!("{{\"format\": \"evt-trace\", \"version\": {JSONL_VERSION}, \"seed\": {seed}}}")
}

/// `0:01:05.250`
pub(crate) fn clock(time: Time) -> String {
    let seconds = time / 1_000;
    format!("{}:{:02}:{:02}.{:03}", seconds / 3_600, seconds / 60 % 60, seconds % 60, time % 1_000)
}

/// An author's text cannot steer the terminal that shows it.
pub(crate) fn printable(text: &str, line_break: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
        .replace('\n', line_break)
}
