//! What an edit has changed. Whatever it has left alone is restored exactly, and the rest looks at the world again.

pub(super) mod arms;
pub(super) mod nets;
pub(super) mod steps;
mod summary;

use rustc_hash::FxHashSet;

use super::names::Names;
use crate::ir::{
    ActionId, ConditionId, EventId, Expr, ExprKind, IdVec, MapId, NamedId, ParamId, Program,
    RuleId, Table, TableId, Topic, event_listing, expr_listing, script_listing,
};
use summary::Summary;

pub(super) struct Edit<'a> {
    old: &'a Program,
    new: &'a Program,
    /// Whether the two scenarios, or any of their params, may differ at all.
    pub is_made: bool,
    values: ChangedValues,
    /// By the old scenario's events. It is empty if there is no edit.
    events: IdVec<EventId, EventEdit>,
    /// What the plannable events that are new or changed can bring about.
    pub plan_topics: FxHashSet<Topic>,
    /// Whether a type, an enum or a table has changed in a way that any condition might feel.
    pub changes_schema: bool,
    /// Whether every event and script is as it was, so that a note of a past decision can still be read.
    pub keeps_decisions: bool,
}

/// The params, declared names and maps of the new scenario that stand for other values than they did.
#[derive(Default)]
pub(super) struct ChangedValues {
    pub params: FxHashSet<ParamId>,
    pub names: FxHashSet<NamedId>,
    maps: FxHashSet<MapId>,
}

#[derive(Clone, Copy)]
pub(super) struct EventEdit {
    pub is_same: bool,
    /// Its roles and requirements are written as they were, so a position among them means what it did.
    pub keeps_positions: bool,
    /// Nothing has changed that decides when it runs and with whom.
    pub keeps_terms: bool,
    /// It holds its cast in the same way.
    pub keeps_holds: bool,
    pub keeps_layers: bool,
    pub keeps_limits: bool,
    /// A plan can count on it as before.
    pub keeps_effects: bool,
    /// The transitions of its net wait for the same things.
    pub keeps_guards: bool,
}

impl EventEdit {
    const fn all(is_kept: bool) -> EventEdit {
        EventEdit {
            is_same: is_kept,
            keeps_positions: is_kept,
            keeps_terms: is_kept,
            keeps_holds: is_kept,
            keeps_layers: is_kept,
            keeps_limits: is_kept,
            keeps_effects: is_kept,
            keeps_guards: is_kept,
        }
    }
}

impl ChangedValues {
    fn are_read_by(&self, expr: &Expr) -> bool {
        let is_changed = |part: &Expr| {
            matches!(part.kind, ExprKind::Param(id) if self.params.contains(&id))
                || matches!(part.kind, ExprKind::Named(id) if self.names.contains(&id))
                || matches!(part.kind, ExprKind::Concept(id, ..) if self.maps.contains(&id))
        };
        expr.find(&is_changed).is_some()
    }
}

