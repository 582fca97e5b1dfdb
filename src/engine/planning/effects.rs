//! Translates an event's effects.

use rustc_hash::FxHashMap;

use super::bounds::keep_within;
use super::grounder::Grounder;
use super::grounding::{Fluent, Want};
use super::limits::{BYTES_OF_CHANGE, BYTES_OF_EXPRESSION};
use super::oracle::{Aspect, Query};
use super::translate::truth;
use crate::ir::{self, ChangeKind, TableId};
use crate::plan::{Change, Condition, Effect, Expression, Relation, Subject};
use crate::world::{EntityId, Frame, Show, Value};

/// An effect that moves an entity. Which places it bears on is known only when grounding ends.
pub(super) struct Relocation {
    operator: usize,
    pub when: Condition,
    pub entity: EntityId,
    pub to: Destination,
}

pub(super) enum Destination {
    Place(EntityId),
    Spot(Value),
    /// Wherever the entity's holder lets go of it.
    Dropped,
    /// The same, by a move that requires this holder to be in this place.
    DroppedIn(EntityId, EntityId),
}

fn set(subject: Subject, value: bool, condition: Condition) -> Option<Effect> {
    let Subject::Atom(atom) = subject else { return None };
    let change = if value { Change::Add(atom) } else { Change::Delete(atom) };
    (!condition.is_false()).then(|| Effect { condition, changes: vec![change] })
}

