//! Lets any number of conditions compare one shared number, at no cost until it reaches a value that matters to one.
//!
//! The shared number is the *gauge*, and the value that it is compared with is a *mark*. A condition that does nothing
//! with a table but compare it gets none of that table's signals. Each evaluation sets a threshold at each mark
//! instead. Until the gauge reaches a threshold, every comparison comes out as it did.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::subscriptions::Watcher;
use crate::ir::{
    Expr, ExprKind, Function, Program, Rule, RuleId, TableId, Type, Visibility, kinds,
};
use crate::world::{Gauge, Level, gauge_among};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Subscriber {
    /// A rule, with the value of its one variable if that had one.
    Rule(RuleId, Option<i64>),
    Watcher(Watcher),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Threshold {
    gauge: Gauge,
    is_below: bool,
    /// The mark, encoded so that the thresholds that the gauge would reach first sort first, in either direction.
    distance: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Thresholds {
    all: BTreeSet<(Threshold, Subscriber)>,
    by_subscriber: FxHashMap<Subscriber, SmallVec<[Threshold; 1]>>,
}

/// A threshold as a save holds it.
pub(crate) struct Mark {
    pub gauge: Gauge,
    /// With none, any change reaches it.
    pub value: Option<f64>,
    pub is_below: bool,
}

pub(crate) type Tables = SmallVec<[TableId; 2]>;

impl Threshold {
    fn at(gauge: Gauge, is_below: bool, mark: f64) -> Threshold {
        Threshold {
            gauge,
            is_below,
            distance: sortable(if is_below { 0.0 - mark } else { mark + 0.0 }),
        }
    }

    /// If the gauge is at the mark, or is `none`, any change reaches the threshold.
    fn of(&Level { gauge, reading, mark, .. }: &Level) -> Threshold {
        match reading {
            Some(reading) if reading != mark => Threshold::at(gauge, mark < reading, mark),
            _ => Threshold { gauge, is_below: false, distance: 0 },
        }
    }
}

/// Maps a float to an integer that sorts the same way.
fn sortable(real: f64) -> u64 {
    let bits = real.to_bits();
    if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }
}

/// The inverse of [`sortable`].
fn unsortable(key: u64) -> f64 {
    f64::from_bits(if key >> 63 == 1 { key & !(1 << 63) } else { !key })
}

impl Thresholds {
    /// In no particular order.
    pub fn subscribers(&self) -> impl Iterator<Item = Subscriber> {
        self.by_subscriber.keys().copied()
    }

    pub fn marks_of(&self, subscriber: Subscriber) -> impl Iterator<Item = Mark> {
        let own = self.by_subscriber.get(&subscriber).into_iter().flatten();
        own.map(|&Threshold { gauge, is_below, distance }| {
            let sign = if is_below { -1.0 } else { 1.0 };
            Mark { gauge, value: (distance != 0).then(|| sign * unsortable(distance)), is_below }
        })
    }

    pub fn restore(&mut self, subscriber: Subscriber, Mark { gauge, value, is_below }: Mark) {
        let any_change = Threshold { gauge, is_below: false, distance: 0 };
        self.add(subscriber, value.map_or(any_change, |it| Threshold::at(gauge, is_below, it)));
    }

    fn add(&mut self, subscriber: Subscriber, threshold: Threshold) {
        if self.all.insert((threshold, subscriber)) {
            self.by_subscriber.entry(subscriber).or_default().push(threshold);
        }
    }
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Replaces a subscriber's thresholds.
    pub fn set(&mut self, subscriber: Subscriber, levels: &[Level]) {
        self.clear(subscriber);
        levels.iter().for_each(|level| self.add(subscriber, Threshold::of(level)));
    }

    pub fn clear(&mut self, subscriber: Subscriber) {
        for threshold in self.by_subscriber.remove(&subscriber).into_iter().flatten() {
            self.all.remove(&(threshold, subscriber));
        }
    }

    /// The subscribers whose thresholds the gauge has reached, in order. Each keeps its thresholds until it sets new
    /// ones.
    pub fn reached(&self, gauge: Gauge, reading: Option<f64>) -> Vec<Subscriber> {
        let mut subscribers = Vec::new();
        for is_below in [false, true] {
            let nearest = Threshold { gauge, is_below, distance: 0 };
            let furthest = match reading {
                Some(reading) => Threshold::at(gauge, is_below, reading),
                None => Threshold { distance: u64::MAX, ..nearest },
            };
            let thresholds = self.all.range((nearest, Subscriber::Rule(RuleId(0), None))..);
            subscribers.extend(thresholds.take_while(|it| it.0 <= furthest).map(|it| it.1));
        }
        subscribers.sort_unstable();
        subscribers.dedup();
        subscribers
    }
}

/// The tables for which a rule can use thresholds. It has none if it has several variables, since a subscriber names
/// one at most; if a change may add to its range; or if a period or a moment has it tried anyway.
pub(crate) fn compared_tables_of(program: &Program, rule: &Rule) -> Tables {
    if rule.every.is_some()
        || rule.binder.variables.len() > 1
        || rule.binder.has_ranges()
        || rule.reads.iter().any(|read| read.topic.is_moment())
    {
        return Tables::new();
    }
    compared_tables(program, rule.binder.filters.iter().map(|it| &it.test), rule.viewer.is_some())
}

/// The tables that these conditions, taken together, only compare.
pub(crate) fn compared_tables<'e>(
    program: &Program,
    conditions: impl IntoIterator<Item = &'e Expr> + Clone,
    is_believed: bool,
) -> Tables {
    let mut compared = Tables::new();
    for condition in conditions.clone() {
        find_gauges(condition, &mut |table, keys| {
            compared
                .extend((!is_believed || is_known_to_all(program, table, keys)).then_some(table))
        });
    }
    if compared.is_empty() {
        return compared;
    }
    let is_only_compared = |table: &TableId| {
        let reads: usize = conditions.clone().into_iter().map(|it| count_reads(it, *table)).sum();
        reads == compared.iter().filter(|it| *it == table).count()
    };
    compared.iter().copied().filter(is_only_compared).collect()
}

