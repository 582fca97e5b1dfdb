//! Follows stretches of source through an edit, so that `:why` still finds what asked for each occurrence.

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::save::sections::Site;
use crate::source::{FileId, SourceFile, SourceMap, Span};

/// No file has this id, so a site in it is in no part of the scenario.
const OUTSIDE: FileId = FileId(u32::MAX);

/// A file before and after an edit.
struct Revision<'a> {
    old: &'a SourceFile,
    new: &'a SourceFile,
    id: FileId,
    /// The new number of each line that is unchanged.
    lines: FxHashMap<usize, usize>,
}

/// A site whose first or last line has been edited becomes the default span.
pub(super) fn follow(sites: &[Site], old: &SourceMap, new: &SourceMap) -> Vec<Span> {
    let mut revisions = FxHashMap::default();
    let follow = |&Site(file, start, end): &Site| {
        let Some(before) = old.files().get(file as usize) else {
            return Some(Span { file: OUTSIDE, start, end });
        };
        let revision = revisions.entry(file).or_insert_with(|| Revision::find(file, before, new));
        let revision = revision.as_ref()?;
        let (start, end) = (revision.offset(start)?, revision.offset(end.checked_sub(1)?)? + 1);
        (start < end).then(|| Span::new(revision.id, start, end))
    };
    sites.iter().map(follow).map(Option::unwrap_or_default).collect()
}

impl<'a> Revision<'a> {
    /// The scenario's own file is the first, whatever it is called.
    fn find(file: u32, old: &'a SourceFile, sources: &'a SourceMap) -> Option<Revision<'a>> {
        let is_it = |new: &SourceFile| file == 0 || new.name == old.name || new.text == old.text;
        let id = FileId(sources.files().iter().position(is_it)? as u32);
        let new = sources.file(id);
        let steps = capture_diff_slices(Algorithm::Myers, &lines_of(old), &lines_of(new));
        let kept = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
        let lines = kept.flat_map(|step| step.old_range().zip(step.new_range())).collect();
        Some(Revision { old, new, id, lines })
    }

    fn offset(&self, offset: u32) -> Option<usize> {
        let line = self.old.line_at(offset as usize);
        let column = offset as usize - self.old.line_range(line).start;
        let mut moved = self.new.line_range(*self.lines.get(&line)?);
        moved.nth(column)
    }
}

fn lines_of(file: &SourceFile) -> Vec<&str> {
    let lines = 0..=file.line_at(file.text.len());
    lines.map(|line| file.text[file.line_range(line)].trim_end()).collect()
}
