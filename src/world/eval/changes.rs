//! Works out what a list of changes will do, before any of them lands.

use super::{Eval, Flow, Frame};
use crate::ir::{Change, ChangeKind, Slot, TableId, Time};
use crate::source::Span;
use crate::world::{EntityId, Mind, Outcome, Value};

pub(crate) struct Update {
    pub table: TableId,
    pub args: Frame,
    pub edit: Edit,
    /// Whose belief changes. With nobody, reality does.
    pub mind: Option<Mind>,
    pub lasting: Option<Time>,
    pub span: Span,
}

pub(crate) enum Edit {
    Set(Value),
    Add(Value),
    Put(EntityId),
}

impl Eval<'_> {
    /// A change to a fact of `none` does nothing.
    pub fn updates(&mut self, changes: &[Change], updates: &mut Vec<Update>) -> Outcome {
        self.really(|eval| {
            changes.iter().try_for_each(|change| eval.update(change, None, None, updates))
        })
    }

    /// What a listener is to believe. Its values are read as the teller believes them.
    pub fn news(
        &mut self,
        change: &Change,
        listener: EntityId,
        updates: &mut Vec<Update>,
    ) -> Outcome {
        self.update(change, Some(Mind::of(listener)), None, updates)
    }

    pub fn is_any_empty(&mut self, slots: &[Slot]) -> bool {
        slots.iter().any(|slot| {
            self.existing(self.frame.get(slot.0 as usize).cloned().unwrap_or_default()).is_none()
        })
    }

    fn update(
        &mut self,
        change: &Change,
        mut mind: Option<Mind>,
        mut lasting: Option<Time>,
        updates: &mut Vec<Update>,
    ) -> Outcome {
        let is_plain = change.unless_empty.is_empty()
            && change.believers.is_empty()
            && change.lasting.is_none();
        if !is_plain && !self.qualify(change, &mut mind, &mut lasting)? {
            return Ok(());
        }
        let (table, keys, operand) = match &change.kind {
            ChangeKind::Assign { table, keys, value } => (*table, keys, value),
            ChangeKind::Add { table, keys, amount } => (*table, keys, amount),
            _ => return self.other_update(change, mind, lasting, updates),
        };
        let mut args = Frame::new();
        for key in keys {
            self.push_value(key, &mut args)?;
        }
        let value = self.value(operand)?;
        let edit = if let ChangeKind::Add { .. } = change.kind {
            Edit::Add(value)
        } else {
            Edit::Set(value)
        };
        if !args.iter().any(Value::is_none) {
            updates.push(Update { table, args, edit, mind, lasting, span: change.span });
        }
        Ok(())
    }

    /// Works out whose belief a change is to and how long it lasts. Says whether it is to be made at all.
    #[inline(never)]
    fn qualify(
        &mut self,
        change: &Change,
        mind: &mut Option<Mind>,
        lasting: &mut Option<Time>,
    ) -> Outcome<bool> {
        if self.is_any_empty(&change.unless_empty) {
            return Ok(false);
        }
        for believer in &change.believers {
            let Value::Entity(agent) = self.value(believer)? else { return Ok(false) };
            *mind = Some(mind.map_or(Mind::of(agent), |mind| mind.imagining(agent)));
        }
        if let Some(length) = &change.lasting {
            let Value::Int(length) = self.value(length)? else { return Ok(false) };
            *lasting = Some(length.max(0));
        }
        Ok(true)
    }

    #[inline(never)]
    fn other_update(
        &mut self,
        change: &Change,
        mind: Option<Mind>,
        lasting: Option<Time>,
        updates: &mut Vec<Update>,
    ) -> Outcome {
        let span = change.span;
        match &change.kind {
            ChangeKind::Put { entity, place } => {
                if let Value::Entity(place) = self.value(place)?
                    && let entity @ Value::Entity(_) = self.value(entity)?
                {
                    let (args, edit) = (Frame::from_elem(entity, 1), Edit::Put(place));
                    updates.push(Update { table: TableId::POS, args, edit, mind, lasting, span });
                }
                Ok(())
            }
            ChangeKind::Each(binder, inner) => self.each_binding(binder, span, |eval| {
                // Each one is kept until the list lands, so it counts for more than a look.
                eval.spend(10, span)?;
                eval.update(inner, mind, lasting, updates).map(|()| Flow::Next)
            }),
            ChangeKind::Assign { .. } | ChangeKind::Add { .. } => {
                self.update(change, mind, lasting, updates)
            }
        }
    }
}
