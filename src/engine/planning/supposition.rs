//! The world as it would be after some moves.

use super::effects::Destination;
use super::grounder::Grounder;
use super::grounding::Fluent;
use super::names::Renaming;
use super::oracle::{Aspect, Oracle, Query};
use super::{Problem, Solver};
use crate::engine::model::moves::Move;
use crate::ir::{RoleKind, TableId, Visibility};
use crate::plan::{Condition, Subject, Valuation};
use crate::world::{EntityId, Frame, Mind, Show, Target, Value};

/// How the world would differ from the present. In each list, a later entry replaces an earlier.
#[derive(Clone, Default)]
pub(super) struct Supposition {
    facts: Vec<(Fluent, Frame, Value)>,
    positions: Vec<(EntityId, Position)>,
    done: Vec<Move>,
}

#[derive(Clone)]
enum Position {
    Place(EntityId),
    Spot(Value),
    /// Where this entity is now.
    Beside(EntityId),
}

impl Supposition {
    /// What a move would change, as a problem's agent sees it.
    pub fn of_move(solver: &Solver, problem: &Problem, step: &Move) -> Supposition {
        let mut grounder = Grounder::new(solver, problem);
        grounder.frame = step.roles.clone();
        let mut changes = Supposition { done: vec![step.clone()], ..Supposition::default() };
        let Some(operator) = grounder.add_operator(step.event, Condition::TRUE) else {
            return changes;
        };
        let Grounder { out, mut oracle, relocations, .. } = grounder;
        let (start, operator) =
            (out.start(&mut oracle, &Renaming::default()), out.task.operator(operator));
        let end = start.after(operator);
        for subject in operator.changes_in(&start).map(|change| change.subject()) {
            let Some((fluent, entry)) = out.entry_of(subject) else { continue };
            let value = match subject {
                Subject::Atom(atom) => end.is_true(atom).into(),
                Subject::Variable(it) => out.value_of(solver.program, fluent, end.number(it)),
            };
            changes.facts.push((fluent, entry.args.clone(), value));
        }
        for relocation in relocations.into_iter().filter(|it| it.when.holds(&start)) {
            let position = match relocation.to {
                Destination::Place(place) | Destination::DroppedIn(_, place) => {
                    Position::Place(place)
                }
                Destination::Spot(spot) => Position::Spot(spot),
                Destination::Dropped => {
                    let holder = oracle.about(Aspect::Holder, relocation.entity, None);
                    let Some(holder) = holder.entity() else { continue };
                    let moved = problem.premises.supposed.and_then(|it| it.position_of(holder));
                    moved.cloned().unwrap_or(Position::Beside(holder))
                }
            };
            changes.positions.push((relocation.entity, position));
        }
        changes
    }

    pub fn extend(&mut self, later: &Supposition) {
        self.facts.extend_from_slice(&later.facts);
        self.positions.extend_from_slice(&later.positions);
        self.done.extend_from_slice(&later.done);
    }

    /// What an agent can be expected to know of a step's changes, by the time that it is asked to consent to `asked`.
    pub fn learned_by(
        &self,
        show: Show,
        agent: EntityId,
        [step, asked]: [&Move; 2],
    ) -> Supposition {
        let Show { program, world } = show;
        let sees = |other| world.sees(agent, Target::Entity(other), world.stamp());
        let takes_part = has_part(show, step, agent);
        let is_overt = !program.events[step.event].covert;
        let is_there = takes_part || (is_overt && step.roles[0].entity().is_some_and(sees));
        let learns = |table: TableId, args: &[Value]| {
            let is_in_view = |subject| sees(subject) || has_part(show, asked, subject);
            let is_seen = program.tables[table].visibility == Visibility::Seen
                && args.first().and_then(Value::entity).is_some_and(is_in_view);
            is_there || is_seen || is_evident(show, agent, table, args)
        };
        let mut learned = Supposition::default();
        for (fluent, args, value) in &self.facts {
            let Fluent::Fact(table, believer) = *fluent else { continue };
            let is_own = believer == Some(agent);
            let is_learned = match believer {
                None => learns(table, args),
                Some(_) if is_own => !is_evident(show, agent, table, args),
                Some(_) => takes_part,
            };
            if is_learned {
                learned.facts.push((*fluent, args.clone(), value.clone()));
            }
            if is_learned && is_own {
                learned.facts.push((Fluent::Fact(table, None), args.clone(), value.clone()));
            }
        }
        let moved = self.positions.iter().filter(|it| learns(TableId::POS, &[it.0.into()]));
        learned.positions.extend(moved.cloned());
        learned.done.extend(self.done.iter().filter(|_| is_there).cloned());
        learned
    }

    pub fn read(&self, oracle: &mut Oracle, fluent: Fluent, args: &[Value]) -> Value {
        let supposed = match fluent {
            Fluent::Fact(table, _) => {
                let is_symmetric = oracle.solver.world.facts().columns[table].is_symmetric;
                let is_same =
                    |own: &Frame| own[..] == *args || (is_symmetric && own.iter().rev().eq(args));
                let mut facts = self.facts.iter();
                facts.rfind(|it| it.0 == fluent && is_same(&it.1)).map(|it| it.2.clone())
            }
            Fluent::In => self.is_in(oracle, args),
            Fluent::Done(event) => (self.times(event, args) > 0).then_some(Value::Bool(true)),
            Fluent::Times(event) => {
                let before = oracle.read_as_it_is(fluent, args).int().unwrap_or(0);
                Some(Value::Int(before + self.times(event, args)))
            }
        };
        supposed.unwrap_or_else(|| oracle.read_as_it_is(fluent, args))
    }

    fn position_of(&self, entity: EntityId) -> Option<&Position> {
        self.positions.iter().rfind(|it| it.0 == entity).map(|it| &it.1)
    }

    fn is_in(&self, oracle: &mut Oracle, args: &[Value]) -> Option<Value> {
        let place = args[1].entity()?;
        Some(match self.position_of(args[0].entity()?)? {
            Position::Place(inner) => oracle.lists(Aspect::Outside, *inner, place).into(),
            Position::Spot(spot) => {
                oracle.ask(Query::IsWithin, [spot.clone(), place.into()][..].into(), None)
            }
            Position::Beside(other) => {
                oracle.read_as_it_is(Fluent::In, &[(*other).into(), place.into()])
            }
        })
    }

    fn times(&self, event: crate::ir::EventId, terms: &[Value]) -> i64 {
        let fits = |step: &&Move| {
            let mut pairs = terms.iter().zip(&step.roles);
            step.event == event
                && pairs.all(|(term, role)| term.is_none() || role.items().contains(term))
        };
        self.done.iter().filter(fits).count() as i64
    }
}

fn has_part(show: Show, step: &Move, entity: EntityId) -> bool {
    let mut roles = show.program.events[step.event].roles.iter().zip(&step.roles);
    roles.any(|(role, value)| {
        role.kind != RoleKind::About && value.entities().any(|it| it == entity)
    })
}

/// Whether an agent always knows the truth of a fact, so that it cannot be told otherwise.
pub(super) fn is_evident(show: Show, agent: EntityId, table: TableId, args: &[Value]) -> bool {
    let key = show.world.facts().key(table, args);
    key.is_some_and(|key| show.world.is_evident(Mind::of(agent), table, &key))
}
