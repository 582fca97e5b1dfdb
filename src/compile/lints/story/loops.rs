//! Causes that can set each other off for ever, with no time passing.
//!
//! A circle of causes is common, and most run out. So each circle is played out, and is reported
//! only if it comes back to where it has been (Brent, "An improved Monte Carlo factorization
//! algorithm", 1980). A fact that is not known yet is taken to be as the first rule to ask wants it.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::reflexes::{Args, Reflex, Reflexes, Step, Subject, Update};
use super::survey::{Doer, Survey};
use crate::compile::lints::MAX_FINDINGS;
use crate::compile::order::components;
use crate::ir::{RuleId, TableId, Topic};
use crate::source::{Code, Diagnostic, listed};

/// How long a circle is played for each test and change in it.
const STEPS_PER_PART: usize = 64;

/// The reflexes of one circle, under each subject that they test.
struct Circle<'a> {
    reflexes: &'a [Reflex<'a>],
    readers: FxHashMap<usize, Vec<usize>>,
    steps_left: usize,
}

#[derive(Clone, Default, PartialEq)]
struct Instant<'a> {
    due: VecDeque<usize>,
    is_due: FxHashSet<usize>,
    holding: FxHashSet<usize>,
    values: FxHashMap<usize, f64>,
    blurred: FxHashSet<TableId>,
    /// Two different premises might contradict each other, so only one is granted.
    premise: Option<&'a str>,
}

pub(super) fn check(survey: &Survey) -> Vec<Diagnostic> {
    let reflexes = Reflexes::of(survey);
    let count = reflexes.all.len();
    let mut edges = Vec::new();
    for (position, reflex) in reflexes.all.iter().enumerate() {
        edges.extend(tested_by(reflex).map(|subject| (count + subject, position)));
        edges.extend(changed_by(reflex).into_iter().map(|subject| (position, count + subject)));
    }
    let circles = components(count + reflexes.subjects.len(), &edges).into_iter();
    let loops = circles.filter(|set| set.len() > 1).filter_map(|mut members| {
        members.retain(|&member| member < count);
        Circle::new(&reflexes.all, &members).find_loop(&members)
    });
    let loops = loops.take(MAX_FINDINGS).filter(|it| !may_be_stopped(survey, &reflexes, it));
    loops.map(|members| warning(survey, &reflexes, &members)).collect()
}

fn tested_by<'r>(reflex: &'r Reflex) -> impl Iterator<Item = usize> + 'r {
    let moment = reflex.moment.as_ref().map(|(subject, _)| *subject);
    reflex.bounds.iter().map(|(fact, _)| *fact).chain(moment)
}

fn changed_by(reflex: &Reflex) -> Vec<usize> {
    let subjects = reflex.steps.iter().flat_map(|step| match step {
        Step::Set(updates) => updates.iter().map(|(fact, _)| *fact).collect(),
        Step::Moment(subject, _) => vec![*subject],
    });
    subjects.collect()
}

