//! Random lifted domains, on which `evt plan` must agree with breadth-first search.
//!
//! The judge here interprets formulas directly, and shares nothing with the grounder.

use std::collections::{BTreeSet, HashSet, VecDeque};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::Run;

const OBJECTS: usize = 3;
const ARITIES: [usize; 5] = [0, 1, 1, 2, 2];

/// No effect changes the last predicate.
const CHANGING: usize = ARITIES.len() - 1;

/// `part` is a subtype of `whole`. Each has the objects below its bound.
const TYPES: [(&str, usize); 2] = [("part", 2), ("whole", OBJECTS)];

const MAX_STATES: usize = 300;

type State = BTreeSet<(usize, Vec<usize>)>;

#[test]
fn plans_agree_with_breadth_first_search() {
    let (mut long, mut unsolvable) = (0, 0);
    for seed in 0..200 {
        let mut dice = Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
        let actions: Vec<Action> = (0..4).map(|_| dice.action()).collect();
        let start: State = (0..8).map(|_| dice.atom(0, ARITIES.len()).ground(&[])).collect();
        let Some(states) = breadth_first(&actions, &start) else { continue };
        let farthest = states[states.len() - 1].1.symmetric_difference(&start);
        let changed = farthest.map(|fact| literal(fact, !start.contains(fact))).collect();
        let goal = if seed % 3 == 0 { dice.formula(0, 2) } else { Formula::And(changed) };
        let shortest = states.iter().find(|(_, state)| goal.holds(state, &[])).map(|it| it.0);
        long += usize::from(shortest >= Some(3));
        unsolvable += usize::from(shortest.is_none());
        let (domain, problem) = (domain_text(&actions), problem_text(&start, &goal));
        for options in [&["--optimal"][..], &[]] {
            let run = Run::on(&domain, &problem, options);
            let context = format!("seed {seed}\n{domain}\n{problem}\n{}", run.stderr);
            if shortest.is_none() {
                assert!(run.status == 1 && run.stderr.starts_with("no plan"), "{context}");
                continue;
            }
            assert_eq!(run.status, 0, "{context}");
            let end = run.steps().iter().try_fold(start.clone(), |state, step| {
                let digits = step.chars().filter_map(|it| it.to_digit(10));
                let numbers: Vec<usize> = digits.map(|digit| digit as usize).collect();
                actions[numbers[0]].apply(&state, &numbers[1..])
            });
            assert!(end.is_some_and(|end| goal.holds(&end, &[])), "{context}");
            assert!(options.is_empty() || Some(run.steps().len()) == shortest, "{context}");
        }
    }
    assert!(long >= 30 && unsolvable >= 5, "{long} long, {unsolvable} unsolvable");
}

/// Every state with its distance, nearest first; `None` if there are too many.
fn breadth_first(actions: &[Action], start: &State) -> Option<Vec<(usize, State)>> {
    let mut seen = HashSet::from([start.clone()]);
    let mut queue = VecDeque::from([(0, start.clone())]);
    let mut states = Vec::new();
    while let Some((distance, state)) = queue.pop_front() {
        for action in actions {
            let pairs = (0..OBJECTS * OBJECTS).map(|pair| [pair / OBJECTS, pair % OBJECTS]);
            let successors = pairs.filter_map(|pair| action.apply(&state, &pair));
            let fresh = successors.filter(|next| seen.insert(next.clone()));
            queue.extend(fresh.map(|next| (distance + 1, next)));
        }
        states.push((distance, state));
        if seen.len() > MAX_STATES {
            return None;
        }
    }
    Some(states)
}

#[derive(Clone, Copy)]
enum Term {
    Object(usize),
    /// Counted from the outermost in scope.
    Variable(usize),
}

struct Atom(usize, Vec<Term>);

enum Formula {
    Atom(Atom),
    Equal(Term, Term),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Imply(Box<[Formula; 2]>),
    Exists(usize, Box<Formula>),
}

struct Action {
    types: [usize; 2],
    precondition: Formula,
    effects: Vec<Effect>,
}

struct Effect {
    /// The type of a `forall` around it, and the condition of a `when` inside that.
    guard: Option<(usize, Formula)>,
    atom: Atom,
    is_added: bool,
}

fn literal((predicate, objects): &(usize, Vec<usize>), truth: bool) -> Formula {
    let atom = Formula::Atom(Atom(*predicate, objects.iter().copied().map(Term::Object).collect()));
    if truth { atom } else { Formula::Not(Box::new(atom)) }
}

fn extensions(binding: &[usize], of_type: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..TYPES[of_type].1).map(move |object| [binding, &[object]].concat())
}

impl Term {
    fn value(self, binding: &[usize]) -> usize {
        match self {
            Term::Object(object) => object,
            Term::Variable(index) => binding[index],
        }
    }

    fn text(self) -> String {
        match self {
            Term::Object(object) => format!(" o{object}"),
            Term::Variable(index) => format!(" ?v{index}"),
        }
    }
}

impl Atom {
    fn ground(&self, binding: &[usize]) -> (usize, Vec<usize>) {
        (self.0, self.1.iter().map(|term| term.value(binding)).collect())
    }

    fn text(&self) -> String {
        format!("(p{}{})", self.0, self.1.iter().map(|term| term.text()).collect::<String>())
    }
}

