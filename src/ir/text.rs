//! Texts: as they are written, and as values.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::source::Span;

pub(crate) const MAX_TEXT_BYTES: usize = 1 << 20;

/// A text with no values in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Literal {
    pub text: Arc<str>,
    /// Where it was written, which an expression's span forgets inside a `define`.
    pub origin: Span,
}

/// A text's value. It compares, and is stored, as the original alone, so no translation changes a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Arc<str>", into = "Arc<str>")]
pub(crate) enum Text {
    Plain(Arc<str>),
    /// The original, and what a reader is shown.
    Translated(Arc<[Arc<str>; 2]>),
}

/// A text in the source that a player may come to read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Phrase {
    pub span: Span,
    /// The name of the declaration that it is in.
    pub owner: String,
    pub form: PhraseForm,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum PhraseForm {
    Literal(Arc<str>),
    /// A template, which a run knows by the span of its first part.
    Template(Span, Vec<PhrasePart>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum PhrasePart {
    Words(String),
    Value(Span, super::Type),
}

impl Text {
    pub fn translated(original: Arc<str>, shown: &str) -> Text {
        Text::Translated(Arc::new([original, shown.into()]))
    }

    pub fn original(&self) -> &Arc<str> {
        match self {
            Text::Plain(original) => original,
            Text::Translated(both) => &both[0],
        }
    }
}

impl Deref for Literal {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        self.original()
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        self.original() == other.original()
    }
}

impl From<Text> for Arc<str> {
    fn from(text: Text) -> Arc<str> {
        text.original().clone()
    }
}

impl From<Arc<str>> for Text {
    fn from(text: Arc<str>) -> Text {
        Text::Plain(text)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        Text::Plain(text.into())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Text {
        Text::Plain(text.into())
    }
}
