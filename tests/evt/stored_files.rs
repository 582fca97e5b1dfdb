//! What compiled files and saves share: a file that is not whole is refused, with the reason.

use crate::sandbox::{Sandbox, WORKSHOP};

/// Spoils the file in each way, and has the command refuse it.
fn check_refusals(sandbox: &Sandbox, name: &str, command: &str) {
    let whole = sandbox.read(name);
    let refuses = |bytes: &[u8], reason: &str| {
        sandbox.write(name, bytes);
        sandbox.evt(&format!("{command} {name}")).exits(1).complains(name).complains(reason);
    };
    let with = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();

    refuses(&[], "it is empty");
    for length in [5, 10, 16, whole.len() / 2, whole.len() - 1] {
        refuses(&whole[..length], "it is cut short");
    }
    for at in [13, 40, whole.len() - 1] {
        refuses(&with(at, whole[at] ^ 1), "it is damaged");
    }
    refuses(&[&whole[..], b"\n"].concat(), "it is damaged");
    refuses(&with(0, b'x'), "it is not a");
    refuses(&with(8, 99), "it is in format 99");
    refuses(&[&whole[..5], &whole[6..]].concat(), "line endings");
}

#[test]
fn a_spoilt_compiled_file_is_refused() {
    let sandbox = Sandbox::with(WORKSHOP);
    sandbox.evt("build main.evt").exits(0);
    check_refusals(&sandbox, "main.evtc", "run");
}

#[test]
fn a_spoilt_save_is_refused() {
    let sandbox = Sandbox::with(WORKSHOP);
    sandbox.evt("run main.evt --for 4s --save game.save").exits(0);
    check_refusals(&sandbox, "game.save", "resume");
}
