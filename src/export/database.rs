//! A run as SQLite tables. Records become rows as they come, so no horizon thins them.

use std::collections::BTreeMap;

use rusqlite::types::Value as Cell;
use rusqlite::{Connection, Params, Result, Statement, params};
use serde_json::Value as Json;

use super::course::Course;
use super::leg::Leg;
use crate::ir::{Program, Time};
use crate::space::Shape;
use crate::trace::Record;

/// It is quicker to index a full table than to keep an index up.
const INDEXES: &str = "
CREATE INDEX occurrences_by_event ON occurrences (event);
CREATE INDEX roles_by_occurrence ON roles (occurrence);
CREATE INDEX roles_by_value ON roles (value);
CREATE INDEX changes_by_fact ON changes (fact, subject, t);
CREATE INDEX track_pieces_by_entity ON track_pieces (entity, t0);";

pub(crate) struct Database {
    connection: Connection,
    /// The occurrences that have not ended.
    live: BTreeMap<i64, Live>,
}

/// An occurrence's row, which is written once it is final.
#[derive(Default)]
struct Live {
    event: String,
    parent: Option<i64>,
    status: &'static str,
    reason: Option<String>,
    requested: Option<Time>,
    began: Option<Time>,
    /// Each role and a player of it, as JSON, with when that began.
    cast: BTreeMap<(String, String), (Cell, Time)>,
}

impl Database {
    /// The connection is to an empty file, which is worthless until [`Database::finish`] succeeds.
    pub fn new(
        connection: Connection,
        program: &Program,
        seed: u64,
        start: Time,
    ) -> Result<Database> {
        connection.execute_batch(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; BEGIN;",
        )?;
        connection.execute_batch(include_str!("schema.sql"))?;
        let scenario = program.sources.files().first().map_or("", |file| &file.name);
        let run = params![scenario, seed.to_string(), start, program.setup.crs];
        connection.execute("INSERT INTO run VALUES (?1, ?2, ?3, ?3, ?4)", run)?;
        Ok(Database { connection, live: BTreeMap::new() })
    }

    pub fn note(&mut self, records: &[Record]) -> Result<()> {
        let mut tables = Tables { connection: &self.connection, prepared: Vec::new() };
        for record in records {
            let status = match record.kind {
                "request" | "wait" => Some("waiting"),
                "begin" | "resume" => Some("running"),
                "suspend" => Some("suspended"),
                "done" => Some("done"),
                "fail" => Some("failed"),
                "withdraw" => Some("withdrawn"),
                "cast" | "leave" => None,
                _ => {
                    tables.add_step(record)?;
                    continue;
                }
            };
            let Some(id) = record.field("id").as_i64() else { continue };
            let live = self.live.entry(id).or_insert_with(|| Live::new(record));
            live.follow(record, status);
            tables.recast(id, live, record)?;
            if matches!(record.kind, "done" | "fail" | "withdraw") {
                tables.add_occurrence(id, live, Some(record.time))?;
                tables.add_causes(id, record)?;
                self.live.remove(&id);
            } else if matches!(record.kind, "request" | "begin") {
                tables.add_causes(id, record)?;
            }
        }
        Ok(())
    }

    pub fn add(&mut self, course: &Course) -> Result<()> {
        let mut tables = Tables { connection: &self.connection, prepared: Vec::new() };
        course.legs.iter().try_for_each(|leg| tables.add_leg(&course.label, leg))?;
        if course.is_over {
            let row = (&course.label, course.type_name, &course.name, course.made, course.removed);
            tables.add("INSERT INTO entities VALUES (?, ?, ?, ?, ?)", row)?;
        }
        Ok(())
    }

    pub fn finish(self, end: Time) -> Result<()> {
        let mut tables = Tables { connection: &self.connection, prepared: Vec::new() };
        tables.add("UPDATE run SET ended = ?", [end])?;
        for (&id, live) in &self.live {
            tables.add_occurrence(id, live, None)?;
        }
        drop(tables);
        self.connection.execute_batch(INDEXES)?;
        self.connection.execute_batch("COMMIT")?;
        self.connection.close().map_err(|(_, error)| error)
    }
}

impl Live {
    fn new(record: &Record) -> Live {
        Live {
            event: record.field("event").as_str().unwrap_or_default().to_owned(),
            parent: record.field("parent").as_i64(),
            status: "waiting",
            requested: (record.kind == "request").then_some(record.time),
            ..Live::default()
        }
    }

    fn follow(&mut self, record: &Record, status: Option<&'static str>) {
        let Some(status) = status else { return };
        self.status = status;
        self.reason = record.field("reason").as_str().map(str::to_owned);
        self.began = self.began.or((record.kind == "begin").then_some(record.time));
    }
}

