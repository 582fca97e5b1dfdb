//! A `.evt` file is formatted, compiled and played.

#![no_main]

use std::io::ErrorKind;

use evt::Scenario;
use evt::fuzzing::{format, with_room};

libfuzzer_sys::fuzz_target!(|source: &[u8]| with_room(|| check(source)));

fn check(source: &[u8]) {
    if let Some(formatted) = format(source) {
        let again = format(formatted.as_bytes());
        assert_eq!(again.as_ref(), Some(&formatted), "formatting twice gives another text");
    }
    evt_fuzz::try_out(Scenario::from_bytes(
        "main.evt",
        source,
        |_| Err(ErrorKind::NotFound.into()),
    ));
}
