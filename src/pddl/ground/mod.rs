//! Instantiates the actions that can be reached when deletes are ignored.
//!
//! The actions become a Datalog program, whose model has an atom for each such instance. See
//! Helmert, "Concise Finite-Domain Representations for PDDL Planning Tasks" (AIJ 2009).

mod allowance;
mod database;
mod instantiate;
mod join;
mod matches;
mod reach;

use super::lifted::{Lifted, Tuple};
use crate::plan::{Condition, OperatorId, State, Task};
use crate::source::Diagnostic;
use allowance::Allowance;
use database::Database;

pub(crate) struct GroundTask {
    pub task: Task,
    pub start: State,
    /// Whether actions have costs of their own, and do not all count as one.
    pub has_costs: bool,
    /// About how much memory the task and a planner for it take.
    pub bytes: usize,
    atoms: Vec<Tuple>,
    operators: Vec<Tuple>,
    /// The names of the predicates, and then of the actions.
    heads: Vec<String>,
    objects: Vec<String>,
}

pub(super) fn ground(
    lifted: Lifted,
    memory: usize,
    warnings: &mut Vec<Diagnostic>,
) -> Result<GroundTask, Diagnostic> {
    let mut allowance = Allowance::new(memory, lifted.goal_span);
    let mut database = Database::new(&lifted);
    reach::saturate(&lifted, &mut database, &mut allowance)?;
    let instances = instantiate::instantiate(&lifted, &mut database, &mut allowance, warnings)?;
    let action_names = lifted.schemas.into_iter().map(|schema| schema.name);
    Ok(GroundTask {
        task: instances.task,
        start: instances.start,
        has_costs: lifted.has_costs,
        bytes: allowance.bytes(),
        atoms: instances.atoms,
        operators: instances.operators,
        heads: lifted.predicates.into_iter().chain(action_names).collect(),
        objects: lifted.objects,
    })
}

impl GroundTask {
    /// A step as a plan file has it: `(move a b)`.
    pub fn step_text(&self, operator: OperatorId) -> String {
        self.text(&self.operators[operator.0 as usize])
    }

    /// An atom or its negation in PDDL; `None` for any other condition.
    pub fn literal_text(&self, literal: &Condition) -> Option<String> {
        match literal {
            Condition::Atom(atom) => Some(self.text(&self.atoms[atom.0 as usize])),
            Condition::Not(inner) => Some(format!("(not {})", self.literal_text(inner)?)),
            _ => None,
        }
    }

    fn text(&self, tuple: &[u32]) -> String {
        let mut words = vec![self.heads[tuple[0] as usize].as_str()];
        words.extend(tuple[1..].iter().map(|&object| self.objects[object as usize].as_str()));
        format!("({})", words.join(" "))
    }
}
