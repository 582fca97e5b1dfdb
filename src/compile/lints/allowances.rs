//! Comments that allow a warning, as in `# allow E0407: the game starts it`.
//!
//! One at the end of a line is for that line, and one by itself for the next line of code. If a
//! declaration starts on that line, it is for the whole declaration.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{Code, Diagnostic, FileId, SourceMap, Span};
use crate::syntax::ast::File;

impl Code {
    pub const NOTHING_TO_ALLOW: Code = Code(408);
}

/// Whether what a warning points at could be taken out.
#[cfg(feature = "cli")]
pub(crate) fn is_about_needless_text(code: Code) -> bool {
    matches!(code, Code::UNUSED | Code::NOTHING_TO_ALLOW)
}

/// Whether a file may get this warning only because it is a part of a larger scenario.
#[cfg(feature = "cli")]
pub(crate) fn is_about_whole_scenario(code: Code) -> bool {
    code.0 / 100 == Code::NOTHING_TO_ALLOW.0 / 100
}

/// A code, a file and a line.
type Place = (Code, FileId, usize);

pub(super) struct Allowances<'a> {
    sources: &'a SourceMap,
    comments: FxHashMap<Place, Span>,
    /// In order.
    declarations: Vec<Span>,
    needed: FxHashSet<Place>,
}

impl<'a> Allowances<'a> {
    pub fn new(sources: &'a SourceMap, files: &[File]) -> Allowances<'a> {
        let comments = files.iter().flat_map(|file| places_in(sources, &file.comments)).collect();
        let declarations = files.iter().flat_map(|file| &file.declarations);
        let mut declarations: Vec<Span> = declarations.map(|it| it.span).collect();
        declarations.sort_unstable();
        Allowances { sources, comments, declarations, needed: FxHashSet::default() }
    }

    /// The comment may be at any of the places that the warning points to.
    pub fn allow(&mut self, warning: &Diagnostic) -> bool {
        let spans = warning.related.iter().map(|(span, _)| *span).chain([warning.span]);
        let places: Vec<Place> = spans
            .flat_map(|span| [span, self.declaration_around(span).unwrap_or(span)])
            .map(|span| (warning.code, span.file, line_of(self.sources, span)))
            .filter(|place| self.comments.contains_key(place))
            .collect();
        self.needed.extend(&places);
        !places.is_empty()
    }

    fn declaration_around(&self, span: Span) -> Option<Span> {
        let after =
            self.declarations.partition_point(|it| (it.file, it.start) <= (span.file, span.start));
        let declaration = self.declarations[after.checked_sub(1)?];
        (declaration.file == span.file && span.start < declaration.end).then_some(declaration)
    }

    /// A warning for each comment that allowed nothing. One in a used file may be for other users.
    pub fn needless(self) -> Vec<Diagnostic> {
        // A sheet may have its footer in one export and not in the next.
        let comments = self.comments.iter().filter(|(place, _)| place.0 != Code::ROW_LEFT_OUT);
        let idle =
            comments.filter(|(place, _)| place.1 == FileId(0) && !self.needed.contains(place));
        let warning = |(&(code, ..), &span): (&Place, &Span)| {
            let message = format!("there is no warning {code} here to allow");
            Diagnostic::warning(Code::NOTHING_TO_ALLOW, span, message)
                .with_help("remove the comment, or move it to the line above the warning")
        };
        idle.map(warning).collect()
    }
}

fn line_of(sources: &SourceMap, span: Span) -> usize {
    sources.file(span.file).line_at(span.start as usize)
}

/// Goes backwards, so that a comment above another shares its search for the next line of code.
fn places_in(sources: &SourceMap, comments: &[Span]) -> Vec<(Place, Span)> {
    let (mut places, mut next_comment, mut next_code) = (Vec::new(), None, 0);
    for &comment in comments.iter().rev() {
        let (file, start) = (sources.file(comment.file), comment.start as usize);
        let next = file.text.len() - file.text[comment.end as usize..].trim_start().len();
        if next_comment.replace(start) != Some(next) {
            next_code = next;
        }
        let Some(code) = code_in(sources.text(comment)) else { continue };
        let line = file.line_at(start);
        let is_alone = file.text[file.line_range(line).start..start].trim().is_empty();
        let line = if is_alone { file.line_at(next_code) } else { line };
        places.push(((code, comment.file, line), comment));
    }
    places
}

/// Prose that happens to start with "allow" has no code after it.
fn code_in(comment: &str) -> Option<Code> {
    let mut words = comment.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.next().filter(|word| word.eq_ignore_ascii_case("allow"))?;
    Code::read(words.next().filter(|word| word.starts_with(['E', 'e']))?)
}
