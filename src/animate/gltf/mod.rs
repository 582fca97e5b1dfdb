//! The scene as binary glTF 2.0: a skinned figure for each agent, and one animation of the run.

mod document;
mod keys;
mod mesh;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use self::document::Document;
use self::keys::Keys;
use self::mesh::Mesh;
use super::Scene;
use super::figure::Figure;
use super::scene::{Entity, Place, Spot, Wall};
use crate::ir::Time;
use crate::pose::{Performance, Vector};

const WALL_HEIGHT: f64 = 2.2;
const OBSTACLE_HEIGHT: f64 = 0.9;
const FAR_OFF: f64 = 10_000.0;

/// A thing is a cube, at the height that `reach` aims for.
const THING_HEIGHT: f64 = 1.0;
const THING_SIZE: f64 = 0.18;

/// glTF cannot say "repeat", so every step of every walk takes room.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct TooLong;

pub(crate) fn glb(scene: &Scene) -> Result<Vec<u8>, TooLong> {
    let mut export = Export {
        scene,
        origin: origin_of(scene),
        document: Document::default(),
        roots: Vec::new(),
        figure_meshes: FxHashMap::default(),
        thing_meshes: FxHashMap::default(),
    };
    for (number, place) in scene.places.iter().enumerate() {
        export.place(number, place)?;
    }
    for wall in &scene.walls {
        export.wall(wall)?;
    }
    let outfits = scene.figures.iter().map(|figure| Outfit::of(figure, &mut export.document));
    let outfits: Vec<_> = outfits.collect();
    let grips = scene.entities.iter().map(|entity| match entity.figure {
        Some(figure) => export.agent(entity, figure, &outfits[figure]).map(Some),
        None if entity.trail.stops.is_empty() => Ok(None),
        None => export.thing(entity).map(Some),
    });
    let grips = grips.collect::<Result<Vec<_>, _>>()?;
    for entity in scene.entities.iter().filter(|entity| entity.figure.is_none()) {
        export.carried_copies(entity, &grips)?;
    }
    export.document.finish(&scene.title, &export.roots)
}

/// glTF's numbers have seven digits, so a scene in projected coordinates is moved by whole kilometres.
fn origin_of(scene: &Scene) -> Spot {
    let outlines = scene.places.iter().flat_map(|place| &place.outline);
    let corners = outlines.chain(scene.walls.iter().flat_map(|wall| &wall.corners)).copied();
    let stops = scene.entities.iter().flat_map(|entity| &entity.trail.stops);
    let first = corners.chain(stops.filter_map(|&(_, spot)| spot)).next();
    let far = first.filter(|spot| spot.iter().any(|metres| metres.abs() > FAR_OFF));
    far.map_or([0.0; 2], |spot| spot.map(|metres| (metres / 1_000.0).round() * 1_000.0))
}

fn near(origin: Spot, [x, y]: Spot) -> Spot {
    [x - origin[0], y - origin[1]]
}

/// glTF has y up, where a scenario has z.
fn upright([x, y, z]: [f64; 3]) -> [f32; 3] {
    [x as f32, z as f32, (0.0 - y) as f32]
}

