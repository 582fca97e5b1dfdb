//! Turns the tree into words, and the places between them where a line may break.
//!
//! A break is offered only where the language lets a line go on.

use super::comments::{Comments, follows_blank_line};
use super::printer::Piece;
use crate::source::Span;
use crate::syntax::Rule;
use crate::syntax::parts::Pair;

/// The operators at which a long expression is split, loosest first.
const SPLITS: [Rule; 5] =
    [Rule::op_or, Rule::op_and, Rule::op_compare, Rule::op_add, Rule::op_multiply];

/// Brackets round this many characters or fewer are never opened.
const BRIEF: usize = 16;

pub(super) fn of_file<'a>(file: Pair<'a>, source: &'a str, comments: &'a [Span]) -> Vec<Piece<'a>> {
    let comments = Comments::new(source, comments);
    let mut writer = Writer { source, comments, pieces: Vec::new(), written_to: 0 };
    for (position, item) in file.into_inner().filter(|it| it.as_rule() != Rule::EOI).enumerate() {
        writer.separator(&item, if position == 0 { "" } else { "; " }, Piece::Line);
        writer.item(&item, true);
    }
    writer.pieces.push(Piece::Line);
    writer.comments_between_items(source.len(), true);
    writer.pieces
}

struct Writer<'a> {
    source: &'a str,
    comments: Comments<'a>,
    pieces: Vec<Piece<'a>>,
    /// The end of the last word.
    written_to: usize,
}

impl<'a> Writer<'a> {
    fn node(&mut self, pair: &Pair<'a>) {
        self.comments_before(pair);
        if pair.as_rule() == Rule::text {
            return self.word(pair);
        }
        let parts = parts_of(pair);
        match (pair.as_rule(), &parts[..]) {
            (_, []) => self.word(pair),
            (Rule::expr | Rule::sum | Rule::postfix, _) => self.chain(&parts, &SPLITS),
            (Rule::conditional, _) => self.group(|writer| writer.conditional(&parts)),
            (Rule::params, [open, variables, .., close])
                if variables.as_rule() == Rule::variables =>
            {
                self.bracketed(open, &parts_of(variables), close)
            }
            (_, [open, inside @ .., close]) if open.as_rule() == Rule::lparen => {
                self.bracketed(open, inside, close)
            }
            (rule, [open, items @ .., close]) if open.as_rule() == Rule::lbrace => {
                let is_list = matches!(rule, Rule::enum_members | Rule::motion_uses);
                self.block(open, items, close, if is_list { ", " } else { "; " })
            }
            (Rule::changes, _) => self.group(|writer| writer.list(&parts)),
            (Rule::declaration, [head @ .., value])
                if matches!(parts[0].as_rule(), Rule::kw_define | Rule::kw_measure) =>
            {
                self.sequence(head);
                self.indented(|writer| writer.on_next_line_if_need_be(std::slice::from_ref(value)));
            }
            _ => self.sequence(&parts),
        }
    }

    fn word(&mut self, pair: &Pair<'a>) {
        let word = if pair.as_rule() == Rule::op_not_in { "not in" } else { pair.as_str() };
        self.pieces.push(Piece::Word(word));
        self.written_to = pair.as_span().end();
    }

