//! Finds each message's translation among a PO file's entries.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::messages::{Message, Target};
use super::placeholders::wording;
use super::po::Entry;
use crate::ir::{Text, Translation, Wording};
use crate::source::{Code, Diagnostic};
use crate::syntax::composed;

/// How well a PO file fits a scenario.
#[derive(Default)]
pub(crate) struct Coverage {
    /// How many entries the template has, and how many of them have no translation of their own.
    pub messages: usize,
    pub untranslated: usize,
    pub warnings: Vec<Diagnostic>,
    /// evt's own phrases that have no entry. They stand in no file, so no warning can point at them.
    pub missing_phrases: Vec<String>,
}

pub(super) fn fit(
    messages: &[Message],
    entries: &[Entry],
) -> Result<(Translation, Coverage), Vec<Diagnostic>> {
    let catalogue = Catalogue::of(entries)?;
    let mut translation = Translation { is_on: true, ..Translation::default() };
    let (mut coverage, mut errors) = (Coverage::default(), Vec::new());
    let (mut seen, mut used) = (FxHashSet::default(), FxHashSet::default());
    for message in messages {
        let is_new = seen.insert((&message.context, &message.id));
        let (own, best) = (catalogue.own(message), catalogue.best(message));
        used.extend(own.iter().chain(&best).map(|entry| entry.id.span));
        // An entry that is not ready is still to do, even if another stands in for it.
        if is_new && own.or(best).is_none_or(|entry| !is_ready(entry)) {
            coverage.untranslated += 1;
            match lack_of(message, own) {
                Some(warning) => coverage.warnings.push(warning),
                None => coverage.missing_phrases.push(message.id.to_string()),
            }
        }
        let Some(quoted) = best.and_then(|entry| entry.translation.as_ref()) else {
            if let Target::Literal(_, original) = &message.target {
                // Or it might be taken for a template that it happens to fit.
                translation.texts.insert(original.to_string(), original.to_string());
            }
            continue;
        };
        match wording(quoted, &message.placeholders) {
            Ok(wording) => apply(&mut translation, &message.target, wording),
            Err(error) => errors.push(error),
        }
    }
    translation.patterns.sort_by_key(|(outline, _)| Reverse(outline.length()));
    coverage.messages = seen.len();
    let is_unused = |entry: &&Entry| !used.contains(&entry.id.span);
    coverage.warnings.extend(entries.iter().filter(is_unused).map(unused));
    if errors.is_empty() { Ok((translation, coverage)) } else { Err(errors) }
}

fn apply(translation: &mut Translation, target: &Target, wording: Wording) {
    let mut whole = |original: &str| {
        let shown = wording.filled(&[""; 0]).unwrap_or_else(|| original.to_owned());
        translation.texts.entry(original.to_owned()).or_insert_with(|| shown.clone());
        shown
    };
    match target {
        Target::Literal(span, original) => {
            translation
                .literals
                .insert(*span, Text::translated(original.clone(), &whole(original)));
        }
        Target::Label(name) => {
            translation.labels.insert(name.clone(), whole(name));
        }
        Target::Member(id, position, name) => {
            translation.members.insert((*id, *position), whole(name));
        }
        Target::Template(key, outline) => {
            translation.patterns.push((outline.clone(), wording.clone()));
            translation.templates.insert(*key, wording);
        }
        Target::Stock(stock) => {
            translation.stock.insert(*stock, wording);
        }
    }
}

struct Catalogue<'a> {
    /// By context and original.
    entries: FxHashMap<(Option<String>, String), &'a Entry>,
    /// For each original, the first entry that is ready for use.
    first_ready: FxHashMap<String, &'a Entry>,
}

impl<'a> Catalogue<'a> {
    fn of(entries: &'a [Entry]) -> Result<Catalogue<'a>, Vec<Diagnostic>> {
        let mut catalogue =
            Catalogue { entries: Default::default(), first_ready: Default::default() };
        let mut errors = Vec::new();
        for entry in entries {
            let context = entry.context.as_ref().map(|context| composed(&context.text));
            let id = composed(&entry.id.text);
            if is_ready(entry) {
                catalogue.first_ready.entry(id.clone()).or_insert(entry);
            }
            if let Some(earlier) = catalogue.entries.insert((context, id), entry) {
                let error =
                    Diagnostic::error(Code::BAD_PO, entry.id.span, "this text has two entries");
                errors.push(error.with_related(earlier.id.span, "the other is here"));
            }
        }
        if errors.is_empty() { Ok(catalogue) } else { Err(errors) }
    }

    /// The entry that is meant for it, whether or not that is ready.
    fn own(&self, message: &Message) -> Option<&'a Entry> {
        self.within(message.context.clone(), message).or_else(|| self.within(None, message))
    }

    /// Its own entry, or else one with no context, or else one from another context.
    fn best(&self, message: &Message) -> Option<&'a Entry> {
        let within = |context| self.within(context, message).filter(|entry| is_ready(entry));
        within(message.context.clone())
            .or_else(|| within(None))
            .or_else(|| self.first_ready.get(&message.id).copied())
    }

    fn within(&self, context: Option<String>, message: &Message) -> Option<&'a Entry> {
        self.entries.get(&(context, message.id.clone())).copied()
    }
}

fn lack_of(message: &Message, own: Option<&Entry>) -> Option<Diagnostic> {
    let Some(entry) = own else {
        let warning =
            Diagnostic::warning(Code::UNTRANSLATED, message.span?, "this text has no entry");
        return Some(warning.with_help(UPDATE));
    };
    Some(match entry.translation.as_ref().filter(|_| entry.is_fuzzy) {
        Some(guess) => Diagnostic::warning(
            Code::UNTRANSLATED,
            guess.span,
            "this is marked fuzzy, and is not used",
        )
        .with_help("check it, and then clear the mark, which Poedit calls \"Needs work\""),
        None => {
            Diagnostic::warning(Code::UNTRANSLATED, entry.id.span, "this text has no translation")
        }
    })
}

const UPDATE: &str = "update the file from a new template, with Poedit or `msgmerge`";

fn is_ready(entry: &Entry) -> bool {
    !entry.is_fuzzy && entry.translation.is_some()
}

fn unused(entry: &Entry) -> Diagnostic {
    let message = "the scenario has no use for this entry";
    Diagnostic::warning(Code::UNUSED_TRANSLATION, entry.id.span, message).with_help(UPDATE)
}
