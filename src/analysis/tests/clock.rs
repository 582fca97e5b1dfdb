//! Watching a condition on the clock against reading it at every millisecond.

use std::time::Duration;

use super::generator::{Generator, Leaves};
use super::{seeds, start};

/// The run passes midnight after 1.2s, and the watcher notes the time of each turn.
const WORLD: &str = r#"
relation turned(Duration)
phenomenon watcher() {
  do {
    while true {
      wait until AIM
      set turned(now)
      wait until not AIM
      set turned(now)
    }
  }
}
world { start watcher() at 1d - 1200ms }
"#;

const FIRST: u64 = 86_400_000 - 1_200;
const LENGTH: u64 = 2_000;

const TRUTHS: &[&str] = &[
    "now % 700ms < 90ms",
    "now % 500ms == 0s",
    "(3d - 2 * now) % 900ms > 300ms",
    "now % 1s % 300ms >= 299ms",
    "now / 1s % 0.7 < 0.2",
    "floor(now / 300ms) % 3 == 1",
    "ceil(now % 1s / 150ms) == 4",
    "round((1d - now) / 400ms) <= 1.5",
    "floor(now / 400ms) * 400ms + 100ms < now",
    "pow(floor(time_of_day() / 100ms), 2) < 17",
    "day() == 2",
    "day() % 2 == 0 and time_of_day() < 333ms",
    "time_of_day() >= 1d - 500ms",
    "between(1d - 700ms, 250ms)",
    "between(100ms, 101ms)",
    "between(500ms, 1d - 1s)",
    "next(300ms) - now < 450ms",
    "next(300ms) > 2d",
    "clock(now + 200ms) == \"00:00\"",
    "clock(now * 100) < clock(now * 100 - 30s)",
    "(if now % 1s < 500ms then now % 1s else 1s - now % 1s) > 400ms",
];

#[test]
fn a_condition_on_the_clock_is_seen_to_turn_at_the_very_millisecond() {
    let mut count = 0;
    for seed in seeds(TRUTHS.len() as u64 + 8) {
        let mut generator = Generator::new(seed, Leaves::default());
        let aim = match TRUTHS.get(seed as usize) {
            Some(truth) => format!("({truth})"),
            None => {
                let [left, right] = [(); 2].map(|()| generator.pick(TRUTHS));
                format!("(({left}) {} ({right}))", generator.pick(&["and", "or", "=="]))
            }
        };
        let poller = "relation held(Duration)
            phenomenon poller() { do { while true { set held(now) = AIM; wait 1ms } } }
            world { start poller() at 1d - 1200ms }
            relation wrong(): Duration? = none
            relation turns(): Int = 0
            cause judge() {
              when now >= 1d - 1200ms
              do {
                wait 1ms
                while true {
                  let time = now - 1ms
                  if turned(time) != (held(time) != held(time - 1ms)) { set wrong() = time }
                  if turned(time) { set turns() += 1 }
                  wait 1ms
                }
              }
            }";
        let mut run = start(&format!("{WORLD}{poller}").replace("AIM", &aim));
        run.advance(Duration::from_millis(FIRST + LENGTH)).unwrap();
        assert_eq!(run.query("wrong()").unwrap().to_string(), "none", "{aim}");
        count += run.query("turns()").unwrap().as_int().unwrap();
    }
    assert!(count > 100, "the conditions turned only {count} times");
}

#[test]
fn a_day_or_a_rounded_time_is_not_watched_once_it_has_passed_its_mark() {
    for condition in ["day() == 3", "floor(now / 1ms) >= 2 * 86_400_000"] {
        let source = format!(
            "relation came(): Duration = 0s\ncause go() {{ when {condition}; do {{ set came() = now }} }}"
        );
        let mut run = start(&source);
        run.advance(Duration::from_secs(3 * 86_400)).unwrap();
        assert_eq!(run.query("came()").unwrap().to_string(), "2d");
        assert_eq!(run.core.next_time(), None, "{condition}");
    }
}