impl<'a> Circle<'a> {
    fn new(reflexes: &'a [Reflex<'a>], members: &[usize]) -> Circle<'a> {
        let mut circle = Circle { reflexes, readers: FxHashMap::default(), steps_left: 0 };
        for &member in members {
            let reflex = &reflexes[member];
            tested_by(reflex).for_each(|it| circle.readers.entry(it).or_default().push(member));
            circle.steps_left +=
                STEPS_PER_PART * (1 + reflex.bounds.len() + changed_by(reflex).len());
        }
        circle
    }

    /// The reflexes that go round, if starting from any member leads to that.
    fn find_loop(mut self, members: &[usize]) -> Option<BTreeSet<usize>> {
        members.iter().find_map(|&first| self.play(first))
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        let left = self.steps_left.checked_sub(steps);
        self.steps_left = left.unwrap_or(0);
        left.map(drop)
    }

    fn play(&mut self, first: usize) -> Option<BTreeSet<usize>> {
        let mut now = Instant::default();
        if self.holds(&mut now, first)? {
            now.holding.insert(first);
            now.schedule(first);
        }
        let (mut earlier, mut fired) = (Instant::default(), BTreeSet::new());
        for turn in 1_usize.. {
            let member = now.due.pop_front()?;
            now.is_due.remove(&member);
            fired.insert(member);
            self.fire(&mut now, member)?;
            if !now.due.is_empty() && now.due.front() == earlier.due.front() {
                self.spend(now.values.len() + now.due.len())?;
                if now == earlier {
                    break;
                }
            }
            if turn.is_power_of_two() {
                (earlier, fired) = (now.clone(), BTreeSet::new());
            }
        }
        Some(fired)
    }

    fn fire(&mut self, now: &mut Instant<'a>, member: usize) -> Option<()> {
        let reflex = &self.reflexes[member];
        self.spend(1 + reflex.blurs.len() + reflex.steps.len())?;
        now.blurred.extend(&reflex.blurs);
        reflex.steps.iter().try_for_each(|step| match step {
            Step::Set(updates) => self.set(now, updates),
            Step::Moment(subject, cast) => self.announce(now, *subject, cast),
        })
    }

    fn set(&mut self, now: &mut Instant<'a>, updates: &[(usize, Update)]) -> Option<()> {
        let mut woken = Vec::new();
        for &(fact, update) in updates {
            let value = match update {
                Update::To(value) => Some(value),
                Update::By(amount) => now.values.get(&fact).map(|value| value + amount),
            };
            if let Some((value, readers)) = value.zip(self.readers.get(&fact))
                && now.values.insert(fact, value) != Some(value)
            {
                woken.extend(readers);
            }
        }
        self.spend(updates.len() + woken.len())?;
        woken.retain(|&reader: &usize| self.reflexes[reader].moment.is_none());
        for reader in woken {
            if !self.holds(now, reader)? {
                now.holding.remove(&reader);
            } else if now.holding.insert(reader) {
                now.schedule(reader);
            }
        }
        Some(())
    }

    fn announce(&mut self, now: &mut Instant<'a>, subject: usize, cast: &Args) -> Option<()> {
        let readers = self.readers.get(&subject).cloned().unwrap_or_default();
        self.spend(readers.len())?;
        for reader in readers {
            let terms = self.reflexes[reader].moment.iter().flat_map(|(_, terms)| terms);
            let matches = terms.zip(cast).all(|(term, arg)| term.is_none() || term == arg);
            if matches && self.holds(now, reader)? {
                now.schedule(reader);
            }
        }
        Some(())
    }

    /// If the condition can hold, this settles the facts that it needs and that were not known.
    fn holds(&mut self, now: &mut Instant<'a>, member: usize) -> Option<bool> {
        let reflex = &self.reflexes[member];
        self.spend(reflex.bounds.len())?;
        let mut assumed = FxHashMap::default();
        let holds = reflex.premise.zip(now.premise).is_none_or(|(own, granted)| own == granted)
            && reflex.bounds.iter().all(|&(fact, bound)| {
                let known = now.values.get(&fact).copied();
                let value =
                    known.unwrap_or_else(|| *assumed.entry(fact).or_insert(bound.example()));
                bound.admits(value) && !now.blurred.contains(&bound.table)
            });
        if holds {
            now.values.extend(assumed);
            now.premise = now.premise.or(reflex.premise);
        }
        Some(holds)
    }
}

impl Instant<'_> {
    fn schedule(&mut self, member: usize) {
        if self.is_due.insert(member) {
            self.due.push_back(member);
        }
    }
}

/// Whether a rule outside the loop, which could not be played with it, both hears of it and changes
/// something that it tests.
fn may_be_stopped(survey: &Survey, reflexes: &Reflexes, members: &BTreeSet<usize>) -> bool {
    let members = || members.iter().map(|&member| &reflexes.all[member]);
    let own: FxHashSet<RuleId> = members().map(|reflex| reflex.rule).collect();
    let tested: FxHashSet<TableId> =
        members().flat_map(tested_by).filter_map(|it| reflexes.table_of(it)).collect();
    let changed = members().flat_map(changed_by).map(|subject| match reflexes.subjects[subject] {
        Subject::Fact(table, _) => Topic::Table(table),
        Subject::Moment(topic) => topic,
    });
    let blurred = members().flat_map(|reflex| &reflex.blurs).map(|table| Topic::Table(*table));
    let changed: FxHashSet<Topic> = changed.chain(blurred).collect();
    let meddlers = survey.writes.iter().filter_map(|write| match write.doer {
        Doer::Rule(rule) if !own.contains(&rule) && tested.contains(&write.table) => Some(rule),
        _ => None,
    });
    let hears = |rule: RuleId| {
        let mut topics = survey.program.rules[rule].reads.iter().map(|read| read.topic);
        topics.any(|topic| match topic {
            Topic::Event(event) => changed.contains(&Topic::Begins(event)),
            _ => changed.contains(&topic),
        })
    };
    meddlers.collect::<BTreeSet<RuleId>>().into_iter().any(hears)
}

fn warning(survey: &Survey, reflexes: &Reflexes, members: &BTreeSet<usize>) -> Diagnostic {
    const MOST_NAMED: usize = 5;
    let rules = members.iter().map(|&member| &survey.program.rules[reflexes.all[member].rule]);
    let rules: Vec<_> = rules.take(MOST_NAMED).collect();
    let mut names: Vec<String> = rules.iter().map(|rule| format!("`{}`", rule.name)).collect();
    names.extend(
        (members.len() > rules.len()).then(|| format!("{} more", members.len() - rules.len())),
    );
    let whom = if members.len() == 1 { "itself" } else { "each other" };
    let message =
        format!("{} can set {whom} off for ever, with no time passing", listed(&names, "and"));
    let warning = Diagnostic::warning(Code::INSTANT_LOOP, rules[0].span, message)
        .with_note("a run that gets into this loop stops with an error")
        .with_help("put a `wait` before a change, or add a condition that ends the loop");
    rules[1..]
        .iter()
        .fold(warning, |warning, rule| warning.with_related(rule.span, "also in the loop"))
}
