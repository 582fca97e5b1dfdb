//! All that a player may read of a scenario, as gettext messages.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::placeholders::{Placeholder, escaped};
use crate::ir::{
    Command, EnumId, Expr, Op, Outline, Phrase, PhraseForm, PhrasePart, Population, Program, Stock,
    TableId, Type,
};
use crate::source::Span;
use crate::syntax::{composed, is_word_part};

/// A longer expression gets a number for its placeholder.
const LONGEST_PLACEHOLDER: usize = 30;

pub(super) struct Message {
    pub context: Option<String>,
    pub id: String,
    /// evt's own words have none.
    pub span: Option<Span>,
    /// For the translator.
    pub notes: Vec<String>,
    pub placeholders: Vec<Placeholder>,
    pub target: Target,
}

pub(super) enum Target {
    Literal(Span, Arc<str>),
    Template(Span, Outline),
    Label(String),
    Member(EnumId, usize, String),
    Stock(Stock),
}

pub(super) fn all(program: &Program) -> Vec<Message> {
    let mut messages = phrases(program);
    messages.extend(labels(program));
    messages.extend(members(program));
    messages.extend(Stock::ALL.map(stock));
    messages
}

impl Message {
    fn new(context: &str, id: &str, span: Option<Span>, target: Target) -> Message {
        let (context, id) = (Some(context.to_owned()), escaped(id));
        Message { context, id, span, notes: Vec::new(), placeholders: Vec::new(), target }
    }

    fn with_note(mut self, note: String) -> Message {
        self.notes.push(note);
        self
    }
}

/// A text has a context only if several declarations have it, since each may mean something else by it.
fn phrases(program: &Program) -> Vec<Message> {
    let worded = program.phrases.iter().filter(|phrase| has_words(phrase));
    let mut messages: Vec<Message> = worded.map(|phrase| of_phrase(program, phrase)).collect();
    let mut sole_owners: FxHashMap<String, Option<String>> = FxHashMap::default();
    for Message { id, context, .. } in &messages {
        let owner = sole_owners.entry(id.clone()).or_insert_with(|| context.clone());
        owner.take_if(|owner| Some(&*owner) != context.as_ref());
    }
    for message in &mut messages {
        message.context.take_if(|_| sole_owners[&message.id].is_some());
    }
    messages
}

fn has_words(phrase: &Phrase) -> bool {
    let is_worded =
        |part: &PhrasePart| matches!(part, PhrasePart::Words(words) if !words.trim().is_empty());
    match &phrase.form {
        PhraseForm::Literal(text) => !text.trim().is_empty(),
        PhraseForm::Template(_, parts) => parts.iter().any(is_worded),
    }
}

fn of_phrase(program: &Program, Phrase { span, owner, form }: &Phrase) -> Message {
    let message =
        |id, target| Message::new(owner, id, Some(*span), target).with_note(format!("In {owner}"));
    match form {
        PhraseForm::Literal(text) => message(text, Target::Literal(*span, text.clone())),
        PhraseForm::Template(key, parts) => {
            with_parts(message("", Target::Template(*key, outline(parts))), program, parts)
        }
    }
}

fn outline(parts: &[PhrasePart]) -> Outline {
    let mut outline = Outline::default();
    for (position, part) in parts.iter().enumerate() {
        match part {
            PhrasePart::Words(words) => outline.tail += words,
            PhrasePart::Value(..) => {
                outline.leads.push((std::mem::take(&mut outline.tail), position))
            }
        }
    }
    outline
}

/// A placeholder is its expression, where that is short and can stand for one value alone.
fn with_parts(mut message: Message, program: &Program, parts: &[PhrasePart]) -> Message {
    let (mut seen, mut numbered) = (BTreeSet::new(), 0);
    for (position, part) in parts.iter().enumerate() {
        let span = match part {
            PhrasePart::Value(span, _) => *span,
            PhrasePart::Words(words) => {
                message.id += &escaped(words);
                continue;
            }
        };
        let source = composed(&program.sources.quote(span));
        let is_path = source.chars().all(|letter| is_word_part(letter) || letter == '.');
        // Two draws may be written alike.
        let is_new = seen.insert(source.clone());
        // It chooses between words, such as an ending that another language may not have.
        let is_optional = program.sources.text(span).contains('"');
        let is_brief = source.chars().count() <= LONGEST_PLACEHOLDER && !is_optional;
        let is_named = source.starts_with(char::is_alphabetic) && !source.ends_with('…');
        let name = if is_named && (is_path || (is_brief && is_new)) {
            source
        } else {
            numbered += 1;
            let leave = if is_optional { ", and may be left out" } else { "" };
            message.notes.push(format!("{{{numbered}}} is `{source}`{leave}"));
            numbered.to_string()
        };
        message.id += &format!("{{{name}}}");
        if is_new || !is_path || !is_named {
            message.placeholders.push(Placeholder { name, position, is_optional });
        }
    }
    message
}

/// An entity with no `name` reads as its label.
fn labels(program: &Program) -> impl Iterator<Item = Message> {
    let steps = program.scripts.iter().flat_map(|script| &script.instructions);
    let spawned = steps.filter_map(|step| {
        let Op::Command(Command::Spawn(_, population)) = &step.op else { return None };
        Some(population)
    });
    let nameless = program.setup.named.iter().chain(spawned).filter(|it| !is_named(it));
    nameless.map(|Population { name, span, ty, .. }| {
        Message::new("name", name, Some(*span), Target::Label(name.clone()))
            .with_note(format!("The name of an entity of type {}", program.types[*ty].name))
    })
}

fn is_named(population: &Population) -> bool {
    let has_name = |values: &Vec<(TableId, Expr)>| values.iter().any(|it| it.0 == TableId::NAME);
    has_name(&population.values)
        || (!population.rows.is_empty() && population.rows.iter().all(has_name))
}

/// The members of each enum that some text has a gap for.
fn members(program: &Program) -> Vec<Message> {
    let parts = program.phrases.iter().flat_map(|phrase| match &phrase.form {
        PhraseForm::Template(_, parts) => &parts[..],
        PhraseForm::Literal(_) => &[],
    });
    let (mut seen, mut messages) = (BTreeSet::new(), Vec::new());
    for part in parts {
        let &PhrasePart::Value(span, Type::Enum(id)) = part else { continue };
        let declared = &program.enums[id];
        if seen.insert(id) {
            messages.extend(declared.members.iter().enumerate().map(|(position, member)| {
                Message::new(
                    &declared.name,
                    member,
                    Some(span),
                    Target::Member(id, position, member.clone()),
                )
                .with_note(format!("A member of {}, as it reads in a text", declared.name))
            }));
        }
    }
    messages
}

fn stock(stock: Stock) -> Message {
    let note = match stock {
        Stock::Speech => "A line of speech in the story",
        Stock::ListGoesOn => "Joins the names in a group, but for the last",
        Stock::ListEnds => "Joins the last name in a group to the others",
        Stock::Offers | Stock::Choice => "The heading of a menu",
        Stock::AnswerOrWait | Stock::AnswerOrLeave | Stock::NoSuchAnswer => "A prompt under a menu",
    };
    let mut message = Message::new("evt", "", None, Target::Stock(stock));
    for (position, turn) in stock.english().chunks(2).enumerate() {
        message.id += turn[0];
        if let Some(&name) = turn.get(1) {
            message.id += &format!("{{{name}}}");
            let name = name.to_owned();
            message.placeholders.push(Placeholder { name, position, is_optional: false });
        }
    }
    message.with_note(note.to_owned())
}
