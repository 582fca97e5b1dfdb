use super::format;
use crate::source::FileId;

#[track_caller]
fn becomes(before: &str, after: &str) {
    assert_eq!(format(FileId(0), before).unwrap(), after);
    assert_eq!(format(FileId(0), after).unwrap(), after, "formatting it again changed it");
}

#[track_caller]
fn is_unchanged(text: &str) {
    becomes(text, text);
}

#[test]
fn words_and_marks_get_their_spaces() {
    becomes(
        "use std . human;param  n :Int?=-1+ 2*( 3- -4 )\ndefine f ( a:T , )=a . b [ 1 ]not   in g( a,x : 1, )",
        "use std.human\nparam n: Int? = -1 + 2 * (3 - -4)\ndefine f(a: T) = a.b[1] not in g(a, x: 1)\n",
    );
    becomes(
        "event e(a:P,b:P*2 .. 5){takes(1s);;narrate\"{ a+1 }  #;\"}",
        "event e(a: P, b: P * 2..5) { takes (1s); narrate \"{ a+1 }  #;\" }\n",
    );
    becomes("test \"t\" {snapshot   story}", "test \"t\" { snapshot story }\n");
    is_unchanged("fcm m() { activation sigmoid(2); a -> b: -0.5 }\n");
    is_unchanged("action a() by P { phase 1s { reach(hand, x), nod } }\n");
}

#[test]
fn each_kind_of_block_has_one_separator() {
    becomes("enum E { a; b, }", "enum E { a, b }\n");
    becomes("type T: Thing { a: Int, b: Int }", "type T: Thing { a: Int; b: Int }\n");
    becomes("enum E {\n a, b,\n}", "enum E {\n  a\n  b\n}\n");
    becomes("world {\n\n}", "world {}\n");
}

#[test]
fn a_queue_with_a_limit_is_laid_out_as_a_within_is() {
    becomes(
        "event e(a: P) { do { queue a at desk  within  1min{ a.b()\n}\nelse{ a.c() } } }",
        "event e(a: P) {\n  do {\n    queue a at desk within 1min {\n      a.b()\n    } else {\n      a.c()\n    }\n  }\n}\n",
    );
}

#[test]
fn a_line_break_in_a_block_opens_it_and_those_around_it() {
    becomes(
        "event e(a: P)\n{ takes 1s; do { if x { a.b()\n} \n else { par { a.c(); a.d() } } } }",
        "event e(a: P) {\n  takes 1s\n  do {\n    if x {\n      a.b()\n    } else {\n      par { a.c(); a.d() }\n    }\n  }\n}\n",
    );
}

#[test]
fn one_blank_line_is_kept_between_items() {
    becomes(
        "\n\nuse a\n\n\n\nworld {\n\n  a: T\n\n\n  b: T\n\n}\n\n\n",
        "use a\n\nworld {\n  a: T\n\n  b: T\n}\n",
    );
    becomes(" \n\n", "");
}

#[test]
fn what_is_too_long_breaks_from_the_outside_in() {
    let [a, b, c] = ["a", "b", "c"].map(|letter| letter.repeat(50));
    becomes(
        &format!("event e(x: P) {{ requires {a} and {b} or {c}; effect {a}(), {b}(), {c}() }}"),
        &format!(
            "event e(x: P) {{\n  requires {a} and {b}\n    or {c}\n  effect {a}(),\n    {b}(),\n    {c}()\n}}\n"
        ),
    );
    becomes(
        &format!("event e({a}: P, {b}: P, {c}: P) {{ takes 1s }}"),
        &format!("event e(\n  {a}: P,\n  {b}: P,\n  {c}: P\n) {{\n  takes 1s\n}}\n"),
    );
    becomes(
        &format!("define d() = if {a} then 1 else if {b} then 2 else {c}"),
        &format!("define d() =\n  if {a} then 1\n    else if {b} then 2\n    else {c}\n"),
    );
    becomes(
        &format!("param p: Int = sum({a}: P where {b} => {c})"),
        &format!("param p: Int = sum(\n  {a}: P where {b}\n  => {c}\n)\n"),
    );
    becomes("param p: Int = (1 +\n 2\n) *\n 3", "param p: Int = (1 + 2) * 3\n");
}

#[test]
fn points_fill_their_lines() {
    let points = |count| vec!["(100, 200)"; count].join(", ");
    becomes(
        &format!("world {{ wall {} }}", points(12)),
        &format!("world {{\n  wall {},\n    {}\n}}\n", points(9), points(3)),
    );
}

#[test]
fn width_is_counted_in_columns() {
    let line = |name: String| format!("world {{ a: T {{ name = \"{name}\" }} }}\n");
    is_unchanged(&line("é".repeat(90)));
    assert!(format(FileId(0), &line("张".repeat(60))).unwrap().starts_with("world {\n"));
}

#[test]
fn comments_stay_where_they_are() {
    is_unchanged("# Top\n\n## Doc\nworld {  # a\n  # b\n  x: T\n\n  # c\n}  # d\n\n# End\n");
    is_unchanged("world {\n  # Nothing yet\n}\n");
    is_unchanged("event e(\n  a: P,  # one\n  # two\n  b: P\n  # three\n) {\n  takes 1s\n}\n");
    is_unchanged(
        "cause c() {\n  do {\n    if a {\n      b()\n    }  # no\n    else {\n      c()\n    }\n  }\n}\n",
    );
    becomes(
        "test \"t\" { expect a and # first\n b }",
        "test \"t\" {\n  expect a  # first\n    and b\n}\n",
    );
    becomes("use a #1  \nuse abc #2\n\nuse b #3", "use a    #1\nuse abc  #2\n\nuse b  #3\n");
}

#[test]
fn a_line_on_which_a_warning_is_allowed_stays_whole() {
    let long = format!("event e(a: P) {{ requires {0} and {0}; takes 1s }}", "x".repeat(70));
    is_unchanged(&format!("{long}  # allow E0401\n"));
    is_unchanged(&format!("# allow E0401\n## Doc\n{long}\n"));
    is_unchanged("world {\n  a: T; b: T  # allow E0401\n  c: T\n}\n");
    is_unchanged("use a; use b  # allow E0401\n");
    becomes("use a; use b  # plain\n", "use a\nuse b  # plain\n");
}

#[test]
fn the_first_line_ending_is_used_throughout() {
    becomes("use a # b\r\n\r\n\r\nuse c\nuse d", "use a  # b\r\n\r\nuse c\r\nuse d\r\n");
    becomes("use a\r\ruse b", "use a\n\nuse b\n");
}

#[test]
fn syntax_errors_come_back_instead() {
    for text in
        ["world {", "event e( { }", "param p: Int = 5 miles", "use “a”", "param p: Int = 5q"]
    {
        assert!(!format(FileId(0), text).unwrap_err().is_empty(), "{text}");
    }
}

#[test]
fn ranges_and_times_of_day_are_written_tight() {
    becomes(
        "type P: Agent { m : Int in - 10 .. 10=0 }\nrelation r( P ) : P ?\nworld { clock   06:00 }",
        "type P: Agent { m: Int in -10..10 = 0 }\nrelation r(P): P?\nworld { clock 06:00 }\n",
    );
    becomes(
        "cause c(n : 1 .. k) { do { var x:Int=sum(i:n .. 2*n=>i); while x  in 1 .. 3 and a  is  not P {break} } }",
        "cause c(n: 1..k) { do { var x: Int = sum(i: n..2 * n => i); while x in 1..3 and a is not P { break } } }\n",
    );
}
