//! What a snapshot has no place for.

use super::{Exporter, values};
use crate::engine::model::bindings::frame_of;
use crate::engine::model::thread::Thread;
use crate::ir::Recall;
use crate::save::migration::names::step_at;
use crate::save::supplement::{Countdown, Numbering, Patience, Supplement};
use crate::world::{Show, Status};

impl Exporter<'_> {
    pub(super) fn supplement(&self) -> Supplement {
        let log = self.world.occurrences();
        let withdrawn = log.entries().filter(|(_, it)| it.status == Status::Withdrawn);
        let weights = log
            .entries()
            .map(|(id, it)| (id.0, if it.is_merged { 0 } else { log.weight(id) as u64 }));
        let recalls = log.traits.entries().filter(|(_, it)| it.recall < Recall::Everything);
        Supplement {
            withdrawn: withdrawn.map(|(id, _)| id.0).collect(),
            weights: weights.filter(|(_, weight)| *weight != 1).collect(),
            recalls: recalls
                .map(|(id, it)| (self.names.events[id].clone(), it.recall as u8))
                .collect(),
            has_lost_nested_beliefs: self.world.has_lost_nested_beliefs(),
            failure_counts: Some(self.failure_counts()),
            numberings: self.numberings(),
            countdowns: self.countdowns(),
            patiences: self.patiences(),
        }
    }

    fn failure_counts(&self) -> Vec<(String, String, u64)> {
        let counts =
            self.failures.counts_in_words(Show { program: self.program, world: self.world });
        counts
            .into_iter()
            .map(|((event, words), count)| (self.names.events[event].clone(), words, count))
            .collect()
    }

    /// The numbers follow from the snapshot, unless some of the type have been forgotten.
    fn numberings(&self) -> Vec<Numbering> {
        let entities = self.world.entities();
        let thinned =
            self.program.types.ids().filter(|&ty| entities.ever(ty).len() < entities.made_of(ty));
        let numbering = |ty| Numbering {
            ty: self.names.types[ty].clone(),
            made: entities.made_of(ty) as u32,
            numbers: entities.numbers_of(ty),
        };
        thinned.map(numbering).collect()
    }

    fn countdowns(&self) -> Vec<Countdown> {
        let mut all = self.systems.periods.clone();
        all.sort_by_key(|countdown| (countdown.rule, &countdown.binding));
        let countdowns = all.into_iter().map(|it| Countdown {
            rule: self.names.rules[it.rule].clone(),
            binding: values(&frame_of(&self.program.rules[it.rule].binder, &it.binding).0),
            first_draw: it.first_draw,
            length: it.length,
            share: it.share,
            since: it.since,
            timer: it.length.and_then(|_| self.timer(it.timer)),
        });
        countdowns.collect()
    }

    fn patiences(&self) -> Vec<Patience> {
        let patience = |(position, key)| {
            let thread: &Thread = &self.threads[key];
            let patience = thread.turn.as_ref()?.patience?;
            Some(Patience {
                thread: position,
                left: patience.left,
                running: patience
                    .running
                    .and_then(|(since, timer)| Some((since, self.timer(timer)?))),
                otherwise: step_at(&self.program.scripts[thread.script?], patience.otherwise),
            })
        };
        (0..).zip(self.threads_in_order()).filter_map(patience).collect()
    }
}