/// The geometry that all the agents of one figure share.
struct Outfit {
    /// The accessors of each colour's triangles.
    pieces: Vec<(Option<&'static str>, Value)>,
    inverse_binds: usize,
}

impl Outfit {
    /// The mesh is bound to the pose in which every angle is 0.
    fn of(figure: &Figure, document: &mut Document) -> Outfit {
        let frames = figure.skeleton.frames(&vec![[0.0; 3]; figure.skeleton.joints.len()]);
        let mut meshes: IndexMap<_, Mesh> = IndexMap::new();
        for rod in figure.rods.iter().filter(|rod| rod.action.is_none()) {
            meshes.entry(rod.colour).or_default().add_rod(rod, frames[rod.joint].position);
        }
        let matrices = frames.iter().flat_map(|frame| {
            let [x, y, z] = upright(frame.position.0);
            [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -x, -y, -z, 1.0]
        });
        Outfit {
            inverse_binds: document.floats(&matrices.collect::<Vec<_>>(), 16),
            pieces: meshes
                .iter()
                .map(|(&colour, mesh)| (colour, document.primitive(mesh)))
                .collect(),
        }
    }
}

/// A node that carries things, and where they sit in its frame.
type Grip = (usize, [f64; 3]);

struct Export<'a> {
    scene: &'a Scene<'a>,
    origin: Spot,
    document: Document,
    roots: Vec<usize>,
    figure_meshes: FxHashMap<(usize, &'static str), usize>,
    thing_meshes: FxHashMap<&'static str, usize>,
}

impl Export<'_> {
    fn place(&mut self, number: usize, place: &Place) -> Result<(), TooLong> {
        // Places may overlap, and two floors at one height would flicker.
        let height = -0.01 + 0.0005 * (number % 16) as f64;
        let mut mesh = Mesh::default();
        mesh.add_floor(&self.rings(&place.outline, &place.holes), height);
        let mut shown = vec![(0, false), (place.from, true)];
        shown.extend((place.until < self.scene.end).then_some((place.until, false)));
        self.fixture(&place.name, &mesh, "#e4dccb", &shown)
    }

    fn wall(&mut self, wall: &Wall) -> Result<(), TooLong> {
        let mut mesh = Mesh::default();
        if wall.solid {
            mesh.add_prism(&self.rings(&wall.corners, &wall.holes), 0.0, OBSTACLE_HEIGHT);
            return self.fixture("obstacle", &mesh, "#b4bac4", &[]);
        }
        let (name, colour, thickness) = match (wall.shut.is_empty(), wall.transparent) {
            (true, true) => ("window", "#8fc7e859", 0.04),
            (true, false) => ("wall", "#d8d4cc", 0.12),
            (false, true) => ("door", "#8fc7e859", 0.08),
            (false, false) => ("door", "#a9744a", 0.08),
        };
        for ends in wall.corners.windows(2) {
            mesh.add_slab(
                near(self.origin, ends[0]),
                near(self.origin, ends[1]),
                thickness,
                WALL_HEIGHT,
            );
        }
        self.fixture(name, &mesh, colour, &wall.shut)
    }

    fn rings(&self, outline: &[Spot], holes: &[Vec<Spot>]) -> Vec<Vec<Spot>> {
        let rings = [outline].into_iter().chain(holes.iter().map(Vec::as_slice));
        rings.map(|ring| ring.iter().map(|&spot| near(self.origin, spot)).collect()).collect()
    }

    fn fixture(
        &mut self,
        name: &str,
        mesh: &Mesh,
        colour: &'static str,
        shown: &[(Time, bool)],
    ) -> Result<(), TooLong> {
        if mesh.triangles.is_empty() {
            return Ok(());
        }
        let primitive = self.document.primitive(mesh);
        let mesh = self.document.mesh([(colour, primitive)]);
        let node = self.root(json!({"name": name, "mesh": mesh}));
        self.document.animate(node, Keys::visibility(shown))
    }

    fn agent(&mut self, entity: &Entity, number: usize, outfit: &Outfit) -> Result<Grip, TooLong> {
        let figure = &self.scene.figures[number];
        let node = self.mover(entity, 0.0)?;
        let body = self.document.child(node, json!({"name": "body"}));
        let mut joints = Vec::new();
        for (index, joint) in figure.skeleton.joints.iter().enumerate() {
            let parent = joint.parent.map_or(body, |parent| joints[parent]);
            let bone =
                json!({"name": figure.skeleton.name(index), "translation": upright(joint.offset)});
            joints.push(self.document.child(parent, bone));
        }
        if let Some(performance) = self.scene.performance_of(entity) {
            self.perform(figure, &performance, body, &joints)?;
        }

        let mesh = *self.figure_meshes.entry((number, entity.colour)).or_insert_with(|| {
            let pieces = outfit.pieces.iter().cloned();
            self.document
                .mesh(pieces.map(|(colour, piece)| (colour.unwrap_or(entity.colour), piece)))
        });
        let skin = json!({"name": entity.name, "joints": joints, "inverseBindMatrices": outfit.inverse_binds});
        let skin = self.document.add("skins", skin);
        // A skinned mesh goes where its joints do, so its own node stays at the root.
        self.root(json!({"name": format!("{} (skin)", entity.name), "mesh": mesh, "skin": skin}));
        Ok((joints[figure.grip.0], figure.grip.1))
    }

