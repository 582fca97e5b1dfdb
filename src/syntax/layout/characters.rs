//! Quoted text, and the characters that word processors and input methods slip into source.

use super::Scanner;
use crate::source::{Code, Diagnostic};

const CURLY_QUOTES: [char; 6] = ['“', '”', '„', '‘', '’', '″'];

/// The name of a look-alike, and the character that it stands for.
fn look_alike(c: char) -> Option<(&'static str, u8)> {
    Some(match c {
        '\u{a0}' | '\u{202f}' => ("a no-break space", b' '),
        '\u{200b}' | '\u{2060}' | '\u{feff}' => ("a zero-width space", b' '),
        '\u{3000}' => ("an ideographic space", b' '),
        _ if c.is_whitespace() => ("a typographic space", b' '),
        _ if CURLY_QUOTES.contains(&c) => ("a curly quote", b'"'),
        '–' | '—' | '−' => ("a dash", b'-'),
        '×' => ("a multiplication sign", b'*'),
        '！'..='～' if !c.is_alphanumeric() => ("a full-width mark", (c as u32 - 0xfee0) as u8),
        _ => return None,
    })
}

impl Scanner<'_> {
    /// Reports a look-alike, and puts the plain character in its place so that parsing goes on.
    pub(super) fn mend_character(&mut self) -> bool {
        let at = self.at;
        let Some(c) = self.source[at..].chars().next() else { return false };
        let Some((name, plain)) = look_alike(c) else { return false };
        let help = match plain {
            b' ' if !c.is_whitespace() => "it is invisible; delete it".to_owned(),
            b' ' => "replace it with an ordinary space".to_owned(),
            b'"' => "text goes between straight quotes, like \"this\"".to_owned(),
            _ => format!("replace it with `{}`", char::from(plain)),
        };
        let message = format!("this is {name} (U+{:04X})", c as u32);
        self.report(self.error(Code::STRAY_CHARACTER, at, message).with_help(help));
        self.put(at, c, plain);
        if plain == b'"' {
            self.straighten_closing_quote(at + c.len_utf8());
        }
        true
    }

    fn straighten_closing_quote(&mut self, from: usize) {
        let closes = |c: char| matches!(c, '"' | '\n') || CURLY_QUOTES.contains(&c);
        let closing = self.source[from..].char_indices().find(|&(_, c)| closes(c));
        if let Some((offset, quote)) = closing.filter(|(_, c)| !c.is_ascii()) {
            self.put(from + offset, quote, b'"');
        }
    }

    fn put(&mut self, at: usize, old: char, new: u8) {
        self.text[at..at + old.len_utf8()].fill(b' ');
        self.text[at] = new;
    }

    /// Skips a text, with the expressions in its braces and the texts in those.
    pub(super) fn text_literal(&mut self) -> Result<(), Diagnostic> {
        let start = self.at;
        // The quotes, braces and brackets that are open, by their offsets.
        let mut open = vec![start];
        let mut operators = self.operators;
        let mut at = start + 1;
        while let (Some(&innermost), Some(&byte)) = (open.last(), self.text.get(at)) {
            let in_text = self.text[innermost] == b'"';
            match byte {
                b'\n' | b'\r' => break,
                b'\\' if in_text && !matches!(self.text.get(at + 1), Some(b'\n' | b'\r')) => {
                    at += 1
                }
                b'"' if in_text => drop(open.pop()),
                b'{' if in_text => {
                    open.push(at);
                    operators = self.operators.max(if open.len() > 2 { operators } else { 0 });
                }
                _ if in_text => {}
                b'{' => break,
                b'"' | b'(' | b'[' => open.push(at),
                b')' | b']' if self.text[innermost] == b'{' => break,
                b'}' if self.text[innermost] != b'{' => break,
                b')' | b']' | b'}' => drop(open.pop()),
                // Every operator is a mark or is followed by a space.
                _ => operators += usize::from(byte.is_ascii() && !byte.is_ascii_alphanumeric()),
            }
            self.check_limits(start, self.brackets.len() + open.len(), operators)?;
            at += 1;
        }
        match open.is_empty() {
            true => self.at = at,
            false => self.abandon_text(&open),
        }
        Ok(())
    }

    /// Reports a text that does not end, and leaves the rest of its line for the parser to skip.
    fn abandon_text(&mut self, open: &[usize]) {
        let error = match open.get(1) {
            Some(&brace) => self
                .error(Code::BAD_TEXT, brace, "this `{` starts a value that does not end")
                .with_help("end it with `}`, or write `\\{` for the brace itself"),
            None => self
                .error(Code::BAD_TEXT, self.at, "this text has no closing quote")
                .with_help("end it with `\"` on the same line; `\\n` makes a line break"),
        };
        self.report(error);
        self.faults.push(self.at);
        let end = self.line_end();
        self.quiet_until = end;
        if let Some(&brace) = open.get(1) {
            self.text[brace] = b'?';
        }
        for byte in self.text[self.at..end].iter_mut().filter(|byte| matches!(byte, b'"' | b'#')) {
            *byte = b'?';
        }
    }
}
