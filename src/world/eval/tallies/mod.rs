//! Keeps counts and sums over many entities up to date, by looking again only at those that have changed.
//!
//! A *tally* is a cache of one total. It answers only where it gives the very bits that a scan would.

mod key;

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arithmetic::{add, overflow};
use super::{Eval, Flow};
use crate::base::counters::Counter;
use crate::ir::{Binder, Domain, Expr, TableId, TypeId};
use crate::source::Span;
use crate::world::{EntityId, Outcome, Value, World};
use key::TallyKey;

/// A scan of this many costs little more than finding a tally.
const FEW: usize = 32;

/// The cache is emptied once this many shares have been put in it. A tally counts as [`FEW`] more.
const MOST_SHARES: usize = 2_000_000;

/// Real numbers are counted in parts of this many to one. Whole parts add up exactly, in any order.
const PARTS: f64 = 1_024.0;
const MOST_EXACT_PARTS: i128 = 1 << f64::MANTISSA_DIGITS;

#[derive(Clone, Default)]
pub(in crate::world) struct Tallies(RefCell<Cache>);

#[derive(Clone, Default)]
struct Cache {
    tallies: FxHashMap<TallyKey, Tally>,
    shares_added: usize,
}

#[derive(Clone, Default)]
struct Tally {
    is_real: bool,
    /// The term of each entity that meets the condition, or `None` if it has no exact form.
    shares: FxHashMap<EntityId, Option<i64>>,
    sum: i128,
    /// The sum of the terms' sizes, which bounds every partial sum.
    magnitude: i128,
    inexact: usize,
    /// How many bindings the scan tried. Catching up is worth no more than that.
    scan_cost: usize,
    read_to: Positions,
}

/// How far a tally has read the logs of changes.
#[derive(Clone, Default)]
struct Positions {
    made: usize,
    removals: u64,
    tables: SmallVec<[(TableId, u64); 2]>,
}

impl Tallies {
    pub fn clear(&mut self) {
        *self.0.get_mut() = Cache::default();
    }

    fn take(&self, key: &TallyKey) -> Option<Tally> {
        self.0.borrow_mut().tallies.remove(key)
    }

    fn put(&self, key: TallyKey, tally: Tally, shares_added: usize) {
        let mut cache = self.0.borrow_mut();
        if cache.shares_added > MOST_SHARES.max(4 * tally.shares.len()) {
            *cache = Cache::default();
        }
        cache.shares_added += shares_added;
        cache.tallies.insert(key, tally);
    }
}

impl Tally {
    /// Replaces an entity's term. With none, the entity no longer counts.
    fn set(&mut self, entity: EntityId, term: Option<&Value>) {
        let share = term.map(|term| self.exact_form(term));
        let before = match share {
            Some(share) => self.shares.insert(entity, share),
            None => self.shares.remove(&entity),
        };
        for (share, sign) in [(before, -1), (share, 1)] {
            match share {
                Some(Some(share)) => {
                    self.sum += i128::from(share) * sign as i128;
                    self.magnitude += i128::from(share).abs() * sign as i128;
                }
                Some(None) => self.inexact = self.inexact.saturating_add_signed(sign),
                None => {}
            }
        }
    }

    fn exact_form(&self, term: &Value) -> Option<i64> {
        match *term {
            Value::Int(whole) if !self.is_real => Some(whole),
            Value::Number(real) if self.is_real => {
                let parts = real * PARTS;
                (parts.fract() == 0.0 && parts.abs() < MOST_EXACT_PARTS as f64)
                    .then_some(parts as i64)
            }
            _ => None,
        }
    }

    /// Gives `None` if adding the terms in their order could round or overflow.
    fn total(&self) -> Option<Value> {
        let (most, total) = if self.is_real {
            (MOST_EXACT_PARTS, Value::Number(self.sum as f64 / PARTS))
        } else {
            (i64::MAX.into(), Value::Int(self.sum as i64))
        };
        (self.inexact == 0 && self.magnitude <= most).then_some(total)
    }
}

impl Positions {
    fn now(world: &World, key: &TallyKey) -> Positions {
        let end = |table: TableId| (table, world.facts.columns[table].changes.end());
        Positions {
            made: world.entities.count(),
            removals: world.entities.removals.end(),
            tables: key.tables().map(end).collect(),
        }
    }

