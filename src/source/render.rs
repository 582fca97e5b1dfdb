//! The three forms of a diagnostic: for a person, on one line, and as JSON.

use std::ops::Range;

use codespan_reporting::diagnostic as report;
use codespan_reporting::files::{self, Files};
use codespan_reporting::term;

use super::{Diagnostic, FileId, Severity, SourceMap, Span};

/// Lines of more bytes than this are clipped around the place at fault.
const WIDEST_LINE: usize = 240;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Colour {
    Plain,
    #[cfg(feature = "cli")]
    Ansi,
}

pub(crate) fn render(diagnostic: &Diagnostic, sources: &SourceMap, colour: Colour) -> String {
    let mut excerpts = Excerpts { sources, excerpts: Vec::new() };
    let (file, range) = excerpts.add(diagnostic.span);
    let mut labels = vec![report::Label::primary(file, range).with_message(&diagnostic.label)];
    for (span, words) in &diagnostic.related {
        let (file, range) = excerpts.add(*span);
        labels.push(report::Label::secondary(file, range).with_message(words));
    }
    let help = diagnostic.help.iter().map(|help| format!("help: {help}"));
    let severity = match diagnostic.severity {
        Severity::Error => report::Severity::Error,
        Severity::Warning => report::Severity::Warning,
    };
    let report = report::Diagnostic::new(severity)
        .with_code(diagnostic.code)
        .with_message(&diagnostic.message)
        .with_labels(labels)
        .with_notes(diagnostic.notes.iter().cloned().chain(help).collect());
    let config = term::Config::default();
    let text = match colour {
        Colour::Plain => term::emit_into_string(&config, &excerpts, &report),
        #[cfg(feature = "cli")]
        Colour::Ansi => {
            let mut buffer = term::termcolor::Buffer::ansi();
            term::emit_to_write_style(&mut buffer, &config, &excerpts, &report)
                .map(|()| String::from_utf8_lossy(buffer.as_slice()).into_owned())
        }
    };
    text.unwrap_or_else(|_| render_short(diagnostic, sources) + "\n")
}

/// `file:line:column: error[E0101]: message`
pub(crate) fn render_short(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let address = sources.address(diagnostic.span);
    let severity = diagnostic.severity.word();
    format!("{address}: {severity}[{}]: {}", diagnostic.code, diagnostic.message)
}

pub(crate) fn render_json(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let (line, column) = sources.locate(diagnostic.span);
    let object = serde_json::json!({
        "severity": diagnostic.severity.word(),
        "code": diagnostic.code.to_string(),
        "message": diagnostic.message,
        "file": sources.file(diagnostic.span.file).name,
        "line": line,
        "column": column,
        "help": diagnostic.help,
    });
    object.to_string()
}

/// What the renderer sees of the sources: whole files, except that a very long line stands alone
/// and clipped, under its true line and column.
struct Excerpts<'a> {
    sources: &'a SourceMap,
    excerpts: Vec<(FileId, Option<Clip>)>,
}

struct Clip {
    text: String,
    line: usize,
    column: usize,
}

impl Excerpts<'_> {
    fn add(&mut self, span: Span) -> (usize, Range<usize>) {
        let file = self.sources.file(span.file);
        let is_in_file = file.text.is_char_boundary(span.start as usize);
        let (start, end) =
            if is_in_file { (span.start as usize, span.end as usize) } else { (0, 0) };
        let line = file.line_range(file.line_at(start));
        let line_end = line.start + file.text[line.clone()].trim_end_matches(['\r', '\n']).len();
        // Only the first line of a span is shown: a block's other lines add nothing.
        let end = end.min(line_end).max(start);
        if line.len() <= WIDEST_LINE {
            let known =
                self.excerpts.iter().position(|(id, clip)| *id == span.file && clip.is_none());
            let index = known.unwrap_or_else(|| {
                self.excerpts.push((span.file, None));
                self.excerpts.len() - 1
            });
            return (index, start..end);
        }
        let boundary = |at: usize| (0..=at).rev().find(|&at| file.text.is_char_boundary(at));
        let from = boundary(start.saturating_sub(40).max(line.start)).unwrap_or(start);
        let to = boundary((start + 60).min(line_end)).unwrap_or(start).max(start);
        let before = if from > line.start { "…" } else { "" };
        let after = if to < line_end { "…" } else { "" };
        let text = format!("{before}{}{after}", &file.text[from..to]);
        let (line, column) = self.sources.locate(span);
        self.excerpts.push((span.file, Some(Clip { text, line, column })));
        let shift = |at: usize| at.min(to) - from + before.len();
        (self.excerpts.len() - 1, shift(start)..shift(end))
    }

    fn clip(&self, id: usize) -> Option<&Clip> {
        self.excerpts[id].1.as_ref()
    }

    fn file(&self, id: usize) -> &super::source_map::SourceFile {
        self.sources.file(self.excerpts[id].0)
    }
}

impl<'a> Files<'a> for Excerpts<'a> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.file(id).name)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(self.clip(id).map_or(&self.file(id).text, |clip| &clip.text))
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, files::Error> {
        Ok(self.clip(id).map_or_else(|| self.file(id).line_at(offset), |_| 0))
    }

    fn line_number(&'a self, id: usize, line: usize) -> Result<usize, files::Error> {
        Ok(self.clip(id).map_or(line + 1, |clip| clip.line))
    }

    fn column_number(&'a self, id: usize, line: usize, at: usize) -> Result<usize, files::Error> {
        if let Some(clip) = self.clip(id) {
            return Ok(clip.column);
        }
        let file = self.file(id);
        Ok(files::column_index(&file.text, file.line_range(line), at) + 1)
    }

    fn line_range(&'a self, id: usize, line: usize) -> Result<Range<usize>, files::Error> {
        Ok(match self.clip(id) {
            Some(clip) => 0..clip.text.len(),
            None => {
                // A long neighbour of the line at fault is shown as context, so it is cut too.
                let range = self.file(id).line_range(line);
                if range.len() <= WIDEST_LINE { range } else { range.start..range.start }
            }
        })
    }
}
