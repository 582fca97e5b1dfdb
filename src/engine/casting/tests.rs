//! The director alone, with a roster that only lists who is busy, engaged or booked.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::search::{Casting, CastingRequest};
use super::{Director, Roster};
use crate::engine::kernel::keys::LiveKey;
use crate::engine::model::claim::{Access, Claim};
use crate::engine::model::rank::{Priority, Rank};
use crate::engine::model::reasons::Reason;
use crate::engine::tests::Fixture;
use crate::ir::{Role, Time, TypeId};
use crate::world::{EntityId, Frame, Value};

const SOURCE: &str = "
    type Ghost: Agent
    event nod(a: Agent) { takes 1s }
    event meet(a: Agent, b: Agent) { requires a != ann and b != ann; takes 1s }
    phenomenon sing(choir: Agent * 2..3) { takes 1s }
    event lead(a: Agent) { prefer most (if a == cal then 1 else 0); takes 1s }
    event haunt(g: Ghost) { takes 1s }
    world { ann: Agent; bob: Agent; cal: Agent }";

#[derive(Default)]
struct Lists {
    busy: Vec<EntityId>,
    engaged: Vec<EntityId>,
    booked: Vec<EntityId>,
}

impl Roster for Lists {
    fn access(&self, _: &Claim, _: &Role, entity: EntityId) -> Access {
        match (self.busy.contains(&entity), self.engaged.contains(&entity)) {
            (true, _) => Access::Busy(LiveKey::default()),
            (false, true) => Access::Engaged,
            (false, false) => Access::Free,
        }
    }

    fn vacancies(&self, _: &Claim, _: &Role, _: TypeId, _: usize) -> Option<Vec<EntityId>> {
        None
    }

    fn is_at_work_for(&self, _: &Claim, _: EntityId) -> bool {
        false
    }

    fn has_begun(&self, _: &Claim) -> bool {
        false
    }

    fn lineage(&self, _: &Claim) -> SmallVec<[LiveKey; 4]> {
        SmallVec::new()
    }

    fn last_holder(&self, _: EntityId) -> Option<LiveKey> {
        None
    }

    fn is_booked(&self, _: &Claim, entity: EntityId, _: &mut dyn FnMut() -> (Time, Time)) -> bool {
        self.booked.contains(&entity)
    }

    fn booking_count(&self) -> usize {
        self.booked.len()
    }
}

/// Casts every role of an event. The lists are of the busy, the engaged and the booked.
fn cast(fixture: &Fixture, event: &str, lists: [&str; 3]) -> Casting {
    let [busy, engaged, booked] =
        lists.map(|names| names.split_whitespace().map(|name| fixture.entity(name)).collect());
    let event = fixture.event(event);
    let count = fixture.program().events[event].roles.len();
    let claim = Claim::of_event(event, Rank::last_of(Priority::UNWRITTEN));
    let request = CastingRequest::now(claim, (1 << count) - 1);
    let roster = Lists { busy, engaged, booked };
    Director::new(fixture.show(), &roster)
        .cast(&request, Frame::from_elem(Value::None, count))
        .unwrap()
}

/// The casts that some seed gives, each as the names in its roles.
fn casts(event: &str, lists: [&str; 3]) -> Vec<String> {
    let names = (0..24).map(|seed| {
        let fixture = Fixture::new(SOURCE, seed);
        let Casting::Cast(roles) = cast(&fixture, event, lists) else { panic!("no cast") };
        let members = roles.iter().flat_map(Value::entities);
        Vec::from_iter(members.map(|it| fixture.show().entity(it))).join(" ")
    });
    Vec::from_iter(BTreeSet::from_iter(names))
}

#[test]
fn the_seed_decides_among_those_who_can_be_had() {
    assert_eq!(casts("nod", ["", "", ""]), ["ann", "bob", "cal"]);
    assert_eq!(casts("nod", ["bob", "", ""]), ["ann", "cal"]);
    assert_eq!(casts("nod", ["", "", "ann"]), ["bob", "cal"]);
}

#[test]
fn the_free_come_before_the_engaged() {
    assert_eq!(casts("nod", ["", "ann cal", ""]), ["bob"]);
    assert_eq!(casts("nod", ["bob", "ann cal", ""]), ["ann", "cal"]);
}

#[test]
fn a_preference_comes_before_being_free() {
    assert_eq!(casts("lead", ["", "cal", ""]), ["cal"]);
    assert_eq!(casts("lead", ["cal", "ann", ""]), ["bob"]);
}

#[test]
fn a_pair_meets_the_conditions_and_has_nobody_twice() {
    assert_eq!(casts("meet", ["", "", ""]), ["bob cal", "cal bob"]);
}

#[test]
fn a_group_takes_as_many_as_it_can() {
    assert_eq!(casts("sing", ["", "", ""]), ["ann bob cal"]);
    assert_eq!(casts("sing", ["bob", "", ""]), ["ann cal"]);
}

#[test]
fn being_busy_is_told_apart_from_nobody_qualifying() {
    let fixture = Fixture::new(SOURCE, 0);
    assert!(matches!(cast(&fixture, "sing", ["ann bob", "", ""]), Casting::Busy(0)));
    let casting = cast(&fixture, "haunt", ["ann bob", "", ""]);
    assert!(matches!(casting, Casting::Nobody(Reason::Nobody { role: 0, .. })));
}
