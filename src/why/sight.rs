//! Where things were, and what kept an agent from seeing them.

use super::facts::Sought;
use super::view::{Hope, View};
use super::{Finding, Inquiry, MOST_SHOWN, time};
use crate::engine::model::reasons::{Obstruction, Stranding};
use crate::ir::{Expr, TableId, Type};
use crate::space::{Point, WallId};
use crate::world::{EntityId, Mind, OccurrenceId, Stamp, Target, Value, Whereabouts};

/// At how many times a stretch of history is looked at, for its nearest approach.
const SAMPLES: i64 = 64;

impl Inquiry<'_> {
    pub(super) fn seeing(&mut self, view: &View, args: &[Expr]) -> Vec<Finding> {
        let entity = |position: usize| self.value(view, &args[position])?.entity();
        let (Some(agent), Some(target)) = (entity(0), entity(1)) else {
            return args.iter().flat_map(|arg| self.parts(view, arg)).collect();
        };
        if self.world.sees(agent, Target::Entity(target), view.at) {
            return vec![self.position(view, agent), self.position(view, target)];
        }
        vec![self.hindrance_to_sight(agent, target, view.at, "")]
    }

    pub(super) fn being_in(&mut self, view: &View, args: &[Expr]) -> Vec<Finding> {
        let Some(entity) = self.value(view, &args[0]).and_then(|it| it.entity()) else {
            return self.parts(view, &args[0]);
        };
        let mut findings = vec![self.position(view, entity)];
        if let Some(place @ Value::Entity(_)) = self.value(view, &args[1]) {
            let is_in = self.read(view, |eval| eval.is_in(&entity.into(), &place));
            let is_real = self.read(&view.in_reality(), |eval| eval.is_in(&entity.into(), &place));
            let real_place = place.entity().filter(|_| is_real == is_in);
            findings.extend(real_place.and_then(|place| self.crossing(view, entity, place)));
            let keys = [Some(entity.into())];
            let hope = if is_in { Hope::IsNot(place) } else { Hope::Is(place) };
            findings.extend(self.ways_to(&Sought { table: TableId::POS, keys: &keys, hope }));
        }
        findings
    }

    pub(super) fn position(&mut self, view: &View, entity: EntityId) -> Finding {
        let (real, name) = (self.world.locate(entity, view.at), self.show().entity(entity));
        let mut text =
            format!("{name} {} {}", self.tense(view), self.whereabouts(real.whereabouts));
        if real.anchor != entity {
            text += &format!(", held by {}", self.show().entity(real.anchor));
        }
        let belief =
            view.mind.map(|mind| (mind, self.world.believed_whereabouts(mind, entity, view.at)));
        let Some((mind, belief)) = belief.filter(|(_, it)| it.whereabouts != real.whereabouts)
        else {
            return Finding::plain(text);
        };
        // One who has found the spot empty is told of by what it knew before that.
        let earlier =
            (0..SAMPLES).rev().map(|step| Stamp::start_of(belief.as_of.time() * step / SAMPLES));
        let earlier = earlier.map(|at| self.world.believed_whereabouts(mind, entity, at));
        let mut known = std::iter::once(belief).chain(earlier);
        let last = known.find(|it| it.whereabouts != Whereabouts::Nowhere).unwrap_or(belief);
        let agent = self.show().entity(mind.agent);
        text += &match last.whereabouts {
            Whereabouts::Nowhere => format!(", which {agent} did not know"),
            known => format!(
                ", but {agent} last knew it to be {}, at {}",
                self.whereabouts(known),
                time(last.as_of)
            ),
        };
        if last.whereabouts != belief.whereabouts {
            text += ", and then saw that it had gone";
        }
        self.find(text, |it| {
            vec![it.unseen_between(mind.agent, entity, last.as_of.after(), view.at)]
        })
    }

    fn whereabouts(&self, whereabouts: Whereabouts) -> String {
        match whereabouts {
            Whereabouts::Nowhere => "nowhere, having no `pos` and no room".to_owned(),
            Whereabouts::Room(room) => format!("in {}", self.show().entity(room)),
            Whereabouts::At(point) => format!("at {}", self.point(point)),
        }
    }

    fn point(&self, point: Point) -> String {
        self.show().brief(&point.into(), Type::Point)
    }

    pub(super) fn unwitnessed(&mut self, agent: EntityId, id: OccurrenceId) -> Finding {
        let (occurrence, show) = (&self.world.occurrences()[id], self.show());
        let head = format!("{} did not witness {}", show.entity(agent), show.occurrence(id));
        let range = self.world.occurrences().details(id).and_then(|details| details.audible);
        let lead = match occurrence.lead() {
            _ if self.world.occurrences().has_part(id, agent, occurrence.begun) => {
                return Finding::plain(format!("{head}, having a part in it"));
            }
            None => return Finding::plain(format!("{head}, which has no role to be seen")),
            Some(lead) => lead,
        };
        let until = occurrence.ended.min(self.world.stamp());
        let text = format!("{head}, which ran from {} to {}", time(occurrence.begun), time(until));
        self.find(text, |it| {
            let mut findings = vec![if it.program.events[occurrence.event].covert {
                Finding::plain("it is `covert`")
            } else {
                it.unseen_between(agent, lead, occurrence.begun, until)
            }];
            let range = range.map(|range| show.brief(&range.into(), Type::LENGTH));
            findings.extend(
                range.map(|range| Finding::plain(format!("it can be heard only within {range}"))),
            );
            findings
        })
    }

    /// Why an agent did not learn of a change as it landed.
    pub(super) fn unseen_change(
        &mut self,
        agent: EntityId,
        id: OccurrenceId,
        at: Stamp,
    ) -> Finding {
        let (occurrence, show) = (&self.world.occurrences()[id], self.show());
        let head = format!("{} had no part in {}", show.entity(agent), show.occurrence(id));
        match occurrence.lead() {
            _ if self.program.events[occurrence.event].covert => {
                Finding::plain(format!("{head}, which is `covert`"))
            }
            Some(lead) => self.hindrance_to_sight(agent, lead, at, &format!("{head}, and ")),
            None => Finding::plain(head),
        }
    }

    /// What was in the way when the two were nearest.
    pub(super) fn unseen_between(
        &mut self,
        agent: EntityId,
        target: EntityId,
        from: Stamp,
        until: Stamp,
    ) -> Finding {
        if self.is_freed(target) {
            return self.forgotten();
        }
        let (from, length) = (from.min(until), (until.time() - from.time()).max(0));
        let sample =
            |step: i64| Stamp::end_of(from.time() + length * step / SAMPLES).clamp(from, until);
        let gap =
            |at: &Stamp| match [agent, target].map(|it| self.world.locate(it, *at).whereabouts) {
                [Whereabouts::At(here), Whereabouts::At(there)] => here.distance(there),
                [here, there] if here == there => 0.0,
                _ => f64::INFINITY,
            };
        let nearest =
            (0..=SAMPLES).map(sample).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(from);
        let when = if gap(&nearest) == gap(&from) && gap(&from) == gap(&until) {
            String::new()
        } else {
            format!("at about their nearest, at {}, ", time(nearest))
        };
        self.hindrance_to_sight(agent, target, nearest, &when)
    }

    fn hindrance_to_sight(
        &mut self,
        agent: EntityId,
        target: EntityId,
        at: Stamp,
        opening: &str,
    ) -> Finding {
        if self.is_freed(agent) || self.is_freed(target) {
            return Finding::with(format!("{opening}did not see it"), vec![self.forgotten()]);
        }
        let (world, show, view) = (self.world, self.show(), View::of(&[], None, at));
        let ([eye, seen], tense) = ([agent, target].map(|it| show.entity(it)), self.tense(&view));
        let [here, mut there] = [agent, target].map(|it| world.locate(it, at).whereabouts);
        if let (Some(area), Some(point)) = (world.area(target, at), here.point()) {
            there = Whereabouts::At(area.nearest(point));
        }
        let plain = |words: String| Finding::plain(format!("{opening}{words}"));
        let (from, to) = match (here, there) {
            _ if agent == target => return plain("nobody sees itself".to_owned()),
            _ if world.is_visible(agent, Target::Entity(target), at) => {
                return plain(format!("{seen} {tense} in view of {eye} only between two glances"));
            }
            (Whereabouts::At(from), Whereabouts::At(to)) => (from, to),
            (Whereabouts::Nowhere, _) => {
                return plain(format!("{eye} sees nothing, having no `pos` and no room"));
            }
            _ => {
                let [here, there] = [here, there].map(|it| self.whereabouts(it));
                return plain(format!("{eye} {tense} {here}, and {seen} {tense} {there}"));
            }
        };
        let sight = world.measure(agent, TableId::SIGHT, at);
        let [distance, range] =
            [from.distance(to), sight].map(|it| show.brief(&it.into(), Type::LENGTH));
        if from.distance(to) > sight {
            return plain(format!(
                "{seen} {tense} {distance} from {eye}, whose `sight` is {range}"
            ));
        }
        if !world.floor().blocks_sight(from, to, at.time()) {
            let field = show.brief(&world.measure(agent, TableId::FIELD, at).into(), Type::ANGLE);
            return plain(format!("{seen} {tense} outside the `field` of {eye}, which is {field}"));
        }
        let between = format!(
            "{tense} between {eye} at {} and {seen} at {}",
            self.point(from),
            self.point(to)
        );
        let walls = world.floor().walls_between(from, to, at.time());
        match walls.iter().find(|(_, wall, _)| !wall.transparent) {
            Some((wall, _, ends)) => {
                let (start, end) = (self.point(ends[0]), self.point(ends[1]));
                let text = format!("{opening}the wall from {start} to {end} {between}");
                self.find(text, |it| it.door(*wall, at).into_iter().collect())
            }
            None => plain(format!("an obstacle {between}")),
        }
    }

    /// Why a wall with `if` was there.
    fn door(&mut self, wall: WallId, at: Stamp) -> Option<Finding> {
        let &(_, condition, span) = self.state.walls.doors.iter().find(|door| door.0 == wall)?;
        let (view, condition) = (View::of(&[], None, at), &self.program.conditions[condition].expr);
        let text = format!(
            "`{}` {} {} there",
            self.program.sources.quote(span),
            self.place(span),
            self.tense(&view)
        );
        Some(self.find(text, |it| it.parts(&view, condition)))
    }

    pub(super) fn stranding(
        &mut self,
        Stranding { walker, destination, stamp, obstruction, .. }: &Stranding,
    ) -> Vec<Finding> {
        let view = View { mind: Some(Mind::of(*walker)), ..View::of(&[], None, *stamp) };
        let mut findings = vec![self.position(&view, *walker)];
        match obstruction {
            Obstruction::Crowd => {
                findings.extend(self.jam(*walker, *stamp));
                return findings;
            }
            Obstruction::Migrated | Obstruction::NoDestination | Obstruction::NoSpeed => {
                return findings;
            }
            Obstruction::Gap(_) => {
                let radius = self.world.measure(*walker, TableId::RADIUS, *stamp);
                findings.push(Finding::plain(format!(
                    "a walker needs twice its `radius`, which {} {}",
                    self.tense(&view),
                    self.show().brief(&radius.into(), Type::LENGTH)
                )));
            }
            Obstruction::NoWay | Obstruction::Unlocated | Obstruction::NotFound => {}
        }
        let mut goal = destination.point();
        if let Some(target) = destination.entity() {
            goal = self.world.area(target, *stamp).map(|area| area.centre());
            if goal.is_none() {
                findings.push(self.position(&view, target));
                goal = self.read(&view, |eval| eval.sighting(target)).point();
            }
        }
        // Walls are not to blame for a target that is lost.
        if matches!(obstruction, Obstruction::Unlocated | Obstruction::NotFound) {
            return findings;
        }
        let start = self.world.locate(*walker, *stamp).whereabouts.point();
        let walls = start
            .zip(goal)
            .map(|(from, to)| self.world.floor().walls_between(from, to, stamp.time()));
        let mut shut: Vec<WallId> = self.state.walls.doors.iter().map(|door| door.0).collect();
        let present = |id: &WallId| {
            self.world
                .floor()
                .walls()
                .nth(id.0 as usize)
                .is_some_and(|it| it.is_present(stamp.time()))
        };
        shut.retain(present);
        let mut fixed = walls.iter().flatten().filter(|(id, ..)| !shut.contains(id));
        if let (Some((_, _, ends)), Obstruction::NoWay) = (fixed.next(), obstruction) {
            let (start, end) = (self.point(ends[0]), self.point(ends[1]));
            findings.push(Finding::plain(format!(
                "the wall from {start} to {end} is across the straight way"
            )));
        }
        if matches!(obstruction, Obstruction::Gap(_)) || walls.is_some_and(|it| !it.is_empty()) {
            findings.extend(
                shut.into_iter().take(MOST_SHOWN).filter_map(|wall| self.door(wall, *stamp)),
            );
        }
        findings
    }
}
