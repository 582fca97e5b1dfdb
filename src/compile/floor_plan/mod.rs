//! `map "floor.geojson"`: lowers a GIS layer to the entities, walls and obstacles of a `world` block.

mod feet;
mod geojson;
mod kinds;
mod projection;
mod properties;
mod shapes;

use indexmap::IndexMap;

use super::Compiler;
use super::symbols::{Global, Layer};
use super::types::invalid;
use crate::ir::{Expr, ExprKind, NamedId, Population, Shape, Slot, TableId, Type, TypeId};
use crate::source::{Code, Diagnostic, Loader, Span};
use crate::syntax::ast::Name;
use geojson::{Collection, Feature};
use kinds::{Kind, identifier, snake_case};

impl Code {
    const BAD_GEOJSON: Code = Code(110);
    const NOT_METRES: Code = Code(111);
    const BAD_POLYGON: Code = Code(112);
    const BAD_FEATURE: Code = Code(113);
    pub(super) const UNUSED_PROPERTY: Code = Code(114);
    const DOUBTFUL_METRES: Code = Code(115);
}

/// A file whose names have been declared.
#[derive(Clone, Default)]
pub(super) struct FloorPlan {
    features: Vec<(Kind, Feature)>,
    /// Each entity or group, with the positions of its features.
    named: Vec<(NamedId, Vec<usize>)>,
}

type Row = Vec<(TableId, Expr)>;

