//! Lowers conditions that are watched, and lists the signals that can change each.

use indexmap::IndexSet;

use super::Compiler;
use super::scope::Viewer;
use crate::ir::{
    Binder, Condition, ConditionId, Domain, Expr, ExprKind, Function, MapId, Program, Read,
    ReadArg, Slot, Spatial, TableId, TableKind, Terms, Topic, Type, TypeId, Visibility,
};
use crate::source::Code;
use crate::syntax::ast;

impl Compiler<'_> {
    pub(super) fn condition(&mut self, expr: &ast::Expr) -> ConditionId {
        let test = self.watched(expr, Type::Bool, "a condition");
        self.add_condition(test)
    }

    /// Lowers a value whose every change has to be noticed.
    pub(super) fn watched(&mut self, expr: &ast::Expr, ty: Type, place: &str) -> Expr {
        self.scope.is_watched = true;
        let value = self.steady(expr, ty, place);
        self.scope.is_watched = false;
        if let Some(now) = super::clock::stray_now(&value) {
            let is_here = now.span.file == value.span.file && value.span.to(now.span) == value.span;
            let span =
                if is_here && now.span.start >= value.span.start { now.span } else { value.span };
            let message = "this use of `now` changes all the time, so it cannot be watched";
            let help =
                "compare `now` itself, as in `now >= 1h` or `now - came > 5min`, or use `every`";
            self.refuse(Code::UNWATCHABLE, span, message, help);
        }
        self.check_watched_maps(&value);
        value
    }

    pub(super) fn add_condition(&mut self, expr: Expr) -> ConditionId {
        let reads = self.expr_reads(&expr);
        self.program.conditions.push(Condition { expr, reads })
    }

    /// What can change a value.
    pub(super) fn expr_reads(&self, expr: &Expr) -> Vec<Read> {
        let mut reader = self.reader();
        reader.read(expr, &self.viewers());
        reader.reads.into_iter().collect()
    }

    /// What can change the set of a rule's bindings.
    pub(super) fn binder_reads(&self, binder: &Binder) -> Vec<Read> {
        let mut reader = self.reader();
        reader.read_binder(binder, &self.viewers());
        reader.reads.into_iter().collect()
    }

    fn reader(&self) -> Reader<'_> {
        Reader {
            program: self.program,
            outer_slots: self.scope.next_slot,
            map_args: None,
            maps_read: IndexSet::new(),
            reads: IndexSet::new(),
        }
    }

    fn viewers(&self) -> Vec<ReadArg> {
        let viewer = self.scope.viewer.map(|viewer| match viewer {
            Viewer::Slot(slot) => ReadArg::Slot(slot),
            Viewer::Anyone => ReadArg::Any,
        });
        viewer.into_iter().collect()
    }
}

struct Reader<'a> {
    program: &'a Program,
    /// Slots below this have their values before the condition is evaluated.
    outer_slots: u32,
    /// Inside a map, what its parameters stand for. They are then the only slots that are known.
    map_args: Option<Vec<ReadArg>>,
    /// Each map that has been followed, with its arguments and viewers.
    maps_read: IndexSet<(MapId, Vec<ReadArg>, Vec<ReadArg>)>,
    reads: IndexSet<Read>,
}

