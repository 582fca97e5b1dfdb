//! Saying and telling.

use crate::engine::Exec;
use crate::engine::core::threads::ThreadKey;
use crate::ir::{Expr, News, TableId, Topic, Type, Visibility};
use crate::world::{
    Author, Cause, Edit, EntityId, FactId, Frame, Mind, Outcome, Update, Value, Whereabouts, add,
};

impl Exec<'_> {
    pub(crate) fn say(&mut self, key: ThreadKey, speaker: &Expr, text: &Expr) -> Outcome {
        let Value::Entity(agent) = self.eval(key).value(speaker)? else {
            return self.fail_for_none(key, speaker);
        };
        let Value::Text(words) = self.eval(key).value(text)? else {
            return self.fail_for_none(key, text);
        };
        self.trace_speech(agent, &words, self.author(key));
        Ok(())
    }

    pub(crate) fn tell(
        &mut self,
        key: ThreadKey,
        [speaker, listener]: [&Expr; 2],
        news: &News,
    ) -> Outcome {
        let Value::Entity(teller) = self.eval(key).value(speaker)? else {
            return self.fail_for_none(key, speaker);
        };
        let Value::Entity(hearer) = self.eval(key).value(listener)? else {
            return self.fail_for_none(key, listener);
        };
        let (author, mut updates) = (self.author(key), Vec::new());
        self.world.begin_changes();
        match news {
            News::About(subject) => {
                let Value::Entity(entity) = self.eval(key).value(subject)? else {
                    return self.fail_for_none(key, subject);
                };
                self.trace_gossip([teller, hearer], entity, author);
                self.pass_on(teller, hearer, entity, author.cause);
            }
            News::Change(change) => {
                self.eval(key).believed_by(Some(teller)).news(change, hearer, &mut updates)?
            }
        }
        for update in &updates {
            let Some((fact, value)) = self.persuade(update, Some(teller), author)? else {
                continue;
            };
            let about = update.mind.filter(|mind| mind.via.is_some()).map(|mind| mind.agent);
            let said = if let Edit::Put(place) = update.edit { &place.into() } else { &value };
            self.trace_telling([teller, hearer], about, fact, said, author);
            if about.is_none() {
                let value = if let Edit::Put(place) = update.edit { place.into() } else { value };
                let args: Frame = [hearer.into(), teller.into(), value]
                    .into_iter()
                    .chain(update.args.iter().cloned())
                    .collect();
                self.signal(Topic::Hears(update.table), &args, author.cause);
            }
        }
        Ok(())
    }

    /// Changes a belief, and gives the fact with what it is now believed to be.
    pub(crate) fn persuade(
        &mut self,
        update: &Update,
        teller: Option<EntityId>,
        author: Author,
    ) -> Outcome<Option<(FactId, Value)>> {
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
        self.convince(mind, update, fact, &value, teller, author.cause);
        Ok(Some((fact, value)))
    }

    /// Gives a mind a value for a fact. What is believed to lie somewhere is believed to have no holder.
    pub(crate) fn convince(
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

    /// Tells all that the teller believes of an entity, secrets aside.
    fn pass_on(&mut self, teller: EntityId, listener: EntityId, entity: EntityId, cause: Cause) {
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
                // Not knowing where something is, is nothing to tell.
                if id != TableId::POS || Whereabouts::of(&value) != Whereabouts::Nowhere {
                    news.push((fact, value));
                }
            }
        }
        self.introduce(listener, entity, cause);
        news.into_iter().for_each(|(fact, value)| {
            self.inform(Mind::of(listener), fact, value, Some(teller), cause)
        });
    }

    pub(crate) fn inform(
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
        self.signal(Topic::Table(table), &args, cause);
        if matches!(table, TableId::POS | TableId::HOLDER) {
            self.signal(Topic::Motion, &args, cause);
        }
    }

    fn introduce(&mut self, agent: EntityId, entity: EntityId, cause: Cause) {
        if self.world.introduce(agent, entity) {
            self.signal_extents(entity, cause);
        }
    }
}
