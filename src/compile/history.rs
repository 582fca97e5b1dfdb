//! Lowers `ever`, `how_long` and `last_time`.

use std::collections::BTreeSet;

use super::Compiler;
use crate::analysis::Reading;
use crate::ir::{Expr, ExprKind, History, HistoryQuestion, Slot, Topic, Type, TypeId};
use crate::syntax::ast;

impl Compiler<'_> {
    pub(super) fn history(
        &mut self,
        question: HistoryQuestion,
        call: &ast::Call,
    ) -> Option<(ExprKind, Type)> {
        let args =
            self.values_of(call, if question == HistoryQuestion::LastTime { 1 } else { 3 })?;
        let outer = (self.scope.is_watched, std::mem::take(&mut self.scope.allows_moments));
        let condition = self.watched(args[0], Type::Bool, "a condition");
        (self.scope.is_watched, self.scope.allows_moments) = outer;

        let ends = args[1..].iter().map(|written| {
            let end = self.typed(written, Type::Duration);
            self.note_time_since_start(&end);
            end
        });
        let period = ends.collect::<Vec<Expr>>().try_into().ok();
        let history = History {
            question,
            variables: outer_variables(&condition, self.scope.next_slot),
            topics: self.topics_of(&condition),
            condition,
            period,
            identity: Default::default(),
        };
        let ty = if question == HistoryQuestion::Ever { Type::Bool } else { Type::Duration };
        Some((ExprKind::History(Box::new(history)), ty))
    }

    fn topics_of(&self, condition: &Expr) -> Vec<Topic> {
        let mut topics = BTreeSet::from([Topic::Extent(TypeId::ENTITY)]);
        Reading::of_reality(self.program).for_each_topic(condition, |topic| {
            topics.extend(Some(topic).filter(|it| !matches!(it, Topic::Extent(_))));
        });
        // A belief in a secret rests on who looked on, though no move can change it. A map may read any belief.
        let needs_views = |it: &Expr| it.is_a_view() || matches!(it.kind, ExprKind::Concept(..));
        topics.extend(condition.find(&needs_views).map(|_| Topic::Motion));
        topics.into_iter().collect()
    }
}

/// The slots below `bound` that an expression reads.
fn outer_variables(expr: &Expr, bound: u32) -> Vec<Slot> {
    let mut slots = BTreeSet::new();
    expr.walk(&mut |part| {
        if let ExprKind::Slot(slot) = part.kind
            && slot.0 < bound
        {
            slots.insert(slot);
        }
    });
    slots.into_iter().collect()
}