    fn perform(
        &mut self,
        figure: &Figure,
        performance: &Performance,
        body: usize,
        joints: &[usize],
    ) -> Result<(), TooLong> {
        let skeleton = &figure.skeleton;
        let mut leg_times = Vec::new();
        for (joint, &node) in joints.iter().enumerate() {
            let times = keys::sample_times(performance.passages(joint), self.scene.end)?;
            let angles = times.iter().map(|&time| (time, performance.angles(joint, time)));
            self.document.animate(node, Keys::rotations(angles))?;
            if skeleton.moves_a_foot(joint) {
                leg_times.extend(times);
            }
        }
        leg_times.sort_unstable();
        leg_times.dedup();
        let sinking = |time| skeleton.sinking(&skeleton.frames(&performance.pose(time)));
        let heights = leg_times.into_iter().map(|time| (time, (Vector::UP * -sinking(time)).0));
        self.document.animate(body, Keys::translations(heights))
    }

    fn thing(&mut self, entity: &Entity) -> Result<Grip, TooLong> {
        let node = self.mover(entity, THING_HEIGHT)?;
        let mesh = self.cube(entity.colour);
        self.document.node(node)["mesh"] = json!(mesh);
        Ok((node, [0.0, 0.0, THING_SIZE]))
    }

    /// A node cannot change its parent, so each holder has a copy that shows while it holds it.
    fn carried_copies(&mut self, entity: &Entity, grips: &[Option<Grip>]) -> Result<(), TooLong> {
        let mut shown: IndexMap<usize, Vec<(Time, bool)>> = IndexMap::new();
        for (number, &(time, holder)) in entity.holders.iter().enumerate() {
            let Some(holder) = holder else { continue };
            let changes = shown.entry(holder).or_insert_with(|| vec![(0, false)]);
            changes.push((time, true));
            changes.extend(entity.holders.get(number + 1).map(|&(until, _)| (until, false)));
        }
        for (holder, changes) in shown {
            let Some((grip, offset)) = grips[holder] else { continue };
            let mesh = self.cube(entity.colour);
            let copy = json!({"name": entity.name, "mesh": mesh, "translation": upright(offset)});
            let copy = self.document.child(grip, copy);
            self.document.animate(copy, Keys::visibility(&changes))?;
        }
        Ok(())
    }

    /// A node that follows an entity's trail, and shows while it is somewhere and not held.
    fn mover(&mut self, entity: &Entity, height: f64) -> Result<usize, TooLong> {
        let node = self.root(json!({"name": entity.name}));
        let stops = entity.trail.stops.iter();
        let spots = stops.filter_map(|&(time, spot)| Some((time, near(self.origin, spot?))));
        let spots: Vec<_> = spots.map(|(time, [x, y])| (time, [x, y, height])).collect();
        self.document.animate(node, Keys::translations(spots.into_iter()))?;
        self.document.animate(node, Keys::headings(&entity.trail.headings))?;
        self.document.animate(node, Keys::visibility(&keys::at_large(entity)))?;
        Ok(node)
    }

    fn cube(&mut self, colour: &'static str) -> usize {
        *self.thing_meshes.entry(colour).or_insert_with(|| {
            let half = THING_SIZE / 2.0;
            let mut mesh = Mesh::default();
            mesh.add_prism(
                &[vec![[-half, -half], [half, -half], [half, half], [-half, half]]],
                -half,
                half,
            );
            let primitive = self.document.primitive(&mesh);
            self.document.mesh([(colour, primitive)])
        })
    }

    fn root(&mut self, node: Value) -> usize {
        let node = self.document.add("nodes", node);
        self.roots.push(node);
        node
    }
}
