//! `evt animate`, as a user runs it. `tests/browser/` drives what it writes in a browser.
#![cfg(test)]
#![cfg(feature = "cli")]

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

const PARTY: &str = "examples/party.evt";
const FORMATS: [&str; 3] = ["html", "svg", "glb"];

fn evt(args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_evt"));
    command
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("NO_COLOR", "1")
        .args(args)
        .output()
        .unwrap()
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn path(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn animate(scenario: &str, format: &str, options: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join(format!("out.{format}"));
    let output = evt(&[&["animate", scenario, "-o", path(&out)], options].concat());
    assert!(output.status.success() && output.stdout.is_empty(), "{}", stderr(&output));
    std::fs::read(out).unwrap()
}

fn animate_source(source: &str, format: &str, options: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let scenario = folder.path().join("scenario.evt");
    std::fs::write(&scenario, source).unwrap();
    animate(path(&scenario), format, options)
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

fn scene_in(page: &str) -> Value {
    let (_, rest) = page.split_once("id=\"scene\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn json_in(glb: &[u8]) -> Value {
    let word = |at: usize| u32::from_le_bytes(glb[at..at + 4].try_into().unwrap()) as usize;
    assert_eq!((&glb[..4], word(8)), (&b"glTF"[..], glb.len()));
    serde_json::from_slice(&glb[20..20 + word(12)]).unwrap()
}

fn texts<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().filter_map(|item| item[field].as_str()).collect()
}

#[test]
fn the_captions_are_the_story_in_each_of_the_party_s_endings() {
    for setting in ["patrol=30", "curtains=true", "patrol=600"] {
        let scene = scene_in(&text(animate(PARTY, "html", &["--set", setting])));
        let story = text(evt(&["run", PARTY, "--format", "story", "--set", setting]).stdout);
        assert_eq!(texts(&scene["captions"], "text"), story.lines().collect::<Vec<_>>());
    }
}

#[test]
fn the_page_needs_nothing_from_outside() {
    let page = text(animate(PARTY, "html", &[]));
    for reference in ["http:", "https:", "src=", "url(", "\nimport ", "\nexport "] {
        assert!(!page.contains(reference), "{reference}");
    }
}

#[test]
fn the_page_grows_with_what_happens_and_not_with_time() {
    let source = "use std.human
        event jog(p: Person) { do { par { p.run((1000000, 0)); p.talk() for 2d } } }
        world { ann: Person { pos = (0, 0) }; start jog(ann) }";
    let [minute, day] = ["1min", "1d"].map(|end| animate_source(source, "html", &["--for", end]));
    assert!(day.len() < minute.len() + 100);
}

#[test]
fn the_diagram_says_why_each_span_was_suspended_or_failed() {
    let diagram = text(animate(PARTY, "svg", &[]));
    for (state, reason) in
        [("suspended", "ann is called to report"), ("failed", "not arrested(bob)")]
    {
        let mut spans = diagram.lines().filter(|line| line.contains(&format!("class=\"{state}\"")));
        assert!(spans.any(|span| span.contains(reason)), "{reason}");
    }
}

#[test]
fn the_gltf_has_a_skeleton_for_each_agent_and_lasts_as_long_as_the_run() {
    let gltf = json_in(&animate("examples/walk_and_greet.evt", "glb", &["--for", "3s"]));
    assert_eq!(texts(&gltf["skins"], "name"), ["ann", "bob"]);
    assert_eq!(gltf["skins"][0]["joints"].as_array().unwrap().len(), 16);
    let samplers = gltf["animations"][0]["samplers"].as_array().unwrap().iter();
    let inputs = samplers.map(|sampler| sampler["input"].as_u64().unwrap() as usize);
    let ends = inputs.map(|input| gltf["accessors"][input]["max"][0].as_f64().unwrap());
    assert!((ends.fold(0.0, f64::max) - 3.0).abs() < 1e-3);
}

#[test]
fn the_same_run_gives_the_same_bytes() {
    for format in FORMATS {
        let [first, again, other] =
            ["1", "1", "2"].map(|seed| animate(PARTY, format, &["--seed", seed]));
        assert!(first == again && first != other, "{format}");
    }
}

#[test]
fn markup_in_a_name_or_a_line_stays_text() {
    let scenario = "tests/browser/scenarios/markup.evt";
    let markup = r#"</script><img src=x onerror=alert(1)><!-- "&amp;" ]]>"#;
    let [page, diagram] = ["html", "svg"].map(|format| text(animate(scenario, format, &[])));
    for output in [&page, &diagram] {
        assert!(!output.contains("<img") && !output.contains("<!--"));
    }
    assert_eq!(texts(&scene_in(&page)["speech"], "text"), [markup]);
    assert!(diagram.contains("&lt;/script&gt;&lt;img src=x"));
    assert_eq!(texts(&json_in(&animate(scenario, "glb", &[]))["skins"], "name"), [markup]);
}

#[test]
fn a_scenario_with_no_geometry_gets_its_rooms_laid_out() {
    let scene = scene_in(&text(animate("tests/browser/scenarios/rooms.evt", "html", &[])));
    assert_eq!(texts(&scene["places"], "name"), ["kitchen", "garden", "elsewhere"]);
    let anne = &scene["entities"][3];
    let last_stop = &anne["trail"]["stops"].as_array().unwrap().last().unwrap()[1];
    for axis in 0..2 {
        let edge = |corner: usize| scene["places"][1]["outline"][corner][axis].as_f64().unwrap();
        assert!((edge(0)..edge(2)).contains(&last_stop[axis].as_f64().unwrap()));
    }
}

#[test]
fn odd_bodies_phases_and_places_still_animate() {
    let odd = "body Blob { joint a { part all }; joint b on a { part all } }
        type Odd: Agent { body Blob }
        motion tip { a = 30deg }
        action twitch(at_what: Entity) by Odd { needs all; phase 0 * self.glance { tip }; phase 1ms { reach(b, at_what) } }
        event fit(o: Odd) { do { o.twitch(o) for 1s; o.twitch(dot); set dot.holder = spot } }
        world {
          spot: Place { area = rect(1, 1, 1, 1) }
          dot: Thing { pos = (9000000, 0) }
          odd: Odd { pos = (0, 0) }
          wall (2, 2), (2, 2)
          start fit(odd)
        }";
    for source in ["", odd] {
        assert!(scene_in(&text(animate_source(source, "html", &[])))["end"].is_i64());
        assert!(text(animate_source(source, "svg", &[])).ends_with("</svg>\n"));
        assert_eq!(json_in(&animate_source(source, "glb", &[]))["asset"]["version"], "2.0");
    }
}

#[test]
fn a_run_too_long_for_gltf_is_refused_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (scenario, out) = (folder.path().join("long.evt"), folder.path().join("long.glb"));
    let source = "use std.human
        event idle(p: Person) { do { p.nod() for 1000d } }
        world { ann: Person; start idle(ann) }";
    std::fs::write(&scenario, source).unwrap();
    let output = evt(&["animate", path(&scenario), "-o", path(&out), "--for", "1000d"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).contains("--for") && !out.exists());
}

#[test]
fn the_output_is_named_after_the_scenario_unless_it_is_given() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = folder.path().join("quiet.evt");
    std::fs::write(&scenario, "world { ann: Agent }").unwrap();
    assert!(evt(&["animate", path(&scenario)]).status.success());
    assert!(scenario.with_extension("html").is_file());

    let unknown = evt(&["animate", path(&scenario), "-o", "film.mp4"]);
    assert_eq!(unknown.status.code(), Some(2));
    assert!(stderr(&unknown).contains(".glb"));
    let unwritable =
        evt(&["animate", path(&scenario), "-o", path(&folder.path().join("no/out.svg"))]);
    assert_eq!(unwritable.status.code(), Some(1));
    assert!(stderr(&unwritable).contains("cannot write"));
}

#[test]
fn the_examples_of_motion_pass_their_tests() {
    let output = evt(&["test", "examples/walk_and_greet.evt", "examples/eat_while_walking.evt"]);
    assert!(text(output.stdout).ends_with("6 passed, 0 failed\n"));
}
