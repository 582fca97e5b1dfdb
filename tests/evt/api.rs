//! The Rust API, used as a host would.

use std::time::Duration;

use evt::{ErrorKind, Options, Run, Scenario};

use crate::sandbox::{Sandbox, WORKSHOP, example_files, repository};

pub const FRAME: Duration = Duration::from_millis(16);

pub fn start(source: &str) -> Run {
    Run::start(&Scenario::compile(source).unwrap(), &Options::new()).unwrap()
}

pub fn advance(run: &mut Run, seconds: u64) {
    run.advance(Duration::from_secs(seconds)).unwrap();
}

pub fn trace(run: &mut Run) -> Vec<String> {
    run.drain_records().map(|record| record.json()).collect()
}

pub fn ask(run: &mut Run, expression: &str) -> String {
    run.query(expression).unwrap().to_string()
}

/// Every example, with a length of time and options that keep it quick.
pub fn examples() -> Vec<(String, Scenario, Options, Duration)> {
    let example = |path: std::path::PathBuf| {
        let name = path.strip_prefix(repository("examples")).unwrap().with_extension("");
        let name = name.to_str().unwrap().to_owned();
        let (options, seconds) = match name.as_str() {
            // Long enough for lines to form, and for the horizon to free something.
            "airport" => (Options::new().set("first_crowd", 6).keep(Duration::from_secs(20)), 128),
            // So many come that a line forms within the time.
            "emergency" => (Options::new().set("gap", "5s"), 240),
            _ => (Options::new(), 240),
        };
        (name, Scenario::open(path).unwrap(), options, Duration::from_secs(seconds))
    };
    example_files().into_iter().map(example).collect()
}

#[test]
fn frames_give_the_trace_of_one_long_run() {
    for (name, scenario, options, length) in examples() {
        let options = options.unattended();
        let mut whole = Run::start(&scenario, &options).unwrap();
        whole.advance(length).unwrap();

        let (mut framed, mut lines) = (Run::start(&scenario, &options).unwrap(), Vec::new());
        while framed.now() < length && !framed.is_over() {
            framed.advance(FRAME).unwrap();
            lines.extend(trace(&mut framed));
            // What a host reads must change nothing.
            if framed.now().subsec_millis() == 0 {
                for entity in framed.entities().take(10) {
                    drop((framed.position(entity), framed.pose(entity)));
                }
                framed.query("count(a: Agent) + uniform(0, 1)").unwrap();
                framed.choices().unwrap();
            }
        }
        assert!(lines.len() > 5, "{name} does nothing");
        assert!(lines == trace(&mut whole), "{name} goes another way in frames");
    }
}

#[test]
fn a_host_gets_the_trace_that_the_command_prints() {
    let printed = Sandbox::with(WORKSHOP).evt("run main.evt --format jsonl --set wage=2").exits(0);
    let options = Options::new().set("wage", 2);
    let mut run = Run::start(&Scenario::compile(WORKSHOP).unwrap(), &options).unwrap();
    advance(&mut run, 10);
    assert_eq!(trace(&mut run), printed.lines()[1..printed.lines().len() - 1]);
}

#[test]
fn a_compiled_file_opens_from_memory() {
    let sandbox = Sandbox::with(WORKSHOP);
    sandbox.evt("build main.evt").exits(0);
    let no_files = |_: &str| Err(std::io::ErrorKind::NotFound.into());
    let scenario = Scenario::from_bytes("game", &sandbox.read("main.evtc"), no_files).unwrap();
    assert_eq!(ask(&mut Run::start(&scenario, &Options::new()).unwrap(), "ann.money"), "1");

    let cut = Scenario::from_bytes("game", &sandbox.read("main.evtc")[..40], no_files);
    assert_eq!(cut.unwrap_err().kind(), ErrorKind::Format);
    assert_eq!(Scenario::open(sandbox.path("absent.evt")).unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn a_walker_is_between_its_ends_in_mid_stride() {
    let mut run = start(
        "use std.human
         event go(p: Person) { do { p.walk((0, 10)) } }
         world { ann: Person { pos = (0, 0) }; start go(ann) }",
    );
    let ann = run.entity("ann").unwrap();
    let standing: Vec<_> = run.pose(ann).unwrap().iter().map(|joint| joint.angles).collect();
    run.advance(Duration::from_millis(2_300)).unwrap();

    let at = run.position(ann).unwrap();
    assert!(at.x == 0.0 && (1.0..9.0).contains(&at.y) && at.facing == 90.0, "{at:?}");
    assert_eq!(run.query("ann.pos").unwrap().as_point(), Some([at.x, at.y]));
    assert!(!run.pose(ann).unwrap().iter().map(|joint| joint.angles).eq(standing));
    assert_eq!(run.type_name(ann), Some("Person"));

    run.perform("remove ann").unwrap();
    assert_eq!((run.position(ann), run.label(ann), run.entities().count()), (None, None, 0));
}

#[test]
fn a_refused_input_leaves_the_run_going() {
    let mut run = start(WORKSHOP);
    assert_eq!(run.query("ann.mony").unwrap_err().kind(), ErrorKind::Compile);
    assert_eq!(run.query("1 / (ann.money - 1)").unwrap_err().kind(), ErrorKind::Run);
    assert_eq!(run.perform("wait 1s").unwrap_err().kind(), ErrorKind::Compile);
    assert_eq!(run.perform("set ann.money = 1 % 0").unwrap_err().kind(), ErrorKind::Run);
    advance(&mut run, 10);
    assert_eq!(ask(&mut run, "ann.money"), "6");
}

#[test]
fn an_error_stops_the_run_and_leaves_it_readable() {
    let mut run = start(
        "type Folk: Agent { share: Int = 0 }
         event split(f: Folk) { takes 2s; effect f.share = 1 % f.share }
         world { ann: Folk; start split(ann) }",
    );
    let error = run.advance(Duration::from_secs(5)).unwrap_err();
    assert_eq!((error.kind(), error.diagnostics()[0].line), (ErrorKind::Run, 2));
    assert_eq!(run.advance(FRAME).unwrap_err().to_string(), error.to_string());
    assert_eq!(ask(&mut run, "now"), "2s");
}

#[test]
fn a_run_moves_to_another_thread() {
    let mut run = start(WORKSHOP);
    let money = std::thread::spawn(move || {
        advance(&mut run, 10);
        ask(&mut run, "ann.money")
    });
    assert_eq!(money.join().unwrap(), "6");
}
