//! A record in words.

use std::convert::Infallible;

use serde::Serialize;
use serde_json::Value as Json;

use super::fields::Fields;
use super::json::JsonLine;
use super::{Form, text};
use crate::ir::Time;
use crate::world::Show;

/// A record that needs no run to be read. The lines that sum a run up are made in this form.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rendered {
    pub time: Time,
    /// The time of day at which the run started, if the scenario gives one.
    pub clock: Option<Time>,
    pub kind: &'static str,
    /// How far its text is indented.
    pub depth: usize,
    /// Its line in the text trace, and any lines that go below that.
    pub text: Option<String>,
    pub below: Vec<String>,
    pub story: Option<String>,
    pub fields: Vec<(&'static str, Json)>,
}

impl Rendered {
    pub fn new(kind: &'static str, text: String) -> Rendered {
        Rendered { kind, text: Some(text), ..Rendered::default() }
    }

    pub fn at(self, time: Time, show: Show) -> Rendered {
        Rendered { time, clock: show.clock(), ..self }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Json>) -> Rendered {
        self.fields.push((name, value.into()));
        self
    }

    /// Its line in that form, if it has one.
    pub fn line(&self, form: Form) -> Option<String> {
        match form {
            Form::Text => {
                let time = text::timestamp(self.time, self.clock);
                Some(text::line(&time, self.depth, self.text.as_ref()?, &self.below))
            }
            Form::Story => self.story.as_deref().map(text::story_line),
            Form::Jsonl => {
                let mut bytes = Vec::new();
                let mut line = JsonLine::begin(&mut bytes, self.time, self.kind);
                for (name, value) in &self.fields {
                    line.put(name, value).ok()?;
                }
                line.end();
                String::from_utf8(bytes).ok()
            }
        }
    }
}

impl Fields for Rendered {
    type Error = Infallible;

    fn put(&mut self, name: &'static str, value: impl Serialize) -> Result<(), Infallible> {
        // Only a map whose keys are not texts has no JSON, and no record has one.
        self.fields.push((name, serde_json::to_value(value).unwrap_or_default()));
        Ok(())
    }
}
