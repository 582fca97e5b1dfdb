//! `evt build`, and running what it writes.

use crate::sandbox::{Sandbox, WORKSHOP};

fn built() -> Sandbox {
    let sandbox = Sandbox::with(WORKSHOP);
    sandbox.evt("build main.evt").exits(0);
    sandbox
}

#[test]
fn the_listing() {
    let outcome = Sandbox::new().copy("examples/party.evt").evt("build party.evt --emit ir");
    insta::assert_snapshot!("party_ir", outcome.exits(0).stdout);
}

#[test]
fn a_listing_may_go_to_a_file() {
    let sandbox = Sandbox::with(WORKSHOP);
    sandbox.evt("build main.evt --emit ir -o main.ir").exits(0);
    assert_eq!(sandbox.read("main.ir"), sandbox.evt("build main.evt --emit ir").stdout.as_bytes());
}

#[test]
fn a_compiled_file_runs_as_its_source_does() {
    let sandbox = Sandbox::new().copy("examples/party.evt");
    sandbox.evt("build party.evt").exits(0);
    for options in ["--seed 3", "--set curtains=true"] {
        let [source, compiled] = ["party.evt", "party.evtc"]
            .map(|file| sandbox.evt(&format!("run {file} --format jsonl {options}")).exits(0));
        assert_eq!(source, compiled);
    }
}

#[test]
fn a_compiled_file_needs_no_other() {
    let source = "use \"town/shop.evt\"\ntest \"t\" { expect staff[1].money == 9 }";
    let home = Sandbox::with(source)
        .file("town/shop.evt", format!("{WORKSHOP}world {{ staff: Folk from \"staff.csv\" }}"))
        .file("town/staff.csv", "name,money\nIda,9\n");
    home.evt("build main.evt -o out.evtc").exits(0);
    let abroad = Sandbox::new().file("game.evtc", home.read("out.evtc"));
    abroad.evt("run game.evtc").exits(0).prints("work(ann) is done");
    abroad.evt("query game.evtc staff[1].money+ann.money").exits(0).prints("15");
    abroad.evt("test game.evtc").exits(0).prints("1 passed");
}

#[test]
fn building_twice_gives_the_same_bytes() {
    assert_eq!(built().read("main.evtc"), built().read("main.evtc"));
}

#[test]
fn a_failed_build_leaves_the_old_file() {
    let sandbox = built().file("main.evt", "type A: B");
    sandbox.evt("build main.evt").exits(1);
    sandbox.evt("query main.evtc ann.money").exits(0).prints("6");
}

#[test]
fn a_source_is_never_written_over() {
    let sandbox =
        Sandbox::with("world { staff: Agent from \"staff.csv\" }").file("staff.csv", "name\nIda\n");
    for name in ["main.evt", "./staff.csv"] {
        let before = sandbox.read(name);
        sandbox.evt(&format!("build main.evt -o {name}")).exits(1).complains("is not written over");
        assert_eq!(sandbox.read(name), before);
    }
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    built()
        .evt("build main.evt -o absent/x.evtc")
        .exits(1)
        .complains("cannot write `absent/x.evtc`");
}
