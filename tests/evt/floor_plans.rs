//! `map`, with files as GIS programs and people write them. `tests/scenarios/floor_plans` has what they mean.

use crate::sandbox::{Sandbox, repository};

const MAIN: &str = "type Shop: Place\nworld { map \"floor.geojson\" }";

fn floor(members: &str, properties: &str, [x, y]: [f64; 2], size: f64) -> Sandbox {
    let (right, top) = (x + size, y + size);
    let ring = format!("[[{x}, {y}], [{right}, {y}], [{right}, {top}], [{x}, {top}], [{x}, {y}]]");
    let geometry = format!(r#"{{"type": "Polygon", "coordinates": [{ring}]}}"#);
    let feature =
        format!(r#"{{"type": "Feature", "properties": {properties}, "geometry": {geometry}}}"#);
    let text = format!(r#"{{"type": "FeatureCollection", {members} "features": [{feature}]}}"#);
    Sandbox::with(MAIN).file("floor.geojson", text)
}

fn crs(name: &str) -> String {
    format!(r#""crs": {{"type": "name", "properties": {{"name": "urn:ogc:def:crs:{name}"}}}},"#)
}

const HALL: &str = r#"{"name": "hall"}"#;

#[test]
fn degrees_are_refused_with_or_without_a_crs() {
    for members in [String::new(), crs("OGC:1.3:CRS84"), crs("EPSG::4326")] {
        for (corner, size) in
            [([13.405, 52.52], 0.001), ([-0.00012, 0.00034], 0.0005), ([151.20931, -33.86882], 0.2)]
        {
            let outcome = floor(&members, HALL, corner, size).evt("check main.evt");
            outcome.exits(1).complains("longitude and latitude");
        }
    }
    floor("", HALL, [151.2, -33.8], 0.001).evt("check main.evt").complains("EPSG:32756");
    floor(&crs("EPSG::4326"), HALL, [10.0, 50.0], 3.0).evt("check main.evt").exits(1);
}

#[test]
fn a_crs_whose_unit_is_no_metre_is_refused() {
    let check = |code| floor(&crs(code), HALL, [987e3, 6.8e6], 9.0).evt("check main.evt");
    for code in ["EPSG::2263", "EPSG::6539", "EPSG::26745"] {
        check(code).exits(1).complains("is in feet");
    }
    check("EPSG::3857").exits(1).complains("times too long");
    for code in ["EPSG::32118", "EPSG::6538", "EPSG::32633"] {
        check(code).exits(0);
    }
}

#[test]
fn a_small_floor_near_the_origin_is_in_metres() {
    for (corner, size) in [([0.0, 0.0], 1.0), ([12.0, 50.0], 8.0), ([1.234567, 2.0], 0.4)] {
        floor("", HALL, corner, size).evt("check --deny-warnings main.evt").exits(0);
    }
    let mislabelled = floor(&crs("OGC:1.3:CRS84"), HALL, [0.0, 0.0], 20.0);
    mislabelled.evt("check main.evt").exits(0).complains("look like metres");
}

#[test]
fn a_layer_gives_its_features_their_type() {
    let shops = floor(r#""name": "Shops","#, r#"{"NAME": "Joe's Café"}"#, [0.0, 0.0], 5.0);
    let outcome = shops.evt_with(&["query", "main.evt", "count(s: Shop)", "joes_café.name"], "");
    assert_eq!(outcome.exits(0).lines(), ["1", "\"Joe's Café\""]);
    let walls =
        floor(r#""name": "walls","#, r#"{"name": "hall", "type": "brick"}"#, [0.0, 0.0], 5.0);
    assert_eq!(
        walls.evt_with(&["query", "main.evt", "count(p: Place)"], "").exits(0).lines(),
        ["0"]
    );
}

#[test]
fn encodings_and_layout_change_nothing() {
    let text =
        std::fs::read_to_string(repository("tests/scenarios/floor_plans/mall.geojson")).unwrap();
    let utf16 =
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 3] = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        text.replace('\n', "").replace("MultiPolygon", "MULTIPOLYGON").into(),
        utf16,
    ];
    for bytes in forms {
        let sandbox = Sandbox::new().copy("tests/scenarios/floor_plans/mall.evt");
        sandbox.file("mall.geojson", bytes).evt("test mall.evt").exits(0).prints("6 passed");
    }
}

#[test]
fn a_compiled_file_needs_no_map_beside_it() {
    let sandbox = floor("", HALL, [0.0, 0.0], 5.0);
    sandbox.evt("build main.evt").exits(0);
    std::fs::remove_file(sandbox.path("floor.geojson")).unwrap();
    sandbox.evt("query main.evtc distance((8,1),hall)").exits(0).prints("3m");
}

#[test]
fn a_file_that_is_cut_short_or_too_deep_is_refused() {
    let text = std::fs::read(repository("tests/scenarios/floor_plans/mall.geojson")).unwrap();
    let deep = "[".repeat(100_000).into_bytes();
    for bytes in [0, 1, 90, 400, 2_000].map(|length| &text[..length]).into_iter().chain([&*deep]) {
        Sandbox::with(MAIN)
            .file("floor.geojson", bytes)
            .evt("check main.evt")
            .exits(1)
            .complains("E0110");
    }
}