impl<'a> Edit<'a> {
    /// For a run that goes on in the scenario that it was saved from.
    pub fn none(old: &'a Program, new: &'a Program) -> Edit<'a> {
        Edit {
            old,
            new,
            is_made: false,
            values: ChangedValues::default(),
            events: IdVec::default(),
            plan_topics: FxHashSet::default(),
            changes_schema: false,
            keeps_decisions: true,
        }
    }

    pub fn between(old: &Names<'a>, new: &Names<'a>, values: ChangedValues) -> Edit<'a> {
        let mut edit = Edit { is_made: true, values, ..Edit::none(old.program, new.program) };
        edit.compare_maps();
        let event = |id| match old.events.counterpart(id, &new.events) {
            Some(counterpart) => edit.compare_events(id, counterpart),
            None => EventEdit::all(false),
        };
        edit.events = old.program.events.ids().map(event).collect();
        edit.plan_topics = edit.find_plan_topics(old, new);
        edit.changes_schema = !keeps_schema(old, new);
        edit.keeps_decisions = !edit.changes_schema && edit.keeps_scripts();
        edit
    }

    pub fn of_event(&self, old: EventId) -> EventEdit {
        self.events.get(old.0 as usize).copied().unwrap_or(EventEdit::all(true))
    }

    /// Whether a declared name now stands for other entities, or for the same in another order.
    pub fn moves_members(&self) -> bool {
        !self.values.names.is_empty()
    }

    pub fn is_written_alike(&self, old: &Expr, new: &Expr) -> bool {
        !self.is_made || expr_listing(self.old, old) == expr_listing(self.new, new)
    }

    pub fn keeps(&self, old: &Expr, new: &Expr) -> bool {
        self.is_written_alike(old, new) && !self.changes_value_of(new)
    }

    /// Whether an expression reads a param, a name or a map that has another value now.
    pub fn changes_value_of(&self, new: &Expr) -> bool {
        self.is_made && self.values.are_read_by(new)
    }

    pub fn keeps_condition(&self, old: Option<ConditionId>, new: Option<ConditionId>) -> bool {
        match (old, new) {
            (Some(old), Some(new)) => {
                self.keeps(&self.old.conditions[old].expr, &self.new.conditions[new].expr)
            }
            _ => old.is_none() && new.is_none(),
        }
    }

    /// Whether a rule is set off by the same things as it was.
    pub fn keeps_trigger(&self, old: RuleId, new: RuleId) -> bool {
        let (old, new) = (&self.old.rules[old], &self.new.rules[new]);
        !self.is_made
            || self.is_kept(summary::trigger(self.old, old), summary::trigger(self.new, new))
    }

    /// Whether a sift matches the same occurrences as it did, line by line.
    pub fn keeps_sift(&self, old: EventId, new: EventId) -> bool {
        let (old, new) = (&self.old.events[old], &self.new.events[new]);
        !self.is_made || self.is_kept(summary::sift(self.old, old), summary::sift(self.new, new))
    }

    /// Whether an action needs the same parts of a body, and moves it in the same way.
    pub fn keeps_action(&self, old: ActionId, new: ActionId) -> bool {
        let (old, new) = (&self.old.actions[old], &self.new.actions[new]);
        !self.is_made
            || self.is_kept(summary::action(self.old, old), summary::action(self.new, new))
    }

    fn is_kept(&self, old: Summary, new: Summary) -> bool {
        old.text == new.text && !new.exprs.iter().any(|expr| self.values.are_read_by(expr))
    }

    /// A map may read another, so this goes on until it finds no more.
    fn compare_maps(&mut self) {
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, self.values.maps.len()) != self.values.maps.len() {
            for (id, map) in self.new.maps.entries() {
                let is_kept = self.old.maps.iter().filter(|old| old.name == map.name).any(|old| {
                    self.is_kept(summary::map(self.old, old), summary::map(self.new, map))
                });
                self.values.maps.extend((!is_kept).then_some(id));
            }
        }
    }

    fn compare_events(&self, old: EventId, new: EventId) -> EventEdit {
        let both = |summarise: summary::OfEvent| {
            (summarise(self.old, &self.old.events[old]), summarise(self.new, &self.new.events[new]))
        };
        let keeps = |summarise| {
            let (old, new) = both(summarise);
            self.is_kept(old, new)
        };
        let (old_positions, new_positions) = both(summary::positions);
        let keeps_terms = keeps(summary::positions) && keeps(summary::terms);
        EventEdit {
            is_same: event_listing(self.old, old) == event_listing(self.new, new),
            keeps_positions: old_positions.text == new_positions.text,
            keeps_terms,
            keeps_holds: keeps(summary::holds),
            keeps_layers: keeps(summary::layers),
            keeps_limits: keeps(summary::limits),
            keeps_effects: keeps_terms && keeps(summary::effects),
            keeps_guards: keeps(summary::guards),
        }
    }

    fn find_plan_topics(&self, old: &Names, new: &Names) -> FxHashSet<Topic> {
        let mut topics = FxHashSet::default();
        for (id, event) in self.new.events.entries().filter(|(_, event)| event.is_plannable()) {
            let before = new.events.counterpart(id, &old.events);
            if before.is_some_and(|before| self.of_event(before).keeps_effects) {
                continue;
            }
            topics.insert(Topic::Event(id));
            for table in event.effects.iter().map(|change| change.table()) {
                topics.insert(Topic::Table(table));
                topics.extend(
                    matches!(table, TableId::POS | TableId::HOLDER).then_some(Topic::Motion),
                );
            }
        }
        topics
    }

    fn keeps_scripts(&self) -> bool {
        let texts = |program: &Program| -> FxHashSet<String> {
            program.scripts.ids().map(|id| script_listing(program, id).0).collect()
        };
        self.events.iter().all(|event| event.is_same) && texts(self.old).is_subset(&texts(self.new))
    }
}

/// Whether the types, enums and tables that both scenarios have are alike.
fn keeps_schema(old: &Names, new: &Names) -> bool {
    let (was, is) = (old.program, new.program);
    let keeps_type = |(id, ty): (_, &crate::ir::EntityType)| {
        old.types.counterpart(id, &new.types).map(|id| &is.types[id]).is_none_or(|now| {
            let parent = ty.parent.map(|parent| old.types.counterpart(parent, &new.types));
            ty.public == now.public && parent == now.parent.map(Some)
        })
    };
    let keeps_enum = |before: &crate::ir::Enum| {
        is.enums.iter().filter(|now| now.name == before.name).all(|it| it.members == before.members)
    };
    let keeps_table = |(id, table): (_, &Table)| {
        let now = old.tables.counterpart(id, &new.tables).map(|id| &is.tables[id]);
        now.is_none_or(|now| summary::table(was, table).text == summary::table(is, now).text)
    };
    was.types.entries().all(keeps_type)
        && was.enums.iter().all(keeps_enum)
        && was.tables.entries().all(keeps_table)
}
