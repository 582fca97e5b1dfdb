//! What has happened: occurrences, which keep their ids, and breaches and draws.

use rustc_hash::FxHashSet;

use super::values::{check_counts, real, role_sources, variable_types};
use super::{Importer, Migrated, ensure, find, nonsense, pick};
use crate::engine::model::reasons::Reason;
use crate::ir::{EventId, Mask, Recall};
use crate::save::sections as saved;
use crate::world::{
    Details, Happening, OccurrenceId, Restorer, Stamp, Status, Stream, StreamPositions,
};

impl Importer<'_> {
    pub(super) fn restore_history(&mut self) -> Migrated {
        let past = &self.saved.world;
        let [_, next_occurrence, next_joint] = past.next_numbers;
        self.engine.state.restoring().lives.restore_next_number(next_occurrence);
        for joint in &past.joint_causes {
            let causes =
                joint.causes.iter().map(|cause| self.cause(*cause)).collect::<Migrated<_>>()?;
            ensure(
                joint.number < next_joint && self.restorer().add_relay(joint.number, causes),
                "its causes are out of order",
            )?;
        }
        past.occurrences.iter().try_for_each(|occurrence| self.restore_occurrence(occurrence))?;
        self.restorer().skip_to_relay(next_joint);
        self.restorer().skip_to_occurrence(next_occurrence);
        check_counts(past.events.iter().map(|event| event.times_begun))?;
        for event in &past.events {
            if let Some(id) = self.new.events.find(&event.name) {
                self.restorer().set_times_begun(id, event.times_begun);
            }
        }
        self.restore_summary()?;
        self.restore_failure_counts()?;
        for &event in &self.engine.program.asked_events {
            self.engine.world.index_event(event);
        }
        self.restore_streams()?;
        self.restore_breaches()
    }

    fn restore_streams(&mut self) -> Migrated {
        let saved::Streams { draws, owners } = &self.saved.streams;
        check_counts(draws.iter().map(|(_, count)| *count))?;
        let draws = draws.iter().map(|&(stream, count)| (Stream(stream), count));
        let owners =
            owners.iter().map(|&(stream, owner)| Ok((Stream(stream), self.entity(owner)?)));
        let owners = owners.collect::<Migrated<_>>()?;
        self.engine.state.kernel.streams.restore(StreamPositions(draws.collect()), owners);
        Ok(())
    }

    /// This comes once all history is in. Another horizon sweeps at its own times.
    pub(super) fn restore_sweeps(&mut self) -> Migrated {
        let saved = &self.saved.world.horizon;
        if let Some((time, more)) =
            saved.next_sweep.filter(|_| saved.length == self.engine.world.horizon())
        {
            self.restorer().set_next_sweep(time, usize::try_from(more).unwrap_or(usize::MAX));
        }
        let unlisted = saved.unlisted.iter().map(|&number| self.entity(number));
        let mut unlisted = unlisted.collect::<Migrated<FxHashSet<_>>>()?;
        unlisted.retain(|entity| !self.engine.world.entities().is_present(*entity));
        if !unlisted.is_empty() {
            self.restorer().list_only(|entity| !unlisted.contains(&entity));
        }
        Ok(())
    }

    fn restore_failure_counts(&mut self) -> Migrated {
        let counts = self.engine.state.restoring().failures;
        let Some(saved) = &self.saved.failures.counts else {
            let failed = self
                .engine
                .world
                .occurrences()
                .entries()
                .filter(|(_, it)| it.status == Status::Failed);
            failed.for_each(|(_, it)| {
                counts.restore_count(it.event, "that was before the run was saved", 1)
            });
            return Ok(());
        };
        for (name, words, count) in saved {
            ensure(*count <= u32::MAX.into(), "a count is out of range")?;
            self.new
                .events
                .find(name)
                .into_iter()
                .for_each(|event| counts.restore_count(event, words, *count));
        }
        Ok(())
    }

    /// What a horizon has left of older occurrences.
    fn restore_summary(&mut self) -> Migrated {
        let saved = &self.saved.world.horizon;
        let known = saved.known_weights.iter().map(|&(id, agent, weight)| {
            ensure(weight <= u32::MAX.into(), "it counts what has not happened")?;
            Ok((OccurrenceId(id), self.entity(agent)?, weight as usize))
        });
        let known = known.collect::<Migrated<Vec<_>>>()?;
        let (world, reads) = (&mut *self.engine.world, &self.engine.program.past_reads);
        for &(number, weight) in &self.saved.world.horizon.weights {
            let has_ended = world
                .occurrences()
                .get(OccurrenceId(number))
                .is_some_and(|it| !it.status.is_live());
            ensure(has_ended && weight <= u32::MAX.into(), "it counts what has not happened")?;
            Restorer::of(world).set_weight(OccurrenceId(number), weight as usize);
        }
        for (id, agent, weight) in known {
            Restorer::of(world).set_known_weight(id, agent, weight);
        }
        let mut blurred = FxHashSet::default();
        for (name, saved_roles) in &saved.named_roles {
            let Some((old, event)) = self.old.events.find(name).zip(self.new.events.find(name))
            else {
                continue;
            };
            let sources =
                role_sources(&self.old.program.events[old], &self.engine.program.events[event]);
            let is_lost =
                |source: &Option<usize>| source.is_some_and(|role| saved_roles & 1 << role == 0);
            let lost = sources.iter().zip(0..Mask::BITS).filter(|(source, _)| is_lost(source));
            let lost: Mask = lost.fold(0, |mask, (_, role)| mask | 1 << role);
            Restorer::of(world).set_named_roles(event, !lost | reads.named_roles(event));
            blurred.extend((lost & reads.named_roles(event) != 0).then_some(event));
        }
        for (name, level) in &self.saved.world.horizon.recalls {
            let recall =
                *pick(&[Recall::Nothing, Recall::Outcomes, Recall::Knowledge], (*level).into())?;
            let Some(event) = self.new.events.find(name) else { continue };
            // The run has to go on, so a new question is answered from what is left.
            Restorer::of(world).set_recall(event, recall.max(reads.of_event(event)));
            if (recall < reads.of_event(event) || blurred.contains(&event)) && self.edit.is_made {
                self.report.losses.push(format!(
                    "dropped the older history of {name}: `--keep` had forgotten it"
                ));
            }
        }
        let has_lost = self.saved.world.horizon.has_lost_nested_beliefs;
        Restorer::of(world).set_has_lost_nested_beliefs(has_lost && !reads.has_nested_beliefs);
        if has_lost && reads.has_nested_beliefs && self.edit.is_made {
            self.report.losses.push(
                "dropped older beliefs about beliefs: `--keep` had forgotten them".to_owned(),
            );
        }
        Ok(())
    }

    /// An event of the save, in the old program and the new.
    pub(super) fn event(&self, position: u32) -> Migrated<(EventId, Option<EventId>)> {
        let old = *pick(&self.events, position)?;
        Ok((old, self.old.events.counterpart(old, &self.new.events)))
    }

    fn restore_occurrence(&mut self, saved: &saved::Occurrence) -> Migrated {
        let (old, new) = self.event(saved.event)?;
        let new = new.ok_or_else(|| nonsense("two events have one name"))?;
        let (cast, cause) = (self.cast(&saved.roles, old, new)?.0, self.cause(saved.cause)?);
        let (parent, requested) = (saved.parent.map(OccurrenceId), self.stamp(saved.requested)?);
        let is_in_order =
            saved.parent < Some(saved.number) && saved.number < self.saved.world.next_numbers[1];
        ensure(
            is_in_order && self.restorer().skip_to_occurrence(saved.number),
            "its occurrences are out of order",
        )?;
        let id = Restorer::of(self.engine.world).add_occurrence(
            new,
            cast.into_iter().collect(),
            parent,
            (cause, *pick(&self.sites, saved.site)?),
            requested,
        );

        let pauses = saved.details.as_ref().map_or(&[][..], |details| &details.pauses);
        ensure(
            saved.begun.is_some() || pauses.is_empty(),
            "an occurrence pauses before it begins",
        )?;
        let turns = [Status::Running, Status::Suspended].into_iter().cycle();
        let end = saved.end.as_ref().map(|end| match *end {
            saved::End::Done(stamp) => (stamp, Status::Done),
            saved::End::Failed(stamp, _)
                if self.saved.world.withdrawn.binary_search(&saved.number).is_ok() =>
            {
                (stamp, Status::Withdrawn)
            }
            saved::End::Failed(stamp, _) => (stamp, Status::Failed),
        });
        let mut last = requested;
        for (stamp, status) in saved.begun.iter().chain(pauses).copied().zip(turns).chain(end) {
            let stamp = self.stamp(stamp)?;
            ensure(std::mem::replace(&mut last, stamp) <= stamp, "an occurrence runs backwards")?;
            self.restorer().change_status(id, status, stamp);
        }
        if let Some(saved::End::Failed(_, reason)) = &saved.end {
            self.engine
                .state
                .restoring()
                .failures
                .insert(id, Reason::Saved(reason.as_str().into()));
        }
        saved.details.as_ref().map_or(Ok(()), |details| self.restore_details(id, details, old))
    }

    fn restore_details(
        &mut self,
        id: OccurrenceId,
        saved: &saved::Details,
        old: EventId,
    ) -> Migrated {
        let new = self.engine.world.occurrences()[id].event;
        let cast = |(until, roles): &(saved::Stamp, Vec<saved::Value>)| {
            Ok((self.stamp(*until)?, self.cast(roles, old, new)?.0.into_iter().collect()))
        };
        let casts = saved.earlier_casts.iter().map(cast).collect::<Migrated<_>>()?;
        let mut reached: Vec<(usize, Stamp)> = Vec::new();
        for (name, stamp) in &saved.states_reached {
            reached.extend(self.state_of(new, name).zip(Some(self.stamp(*stamp)?)));
        }
        let details = Details {
            pauses: Vec::new(),
            earlier_casts: casts,
            states_reached: reached.into_iter().collect(),
            delegator: self.entity_if_any(saved.delegator)?,
            audible: saved.audible.map(real).transpose()?,
            priorities: saved.priorities.clone(),
        };
        self.restorer().set_details(id, details);
        Ok(())
    }

    pub(super) fn state_of(&self, net: EventId, name: &str) -> Option<usize> {
        self.engine.program.events[net]
            .net
            .as_ref()?
            .states
            .iter()
            .position(|state| state.name == name)
    }

    fn restore_breaches(&mut self) -> Migrated {
        for breach in &self.saved.world.breaches {
            let (old, values) = (find(&self.old.norms, &breach.norm)?, self.values(&breach.args)?);
            let (stamp, cause) = (self.stamp(breach.stamp)?, self.cause(breach.cause)?);
            let from = variable_types(&self.old.program.norms[old].variables);
            let carried = self.new.norms.find(&breach.norm).and_then(|new| {
                let to = variable_types(&self.engine.program.norms[new].variables);
                Some((new, self.fit_all(&values, &from, &to)?))
            });
            match carried {
                Some((norm, args)) => {
                    self.restorer().add_breach(norm, Happening { args, stamp, cause })
                }
                None => self.report.losses.push(format!(
                    "dropped the breach of {} at {}: the norm is gone, or has other variables",
                    breach.norm,
                    crate::ir::write_duration(stamp.time())
                )),
            }
        }
        Ok(())
    }
}
