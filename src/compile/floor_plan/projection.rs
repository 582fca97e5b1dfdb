//! Judges whether a floor plan's coordinates are metres.

use super::feet::is_in_feet;
use super::geojson::{Collection, Corner};
use crate::source::{Code, Diagnostic, Span};
use crate::syntax::ast::Name;

const REPROJECT: &str = "save the layer with a projected CRS in metres, such as its UTM zone";
const FURTHEST: f64 = 1e7;
const EARTH_RADIUS: f64 = 6_378_137.0;

/// No floor is narrower than this in metres, and no building wider in degrees.
const NARROWEST_FLOOR: f64 = 0.05;

/// An error if they cannot be metres, or a warning if they are in doubt.
pub(super) fn check(collection: &Collection) -> Option<Diagnostic> {
    let corners: Vec<&Corner> = collection.features.iter().flat_map(|it| it.corners()).collect();
    let first = corners.first()?;
    if let Some(far) = corners.iter().find(|it| it.at.x.abs().max(it.at.y.abs()) > FURTHEST) {
        let message = "this is over 10,000km from the origin";
        return Some(Diagnostic::error(Code::NOT_METRES, far.span, message).with_help(REPROJECT));
    }
    let spread = Spread::of(&corners);
    match collection.crs.as_ref().map(|crs| (System::named(&crs.text), crs.span)) {
        None if spread.looks_like_degrees() => Some(in_degrees(first)),
        Some((System::Geographic, crs)) if spread.is_on_the_globe => {
            Some(if spread.is_a_floor_at_the_origin() {
                mislabelled(crs)
            } else {
                let note = "if they are metres after all, delete the `crs` member";
                in_degrees(first).with_related(crs, "this says so").with_note(note)
            })
        }
        _ => None,
    }
}

/// An error if a unit of its CRS is not a metre on the ground.
pub(super) fn check_scale(collection: &Collection) -> Option<Diagnostic> {
    let crs = collection.crs.as_ref()?;
    let first = collection.features.iter().flat_map(|it| it.corners()).next()?;
    let factor = libm::cosh(first.at.y / EARTH_RADIUS);
    let message = match System::named(&crs.text) {
        System::Feet => "this CRS is in feet, and `map` needs metres".to_owned(),
        System::WebMercator if factor > 1.01 => {
            format!("Web Mercator makes every length here {factor:.2} times too long")
        }
        _ => return None,
    };
    Some(Diagnostic::error(Code::NOT_METRES, crs.span, message).with_help(REPROJECT))
}

/// Its CRS, unless that is in degrees.
pub(super) fn projected(collection: &Collection) -> Option<&Name> {
    collection.crs.as_ref().filter(|crs| !matches!(System::named(&crs.text), System::Geographic))
}

/// The end of a name such as `urn:ogc:def:crs:EPSG::32633`.
pub(super) fn code(name: &str) -> String {
    name.rsplit([':', '/']).next().unwrap_or(name).to_uppercase()
}

enum System {
    Geographic,
    WebMercator,
    Feet,
    Projected,
}

impl System {
    fn named(name: &str) -> System {
        let code = code(name);
        match code.parse() {
            Ok(code) if is_in_feet(code) => System::Feet,
            Ok(4000..5000 | 6318 | 6668 | 7844) => System::Geographic,
            Ok(3857 | 900_913) => System::WebMercator,
            Err(_) if code.starts_with("CRS") || code.starts_with("WGS") => System::Geographic,
            _ => System::Projected,
        }
    }
}

struct Spread {
    is_on_the_globe: bool,
    /// The longer side of the box round all corners, and how far that box is from the origin.
    width: f64,
    offset: f64,
    /// Whether a coordinate has more digits than millimetres need.
    is_fine: bool,
}

impl Spread {
    fn of(corners: &[&Corner]) -> Spread {
        let range = |axis: fn(&&Corner) -> f64| {
            let values = corners.iter().map(axis);
            (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max))
        };
        let ((left, right), (bottom, top)) = (range(|it| it.at.x), range(|it| it.at.y));
        let is_fine = |metres: f64| (metres * 1e3 - (metres * 1e3).round()).abs() > 1e-6;
        Spread {
            is_on_the_globe: right.max(-left) <= 180.0 && top.max(-bottom) <= 90.0,
            width: (right - left).max(top - bottom),
            offset: left.max(-right).max(bottom).max(-top).max(0.0),
            is_fine: corners.iter().any(|it| is_fine(it.at.x) || is_fine(it.at.y)),
        }
    }

    /// RFC 7946 drops the `crs` member, so the numbers have to tell.
    fn looks_like_degrees(&self) -> bool {
        let is_tiny = self.width < NARROWEST_FLOOR && (self.width > 0.0 || self.is_fine);
        let is_a_town = self.width < 0.5 && self.offset > 5.0 && self.is_fine;
        self.is_on_the_globe && (is_tiny || is_a_town)
    }

    /// In degrees, this would be hundreds of kilometres of sea.
    fn is_a_floor_at_the_origin(&self) -> bool {
        self.width >= 2.0 && self.offset <= self.width
    }
}

fn in_degrees(corner: &Corner) -> Diagnostic {
    let message = "these coordinates are longitude and latitude, and `map` needs metres";
    let zone = (((corner.at.x + 180.0) / 6.0) as u32).min(59) + 1;
    let code = zone + if corner.at.y < 0.0 { 32_700 } else { 32_600 };
    Diagnostic::error(Code::NOT_METRES, corner.span, message)
        .with_help(format!("{REPROJECT}, EPSG:{code}"))
}

fn mislabelled(crs: Span) -> Diagnostic {
    let message = "this CRS is in longitude and latitude, but the coordinates look like metres";
    Diagnostic::warning(Code::DOUBTFUL_METRES, crs, message)
        .with_note("they are read as metres")
        .with_help("give the layer a CRS in metres, or delete the `crs` member")
}