/// Visits each gauge that is compared, in the present and in the condition's own mind, with something steady.
fn find_gauges(expr: &Expr, visit: &mut dyn FnMut(TableId, &[Expr])) {
    if let ExprKind::Compare { sides, on_clock: false, .. } = &expr.kind
        && let Some((side, table, keys)) = gauge_among(sides)
        && is_steady(&sides[1 - side])
    {
        visit(table, keys);
    } else if let ExprKind::Let(_, parts) = &expr.kind
        && is_steady(&parts[0])
    {
        find_gauges(&parts[1], visit);
    } else if matches!(expr.kind, kinds::connectives!() | ExprKind::If(_)) {
        expr.for_each_child(|child| find_gauges(child, visit));
    }
}

/// Whether a value changes only in discrete steps, each of which has its condition rechecked.
fn is_steady(expr: &Expr) -> bool {
    use ExprKind as Kind;
    let may_drift = |part: &Expr| match &part.kind {
        Kind::Int(_) | Kind::Number(_) | kinds::names!() => false,
        Kind::Arithmetic(..) | Kind::Let(..) => false,
        Kind::Apply(Function::Pure(_) | Function::Narrow(_) | Function::Member, _) => false,
        Kind::Fact(table, _) => table.is_built_in(),
        Kind::None | Kind::Bool(_) | Kind::Text(_) | Kind::Template(_) | Kind::Now => true,
        Kind::Compare { .. }
        | Kind::Apply(..)
        | Kind::If(_)
        | Kind::Fold(..)
        | Kind::Concept(..) => true,
        kinds::connectives!() | kinds::history!() | kinds::shifts!() => true,
    };
    expr.find(&may_drift).is_none()
}

fn is_known_to_all(program: &Program, table: TableId, keys: &[Expr]) -> bool {
    let is_public = |key: &Expr| matches!(key.ty, Type::Entity(ty) if program.types[ty].public);
    match program.tables[table].visibility {
        Visibility::Public => true,
        Visibility::Seen => keys.iter().any(is_public),
        Visibility::Secret | Visibility::Private => false,
    }
}

/// How often an expression reads a table. A cognitive map or a question about testimony counts as a read of any.
fn count_reads(expr: &Expr, table: TableId) -> usize {
    let mut count = usize::from(
        matches!(expr.kind, ExprKind::Concept(..) | ExprKind::Testimony(_))
            || matches!(expr.kind, ExprKind::Fact(read, _) if read == table),
    );
    expr.for_each_child(|child| count += count_reads(child, table));
    count
}

#[cfg(test)]
mod tests;