impl Compiler<'_> {
    pub(super) fn declare_floor_plan(&mut self, path: &Name, loader: &dyn Loader) {
        let (mut plan, collection) = (FloorPlan::default(), self.read_collection(path, loader));
        self.symbols.lacks_a_file |= collection.is_none();
        let Collection { name: layer, features, .. } = collection.unwrap_or_default();
        let mut namesakes: IndexMap<(String, TypeId, bool), Vec<usize>> = IndexMap::new();
        for feature in features {
            let name = feature.property("name");
            let Some(kind) = self.kind_of(&feature, layer.as_ref()) else {
                let hidden =
                    name.into_iter().flat_map(|it| [it.text.clone(), snake_case(&it.text)]);
                self.symbols.unread_words.extend(hidden);
                continue;
            };
            if let Kind::Entity(ty) = kind {
                let type_name = &self.program.types[ty].name;
                let label = name.map_or(snake_case(type_name), |it| identifier(it, type_name).text);
                namesakes.entry((label, ty, name.is_some())).or_default().push(plan.features.len());
            }
            plan.features.push((kind, feature));
        }
        for ((label, ty, _), positions) in namesakes {
            let features: Vec<_> = positions.iter().map(|&at| &plan.features[at].1).collect();
            plan.named.push((self.declare_features(label, ty, &features), positions));
        }
        self.symbols.floor_plans.push_back(plan);
    }

    fn read_collection(&mut self, path: &Name, loader: &dyn Loader) -> Option<Collection> {
        let file = self.read(path, loader)?;
        let read = geojson::read(file, &self.program.sources.file(file).text);
        let collection = read.map_err(|error| self.report(error)).ok()?;
        // A stored plan cannot be saved again in another CRS, and its run has to go on as it began.
        let scale = projection::check_scale(&collection).filter(|_| !loader.is_stored());
        let doubt = scale.or_else(|| projection::check(&collection));
        let is_usable = !doubt.as_ref().is_some_and(Diagnostic::is_error);
        doubt.into_iter().for_each(|doubt| self.report(doubt));
        projection::projected(&collection).into_iter().for_each(|crs| self.adopt_crs(crs));
        is_usable.then_some(collection)
    }

    fn adopt_crs(&mut self, crs: &Name) {
        let first = self.program.setup.crs.get_or_insert_with(|| crs.text.clone());
        if projection::code(first) != projection::code(&crs.text) {
            let message = format!("an earlier map is in another CRS, `{first}`");
            self.refuse(Code::NOT_METRES, crs.span, message, "save all the layers in one CRS");
        }
    }

    /// Features of one name are a group, and so are the points of one feature.
    fn declare_features(&mut self, label: String, ty: TypeId, features: &[&Feature]) -> NamedId {
        let given = features[0].property("name");
        let span = given.map_or(features[0].span, |name| name.span);
        let size: usize = features.iter().map(|feature| feature.points.len().max(1)).sum();
        let count = Expr { kind: ExprKind::Int(size as i64), ty: Type::Int, span };
        let id = self.program.setup.named.push(Population {
            name: label.clone(),
            span,
            ty,
            count: (size > 1).then_some(count),
            index: Slot(0),
            place: None,
            values: Vec::new(),
            rows: Vec::new(),
            members: None,
        });
        if given.is_some() {
            // "Hall" is `hall` too, unless something else is.
            let lower = Name { text: label.to_lowercase(), span };
            self.symbols.globals.add(Layer::BuiltIn, &lower, Global::Named(id)).ok();
            self.declare(
                |names| &mut names.globals,
                &Name { text: label, span },
                Global::Named(id),
            );
        }
        id
    }

    /// Plans are lowered in the order in which they were declared.
    pub(super) fn lower_floor_plan(&mut self) {
        let FloorPlan { features, named } =
            self.symbols.floor_plans.pop_front().unwrap_or_default();
        for (id, positions) in named {
            let mut population = self.program.setup.named[id].clone();
            let mut spans = Vec::new();
            for feature in positions.into_iter().map(|at| &features[at].1) {
                population.rows.extend(self.rows_of(feature, population.ty));
                spans.resize(population.rows.len(), feature.span);
            }
            self.check_complete(&population, Some(spans));
            if population.count.is_none() {
                population.values = population.rows.pop().unwrap_or_default();
            }
            self.program.setup.named[id] = population;
        }
        for (kind, feature) in features.iter().filter(|it| !matches!(it.0, Kind::Entity(_))) {
            self.lower_barrier(*kind, feature);
        }
        self.check_columns(&features);
    }

    /// The values of each entity that a feature makes.
    fn rows_of(&mut self, feature: &Feature, ty: TypeId) -> Vec<Row> {
        if let Some(line) = feature.lines.first() {
            let message = format!("a line cannot be {}", self.describe(Type::Entity(ty)));
            let help = "draw it as a polygon or a point, or make its type `wall`";
            self.refuse(Code::BAD_FEATURE, line.span, message, help);
        }
        let mut values = self.attributes_of(feature, ty);
        if !feature.polygons.is_empty() {
            values.push(match self.area_of(&feature.polygons) {
                None => (TableId::AREA, invalid(feature.span)),
                Some((_, expr)) if self.program.is_a(ty, TypeId::PLACE) => (TableId::AREA, expr),
                Some((area, expr)) => (TableId::POS, shapes::point(area.centre(), expr.span)),
            });
        }
        if feature.points.is_empty() {
            return vec![values];
        }
        let at = |point| [values.clone(), vec![(TableId::POS, shapes::corner(point))]].concat();
        feature.points.iter().map(at).collect()
    }

    fn lower_barrier(&mut self, kind: Kind, feature: &Feature) {
        let (span, condition) = (feature.span, feature.property("if"));
        if let Some(point) = feature.points.first() {
            let message = "a point cannot block the way";
            self.refuse(Code::BAD_FEATURE, point.span, message, "draw it as a line or a polygon");
        }
        // With nothing to shut it, a door is a doorway.
        if kind == Kind::Door && condition.is_none() {
            return;
        }
        let transparent = self.is_transparent(feature).unwrap_or(kind == Kind::Glass);
        let present = condition.and_then(|condition| self.condition_in(condition));
        let mut walls: Vec<Vec<Expr>> = Vec::new();
        walls
            .extend(feature.lines.iter().map(|it| it.corners.iter().map(shapes::corner).collect()));
        for polygon in feature.polygons.chunks(1) {
            let Some((area, expr)) = self.area_of(polygon) else { continue };
            if kind != Kind::Obstacle {
                walls.extend(area.rings().map(|ring| closed(ring, expr.span)));
            } else if let Some(condition) = condition {
                let help = "make its type `door` or `wall`, which blocks along its outline";
                self.refuse(
                    Code::BAD_FEATURE,
                    condition.span,
                    "an obstacle cannot come and go",
                    help,
                );
            } else {
                self.add_barrier(Shape::Obstacle(expr), transparent, span);
            }
        }
        for corners in walls.into_iter().filter(|corners| corners.len() > 1) {
            self.add_barrier(Shape::Wall { corners, present }, transparent, span);
        }
    }
}

fn closed(ring: &[crate::space::Point], span: Span) -> Vec<Expr> {
    ring.iter().chain(ring.first()).map(|&corner| shapes::point(corner, span)).collect()
}
