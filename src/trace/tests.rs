use std::time::Duration;

use super::{Coverage, Form};
use crate::{Options, Run, Scenario};

/// Guests come, are renamed, and go, so that whatever a record names has changed or gone by the end.
const INN: &str = r#"
    type Guest: Agent
    type Bed: Thing
    relation paid(Guest): Int = 0
    event sleep(g: Guest, exclusive b: Bed) { takes 3s }
    event stay(g: Guest) {
      do {
        set g.name = "Stranger"
        g.say("Hello")
        set g.name = "Friend", paid(g) = 2
        sleep(g, _)
        remove g
      }
    }
    cause come() { every 2s; do { spawn g: Guest; start stay(g) } }
    world { beds: Bed * 2 }
"#;
const SECONDS: u64 = 1_800;

fn inn(options: &Options) -> Run {
    Run::start(&Scenario::compile(INN).unwrap(), options).unwrap()
}

/// Takes the records, as the command line prints them in each form.
fn print(run: &mut Run, out: &mut [Vec<u8>; 3]) {
    for record in std::mem::take(&mut run.core.records) {
        let show = run.core.show(&run.compiled.program);
        for (form, out) in [Form::Text, Form::Story, Form::Jsonl].into_iter().zip(&mut *out) {
            record.write_line(form, show, out).unwrap();
        }
    }
}

#[test]
fn a_record_reads_the_same_after_the_world_has_forgotten_it() {
    let (mut run, mut prompt) = (inn(&Options::new()), Default::default());
    for _ in 0..SECONDS {
        run.advance(Duration::from_secs(1)).unwrap();
        print(&mut run, &mut prompt);
    }
    let (mut run, mut late) =
        (inn(&Options::new().keep(Duration::from_secs(5))), Default::default());
    run.advance(Duration::from_secs(SECONDS)).unwrap();
    print(&mut run, &mut late);

    let entities = run.core.world.entities();
    assert!(entities.ids().count() < entities.count() / 2);
    assert!(prompt == late);
}

#[test]
fn a_record_keeps_the_cast_and_the_names_of_its_time() {
    let mut run = inn(&Options::new());
    run.advance(Duration::from_secs(10)).unwrap();
    let records: Vec<_> = run.drain_records().collect();
    let mut sleeps = records.iter().filter(|it| it.field("event").as_deref() == Some("sleep"));
    assert_eq!(sleeps.next().unwrap().field("roles").unwrap(), r#"{"b":null,"g":"g"}"#);
    assert_eq!(records.iter().find_map(|it| it.story()).unwrap(), r#"Stranger: "Hello""#);
}

#[test]
fn a_narrower_coverage_changes_no_line_that_is_read() {
    let printed = |coverage| {
        let (mut run, mut out) = (inn(&Options::new()), Default::default());
        run.core.settings.coverage = coverage;
        run.advance(Duration::from_secs(20)).unwrap();
        let count = run.core.records.len();
        print(&mut run, &mut out);
        (out, count)
    };
    let ([_, story, jsonl], all) = printed(Coverage::Full);
    assert_eq!(printed(Coverage::NoText).0[1..], [story.clone(), jsonl]);
    let ([_, told, _], few) = printed(Coverage::Story);
    assert!(!story.is_empty() && told == story && few < all / 5);
}
