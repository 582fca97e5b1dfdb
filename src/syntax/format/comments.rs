//! The comments of a file, handed out in order as the words around them are written.

use std::ops::Range;

use crate::source::Span;

#[derive(Clone, Copy)]
pub(super) struct Comment<'a> {
    pub text: &'a str,
    /// Whether code stands before it on its line.
    pub is_trailing: bool,
    pub follows_blank_line: bool,
}

pub(super) struct Comments<'a> {
    source: &'a str,
    left: &'a [Span],
    /// The lines that a comment allows a warning on, in order.
    pinned: Vec<Range<usize>>,
}

impl<'a> Comments<'a> {
    pub fn new(source: &'a str, spans: &'a [Span]) -> Comments<'a> {
        let mut pinned = Vec::new();
        let mut code_after = 0;
        for span in spans {
            let (start, end) = (span.start as usize, span.end as usize);
            if !is_allowance(&source[start..end]) {
                continue;
            }
            if is_trailing(source, start) {
                pinned.push(line_start(source, start)..start);
            } else if end > code_after {
                let line = next_line_of_code(source, end);
                code_after = line.start;
                pinned.push(line);
            }
        }
        Comments { source, left: spans, pinned }
    }

    pub fn has_any_before(&self, offset: usize) -> bool {
        self.left.first().is_some_and(|span| (span.start as usize) < offset)
    }

    /// The next comment, if it starts before this offset.
    pub fn next_before(&mut self, offset: usize) -> Option<Comment<'a>> {
        let (span, rest) = self.left.split_first().filter(|_| self.has_any_before(offset))?;
        self.left = rest;
        let start = span.start as usize;
        Some(Comment {
            text: self.source[start..span.end as usize].trim_end(),
            is_trailing: is_trailing(self.source, start),
            follows_blank_line: follows_blank_line(self.source, start),
        })
    }

    /// Whether both ends of a gap are on a line that must stay whole, so that the comment which
    /// allows a warning there goes on covering it.
    pub fn pins(&self, gap: Range<usize>) -> bool {
        let line = self.pinned.get(self.pinned.partition_point(|line| line.end < gap.end));
        line.is_some_and(|line| line.start < gap.start)
    }
}

fn is_allowance(comment: &str) -> bool {
    let words = comment.trim_start_matches(['#', ' ', '\t']);
    words.get(.."allow".len()).is_some_and(|word| word.eq_ignore_ascii_case("allow"))
}

fn line_start(source: &str, offset: usize) -> usize {
    source[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1)
}

fn is_trailing(source: &str, start: usize) -> bool {
    let before = source[..start].trim_end_matches([' ', '\t', ';']);
    !before.is_empty() && !before.ends_with(['\n', '\r'])
}

fn next_line_of_code(source: &str, mut start: usize) -> Range<usize> {
    for line in source[start..].split_inclusive(['\n', '\r']) {
        let words = line.trim_start();
        if !words.is_empty() && !words.starts_with('#') {
            return start..start + line.trim_end().len();
        }
        start += line.len();
    }
    start..start
}

pub(super) fn follows_blank_line(source: &str, offset: usize) -> bool {
    let before = source[..offset].trim_end_matches([' ', '\t', '\n', '\r', ';']);
    let gap = &source[before.len()..offset];
    gap.matches(['\n', '\r']).count() - gap.matches("\r\n").count() > 1
}
