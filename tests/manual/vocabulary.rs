//! Sees that the manual has every word of the language, and every error code.

use std::collections::BTreeSet;
use std::fs;

use crate::page::{Page, assert_generated};
use crate::{files_in, has_extension, in_repository, read};

#[test]
fn the_reserved_words_are_those_of_the_grammar() {
    let tokens = read("grammar/tokens.pest");
    let rule = between(&tokens, "\nreserved", "}").next().unwrap();
    let words: Vec<String> = quoted(rule, '"').map(|word| format!("`{word}`")).collect();
    assert_generated(
        "docs/language/text.md",
        &[("grammar/tokens.pest".to_owned(), words.join(" "))],
    );
}

#[test]
fn every_keyword_and_function_is_described() {
    let tokens = read("grammar/tokens.pest");
    let tables = files_in(&in_repository("src/ir/built_ins"));
    let functions: String = tables.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let mut words: BTreeSet<&str> = between(&tokens, "\nkw_", " ").collect();
    words.extend(between(&functions, " name: \"", "\""));
    assert!(words.contains("alongside") && words.contains("path_gap"));
    let pages = Page::all()
        .into_iter()
        .filter(|page| page.path.starts_with(in_repository("docs/language")));
    for line in pages.flat_map(|page| page.prose) {
        for word in quoted(&line, '`')
            .flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'))
        {
            words.remove(word);
        }
    }
    assert!(words.is_empty(), "docs/language says nothing of {words:?}");
}

#[test]
fn every_error_code_has_a_row() {
    let mut codes = BTreeSet::new();
    for path in files_in(&in_repository("src")).iter().filter(|path| has_extension(path, "rs")) {
        let source = fs::read_to_string(path).unwrap();
        codes
            .extend(between(&source, ": Code = Code(", ")").map(|number| format!("E{number:0>4}")));
    }
    assert!(!codes.is_empty());
    for line in Page::all().into_iter().flat_map(|page| page.prose) {
        codes.remove(line.split('|').nth(1).unwrap_or_default().trim());
    }
    assert!(codes.is_empty(), "docs/errors.md has no row for {codes:?}");
}

fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).filter_map(move |rest| rest.split(end).next())
}

fn quoted(text: &str, mark: char) -> impl Iterator<Item = &str> {
    text.split(mark).skip(1).step_by(2)
}
