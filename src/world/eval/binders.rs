//! Runs through a binder's bindings, as a join over the indexes that its condition offers.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::RangeInclusive;

use super::Eval;
use super::ordering::is_decided_later;
use super::sieve::with_attributes;
use super::tallies::total;
use crate::base::counters::Counter;
use crate::ir::{
    Binder, Domain, Expr, Filter, Fold, Lookup, MAX_RANGE, Mask, Shortcut, TableId, Time, Type,
};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{EntityId, FactId, Outcome, Target, Value};

const NO_NUMBERS: RangeInclusive<i64> = RangeInclusive::new(1, 0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    Stop,
}

/// What a join tells its caller as it goes.
pub(crate) trait Visitor<'a> {
    /// All variables are bound, and the condition holds.
    fn binding(&mut self, eval: &mut Eval<'a>) -> Outcome<Flow>;

    /// The variables in `bound` have been tried together, and may fare otherwise at that time.
    fn wake(&mut self, eval: &mut Eval<'a>, _bound: Mask, time: Time) {
        eval.wake_at(Some(time));
    }

    /// Whether the bindings may come in any order, and not only in that of the variables.
    fn takes_any_order(&self) -> bool {
        false
    }
}

impl<'a, F: FnMut(&mut Eval<'a>) -> Outcome<Flow>> Visitor<'a> for F {
    fn binding(&mut self, eval: &mut Eval<'a>) -> Outcome<Flow> {
        self(eval)
    }
}

impl<'a> Eval<'a> {
    pub fn each_binding(
        &mut self,
        binder: &Binder,
        span: Span,
        mut visit: impl FnMut(&mut Self) -> Outcome<Flow>,
    ) -> Outcome {
        self.join(binder, 0, span, &mut visit)
    }

    /// Like `each_binding`, where the variables in `given` have their values already.
    pub fn join(
        &mut self,
        binder: &Binder,
        given: Mask,
        span: Span,
        visitor: &mut dyn Visitor<'a>,
    ) -> Outcome {
        let mut variables =
            binder.variables.iter().enumerate().filter(|(at, _)| given & 1 << at != 0);
        let passes = self.tracking_wake(given, visitor, |eval| {
            let fits = variables.all(|(_, it)| {
                eval.is_in_domain(&eval.frame[it.slot.0 as usize].clone(), it.domain)
            });
            Ok(fits && eval.passes(binder, given, None)?)
        })?;
        if passes {
            self.extend(binder, given, span, visitor)?;
        }
        Ok(())
    }

