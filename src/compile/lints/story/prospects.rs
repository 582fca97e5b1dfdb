//! Wires up what can ever be true. It tells the values of a table apart, but not its keys.

use rustc_hash::FxHashMap;

use super::bounds::{Bound, compare, constant};
use super::circuit::{Circuit, GIVEN, Gate};
use super::survey::{Doer, Means, Survey, Written};
use crate::ir::{
    Binder, Comparison, Domain, EventId, Expr, ExprKind, Fold, Function, IdVec, Question, RuleId,
    TableId, Topic, TypeId, kinds,
};

/// What a condition rests on.
#[derive(Clone, Copy)]
pub(super) enum Ground {
    Table(TableId),
    Telling(TableId),
    Type(TypeId),
}

/// The gates of one value of one table.
#[derive(Clone, Copy)]
struct Level {
    exactly: Gate,
    at_least: Gate,
    at_most: Gate,
}

pub(super) struct Prospects<'a> {
    survey: &'a Survey<'a>,
    pub circuit: Circuit,
    pub events: IdVec<EventId, Gate>,
    pub rules: IdVec<RuleId, Gate>,
    types: IdVec<TypeId, Gate>,
    tellings: FxHashMap<TableId, Gate>,
    /// By the bits of the value.
    levels: FxHashMap<(TableId, u64), Level>,
    /// What the conditions that have been wired rest on, since its reader last emptied this.
    pub grounds: Vec<(Gate, Ground)>,
}

