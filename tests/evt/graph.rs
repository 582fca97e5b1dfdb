//! `evt graph`.

use crate::sandbox::Sandbox;

const MAP: &str = "fcm m() {
    input a = 1
    concept b
    decision c
    a -> b: 0.5; b -> c: -1; c -> b: 0.1; c -> c: 0.2
}";

/// Each link of a DOT file as `from -> to: words`, by the labels of its ends.
fn links(dot: &str) -> Vec<String> {
    let label = |line: &str| {
        let rest = line.split_once("label=\"").map_or("", |(_, rest)| rest);
        rest.split("\", shape").next().unwrap().trim_end_matches("\"]").to_owned()
    };
    let nodes: Vec<String> = dot.lines().filter(|it| it.contains("shape=")).map(label).collect();
    let node = |id: &str| &nodes[id[1..].parse::<usize>().unwrap()];
    let link = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [from, "->", to, ..] => Some(format!("{} -> {}: {}", node(from), node(to), label(line))),
        _ => None,
    };
    dot.lines().filter_map(link).collect()
}

#[test]
fn a_map_shows_its_weights() {
    let dot = Sandbox::with(MAP).evt("graph main.evt --of m").exits(0).stdout;
    assert_eq!(links(&dot), ["a\\n= 1 -> b: 0.5", "b -> c: -1", "c -> b: 0.1", "c -> c: 0.2"]);
}

#[test]
fn the_web_shows_what_sets_off_what() {
    let sandbox = Sandbox::new().copy("examples/party.evt");
    let whole = links(&sandbox.evt("graph party.evt").exits(0).stdout);
    let near = links(&sandbox.evt("graph party.evt --of steal").exits(0).stdout);
    for link in
        ["burgle -> steal: ", "norm no_theft -> steal: forbids", "steal -> cause fright: running"]
    {
        assert!(whole.contains(&link.to_owned()) && near.contains(&link.to_owned()), "{link}");
    }
    let far = "handcuff -> arrested: ".to_owned();
    assert!(whole.contains(&far) && !near.contains(&far));
}

#[test]
fn the_ending_picks_the_format_and_the_bytes_are_always_the_same() {
    let sandbox = Sandbox::new().copy("examples/party.evt");
    for (name, format, start) in [("web.SVG", "svg", "<svg "), ("web.dot", "dot", "digraph")] {
        sandbox.evt(&format!("graph party.evt -o {name}")).exits(0);
        let printed = sandbox.evt(&format!("graph party.evt --format {format}")).stdout;
        assert!(printed.starts_with(start));
        assert_eq!(sandbox.read(name), printed.as_bytes());
    }
}

#[test]
fn an_authors_text_stays_text() {
    let sandbox = Sandbox::with(
        r#"relation note(): Text = ""
        fcm m() { input a = if note() == "</text>&lt;\\N\"" then 1 else 0 }"#,
    );
    let svg = sandbox.evt("graph main.evt --of m --format svg").exits(0).stdout;
    assert!(svg.contains(r"&quot;&lt;/text&gt;&amp;lt;\\N\&quot;&quot;"), "{svg}");
    sandbox.evt("graph main.evt --of m").prints(r#"\"</text>&amp;lt;\\\\N\\\"\""#);
}

#[test]
fn a_large_graph_is_set_in_plain_layers() {
    let concept =
        |at: usize| format!("concept c{at}; c{at} -> c{}: 0.1; c0 -> c{at}: 0.1\n", at / 2 + 1);
    let concepts: String = (1..3_000).map(concept).collect();
    let drawn = Sandbox::with(format!("fcm m() {{ input c0 = 1\n{concepts}}}"))
        .evt("graph main.evt --of m --format svg")
        .exits(0)
        .complains("plain layers");
    assert_eq!(drawn.stdout.matches("<g id=").count(), 3_000);
    assert!(!drawn.stdout.contains("NaN"));
}

#[test]
fn an_empty_scenario_is_an_empty_picture() {
    Sandbox::with("").evt("graph main.evt --format svg").exits(0).prints("</svg>");
}

#[test]
fn slips_are_explained() {
    let sandbox = Sandbox::with(MAP).copy("examples/party.evt");
    sandbox.evt("graph party.evt --of stael").exits(1).complains("did you mean `steal`?");
    sandbox.evt("graph main.evt --of plot").exits(1).complains("try `m`");
    sandbox.evt("graph main.evt -o m.png").exits(2).complains(".dot or .svg");
    sandbox.evt("graph main.evt -o main.evt --format dot").exits(1).complains("not written over");
}
