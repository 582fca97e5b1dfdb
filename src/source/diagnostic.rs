use std::fmt;

use super::Span;

/// The number of a kind of diagnostic. Each part of evt declares its own beside its checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Code(pub u16);

impl Code {
    pub const FILE_TOO_LARGE: Code = Code(1);
    pub const NOT_TEXT: Code = Code(2);

    /// Reads `E0101`, in either case, or its number alone.
    pub fn read(text: &str) -> Option<Code> {
        text.strip_prefix(['E', 'e']).unwrap_or(text).parse().ok().map(Code)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "E{:04}", self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}

/// A message that points into source. It is boxed so that a `Result` that carries one stays small.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Details {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    pub span: Span,
    /// Words under the span.
    pub label: String,
    /// Other places that bear on it.
    pub related: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic(Box::new(Details {
            severity: Severity::Error,
            code,
            message: clipped(message.into()),
            span,
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
        }))
    }

    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        let mut warning = Diagnostic::error(code, span, message);
        warning.0.severity = Severity::Warning;
        warning
    }

    pub fn with_prefix(mut self, prefix: &str) -> Diagnostic {
        self.0.message.insert_str(0, prefix);
        self
    }

    pub fn with_label(mut self, label: impl Into<String>) -> Diagnostic {
        self.0.label = label.into();
        self
    }

    pub fn with_related(mut self, span: Span, label: impl Into<String>) -> Diagnostic {
        self.0.related.push((span, label.into()));
        self
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Diagnostic {
        self.0.notes.push(note.into());
        self
    }

    pub fn with_help(self, help: impl Into<String>) -> Diagnostic {
        self.with_hint(Some(help.into()))
    }

    /// Sets the help if there is a hint, and otherwise leaves it as it is.
    pub fn with_hint(mut self, hint: Option<String>) -> Diagnostic {
        self.0.help = hint.map(clipped).or(self.0.help.take());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// A message quotes the source, where one name may be as long as the file.
fn clipped(words: String) -> String {
    const KEPT_AT_EACH_END: usize = 500;
    let head = words.char_indices().nth(KEPT_AT_EACH_END);
    match head.zip(words.char_indices().nth_back(KEPT_AT_EACH_END)) {
        Some(((from, _), (to, _))) if from < to => format!("{}…{}", &words[..from], &words[to..]),
        _ => words,
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}