impl<'a> Prospects<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Prospects<'a> {
        let (program, mut circuit) = (survey.program, Circuit::new());
        let mut prospects = Prospects {
            survey,
            events: program.events.iter().map(|_| circuit.gate()).collect(),
            rules: program.rules.iter().map(|_| circuit.gate()).collect(),
            types: program.types.iter().map(|_| circuit.gate()).collect(),
            circuit,
            tellings: FxHashMap::default(),
            levels: FxHashMap::default(),
            grounds: Vec::new(),
        };
        prospects.wire_entities();
        prospects.wire_writes();
        prospects
    }

    pub fn doer(&self, doer: Doer) -> Gate {
        match doer {
            Doer::Event(event) => self.events[event],
            Doer::Rule(rule) => self.rules[rule],
            Doer::Given => GIVEN,
        }
    }

    fn wire_entities(&mut self) {
        let program = self.survey.program;
        for (id, ty) in program.types.entries() {
            if let Some(parent) = ty.parent {
                self.circuit.wire(self.types[id], self.types[parent]);
            }
        }
        let named = program.setup.named.iter().map(|population| (Doer::Given, population));
        for (doer, population) in named.chain(self.survey.spawns.iter().copied()) {
            self.circuit.wire(self.doer(doer), self.types[population.ty]);
        }
    }

    fn wire_writes(&mut self) {
        for write in &self.survey.writes {
            let (doer, table) = (self.doer(write.doer), write.table);
            let mut gates = Vec::new();
            if let Written::Constant(value) = write.value {
                gates.push(self.level(table, value).exactly);
            }
            if matches!(write.value, Written::More | Written::Anything) {
                gates.push(self.level(table, f64::INFINITY).at_least);
            }
            if matches!(write.value, Written::Less | Written::Anything) {
                gates.push(self.level(table, f64::NEG_INFINITY).at_most);
            }
            if write.means == Means::Telling {
                gates.push(self.telling(table));
            }
            gates.into_iter().for_each(|gate| self.circuit.wire(doer, gate));
        }
    }

    fn telling(&mut self, table: TableId) -> Gate {
        *self.tellings.entry(table).or_insert_with(|| self.circuit.gate())
    }

    fn level(&mut self, table: TableId, value: f64) -> Level {
        *self.levels.entry((table, value.to_bits())).or_insert_with(|| {
            let exactly = self.circuit.gate();
            let [at_least, at_most] = [exactly; 2].map(|input| self.circuit.any(&[input]));
            Level { exactly, at_least, at_most }
        })
    }

    /// Joins each level to its neighbours, and opens all that can be opened.
    pub fn settle(&mut self) {
        let levels = self.levels.iter();
        let mut levels: Vec<_> =
            levels.map(|(&(table, bits), &level)| (table, f64::from_bits(bits), level)).collect();
        levels.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for pair in levels.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            let (lower, higher) = (pair[0].2, pair[1].2);
            self.circuit.wire(higher.at_least, lower.at_least);
            self.circuit.wire(lower.at_most, higher.at_most);
        }
        self.circuit.open(GIVEN);
    }

    fn grounded(&mut self, gate: Gate, ground: Ground) -> Gate {
        self.grounds.push((gate, ground));
        gate
    }

    pub fn domain(&mut self, domain: Domain) -> Gate {
        match domain {
            Domain::Entities(ty) => self.grounded(self.types[ty], Ground::Type(ty)),
            Domain::Members(_) | Domain::Range => GIVEN,
        }
    }

    /// A gate that opens if the test can ever come out as `wanted`.
    pub fn test(&mut self, test: &Expr, wanted: bool) -> Gate {
        match &test.kind {
            ExprKind::Not(inner) => self.test(inner, !wanted),
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let gates: Vec<Gate> = parts.iter().map(|part| self.test(part, wanted)).collect();
                let needs_all = matches!(test.kind, ExprKind::And(_)) == wanted;
                if needs_all { self.circuit.all(&gates) } else { self.circuit.any(&gates) }
            }
            ExprKind::Really(inner) => self.test(inner, wanted),
            ExprKind::Fact(..) | ExprKind::Compare { .. } => match Bound::of(test, wanted) {
                Some(bound) if wanted || !self.may_be_none(bound) => self.bound(bound),
                None if wanted => self.comparison(test),
                _ => GIVEN,
            },
            ExprKind::Apply(Function::IsNone, args) if !wanted => self.has_value(&args[0]),
            _ if wanted => self.affirmation(test),
            kinds::literals!()
            | kinds::names!()
            | kinds::history!()
            | ExprKind::Template(_)
            | ExprKind::Now
            | ExprKind::Arithmetic(..)
            | ExprKind::Apply(..)
            | ExprKind::If(_)
            | ExprKind::Let(..)
            | ExprKind::Fold(..)
            | ExprKind::At(_)
            | ExprKind::Believes(_)
            | ExprKind::Concept(..) => GIVEN,
        }
    }

    /// The tests that can always be false.
    fn affirmation(&mut self, test: &Expr) -> Gate {
        use Question::{Done, Reached, Running, Suspended};
        use Topic::{Begins, Completes, Hears, Witnesses};
        match &test.kind {
            ExprKind::Let(_, parts) | ExprKind::Believes(parts) => self.test(&parts[1], true),
            ExprKind::At(parts) => self.test(&parts[0], true),
            ExprKind::Fold(Fold::Any, binder, _) => self.binder(binder),
            ExprKind::Occurrences(Running | Suspended | Done | Reached(_), pattern) => {
                self.events[pattern.event]
            }
            ExprKind::Moment(Begins(event) | Completes(event) | Witnesses(event), _) => {
                self.events[*event]
            }
            ExprKind::Moment(Hears(table), _) => {
                let gate = self.telling(*table);
                self.grounded(gate, Ground::Telling(*table))
            }
            kinds::literals!()
            | kinds::names!()
            | kinds::connectives!()
            | kinds::history!()
            | ExprKind::Template(_)
            | ExprKind::Now
            | ExprKind::Fact(..)
            | ExprKind::Arithmetic(..)
            | ExprKind::Compare { .. }
            | ExprKind::Apply(..)
            | ExprKind::If(_)
            | ExprKind::Fold(..)
            | ExprKind::Really(_)
            | ExprKind::Concept(..) => GIVEN,
        }
    }

    /// A comparison with `none` is false, and so its negation is true.
    fn may_be_none(&self, bound: Bound) -> bool {
        let table = &self.survey.program.tables[bound.table];
        let is_plain = |key: &Expr| matches!(key.kind, ExprKind::Slot(_) | ExprKind::Named(_));
        table.optional
            || table.visibility.is_hidden()
            || self.survey.has_removal
            || !bound.keys.iter().all(is_plain)
    }

    fn bound(&mut self, bound: Bound) -> Gate {
        let Bound { table, value, .. } = bound;
        let is_secret = self.survey.program.tables[table].visibility.is_hidden();
        // A secret with no default is believed to be false until it is learned.
        if table.is_built_in() || (is_secret && bound.admits(0.0)) {
            return GIVEN;
        }
        let (above, below) = (value.next_up() + 0.0, value.next_down());
        let gate = match bound.comparison {
            Comparison::AtLeast => self.level(table, value).at_least,
            Comparison::AtMost => self.level(table, value).at_most,
            Comparison::Greater => self.level(table, above).at_least,
            Comparison::Less => self.level(table, below).at_most,
            Comparison::NotEqual => {
                let ways = [self.level(table, above).at_least, self.level(table, below).at_most];
                self.circuit.any(&ways)
            }
            Comparison::Equal => {
                let rises = self.level(table, f64::INFINITY).at_least;
                let falls = self.level(table, f64::NEG_INFINITY).at_most;
                let exactly = self.level(table, value).exactly;
                self.circuit.any(&[exactly, rises, falls])
            }
        };
        self.grounded(gate, Ground::Table(table))
    }

    fn comparison(&mut self, test: &Expr) -> Gate {
        let ExprKind::Compare { comparison, sides, .. } = &test.kind else { return GIVEN };
        let rules_out_zero = constant(&sides[1]).is_some_and(|it| !compare(0.0, *comparison, it));
        let counted = &sides[0].unwidened().kind;
        if rules_out_zero && let ExprKind::Fold(Fold::Count, binder, _) = counted {
            return self.binder(binder);
        }
        if rules_out_zero && let ExprKind::Occurrences(Question::Times, pattern) = counted {
            return self.events[pattern.event];
        }
        let gates = sides.each_ref().map(|side| self.has_value(side));
        self.circuit.all(&gates)
    }

    fn has_value(&mut self, value: &Expr) -> Gate {
        let ExprKind::Fact(table, _) = value.unwidened().kind else { return GIVEN };
        if table.is_built_in() {
            return GIVEN;
        }
        let gate = self.level(table, f64::NEG_INFINITY).at_least;
        self.grounded(gate, Ground::Table(table))
    }

    fn binder(&mut self, binder: &Binder) -> Gate {
        let mut gates: Vec<Gate> =
            binder.variables.iter().map(|variable| self.domain(variable.domain)).collect();
        gates.extend(binder.filters.iter().map(|filter| self.test(&filter.test, true)));
        self.circuit.all(&gates)
    }
}
