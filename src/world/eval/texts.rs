//! Texts with values in them. Under a translation, each is worded twice from the same values.

use super::{Eval, MAX_BINDINGS};
use crate::ir::{Expr, MAX_TEXT_BYTES, Text};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{EntityId, Outcome, Value, Viewpoint};

/// A list of changes keeps all its texts until it lands, so they count against what it may try.
const BYTES_IN_A_BINDING: usize = 10;

impl Eval<'_> {
    pub(super) fn template(&mut self, parts: &[Expr], span: Span) -> Outcome<Value> {
        let (mut text, mut shown) = (String::new(), Vec::new());
        let view = Viewpoint { show: self.show(), mind: self.confinement, at: self.at };
        for part in parts {
            // A removed entity reads as `none`, but a sentence about it still needs its name.
            let value = if let Some(slot) = part.variable() {
                self.frame.get(slot.0 as usize).cloned().unwrap_or_default()
            } else {
                self.value(part)?
            };
            text += &view.reading(&value, part.ty);
            if text.len() > MAX_TEXT_BYTES {
                return Err(Diagnostic::error(
                    Code::TOO_MUCH,
                    span,
                    "this text is longer than 1 MB",
                ));
            }
            if self.program.translation.is_on {
                shown.push(view.translated(&value, part.ty));
            }
        }
        self.world.text_bytes.update(|bytes| bytes + text.len() as u64);
        self.spend(text.len() / BYTES_IN_A_BINDING, span).map_err(|_| {
            let most = MAX_BINDINGS * BYTES_IN_A_BINDING / 1_000_000;
            let message = format!("this makes more than {most} MB of text at once");
            Diagnostic::error(Code::TOO_MUCH, span, message)
        })?;
        Ok(Value::Text(match self.reworded(parts, &shown) {
            Some(shown) => Text::translated(text.into(), &shown),
            None => text.into(),
        }))
    }

    /// A translation that is too long is not shown, since an error would change the run.
    fn reworded(&self, parts: &[Expr], shown: &[String]) -> Option<String> {
        let translation = Some(&self.program.translation).filter(|it| it.is_on)?;
        match translation.templates.get(&parts.first()?.span) {
            Some(wording) => wording.filled(shown),
            None => Some(shown.concat()).filter(|text| text.len() <= MAX_TEXT_BYTES),
        }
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