impl Formula {
    fn holds(&self, state: &State, binding: &[usize]) -> bool {
        match self {
            Formula::Atom(atom) => state.contains(&atom.ground(binding)),
            Formula::Equal(left, right) => left.value(binding) == right.value(binding),
            Formula::Not(inner) => !inner.holds(state, binding),
            Formula::And(parts) => parts.iter().all(|part| part.holds(state, binding)),
            Formula::Imply(it) => !it[0].holds(state, binding) || it[1].holds(state, binding),
            Formula::Exists(of_type, body) => {
                extensions(binding, *of_type).any(|inner| body.holds(state, &inner))
            }
        }
    }

    fn text(&self, scope: usize) -> String {
        let joined = |parts: &[Formula]| parts.iter().map(|it| it.text(scope)).collect::<String>();
        match self {
            Formula::Atom(atom) => atom.text(),
            Formula::Equal(left, right) => format!("(={}{})", left.text(), right.text()),
            Formula::Not(inner) => format!("(not {})", inner.text(scope)),
            Formula::And(parts) => format!("(and {})", joined(parts)),
            Formula::Imply(parts) => format!("(imply {})", joined(&parts[..])),
            Formula::Exists(of_type, body) => {
                format!("(exists (?v{scope} - {}) {})", TYPES[*of_type].0, body.text(scope + 1))
            }
        }
    }
}

impl Action {
    fn apply(&self, state: &State, arguments: &[usize]) -> Option<State> {
        let is_typed = arguments.iter().zip(self.types).all(|(&object, it)| object < TYPES[it].1);
        if !is_typed || !self.precondition.holds(state, arguments) {
            return None;
        }
        let (mut added, mut deleted) = (State::new(), State::new());
        for effect in &self.effects {
            let changed = if effect.is_added { &mut added } else { &mut deleted };
            let Some((of_type, condition)) = &effect.guard else {
                changed.insert(effect.atom.ground(arguments));
                continue;
            };
            let bindings = extensions(arguments, *of_type).filter(|it| condition.holds(state, it));
            changed.extend(bindings.map(|binding| effect.atom.ground(&binding)));
        }
        Some(&(state - &deleted) | &added)
    }
}

impl Effect {
    fn text(&self) -> String {
        let atom = self.atom.text();
        let literal = if self.is_added { atom } else { format!("(not {atom})") };
        let Some((of_type, condition)) = &self.guard else { return literal };
        format!("(forall (?v2 - {}) (when {} {literal}))", TYPES[*of_type].0, condition.text(3))
    }
}

fn domain_text(actions: &[Action]) -> String {
    let mut text = "(define (domain d) (:types part - whole) (:constants o0 o1 - part o2 - whole)
        (:predicates (p0) (p1 ?a) (p2 ?a) (p3 ?a ?b) (p4 ?a ?b))"
        .to_owned();
    for (index, action) in actions.iter().enumerate() {
        let [first, second] = action.types.map(|it| TYPES[it].0);
        let precondition = action.precondition.text(2);
        let effects: String = action.effects.iter().map(Effect::text).collect();
        text += &format!(
            "\n(:action a{index} :parameters (?v0 - {first} ?v1 - {second})
              :precondition {precondition} :effect (and {effects}))"
        );
    }
    text + ")"
}

fn problem_text(start: &State, goal: &Formula) -> String {
    let facts: String = start.iter().map(|fact| literal(fact, true).text(0)).collect();
    format!("(define (problem p) (:domain d) (:init {facts}) (:goal {}))", goal.text(0))
}

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn action(&mut self) -> Action {
        let precondition = Formula::And((0..2).map(|_| self.formula(2, 2)).collect());
        let effects = (0..2).map(|_| self.effect()).collect();
        Action { types: [self.below(2), self.below(2)], precondition, effects }
    }

    fn effect(&mut self) -> Effect {
        let guard = (self.below(3) == 0).then(|| (self.below(2), self.formula(3, 1)));
        let atom = self.atom(2 + usize::from(guard.is_some()), CHANGING);
        Effect { guard, atom, is_added: self.below(5) < 3 }
    }

    fn formula(&mut self, scope: usize, depth: usize) -> Formula {
        let inner = |dice: &mut Dice| dice.formula(scope, depth - 1);
        match self.below(if depth == 0 { 6 } else { 13 }) {
            0..5 => Formula::Atom(self.atom(scope, ARITIES.len())),
            5 => Formula::Equal(self.term(scope), self.term(scope)),
            6..9 => Formula::Not(Box::new(inner(self))),
            9 => Formula::And(vec![inner(self), inner(self)]),
            10 => Formula::Imply(Box::new([inner(self), inner(self)])),
            _ => Formula::Exists(self.below(2), Box::new(self.formula(scope + 1, depth - 1))),
        }
    }

    fn atom(&mut self, scope: usize, predicates: usize) -> Atom {
        let predicate = self.below(predicates);
        Atom(predicate, (0..ARITIES[predicate]).map(|_| self.term(scope)).collect())
    }

    fn term(&mut self, scope: usize) -> Term {
        match scope == 0 || self.below(6) == 0 {
            true => Term::Object(self.below(OBJECTS)),
            false => Term::Variable(self.below(scope)),
        }
    }
}
