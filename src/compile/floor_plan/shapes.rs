//! Checks a feature's geometry, and lowers it to points and areas.

use super::geojson::{Corner, Path};
use crate::compile::Compiler;
use crate::ir::{Expr, ExprKind, Function, Pure, Type};
use crate::source::{Code, Diagnostic, Span};
use crate::space::{Area, Point, RingFault};

/// In one place, or in one polygon of an obstacle.
const MAX_CORNERS: usize = 20_000;

impl Compiler<'_> {
    /// The area that some polygons make together, and an expression for it.
    pub(super) fn area_of(&mut self, polygons: &[Vec<Path>]) -> Option<(Area, Expr)> {
        let paths: Vec<(usize, &Path)> =
            polygons.iter().flat_map(|rings| rings.iter().enumerate()).collect();
        let span = paths.first()?.1.span;
        if paths.iter().map(|(_, path)| path.corners.len()).sum::<usize>() > MAX_CORNERS {
            let message = format!("a shape has at most {MAX_CORNERS} corners");
            self.refuse(Code::TOO_LARGE, span, message, "simplify it, or split it into several");
            return None;
        }
        let rings = paths.iter().map(|(number, path)| Some(self.ring(path)?.wound(*number > 0)));
        let rings: Vec<Area> = rings.collect::<Option<_>>()?;
        if let [ring] = &rings[..] {
            return Some((ring.clone(), polygon(ring, span)));
        }
        if let Err(fault) = Area::check_rings(&rings) {
            self.report(ring_error(fault, &paths).with_help(FIX_GEOMETRIES));
            return None;
        }
        let parts = rings.iter().map(|ring| polygon(ring, span)).collect();
        Some((Area::region(&rings)?, applied(Pure::Region, parts, Type::Area, span)))
    }

    fn ring(&mut self, path: &Path) -> Option<Area> {
        let ring = Area::polygon(path.corners.iter().map(|corner| corner.at).collect());
        ring.map_err(|fault| {
            self.refuse(Code::BAD_POLYGON, path.span, fault.to_string(), FIX_GEOMETRIES)
        })
        .ok()
    }
}

const FIX_GEOMETRIES: &str = "in QGIS, Check Validity shows where, and Fix Geometries mends it";

fn ring_error(fault: RingFault, paths: &[(usize, &Path)]) -> Diagnostic {
    let error =
        |ring: usize, message| Diagnostic::error(Code::BAD_POLYGON, paths[ring].1.span, message);
    match fault {
        RingFault::Cross(one, other) => error(other, "this ring crosses another of its shape")
            .with_related(paths[one].1.span, "it crosses this one"),
        RingFault::Misplaced(ring) if paths[ring].0 > 0 => {
            error(ring, "this hole is not inside its polygon")
        }
        RingFault::Misplaced(ring) => error(ring, "this part lies inside another of its shape"),
    }
}

pub(super) fn corner(corner: &Corner) -> Expr {
    point(corner.at, corner.span)
}

pub(super) fn point(at: Point, span: Span) -> Expr {
    let number = |metres| Expr { kind: ExprKind::Number(metres), ty: Type::NUMBER, span };
    applied(Pure::Point, vec![number(at.x), number(at.y)], Type::Point, span)
}

fn polygon(ring: &Area, span: Span) -> Expr {
    let corners = ring.corners().iter().map(|&corner| point(corner, span));
    applied(Pure::Polygon, corners.collect(), Type::Area, span)
}

fn applied(function: Pure, args: Vec<Expr>, ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Apply(Function::Pure(function), args), ty, span }
}
