//! Translates an event's effects.

use super::grounder::{Fluent, Grounder, Grounding, Want};
use super::translate::truth;
use crate::ir::{self, ChangeKind, TableId};
use crate::plan::{Change, Condition, Effect, Expression, Relation, Subject};
use crate::world::{EntityId, Frame, Value, Whereabouts};

/// An effect that moves an entity. Which places it bears on is known only when grounding ends.
pub(super) struct Relocation {
    operator: usize,
    when: Condition,
    entity: EntityId,
    to: Destination,
}

enum Destination {
    Place(EntityId),
    Spot(Whereabouts),
    /// Wherever the entity's holder lets go of it.
    Dropped,
}

fn set(subject: Subject, value: bool, condition: Condition) -> Option<Effect> {
    let Subject::Atom(atom) = subject else { return None };
    let change = if value { Change::Add(atom) } else { Change::Delete(atom) };
    (!condition.is_false()).then(|| Effect { condition, changes: vec![change] })
}

impl<'a> Grounder<'_, 'a> {
    pub fn effect(&mut self, change: &'a ir::Change, when: &Condition, effects: &mut Vec<Effect>) {
        match &change.believers[..] {
            _ if self.eval(|eval| eval.is_any_empty(&change.unless_empty)) => {}
            [] => drop(self.own_effect(change, when, effects)),
            [believer] => {
                let believer = self.constant(believer).entity();
                if let (ChangeKind::Assign { table, keys, value }, Some(_)) =
                    (&change.kind, believer)
                    && let Some(args) = self.arguments(keys).filter(|_| *table != TableId::POS)
                {
                    let subject = self.subject(Fluent::Fact(*table, believer), args, None);
                    self.assign(subject, value, when, effects);
                }
            }
            _ => {}
        }
    }

    fn own_effect(
        &mut self,
        change: &'a ir::Change,
        when: &Condition,
        effects: &mut Vec<Effect>,
    ) -> Option<()> {
        match &change.kind {
            ChangeKind::Each(binder, inner) => {
                self.over(binder, None, |it, matches| {
                    it.effect(inner, &Condition::all([when.clone(), matches]), effects)
                });
            }
            ChangeKind::Put { entity, place } => {
                let (entity, place) =
                    (self.constant(entity).entity()?, self.constant(place).entity()?);
                self.relocate(entity, Destination::Place(place), when, effects);
            }
            ChangeKind::Assign { table: TableId::POS, keys, value } => {
                let (entity, spot) =
                    (self.constant(&keys[0]).entity()?, Whereabouts::of(&self.constant(value)));
                self.relocate(entity, Destination::Spot(spot), when, effects);
            }
            ChangeKind::Assign { table, keys, value } => {
                let args = self.arguments(keys)?;
                if *table == TableId::HOLDER && matches!(value.kind, ir::ExprKind::None) {
                    self.relocate(args[0].entity()?, Destination::Dropped, when, effects);
                }
                let subject = self.subject(Fluent::Fact(*table, None), args, None);
                self.assign(subject, value, when, effects);
            }
            ChangeKind::Add { table, keys, amount } => {
                let args = self.arguments(keys)?;
                let Subject::Variable(variable) =
                    self.subject(Fluent::Fact(*table, None), args, None)
                else {
                    return None;
                };
                effects.push(Effect {
                    condition: when.clone(),
                    changes: vec![Change::Increase(variable, self.number(amount, Want::Any))],
                });
            }
        }
        Some(())
    }

    fn assign(
        &mut self,
        subject: Subject,
        value: &'a ir::Expr,
        when: &Condition,
        effects: &mut Vec<Effect>,
    ) {
        if let Subject::Variable(variable) = subject {
            return effects.push(Effect {
                condition: when.clone(),
                changes: vec![Change::Assign(variable, self.number(value, Want::Any))],
            });
        }
        let value = self.condition(value, None);
        effects.extend(set(subject, true, Condition::all([when.clone(), value.clone()])));
        effects.extend(set(subject, false, Condition::all([when.clone(), value.negated()])));
    }

    fn relocate(
        &mut self,
        entity: EntityId,
        to: Destination,
        when: &Condition,
        effects: &mut Vec<Effect>,
    ) {
        let is_thing = !self.solver.world.entities()[entity].is_agent;
        if is_thing
            && !matches!(to, Destination::Dropped)
            && let Subject::Variable(holder) = self.holder_of(entity)
        {
            effects.push(Effect {
                condition: when.clone(),
                changes: vec![Change::Assign(holder, Expression::Constant(f64::NAN))],
            });
        }
        self.relocations.push(Relocation {
            operator: self.out.moves.len(),
            when: when.clone(),
            entity,
            to,
        });
    }

    fn holder_of(&mut self, entity: EntityId) -> Subject {
        self.subject(Fluent::Fact(TableId::HOLDER, None), Frame::from_elem(entity.into(), 1), None)
    }

    /// Adds the effects on places and on history, now that it is known which of them the task reads.
    pub fn finish(mut self) -> Grounding {
        let mut places: rustc_hash::FxHashMap<EntityId, Vec<(EntityId, Subject)>> =
            Default::default();
        for (_, entry) in self.out.fluents.iter().filter(|((fluent, _), _)| *fluent == Fluent::In) {
            if let [Value::Entity(entity), Value::Entity(place)] = entry.args[..] {
                places.entry(entity).or_default().push((place, entry.subject));
            }
        }
        for relocation in std::mem::take(&mut self.relocations) {
            for &(place, subject) in places.get(&relocation.entity).into_iter().flatten() {
                let Some(is_there) = self.ends_in(&relocation, place) else { continue };
                let cases = [(true, is_there.clone()), (false, is_there.negated())];
                let effects = cases.into_iter().filter_map(|(value, case)| {
                    set(subject, value, Condition::all([relocation.when.clone(), case]))
                });
                self.out.task.operators[relocation.operator].effects.extend(effects);
            }
        }
        for ((fluent, _), entry) in &self.out.fluents {
            let (Fluent::Done(event) | Fluent::Times(event)) = *fluent else { continue };
            let change = match entry.subject {
                Subject::Atom(atom) => Change::Add(atom),
                Subject::Variable(count) => Change::Increase(count, Expression::Constant(1.0)),
            };
            for (operator, step) in self
                .out
                .task
                .operators
                .iter_mut()
                .zip(&self.out.moves)
                .filter(|(_, step)| step.event == event)
            {
                if entry
                    .args
                    .iter()
                    .zip(&step.roles)
                    .all(|(term, value)| term.is_none() || term == value)
                {
                    operator.effects.push(Effect::always(vec![change.clone()]));
                }
            }
        }
        self.out
    }

    /// The condition under which a relocation leaves its entity in a place.
    fn ends_in(&mut self, relocation: &Relocation, place: EntityId) -> Option<Condition> {
        let world = self.solver.world;
        Some(match relocation.to {
            Destination::Place(inner) => Condition::constant(self.lies_within(inner, place)),
            Destination::Spot(spot) => {
                Condition::constant(world.is_within(spot, place, world.stamp()))
            }
            Destination::Dropped => {
                let Subject::Variable(holder) = self.holder_of(relocation.entity) else {
                    return None;
                };
                let holder = Expression::Variable(holder);
                let is_in = |it: &mut Self, entity: EntityId| {
                    truth(it.subject(Fluent::In, [entity.into(), place.into()][..].into(), None))
                };
                let is_held = Condition::compare(holder.clone(), Relation::Equal, holder.clone());
                let mut ways =
                    vec![Condition::all([is_held.negated(), is_in(self, relocation.entity)])];
                for carrier in self.carriers(relocation.entity) {
                    let holds = Condition::compare(
                        holder.clone(),
                        Relation::Equal,
                        Expression::Constant(carrier.0.into()),
                    );
                    ways.push(Condition::all([holds, is_in(self, carrier)]));
                }
                Condition::any(ways)
            }
        })
    }
}
