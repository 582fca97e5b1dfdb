//! Changes what agents believe.

use super::Writer;
use crate::ir::{TableId, Topic, Type, Visibility};
use crate::world::{
    Author, Cause, Edit, EntityId, FactId, Frame, Mind, Outcome, Update, Value, Whereabouts, add,
};

impl Writer<'_> {
    /// The fact that a change of belief is about, with what it would then be believed to be.
    pub fn new_belief(&mut self, update: &Update) -> Outcome<Option<(FactId, Value)>> {
        let (Some(mind), Some(fact)) =
            (update.mind, self.world.intern_fact(update.table, &update.args))
        else {
            return Ok(None);
        };
        let stamp = self.world.stamp();
        let value = match &update.edit {
            Edit::Set(value) => value.clone(),
            Edit::Put(place) => {
                self.world.area(*place, stamp).map_or((*place).into(), |area| area.centre().into())
            }
            Edit::Add(amount) => {
                let believed =
                    self.world.believed(mind, update.table, &self.world.facts()[fact].key, stamp).0;
                add(believed, amount).ok_or_else(|| crate::world::overflow(update.span))?
            }
        };
        Ok(Some((fact, self.show().bounded(update.table, value))))
    }

    /// Gives a mind a value for a fact. What is believed to lie somewhere is believed to have no holder.
    pub fn convince(
        &mut self,
        mind: Mind,
        update: &Update,
        fact: FactId,
        value: &Value,
        teller: Option<EntityId>,
        cause: Cause,
    ) {
        if update.table == TableId::POS
            && let Some(holder) = self.world.intern_fact(TableId::HOLDER, &update.args)
        {
            self.inform(mind, holder, Value::None, teller, cause);
        }
        self.inform(mind, fact, value.clone(), teller, cause);
    }

    /// All that the teller believes of an entity, secrets aside.
    pub fn news_about(&self, entity: EntityId, teller: EntityId) -> Vec<(FactId, Value)> {
        let (world, mind) = (&*self.world, Mind::of(teller));
        let mut news = Vec::new();
        for (id, table) in self.program.tables.entries() {
            if table.visibility != Visibility::Seen
                || !matches!(table.keys.first(), Some(Type::Entity(_)))
            {
                continue;
            }
            let positions = 0..1 + usize::from(world.facts().columns[id].is_symmetric);
            for &fact in
                positions.flat_map(|position| world.facts().mentioning(id, position, entity))
            {
                let value = match id {
                    TableId::POS => {
                        world.believed_whereabouts(mind, entity, world.stamp()).whereabouts.value()
                    }
                    _ => {
                        world.believed(mind, id, &world.facts()[fact].key, world.stamp()).0.clone()
                    }
                };
                // A teller who does not know where something is says nothing of its position.
                if id != TableId::POS || Whereabouts::of(&value) != Whereabouts::Nowhere {
                    news.push((fact, value));
                }
            }
        }
        news
    }

    pub fn inform(
        &mut self,
        mind: Mind,
        fact: FactId,
        value: Value,
        teller: Option<EntityId>,
        cause: Cause,
    ) {
        let (table, args): (_, Frame) =
            (self.world.facts()[fact].table, self.world.facts().args(fact).collect());
        for entity in args.iter().chain([&value]).filter_map(Value::entity) {
            self.introduce(mind.via.unwrap_or(mind.agent), entity, cause);
        }
        self.world.tell(mind, fact, value, teller, cause);
        self.kernel.signal(Topic::Table(table), &args, cause);
        if matches!(table, TableId::POS | TableId::HOLDER) {
            self.kernel.signal(Topic::Motion, &args, cause);
        }
    }

    pub fn introduce(&mut self, agent: EntityId, entity: EntityId, cause: Cause) {
        if self.world.introduce(agent, entity) {
            self.signal_extents(entity, cause);
        }
    }

    #[inline(never)]
    pub(super) fn change_belief(&mut self, update: &Update, mind: Mind, author: Author) -> Outcome {
        let Some((fact, value)) = self.new_belief(update)? else { return Ok(()) };
        self.convince(mind, update, fact, &value, None, author.cause);
        self.trace().belief(mind, fact, &value, author);
        let Some(id) = author.occurrence().filter(|_| mind.via.is_none()) else { return Ok(()) };
        // The cast that brought the belief about knows that the agent now has it.
        for member in self.world.involved_in(id).into_iter().filter(|it| *it != mind.agent) {
            self.convince(
                Mind::of(member).imagining(mind.agent),
                update,
                fact,
                &value,
                None,
                author.cause,
            );
        }
        Ok(())
    }
}
