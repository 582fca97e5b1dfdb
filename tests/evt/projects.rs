//! `evt check` and `evt test` on a folder in which some files are parts of others.

use crate::sandbox::Sandbox;

const MAIN: &str = r#"use "town/map.evt"
type Home: Place { rooms: Int = 1 }
world { set cottage.rooms = 3 }
test "whole" { expect cottage.rooms == 3 }
"#;

const MAP: &str = "# Hütte\nworld { cottage: Home; set cottage.rooms = 2 }\n";

fn project(map: &str) -> Sandbox {
    Sandbox::with(MAIN).file("town/map.evt", map)
}

#[test]
fn a_part_may_lean_on_the_file_that_uses_it() {
    let sandbox = project(MAP).file("more.evt", "use \"main.evt\"");
    for paths in [".", "town/map.evt main.evt", "town ./main.evt"] {
        sandbox.evt(&format!("check {paths}")).exits(0);
        sandbox.evt(&format!("test {paths}")).exits(0).prints("1 passed, 0 failed");
    }
    sandbox.evt("check town").exits(1).complains("there is no type `Home`");
}

#[test]
fn an_error_in_a_part_is_reported_once() {
    let sandbox = project(&MAP.replace("rooms", "roms"));
    sandbox.evt("check .").exits(1).complains("map.evt:2:").complains("1 error in 2 files");
    sandbox.evt("test .").exits(1).complains("1 file could not be tested");
}

#[test]
fn the_tests_of_a_part_run_in_the_whole() {
    let with_test =
        |line: &str| project(&format!("{MAP}test \"part\" {{ {line} }}\ntype Shed: Home"));
    let sandbox = with_test("expect cottage.rooms == 3");
    let absolute = sandbox.path("").display().to_string();
    for paths in [".", "main.evt town", &absolute] {
        sandbox.evt(&format!("check {paths}")).exits(0);
        sandbox.evt(&format!("test {paths}")).exits(0).prints("map.evt: part").prints("2 passed");
    }
    with_test("expect cottage.rooms == 2").evt("test .").exits(1).complains("map.evt:3:22");
    with_test("expect cotage.rooms == 3").evt("check .").exits(1).complains("1 error in 2 files");
}

#[test]
fn a_part_that_stands_alone_is_tested_alone() {
    let kit = "world { ann: Agent }\ntest \"alone\" { expect count(a: Agent) == 1 }";
    let sandbox = Sandbox::with("use \"kit.evt\"\nworld { bob: Agent }").file("kit.evt", kit);
    sandbox.evt("test .").exits(0).prints("1 passed, 0 failed");
}

#[test]
fn files_that_use_each_other_are_both_checked() {
    let sandbox = Sandbox::with("use \"b.evt\"").file("b.evt", "use \"main.evt\"\ntype A: Agnet");
    sandbox.evt("check .").exits(1).complains("1 error in 2 files");
}