    fn extend(
        &mut self,
        binder: &Binder,
        bound: Mask,
        span: Span,
        visitor: &mut dyn Visitor<'a>,
    ) -> Outcome<Flow> {
        let tied = (bound != 0 && visitor.takes_any_order()).then(|| first_tied(binder, bound));
        let position = tied.flatten().unwrap_or(bound.trailing_ones() as usize);
        let Some(variable) = binder.variables.get(position) else { return visitor.binding(self) };
        let (listed, numbers) =
            self.tracking_wake(bound, visitor, |eval| match &variable.range {
                Some(ends) => Ok((Cow::default(), eval.range(ends)?)),
                None => {
                    let found = eval.candidates(variable.domain, &variable.shortcuts, bound);
                    Ok((with_attributes(eval, &variable.shortcuts, found), NO_NUMBERS))
                }
            })?;
        self.spend(listed.len() + numbers.size_hint().0 + 1, span)?;
        let extended = bound | 1 << position;
        let listed = listed.iter().map(|&candidate| value_in(variable.domain, candidate));
        for value in listed.chain(numbers.map(Value::Int)) {
            Counter::Binding.add(1);
            let grounds = self.ground_count();
            self.set(variable.slot, value.clone());
            let passes = self.tracking_wake(extended, visitor, |eval| {
                Ok(eval.is_in_domain(&value, variable.domain)
                    && eval.passes(binder, extended, Some(position))?)
            })?;
            if !passes {
                self.keep_latest_ground(grounds);
            } else if self.extend(binder, extended, span, visitor)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        Ok(Flow::Next)
    }

    /// The numbers between two ends. There are none if an end is `none`.
    pub fn range(&mut self, [low, high]: &[Expr; 2]) -> Outcome<RangeInclusive<i64>> {
        let (Value::Int(first), Value::Int(last)) = (self.value(low)?, self.value(high)?) else {
            return Ok(NO_NUMBERS);
        };
        if last.saturating_sub(first) >= MAX_RANGE {
            let most = MAX_RANGE / 1_000_000;
            let message = format!("the range {first}..{last} has more than {most} million numbers");
            return Err(Diagnostic::error(Code::TOO_MUCH, low.span.to(high.span), message));
        }
        Ok(first..=last)
    }

    /// Of all that ruled bindings out, only the latest change is worth naming.
    fn keep_latest_ground(&mut self, from: usize) {
        if let Some(notes) = &mut self.notes {
            let latest = notes.grounds.drain(from..).max();
            notes.objection = notes.objection.max(latest);
        }
    }

    fn tracking_wake<T>(
        &mut self,
        bound: Mask,
        visitor: &mut dyn Visitor<'a>,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let Some(outer) = self.wake else { return work(self) };
        self.wake = Some(Time::MAX);
        let result = work(self);
        if let Some(time) = self.wake.replace(outer).filter(|time| *time < Time::MAX) {
            visitor.wake(self, bound, time);
        }
        result
    }

    /// Tests the filters that can be tested now, and could not before `newest` was bound.
    pub(super) fn passes(
        &mut self,
        binder: &Binder,
        bound: Mask,
        newest: Option<usize>,
    ) -> Outcome<bool> {
        let is_due = |filter: &&Filter| {
            filter.needs & !bound == 0
                && newest.is_none_or(|newest| filter.needs & 1 << newest != 0)
        };
        let mut due = binder.filters.iter().filter(is_due).map(|filter| &filter.test);
        while let Some(test) = due.next() {
            if is_decided_later(self, false, test, due.clone()) || !self.test(test)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn is_in_domain(&mut self, value: &Value, domain: Domain) -> bool {
        let (Domain::Entities(ty), &Value::Entity(id)) = (domain, value) else {
            return matches!((domain, value), (Domain::Members(_) | Domain::Range, Value::Int(_)));
        };
        if self.existing(value.clone()).is_none()
            || !self.program.is_a(self.world.entities[id].ty, ty)
        {
            return false;
        }
        self.note(self.world.entities[id].made, self.world.entities[id].maker.cause);
        let is_known = self.mind.is_none_or(|mind| self.world.knows_of(mind, id, self.at));
        if !is_known {
            self.watch_for_sight(Target::Entity(id));
        }
        is_known
    }

    /// The ordinals of every value that can pass, and perhaps of some more, in order.
    ///
    /// An enum's members are numbered as entities are, so that one list serves for both.
    pub fn candidates(
        &mut self,
        domain: Domain,
        shortcuts: &[Shortcut],
        bound: Mask,
    ) -> Cow<'a, [EntityId]> {
        let all = match domain {
            Domain::Members(id) => {
                return (0..self.program.enums[id].members.len() as u32).map(EntityId).collect();
            }
            // Its numbers come from its ends instead.
            Domain::Range => &[],
            Domain::Entities(ty)
                if self.world.vanishings.any()
                    && self.mind.is_some()
                    && self.at == self.world.stamp =>
            {
                let all = crate::world::with_the_vanished(self.world, ty);
                return self.narrowed(shortcuts, bound, all.len()).unwrap_or(all).into();
            }
            Domain::Entities(ty) if self.at == self.world.stamp => self.world.entities.recent(ty),
            Domain::Entities(ty) => self.world.entities.ever(ty),
        };
        self.narrowed(shortcuts, bound, all.len()).map_or(all.into(), Cow::Owned)
    }

    /// The fewest candidates that any index offers, if that is fewer than `limit`.
    pub fn narrowed(
        &mut self,
        shortcuts: &[Shortcut],
        bound: Mask,
        mut limit: usize,
    ) -> Option<Vec<EntityId>> {
        /// Going through this many costs less than asking an index.
        const FEW: usize = 4;
        // A replay has to learn of all that is read, and a key is read too.
        if self.replayed().is_some() {
            shortcuts
                .iter()
                .filter(|it| it.needs & !bound == 0)
                .filter_map(|it| it.key.as_ref())
                .for_each(|(_, key)| _ = self.value(key));
        }
        let (notes, mut best) = (self.notes.take(), None);
        let usable = shortcuts.iter().filter(|shortcut| shortcut.needs & !bound == 0);
        // A list's length is known before it is read, so a short one is sought before any long one is taken.
        let lists = usable.clone().filter(|it| !matches!(it.index, Lookup::Space(..)));
        let mut short = if lists.clone().count() > 1 { 8 * FEW } else { limit };
        while short < limit {
            match lists.clone().find_map(|shortcut| self.look_up(shortcut, short)) {
                Some(_) => limit = short,
                None => short *= 8,
            }
        }
        for shortcut in usable {
            if limit > FEW
                && let Some(mut found) = self.look_up(shortcut, limit)
            {
                found.sort_unstable();
                found.dedup();
                (limit, best) = (found.len(), Some(found));
            }
        }
        self.notes = notes;
        best
    }

    /// What an index offers, unless it cannot be used or offers `limit` or more.
    fn look_up(&mut self, shortcut: &Shortcut, limit: usize) -> Option<Vec<EntityId>> {
        let (world, position) = (self.world, shortcut.position);
        let key = match &shortcut.key {
            Some((at, key)) => Some((*at, self.value(key).ok()?)),
            None => None,
        };
        if key.as_ref().is_some_and(|(_, key)| key.is_none()) {
            return Some(Vec::new());
        }
        let filter = key.as_ref().and_then(|(at, key)| Some((*at, key.entity()?)));
        let is_plain = self.mind.is_none() && self.at == world.stamp;
        let role = |&id| world.occurrences[id].roles[position].entities();
        match shortcut.index {
            Lookup::Key => key
                .filter(|(_, key)| key.items().len() < limit)
                .map(|(_, key)| key.entities().collect()),
            Lookup::Space(ref nearness, ty) => self.look_around(nearness, ty, &key?.1, limit),
            Lookup::Facts(table) => self.look_up_facts(table, position, filter, limit),
            Lookup::Chain(ref tables) => self.look_up_chain(tables, filter?.1, limit),
            Lookup::Live(_) | Lookup::Ended(_) if !is_plain => None,
            Lookup::Live(event) => {
                let Some(bucket) = world.occurrences.bucket(event, filter) else {
                    return Some(Vec::new());
                };
                (bucket.live.len() < limit).then(|| bucket.live.iter().flat_map(role).collect())
            }
            Lookup::Ended(event) => {
                let Some(bucket) = world.occurrences.bucket(event, filter) else {
                    return Some(Vec::new());
                };
                (bucket.all.len() < limit).then(|| bucket.all.iter().flat_map(role).collect())
            }
            Lookup::Moments(topic) => {
                let moments = world.moments.get(&topic).map_or(&[][..], Vec::as_slice);
                (moments.len() < limit).then(|| {
                    moments.iter().flat_map(|moment| moment.args[position].entities()).collect()
                })
            }
        }
    }

    /// Follows the attributes backwards, for as long as that takes fewer steps than `limit`.
    fn look_up_chain(
        &self,
        tables: &[TableId],
        end: EntityId,
        limit: usize,
    ) -> Option<Vec<EntityId>> {
        let facts = &self.world.facts;
        tables.iter().try_fold(vec![end], |values, &table| {
            let lists = values.iter().map(|&value| facts.mentioning(table, 1, value));
            let count: usize = lists.clone().map(<[FactId]>::len).sum();
            let subject = |id: &FactId| EntityId(facts[*id].key[0] as u32);
            (facts.columns[table].is_sparse && count < limit)
                .then(|| lists.flatten().map(subject).collect())
        })
    }

    fn look_up_facts(
        &self,
        table: TableId,
        position: usize,
        filter: Option<(usize, EntityId)>,
        limit: usize,
    ) -> Option<Vec<EntityId>> {
        let (facts, column) = (&self.world.facts, &self.world.facts.columns[table]);
        let keys = self.program.tables[table].keys.len();
        if !column.is_sparse || position >= keys {
            return None;
        }
        let is_mirrored = column.is_symmetric && filter.is_none_or(|(at, _)| at < keys);
        let lists: [&[FactId]; 2] = match filter {
            Some((_, entity)) if is_mirrored => {
                [0, 1].map(|at| facts.mentioning(table, at, entity))
            }
            Some((at, entity)) => [facts.mentioning(table, at, entity), &[]],
            None => [&column.facts, &[]],
        };
        let positions = if column.is_symmetric { 0..2 } else { position..position + 1 };
        let entities = |id: &FactId| {
            facts[*id].key[positions.clone()].iter().map(|&ordinal| EntityId(ordinal as u32))
        };
        (lists[0].len() + lists[1].len() < limit)
            .then(|| lists.into_iter().flatten().flat_map(entities).collect())
    }

    pub(super) fn fold(
        &mut self,
        fold: Fold,
        binder: &Binder,
        value: Option<&Expr>,
        expr: &Expr,
    ) -> Outcome<Value> {
        let span = expr.span;
        if binder.variables.iter().any(|it| matches!(it.domain, Domain::Entities(_))) {
            // Any entity that there was may be among its bindings.
            self.note_subjects([]);
        }
        let of_binding =
            |eval: &mut Self| value.map_or(Ok(Value::Bool(true)), |value| eval.value(value));
        let first = |eval: &Self| eval.frame[binder.variables[0].slot.0 as usize].clone();
        match fold {
            Fold::Any | Fold::All => {
                let (decisive, mut is_decided) = (fold == Fold::Any, false);
                self.each_binding(binder, span, |eval| {
                    is_decided = of_binding(eval)?.is_true() == decisive;
                    Ok(if is_decided { Flow::Stop } else { Flow::Next })
                })?;
                Ok(Value::Bool(is_decided == decisive))
            }
            Fold::Count | Fold::Sum => {
                let is_real = matches!(expr.ty, Type::Quantity(_));
                Ok(total(self, binder, value, is_real, span)?.0)
            }
            Fold::Mean => {
                let (sum, count) = total(self, binder, value, true, span)?;
                Ok(sum.number().filter(|_| count > 0).map(|sum| sum / count as f64).into())
            }
            Fold::Least | Fold::Most => {
                let better = if fold == Fold::Least { Ordering::Less } else { Ordering::Greater };
                let (mut best, mut best_score) = (Value::None, Value::None);
                self.each_binding(binder, span, |eval| {
                    let score = of_binding(eval)?;
                    if !score.is_none()
                        && score.order(&best_score).is_none_or(|order| order == better)
                    {
                        (best, best_score) = (first(eval), score);
                    }
                    Ok(Flow::Next)
                })?;
                Ok(best)
            }
            Fold::List => super::wording::list(self, binder, of_binding, span),
            Fold::Pick => {
                let mut all = Vec::new();
                self.each_binding(binder, span, |eval| {
                    all.push(first(eval));
                    Ok(Flow::Next)
                })?;
                let chosen = (self.draw() * all.len() as f64) as usize;
                Ok(all.get(chosen).cloned().unwrap_or_default())
            }
        }
    }
}

/// The first open variable whose candidates can be looked up by those that are bound.
fn first_tied(binder: &Binder, bound: Mask) -> Option<usize> {
    let is_tie = |shortcut: &Shortcut| shortcut.needs != 0 && shortcut.needs & !bound == 0;
    let mut open = (0..binder.variables.len()).filter(|at| bound & 1 << at == 0);
    open.find(|&at| binder.variables[at].shortcuts.iter().any(is_tie))
}

/// The value that an ordinal stands for in a domain.
pub(crate) fn value_in(domain: Domain, ordinal: EntityId) -> Value {
    match domain {
        Domain::Entities(_) => Value::Entity(ordinal),
        Domain::Members(_) | Domain::Range => Value::Int(ordinal.0.into()),
    }
}
