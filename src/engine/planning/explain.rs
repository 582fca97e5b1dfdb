//! Says why there is no plan.

mod near_miss;
mod needs;
mod unused;

use super::grounder::Grounder;
use super::grounding::{Fluent, Grounding};
use super::{Aim, Problem, Solver};
use crate::engine::model::moves::Move;
use crate::engine::model::plan_limit::Limit;
use crate::ir::{ConditionId, Type, conjunction, write_number};
use crate::plan::{Binary, Condition, Expression, NoPlan, Obstacle, Relation, RootCause, Subject};
use crate::source::listed;
use crate::world::{EntityId, Eval, Frame, Outcome, Show, Value};
use needs::Need;

impl Solver<'_> {
    pub(super) fn explain_impasse(
        &self,
        problem: &Problem,
        grounding: &Grounding,
        failure: &NoPlan,
    ) -> Outcome<String> {
        let maintained = |invariant: usize| self.aim_words(&problem.maintained[invariant]);
        Ok(match (failure, grounding.hopeless) {
            (_, Some(position)) => {
                let aim = Aim {
                    conditions: vec![problem.aim.conditions[position]],
                    frame: problem.aim.frame.clone(),
                };
                let needs = self.needs_of(problem, aim.conditions[0], &aim.frame);
                format!(
                    "nothing can bring about `{}`{}{}",
                    self.aim_words(&aim),
                    self.misbelief(problem, &aim),
                    after_colon(&self.unused_events(problem, &needs))
                )
            }
            _ if grounding.is_cut_short => Limit::Moves.words().to_owned(),
            (NoPlan::OutOfStates | NoPlan::OutOfMemory, _) => Limit::States.words().to_owned(),
            (NoPlan::Exhausted { invariant: Some(_) }, _) => {
                // The search knows only that some step broke an invariant, and not that every plan breaks the same one.
                let all = (0..problem.maintained.len()).map(|it| format!("`{}`", maintained(it)));
                format!("every way to it breaks {}", listed(&all.collect::<Vec<_>>(), "or"))
            }
            (NoPlan::Exhausted { .. }, _) => {
                let unused = self.unused_events(problem, &needs::of_amounts(grounding));
                format!(
                    "some events help, but no order of them meets it all{}",
                    after_colon(&unused)
                )
            }
            (NoPlan::Unreachable(RootCause { condition, needed_by, blocked }), _) => {
                let step =
                    |operator: &crate::plan::OperatorId| &grounding.moves[operator.0 as usize];
                let needed = needed_by.as_ref().map_or(String::new(), |it| {
                    format!(", which {} needs", self.move_words(step(it)))
                });
                let why = match blocked {
                    Some((it, Obstacle::Invariant(invariant))) => vec![format!(
                        "{} would break `{}`",
                        self.move_words(step(it)),
                        maintained(*invariant)
                    )],
                    Some((it, Obstacle::Disabled)) => {
                        vec![match self.ban_on(step(it), problem.priority)? {
                            Some(norm) => format!(
                                "the norm `{}` forbids {}",
                                self.program.norms[norm].name,
                                self.move_words(step(it))
                            ),
                            None => {
                                format!("{} has failed, and is left out", self.move_words(step(it)))
                            }
                        }]
                    }
                    None => self.near_misses(problem, needs::of_literal(grounding, condition)),
                };
                let why = after_colon(&why);
                format!(
                    "nothing can bring about `{}`{needed}{why}",
                    self.condition_words(grounding, condition)
                )
            }
        })
    }

    fn aim_words(&self, aim: &Aim) -> String {
        aim.words(self.show())
    }

    fn move_words(&self, step: &Move) -> String {
        self.show().call(step.event, &step.roles)
    }

    /// The move that came nearest to meeting one of the needs, and the events that no plan can use for them.
    fn near_misses(&self, problem: &Problem, mut needs: Vec<Need>) -> Vec<String> {
        let miss = needs.iter().find_map(|need| near_miss::nearest(self, problem, need));
        let miss = miss.map(|(step, requirement)| {
            let (event, words) = (&self.program.events[step.event], self.move_words(&step));
            let Some(position) = requirement else {
                return format!("no cast qualifies for {words}");
            };
            let Some(requirement) = event.requirements.get(position) else {
                let is_delegation = position == event.requirements.len();
                let obstacle =
                    if is_delegation { "cannot be delegated" } else { "would be refused" };
                return format!("{words} {obstacle}");
            };
            needs.splice(0..0, self.needs_of(problem, requirement.condition, &step.roles));
            let aim = Aim { conditions: vec![requirement.condition], frame: step.roles };
            format!("{words} needs `{}`{}", self.aim_words(&aim), self.misbelief(problem, &aim))
        });
        miss.into_iter().chain(self.unused_events(problem, &needs)).collect()
    }

    fn needs_of(&self, problem: &Problem, condition: ConditionId, frame: &Frame) -> Vec<Need> {
        let mut grounder = Grounder::new(self, problem);
        grounder.frame = frame.clone();
        needs::of_condition(&mut grounder, &self.program.conditions[condition].expr)
    }

    /// A clause to add if the aim is really true already, though the agent does not believe it.
    fn misbelief(&self, problem: &Problem, aim: &Aim) -> String {
        match problem.agent.filter(|_| aim.is_true(self.show(), None)) {
            Some(agent) => {
                format!(", which is true, but not in the beliefs of {}", self.show().entity(agent))
            }
            None => String::new(),
        }
    }

    fn condition_words(&self, grounding: &Grounding, condition: &Condition) -> String {
        let joined = |parts: &[Condition], word| {
            parts
                .iter()
                .map(|part| self.condition_words(grounding, part))
                .collect::<Vec<_>>()
                .join(word)
        };
        match condition {
            Condition::Atom(atom) => self.subject_words(grounding, Subject::Atom(*atom)).0,
            Condition::Not(inner) => match &**inner {
                Condition::Compare(it) if it.left == it.right => {
                    format!("{} == none", self.number_words(grounding, &it.left, Type::NUMBER).0)
                }
                Condition::Atom(_) => format!("not {}", self.condition_words(grounding, inner)),
                _ => format!("not ({})", self.condition_words(grounding, inner)),
            },
            Condition::And(parts) => joined(parts, " and "),
            Condition::Or(parts) => format!("({})", joined(parts, " or ")),
            Condition::Compare(it) => {
                let sign = match it.relation {
                    Relation::Less => "<",
                    Relation::AtMost => "<=",
                    Relation::Equal => "==",
                    Relation::AtLeast => ">=",
                    Relation::Greater => ">",
                };
                let (left, ty) = self.number_words(
                    grounding,
                    &it.left,
                    self.number_words(grounding, &it.right, Type::NUMBER).1,
                );
                if it.left == it.right {
                    format!("{left} != none")
                } else {
                    format!("{left} {sign} {}", self.number_words(grounding, &it.right, ty).0)
                }
            }
        }
    }

    /// The words for a number, and its type if that can be told. A constant is written in the type `ty`.
    fn number_words(&self, grounding: &Grounding, number: &Expression, ty: Type) -> (String, Type) {
        let words = match (number, ty) {
            (Expression::Variable(variable), _) => {
                let subject = Subject::Variable(*variable);
                let (words, ty) = self.subject_words(grounding, subject);
                // `believes` would take in the rest of a comparison.
                let is_belief =
                    matches!(grounding.entry_of(subject), Some((Fluent::Fact(_, Some(_)), _)));
                return (if is_belief { format!("({words})") } else { words }, ty);
            }
            (Expression::Constant(real), _) if real.is_nan() => "none".to_owned(),
            (Expression::Constant(real), Type::Entity(_)) => {
                self.show().entity(EntityId(*real as u32))
            }
            (Expression::Constant(real), Type::Enum(_) | Type::Duration) => {
                self.show().value(&Value::Int(*real as i64), ty)
            }
            (Expression::Constant(real), Type::Text) => grounding
                .texts
                .get_index(*real as usize)
                .map_or(String::new(), |it| crate::ir::write_text(it)),
            (Expression::Constant(real), Type::Quantity(_)) => {
                self.show().brief(&Value::Number(*real), ty)
            }
            (Expression::Constant(real), _) => write_number(*real),
            (Expression::Binary(operation @ (Binary::Add | Binary::Subtract), sides), _) => {
                let [left, mut right] =
                    sides.each_ref().map(|side| self.number_words(grounding, side, ty).0);
                if matches!(sides[1], Expression::Binary(Binary::Add | Binary::Subtract, _)) {
                    right = format!("({right})");
                }
                format!("{left} {} {right}", if *operation == Binary::Add { "+" } else { "-" })
            }
            _ => {
                let mut first = None;
                number.visit_reads(&mut |subject| first = first.or(Some(subject)));
                format!(
                    "(a value that depends on {})",
                    first.map_or(String::new(), |subject| self.subject_words(grounding, subject).0)
                )
            }
        };
        (words, ty)
    }

    fn subject_words(&self, grounding: &Grounding, subject: Subject) -> (String, Type) {
        let (show, Some((fluent, entry))) = (self.show(), grounding.entry_of(subject)) else {
            return (String::new(), Type::Unknown);
        };
        match fluent {
            Fluent::Fact(table, believer) => {
                let believer =
                    believer.map_or(String::new(), |agent| show.entity(agent) + " believes ");
                (believer + &show.fact_of(table, &entry.args), self.program.tables[table].value)
            }
            Fluent::In => (
                entry
                    .args
                    .iter()
                    .map(|arg| show.value(arg, Type::ENTITY))
                    .collect::<Vec<_>>()
                    .join(" in "),
                Type::Bool,
            ),
            Fluent::Done(event) => (format!("done({})", show.call(event, &entry.args)), Type::Bool),
            Fluent::Times(event) => {
                (format!("times({})", show.call(event, &entry.args)), Type::Int)
            }
        }
    }
}

fn after_colon(clauses: &[String]) -> String {
    if clauses.is_empty() { String::new() } else { format!(": {}", clauses.join("; ")) }
}

impl Aim {
    pub fn words(&self, show: Show) -> String {
        let mut frame = self.frame.clone();
        let eval = Eval::new(show.program, show.world, &mut frame);
        conjunction(self.conditions.iter().map(|&id| eval.write(&show.program.conditions[id].expr)))
    }

    /// A clause to add to the statement that the aim is met, if it is met only in the agent's beliefs.
    pub fn reservation(&self, show: Show, agent: Option<EntityId>) -> String {
        match agent.filter(|_| self.is_true(show, agent) && !self.is_true(show, None)) {
            Some(agent) => format!(", but only in the beliefs of {}", show.entity(agent)),
            None => String::new(),
        }
    }

    fn is_true(&self, show: Show, believer: Option<EntityId>) -> bool {
        let mut frame = self.frame.clone();
        let mut eval = Eval::new(show.program, show.world, &mut frame).believed_by(believer);
        self.conditions
            .iter()
            .all(|&id| eval.test(&show.program.conditions[id].expr).unwrap_or(false))
    }
}
