//! Pairs the steps of a script with those of its edited copy.
//!
//! A diff pairs the steps that are written alike and have kept their order. Of the rest, two of one kind are paired if
//! they are written alike wherever they are, or stand between the same neighbours, or differ only in words and numbers.

use std::mem::{Discriminant, discriminant};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Steps;
use crate::ir::{Command, Op, Pc};

/// How many of the next unpaired steps of a kind a changed step is compared with.
const MOST_CANDIDATES: usize = 64;

/// What a step does, apart from its words, numbers and other values.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Kind {
    op: Discriminant<Op>,
    command: Option<Discriminant<Command>>,
    /// The event, action, tables or variable that it is about.
    name: String,
}

struct Side<'a> {
    steps: Steps<'a>,
    kinds: Vec<Kind>,
    texts: Vec<String>,
    is_paired: Vec<bool>,
}

struct Pairing<'a> {
    old: Side<'a>,
    new: Side<'a>,
    pairs: Vec<Option<Pc>>,
}

/// For each old step, the new one that it has become.
pub(super) fn pair(old: Steps, new: Steps) -> Vec<Option<Pc>> {
    let pairs = vec![None; old.all.len()];
    let mut pairing = Pairing { old: Side::of(old), new: Side::of(new), pairs };
    let gaps = pairing.pair_unmoved();
    pairing.pair_moved(|text| text.to_owned());
    gaps.into_iter().for_each(|(old, new)| pairing.pair_changed(old, new));
    pairing.pair_moved(without_literals);
    pairing.pairs
}

impl<'a> Side<'a> {
    fn of(steps: Steps<'a>) -> Side<'a> {
        let all = 0..steps.all.len();
        Side {
            steps,
            kinds: all.clone().map(|pc| kind_of(steps, pc)).collect(),
            texts: all.map(|pc| steps.text(pc)).collect(),
            is_paired: vec![false; steps.all.len()],
        }
    }

    /// The steps that an author has written, and that have no partner yet.
    fn unpaired(&self, range: Range<Pc>) -> impl Iterator<Item = Pc> {
        range.filter(|&pc| {
            !self.is_paired[pc] && !matches!(self.steps.all[pc].op, Op::Jump(_) | Op::End)
        })
    }
}

impl Pairing<'_> {
    fn join(&mut self, old: Pc, new: Pc) {
        (self.old.is_paired[old], self.new.is_paired[new]) = (true, true);
        self.pairs[old] = Some(new);
    }

    /// Gives the stretches in which old steps have given way to new ones.
    fn pair_unmoved(&mut self) -> Vec<(Range<Pc>, Range<Pc>)> {
        let mut numbers = FxHashMap::default();
        let [old, new] = [&self.old, &self.new].map(|side| {
            let number = |step| {
                let next = numbers.len();
                *numbers.entry(step).or_insert(next)
            };
            side.kinds.iter().zip(&side.texts).map(number).collect::<Vec<usize>>()
        });
        let mut gaps = Vec::new();
        for stretch in capture_diff_slices(Algorithm::Patience, &old, &new) {
            match stretch.as_tag_tuple() {
                (DiffTag::Equal, old, new) => {
                    old.zip(new).for_each(|(old, new)| self.join(old, new))
                }
                (DiffTag::Replace, old, new) => gaps.push((old, new)),
                (DiffTag::Delete | DiffTag::Insert, ..) => {}
            }
        }
        gaps
    }

    /// Pairs steps that look the same, in their order, wherever they are.
    fn pair_moved(&mut self, look: fn(&str) -> String) {
        let mut waiting = FxHashMap::<_, Vec<Pc>>::default();
        let unpaired: Vec<Pc> = self.new.unpaired(0..self.new.texts.len()).collect();
        for pc in unpaired.into_iter().rev() {
            let key = (self.new.kinds[pc].clone(), look(&self.new.texts[pc]));
            waiting.entry(key).or_default().push(pc);
        }
        for pc in self.old.unpaired(0..self.old.texts.len()).collect::<Vec<_>>() {
            let key = (self.old.kinds[pc].clone(), look(&self.old.texts[pc]));
            if let Some(new) = waiting.get_mut(&key).and_then(Vec::pop) {
                self.join(pc, new);
            }
        }
    }

    /// Pairs the steps of one kind within a stretch, the most alike first.
    fn pair_changed(&mut self, old: Range<Pc>, new: Range<Pc>) {
        let mut by_kind = FxHashMap::<&Kind, [Vec<Pc>; 2]>::default();
        for (side, (steps, range)) in [(&self.old, old), (&self.new, new)].into_iter().enumerate() {
            for pc in steps.unpaired(range) {
                by_kind.entry(&steps.kinds[pc]).or_default()[side].push(pc);
            }
        }
        let mut candidates = Vec::new();
        for [old, new] in by_kind.into_values() {
            for (rank, &from) in old.iter().enumerate() {
                let first = rank.saturating_sub(MOST_CANDIDATES / 2);
                for (other, &to) in new.iter().enumerate().skip(first).take(MOST_CANDIDATES) {
                    let unlikeness = unlikeness(&self.old.texts[from], &self.new.texts[to]);
                    candidates.push((unlikeness, rank.abs_diff(other), from, to));
                }
            }
        }
        candidates.sort_unstable();
        for (.., old, new) in candidates {
            if !self.old.is_paired[old] && !self.new.is_paired[new] {
                self.join(old, new);
            }
        }
    }
}

/// From 0 for the same text to 1,000, by the pairs of letters that two texts share.
fn unlikeness(old: &str, new: &str) -> u32 {
    1_000 - (strsim::sorensen_dice(old, new) * 1_000.0) as u32
}

/// A step's text without its digits, and without what is in quotes.
fn without_literals(text: &str) -> String {
    let outside = text.split('"').step_by(2).flat_map(str::chars);
    outside.filter(|letter| !letter.is_ascii_digit()).collect()
}

fn kind_of(steps: Steps, pc: Pc) -> Kind {
    let (program, op) = (steps.program, &steps.all[pc].op);
    let command = if let Op::Command(command) = op { Some(command) } else { None };
    let name = if let Some(call) = op.call() {
        program.events[call.event].name.clone()
    } else if let Op::Act(act) = op {
        program.actions[act.action].name.clone()
    } else if let Op::Choose { chooser, .. } = op {
        format!("{:?}", discriminant(chooser))
    } else if let Op::Next { variables, .. } | Op::ForkEach { variables, .. } = op {
        variables.len().to_string()
    } else if let Some(Command::Set(changes)) = command {
        let tables: FxHashSet<&str> =
            changes.iter().map(|change| program.tables[change.table()].name.as_str()).collect();
        tables.into_iter().min().unwrap_or_default().to_owned()
    } else if let Some(Command::Let(..) | Command::Spawn(..)) = command {
        // A variable's name is the word after `let`. A `repeat` has a count there instead.
        let text = steps.program.sources.text(steps.all[pc].span);
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.next().filter(|word| *word != "repeat").and(words.next()).unwrap_or("").to_owned()
    } else {
        String::new()
    };
    Kind { op: discriminant(op), command: command.map(discriminant), name }
}
