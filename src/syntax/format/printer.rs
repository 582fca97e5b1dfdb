//! Decides where lines break, after Oppen's "Prettyprinting" (1980): a group stays on its line if it
//! fits there with whatever must follow it, and otherwise takes all of its own breaks.

use unicode_width::UnicodeWidthStr;

use super::comments::Comment;

const WIDTH: usize = 120;
const INDENT: usize = 2;
/// The least room between code and a comment on its line.
const COMMENT_GAP: usize = 2;

pub(super) enum Piece<'a> {
    Word(&'a str),
    Space,
    /// A space at which a comment may leave the next line unindented, as before `else`.
    Joint,
    /// A line break if its group is broken, and otherwise this text.
    Break(&'static str),
    Line,
    BlankLine,
    Comment(Comment<'a>),
    Group,
    EndGroup,
    Indent,
    Outdent,
}

pub(super) fn print(pieces: &[Piece], ending: &str) -> String {
    let mut page = Page::default();
    let mut sizes = group_sizes(pieces).into_iter();
    let mut is_broken = Vec::new();
    for piece in pieces {
        match *piece {
            Piece::Word(word) => page.write(word),
            Piece::Space => page.wants_space = true,
            Piece::Joint if page.has_comment() => page.wants_line = true,
            Piece::Joint => page.wants_space = true,
            Piece::Break(flat) if is_broken.last() == Some(&false) => page.write_flat(flat),
            Piece::Break(_) | Piece::Line => page.wants_line = true,
            Piece::BlankLine => page.wants_blank_line = true,
            Piece::Comment(comment) => page.comment(comment),
            Piece::Group => {
                let is_inside_flat = is_broken.last() == Some(&false);
                let end = page.next_column() + sizes.next().unwrap_or(0);
                is_broken.push(!is_inside_flat && end > WIDTH);
            }
            Piece::EndGroup => drop(is_broken.pop()),
            Piece::Indent => page.indent += INDENT,
            Piece::Outdent => page.indent -= INDENT,
        }
    }
    page.finish(ending)
}

/// For each group in order, its width on one line, up to the first place after it that can break.
fn group_sizes(pieces: &[Piece]) -> Vec<usize> {
    let (mut sizes, mut open, mut closed) = (Vec::new(), Vec::new(), Vec::<usize>::new());
    let mut column = 0;
    for piece in pieces.iter().chain([&Piece::Line]) {
        if matches!(piece, Piece::Break(_) | Piece::Line | Piece::Comment(_)) {
            closed.drain(..).for_each(|group| sizes[group] = column - sizes[group]);
        }
        match piece {
            Piece::Word(text) | Piece::Break(text) => column += text.width(),
            Piece::Space | Piece::Joint => column += 1,
            Piece::Line | Piece::Comment(_) => column += WIDTH + 1,
            Piece::Group => {
                open.push(sizes.len());
                sizes.push(column);
            }
            Piece::EndGroup => closed.extend(open.pop()),
            Piece::BlankLine | Piece::Indent | Piece::Outdent => {}
        }
    }
    sizes
}

#[derive(Default)]
struct Line<'a> {
    code: String,
    width: usize,
    comment: Option<&'a str>,
    is_only_comment: bool,
}

/// White space is only noted until a word comes, so no line ends in it.
#[derive(Default)]
struct Page<'a> {
    lines: Vec<Line<'a>>,
    indent: usize,
    wants_space: bool,
    wants_line: bool,
    wants_blank_line: bool,
}

impl<'a> Page<'a> {
    fn has_comment(&self) -> bool {
        self.lines.last().is_some_and(|line| line.comment.is_some())
    }

    fn is_at_new_line(&self) -> bool {
        self.wants_line || self.has_comment() || self.lines.is_empty()
    }

    /// A line that only a comment has broken goes on further in.
    fn margin(&self) -> usize {
        if self.wants_line || self.lines.is_empty() { self.indent } else { self.indent + INDENT }
    }

    fn next_column(&self) -> usize {
        match self.lines.last() {
            Some(line) if !self.is_at_new_line() => line.width + usize::from(self.wants_space),
            _ => self.margin(),
        }
    }

    fn start_line(&mut self) {
        let width = self.margin();
        if std::mem::take(&mut self.wants_blank_line) && !self.lines.is_empty() {
            self.lines.push(Line::default());
        }
        self.lines.push(Line { code: " ".repeat(width), width, ..Line::default() });
        self.wants_space = false;
    }

    fn write(&mut self, word: &str) {
        if self.is_at_new_line() {
            self.start_line();
        }
        let space = if self.wants_space { " " } else { "" };
        (self.wants_line, self.wants_space) = (false, false);
        if let Some(line) = self.lines.last_mut() {
            line.code.extend([space, word]);
            line.width += space.len() + word.width();
        }
    }

    fn write_flat(&mut self, separator: &str) {
        let mark = separator.trim_end();
        if !mark.is_empty() {
            self.write(mark);
        }
        self.wants_space |= mark.len() < separator.len();
    }

    fn comment(&mut self, comment: Comment<'a>) {
        let is_only_comment = !comment.is_trailing || self.has_comment() || self.lines.is_empty();
        if is_only_comment {
            self.start_line();
        }
        if let Some(line) = self.lines.last_mut() {
            (line.comment, line.is_only_comment) = (Some(comment.text), is_only_comment);
        }
    }

    /// The comments at the ends of neighbouring lines start in one column.
    fn finish(self, ending: &str) -> String {
        let trails = |line: &Line| line.comment.is_some() && !line.is_only_comment;
        let mut text = String::new();
        for run in self.lines.chunk_by(|above, below| trails(above) && trails(below)) {
            let widths = run.iter().map(|line| line.width);
            let column = widths.filter(|width| *width <= WIDTH).max().unwrap_or(0);
            for line in run {
                let gap = COMMENT_GAP + column.saturating_sub(line.width);
                let gap = " ".repeat(if trails(line) { gap } else { 0 });
                text.extend([&line.code, &gap, line.comment.unwrap_or(""), ending]);
            }
        }
        text
    }
}