impl Reader<'_> {
    fn read(&mut self, expr: &Expr, viewers: &[ReadArg]) {
        match &expr.kind {
            ExprKind::Really(inner) => return self.read(inner, &[]),
            ExprKind::Believes(parts) => {
                self.read(&parts[0], viewers);
                return self.read(&parts[1], &[viewers, &[self.arg(&parts[0])]].concat());
            }
            ExprKind::Slot(_) | ExprKind::Named(_) => match (expr.ty, self.arg(expr)) {
                (Type::Entity(_), ReadArg::Any) => {}
                (Type::Entity(_), arg) => self.add(Topic::Extent(TypeId::ENTITY), vec![arg]),
                (Type::Group(ty), _) => self.add(Topic::Extent(ty), vec![ReadArg::Any]),
                _ => {}
            },
            ExprKind::Apply(Function::Member, _) if self.arg(expr) != ReadArg::Any => {
                return self.add(Topic::Extent(TypeId::ENTITY), vec![self.arg(expr)]);
            }
            ExprKind::Fact(table, keys) => self.read_fact(*table, keys, viewers),
            ExprKind::Template(_) => self.add(Topic::Table(TableId::NAME), vec![ReadArg::Any]),
            ExprKind::Apply(Function::Spatial(function), args) => {
                self.read_space(*function, args, viewers)
            }
            ExprKind::Apply(
                Function::Principal | Function::Performing(_) | Function::Angle(_),
                args,
            ) => {
                self.add(Topic::Conduct, vec![self.arg(&args[0])]);
                if !self.is_public(args[0].ty) {
                    self.read_sight(self.arg(&args[0]), viewers);
                }
            }
            ExprKind::Fold(_, binder, value) => {
                self.read_binder(binder, viewers);
                return value.iter().for_each(|value| self.read(value, viewers));
            }
            ExprKind::Occurrences(_, pattern) => {
                let args = self.terms(&pattern.terms);
                self.read_sight(args.first().copied().unwrap_or(ReadArg::Any), viewers);
                self.add(Topic::Event(pattern.event), args);
            }
            ExprKind::Caused(patterns) => {
                self.add(Topic::Event(patterns[1].event), self.terms(&patterns[1].terms))
            }
            ExprKind::Breached(norm, terms) => self.add(Topic::Breach(*norm), self.terms(terms)),
            ExprKind::Moment(topic, terms) => self.add(*topic, self.terms(terms)),
            ExprKind::Concept(map, _, args) => self.read_map(*map, args, viewers),
            _ => {}
        }
        expr.for_each_child(|child| self.read(child, viewers));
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
        for expr in self.program.maps[map].expressions() {
            self.read(expr, &viewers);
        }
        self.map_args = outer;
    }

    fn read_binder(&mut self, binder: &Binder, viewers: &[ReadArg]) {
        for variable in &binder.variables {
            let Domain::Entities(ty) = variable.domain else { continue };
            let arg = self.slot(variable.slot);
            self.add(Topic::Extent(ty), vec![arg]);
            if !self.is_public(Type::Entity(ty)) {
                self.read_sight(arg, viewers);
            }
        }
        binder.filters.iter().for_each(|filter| self.read(&filter.test, viewers));
    }

    fn read_fact(&mut self, id: TableId, keys: &[Expr], viewers: &[ReadArg]) {
        let table = &self.program.tables[id];
        let args: Vec<ReadArg> = keys.iter().map(|key| self.arg(key)).collect();
        let is_symmetric = table.kind == TableKind::Symmetric;
        let subjects = if is_symmetric { 2 } else { 1 };
        let is_public = keys.iter().take(subjects).any(|key| self.is_public(key.ty));
        if table.visibility == Visibility::Seen && !is_public {
            args.iter().take(subjects).for_each(|subject| self.read_sight(*subject, viewers));
        }
        if is_symmetric {
            self.add(Topic::Table(id), args.iter().rev().copied().collect());
        }
        self.add(Topic::Table(id), args);
    }

    fn read_space(&mut self, function: Spatial, args: &[Expr], viewers: &[ReadArg]) {
        for expr in args.iter().filter(|arg| matches!(arg.ty, Type::Entity(_) | Type::Destination))
        {
            let arg = self.arg(expr);
            let is_container = function == Spatial::In && std::ptr::eq(expr, &args[1]);
            if is_container {
                self.add(Topic::Table(TableId::AREA), vec![arg]);
                continue;
            }
            self.add(Topic::Motion, vec![arg]);
            if !self.is_public(expr.ty) {
                self.read_sight(arg, viewers);
            }
        }
        match function {
            Spatial::Sees => self.add(Topic::Walls, Vec::new()),
            Spatial::LineLength => self.add(Topic::Line, vec![self.arg(&args[0])]),
            _ => {}
        }
    }

    /// All know the truth about it, so who sees it makes no difference.
    fn is_public(&self, ty: Type) -> bool {
        matches!(ty, Type::Entity(ty) if self.program.types[ty].public)
    }

    /// A belief also changes when its subject comes into sight.
    fn read_sight(&mut self, subject: ReadArg, viewers: &[ReadArg]) {
        let is_about_itself =
            viewers == [subject] && !matches!(subject, ReadArg::Any | ReadArg::Attribute(..));
        if viewers.is_empty() || is_about_itself {
            return;
        }
        for &arg in viewers.iter().chain([&subject]) {
            self.add(Topic::Motion, vec![arg]);
        }
        self.add(Topic::Walls, Vec::new());
    }

    fn arg(&self, expr: &Expr) -> ReadArg {
        match (&expr.kind, expr.ty) {
            (ExprKind::Apply(Function::Narrow(_), args), _) => self.arg(&args[0]),
            (ExprKind::Slot(slot), Type::Entity(_) | Type::Enum(_)) => self.slot(*slot),
            (ExprKind::Named(id), Type::Entity(_)) => ReadArg::Named(*id),
            (ExprKind::Fact(table, keys), Type::Entity(_)) => match &keys[..] {
                [key @ Expr { ty: Type::Entity(_), .. }] => match self.arg(key) {
                    ReadArg::Slot(slot) => ReadArg::Attribute(slot, *table),
                    _ => ReadArg::Any,
                },
                _ => ReadArg::Any,
            },
            (ExprKind::Apply(Function::Member, args), _) => match (&args[0].kind, &args[1].kind) {
                (ExprKind::Named(id), &ExprKind::Int(number @ 1..=0xffff_ffff)) => {
                    ReadArg::Member(*id, number as u32 - 1)
                }
                _ => ReadArg::Any,
            },
            _ => ReadArg::Any,
        }
    }

    fn slot(&self, slot: Slot) -> ReadArg {
        match &self.map_args {
            Some(args) => args.get(slot.0 as usize).copied().unwrap_or(ReadArg::Any),
            None if slot.0 < self.outer_slots => ReadArg::Slot(slot),
            None => ReadArg::Any,
        }
    }

    fn terms(&self, terms: &Terms) -> Vec<ReadArg> {
        terms.iter().map(|term| term.as_ref().map_or(ReadArg::Any, |term| self.arg(term))).collect()
    }

    fn add(&mut self, topic: Topic, args: Vec<ReadArg>) {
        self.reads.insert(Read { topic, args });
    }
}
