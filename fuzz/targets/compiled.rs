//! A `.evtc` file is opened and played. Its sheets and floor plans are read on the way.

#![no_main]

use std::io::ErrorKind;

use evt::Scenario;
use evt::fuzzing::with_room;
use evt_fuzz::stored::{Compiled, Stored};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let open = || Scenario::from_bytes("main.evtc", file, |_| Err(ErrorKind::NotFound.into()));
    with_room(|| evt_fuzz::try_out(open()));
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    Compiled::mutate(data, size, max_size, seed)
});
