//! The ground atoms found so far, indexed by the arguments that joins ask by.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::pddl::lifted::{Lifted, Tuple};

/// Atoms are numbered in the order found, and every list of them keeps that order.
pub(super) type Row = u32;

pub(super) struct Database {
    tuples: IndexSet<Tuple, FxBuildHasher>,
    /// One for each predicate, and then one for each action, which holds its instances.
    relations: Vec<Relation>,
    indexes: Vec<Index>,
    lists: Vec<Vec<Row>>,
    /// The rows below this are the starting state.
    pub initial_count: Row,
}

#[derive(Clone, Default)]
pub(super) struct Relation {
    pub rows: Vec<Row>,
    pub indexes: Vec<usize>,
    pub can_grow: bool,
    pub can_shrink: bool,
}

struct Index {
    /// A bit for each argument that is part of the key.
    positions: u64,
    lists: FxHashMap<Tuple, usize>,
}

/// The index in `lists` of the empty list.
const NO_ROWS: usize = 0;

impl Database {
    pub fn new(lifted: &Lifted) -> Database {
        let mut relations = vec![Relation::default(); lifted.predicates.len()];
        let effects = lifted.schemas.iter().flat_map(|schema| &schema.effects);
        for (atom, is_added) in effects.flat_map(|effect| &effect.literals) {
            let relation = &mut relations[atom.predicate as usize];
            relation.can_grow |= is_added;
            relation.can_shrink |= !is_added;
        }
        let instances = Relation { can_grow: true, ..Relation::default() };
        relations.extend(std::iter::repeat_n(instances, lifted.schemas.len()));
        let mut database = Database {
            tuples: IndexSet::default(),
            relations,
            indexes: Vec::new(),
            lists: vec![Vec::new()],
            initial_count: 0,
        };
        for atom in &lifted.initial {
            database.insert(atom.clone());
        }
        database.initial_count = database.count();
        database
    }

    pub fn count(&self) -> Row {
        self.tuples.len() as Row
    }

    pub fn relation(&self, predicate: u32) -> &Relation {
        &self.relations[predicate as usize]
    }

    pub fn tuple(&self, row: Row) -> &Tuple {
        &self.tuples[row as usize]
    }

    pub fn find(&self, tuple: &[u32]) -> Option<Row> {
        self.tuples.get_index_of(tuple).map(|row| row as Row)
    }

    /// Whether an atom is true at the start and nothing deletes its predicate.
    pub fn always_holds(&self, row: Row) -> bool {
        row < self.initial_count && !self.relation(self.tuple(row)[0]).can_shrink
    }

    /// The tuple's row, and whether it is new.
    pub fn insert(&mut self, tuple: Tuple) -> (Row, bool) {
        let predicate = tuple[0] as usize;
        let (row, is_new) = self.tuples.insert_full(tuple);
        if is_new {
            self.relations[predicate].rows.push(row as Row);
            for position in 0..self.relations[predicate].indexes.len() {
                self.file(self.relations[predicate].indexes[position], row as Row);
            }
        }
        (row as Row, is_new)
    }

    /// The index of a relation by the arguments at `positions`, which is made if need be.
    pub fn index(&mut self, predicate: u32, positions: u64) -> usize {
        let relation = &mut self.relations[predicate as usize];
        let mut known = relation.indexes.iter().copied();
        if let Some(index) = known.find(|&index| self.indexes[index].positions == positions) {
            return index;
        }
        let index = self.indexes.len();
        relation.indexes.push(index);
        self.indexes.push(Index { positions, lists: FxHashMap::default() });
        for position in 0..relation.rows.len() {
            self.file(index, self.relation(predicate).rows[position]);
        }
        index
    }

    /// A handle for the rows that have this key, which stays good as the database grows.
    pub fn lookup(&self, index: usize, key: &[u32]) -> usize {
        self.indexes[index].lists.get(key).copied().unwrap_or(NO_ROWS)
    }

    pub fn rows(&self, list: usize) -> &[Row] {
        &self.lists[list]
    }

    fn file(&mut self, index: usize, row: Row) {
        let index = &mut self.indexes[index];
        let arguments = self.tuples[row as usize][1..].iter().enumerate();
        let keyed = arguments.filter(|(position, _)| index.positions >> position & 1 == 1);
        let key = keyed.map(|(_, &object)| object).collect();
        let list = *index.lists.entry(key).or_insert_with(|| {
            self.lists.push(Vec::new());
            self.lists.len() - 1
        });
        self.lists[list].push(row);
    }
}
