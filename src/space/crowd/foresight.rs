//! Looks ahead along laid tracks for contact.
//!
//! A free walker claims a box round the next part of its track, and is checked against every claim that meets it.
//! It claims afresh before that part runs out, so each contact is found in good time by whoever claimed last.

use super::body::{Body, Pace, Slot};
use super::{Crowd, NEVER, NOTICE, TICK, tick_after};
use crate::space::{SLACK, Tracks};

/// With fewer neighbours than this, a walker looks twice as far ahead next time. With more, it looks half as far.
const FEW: usize = 6;
/// Two walkers that set off from one spot are steered apart, unless they part by themselves in this time.
const PARTING: i64 = 1_000;

impl Crowd {
    /// Looks at each body that is due, and gives those that have to be steered from now.
    pub(super) fn look_ahead(&mut self, now: i64, tracks: &Tracks) -> Vec<Slot> {
        let mut due = Vec::new();
        while let Some(std::cmp::Reverse((time, slot))) = self.looks.peek().copied()
            && time <= now
        {
            self.looks.pop();
            if self.bodies[slot as usize].next_look == time {
                self.bodies[slot as usize].next_look = NEVER;
                due.push(slot);
            }
        }
        due.sort_unstable_by_key(|&slot| self.bodies[slot as usize].id);
        due.iter().for_each(|&slot| self.renew_claim(slot, now, tracks));
        let (mut urgent, mut neighbours) = (Vec::new(), Vec::new());
        for slot in due {
            self.foresee(slot, now, tracks, &mut neighbours, &mut urgent);
        }
        urgent
    }

    fn renew_claim(&mut self, slot: Slot, now: i64, tracks: &Tracks) {
        let body = &mut self.bodies[slot as usize];
        let (Pace::OnTrack, Some(walk)) = (body.pace, &mut body.walk) else { return };
        let until = (now / TICK * TICK).saturating_add(walk.foresight);
        let is_whole = until >= tracks.rests_from(body.id);
        walk.foreseen = if is_whole { NEVER } else { until };
        if let Some(centres) = tracks.bounds(body.id, now, until) {
            self.claim(slot, centres);
        }
        self.look_at(slot, if is_whole { NEVER } else { until - NOTICE });
    }

    fn foresee(
        &mut self,
        slot: Slot,
        now: i64,
        tracks: &Tracks,
        neighbours: &mut Vec<Slot>,
        urgent: &mut Vec<Slot>,
    ) {
        let body = &self.bodies[slot as usize];
        let Some(claim) = body.claim else { return };
        neighbours.clear();
        self.claims
            .each_meeting(claim, |other| neighbours.extend((other != slot).then_some(other)));
        for &other in neighbours.iter() {
            let pair = [slot, other].map(|slot| &self.bodies[slot as usize]);
            // One that is being steered looks out for itself, from the next tick on.
            let mover = [slot, other][usize::from(matches!(pair[0].pace, Pace::Still(_)))];
            let Some(contact) = first_contact(pair, now, tracks) else { continue };
            let start = (contact - NOTICE) / TICK * TICK;
            if contact <= tick_after(now) || (start <= now && now % TICK == 0) {
                urgent.push(mover);
            } else if matches!(self.bodies[mover as usize].pace, Pace::OnTrack) {
                let time = start.max(tick_after(now));
                self.look_at(mover, time.min(self.bodies[mover as usize].next_look));
            }
        }
        if let Some(walk) = &mut self.bodies[slot as usize].walk {
            let foresight = match neighbours.len() {
                0..FEW => walk.foresight.saturating_mul(2),
                _ => walk.foresight / 2,
            };
            walk.foresight = foresight.max(2 * NOTICE);
        }
    }
}

/// When two bodies first overlap, or overlap more than they do now, as far ahead as both are known.
fn first_contact(pair: [&Body; 2], now: i64, tracks: &Tracks) -> Option<i64> {
    let [ours, theirs] = pair;
    let is_still = |body: &Body| matches!(body.pace, Pace::Still(_));
    if pair.iter().any(|body| body.radius == 0.0) || pair.into_iter().all(is_still) {
        return None;
    }
    if ours.is_meeting(theirs) {
        return None;
    }
    let known_until = |body: &Body| match (body.pace, &body.walk) {
        (Pace::Stepping { .. }, _) => tick_after(now),
        (Pace::OnTrack, Some(walk)) => walk.foreseen,
        _ => NEVER,
    };
    // Most who stand are nowhere near, which can be told without fetching their tracks from memory.
    if let ((Pace::Still(at), mover), _) | (_, (Pace::Still(at), mover)) =
        ((ours.pace, theirs), (theirs.pace, ours))
    {
        let until = known_until(mover).min(tracks.rests_from(mover.id).max(now));
        if until >= now
            && !tracks.comes_within(mover.id, at, ours.radius + theirs.radius, now, until)
        {
            return None;
        }
    }
    let at_rest = tracks.rests_from(ours.id).max(tracks.rests_from(theirs.id)).max(now);
    let until = known_until(ours).min(known_until(theirs)).min(at_rest);
    let apart =
        |time| Some(tracks.position(ours.id, time)?.distance(tracks.position(theirs.id, time)?));
    let touching = ours.radius + theirs.radius - SLACK;
    let within = |distance, from| tracks.first_within(ours.id, theirs.id, distance, from, until);
    let present = apart(now)?;
    if present > touching {
        return within(touching, now);
    }
    let parted = now + PARTING;
    within(present - SLACK, now).or_else(|| within(touching, parted).filter(|_| parted <= until))
}
