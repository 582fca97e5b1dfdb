use std::time::Duration;

use crate::trace::{Form, Rendered};

/// One thing that happened. `docs/formats.md` lists the kinds and their fields.
///
/// ```
/// let source = r#"
///     event greet(a: Agent) { do { wait 2s; a.say("Hello") } }
///     world { ann: Agent; start greet(ann) }
/// "#;
/// let mut run = evt::Run::start(&evt::Scenario::compile(source)?, &evt::Options::new())?;
/// run.advance(std::time::Duration::from_secs(5))?;
///
/// let speech = run.drain_records().find(|record| record.kind() == "say").ok_or("silence")?;
/// assert_eq!(speech.time().as_secs(), 2);
/// assert_eq!(speech.field("text").as_deref(), Some("Hello"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Record(pub(crate) Rendered);

impl Record {
    /// When it happened, from the start of the run.
    pub fn time(&self) -> Duration {
        Duration::from_millis(self.0.time.unsigned_abs())
    }

    /// Such as `begin`, `say` or `change`.
    pub fn kind(&self) -> &str {
        self.0.kind
    }

    /// One field of its JSON form: a string as it is, and anything else as JSON. `null` is `None`.
    pub fn field(&self, name: &str) -> Option<String> {
        let (_, value) = self.0.fields.iter().find(|(known, _)| *known == name)?;
        (!value.is_null()).then(|| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    /// The id that the scenario gives its words with `as`, by which to find their recording.
    pub fn line_id(&self) -> Option<String> {
        self.field("line")
    }

    /// Its line in `evt run --format jsonl`.
    pub fn json(&self) -> String {
        self.0.line(Form::Jsonl).unwrap_or_default()
    }

    /// Its line in the text trace, if it has one. The wording may change between releases.
    pub fn text(&self) -> Option<String> {
        self.0.line(Form::Text)
    }

    /// Its line in the story, if it is narrated or said.
    pub fn story(&self) -> Option<String> {
        self.0.line(Form::Story)
    }
}
