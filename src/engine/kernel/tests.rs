//! The kernel alone: what it says is due, and whom it says a change concerns.

use super::Kernel;
use super::channels::{Channel, Channels};
use super::keys::DutyKey;
use super::limits::MAX_CHAIN;
use super::scheduler::Timer;
use super::subscriptions::Watcher;
use crate::engine::tests::Fixture;
use crate::ir::{END_OF_TIME, Time, Topic};
use crate::source::Span;
use crate::world::{Cause, EntityId};

fn set_up() -> (Fixture, Kernel) {
    let fixture = Fixture::new("world { ann: Agent; bob: Agent }", 0);
    let kernel = Kernel::new(fixture.program());
    (fixture, kernel)
}

fn idler(number: u32) -> Timer {
    Timer::IdleAgent(EntityId(number))
}

fn drain(kernel: &mut Kernel, is_wanted: impl Fn(&Timer, u64) -> bool) -> Vec<(Time, Timer)> {
    let next = || Some((kernel.next_time(&is_wanted)?, kernel.take_timer(&is_wanted)?));
    std::iter::from_fn(next).collect()
}

/// The watchers that the signals so far concern, in the order that they would look again.
fn concerned(kernel: &mut Kernel, fixture: &Fixture) -> Vec<Watcher> {
    let (batch, mut watchers) = kernel.subscriptions.take_batch();
    for signal in &batch {
        kernel.subscriptions.watchers_of(signal, &fixture.world, &mut watchers);
    }
    watchers.sort_unstable();
    watchers.into_iter().map(|(_, watcher)| watcher).collect()
}

#[test]
fn timers_go_by_time_and_then_in_the_order_that_they_were_set() {
    let (_, mut kernel) = set_up();
    for (number, time) in [(0, 500_000), (1, 20), (2, 500_000), (3, 20), (4, END_OF_TIME + 1)] {
        kernel.set_timer(0, time, idler(number));
    }
    let expected = [(20, idler(1)), (20, idler(3)), (500_000, idler(0)), (500_000, idler(2))];
    assert_eq!(drain(&mut kernel, |_, _| true), expected);
}

#[test]
fn a_time_limit_comes_last_in_its_instant() {
    let (_, mut kernel) = set_up();
    kernel.set_timer(0, 5, Timer::Duty(DutyKey::default()));
    kernel.set_timer(0, 5, idler(0));
    assert!(!kernel.scheduler().is_due(4) && kernel.scheduler().is_due_before_limits(5));
    assert_eq!(kernel.take_timer(|_, _| true), Some(idler(0)));
    assert!(kernel.scheduler().is_due(5) && !kernel.scheduler().is_due_before_limits(5));
}

#[test]
fn a_timer_that_its_owner_no_longer_wants_does_not_move_the_clock() {
    let (_, mut kernel) = set_up();
    kernel.set_timer(0, 10, idler(0));
    let wanted = kernel.set_timer(0, 30, idler(0));
    assert_eq!(drain(&mut kernel, |_, serial| serial == wanted), [(30, idler(0))]);
}

#[test]
fn a_watcher_wakes_only_at_the_time_that_it_named_last() {
    let ((_, mut kernel), door) = (set_up(), Watcher::Door(0));
    kernel.schedule_recheck(0, door, Some(10));
    kernel.schedule_recheck(0, door, Some(30));
    kernel.schedule_recheck(0, Watcher::Door(1), Some(20));
    kernel.schedule_recheck(0, Watcher::Door(1), None);
    assert_eq!(drain(&mut kernel, |_, _| true), [(30, Timer::Watcher(door))]);
}

#[test]
fn a_signal_reaches_the_watchers_of_its_subject_and_of_its_whole_topic() {
    let (fixture, mut kernel) = set_up();
    let [ann, bob] = ["ann", "bob"].map(|name| fixture.entity(name));
    let about = |agent| Channel::about(Topic::Motion, agent);
    for (door, channel) in [(2, Channel::all(Topic::Motion)), (0, about(ann)), (1, about(bob))] {
        kernel.watch(Watcher::Door(door), Channels::from_elem(channel, 1));
    }
    kernel.signal(Topic::Motion, &[ann.into()], Cause::Given);
    assert_eq!(concerned(&mut kernel, &fixture), [Watcher::Door(2), Watcher::Door(0)]);

    kernel.subscriptions.unwatch(Watcher::Door(2));
    kernel.signal(Topic::Motion, &[bob.into()], Cause::Given);
    assert_eq!(concerned(&mut kernel, &fixture), [Watcher::Door(1)]);
}

#[test]
fn a_signal_that_nobody_listens_for_is_not_kept() {
    let (fixture, mut kernel) = set_up();
    kernel.watch(Watcher::Door(0), Channels::from_elem(Channel::all(Topic::Motion), 1));
    kernel.signal(Topic::Line, &[fixture.entity("ann").into()], Cause::Given);
    assert!(!kernel.subscriptions.has_news());
}

#[test]
fn a_chain_goes_on_through_a_timer_only_within_one_instant() {
    let (_, mut kernel) = set_up();
    kernel.limits.enter(7);
    kernel.set_timer(0, 0, idler(0));
    kernel.set_timer(0, 1, idler(1));
    let mut next_chain = || kernel.take_timer(|_, _| true).map(|_| kernel.limits.chain());
    assert_eq!([next_chain(), next_chain()], [Some(7), Some(0)]);
}

#[test]
fn an_endless_chain_is_stopped_and_named() {
    let (_, mut kernel) = set_up();
    let mut lengthen = || kernel.limits.lengthen_chain("echo", Span::default());
    assert!((1..MAX_CHAIN).all(|_| lengthen().is_ok()));
    assert!(lengthen().unwrap_err().message.contains("`echo` sets itself off"));
}
