//! `--tracks`, `--db` and `--stats`.

use std::process::Stdio;

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::Value as Json;

use crate::sandbox::{Sandbox, WORKSHOP, repository};

fn yard(options: &str) -> Sandbox {
    let sandbox = Sandbox::new().copy("tests/tracks/yard.evt");
    sandbox.evt(&format!("run yard.evt --tracks t.json --db run.sqlite {options}")).exits(0);
    sandbox
}

fn tracks(sandbox: &Sandbox) -> Json {
    serde_json::from_slice(&sandbox.read("t.json")).unwrap()
}

fn rows_in(database: &std::path::Path, sql: &str) -> Vec<String> {
    let connection = Connection::open(database).unwrap();
    let mut statement = connection.prepare(sql).unwrap();
    let columns = statement.column_count();
    let cell = |value: ValueRef| match value {
        ValueRef::Integer(whole) => whole.to_string(),
        ValueRef::Real(real) => format!("{real:.3}"),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into_owned(),
        _ => "NULL".to_owned(),
    };
    let rows = statement.query_map([], |row| {
        Ok((0..columns).map(|at| cell(row.get_ref_unwrap(at))).collect::<Vec<_>>().join("|"))
    });
    rows.unwrap().map(Result::unwrap).collect()
}

fn rows(sandbox: &Sandbox, sql: &str) -> Vec<String> {
    rows_in(&sandbox.path("run.sqlite"), sql)
}

/// A feature's samples, from a run of under a minute.
fn samples(feature: &Json) -> Vec<(f64, [f64; 2])> {
    let list = |name| feature["temporalGeometry"][name].clone();
    let times: Vec<String> = serde_json::from_value(list("datetimes")).unwrap();
    let points: Vec<[f64; 2]> = serde_json::from_value(list("coordinates")).unwrap();
    let seconds = |time: &String| {
        time.strip_prefix("1970-01-01T00:00:")?.strip_suffix("+00:00")?.parse::<f64>().ok()
    };
    times.iter().map(|time| (seconds(time).unwrap() * 1e3).round()).zip(points).collect()
}

#[test]
fn samples_stay_within_the_tolerance() {
    let sandbox = yard("");
    let tracks = tracks(&sandbox);
    let features = tracks["features"].as_array().unwrap();
    let ids: Vec<_> = features.iter().map(|feature| feature["id"].as_str().unwrap()).collect();
    assert_eq!(ids, ["crate/1", "crate/2", "ann/1", "ghost/1", "ghost/2"]);
    let ann = samples(features.iter().find(|feature| feature["id"] == "ann/1").unwrap());
    // The middle of a chord is where it strays most.
    let middles = ann.windows(2).map(|pair| {
        let [(start, from), (end, to)] = [pair[0], pair[1]];
        let time = ((start + end) / 2.0).floor();
        (
            time,
            [0, 1]
                .map(|axis| from[axis] + (to[axis] - from[axis]) * (time - start) / (end - start)),
        )
    });
    let questions: Vec<_> = middles
        .map(|(time, [x, y])| format!("distance(ann.pos at {time}ms, ({x:.7}, {y:.7})) / 1m"))
        .collect();
    let arguments = ["query", "yard.evt"].into_iter().chain(questions.iter().map(String::as_str));
    let outcome = sandbox.evt_with(&arguments.collect::<Vec<_>>(), "").exits(0);
    let worst = outcome.lines().iter().map(|line| line.parse().unwrap()).fold(0.0, f64::max);
    assert!(questions.len() > 30 && (0.0003..=0.001).contains(&worst), "{worst}");
}

#[test]
fn pieces_add_up_for_walkers_loads_and_the_removed() {
    let sandbox = yard("");
    let lengths = rows(
        &sandbox,
        "SELECT sum(length) FROM track_pieces WHERE entity IN ('ann', 'crate') GROUP BY entity",
    );
    let asked =
        ["query", "yard.evt", "travelled(ann, 0s, now) / 1m", "travelled(crate, 0s, now) / 1m"];
    for (exported, real) in lengths.iter().zip(sandbox.evt_with(&asked, "").exits(0).lines()) {
        assert!((exported.parse::<f64>().unwrap() - real.parse::<f64>().unwrap()).abs() < 0.02);
    }
    assert_eq!(lengths.len(), 2);
    assert_eq!(
        rows(&sandbox, "SELECT DISTINCT shape FROM track_pieces ORDER BY 1"),
        ["arc", "line", "rest"]
    );
    assert_eq!(
        rows(&sandbox, "SELECT DISTINCT entity, carrier FROM track_pieces WHERE carrier NOT NULL"),
        ["crate|ann"]
    );
    let life = "SELECT made, min(t0), removed = max(t1) FROM entities JOIN track_pieces USING (entity) WHERE entity = 'ghost'";
    assert_eq!(rows(&sandbox, life), ["3000|3000|1"]);
    assert_eq!(rows(&sandbox, "PRAGMA foreign_key_check"), [""; 0]);
}

