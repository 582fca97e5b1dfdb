//! Ctrl-C, for a command that has files to finish before it stops.

use std::io::{self, BufRead};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use miette::miette;

/// How soon a prompt notices Ctrl-C.
const POLLING_PERIOD: Duration = Duration::from_millis(50);

pub(super) static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on, Ctrl-C only asks the command to stop.
pub(super) fn catch() -> miette::Result<()> {
    ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::Relaxed))
        .map_err(|error| miette!("cannot catch Ctrl-C: {error}"))
}

pub(super) fn has_come() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

/// The next line of standard input. There is none at the end of the input, or after Ctrl-C.
pub(super) fn read_line() -> io::Result<Option<Vec<u8>>> {
    let (sender, receiver) = channel();
    // A signal does not end a read, so the read has a thread that can be left behind.
    std::thread::Builder::new().spawn(move || {
        let mut line = Vec::new();
        let count = io::stdin().lock().read_until(b'\n', &mut line);
        sender.send(count.map(|count| (count > 0).then_some(line))).ok();
    })?;
    while !has_come() {
        match receiver.recv_timeout(POLLING_PERIOD) {
            Ok(line) => return line,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(None)
}
