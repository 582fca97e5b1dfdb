//! Lowers texts, and lists those that a player may read, for translators.

use super::Compiler;
use crate::ir::{Expr, ExprKind, Literal, Phrase, PhraseForm, PhrasePart};
use crate::source::Span;
use crate::syntax::ast::{self, Declaration, Item};

impl Compiler<'_> {
    pub(super) fn literal(&mut self, text: &str, span: Span) -> ExprKind {
        let literal = Literal { text: text.into(), origin: span };
        self.note_phrase(span, PhraseForm::Literal(literal.text.clone()));
        ExprKind::Text(literal)
    }

    pub(super) fn template(&mut self, written: &[ast::Expr], span: Span) -> ExprKind {
        let parts: Vec<Expr> = written.iter().map(|part| self.expr(part)).collect();
        let mut described = Vec::new();
        for (written, part) in written.iter().zip(&parts) {
            described.push(match &written.node {
                ast::ExprKind::Text(words) => {
                    self.phrases.remove(&written.span);
                    PhrasePart::Words(words.clone())
                }
                _ => PhrasePart::Value(written.span, part.ty),
            });
        }
        let key = parts.first().map_or(span, |first| first.span);
        self.note_phrase(span, PhraseForm::Template(key, described));
        ExprKind::Template(parts)
    }

    /// For a text that is only compared with another, or is a reason in the trace.
    pub(super) fn note_unseen(&mut self, written: &ast::Expr) {
        self.phrases.remove(&written.span);
    }

    /// A `define`'s texts are noted where it is declared.
    fn note_phrase(&mut self, span: Span, form: PhraseForm) {
        if !self.expansion.is_inside_use() {
            self.phrases.insert(span, form);
        }
    }

    pub(super) fn list_phrases(&mut self, declarations: &[&Declaration]) {
        let mut declarations = declarations.to_vec();
        declarations.sort_by_key(|declaration| declaration.span);
        for (span, form) in std::mem::take(&mut self.phrases) {
            let begun = declarations.partition_point(|declaration| declaration.span <= span);
            let around = declarations[..begun].last().filter(|it| it.span.file == span.file);
            if let Some(owner) = around.map_or(Some(WORLD), |it| owner_of(&it.node)) {
                self.program.phrases.push(Phrase { span, owner: owner.to_owned(), form });
            }
        }
    }
}

/// It also owns the cells of sheets and floor plans.
const WORLD: &str = "world";

/// `None` for a test or a measure, whose texts no player reads.
fn owner_of(item: &Item) -> Option<&str> {
    let name = match item {
        Item::Test { .. } | Item::Measure(_) => return None,
        Item::Param { name, .. } => name,
        Item::Type(declared) => &declared.name,
        Item::Relation(relation) => &relation.name,
        Item::Define(define) => &define.name,
        Item::Action(action) => &action.name,
        Item::Event(event) | Item::Phenomenon(event) => &event.name,
        Item::Cause(rule) | Item::Norm(rule) | Item::Goal(rule) => &rule.name,
        Item::Ambient(ambient) => &ambient.name,
        Item::Net(net) => &net.name,
        _ => return Some(WORLD),
    };
    Some(&name.text)
}
