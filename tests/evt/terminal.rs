//! `evt repl`, typed at through a pseudo-terminal.

#![cfg(unix)]

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use nix::pty::{Winsize, openpty};

use crate::sandbox::{Sandbox, WORKSHOP};

const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";
/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Terminal {
    child: Child,
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

impl Terminal {
    fn open(sandbox: &Sandbox) -> Terminal {
        let size = Winsize { ws_row: 24, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = openpty(&size, None).unwrap();
        let mut command = sandbox.command(&["repl", "main.evt"]);
        let slave = || pty.slave.try_clone().unwrap();
        command.env("TERM", "xterm").stdin(slave()).stdout(slave()).stderr(slave());
        // The terminal has to be the child's own, for Ctrl-C to reach it as a signal.
        let take_control = || {
            nix::unistd::setsid()?;
            // SAFETY: the request takes a number, and no pointer.
            nix::errno::Errno::result(unsafe {
                nix::libc::ioctl(0, nix::libc::TIOCSCTTY as _, 0)
            })?;
            Ok(())
        };
        // SAFETY: between fork and exec, it makes two system calls and allocates nothing.
        let child = unsafe { command.pre_exec(take_control) }.spawn().unwrap();
        let (mut display, (sender, screen)) =
            (File::from(pty.master.try_clone().unwrap()), channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = display.read(&mut bytes) {
                sender.send(bytes[..count].to_vec()).ok();
            }
        });
        Terminal { child, keyboard: pty.master.into(), screen, unread: Vec::new() }
    }

    fn press(&mut self, keys: &str) -> &mut Terminal {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Reads on to the end of a phrase, and gives what came before it.
    fn read_to(&mut self, phrase: &str, patience: Duration) -> Option<String> {
        loop {
            let mut windows = self.unread.windows(phrase.len());
            if let Some(start) = windows.position(|window| window == phrase.as_bytes()) {
                let before = String::from_utf8_lossy(&self.unread[..start]).into_owned();
                self.unread.drain(..start + phrase.len());
                return Some(before);
            }
            self.unread.extend(self.screen.recv_timeout(patience).ok()?);
        }
    }

    #[track_caller]
    fn shows(&mut self, phrase: &str) -> &mut Terminal {
        let is_shown = self.read_to(phrase, PATIENCE).is_some();
        assert!(is_shown, "no `{phrase}` in {:?}", String::from_utf8_lossy(&self.unread));
        self
    }

    #[track_caller]
    fn leaves(&mut self) {
        self.press(CTRL_D);
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[test]
fn an_author_questions_a_run_and_goes_back() {
    let sandbox = Sandbox::with(WORKSHOP);
    let mut terminal = Terminal::open(&sandbox);
    terminal.shows("work(ann) begins").shows("0s> ");
    terminal.press(":run 4s\r").shows("4s> ");
    terminal
        .press(":start urg\t")
        .shows("ent")
        .press("(ann)\r")
        .shows("urgent(ann) begins")
        .shows("4s> ");
    terminal.press(":whyn\t").shows("ot").press(" work\r").shows("work(ann) is suspended");
    terminal.shows("├─ urgent(ann) has priority 9, against 1").shows("4s> ");
    terminal.press("ann.mony\r").shows("\x1b[").shows("did you mean `money`?").shows("4s> ");
    terminal.press("max(1,\r").press("4321 + 1)\r").shows("4322").shows("4s> ");
    terminal
        .press("a line that is given up")
        .shows("given up")
        .press(CTRL_C)
        .shows("\n")
        .shows("4s> ");
    terminal.press(":back to 1s\r").shows("Undone: `start urgent(ann)`").shows("1s> ");
    terminal.press(":run\r").shows("after 10s").shows("10s> ");
    terminal.leaves();
    // The history outlives the REPL.
    let mut terminal = Terminal::open(&sandbox);
    terminal.shows("0s> ").press(UP).shows(":run").press("\r").shows("10s> ").leaves();
}

#[test]
fn ctrl_c_stops_a_run_and_keeps_it() {
    let source =
        "public relation beats(): Int = 0\ncause beat() { every 1s; do { set beats() += 1 } }";
    let sandbox = Sandbox::with(source);
    let mut terminal = Terminal::open(&sandbox);
    terminal.shows("0s> ").press(":trace off\r").shows("\n").shows("0s> ");
    terminal.press(":run 5s\r").shows("\n").shows("5s> ");
    // On a busy machine, the run can be stopped before it has moved the clock.
    let mut time = "5s".to_owned();
    while time == "5s" {
        terminal.press(":run 50000d\r").shows("\n");
        // A Ctrl-C that comes before the run has started does nothing, so it is pressed until one tells.
        let mut press =
            |_| terminal.press(CTRL_C).read_to("Stopped at ", Duration::from_millis(100)).is_some();
        assert!((0..1_000).any(&mut press));
        time = terminal.read_to(".\r\n", PATIENCE).unwrap();
        terminal.shows(&format!("{time}> "));
    }
    terminal
        .press("now >= 5s and beats() == floor(now / 1s)\r")
        .shows("true")
        .shows(&format!("{time}> "));
    terminal.press(":back\r").shows("Back at 5s.").shows("5s> ").leaves();
}