impl<'a> Grounder<'_, 'a> {
    pub fn effect(&mut self, change: &'a ir::Change, when: &Condition, effects: &mut Vec<Effect>) {
        let entities = self.solver.world.entities();
        let is_empty = |slot: &ir::Slot| match self.frame.get(slot.0 as usize) {
            Some(Value::Entity(entity)) => !entities.is_present(*entity),
            value => value.is_none_or(Value::is_none),
        };
        match &change.believers[..] {
            _ if change.unless_empty.iter().any(is_empty) => {}
            [] => drop(self.own_effect(change, when, effects)),
            [believer] => {
                let believer = self.constant(believer).entity();
                if let (ChangeKind::Assign { table, keys, value }, Some(_)) =
                    (&change.kind, believer)
                    && let Some(args) = self.arguments(keys).filter(|_| *table != TableId::POS)
                {
                    let subject = self.subject(Fluent::Fact(*table, believer), args, None);
                    self.assign(subject, value, when, effects);
                    self.keep_in_bounds(*table, subject, effects);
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
                let (entity, spot) = (self.constant(&keys[0]).entity()?, self.constant(value));
                self.relocate(entity, Destination::Spot(spot), when, effects);
            }
            ChangeKind::Assign { table, keys, value } => {
                let args = self.arguments(keys)?;
                if *table == TableId::HOLDER && matches!(value.kind, ir::ExprKind::None) {
                    self.relocate(args[0].entity()?, Destination::Dropped, when, effects);
                }
                let subject = self.subject(Fluent::Fact(*table, None), args, None);
                self.assign(subject, value, when, effects);
                self.keep_in_bounds(*table, subject, effects);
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
                self.keep_in_bounds(*table, Subject::Variable(variable), effects);
            }
        }
        Some(())
    }

    fn keep_in_bounds(&self, table: TableId, subject: Subject, effects: &mut Vec<Effect>) {
        let show = Show { program: self.solver.program, world: self.solver.world };
        if let (Subject::Variable(variable), Some(bounds)) = (subject, show.bounds(table)) {
            keep_within(effects, variable, bounds.map(|bound| bound.number().unwrap_or(f64::NAN)));
        }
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

    /// Forgets the relocations of a move that is not added after all.
    pub fn drop_pending_relocations(&mut self) {
        let count = self.out.moves.len();
        self.relocations.retain(|relocation| relocation.operator < count);
    }

    /// Adds the effects on places and on history, now that it is known which of them the task reads.
    pub fn finish(&mut self) {
        let mut places = FxHashMap::<EntityId, Vec<(EntityId, Subject)>>::default();
        for (_, entry) in self.out.fluents.iter().filter(|((fluent, _), _)| *fluent == Fluent::In) {
            if let [Value::Entity(entity), Value::Entity(place)] = entry.args[..] {
                places.entry(entity).or_default().push((place, entry.subject));
            }
        }
        let changes =
            self.relocations.iter().filter_map(|it| places.get(&it.entity)).map(Vec::len).sum();
        if !self.can_afford(changes) {
            // No plan may be made of moves that lack some of their effects.
            (self.out.task.goal, self.out.is_cut_short) = (Condition::FALSE, true);
            return;
        }
        for relocation in std::mem::take(&mut self.relocations) {
            if let Some(places) =
                places.get(&relocation.entity).filter(|_| !self.solver.memory.is_exceeded())
            {
                self.add_relocation(relocation, places);
            }
        }
        let mut count = 0;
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
                    count += 1;
                }
            }
        }
        self.allocate(count * BYTES_OF_EXPRESSION);
    }

    fn add_relocation(&mut self, mut relocation: Relocation, places: &[(EntityId, Subject)]) {
        if self.is_lazy && matches!(relocation.to, Destination::Dropped) {
            relocation.to = self.site_of_drop(&relocation).unwrap_or(Destination::Dropped);
        }
        let (mut effects, mut certain) = (Vec::new(), Vec::new());
        for &(place, subject) in places {
            let Some(is_there) = self.ends_in(&relocation, place) else { continue };
            match subject {
                // A large task has a change for each place in each walk, so these share one effect.
                Subject::Atom(atom) if self.is_lazy && is_there.is_false() => {
                    certain.push(Change::Delete(atom))
                }
                _ => effects.extend(
                    [(true, is_there.clone()), (false, is_there.negated())].into_iter().filter_map(
                        |(value, case)| {
                            set(subject, value, Condition::all([relocation.when.clone(), case]))
                        },
                    ),
                ),
            }
        }
        self.allocate(BYTES_OF_CHANGE * certain.len() + 2 * BYTES_OF_EXPRESSION * effects.len());
        effects.extend(
            (!certain.is_empty())
                .then_some(Effect { condition: relocation.when, changes: certain }),
        );
        self.out.task.operators[relocation.operator].effects.extend(effects);
    }

    /// Who lets go of a thing, and where, if the move's conditions say so.
    fn site_of_drop(&mut self, relocation: &Relocation) -> Option<Destination> {
        let (holder, carriers) =
            (self.holder_of(relocation.entity), self.carriers(relocation.entity));
        let Condition::And(parts) = &self.out.task.operators[relocation.operator].precondition
        else {
            return None;
        };
        let carrier = parts.iter().find_map(|part| {
            let Condition::Compare(comparison) = part else { return None };
            let (variable, other) = comparison.as_identity()?;
            let number =
                other.as_finite_constant().filter(|_| Subject::Variable(variable) == holder)?;
            carriers.iter().copied().find(|it| f64::from(it.0) == number)
        })?;
        parts.iter().find_map(|part| {
            let Condition::Atom(atom) = part else { return None };
            let (fluent, entry) = self.out.entry_of(Subject::Atom(*atom))?;
            let is_carrier = fluent == Fluent::In && entry.args[0] == carrier.into();
            Some(Destination::DroppedIn(carrier, is_carrier.then(|| entry.args[1].entity())??))
        })
    }

    /// The condition under which a relocation leaves its entity in a place.
    fn ends_in(&mut self, relocation: &Relocation, place: EntityId) -> Option<Condition> {
        let is_in = |it: &mut Self, entity: EntityId| {
            truth(it.subject(Fluent::In, [entity.into(), place.into()][..].into(), None))
        };
        Some(match relocation.to {
            Destination::Place(inner) => {
                Condition::constant(self.oracle.lists(Aspect::Outside, inner, place))
            }
            Destination::Spot(ref spot) => {
                let args = [spot.clone(), place.into()][..].into();
                Condition::constant(self.oracle.ask(Query::IsWithin, args, None).is_true())
            }
            Destination::DroppedIn(_, site) if site == place => Condition::TRUE,
            Destination::DroppedIn(carrier, site) => {
                match self.oracle.lists(Aspect::Overlapping, site, place) {
                    true => is_in(self, carrier),
                    false => Condition::FALSE,
                }
            }
            Destination::Dropped => {
                let Subject::Variable(holder) = self.holder_of(relocation.entity) else {
                    return None;
                };
                let holder = Expression::Variable(holder);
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
