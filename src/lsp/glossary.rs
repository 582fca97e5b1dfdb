//! The documentation of what is built in.

use super::describe::Description;
use crate::ir::{BuiltIn, BuiltInId};
use crate::syntax::{Kind, is_word_part};

/// Under each `[heading]`, lines of `how it is written | what it means`. Functions have theirs in their table.
const GLOSSARY: &str = include_str!("glossary.txt");

pub(super) fn entry(name: &str, kind: Kind) -> Option<Description> {
    let heading = match kind {
        Kind::Function => {
            let BuiltIn { usage, doc, .. } = BuiltInId::named(name)?.row();
            return Some(Description { code: format!("{name}{usage}"), words: (*doc).to_owned() });
        }
        Kind::Action => "[actions]",
        Kind::Type => "[types]",
        Kind::Attribute => "[attributes]",
        _ => "[words]",
    };
    let section = GLOSSARY.lines().skip_while(|line| *line != heading).skip(1);
    let mut entries = section.map_while(|line| line.split_once(" | "));
    let (code, words) =
        entries.find(|(code, _)| code.split(|c| !is_word_part(c)).next() == Some(name))?;
    Some(Description { code: code.to_owned(), words: words.to_owned() })
}
