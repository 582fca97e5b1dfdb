use super::{SMALL_CAP, is_refused, is_refused_in, listed, with_file_of};
use crate::sandbox::Sandbox;

#[test]
fn the_size_of_each_kind_of_file() {
    let cases = [
        ("", "main.evt", "run main.evt"),
        ("use \"more.evt\"", "more.evt", "run main.evt"),
        ("world { all: Thing from \"all.csv\" }", "all.csv", "run main.evt"),
        ("world { map \"floor.geojson\" }", "floor.geojson", "run main.evt"),
        ("", "fr.po", "run main.evt --lang fr.po"),
    ];
    for (source, name, line) in cases {
        let sandbox = with_file_of(Sandbox::with(source), name, b"", 8 << 30);
        is_refused_in(&sandbox, SMALL_CAP, line, &["E0001", "16 MB"]);
    }
}

#[test]
fn the_size_of_a_stored_file() {
    let sandbox = Sandbox::with("");
    sandbox.evt("build main.evt").exits(0);
    sandbox.evt("run main.evt --save main.evts").exits(0);
    let (built, saved) = (sandbox.read("main.evtc"), sandbox.read("main.evts"));
    let sandbox = with_file_of(sandbox, "main.evtc", &built, 8 << 30);
    let sandbox = with_file_of(sandbox, "main.evts", &saved, 8 << 30);
    let sandbox = with_file_of(sandbox, "game.jsonl", b"", 8 << 30);
    is_refused_in(&sandbox, SMALL_CAP, "run main.evtc", &["larger than 1 GB"]);
    is_refused_in(&sandbox, SMALL_CAP, "resume main.evts", &["larger than 1 GB"]);
    is_refused_in(&sandbox, SMALL_CAP, "run main.evt --game game.jsonl", &["larger than 256 MB"]);
}

#[test]
fn expressions() {
    is_refused(
        format!("param n: Int = {}1{}", "(".repeat(129), ")".repeat(129)),
        &["E0004", "128"],
    );
    is_refused(format!("param n: Int = {}1", "1 + ".repeat(1_001)), &["E0004", "1000"]);
    is_refused("param d: Duration = 999999999999d", &["E0013"]);
    let thrice = "a believes a believes a believes a.player";
    is_refused(format!("define d(a: Agent) = {thrice}"), &["E0210", "believes"]);
}

#[test]
fn declarations() {
    let names = listed(33, ", ", |n| format!("a{n}: Agent"));
    is_refused(format!("event e({names}) {{ }}"), &["E0210", "more than 32"]);
    is_refused(format!("param n: Bool = any({names})"), &["E0210", "more than 32"]);
    let types = listed(65, "\n", |n| format!("type T{n}: T{}", n - 1));
    is_refused(format!("type T0: Thing\n{types}"), &["E0210", "64"]);
    let joints = listed(256, "\n", |n| format!("joint j{n} on j0 {{ offset (0, 0, 1) }}"));
    let body = format!("body B {{\njoint j0 {{ offset (0, 0, 1) }}\n{joints}\n}}");
    is_refused(body, &["E0210", "256 joints"]);
    let maps = listed(17, "\n", |n| format!("fcm m{n}() {{ input x = m{}().x }}", n - 1));
    is_refused(format!("fcm m0() {{ input x = 1 }}\n{maps}"), &["E0210", "16 deep"]);
    is_refused("event e(a: Agent) { drama tension = 1000001 }", &["E0212"]);
    is_refused("test \"many\" { seeds 0..1000000 }", &["E0212", "1000000 seeds"]);
}

#[test]
fn defines() {
    let defines = |count, body: &dyn Fn(String) -> String| {
        let define = |n| format!("define d{n}() = {}", body(format!("d{}()", n - 1)));
        format!("define d0() = now\n{}", listed(count, "\n", define))
    };
    is_refused(defines(65, &|inner| inner), &["E0210"]);
    is_refused(defines(15, &|inner| format!("{inner} + {inner}")), &["E0210"]);
    is_refused(defines(3, &|inner| format!("{inner}{}", " + now".repeat(900))), &["E0210"]);
}

#[test]
#[ignore = "slow unless optimised"]
fn all_uses_of_defines_together() {
    let defines = listed(12, "\n", |n| format!("define d{n}() = d{0}() + d{0}()", n - 1));
    let uses = listed(700, "\n", |n| format!("define use{n}() = d12()"));
    is_refused(format!("define d0() = now\n{defines}\n{uses}"), &["E0210"]);
}

#[test]
fn sheets_and_floor_plans() {
    let sandbox = Sandbox::with("world { all: Thing from \"all.csv\" }")
        .file("all.csv", "a note\n".repeat(50) + "name\nstool\n");
    is_refused_in(&sandbox, SMALL_CAP, "run main.evt", &["E0211", "name"]);
    let corners = listed(20_001, ",", |n| format!("[{},{}]", 1_000 + n, 1_000 + n % 2));
    let cases = [(corners.as_str(), "20000 corners"), ("[0,0],[0,1],[20000000,0]", "10,000km")];
    for (corners, phrase) in cases {
        let polygon = format!(r#"{{"type": "Polygon", "coordinates": [[{corners}]]}}"#);
        let feature =
            format!(r#"{{"type": "Feature", "properties": {{}}, "geometry": {polygon}}}"#);
        let plan = format!(r#"{{"type": "FeatureCollection", "features": [{feature}]}}"#);
        let sandbox = Sandbox::with("world { map \"floor.geojson\" }").file("floor.geojson", plan);
        is_refused_in(&sandbox, SMALL_CAP, "run main.evt", &[phrase]);
    }
}
