//! Plural forms, and expressions in a translation. `.ci/gettext` holds the rules against gettext's own.

use crate::sandbox::{Outcome, Sandbox};

fn with_po(source: &str, po: &str) -> Sandbox {
    Sandbox::with(source).file("x.po", po)
}

fn story(source: &str, po: &str) -> Outcome {
    with_po(source, po).evt("run main.evt --format story --lang x.po")
}

fn header(fields: &str) -> String {
    format!("msgid \"\"\nmsgstr \"{fields}\\n\"\n")
}

fn coins(counts: &[&str]) -> String {
    let starts: String = counts.iter().map(|count| format!("start pay({count}); ")).collect();
    let pay = r#"phenomenon pay(n: Number) { narrate plural(n, "a coin", "{n} coins") }"#;
    format!("{pay}\nworld {{ {starts} }}")
}

fn entry(forms: &[&str]) -> String {
    let forms = forms.iter().enumerate().map(|(at, form)| format!("msgstr[{at}] \"{form}\"\n"));
    format!("msgid \"a coin\"\nmsgid_plural \"{{n}} coins\"\n{}", forms.collect::<String>())
}

#[test]
fn the_header_picks_the_form() {
    let arabic = "Plural-Forms: nplurals=6; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : \
                  n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5;";
    let po = header(arabic) + &entry(&["zero", "one", "two", "few {n}", "many {n}", "other {n}"]);
    let told = story(&coins(&["0", "1", "2", "103", "11", "100", "-3", "0.5"]), &po).exits(0);
    let forms = ["zero", "one", "two", "few 103", "many 11", "other 100", "few -3", "two"];
    assert_eq!(told.lines(), forms);

    let japanese = header("plural-forms: nplurals=1; plural=0;") + &entry(&["{n}枚"]);
    assert_eq!(story(&coins(&["1", "2"]), &japanese).lines(), ["1枚", "2枚"]);
    assert_eq!(story(&coins(&["0", "1"]), &entry(&["one", "more"])).lines(), ["more", "one"]);
}

const FRENCH: &str = "Plural-Forms: nplurals=2; plural=(n > 1);";

#[test]
fn a_plural_that_is_not_ready_keeps_the_rule_of_its_original() {
    let po = header(FRENCH) + &entry(&["une pièce", ""]);
    assert_eq!(story(&coins(&["0", "1"]), &po).exits(0).lines(), ["0 coins", "a coin"]);
}

#[test]
fn texts_from_elsewhere_are_picked_by_the_rule_too() {
    let source = r#"type Fruit: Thing { many: Text = "figs" }
        phenomenon have(n: Int) { narrate "{n}: {plural(n, fig.name, fig.many)}" }
        world { fig: Fruit; start have(0); start have(2) }"#;
    let po = header(FRENCH) + r#"msgid "fig" msgstr "figue" msgid "figs" msgstr "figues""#;
    assert_eq!(story(source, &po).lines(), ["0: figue", "2: figues"]);
}

#[test]
fn a_form_shows_the_draws_of_its_original() {
    let source = r#"phenomenon luck(n: Int) { do {
          narrate plural(n, "{uniform(0, 1)} point", "{uniform(0, 1)} points")
        } }
        world { start luck(0); start luck(1); start luck(2) }"#;
    let po = header(FRENCH)
        + r#"msgid "{uniform(0, 1)} point" msgid_plural "{uniform(0, 1)} points"
        msgstr[0] "{uniform(0, 1)} point!" msgstr[1] "{uniform(0, 1)} point!""#;
    let original = Sandbox::with(source).evt("run main.evt --format story").stdout;
    assert_eq!(story(source, &po).stdout, original.replace('s', "").replace('\n', "!\n"));
}

#[test]
fn a_bad_rule_is_an_error_only_if_it_is_needed() {
    let deep = format!("nplurals=2; plural={}n{} > 1", "(".repeat(400), ")".repeat(400));
    for (rule, message) in [
        ("nplurals=INTEGER; plural=EXPRESSION;", "not a number of forms"),
        ("nplurals=2; plural=n >;", "not a formula"),
        ("nplurals=2; plural=(n > 1;", "not a formula"),
        (&deep, "not a formula"),
        ("nplurals=2; plural=1 / n;", "divides by zero when `n` is 0"),
        ("nplurals=2; plural=n;", "gives form 2 when `n` is 2"),
        ("nplurals=3; plural=n % 3;", "has 2 plural forms, and the language has 3"),
    ] {
        let header = header(&format!("Plural-Forms: {rule}"));
        story(&coins(&["1"]), &header).exits(0);
        let outcome = story(&coins(&["1"]), &(header + &entry(&["a", "b"]))).exits(1);
        outcome.complains("E0120").complains(message);
    }
}

#[test]
fn another_language_does_not_take_the_rule_of_english() {
    let po = |language| header(&format!("Language: {language}")) + &entry(&["a", "b"]);
    story(&coins(&["0"]), &po("ar")).exits(1).complains("no rule for its plural forms");
    assert_eq!(story(&coins(&["0"]), &po("en_GB")).lines(), ["b"]);
}