/// Each statement is prepared once for a batch of rows.
struct Tables<'c> {
    connection: &'c Connection,
    prepared: Vec<(&'static str, Statement<'c>)>,
}

impl Tables<'_> {
    fn add(&mut self, sql: &'static str, row: impl Params) -> Result<()> {
        let known = self.prepared.iter().position(|(known, _)| *known == sql);
        if known.is_none() {
            self.prepared.push((sql, self.connection.prepare(sql)?));
        }
        let position = known.unwrap_or(self.prepared.len() - 1);
        self.prepared[position].1.execute(row).map(drop)
    }

    fn add_step(&mut self, record: &Record) -> Result<()> {
        let (time, get) = (record.time, |name| cell(record.field(name)));
        match record.kind {
            "change" => {
                let args = record.field("args");
                let (subject, args) = (cell(&args[0]), args.to_string());
                let row = (time, get("fact"), subject, args, get("value"), get("by"));
                self.add("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", row)
            }
            "record" => {
                let row = (time, get("name"), get("value"), get("by"));
                self.add("INSERT INTO measurements VALUES (?, ?, ?, ?)", row)
            }
            _ => Ok(()),
        }
    }

    /// Notes who has joined the cast, and writes the rows of those who have left it.
    fn recast(&mut self, id: i64, live: &mut Live, record: &Record) -> Result<()> {
        let mut before = std::mem::take(&mut live.cast);
        for (role, value) in record.field("roles").as_object().into_iter().flatten() {
            // A group is a list of names, and a point a list of numbers.
            let group = value.as_array().filter(|items| items.iter().all(Json::is_string));
            let players = group.map_or(std::slice::from_ref(value), Vec::as_slice);
            let has_left = |player| record.kind == "leave" && player == record.field("entity");
            for player in players.iter().filter(|player| !player.is_null() && !has_left(*player)) {
                let key = (role.clone(), player.to_string());
                let part = before.remove(&key).unwrap_or_else(|| (cell(player), record.time));
                live.cast.insert(key, part);
            }
        }
        before
            .iter()
            .try_for_each(|((role, _), part)| self.add_role(id, role, part, Some(record.time)))
    }

    fn add_role(
        &mut self,
        id: i64,
        role: &str,
        part: &(Cell, Time),
        until: Option<Time>,
    ) -> Result<()> {
        self.add("INSERT INTO roles VALUES (?, ?, ?, ?, ?)", (id, role, &part.0, part.1, until))
    }

    fn add_occurrence(&mut self, id: i64, live: &Live, ended: Option<Time>) -> Result<()> {
        let Live { event, parent, status, reason, requested, began, cast } = live;
        let row = (id, event, parent, status, reason, requested, began, ended);
        self.add("INSERT OR REPLACE INTO occurrences VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)?;
        cast.iter().try_for_each(|((role, _), part)| self.add_role(id, role, part, ended))
    }

    fn add_causes(&mut self, id: i64, record: &Record) -> Result<()> {
        let mut causes = record.field("causes").as_array().into_iter().flatten();
        causes.try_for_each(|it| {
            self.add("INSERT OR IGNORE INTO causes VALUES (?, ?)", (id, cell(it)))
        })
    }

    fn add_leg(&mut self, entity: &str, leg: &Leg) -> Result<()> {
        let (shape, centre, sweep) = match leg.shape() {
            Shape::OffMap | Shape::Rest { .. } => ("rest", None, None),
            Shape::Line { .. } => ("line", None, None),
            Shape::Arc { centre, radius, sweep, .. } => {
                ("arc", Some(centre), Some((leg.length() / radius).to_degrees().copysign(sweep)))
            }
        };
        let (from, to) = (leg.position(leg.start), leg.position(leg.end));
        let (centre_x, centre_y) = centre.map(|centre| (centre.x, centre.y)).unzip();
        self.add(
            "INSERT INTO track_pieces VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                entity,
                leg.start,
                leg.end,
                shape,
                from.x,
                from.y,
                to.x,
                to.y,
                leg.length(),
                leg.speed(leg.start),
                leg.acceleration(),
                centre_x,
                centre_y,
                sweep,
                leg.carrier
            ],
        )
    }
}

fn cell(value: &Json) -> Cell {
    match value {
        Json::Null => Cell::Null,
        Json::Bool(truth) => Cell::Integer((*truth).into()),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().into(), Cell::Integer)
        }
        Json::String(text) => Cell::Text(text.clone()),
        list => Cell::Text(list.to_string()),
    }
}
