//! Pairs the steps of a script with those of its edited copy.
//!
//! It goes block by block, from the outside in. A diff pairs the steps that are written alike and have kept their order. Of
//! the rest, two of one kind are paired if they are written alike wherever they are, or stand between the same neighbours,
//! or differ only in words and numbers. What is still left may have moved into another block.

use std::mem::{Discriminant, discriminant};

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Steps, shape};
use crate::ir::{Command, Op, Pc};

/// How many of the next unpaired steps of a kind a changed step is compared with.
const MOST_CANDIDATES: usize = 64;
/// The unlikeness of two texts that share nothing.
const UNRELATED: u32 = 1_000;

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
    /// The steps that are directly in each block, and with `None` those that are in no block.
    contents: FxHashMap<Option<Pc>, Vec<Pc>>,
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
    let mut blocks = vec![(None, None)];
    while let Some((old, new)) = blocks.pop() {
        let (old, new) = (pairing.old.take_content(old), pairing.new.take_content(new));
        pairing.pair_within(&old, &new);
        blocks.extend(old.iter().filter_map(|&pc| Some((Some(pc), Some(pairing.pairs[pc]?)))));
    }
    let [old, new] = [old, new].map(|steps| Vec::from_iter(0..steps.all.len()));
    pairing.pair_moved(&old, &new, str::to_owned);
    pairing.pair_moved(&old, &new, without_literals);
    pairing.pairs
}

impl<'a> Side<'a> {
    fn of(steps: Steps<'a>) -> Side<'a> {
        let all = 0..steps.all.len();
        let mut contents = FxHashMap::<_, Vec<Pc>>::default();
        for (pc, block) in shape::blocks_round(steps.all).into_iter().enumerate() {
            contents.entry(block).or_default().push(pc);
        }
        Side {
            contents,
            steps,
            kinds: all.clone().map(|pc| kind_of(steps, pc)).collect(),
            texts: all.map(|pc| steps.text(pc)).collect(),
            is_paired: vec![false; steps.all.len()],
        }
    }

    fn take_content(&mut self, block: Option<Pc>) -> Vec<Pc> {
        self.contents.remove(&block).unwrap_or_default()
    }

    /// Those of these steps that an author has written, and that have no partner yet.
    fn unpaired(&self, steps: &[Pc]) -> Vec<Pc> {
        let is_written = |pc: Pc| !matches!(self.steps.all[pc].op, Op::Jump(_) | Op::End);
        steps.iter().copied().filter(|&pc| !self.is_paired[pc] && is_written(pc)).collect()
    }

    fn blocks(&self, steps: &[Pc]) -> Vec<Pc> {
        steps.iter().copied().filter(|&pc| self.contents.contains_key(&Some(pc))).collect()
    }
}

impl Pairing<'_> {
    fn join(&mut self, old: Pc, new: Pc) {
        (self.old.is_paired[old], self.new.is_paired[new]) = (true, true);
        self.pairs[old] = Some(new);
    }

    /// Pairs the steps that are directly in two blocks.
    fn pair_within(&mut self, old: &[Pc], new: &[Pc]) {
        let gaps = self.pair_unmoved(old, new);
        self.pair_moved(old, new, str::to_owned);
        gaps.into_iter().for_each(|(old, new)| self.pair_changed(old, new, UNRELATED));
        self.pair_moved(old, new, without_literals);
        // A block that has both moved and changed is known by most of its text.
        self.pair_changed(&self.old.blocks(old), &self.new.blocks(new), UNRELATED / 2);
    }

    /// Gives the stretches in which old steps have given way to new ones.
    fn pair_unmoved<'s>(&mut self, old: &'s [Pc], new: &'s [Pc]) -> Vec<(&'s [Pc], &'s [Pc])> {
        let mut numbers = FxHashMap::default();
        let [before, after] = [(&self.old, old), (&self.new, new)].map(|(side, steps)| {
            let number = |&pc: &Pc| {
                let next = numbers.len();
                *numbers.entry((&side.kinds[pc], &side.texts[pc])).or_insert(next)
            };
            steps.iter().map(number).collect::<Vec<usize>>()
        });
        let mut gaps = Vec::new();
        for stretch in capture_diff_slices(Algorithm::Patience, &before, &after) {
            match stretch.as_tag_tuple() {
                (DiffTag::Equal, from, to) => {
                    from.zip(to).for_each(|(from, to)| self.join(old[from], new[to]))
                }
                (DiffTag::Replace, from, to) => gaps.push((&old[from], &new[to])),
                (DiffTag::Delete | DiffTag::Insert, ..) => {}
            }
        }
        gaps
    }

    /// Pairs steps that look the same, in their order.
    fn pair_moved(&mut self, old: &[Pc], new: &[Pc], look: fn(&str) -> String) {
        let mut waiting = FxHashMap::<_, Vec<Pc>>::default();
        for pc in self.new.unpaired(new).into_iter().rev() {
            let key = (self.new.kinds[pc].clone(), look(&self.new.texts[pc]));
            waiting.entry(key).or_default().push(pc);
        }
        for pc in self.old.unpaired(old) {
            let key = (self.old.kinds[pc].clone(), look(&self.old.texts[pc]));
            if let Some(new) = waiting.get_mut(&key).and_then(Vec::pop) {
                self.join(pc, new);
            }
        }
    }

    /// Pairs steps of one kind, the most alike first.
    fn pair_changed(&mut self, old: &[Pc], new: &[Pc], most_unlikeness: u32) {
        let mut by_kind = FxHashMap::<&Kind, [Vec<Pc>; 2]>::default();
        for (side, (steps, among)) in [(&self.old, old), (&self.new, new)].into_iter().enumerate() {
            for pc in steps.unpaired(among) {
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
        candidates.retain(|(unlikeness, ..)| *unlikeness <= most_unlikeness);
        candidates.sort_unstable();
        for (.., old, new) in candidates {
            if !self.old.is_paired[old] && !self.new.is_paired[new] {
                self.join(old, new);
            }
        }
    }
}

/// From 0 for the same text to [`UNRELATED`], by the pairs of letters that two texts share.
fn unlikeness(old: &str, new: &str) -> u32 {
    UNRELATED - (strsim::sorensen_dice(old, new) * f64::from(UNRELATED)) as u32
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
    } else if let Some(Command::Set(changes) | Command::Assign(_, changes)) = command {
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
