//! `evt new` and `evt completions`.

use crate::sandbox::Sandbox;

#[test]
fn a_new_scenario_checks_runs_animates_and_passes_its_tests() {
    let sandbox = Sandbox::new();
    sandbox.evt("new town").exits(0).complains("evt test town");
    sandbox.evt("check town --deny-warnings").exits(0);
    sandbox.evt("fmt town --check").exits(0);
    sandbox.evt("test town").exits(0).prints("2 passed, 0 failed");
    sandbox.evt("run town/main.evt --format story").exits(0).prints("Ada buys a loaf from Bruno.");
    let trace = sandbox.evt("run town/main.evt").exits(0);
    trace.prints("read_paper(bruno) is suspended").prints("read_paper(bruno) resumes");
    sandbox.evt("animate town/main.evt -o town.html").exits(0);
    assert_eq!(std::fs::read_dir(sandbox.path("town")).unwrap().count(), 1);
}

#[test]
fn a_name_that_ends_in_evt_is_the_file_itself() {
    let sandbox = Sandbox::new();
    for name in ["shop.evt", "a/b/shop.evt"] {
        sandbox.evt(&format!("new {name}")).exits(0);
        assert!(sandbox.read(name).starts_with(b"# A baker"));
    }
}

#[test]
fn nothing_is_written_over() {
    let sandbox = Sandbox::with("mine").file("town/main.evt", "mine").file("notes", "mine");
    for name in [".", "main.evt", "town", "notes"] {
        sandbox.evt(&format!("new {name}")).exits(1).complains("already exists");
    }
    for file in ["main.evt", "town/main.evt", "notes"] {
        assert_eq!(sandbox.read(file), b"mine");
    }
    assert_eq!(std::fs::read_dir(sandbox.path("town")).unwrap().count(), 1);
}

#[test]
fn each_shell_gets_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "PowerShell"] {
        let script = Sandbox::new().evt(&format!("completions {shell}")).exits(0);
        script.prints("animate").prints("deny-warnings");
    }
    Sandbox::new().evt("completions csh").exits(2).complains("bash");
}
