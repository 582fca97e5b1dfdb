//! Makes and removes entities.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::engine::Exec;
use crate::engine::model::live::LiveKey;
use crate::ir::{Expr, ExprKind, Function, IdVec, Population, Slot, TableId, Topic, TypeId};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{
    Author, Cause, Entity, EntityId, Eval, Frame, Outcome, Randomness, Stamp, StreamPositions,
    Value, set_slot,
};

/// The most entities that are there at once.
const MAX_ENTITIES: usize = 2_000_000;

/// For each type, the defaults that are worked out for each entity: a type, and a position among its own.
pub(crate) type FreshDefaults = IdVec<TypeId, Vec<(TypeId, usize)>>;

fn is_shared(table: TableId, default: &Expr) -> bool {
    let varies = |part: &Expr| {
        part.is_random()
            || part.reads_the_world()
            || matches!(part.kind, ExprKind::Slot(_) | ExprKind::Apply(Function::Member, _))
    };
    !matches!(table, TableId::POS | TableId::HOLDER) && default.find(&varies).is_none()
}

impl Exec<'_> {
    /// A default that is the same for all of a type is stored once, and not for each entity.
    pub(crate) fn set_defaults(&mut self) -> Outcome {
        let program = self.program;
        for (id, table) in program.tables.entries() {
            let Some(default) = &table.default else { continue };
            let value = self.reality(&mut Frame::new()).value(default)?;
            self.world.set_default(id, None, value);
        }
        for ty in program.types.ids() {
            let mut nearest = std::collections::BTreeMap::new();
            for owner in program.lineage(ty) {
                for (position, (table, _)) in program.types[owner].defaults.iter().enumerate() {
                    nearest.entry(*table).or_insert((owner, position));
                }
            }
            let mut fresh = Vec::new();
            for (table, (owner, position)) in nearest {
                let default = &program.types[owner].defaults[position].1;
                if is_shared(table, default) {
                    let value = self.reality(&mut Frame::new()).value(default)?;
                    self.world.set_default(table, Some(ty), value);
                } else {
                    fresh.push((owner, position));
                }
            }
            self.state.fresh_defaults.push(fresh);
        }
        Ok(())
    }

    /// Makes an entity or a group, with no attributes yet.
    pub(crate) fn make(
        &mut self,
        population: &Population,
        count: Option<Value>,
        author: Author,
    ) -> Outcome<Value> {
        let size = count.as_ref().map_or(Some(1), |count| usize::try_from(count.int()?).ok());
        let span = population.count.as_ref().map_or(population.span, |count| count.span);
        let Some(size) = size else {
            return Err(Diagnostic::error(
                Code::BAD_VALUE,
                span,
                "the size of a group has to be 0 or more",
            ));
        };
        if size > MAX_ENTITIES.saturating_sub(self.world.entities().present_count()) {
            return Err(Diagnostic::error(
                Code::TOO_MUCH,
                span,
                format!("a world holds at most {MAX_ENTITIES} entities"),
            ));
        }
        Ok(self.world.add_entities(self.program, population, count.map(|_| size as u32), author))
    }

    /// Whether there is nothing to furnish its entities with.
    pub(crate) fn is_bare(&self, population: &Population) -> bool {
        population.values.is_empty()
            && population.rows.is_empty()
            && population.place.is_none()
            && self.state.fresh_defaults[population.ty].is_empty()
            && !self.program.is_a(population.ty, TypeId::PLACE)
    }

    /// Gives new entities their attributes, and puts them in their place.
    pub(crate) fn initialize(
        &mut self,
        population: &Population,
        made: &Value,
        frame: &mut Frame,
        author: Author,
    ) -> Outcome {
        if self.is_bare(population) {
            return Ok(());
        }
        let mut crowds: IndexMap<EntityId, Vec<EntityId>, FxBuildHasher> = IndexMap::default();
        for (position, entity) in made.entities().enumerate() {
            let row = population.rows.get(position).map_or(&[][..], Vec::as_slice);
            let is_in =
                |values: &[(TableId, Expr)], table| values.iter().any(|(given, _)| *given == table);
            let is_given = |table| is_in(row, table) || is_in(&population.values, table);
            self.give_defaults(entity, false, &is_given, author)?;
            if !population.values.is_empty() || population.place.is_some() {
                set_slot(frame, population.index, Value::Int(position as i64 + 1));
                set_slot(frame, Slot(population.index.0 + 1), entity.into());
            }
            for (table, value) in
                row.iter().chain(population.values.iter().filter(|(table, _)| !is_in(row, *table)))
            {
                self.give(entity, *table, value, frame, author)?;
            }
            self.give_defaults(entity, true, &is_given, author)?;
            self.check_memory(population.span)?;
            if self.program.is_a(population.ty, TypeId::PLACE) {
                self.world.map_place(self.program, entity);
            }
            let Some(place) = &population.place else { continue };
            match self.attribute_value(entity, TableId::HOLDER, place, frame)? {
                Value::Entity(found)
                    if self.world.entities()[entity].is_agent && population.count.is_some() =>
                {
                    crowds.entry(found).or_default().push(entity);
                }
                Value::Entity(found) => self.put(entity, found, author, place.span)?,
                _ => {}
            }
        }
        let span = population.place.as_ref().map_or(population.span, |place| place.span);
        crowds.iter().try_for_each(|(place, crowd)| self.put_crowd(crowd, *place, author, span))
    }

    /// Defaults that read `self` wait for the values that were given.
    fn give_defaults(
        &mut self,
        entity: EntityId,
        reads_self: bool,
        is_given: &dyn Fn(TableId) -> bool,
        author: Author,
    ) -> Outcome {
        let ty = self.world.entities()[entity].ty;
        for next in 0..self.state.fresh_defaults[ty].len() {
            let (owner, position) = self.state.fresh_defaults[ty][next];
            let (table, default) = &self.program.types[owner].defaults[position];
            if !is_given(*table)
                && default.find(&|part| matches!(part.kind, ExprKind::Slot(Slot(0)))).is_some()
                    == reads_self
            {
                self.give(
                    entity,
                    *table,
                    default,
                    &mut Frame::from_elem(entity.into(), 1),
                    author,
                )?;
            }
        }
        Ok(())
    }

    pub(crate) fn give(
        &mut self,
        entity: EntityId,
        table: TableId,
        expr: &Expr,
        frame: &mut Frame,
        author: Author,
    ) -> Outcome {
        let value = self.attribute_value(entity, table, expr, frame)?;
        let Some(fact) = self.world.intern_fact(table, &[entity.into()]) else { return Ok(()) };
        self.assign(fact, value, author, expr.span)
    }

    /// Each attribute has a stream of its own, so that adding one leaves the others as they were.
    pub(crate) fn attribute_value(
        &self,
        entity: EntityId,
        table: TableId,
        expr: &Expr,
        frame: &mut Frame,
    ) -> Outcome<Value> {
        let mut streams = StreamPositions::default();
        let mut eval = Eval::new(self.program, self.world, frame);
        eval.randomness = Randomness::Drawn(
            &mut streams,
            self.world.entities()[entity].stream.named(&self.program.tables[table].name),
        );
        eval.value(expr)
    }

    /// Tells of an entity that has been spawned.
    pub(crate) fn announce_spawn(&mut self, entity: EntityId, author: Author) {
        self.trace_spawn(entity, author);
        self.signal_extents(entity, author.cause);
        self.offer(entity);
    }

    #[inline]
    pub(crate) fn signal_extents(&mut self, entity: EntityId, cause: Cause) {
        if self.state.subscriptions.hears_any_like(Topic::Extent(TypeId::ENTITY)) {
            for ty in self.program.lineage(self.world.entities()[entity].ty) {
                self.signal(Topic::Extent(ty), &[entity.into()], cause);
            }
        }
    }

    pub(crate) fn remove(
        &mut self,
        entity: EntityId,
        remover: Option<LiveKey>,
        author: Author,
    ) -> Outcome {
        let Entity { ty, is_agent, stream, removed: Stamp::NEVER, .. } =
            self.world.entities()[entity]
        else {
            return Ok(());
        };
        self.world.begin_changes();
        if self.world.facts().mentions(entity) {
            self.signal_referrers(entity, author)?;
        }
        self.trace_removal(entity, author);
        let was_on_map = self.world.remove_entity(self.program, entity, author.cause);
        if !is_agent && !self.state.holds[entity].holders.is_empty() {
            self.state.pools.give_back(entity, ty);
        }
        if was_on_map {
            self.state.streams.forget(stream.named("in"));
        }
        self.state.streams.forget(stream);
        self.signal_extents(entity, author.cause);
        if self.state.subscriptions.hears_any_like(Topic::Motion) {
            self.signal(Topic::Motion, &[entity.into()], author.cause);
            self.signal(Topic::Footing, &[entity.into()], author.cause);
        }
        self.remove_from_occurrences(entity, remover)?;
        self.state.holds.retire(entity);
        if is_agent {
            self.world.pack_past_of(entity);
        }
        Ok(())
    }

    /// The facts whose value is an entity that is being removed are to read as `none`, and what it holds is set down.
    #[inline(never)]
    fn signal_referrers(&mut self, entity: EntityId, author: Author) -> Outcome {
        for fact in self.world.facts().referring_to(entity) {
            let subject = || EntityId(self.world.facts()[fact].key[0] as u32);
            match self.world.facts()[fact].table {
                TableId::HOLDER if self.world.entities().is_present(subject()) => {
                    self.hand_over(subject(), None, author, Span::default())?
                }
                TableId::POS => self.signal_motion(subject(), author.cause),
                _ => self.signal_fact(fact, author.cause),
            }
        }
        Ok(())
    }
}
