//! The signals that can change an expression's value.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::ir::{
    Binder, Domain, Expr, ExprKind, Function, Input, MapId, Matter, Program, Read, ReadArg, Reads,
    Slot, TableId, TableKind, Terms, Testimony, TestimonyQuestion, Topic, Type, TypeId, Visibility,
};

type Args = SmallVec<[ReadArg; 4]>;

/// What is known of how an expression will be evaluated.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub program: &'a Program,
    /// Slots below this have their values before the expression is evaluated.
    pub bound_slots: u32,
    /// Whose beliefs are read. With nobody, reality is.
    pub viewer: Option<ReadArg>,
}

impl<'a> Reading<'a> {
    /// In reality, with no variable known.
    pub fn of_reality(program: &'a Program) -> Reading<'a> {
        Reading { program, bound_slots: 0, viewer: None }
    }

    /// What can change a value.
    pub fn of(self, expr: &Expr) -> Vec<Read> {
        self.collect(|reader| reader.read(expr, self.viewer.as_slice()))
    }

    /// What can change a set of bindings.
    pub fn of_binder(self, binder: &Binder) -> Vec<Read> {
        self.collect(|reader| reader.read_binder(binder, self.viewer.as_slice()))
    }

    /// Visits the topics alone, some of them more than once.
    pub fn for_each_topic(self, expr: &Expr, mut visit: impl FnMut(Topic)) {
        Reader::new(self, &mut |topic, _| visit(topic)).read(expr, self.viewer.as_slice());
    }

    fn collect(self, read: impl FnOnce(&mut Reader)) -> Vec<Read> {
        let mut reads = IndexSet::<Read, FxBuildHasher>::default();
        read(&mut Reader::new(self, &mut |topic, args| {
            reads.insert(Read { topic, args: args.to_vec() });
        }));
        reads.into_iter().collect()
    }
}

struct Reader<'a> {
    reading: Reading<'a>,
    /// Inside a map, what its parameters stand for. They are then the only slots that are known.
    map_args: Option<Vec<ReadArg>>,
    /// Each map that has been followed, with its arguments and viewers.
    maps_read: IndexSet<(MapId, Vec<ReadArg>, Vec<ReadArg>), FxBuildHasher>,
    visit: &'a mut dyn FnMut(Topic, &[ReadArg]),
}

