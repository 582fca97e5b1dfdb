//! The world and its history.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    Exporter, author, cause, number, point, points, sorted, stamp, stamp_if_any, value, values,
};
use crate::engine::kernel::scheduler::Timer;
use crate::ir::{Event, TableId};
use crate::save::portable as saved;
use crate::source::Span;
use crate::space::{Curve, Motion, Piece};
use crate::world::{Details, EntityId, FactId, Layer, OccurrenceId, Stamp, Status, Stint, Version};

type Sites = IndexSet<Span, FxBuildHasher>;

/// What is stored apart from the facts that it is about.
#[derive(Default)]
struct Sidelines {
    tellings: FxHashMap<FactId, Vec<saved::Telling>>,
    /// By each layer's serial number.
    lifts: FxHashMap<u64, saved::Until>,
}

impl Exporter<'_> {
    pub(super) fn past(&self) -> saved::Past {
        let (program, world, names) = (self.program, self.world, &self.names);
        let events = program.events.ids().map(|id| saved::Event {
            name: names.events[id].clone(),
            times_begun: world.occurrences().traits[id].begun,
        });
        let declared = program.setup.named.entries().map(|(id, population)| {
            let size = population.count.as_ref().map(|_| world.named()[id].items().len() as u32);
            (population.name.clone(), size)
        });
        let joint_causes = world.relays().entries().map(|(number, causes)| saved::JointCause {
            number,
            causes: causes.iter().copied().map(cause).collect(),
        });
        let measures = self.measurements.entries();
        let (entities, mut sidelines) = (self.entities(), self.sidelines());
        let mut sites = Sites::default();
        let occurrences: Vec<_> =
            world.occurrences().entries().map(|(id, _)| self.occurrence(id, &mut sites)).collect();
        saved::Past {
            types: names.types.names.to_vec(),
            events: events.collect(),
            actions: names.actions.names.to_vec(),
            sites: sites.iter().map(|it| saved::Site(it.file.0, it.start, it.end)).collect(),
            labels: world
                .entities()
                .names()
                .map(|(name, count)| (name.to_owned(), count))
                .collect(),
            declared: declared.collect(),
            next_numbers: [
                world.entities().count() as u32,
                world.occurrences().count() as u32,
                world.relays().next_number(),
            ],
            entities,
            occurrences,
            joint_causes: joint_causes.collect(),
            tables: program.tables.ids().map(|id| self.table(id, &mut sidelines)).collect(),
            breaches: self.breaches(),
            doors: self.doors(),
            measures: measures.map(|(id, all)| (names.measures[id].clone(), all.clone())).collect(),
            draws: sorted(self.streams.0.iter().map(|(stream, count)| (stream.0, *count))),
        }
    }

    fn entities(&self) -> Vec<saved::Entity> {
        let world = self.world;
        let mut introductions = FxHashMap::<EntityId, Vec<_>>::default();
        for (agent, entity, at) in sorted(world.hearsay().introductions()) {
            introductions.entry(agent).or_default().push((entity.0, stamp(at)));
        }
        let entity = |id: EntityId| {
            let lengths = world.lines().history(id).iter();
            let entity = &world.entities()[id];
            saved::Entity {
                number: id.0,
                ty: entity.ty.0,
                label: (entity.label.name, entity.label.serial, entity.label.member),
                made: (stamp(entity.made), author(entity.maker)),
                removed: stamp_if_any(entity.removed).map(|at| (at, cause(entity.remover))),
                principal_since: world.principal_since(id).map(stamp),
                introductions: introductions.remove(&id).unwrap_or_default(),
                line_lengths: lengths
                    .map(|it| (it.count, stamp(it.since), cause(it.cause)))
                    .collect(),
                track: world.tracks().laid(id.0).iter().map(piece).collect(),
                stints: world.stints().of(id).iter().map(|stint| self.stint(stint)).collect(),
            }
        };
        world.entities().ids().map(entity).collect()
    }

    fn stint(&self, stint: &Stint) -> saved::Stint {
        saved::Stint {
            action: stint.action.0,
            occurrence: stint.occurrence.0,
            period: [stint.start, stint.end.unwrap_or(self.world.now())],
            performance: saved::Performance {
                progress: stint.progress,
                phases: stint.phases.to_vec(),
                targets: values(&stint.targets),
            },
        }
    }

    fn occurrence(&self, id: OccurrenceId, sites: &mut Sites) -> saved::Occurrence {
        let (occurrence, known) =
            (&self.world.occurrences()[id], self.world.occurrences().details(id));
        let end = match occurrence.status {
            Status::Done => Some(saved::End::Done(stamp(occurrence.ended))),
            Status::Failed | Status::Withdrawn => {
                let reason =
                    self.failures.get(id).map(|reason| self.wording.at(reason, occurrence.ended));
                Some(saved::End::Failed(stamp(occurrence.ended), reason.unwrap_or_default()))
            }
            Status::Waiting | Status::Running | Status::Suspended => None,
        };
        saved::Occurrence {
            number: id.0,
            event: occurrence.event.0,
            roles: values(&occurrence.roles),
            parent: occurrence.parent.map(|parent| parent.0),
            cause: cause(occurrence.cause),
            site: sites.insert_full(occurrence.site).0 as u32,
            requested: stamp(occurrence.requested),
            begun: stamp_if_any(occurrence.begun),
            end,
            details: known.map(|it| Box::new(details(it, &self.program.events[occurrence.event]))),
        }
    }

    fn sidelines(&self) -> Sidelines {
        let mut sidelines = Sidelines::default();
        let mut told: Vec<_> = self.world.hearsay().all_tellings().collect();
        told.sort_unstable_by_key(|(mind, ..)| (mind.agent, mind.via));
        for (mind, fact, all) in told {
            sidelines.tellings.entry(fact).or_default().extend(all.iter().map(|told| {
                saved::Telling {
                    agent: mind.agent.0,
                    via: mind.via.map(number),
                    teller: told.teller.map(number),
                    version: version(&told.version),
                }
            }));
        }
        let timers = self.timers_by(|alarm| match alarm {
            Timer::Lift(layer) => Some(layer.serial),
            _ => None,
        });
        sidelines
            .lifts
            .extend(timers.into_iter().map(|(layer, at)| (layer, saved::Until::Timer(at))));
        for live in self.lives.values() {
            for (position, layer) in (0..).zip(&live.extras().layers) {
                sidelines.lifts.insert(layer.serial, saved::Until::Occurrence(live.id.0, position));
            }
        }
        sidelines
    }

    fn table(&self, id: TableId, sidelines: &mut Sidelines) -> saved::Table {
        let column = &self.world.facts().columns[id];
        let defaults = self.program.types.ids().map(|ty| (ty.0, column.default_for(ty)));
        let is_attribute = self.program.tables[id].kind == crate::ir::TableKind::Attribute;
        let defaults = defaults.filter(|(_, default)| is_attribute && !default.is_none());
        saved::Table {
            name: self.names.tables[id].clone(),
            defaults: defaults.map(|(ty, default)| (ty, value(default))).collect(),
            facts: column.facts.iter().map(|&fact| self.fact(fact, sidelines)).collect(),
        }
    }

    fn fact(&self, id: FactId, sidelines: &mut Sidelines) -> saved::Fact {
        let mut layer = |(serial, layer): &(u64, Layer)| {
            let (Layer::Set(laid) | Layer::Add(laid)) = layer;
            let until = sidelines.lifts.remove(serial).unwrap_or(saved::Until::Ever);
            saved::Layer { value: value(laid), is_added: matches!(layer, Layer::Add(_)), until }
        };
        let stack = self.world.layers().of(id);
        saved::Fact {
            args: self.world.facts().args(id).map(|arg| value(&arg)).collect(),
            versions: self.world.facts()[id].versions.iter().map(version).collect(),
            layers: stack
                .map(|(base, all)| Box::new((value(base), all.iter().map(&mut layer).collect()))),
            tellings: sidelines.tellings.remove(&id).unwrap_or_default(),
        }
    }

    fn breaches(&self) -> Vec<saved::Breach> {
        let mut all = Vec::new();
        for (norm, breaches) in self.world.breaches().entries() {
            all.extend(breaches.iter().map(|breach| saved::Breach {
                norm: self.names.norms[norm].clone(),
                args: values(&breach.args),
                stamp: stamp(breach.stamp),
                cause: cause(breach.cause),
            }));
        }
        all
    }

    fn doors(&self) -> Vec<saved::Door> {
        let walls: Vec<_> = self.world.floor().walls().collect();
        let doors = self.systems.doors.iter().map(|wall| walls[wall.0 as usize]);
        doors
            .map(|it| saved::Door { corners: points(&it.points), changes: it.changes.clone() })
            .collect()
    }
}