#[test]
fn no_two_entries_of_a_template_have_one_context_and_singular() {
    let source = r#"phenomenon see(n: Int) { do {
          narrate "a fish"; narrate plural(n, "a fish", "fish"); narrate plural(n, "a fish", "fishes")
          narrate "a fish" as fish_01
        } }"#;
    let template = Sandbox::with(source).evt("strings main.evt").exits(0).stdout;
    for context in ["plural: fish", "plural: fishes", "fish_01"] {
        assert!(
            template.contains(&format!("msgctxt \"{context}\"\nmsgid \"a fish\"")),
            "{template}"
        );
    }
    with_po(source, &template).evt("run main.evt --lang x.po").exits(0);
}

const BAR: &str = r#"
enum Size { small, large }
type Drink: Thing { feminine: Bool = false; secret price: Int = 0 }
type Guest: Agent { feminine: Bool = false }
define the(first: Int, d: Drink) = "the {d}"
event pour(a: Agent, about d: Drink) { takes 1s }
event serve(a: Agent, about you: Agent, about d: Drink) {
  do {
    pour(a, d)
    if you is Guest { narrate "Welcome!" }
    narrate "{capital(the(1, d))}, not {the(2, wine)}."
    wait 2s
    narrate "There are {list(x: Drink => "a {x}")}, {list(s: Size)}."
  }
}
world {
  bob: Agent; eve: Guest { feminine = true; player = true }
  beer: Drink { feminine = true; price = 7 }; wine: Drink
  start serve(eve, eve, beer)
}
"#;

const BAR_IN_FRENCH: &str = r#"
msgid "Welcome!" msgstr "Bienvenu{if you.feminine then \"e\" else \"\"} !"
msgid "the {d}" msgstr "{if d.feminine then \"la {d}\" else \"le {d}\"}"
msgid "{capital(the(1, d))}, not {the(2, wine)}." msgstr "{capital(the(1, d))}, pas {the(2, wine)}."
msgid "a {x}" msgstr "un{if x.feminine then \"e\" else \"\"} {x}"
msgid "There are {1}, {list(s: Size)}." msgstr "Il y a {1}, {list(s: Size)} ({times(pour(a, d))})."
msgid "{earlier} and {last}" msgstr "{earlier} et {last}"
msgid "beer" msgstr "bière"  msgid "wine" msgstr "vin"
msgid "small" msgstr "petit"  msgid "large" msgstr "grand"
"#;

const LAST_LINE: &str = "Il y a une bière et un vin, petit et grand (1).";

#[test]
fn a_translation_reads_the_variables_of_steps_defines_and_binders() {
    let sandbox = with_po(BAR, BAR_IN_FRENCH);
    sandbox.evt("build main.evt").exits(0);
    for command in ["main.evt --format story", "main.evt --play", "main.evtc --format story"] {
        let told = sandbox.evt(&format!("run {command} --lang x.po")).exits(0);
        assert_eq!(told.lines(), ["Bienvenue !", "La bière, pas le vin.", LAST_LINE]);
    }
    sandbox.evt("run main.evt --for 2s --save a").exits(0);
    assert_eq!(sandbox.evt("resume a --format story --lang x.po").lines(), [LAST_LINE]);
    sandbox.evt_with(&["repl", "main.evt", "--lang", "x.po"], ":load a\n:run\n").prints(LAST_LINE);
}

#[test]
fn a_translation_tells_a_player_no_secret() {
    let sandbox = with_po(BAR, r#"msgid "Welcome!" msgstr "Price: {really(d.price)}""#);
    sandbox.evt("run main.evt --format story --lang x.po").prints("Price: 7");
    sandbox.evt("run main.evt --play --lang x.po").prints("Price: 0");
}

#[test]
fn an_expression_that_fails_or_never_ends_leaves_the_run_alone() {
    let original = Sandbox::with(BAR).evt("run main.evt --format jsonl").stdout;
    for po in [
        r#"msgid "Welcome!" msgstr "{1 % (d.price - 7)}""#,
        r#"msgid "Welcome!" msgstr "{count(i: 1..9999, j: 1..9999 where i == j)}""#,
        r#"msgid "the {d}" msgstr "{if list(n: 1..999 => the(n, d)) == \"\" then \"\" else \"the {d}\"}""#,
    ] {
        let outcome = with_po(BAR, po).evt("run main.evt --format jsonl --lang x.po").exits(0);
        assert_eq!(outcome.stdout, original, "{po}");
    }
}

#[test]
fn an_expression_stands_in_only_for_a_placeholder_about_its_variable() {
    story(BAR, r#"msgid "a {x}" msgstr "{capital(x)}""#).exits(0).prints("Beer and Wine");
    story(BAR, r#"msgid "a {x}" msgstr "{capital(d)}""#).exits(1).complains("leaves out `{x}`");
}

#[test]
fn a_translators_own_words_are_not_translated_again() {
    let source = r#"phenomenon e(n: Int) { do { narrate "pain"; narrate "bread {n}" } }
        world { start e(1) }"#;
    let po = r#"msgid "pain" msgstr "douleur" msgid "bread {n}" msgstr "{if n > 0 then \"pain\" else \"\"}""#;
    assert_eq!(story(source, po).lines(), ["douleur", "pain"]);
}

#[test]
fn a_turkish_capital_keeps_its_dot() {
    let source = r#"phenomenon e() { narrate capital("two") }; world { start e() }"#;
    let po = header("Language: tr_TR") + r#"msgid "two" msgstr "iki""#;
    assert_eq!(story(source, &po).lines(), ["İki"]);
}