impl<'a> Reader<'a> {
    fn new(reading: Reading<'a>, visit: &'a mut dyn FnMut(Topic, &[ReadArg])) -> Reader<'a> {
        Reader { reading, map_args: None, maps_read: IndexSet::default(), visit }
    }

    fn read(&mut self, expr: &Expr, viewers: &[ReadArg]) {
        match expr.input() {
            // The evaluator says when the passing of time next matters.
            Input::Nothing | Input::Clock | Input::OtherTime => {}
            Input::Reality(inner) => return self.read(inner, &[]),
            Input::Beliefs { agent, value } => {
                self.read(agent, viewers);
                return self.read(value, &[viewers, &[self.arg(agent)]].concat());
            }
            Input::Existence => match (expr.ty, self.arg(expr)) {
                (Type::Entity(_), ReadArg::Any) => {}
                (Type::Entity(_), arg) => {
                    if self.reading.program.has_covert_removal {
                        self.read_sight(arg, viewers);
                    }
                    return self.add(Topic::Extent(TypeId::ENTITY), &[arg]);
                }
                (Type::Group(ty), _) => self.add(Topic::Extent(ty), &[ReadArg::Any]),
                _ => {}
            },
            Input::Fact(table, keys) => self.read_fact(table, keys, viewers),
            Input::Names => self.add(Topic::Table(TableId::NAME), &[ReadArg::Any]),
            Input::Function(reads, args) => self.read_function(reads, args, viewers),
            Input::Population(binder, value) => {
                self.read_binder(binder, viewers);
                return value.iter().for_each(|value| self.read(value, viewers));
            }
            Input::Occurrences(pattern) => {
                let args = self.terms(&pattern.terms);
                self.read_sight(args.first().copied().unwrap_or(ReadArg::Any), viewers);
                self.add(Topic::Event(pattern.event), &args);
            }
            Input::Signals(topic, terms) => self.add(topic, &self.terms(terms)),
            Input::Testimony(testimony) => self.read_testimony(testimony),
            Input::Map(map, args) => self.read_map(map, args, viewers),
        }
        expr.for_each_child(|child| self.read(child, viewers));
    }

    fn read_testimony(&mut self, Testimony { question, listener, claim, .. }: &Testimony) {
        let (args, topic) = (self.terms(&claim.args), claim.matter.topic());
        let table = match claim.matter {
            Matter::Fact(table) => Some(&self.reading.program.tables[table]),
            Matter::Deed(_) => None,
        };
        let is_symmetric = table.is_some_and(|it| it.kind == TableKind::Symmetric);
        self.add(topic, &args);
        if is_symmetric {
            self.add(topic, &args.iter().rev().copied().collect::<Args>());
        }
        if *question == TestimonyQuestion::Told
            || table.is_some_and(|it| it.visibility != Visibility::Seen)
        {
            return;
        }
        // An agent that sees something for itself becomes its own source.
        let listener = listener.as_ref().map_or(ReadArg::Any, |it| self.arg(it));
        for &subject in args.iter().take(1 + usize::from(is_symmetric)) {
            self.add(Topic::Motion, &[subject]);
            self.read_sight(subject, &[listener]);
        }
    }

    fn read_map(&mut self, map: MapId, args: &[Expr], viewers: &[ReadArg]) {
        // Maps that read maps can multiply the ways to call them. Past this many, detail is dropped.
        const MAX_PRECISE: usize = 256;
        let mut args: Vec<ReadArg> = args.iter().map(|arg| self.arg(arg)).collect();
        let mut viewers = viewers.to_vec();
        if self.maps_read.len() >= MAX_PRECISE {
            viewers.truncate(1);
            viewers.fill(ReadArg::Any);
            args.fill(ReadArg::Any);
        }
        if !self.maps_read.insert((map, args.clone(), viewers.clone())) {
            return;
        }
        let outer = self.map_args.replace(args);
        for expr in self.reading.program.maps[map].expressions() {
            self.read(expr, &viewers);
        }
        self.map_args = outer;
    }

    fn read_binder(&mut self, binder: &Binder, viewers: &[ReadArg]) {
        for variable in &binder.variables {
            let Domain::Entities(ty) = variable.domain else { continue };
            let arg = self.slot(variable.slot);
            self.add(Topic::Extent(ty), &[arg]);
            if !self.is_public(Type::Entity(ty)) {
                self.read_sight(arg, viewers);
            }
        }
        binder.expressions().for_each(|expr| self.read(expr, viewers));
    }

    fn read_fact(&mut self, id: TableId, keys: &[Expr], viewers: &[ReadArg]) {
        let table = &self.reading.program.tables[id];
        let args: Args = keys.iter().map(|key| self.arg(key)).collect();
        let is_symmetric = table.kind == TableKind::Symmetric;
        let subjects = if is_symmetric { 2 } else { 1 };
        let is_public = keys.iter().take(subjects).any(|key| self.is_public(key.ty));
        if table.visibility == Visibility::Seen && !is_public {
            args.iter().take(subjects).for_each(|subject| self.read_sight(*subject, viewers));
        }
        if is_symmetric {
            self.add(Topic::Table(id), &args.iter().rev().copied().collect::<Args>());
        }
        self.add(Topic::Table(id), &args);
    }

    fn read_function(&mut self, reads: Reads, args: &[Expr], viewers: &[ReadArg]) {
        match reads {
            Reads::Nothing => {}
            Reads::Area => self.read_area(&args[0]),
            Reads::Positions => self.read_positions(args, viewers),
            Reads::Containment => {
                self.read_positions(&args[..1], viewers);
                self.read_area(&args[1]);
            }
            Reads::Sight => {
                self.read_positions(args, viewers);
                self.add(Topic::Walls, &[]);
            }
            Reads::Line => {
                self.read_positions(args, viewers);
                self.add(Topic::Line, &[self.arg(&args[0])]);
            }
            Reads::Conduct | Reads::Pose => self.read_seen(Topic::Conduct, &args[0], viewers),
        }
    }

    fn read_positions(&mut self, args: &[Expr], viewers: &[ReadArg]) {
        for arg in args.iter().filter(|arg| may_be_entity(arg)) {
            self.read_seen(Topic::Motion, arg, viewers);
        }
    }

    fn read_area(&mut self, place: &Expr) {
        if may_be_entity(place) {
            self.add(Topic::Table(TableId::AREA), &[self.arg(place)]);
        }
    }

    /// Something about an entity that others learn by looking.
    fn read_seen(&mut self, topic: Topic, subject: &Expr, viewers: &[ReadArg]) {
        self.add(topic, &[self.arg(subject)]);
        if !self.is_public(subject.ty) {
            self.read_sight(self.arg(subject), viewers);
        }
    }

    /// All know the truth about it, so who sees it makes no difference.
    fn is_public(&self, ty: Type) -> bool {
        matches!(ty, Type::Entity(ty) if self.reading.program.types[ty].public)
    }

    /// A belief also changes when its subject comes into sight.
    fn read_sight(&mut self, subject: ReadArg, viewers: &[ReadArg]) {
        let is_about_itself =
            viewers == [subject] && !matches!(subject, ReadArg::Any | ReadArg::Attribute(..));
        if viewers.is_empty() || is_about_itself {
            return;
        }
        for &arg in viewers.iter().chain([&subject]) {
            self.add(Topic::Motion, &[arg]);
        }
        self.add(Topic::Walls, &[]);
    }

    /// What is known of a value before the run.
    fn arg(&self, expr: &Expr) -> ReadArg {
        let expr = expr.unnarrowed();
        let is_entity = matches!(expr.ty, Type::Entity(_));
        if let ExprKind::Slot(slot) = expr.kind
            && (is_entity || matches!(expr.ty, Type::Enum(_)))
        {
            return self.slot(slot);
        }
        if let ExprKind::Named(id) = expr.kind
            && is_entity
        {
            return ReadArg::Named(id);
        }
        if let ExprKind::Fact(table, keys) = &expr.kind
            && is_entity
            && let [key @ Expr { ty: Type::Entity(_), .. }] = &keys[..]
            && let ReadArg::Slot(slot) = self.arg(key)
        {
            return ReadArg::Attribute(slot, *table);
        }
        if let ExprKind::Apply(Function::Member, args) = &expr.kind
            && let ExprKind::Named(id) = args[0].kind
            && let ExprKind::Int(number @ 1..=0xffff_ffff) = args[1].kind
        {
            return ReadArg::Member(id, number as u32 - 1);
        }
        ReadArg::Any
    }

    fn slot(&self, slot: Slot) -> ReadArg {
        match &self.map_args {
            Some(args) => args.get(slot.0 as usize).copied().unwrap_or(ReadArg::Any),
            None if slot.0 < self.reading.bound_slots => ReadArg::Slot(slot),
            None => ReadArg::Any,
        }
    }

    fn terms(&self, terms: &Terms) -> Args {
        terms.iter().map(|term| term.as_ref().map_or(ReadArg::Any, |term| self.arg(term))).collect()
    }

    fn add(&mut self, topic: Topic, args: &[ReadArg]) {
        (self.visit)(topic, args);
    }
}

fn may_be_entity(expr: &Expr) -> bool {
    matches!(expr.ty, Type::Entity(_) | Type::Destination)
}