fn details(details: &Details, event: &Event) -> saved::Details {
    let state = |(state, at): (&usize, &Stamp)| {
        Some((event.net.as_ref()?.states[*state].name.clone(), stamp(*at)))
    };
    let casts = details.earlier_casts.iter();
    saved::Details {
        pauses: details.pauses.iter().copied().map(stamp).collect(),
        earlier_casts: casts.map(|(until, cast)| (stamp(*until), values(cast))).collect(),
        states_reached: sorted(&details.states_reached).into_iter().filter_map(state).collect(),
        audible: details.audible,
        delegator: details.delegator.map(number),
        priorities: details.priorities.clone(),
    }
}

fn version(version: &Version) -> saved::Version {
    saved::Version {
        stamp: stamp(version.stamp),
        value: value(&version.value),
        author: author(version.author),
    }
}

fn piece(piece: &Piece) -> saved::Piece {
    let motion = match piece.motion {
        Motion::Still { at, facing } => saved::Motion::Still { at: at.map(point), facing },
        Motion::Moving { curve, length, speed, acceleration } => {
            let curve = match curve {
                Curve::Line { from, direction } => {
                    saved::Curve::Line { from: point(from), direction: point(direction) }
                }
                Curve::Arc { centre, radius, angle, turn } => {
                    saved::Curve::Arc { centre: point(centre), radius, angle, turn }
                }
            };
            saved::Motion::Moving { curve, length, speed, acceleration }
        }
    };
    saved::Piece { start: piece.start, odometer: piece.odometer, motion }
}
