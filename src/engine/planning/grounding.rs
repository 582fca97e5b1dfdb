//! A task, and what each of its atoms, variables and operators stands for.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::names::Renaming;
use super::oracle::Oracle;
use super::{Aim, Problem};
use crate::analysis::Reading;
use crate::engine::model::moves::Move;
use crate::ir::{Domain, EventId, Program, TableId, Topic, Type};
use crate::plan::{State, Subject, Task};
use crate::world::{EntityId, Frame, Key, Value};

/// Something that a plan can change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fluent {
    /// A fact or, with an agent, its belief in one.
    Fact(TableId, Option<EntityId>),
    /// An entity is in a place, as far as its own position goes.
    In,
    Done(EventId),
    Times(EventId),
}

impl Fluent {
    pub fn believer(self) -> Option<EntityId> {
        if let Fluent::Fact(_, believer) = self { believer } else { None }
    }
}

/// Which changes to a fluent would help.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Want {
    Is(f64),
    More,
    Less,
    Any,
}

impl Want {
    pub fn is_for_none(self) -> bool {
        matches!(self, Want::Is(value) if value.is_nan())
    }

    /// A word that is the same for the same want. No number that is wanted has the bits of the other wants.
    pub fn key(self) -> u64 {
        match self {
            _ if self.is_for_none() => f64::NAN.to_bits(),
            Want::Is(value) => value.to_bits(),
            Want::More => u64::MAX,
            Want::Less => u64::MAX - 1,
            Want::Any => u64::MAX - 2,
        }
    }
}

pub(super) struct Entry {
    /// In a pattern, `none` stands for `_`.
    pub args: Frame,
    pub subject: Subject,
    pub wants: SmallVec<[Want; 2]>,
    /// A move that would change the fluent, and its requirement that no plan can meet.
    pub near_miss: Option<(Move, Option<usize>)>,
}

#[derive(Default)]
pub(super) struct Grounding {
    pub task: Task,
    /// The move that each operator stands for.
    pub moves: Vec<Move>,
    pub fluents: IndexMap<(Fluent, Key), Entry, FxBuildHasher>,
    /// Where each atom, and each variable, stands among the fluents.
    pub atoms: Vec<usize>,
    pub variables: Vec<usize>,
    pub texts: IndexSet<Arc<str>, FxBuildHasher>,
    /// A condition of the aim that is false whatever is done.
    pub hopeless: Option<usize>,
    /// Whether grounding stopped at a limit, so that moves may be missing.
    pub is_cut_short: bool,
    /// The casts, whole or partial, that grounding examined.
    pub searched: Vec<Move>,
    /// An estimate of its memory, with that of a planner for it.
    pub bytes: usize,
}

impl Grounding {
    pub fn position_of(&self, subject: Subject) -> usize {
        match subject {
            Subject::Atom(atom) => self.atoms[atom.0 as usize],
            Subject::Variable(variable) => self.variables[variable.0 as usize],
        }
    }

    pub fn entry_of(&self, subject: Subject) -> Option<(Fluent, &Entry)> {
        let ((fluent, _), entry) = self.fluents.get_index(self.position_of(subject))?;
        Some((*fluent, entry))
    }

    pub fn number_of(&self, value: &Value) -> f64 {
        match value {
            Value::Text(text) => {
                self.texts.get_index_of(text.original()).map_or(-1.0, |index| index as f64)
            }
            Value::Entity(entity) => entity.0.into(),
            _ => value.number().unwrap_or(f64::NAN),
        }
    }

    /// The value that a number of the task stands for, as a fluent's.
    pub fn value_of(&self, program: &Program, fluent: Fluent, number: f64) -> Value {
        let ty = if let Fluent::Fact(table, _) = fluent {
            program.tables[table].value
        } else {
            Type::Int
        };
        match ty {
            _ if number.is_nan() => Value::None,
            Type::Entity(_) => EntityId(number as u32).into(),
            Type::Text => {
                let text = self.texts.get_index(number as usize).filter(|_| number >= 0.0);
                text.map_or(Value::None, |text| Value::Text(text.clone().into()))
            }
            _ => Value::Number(number),
        }
    }

    /// The planner's view of the present.
    pub fn start(&self, oracle: &mut Oracle, renaming: &Renaming) -> State {
        let mut state = State::new(&self.task);
        // The texts that the task does not name still differ from each other.
        let mut other_texts = IndexSet::<Arc<str>, FxBuildHasher>::default();
        for ((fluent, _), entry) in &self.fluents {
            let value = oracle.read(renaming.fluent(*fluent), &renaming.frame(&entry.args));
            let variable = match entry.subject {
                Subject::Atom(atom) => {
                    state.set(atom, value.is_true());
                    continue;
                }
                Subject::Variable(variable) => variable,
            };
            let number = match &value {
                Value::Entity(entity) => renaming.number_of(*entity),
                Value::Text(text) if self.number_of(&value) < 0.0 => {
                    -1.0 - other_texts.insert_full(text.original().clone()).0 as f64
                }
                _ => self.number_of(&value),
            };
            state.set_number(variable, number);
        }
        state
    }

    /// The aims, and the requirements of each cast that grounding examined.
    pub fn conditions_read(&self, program: &Program, problem: &Problem) -> Vec<Aim> {
        let requirements = self.searched.iter().map(|Move { event, roles }| {
            let event = &program.events[*event];
            let required = event.requirements.iter().map(|it| it.condition);
            let consents = event.consents.iter().filter_map(|it| it.condition);
            Aim { conditions: required.chain(consents).collect(), frame: roles.clone() }
        });
        problem.maintained.iter().chain([problem.aim]).cloned().chain(requirements).collect()
    }

    /// What can change who is there to be cast, or which moves are allowed.
    pub fn topics_read(&self, program: &Program, problem: &Problem) -> Vec<Topic> {
        let mut topics = IndexSet::<Topic, FxBuildHasher>::default();
        let mut events = IndexSet::<EventId, FxBuildHasher>::default();
        for Move { event, roles } in &self.searched {
            let unbound =
                program.events[*event].roles.iter().zip(roles).filter(|(_, value)| value.is_none());
            topics.extend(unbound.filter_map(|(role, _)| match Domain::of(role.ty)? {
                Domain::Entities(ty) => Some(Topic::Extent(ty)),
                Domain::Members(_) | Domain::Range => None,
            }));
            events.insert(*event);
        }
        for event in events.iter().map(|&event| &program.events[event]) {
            let rulings = event
                .rulings
                .iter()
                .flat_map(|&(norm, at)| &program.norms[norm].rulings[at].binder.filters);
            for condition in rulings.map(|filter| &filter.test).chain(&event.planning.delegable) {
                Reading::of_reality(program).for_each_topic(condition, |it| _ = topics.insert(it));
            }
        }
        topics.extend((!problem.left_out.is_empty()).then_some(Topic::Walls));
        topics.into_iter().collect()
    }
}