    /// Every entity whose share may have changed since, unless there are more than `most` or they are not known.
    fn changes(&self, world: &World, ty: TypeId, most: usize) -> Option<Vec<EntityId>> {
        let removed = world.entities.removals.since(self.removals)?;
        let members = world.entities.recent(ty);
        let made = &members[members.partition_point(|it| (it.0 as usize) < self.made)..];
        let mut lists = SmallVec::<[&[EntityId]; 4]>::from_slice(&[removed, made]);
        for &(table, position) in &self.tables {
            lists.push(world.facts.columns[table].changes.since(position)?);
        }
        if lists.iter().map(|list| list.len()).sum::<usize>() > most {
            return None;
        }
        let mut changed = lists.concat();
        // A fact that names a removed entity reads as `none` from then on.
        for fact in removed.iter().flat_map(|&entity| world.facts.naming(entity)) {
            if self.tables.iter().any(|it| it.0 == world.facts[fact].table) {
                changed.extend(world.facts.args(fact).filter_map(|arg| arg.entity()));
            }
        }
        Some(changed)
    }
}

/// The sum of a term over a binder's bindings, and their number. With no term, each binding adds 1.
pub(super) fn total(
    eval: &mut Eval,
    binder: &Binder,
    term: Option<&Expr>,
    is_real: bool,
    span: Span,
) -> Outcome<(Value, usize)> {
    let world = eval.world;
    let Some(key) = tally_key(eval, binder, term, is_real) else {
        return scan(eval, binder, term, is_real, span, None);
    };
    if let Some(mut tally) = world.tallies.take(&key) {
        let before = tally.shares.len();
        if catch_up(eval, &mut tally, &key, binder, term).is_some() {
            let (total, count) = (tally.total(), tally.shares.len());
            world.tallies.put(key, tally, count.saturating_sub(before));
            return match total {
                Some(total) => Ok((total, count)),
                None => scan(eval, binder, term, is_real, span, None),
            };
        }
    }

    let (budget, mut terms) = (eval.bindings_left, Vec::new());
    let (total, count) = scan(eval, binder, term, is_real, span, Some(&mut terms))?;
    let scan_cost = budget - eval.bindings_left;
    if scan_cost > FEW {
        let read_to = Positions::now(world, &key);
        let mut tally = Tally { is_real, scan_cost, read_to, ..Tally::default() };
        terms.iter().for_each(|(entity, term)| tally.set(*entity, Some(term)));
        world.tallies.put(key, tally, count + FEW);
    }
    Ok((total, count))
}

/// A tally is of the real present, and cannot say what its total rests on.
fn tally_key(
    eval: &mut Eval,
    binder: &Binder,
    term: Option<&Expr>,
    is_real: bool,
) -> Option<TallyKey> {
    let [variable] = &binder.variables[..] else { return None };
    let Domain::Entities(ty) = variable.domain else { return None };
    let is_plain = eval.mind.is_none() && eval.notes.is_none() && eval.at == eval.world.stamp;
    let is_large = eval.world.entities.present_of(ty) > FEW;
    (is_plain && is_large).then(|| TallyKey::of(eval, ty, binder, term, is_real))?
}

fn scan(
    eval: &mut Eval,
    binder: &Binder,
    term: Option<&Expr>,
    is_real: bool,
    span: Span,
    mut terms: Option<&mut Vec<(EntityId, Value)>>,
) -> Outcome<(Value, usize)> {
    let mut total = if is_real { Value::Number(0.0) } else { Value::Int(0) };
    let mut count = 0;
    eval.each_binding(binder, span, |eval| {
        let term = value_of(eval, term)?;
        total = add(&total, &term).ok_or_else(|| overflow(span))?;
        count += 1;
        if let Some(terms) = &mut terms {
            let entity = eval.frame[binder.variables[0].slot.0 as usize].entity();
            terms.extend(entity.map(|entity| (entity, term)));
        }
        Ok(Flow::Next)
    })?;
    Ok((total, count))
}

fn value_of(eval: &mut Eval, term: Option<&Expr>) -> Outcome<Value> {
    term.map_or(Ok(Value::Int(1)), |term| eval.value(term))
}

/// Gives `None` if a scan is needed instead. That includes an error, since a scan may meet another first.
fn catch_up(
    eval: &mut Eval,
    tally: &mut Tally,
    key: &TallyKey,
    binder: &Binder,
    term: Option<&Expr>,
) -> Option<()> {
    let variable = &binder.variables[0];
    let most = tally.scan_cost.max(tally.shares.len());
    for entity in tally.read_to.changes(eval.world, key.ty, most)? {
        Counter::Binding.add(1);
        eval.set(variable.slot, entity.into());
        let counts = eval.is_in_domain(&entity.into(), variable.domain)
            && eval.passes(binder, 1, Some(0)).ok()?;
        let term = if counts { Some(value_of(eval, term).ok()?) } else { None };
        tally.set(entity, term.as_ref());
    }
    tally.read_to = Positions::now(eval.world, key);
    Some(())
}