#[test]
fn the_tables_tell_the_story() {
    let source = format!("{WORKSHOP}world {{ start urgent(ann) at 4s; start work(bob) at 15s }}");
    let sandbox = Sandbox::with(source);
    let outcome = sandbox.evt("run main.evt --for 20s --format none --db run.sqlite").exits(0);
    assert!(!outcome.stdout.contains("begins"));
    assert_eq!(
        rows(
            &sandbox,
            "SELECT event, value, status, began, ended FROM occurrences JOIN roles ON occurrence = id ORDER BY id"
        ),
        ["work|ann|done|0|13000", "urgent|ann|done|4000|7000", "work|bob|running|15000|NULL"]
    );
    assert_eq!(rows(&sandbox, "SELECT * FROM changes"), [r#"13000|money|ann|["ann"]|6|0"#]);
    assert_eq!(rows(&sandbox, "SELECT * FROM run"), ["main.evt|0|0|20000|NULL"]);
}

#[test]
fn a_role_has_a_row_for_each_who_played_it() {
    let sandbox = Sandbox::with(
        "event guard(boss: Agent) { role replaceable post: Agent; takes 10s }
         event nap(a: Agent) { priority 9; takes 1min }
         cause tired(a: Agent) { when running(guard(_, post: a)) and now == 4s; do { start nap(a) } }
         world { ann: Agent; crew: Agent * 2; start guard(ann) }",
    );
    sandbox.evt("run main.evt --db run.sqlite").exits(0);
    let posts = rows(&sandbox, "SELECT since, until FROM roles WHERE role = 'post' ORDER BY since");
    assert_eq!(posts[0], "0|4000");
    assert!(posts[1].starts_with("4000|"), "{posts:?}");
}

#[test]
fn a_horizon_takes_nothing_from_the_files() {
    let contents = |options: &str| {
        let sandbox = Sandbox::new().copy("tests/tracks/relay.evt");
        sandbox
            .evt(&format!("run relay.evt --for 10min --tracks t.json --db run.sqlite {options}"))
            .exits(0);
        let features = tracks(&sandbox)["features"].as_array().unwrap().clone();
        let mut lines: Vec<_> = features.iter().map(Json::to_string).collect();
        for table in rows(&sandbox, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
            lines.extend(rows(&sandbox, &format!("SELECT '{table}', * FROM {table}")));
        }
        lines.sort();
        lines
    };
    let whole = contents("");
    assert!(whole.iter().filter(|line| line.starts_with("entities|runner")).count() > 10);
    assert_eq!(contents("--keep 20s"), whole);
    assert_eq!(contents("--keep 0 --format none"), whole);
}

#[test]
fn a_failed_run_leaves_the_old_files_and_no_others() {
    let source = "phenomenon crash() { do { record x = 1 / (now - now) * 1s } }\nworld { start crash() at 1s }";
    let sandbox = Sandbox::with(source).file("t.json", "old").file("run.sqlite", "old");
    sandbox.evt("run main.evt --tracks t.json --db run.sqlite").exits(1).complains("E0501");
    assert_eq!([sandbox.read("t.json"), sandbox.read("run.sqlite")], [b"old", b"old"]);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 3);
}

#[test]
fn a_bad_path_is_refused_before_the_run() {
    let sandbox = Sandbox::with(WORKSHOP);
    for options in ["--db main.evt", "--tracks no/such/folder.json", "--db ."] {
        assert_eq!(sandbox.evt(&format!("run main.evt {options}")).exits(1).stdout, "");
    }
    sandbox.evt("run main.evt --db same --tracks same").exits(2);
}

#[test]
fn files_are_written_though_nobody_reads_the_trace() {
    let sandbox = Sandbox::with("cause tick() { every 1s; do { record t = now } }");
    let mut command = sandbox.command(&["run", "main.evt", "--db", "run.sqlite"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
    assert_eq!(rows(&sandbox, "SELECT count(*), max(value) FROM measurements"), ["3600|3600000"]);
}

#[test]
fn the_same_run_gives_the_same_bytes() {
    let (one, other) = (yard(""), yard("--format none"));
    assert!(["t.json", "run.sqlite"].iter().all(|name| one.read(name) == other.read(name)));
}

#[test]
fn stats_go_to_stderr() {
    let sandbox = Sandbox::with(WORKSHOP);
    let outcome = sandbox
        .evt("run main.evt --stats")
        .complains("simulated     10s")
        .complains("occurrences   1");
    assert_eq!(outcome.stdout, sandbox.evt("run main.evt").stdout);
}

/// A format may gain members, tables and columns, but those that readers know keep their meaning.
#[test]
fn version_1_is_still_written() {
    let sandbox = Sandbox::new().copy("tests/fixtures/v1/stroll.evt");
    sandbox.evt("run stroll.evt --tracks t.json --db run.sqlite").exits(0);
    let old = std::fs::read(repository("tests/fixtures/v1/stroll.tracks.json")).unwrap();
    assert_eq!(tracks(&sandbox), serde_json::from_slice::<Json>(&old).unwrap());
    let old = repository("tests/fixtures/v1/stroll.sqlite");
    for table in rows_in(&old, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
        let columns = rows_in(&old, &format!("SELECT name FROM pragma_table_info('{table}')"));
        let sql = format!("SELECT {} FROM {table}", columns.join(", "));
        assert_eq!(rows(&sandbox, &sql), rows_in(&old, &sql));
    }
    assert_eq!(rows(&sandbox, "PRAGMA user_version"), ["1"]);
}

#[test]
fn a_database_leaves_the_summary_as_it_is() {
    let source = r#"event slip(a: Agent) { do { fail "ice" } }
        world { ann: Agent; start slip(ann) }"#;
    let sandbox = Sandbox::with(source);
    let plain = sandbox.evt("run main.evt --format none").exits(0).prints("slip failed 1 time");
    assert_eq!(sandbox.evt("run main.evt --format none --db run.sqlite").stdout, plain.stdout);
}
