//! What the animator keeps of a trace: the words, reasons and priorities that the world forgets.

use crate::animate::scene::{Caption, State, Status};
use crate::ir::{Time, write_duration};
use crate::trace::Record;

#[derive(Default)]
pub(crate) struct Journal {
    /// For each occurrence.
    pub(super) courses: Vec<Course>,
    pub(super) captions: Vec<Caption>,
    pub(super) plot: crate::animate::plot::Plot,
    /// When, who and what.
    pub(super) remarks: Vec<(Time, String, String)>,
    /// Each time at which anything happened.
    pub(super) instants: Vec<Time>,
    records: usize,
}

/// How one occurrence went.
#[derive(Default)]
pub(super) struct Course {
    pub states: Vec<Status>,
    /// As it was requested. An ambient event has none.
    pub priority: Option<f64>,
    /// The roles that were left for the director, and when it first cast any.
    pub open_roles: Vec<String>,
    pub cast_at: Option<Time>,
}

impl Journal {
    /// A page for more records than this would be too large for a browser.
    pub const MOST_RECORDS: usize = 1_000_000;

    pub fn is_overfull(&self) -> bool {
        self.records > Journal::MOST_RECORDS
    }

    pub fn note(&mut self, record: &Record) {
        let from = record.time;
        // A long text takes the room of many records.
        self.records += 1 + (record.bytes() / 4_096) as usize * 8;
        self.plot.note(record);
        if self.instants.last() != Some(&from) {
            self.instants.push(from);
        }
        self.captions.extend(record.story.clone().map(|text| Caption { from, text }));
        let text = |name| record.field(name).as_str().unwrap_or_default();
        match record.kind {
            "say" => self.remark(from, text("agent"), text("text").to_owned()),
            "tell" => {
                let words = format!("tells {} {}", text("listener"), text("news"));
                self.remark(from, text("agent"), words);
            }
            _ => {
                let Some(id) = record.field("id").as_u64().map(|id| id as usize) else { return };
                if id >= self.courses.len() {
                    self.courses.resize_with(id + 1, Course::default);
                }
                self.courses[id].note(record);
            }
        }
    }

    /// All that one speaker says in an instant goes in one bubble.
    fn remark(&mut self, time: Time, speaker: &str, words: String) {
        match self.remarks.last_mut() {
            Some((when, who, said)) if *when == time && who == speaker => {
                said.extend(["\n", &words])
            }
            _ => self.remarks.push((time, speaker.to_owned(), words)),
        }
    }
}

impl Course {
    fn note(&mut self, record: &Record) {
        let from = record.time;
        let mut reason = record.field("reason").as_str().map(str::to_owned);
        let state = match record.kind {
            "request" => {
                let roles = record.field("roles").as_object().into_iter().flatten();
                let open = roles.filter(|(_, player)| player.is_null());
                self.open_roles = open.map(|(role, _)| role.clone()).collect();
                self.priority = record.field("priority").as_f64();
                let due = record.field("due").as_i64();
                reason = due.map(|due| format!("it is set for {}", write_duration(due)));
                State::Waiting
            }
            "cast" => {
                self.cast_at.get_or_insert(from);
                return;
            }
            "wait" => self.states.last().map_or(State::Waiting, |status| status.state),
            "begin" | "resume" => State::Running,
            "suspend" => State::Suspended,
            "done" => State::Done,
            "fail" => State::Failed,
            "withdraw" => State::Withdrawn,
            _ => return,
        };
        // Waiting that took no time is no part of the story.
        self.states.pop_if(|last| last.from == from && last.state == State::Waiting);
        self.states.push(Status { from, state, reason });
    }
}
