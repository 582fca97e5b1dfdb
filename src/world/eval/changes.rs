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
        if self.is_any_empty(&change.unless_empty) {
            return Ok(());
        }
        for believer in &change.believers {
            let Value::Entity(agent) = self.value(believer)? else { return Ok(()) };
            mind = Some(mind.map_or(Mind::of(agent), |mind| mind.imagining(agent)));
        }
        if let Some(length) = &change.lasting {
            let Value::Int(length) = self.value(length)? else { return Ok(()) };
            lasting = Some(length.max(0));
        }
        let (table, args, edit) = match &change.kind {
            ChangeKind::Assign { table, keys, value } => {
                (*table, self.values(keys)?, Edit::Set(self.value(value)?))
            }
            ChangeKind::Add { table, keys, amount } => {
                (*table, self.values(keys)?, Edit::Add(self.value(amount)?))
            }
            ChangeKind::Put { entity, place } => {
                let Value::Entity(place) = self.value(place)? else { return Ok(()) };
                (TableId::POS, self.values(std::slice::from_ref(entity))?, Edit::Put(place))
            }
            ChangeKind::Each(binder, inner) => {
                return self.each_binding(binder, change.span, |eval| {
                    // Each one is kept until the list lands, so it counts for more than a look.
                    eval.spend(10, change.span)?;
                    eval.update(inner, mind, lasting, updates).map(|()| Flow::Next)
                });
            }
        };
        if !args.iter().any(Value::is_none) {
            updates.push(Update { table, args, edit, mind, lasting, span: change.span });
        }
        Ok(())
    }
}
