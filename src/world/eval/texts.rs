//! Texts with values in them. Under a translation, each is worded twice from the same values.

use super::{Eval, Frame, MAX_BINDINGS};
use crate::base::stack::with_room;
use crate::ir::{Expr, ExprKind, Literal, Local, Locals, MAX_TEXT_BYTES, Text, Wording};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{EntityId, Outcome, Value, Viewpoint};

/// A list of changes keeps all its texts until it lands, so they count against what it may try.
const BYTES_IN_A_BINDING: usize = 10;
/// A translation's expression may use a text whose translation has one too, and so on.
const MAX_ASIDES: u8 = 4;
/// What one expression of a translation may try, with all those that it leads to.
const MAX_BINDINGS_ASIDE: usize = 1_000_000;
/// Each of those counts as so many bindings.
const BINDINGS_IN_AN_ASIDE: usize = 1_000;

impl<'a> Eval<'a> {
    #[inline]
    pub(super) fn literal(&mut self, literal: &Literal) -> Text {
        if self.program.translation.is_on || !self.program.line_ids.literals.is_empty() {
            self.annotated_literal(literal)
        } else {
            literal.text.clone().into()
        }
    }

    #[inline(never)]
    fn annotated_literal(&mut self, Literal { text, origin, locals }: &Literal) -> Text {
        let program = self.program;
        let text = if let Some(translated) = program.translation.literals.get(origin) {
            translated.clone()
        } else if let Some(wording) = program.translation.worded_literals.get(origin) {
            Text::translated(
                text.clone(),
                self.fill(wording, &[], locals).as_deref().unwrap_or(text),
            )
        } else if self.asides > 0 {
            // The translator's own words must not be taken for an original that is spelt the same.
            Text::translated(text.clone(), text)
        } else {
            text.clone().into()
        };
        text.with_line(program.line_ids.literals.get(origin))
    }

    pub(super) fn template(&mut self, parts: &[Expr], span: Span) -> Outcome<Value> {
        let (text, shown) = self.joined(parts, span)?;
        Ok(Value::Text(match self.reworded(parts, &shown) {
            Some(shown) => text.shown_as(&shown),
            None => text,
        }))
    }

    /// A template's original and, under a translation, each of its parts as it is shown.
    pub(super) fn joined(&mut self, parts: &[Expr], span: Span) -> Outcome<(Text, Vec<String>)> {
        let (mut text, mut shown, view) = (String::new(), Vec::new(), self.viewpoint());
        for part in parts {
            let value = self.part(part)?;
            text += &view.reading(&value, part.ty);
            check_length(text.len(), span)?;
            if self.program.translation.is_on {
                shown.push(view.translated(&value, part.ty));
            }
        }
        self.count_text(text.len(), span)?;
        let line = parts.first().and_then(|first| self.program.line_ids.templates.get(&first.span));
        Ok((Text::from(text).with_line(line), shown))
    }

    fn viewpoint(&self) -> Viewpoint<'a> {
        Viewpoint { show: self.show(), mind: self.confinement, at: self.at }
    }

    /// A removed entity reads as `none`, but a sentence about it still needs its name.
    fn part(&mut self, part: &Expr) -> Outcome<Value> {
        match part.variable() {
            Some(slot) => Ok(self.frame.get(slot.0 as usize).cloned().unwrap_or_default()),
            None => self.value(part),
        }
    }

    pub(super) fn shown_part(&mut self, part: &Expr) -> Outcome<String> {
        let value = self.part(part)?;
        Ok(self.viewpoint().translated(&value, part.ty))
    }

    /// Counts a new text against the limits on memory and on one expression.
    pub(super) fn count_text(&mut self, length: usize, span: Span) -> Outcome {
        self.world.text_bytes.update(|bytes| bytes + length as u64);
        self.spend(length / BYTES_IN_A_BINDING, span).map_err(|_| {
            let most = MAX_BINDINGS * BYTES_IN_A_BINDING / 1_000_000;
            let message = format!("this makes more than {most} MB of text at once");
            Diagnostic::error(Code::TOO_MUCH, span, message)
        })
    }

    fn reworded(&mut self, parts: &[Expr], shown: &[String]) -> Option<String> {
        let translation = Some(&self.program.translation).filter(|it| it.is_on)?;
        match translation.templates.get(&parts.first()?.span) {
            Some(wording) => self.fill(wording, shown, locals_of(parts)),
            None => Some(shown.concat()).filter(|text| text.len() <= MAX_TEXT_BYTES),
        }
    }

    /// A translation that is too long, or whose expression fails, is not shown, since an error would change the run.
    pub(super) fn fill(
        &mut self,
        wording: &Wording,
        values: &[String],
        locals: &Locals,
    ) -> Option<String> {
        wording.filled_with(values, |value| {
            self.aside(|eval| {
                let locals = Local::all(locals).into_iter().map(|local| eval.part(&local.value));
                *eval.frame = locals.collect::<Outcome<Frame>>()?;
                eval.shown_part(value)
            })
        })
    }

    /// Reads something for a translation alone. It draws nothing, and leaves no mark on this evaluator or the run.
    pub(super) fn aside<T>(&mut self, read: impl FnOnce(&mut Eval) -> Outcome<T>) -> Option<T> {
        let is_nested = self.asides > 0;
        let allowed = if is_nested { self.bindings_left } else { MAX_BINDINGS_ASIDE };
        let (mut frame, bytes) = (self.frame.clone(), self.world.text_bytes.get());
        let mut eval = Eval {
            mind: self.mind,
            confinement: self.confinement,
            at: self.at,
            clock: self.clock,
            bindings_left: allowed.checked_sub(BINDINGS_IN_AN_ASIDE)?,
            asides: Some(self.asides + 1).filter(|asides| *asides <= MAX_ASIDES)?,
            ..Eval::new(self.program, self.world, &mut frame)
        };
        let result = with_room(self.program.depth, || read(&mut eval));
        if is_nested {
            self.bindings_left = eval.bindings_left;
        }
        self.world.text_bytes.set(bytes);
        result.ok()
    }

    pub(super) fn label_as_name(&self, entity: EntityId) -> Value {
        let (label, translation) = (self.show().entity(entity), &self.program.translation);
        Value::Text(if translation.is_on {
            Text::translated(label.as_str().into(), &translation.label(label))
        } else {
            label.into()
        })
    }
}

pub(super) fn check_length(length: usize, span: Span) -> Outcome {
    if length > MAX_TEXT_BYTES {
        return Err(Diagnostic::error(Code::TOO_MUCH, span, "this text is longer than 1 MB"));
    }
    Ok(())
}

/// The variables in reach of a template, which its own words carry. A `define`'s argument is written elsewhere.
pub(super) fn locals_of<'e>(parts: impl IntoIterator<Item = &'e Expr>) -> &'e Locals {
    let own = parts.into_iter().find_map(|part| {
        let ExprKind::Text(words) = &part.kind else { return None };
        (words.origin == part.span).then_some(&words.locals)
    });
    own.unwrap_or(&None)
}
