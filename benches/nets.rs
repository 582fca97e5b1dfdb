//! Checks and runs nets of growing size through the `evt` command. The time for each state should stay level.

use std::fmt::Write as _;
use std::process::Command;

use divan::Bencher;
use divan::counter::ItemsCount;

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];

fn main() {
    divan::main();
}

/// Stages in a row, each of which forks in two and joins again.
fn net(states: usize) -> Result<String, std::fmt::Error> {
    let mut text =
        String::from("event tick(a: Agent) { takes 1ms }\nnet long(a: Agent) {\n  start -> s0\n");
    for stage in 0..states / 3 {
        writeln!(text, "  s{stage} -> l{stage}, r{stage} {{ tick(a) }}")?;
        writeln!(text, "  l{stage}, r{stage} -> s{}", stage + 1)?;
    }
    writeln!(text, "  s{} -> end\n}}\nworld {{ ann: Agent; start long(ann) }}", states / 3)?;
    Ok(text)
}

fn measure(bencher: Bencher, states: usize, args: &[&str], output: &str) {
    let written = net(states).ok().zip(tempfile::tempdir().ok());
    let written = written
        .filter(|(text, folder)| std::fs::write(folder.path().join("net.evt"), text).is_ok());
    let Some((_, folder)) = written else { panic!("cannot write the net") };
    bencher.counter(ItemsCount::new(states)).bench_local(|| {
        let result =
            Command::new(env!("CARGO_BIN_EXE_evt")).args(args).current_dir(folder.path()).output();
        assert!(
            result
                .is_ok_and(|result| result.status.success() && result.stdout == output.as_bytes())
        );
    });
}

#[divan::bench(args = SIZES, sample_count = 5)]
fn check(bencher: Bencher, states: usize) {
    measure(bencher, states, &["check", "net.evt"], "");
}

#[divan::bench(args = SIZES, sample_count = 5)]
fn check_and_run(bencher: Bencher, states: usize) {
    measure(bencher, states, &["query", "net.evt", "done(long(ann))"], "true\n");
}
