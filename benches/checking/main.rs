//! Times `evt check` on generated scenarios of two sizes, and pest alone on the same text.
//!
//! `cargo bench --bench checking [-- LINES]` compares LINES, by default 50,000, with a tenth of it.
//! The scenarios are left in `target/tmp`, for a profiler.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use pest::Parser as _;

/// The command's allocator, so that pest is timed as it runs there.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/evt.pest"]
#[grammar = "../grammar/tokens.pest"]
struct Grammar;

const OPENING: &str = include_str!("opening.evt.in");
/// `§` stands for its number, and `¶` for that of the district before it.
const DISTRICT: &str = include_str!("district.evt.in");

/// Each time is the least of this many, taken in turn, so that other work disturbs none for long.
const ROUNDS: usize = 11;
const MOST_GROWTH: f64 = 12.0;
const MOST_TIMES_PEST: f64 = 3.0;

type Outcome<T> = Result<T, Box<dyn Error>>;

struct Case {
    path: PathBuf,
    lines: usize,
    /// The grammar reads text from which comments have been taken out.
    bare: String,
    check: Duration,
    parse: Duration,
}

fn main() -> Outcome<()> {
    let lines = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(50_000);
    let mut cases = [Case::new(lines / 10)?, Case::new(lines)?];
    for _ in 0..ROUNDS {
        cases.iter_mut().try_for_each(Case::measure)?;
    }
    for Case { lines, check, parse, .. } in &cases {
        println!("{lines:>7} lines: evt check {check:>8.1?}, pest alone {parse:>8.1?}");
    }
    let [small, large] = &cases;
    let growth = large.check.div_duration_f64(small.check);
    let times_pest = large.check.div_duration_f64(large.parse);
    println!("ten times the lines take {growth:.1} times as long (at most {MOST_GROWTH})");
    println!("checking takes {times_pest:.2} times as long as pest (at most {MOST_TIMES_PEST})");
    if growth > MOST_GROWTH || times_pest > MOST_TIMES_PEST {
        return Err("a target is missed".into());
    }
    Ok(())
}

impl Case {
    fn new(least_lines: usize) -> Outcome<Case> {
        let mut text = OPENING.to_owned();
        for number in 1..=least_lines.div_ceil(DISTRICT.lines().count()) {
            text +=
                &DISTRICT.replace('§', &number.to_string()).replace('¶', &(number - 1).to_string());
        }
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("town_{least_lines}.evt"));
        std::fs::write(&path, &text)?;
        let bare =
            text.lines().flat_map(|line| [line.split('#').next().unwrap_or(line), "\n"]).collect();
        Ok(Case {
            path,
            lines: text.lines().count(),
            bare,
            check: Duration::MAX,
            parse: Duration::MAX,
        })
    }

    /// With no warning allowed, every check is known to have run to its end.
    fn measure(&mut self) -> Outcome<()> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_evt"));
        command.args(["check", "--deny-warnings"]).arg(&self.path);
        let started = Instant::now();
        let checked = command.output()?;
        self.check = self.check.min(started.elapsed());
        if !checked.status.success() {
            return Err(String::from_utf8_lossy(&checked.stderr).into());
        }
        let started = Instant::now();
        let pairs = Grammar::parse(Rule::file, &self.bare)?;
        self.parse = self.parse.min(started.elapsed());
        if pairs.flatten().any(|pair| pair.as_rule() == Rule::bad) {
            return Err("pest skipped a part of the scenario".into());
        }
        Ok(())
    }
}
