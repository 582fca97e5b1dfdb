//! Plans the search for the bindings under which a formula may hold.
//!
//! A join uses only the literals that the formula cannot do without, so it may find bindings too
//! many but never one too few. Instantiating the formula weeds those out.

use super::allowance::{Allowance, LITERAL_BYTES};
use super::database::Database;
use crate::pddl::lifted::{Atom, Formula, Lifted, Object, Term, Variable};
use crate::source::Diagnostic;

/// Planning is cubic in the literals, so a join makes do with this many of each kind.
const MAX_LITERALS: usize = 48;

/// The literals that a binding must satisfy.
#[derive(Default)]
pub(super) struct Body<'a> {
    pub atoms: Vec<&'a Atom>,
    filters: Vec<Step<'a>>,
}

impl<'a> Body<'a> {
    /// Adds what must be so for `formula` to have the value `truth`. Returns the steps it took.
    pub fn require(&mut self, formula: &'a Formula, truth: bool, database: &Database) -> usize {
        match (formula, truth) {
            (Formula::And(parts), true) | (Formula::Or(parts), false) => {
                return parts.iter().map(|part| self.require(part, truth, database)).sum();
            }
            (Formula::Atom(atom, sign), _) if *sign == truth => {
                self.atoms.extend((self.atoms.len() < MAX_LITERALS).then_some(atom));
            }
            _ if self.filters.len() == MAX_LITERALS => {}
            (Formula::Atom(atom, _), _) if !database.relation(atom.predicate).can_shrink => {
                self.filters.push(Step::MayBeFalse(atom));
            }
            (Formula::Equal(left, right, sign), _) => {
                self.filters.push(Step::Equal([*left, *right], *sign == truth));
            }
            _ => {}
        }
        1
    }
}

pub(super) struct Join<'a> {
    /// How the row that sets the join off binds variables; empty if none does.
    pub trigger: Vec<Cell>,
    pub steps: Vec<Step<'a>>,
}

/// What one argument of a row does.
#[derive(Clone, Copy)]
pub(super) enum Cell {
    Bind(Variable),
    Match(Term),
}

/// A step that is `older` takes only rows found before the trigger, so that a binding that could
/// be set off through two of its atoms is found once.
#[derive(Clone)]
pub(super) enum Step<'a> {
    Scan { index: usize, key: Vec<Term>, cells: Vec<Cell>, older: bool },
    Enumerate(Variable),
    MayBeTrue { atom: &'a Atom, older: bool },
    MayBeFalse(&'a Atom),
    Equal([Term; 2], bool),
}

impl<'a> Join<'a> {
    /// A join that binds `variables`, perhaps starting from a row for the atom at `trigger`.
    pub fn plan(
        body: &Body<'a>,
        variables: &[Variable],
        trigger: Option<usize>,
        lifted: &Lifted,
        database: &mut Database,
        allowance: &mut Allowance,
    ) -> Result<Join<'a>, Diagnostic> {
        let mut free = Free(variables.to_vec());
        let mut atoms: Vec<(usize, &Atom)> = body.atoms.iter().copied().enumerate().collect();
        let mut filters = body.filters.clone();
        let mut join = Join { trigger: Vec::new(), steps: Vec::new() };
        if let Some(position) = trigger {
            join.trigger = free.bind(atoms.remove(position).1);
        }
        loop {
            allowance.work(1 + atoms.len() + filters.len())?;
            join.steps.extend(filters.extract_if(.., |filter| free.can_check(filter)));
            let rank = |&index: &usize| free.rank(atoms[index].1, &lifted.sorts, database);
            if let Some(best) = (0..atoms.len()).min_by_key(rank) {
                let (position, atom) = atoms.remove(best);
                let older = trigger.is_some_and(|trigger| position < trigger);
                join.steps.push(free.step_for(atom, older, database, allowance)?);
            } else if free.0.is_empty() {
                allowance.keep(join.steps.len() * 2 * size_of::<Step>())?;
                return Ok(join);
            } else {
                join.steps.push(Step::Enumerate(free.0.remove(0)));
            }
        }
    }
}

/// The variables that no step has bound yet.
struct Free(Vec<Variable>);

impl Free {
    fn has(&self, term: &Term) -> bool {
        matches!(term, Term::Variable(variable) if self.0.contains(variable))
    }

    fn can_check(&self, filter: &Step) -> bool {
        let terms: &[Term] = match filter {
            Step::MayBeFalse(atom) => &atom.terms,
            Step::Equal(terms, _) => terms,
            _ => &[],
        };
        !terms.iter().any(|term| self.has(term))
    }

    /// Checks come first, then atoms tied to what is bound, then those with the fewest rows.
    fn rank(&self, atom: &Atom, sorts: &[Vec<Object>], database: &Database) -> (bool, bool, usize) {
        let mut free_count = 0;
        let mut combinations = 1_usize;
        for term in atom.terms.iter().filter(|term| self.has(term)) {
            if let Term::Variable(variable) = term {
                free_count += 1;
                combinations = combinations.saturating_mul(sorts[variable.sort as usize].len());
            }
        }
        let relation = database.relation(atom.predicate);
        if !relation.can_grow && free_count > 0 {
            // Each bound argument is taken to narrow the rows by the same factor.
            let share = free_count as f64 / atom.terms.len() as f64;
            combinations = combinations.min(libm::pow(relation.rows.len() as f64, share) as usize);
        }
        (free_count > 0, free_count == atom.terms.len(), combinations)
    }

    fn step_for<'a>(
        &mut self,
        atom: &'a Atom,
        older: bool,
        database: &mut Database,
        allowance: &mut Allowance,
    ) -> Result<Step<'a>, Diagnostic> {
        let known = atom.terms.iter().enumerate().filter(|(_, term)| !self.has(term));
        let positions = known.clone().fold(0, |mask, (position, _)| mask | 1 << position);
        let key: Vec<Term> = known.map(|(_, &term)| term).collect();
        if key.len() == atom.terms.len() {
            return Ok(Step::MayBeTrue { atom, older });
        }
        let index_count = database.relation(atom.predicate).indexes.len();
        let index = database.index(atom.predicate, positions);
        let relation = database.relation(atom.predicate);
        allowance.work(index_count)?;
        if relation.indexes.len() > index_count {
            allowance.keep(relation.rows.len() * LITERAL_BYTES)?;
        }
        Ok(Step::Scan { index, key, cells: self.bind(atom), older })
    }

    fn bind(&mut self, atom: &Atom) -> Vec<Cell> {
        let cell_for = |&term: &Term| match term {
            Term::Variable(variable) if self.0.contains(&variable) => {
                self.0.retain(|other| *other != variable);
                Cell::Bind(variable)
            }
            _ => Cell::Match(term),
        };
        atom.terms.iter().map(cell_for).collect()
    }
}
