//! Texts: as they are written, and as values.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Expr, Type};
use crate::source::{FileId, Span};

pub(crate) const MAX_TEXT_BYTES: usize = 1 << 20;

/// A text with no values in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Literal {
    pub text: Arc<str>,
    /// Where it was written, which an expression's span forgets inside a `define`.
    pub origin: Span,
    /// Only a translation reads these, and a translated scenario is always compiled afresh.
    #[serde(skip)]
    pub locals: Locals,
}

/// The variables in reach of a text, innermost first. Texts share the part of the list that they have in common.
pub(crate) type Locals = Option<Arc<Local>>;

#[derive(Debug)]
pub(crate) struct Local {
    pub name: String,
    /// Its slot or, in a `define`, perhaps the argument itself.
    pub value: Expr,
    pub outer: Locals,
}

/// The name that an author gives a line with `as`.
pub(crate) type LineId = Arc<str>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct LineIds {
    /// By origin.
    pub literals: BTreeMap<Span, LineId>,
    /// By the span of the template's first part.
    pub templates: BTreeMap<Span, LineId>,
}

/// A text's value. It compares, and is stored, as the original alone, so no translation changes a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Arc<str>", into = "Arc<str>")]
pub(crate) enum Text {
    Plain(Arc<str>),
    Annotated(Arc<Annotated>),
}

#[derive(Debug)]
pub(crate) struct Annotated {
    original: Arc<str>,
    /// What a reader is shown in its place.
    shown: Option<Arc<str>>,
    line: Option<LineId>,
}

/// A text in the source that a player may come to read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Phrase {
    pub span: Span,
    /// The name of the declaration that it is in.
    pub owner: String,
    pub form: PhraseForm,
    pub line: Option<LineId>,
    #[serde(skip)]
    pub locals: Locals,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum PhraseForm {
    Literal(Arc<str>),
    /// A template, which a run knows by the span of its first part.
    Template(Span, Vec<PhrasePart>),
    /// The count of a `plural`, and its two texts. A run knows it by the span of the first.
    Plural(Span, Box<[Phrase; 2]>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum PhrasePart {
    Words(String),
    Value(Span, Type),
}

impl Phrase {
    /// The texts that it is written as.
    pub fn texts(&self) -> &[Phrase] {
        if let PhraseForm::Plural(_, forms) = &self.form {
            &forms[..]
        } else {
            std::slice::from_ref(self)
        }
    }

    pub fn parts(&self) -> Vec<PhrasePart> {
        match &self.form {
            PhraseForm::Literal(text) => vec![PhrasePart::Words(text.to_string())],
            PhraseForm::Template(_, parts) => parts.clone(),
            PhraseForm::Plural(_, forms) => forms.iter().flat_map(Phrase::parts).collect(),
        }
    }

    /// Whether it has anything to translate or to speak, apart from its values.
    pub fn has_words(&self) -> bool {
        let is_worded = |part: &PhrasePart| matches!(part, PhrasePart::Words(words) if !words.trim().is_empty());
        self.parts().iter().any(is_worded)
    }
}

impl Local {
    /// Outermost first.
    pub fn all(locals: &Locals) -> Vec<&Local> {
        let inwards = std::iter::successors(locals.as_deref(), |local| local.outer.as_deref());
        let mut all: Vec<&Local> = inwards.collect();
        all.reverse();
        all
    }
}

impl Drop for Local {
    /// A long list must not take a frame of the stack for each item.
    fn drop(&mut self) {
        let mut outer = self.outer.take();
        while let Some(mut local) = outer.and_then(Arc::into_inner) {
            outer = local.outer.take();
        }
    }
}

impl LineIds {
    /// Forgets the ids in this file and those after it, since a new snippet takes the number of one that has gone.
    pub fn forget_from(&mut self, file: FileId) {
        for ids in [&mut self.literals, &mut self.templates] {
            ids.split_off(&Span::new(file, 0, 0));
        }
    }
}

impl Text {
    pub fn translated(original: Arc<str>, shown: &str) -> Text {
        Text::Plain(original).shown_as(shown)
    }

    pub fn shown_as(&self, shown: &str) -> Text {
        let (original, line) = (self.original().clone(), self.line().cloned());
        Text::Annotated(Arc::new(Annotated { original, shown: Some(shown.into()), line }))
    }

    pub fn with_line(self, line: Option<&LineId>) -> Text {
        let Some(line) = line.cloned() else { return self };
        let (original, shown) = (self.original().clone(), self.shown().cloned());
        Text::Annotated(Arc::new(Annotated { original, shown, line: Some(line) }))
    }

    pub fn line(&self) -> Option<&LineId> {
        if let Text::Annotated(text) = self { text.line.as_ref() } else { None }
    }

    /// The translation that it was made with.
    pub(super) fn shown(&self) -> Option<&Arc<str>> {
        if let Text::Annotated(text) = self { text.shown.as_ref() } else { None }
    }

    pub fn original(&self) -> &Arc<str> {
        match self {
            Text::Plain(original) => original,
            Text::Annotated(text) => &text.original,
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