    /// Parts on one line, which runs over only after a comma.
    fn sequence(&mut self, parts: &[Pair<'a>]) {
        for (position, part) in parts.iter().enumerate() {
            let previous = position.checked_sub(1).map(|before| parts[before].as_rule());
            if previous == Some(Rule::comma) {
                self.indented(|writer| writer.on_next_line_if_need_be(std::slice::from_ref(part)));
                continue;
            }
            self.comments_before(part);
            if part.as_rule() == Rule::kw_else || (previous.is_some() && is_block(part)) {
                self.pieces.push(Piece::Joint);
            } else if previous.is_some_and(|previous| has_space(previous, part.as_rule())) {
                self.pieces.push(Piece::Space);
            }
            self.node(part);
        }
    }

    fn on_next_line_if_need_be(&mut self, parts: &[Pair<'a>]) {
        self.group(|writer| {
            writer.soft_break(&parts[0], " ");
            writer.sequence(parts);
        });
    }

    /// Parts between commas, all on one line or each on its own.
    fn list(&mut self, parts: &[Pair<'a>]) {
        let [first, rest @ ..] = parts else { return };
        self.node(first);
        self.indented(|writer| writer.rest_of_list(rest));
    }

    fn rest_of_list(&mut self, parts: &[Pair<'a>]) {
        for part in parts {
            if part.as_rule() != Rule::comma {
                self.soft_break(part, " ");
            }
            self.node(part);
        }
    }

    fn bracketed(&mut self, open: &Pair<'a>, inside: &[Pair<'a>], close: &Pair<'a>) {
        let inside = match inside {
            [items @ .., last] if last.as_rule() == Rule::comma => items,
            _ => inside,
        };
        let arrow = inside.iter().position(|part| part.as_rule() == Rule::fat_arrow);
        let (items, body) = inside.split_at(arrow.unwrap_or(inside.len()));
        let is_plain = |part: &Pair| {
            part.as_str().starts_with(|c: char| c.is_ascii_digit() || matches!(c, '(' | ',' | '-'))
        };
        // Breaking round one short word, or inside a point, would only scatter it.
        let letters = inside.iter().flat_map(|part| part.as_str().chars());
        let is_brief = letters.filter(|c| !matches!(c, ' ' | '\t' | ',')).nth(BRIEF).is_none();
        if is_brief && !self.comments.has_any_before(close.as_span().start()) {
            self.word(open);
            self.tight(|writer| writer.sequence(inside));
            return self.word(close);
        }
        self.group(|writer| {
            writer.word(open);
            writer.indented(|writer| {
                if let [first, rest @ ..] = items {
                    writer.soft_break(first, "");
                    writer.node(first);
                    if items.iter().all(is_plain) {
                        writer.filled(rest);
                    } else {
                        writer.rest_of_list(rest);
                    }
                }
                if let Some(arrow) = body.first() {
                    writer.soft_break(arrow, " ");
                    writer.sequence(body);
                }
                writer.soft_break(close, "");
                writer.comments_before(close);
            });
            writer.word(close);
        });
    }

    /// The rest of a list of numbers or points, as many to a line as fit.
    fn filled(&mut self, parts: &[Pair<'a>]) {
        for part in parts {
            match part.as_rule() {
                Rule::comma => self.node(part),
                _ => self.on_next_line_if_need_be(std::slice::from_ref(part)),
            }
        }
    }

    /// Operands and operators. `and` and `or` lead their lines, and other operators end theirs.
    fn chain(&mut self, parts: &[Pair<'a>], splits: &[Rule]) {
        let [split, tighter @ ..] = splits else { return self.sequence(parts) };
        let is_split = |part: &Pair| part.as_rule() == *split;
        let Some(first) = parts.iter().position(is_split) else {
            return self.chain(parts, tighter);
        };
        self.group(|writer| {
            writer.chain(&parts[..first], tighter);
            writer.indented(|writer| {
                for link in parts[first..].chunk_by(|_, next| !is_split(next)) {
                    writer.link(link, tighter);
                }
            });
        });
    }

    fn link(&mut self, link: &[Pair<'a>], tighter: &[Rule]) {
        let [operator, start, ..] = link else { return };
        if matches!(operator.as_rule(), Rule::op_or | Rule::op_and) {
            self.soft_break(start, " ");
            self.comments_before(start);
            self.word(operator);
            self.pieces.push(Piece::Space);
            return self.chain(&link[1..], tighter);
        }
        self.pieces.push(Piece::Space);
        self.node(operator);
        self.group(|writer| {
            writer.soft_break(start, " ");
            writer.comments_before(start);
            writer.chain(&link[1..], tighter);
        });
    }

    /// `if`, `then` and `else`. A chain of `else if` has one margin.
    fn conditional(&mut self, parts: &[Pair<'a>]) {
        let [_, _, _, _, otherwise, value] = parts else { return };
        self.sequence(&parts[..2]);
        self.indented(|writer| {
            writer.on_next_line_if_need_be(&parts[2..4]);
            writer.soft_break(otherwise, " ");
            writer.node(otherwise);
        });
        self.pieces.push(Piece::Space);
        self.comments_before(value);
        match &parts_of(value)[..] {
            [next] if next.as_rule() == Rule::conditional => self.conditional(&parts_of(next)),
            _ => self.indented(|writer| writer.node(value)),
        }
    }

    /// Its breaks belong to the item around it, so the blocks of an `if` and its `else` open together.
    fn block(&mut self, open: &Pair<'a>, items: &[Pair<'a>], close: &Pair<'a>, flat: &'static str) {
        self.word(open);
        if items.is_empty() && !self.comments.has_any_before(close.as_span().start()) {
            return self.word(close);
        }
        self.indented(|writer| {
            for (position, item) in items.iter().enumerate() {
                writer.gap_in_block(item, if position == 0 { " " } else { flat });
                writer.item(item, position > 0);
            }
            writer.gap_in_block(close, " ");
            writer.comments_between_items(close.as_span().start(), !items.is_empty());
        });
        self.word(close);
    }

    /// One line break of the author's between its items opens the whole block.
    fn gap_in_block(&mut self, next: &Pair, flat: &'static str) {
        let gap = &self.source[self.written_to..next.as_span().start()];
        let piece = if gap.contains(['\n', '\r']) { Piece::Line } else { Piece::Break(flat) };
        self.separator(next, flat, piece);
    }

    fn item(&mut self, item: &Pair<'a>, may_follow_blank_line: bool) {
        let start = item.as_span().start();
        let may_follow_blank_line = self.comments_between_items(start, may_follow_blank_line);
        if may_follow_blank_line && follows_blank_line(self.source, start) {
            self.pieces.push(Piece::BlankLine);
        }
        self.group(|writer| writer.node(item));
    }

    /// Says whether a blank line may come next, as it may not at the top of a block.
    fn comments_between_items(&mut self, until: usize, mut may_follow_blank_line: bool) -> bool {
        while let Some(comment) = self.comments.next_before(until) {
            if may_follow_blank_line && comment.follows_blank_line && !comment.is_trailing {
                self.pieces.push(Piece::BlankLine);
            }
            may_follow_blank_line |= !comment.is_trailing;
            self.pieces.push(Piece::Comment(comment));
        }
        may_follow_blank_line
    }

    fn comments_before(&mut self, pair: &Pair) {
        while let Some(comment) = self.comments.next_before(pair.as_span().start()) {
            self.pieces.push(Piece::Comment(comment));
        }
    }

    fn soft_break(&mut self, next: &Pair, flat: &'static str) {
        self.separator(next, flat, Piece::Break(flat));
    }

    fn separator(&mut self, next: &Pair, flat: &'static str, piece: Piece<'a>) {
        let is_pinned = self.comments.pins(self.written_to..next.as_span().start());
        self.pieces.push(if is_pinned { Piece::Word(flat) } else { piece });
    }

    fn group(&mut self, write: impl FnOnce(&mut Self)) {
        self.pieces.push(Piece::Group);
        write(self);
        self.pieces.push(Piece::EndGroup);
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.pieces.push(Piece::Indent);
        write(self);
        self.pieces.push(Piece::Outdent);
    }

    /// Writes parts with no place for a break.
    fn tight(&mut self, write: impl FnOnce(&mut Self)) {
        let first = self.pieces.len();
        write(self);
        for piece in &mut self.pieces[first..] {
            if let Piece::Break(flat) = *piece {
                *piece = Piece::Word(flat);
            }
        }
    }
}

fn parts_of<'a>(pair: &Pair<'a>) -> Vec<Pair<'a>> {
    pair.clone().into_inner().collect()
}

fn is_block(pair: &Pair) -> bool {
    pair.as_str().starts_with('{')
}

fn has_space(before: Rule, after: Rule) -> bool {
    use Rule::{
        arguments, colon, comma, dot, dots, field, index, keys, lbracket, lparen, op_negate,
        op_range, params, question, rbracket, roles, rparen,
    };
    !matches!(before, dot | dots | lbracket | lparen | op_negate | op_range)
        && !matches!(after, colon | comma | dot | dots | question | lparen | rparen | rbracket)
        && !matches!(after, arguments | field | index | keys | op_range | params | roles)
}
