//! Lowers `world` blocks to the program that builds the starting world.

use super::order::dependencies_first;
use super::schema::needs_entities;
use super::sheets::{Cell, Layout, Sheet};
use super::symbols::Global;
use super::types::invalid;
use super::{Compiler, Scope};
use crate::ir::{
    Barrier, Expr, ExprKind, Id, NamedId, Population, SetupPart, Shape, Slot, TableId, Type, TypeId,
};
use crate::source::{Code, Loader, Span, listed};
use crate::syntax::ast::{self, Spanned, WorldLine};

impl Compiler<'_> {
    pub(super) fn declare_entities(
        &mut self,
        lines: &[Spanned<WorldLine>],
        loader: &dyn Loader,
    ) -> Vec<(NamedId, Option<Sheet>)> {
        let entities = lines.iter().filter_map(|line| match &line.node {
            WorldLine::Entity(entity) => Some(self.declare_entity(entity, loader)),
            WorldLine::Map(path) => {
                self.declare_floor_plan(path, loader);
                None
            }
            _ => None,
        });
        entities.collect()
    }

    fn declare_entity(
        &mut self,
        entity: &ast::Entity,
        loader: &dyn Loader,
    ) -> (NamedId, Option<Sheet>) {
        let (name, ty) = (&entity.name, self.entity_type(&entity.ty, "what a world holds"));
        let is_group = entity.count.is_some() || entity.table.is_some();
        let id = self.program.setup.named.push(Population {
            name: name.text.clone(),
            span: name.span,
            ty: ty.unwrap_or(TypeId::ENTITY),
            count: is_group.then(|| invalid(name.span)),
            index: Slot(0),
            place: None,
            values: Vec::new(),
            rows: Vec::new(),
            members: None,
        });
        self.symbols.untyped.extend(ty.is_none().then_some(id));
        self.declare(|names| &mut names.globals, name, Global::Named(id));
        let Some(path) = &entity.table else { return (id, None) };
        let name_column = |row: &[Cell]| row.iter().position(|cell| cell.word() == "name");
        let layout = Layout {
            name_column: &name_column,
            header_words: "with a `name` column",
            is_known: &|_| false,
        };
        let sheet = self.read_sheet(path, loader, &layout);
        // The first column may hold the row numbers that a data frame writes with no heading.
        let sheet = sheet.filter(|sheet| self.check_headings(sheet, 1).is_some());
        self.symbols.lacks_a_file |= sheet.is_none();
        if let Some(sheet) = &sheet {
            self.declare_members(id, sheet, name_column(&sheet.header).unwrap_or(0));
        }
        (id, sheet)
    }

    pub(super) fn lower_world(
        &mut self,
        lines: &[Spanned<WorldLine>],
        entities: Vec<(NamedId, Option<Sheet>)>,
    ) {
        let mut entities = entities.into_iter();
        for line in lines {
            self.scope = Scope::default();
            match &line.node {
                WorldLine::Entity(entity) => {
                    let Some((id, sheet)) =
                        entities.next().filter(|(id, _)| !self.symbols.untyped.contains(id))
                    else {
                        continue;
                    };
                    let population =
                        self.population(entity, self.program.setup.named[id].ty, sheet.as_ref());
                    let count = population.count.iter();
                    count.for_each(|count| {
                        self.forbid_reading(count, "the size of a group", needs_entities)
                    });
                    let members = self.program.setup.named[id].members.take();
                    self.program.setup.named[id] = Population { members, ..population };
                    self.choose_labels(id);
                }
                WorldLine::Wall { corners, transparent, present } => {
                    if corners.len() < 2 {
                        self.refuse(
                            Code::WRONG_ARGUMENTS,
                            line.span,
                            "a wall needs two or more points",
                            "as in `wall (0, 0), (4, 0)`",
                        );
                    }
                    let corners = corners
                        .iter()
                        .map(|corner| self.stored(corner, Type::Point, false))
                        .collect();
                    let present = present.as_ref().map(|test| self.condition(test));
                    self.add_barrier(Shape::Wall { corners, present }, *transparent, line.span);
                }
                WorldLine::Obstacle { area, transparent } => {
                    let shape = Shape::Obstacle(self.stored(area, Type::Area, false));
                    self.add_barrier(shape, *transparent, line.span);
                }
                WorldLine::Map(_) => self.lower_floor_plan(),
                WorldLine::Clock(start) => self.lower_clock(start),
                WorldLine::Set(changes) => {
                    let changes = self.changes(changes);
                    self.program.setup.changes.push(changes);
                }
                WorldLine::Start(request) => {
                    let request = self.request(request);
                    self.program.setup.requests.extend(request);
                }
            }
        }
    }

    pub(super) fn add_barrier(&mut self, shape: Shape, transparent: bool, span: Span) {
        self.program.setup.barriers.push(Barrier { span, transparent, shape });
    }

    pub(super) fn population(
        &mut self,
        entity: &ast::Entity,
        ty: TypeId,
        sheet: Option<&Sheet>,
    ) -> Population {
        let span = entity.name.span;
        let rows = sheet.map_or(Vec::new(), |sheet| self.sheet_values(sheet, ty));
        let count = match (&entity.count, &entity.table) {
            (Some(count), _) => Some(self.stored(count, Type::Int, false)),
            (_, Some(_)) => {
                Some(Expr { kind: ExprKind::Int(rows.len() as i64), ty: Type::Int, span })
            }
            _ => None,
        };
        let population = self.nested(|compiler| {
            let index = match count {
                Some(_) => compiler.scope.bind_word("index", Type::Int, span),
                None => compiler.scope.new_slot(),
            };
            compiler.scope.bind_word("self", Type::Entity(ty), span);
            let place = entity.place.as_ref().map(|place| compiler.typed(place, Type::PLACE));
            let values =
                compiler.attribute_values(ty, entity.values.iter().map(|it| (&it.name, &it.value)));
            Population {
                name: entity.name.text.clone(),
                span,
                ty,
                count,
                index,
                place,
                values,
                rows,
                members: None,
            }
        });
        if population.values.len() == entity.values.len()
            && entity.table.is_some() == sheet.is_some()
        {
            let spans = sheet.map(|sheet| sheet.rows.iter().map(|cells| cells[0].span).collect());
            self.check_complete(&population, spans);
        }
        population
    }

    /// Reports the attributes that have no default and are given no value.
    pub(super) fn check_complete(&mut self, population: &Population, row_spans: Option<Vec<Span>>) {
        let gives =
            |values: &[(TableId, Expr)], table| values.iter().any(|(given, _)| *given == table);
        let lineage = || self.program.lineage(population.ty);
        let needed: Vec<TableId> = lineage()
            .flat_map(|ty| self.symbols.attributes[ty].values().map(|(table, _)| *table))
            .filter(|&table| !table.is_built_in() && !self.program.tables[table].optional)
            .filter(|&table| !lineage().any(|ty| gives(&self.program.types[ty].defaults, table)))
            .filter(|&table| {
                !gives(&population.values, table)
                    && !self.may_be_hidden(&self.program.tables[table].name)
            })
            .collect();
        let members: Vec<(&[(TableId, Expr)], Span)> = match row_spans {
            Some(spans) => population.rows.iter().map(Vec::as_slice).zip(spans).collect(),
            None => vec![(&[], population.span)],
        };
        for (values, span) in members {
            let missing = needed.iter().filter(|&&table| !gives(values, table));
            let names: Vec<String> =
                missing.map(|&table| format!("`{}`", self.program.tables[table].name)).collect();
            if !names.is_empty() {
                let message = format!("{} has no value here", listed(&names, "and"));
                let help = "give it one, or give the attribute a default, or a `?` after its type";
                return self.refuse(Code::MISSING, span, message, help);
            }
        }
    }

    /// Places and walls come first, so that the rest can be put among them.
    pub(super) fn order_setup(&mut self) {
        let setup = &self.program.setup;
        let is_place = |id: &NamedId| self.program.is_a(setup.named[*id].ty, TypeId::PLACE);
        let (places, mut others): (Vec<NamedId>, Vec<NamedId>) =
            setup.named.ids().partition(is_place);
        // Agents that are scattered over a place keep clear of those whose positions are given.
        others.sort_by_key(|&id| setup.named[id].place.is_some());
        let mut parts: Vec<SetupPart> = places.into_iter().map(SetupPart::Attributes).collect();
        parts.extend((0..setup.barriers.len()).map(SetupPart::Barrier));
        parts.extend(others.into_iter().map(SetupPart::Attributes));
        let mut position = vec![0; setup.named.len()];
        for (at, part) in parts.iter().enumerate() {
            if let SetupPart::Attributes(id) = part {
                position[id.index()] = at;
            }
        }
        let edges = parts
            .iter()
            .enumerate()
            .flat_map(|(at, part)| self.read_by(*part).into_iter().map(move |id| (at, id)));
        let edges: Vec<_> = edges
            .map(|(at, id)| (at, position[id.index()]))
            .filter(|(from, to)| from != to)
            .collect();
        let order = dependencies_first(parts.len(), &edges);
        for cycle in &order.cycles {
            let named = cycle.iter().filter_map(|&at| match parts[at] {
                SetupPart::Attributes(id) => Some(&self.program.setup.named[id]),
                SetupPart::Barrier(_) => None,
            });
            let (names, spans): (Vec<String>, Vec<Span>) =
                named.take(5).map(|it| (format!("`{}`", it.name), it.span)).unzip();
            let message = format!("{} each read the other as they are made", listed(&names, "and"));
            self.refuse(
                Code::CIRCULAR,
                spans[0],
                message,
                "give one of the values on a `set` line, which comes later",
            );
        }
        self.program.setup.order = order.nodes.into_iter().map(|at| parts[at]).collect();
    }

    /// The entities whose attributes a part of the setup reads. Only naming one needs nothing of it.
    fn read_by(&self, part: SetupPart) -> Vec<NamedId> {
        let mut read = Vec::new();
        let mut note = |expr: &Expr| {
            expr.walk(&mut |part| {
                read.extend(if let ExprKind::Named(id) = part.kind { Some(id) } else { None })
            });
        };
        let values: Vec<&Expr> = match part {
            SetupPart::Barrier(at) => match &self.program.setup.barriers[at].shape {
                Shape::Wall { corners, .. } => corners.iter().collect(),
                Shape::Obstacle(area) => vec![area],
            },
            SetupPart::Attributes(id) => {
                let population = &self.program.setup.named[id];
                population.place.iter().for_each(&mut note);
                let defaults = self
                    .program
                    .lineage(population.ty)
                    .flat_map(|ty| &self.program.types[ty].defaults);
                population.values.iter().chain(defaults).map(|(_, value)| value).collect()
            }
        };
        for value in values {
            if value.find(&Expr::reads_the_world).is_some() {
                note(value);
            }
        }
        read
    }
}
