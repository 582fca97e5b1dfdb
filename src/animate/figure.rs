//! What a body looks like: rounded rods fixed to its joints.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::ir::Angles;
use crate::pose::Skeleton;

type Offset = [f64; 3];

const SKIN: Option<&str> = Some("#e6b48c");
const HAIR: Option<&str> = Some("#54392b");
const TROUSERS: Option<&str> = Some("#46526b");
const DARK: Option<&str> = Some("#23262e");
const MOUTH: Option<&str> = Some("#8c2f2f");
const BOOK: Option<&str> = Some("#2f5d9e");
const APPLE: Option<&str> = Some("#7fc23a");
const WOOD: Option<&str> = Some("#b07d45");
const METAL: Option<&str> = Some("#8d96a1");
/// Each agent's own colour.
const SHIRT: Option<&str> = None;

#[derive(Debug, Serialize)]
pub(super) struct Figure<'a> {
    #[serde(skip)]
    pub skeleton: Skeleton<'a>,
    joints: Vec<Bone>,
    feet: Vec<usize>,
    sole: f64,
    /// The joint that stands highest.
    head: usize,
    /// The joint that carries things, and where they sit in its frame.
    pub grip: (usize, Offset),
    pub rods: Vec<Rod>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Bone {
    parent: Option<usize>,
    offset: Offset,
    first: Angles,
    /// It is a foot, or holds one up.
    is_low: bool,
}

/// Everything within `radius` of a line through some points, in a joint's frame.
#[derive(Debug, Serialize)]
pub(super) struct Rod {
    pub joint: usize,
    pub points: Vec<Offset>,
    pub radius: f64,
    pub colour: Option<&'static str>,
    /// A prop is there only during this action.
    pub action: Option<&'static str>,
    /// The player paints whole rods, furthest first. This one counts as so many metres nearer.
    pub lift: f64,
}

impl Rod {
    fn new(joint: usize, points: &[Offset], radius: f64, colour: Option<&'static str>) -> Rod {
        Rod { joint, points: points.to_vec(), radius, colour, action: None, lift: 0.0 }
    }

    fn lifted(self, lift: f64) -> Rod {
        Rod { lift, ..self }
    }

    fn during(self, action: &'static str) -> Rod {
        Rod { action: Some(action), ..self }
    }
}

impl<'a> Figure<'a> {
    pub fn new(skeleton: Skeleton<'a>) -> Figure<'a> {
        let first_pose = skeleton.first_pose();
        let bones = skeleton.joints.iter().enumerate().map(|(number, joint)| Bone {
            parent: joint.parent,
            offset: joint.offset,
            first: first_pose[number],
            is_low: skeleton.feet.contains(&number) || skeleton.moves_a_foot(number),
        });
        let standing = skeleton.frames(&first_pose);
        let height = |joint: &usize| standing[*joint].position.height();
        let head = (0..standing.len()).max_by(|one, other| height(one).total_cmp(&height(other)));
        let hand = ["right_hand", "hand", "left_hand"].iter().find_map(|name| skeleton.named(name));
        let hip_height = 1.0 - skeleton.joints[0].offset[2];
        Figure {
            joints: bones.collect(),
            feet: skeleton.feet.clone(),
            sole: skeleton.sole,
            head: head.unwrap_or(0),
            grip: hand.map_or((0, [0.35, 0.0, hip_height]), |hand| (hand, [0.0, 0.0, -0.14])),
            rods: human(&skeleton).unwrap_or_else(|| stick_figure(&skeleton)),
            skeleton,
        }
    }
}

/// Dresses any body that has the joints of `std.human`.
fn human(skeleton: &Skeleton) -> Option<Vec<Rod>> {
    let joint = |name: &str| skeleton.named(name);
    let (spine, neck, jaw) = (joint("spine")?, joint("neck")?, joint("jaw")?);
    let chest = [[0.0, 0.03, 0.07], [0.0, 0.085, 0.34], [0.0, -0.085, 0.34], [0.0, -0.03, 0.07]];
    let smile = [[0.1, 0.028, 0.079], [0.11, 0.0, 0.068], [0.1, -0.028, 0.079]];
    let mut rods = vec![
        Rod::new(joint("hips")?, &[[0.0, 0.055, -0.01], [0.0, -0.055, -0.01]], 0.105, TROUSERS),
        Rod::new(spine, &chest, 0.11, SHIRT),
        Rod::new(neck, &[[0.0, 0.0, -0.02], [0.0, 0.0, 0.05]], 0.042, SKIN).lifted(-0.04),
        Rod::new(neck, &[[-0.02, 0.0, 0.15]], 0.112, HAIR),
        Rod::new(neck, &[[0.022, 0.0, 0.135], [0.03, 0.0, 0.1]], 0.09, SKIN).lifted(0.04),
        Rod::new(neck, &[[0.122, 0.0, 0.115]], 0.016, SKIN).lifted(0.04),
        Rod::new(neck, &[[0.1, 0.038, 0.148]], 0.012, DARK).lifted(0.02),
        Rod::new(neck, &[[0.1, -0.038, 0.148]], 0.012, DARK).lifted(0.02),
        Rod::new(neck, &smile, 0.007, MOUTH).lifted(0.09),
        Rod::new(neck, &[[0.098, 0.0, 0.052]], 0.017, MOUTH).lifted(0.05),
        Rod::new(jaw, &[[0.066, 0.006, -0.045], [0.066, -0.006, -0.045]], 0.024, SKIN).lifted(0.07),
    ];
    for side in ["left", "right"] {
        let of_side = |name: &str| joint(&format!("{side}_{name}"));
        let bone = |from: &str, to: &str, radius: f64, colour| {
            let end = skeleton.joints[of_side(to)?].offset;
            Some(Rod::new(of_side(from)?, &[[0.0; 3], end], radius, colour))
        };
        rods.extend([
            bone("shoulder", "elbow", 0.05, SHIRT)?,
            bone("elbow", "hand", 0.037, SKIN)?,
            Rod::new(of_side("hand")?, &[[0.0, 0.0, -0.03], [0.0, 0.0, -0.08]], 0.04, SKIN),
            bone("hip", "knee", 0.075, TROUSERS)?,
            bone("knee", "foot", 0.057, TROUSERS)?,
            Rod::new(of_side("foot")?, &[[-0.02, 0.0, -0.025], [0.14, 0.0, -0.025]], 0.045, DARK),
        ]);
    }
    rods.extend(props(joint("left_hand")?, joint("right_hand")?));
    Some(rods)
}

/// The actions that put a prop in a hand.
pub(super) fn prop_actions() -> BTreeSet<&'static str> {
    props(0, 0).iter().filter_map(|rod| rod.action).collect()
}

fn props(left: usize, right: usize) -> [Rod; 5] {
    let lines = [-0.04, -0.09, -0.14, -0.19].into_iter().enumerate();
    let pages = lines.flat_map(|(line, down)| {
        let (near, far) = ([0.05, -0.02, down], [0.05, 0.2, down]);
        if line % 2 == 0 { [near, far] } else { [far, near] }
    });
    [
        Rod::new(left, &[[0.0, 0.0, -0.03], [-0.02, 0.0, -0.13]], 0.028, DARK)
            .lifted(0.06)
            .during("phone"),
        Rod::new(right, &[[0.04, 0.0, -0.1]], 0.05, APPLE).during("eat"),
        Rod::new(right, &pages.collect::<Vec<_>>(), 0.028, BOOK).during("read"),
        Rod::new(right, &[[0.08, 0.0, -0.06], [-0.26, 0.0, -0.09]], 0.014, WOOD).during("stir"),
        Rod::new(right, &[[-0.26, 0.0, -0.09]], 0.035, METAL).during("stir"),
    ]
}

/// A rod for each bone and a ball at each end, or a pawn if there are no bones.
fn stick_figure(skeleton: &Skeleton) -> Vec<Rod> {
    let joints = skeleton.joints;
    let mut rods = Vec::new();
    for (number, joint) in joints.iter().enumerate() {
        let Some(parent) = joint.parent else { continue };
        rods.push(Rod::new(parent, &[[0.0; 3], joint.offset], 0.055, SHIRT));
        if joints.iter().all(|other| other.parent != Some(number)) {
            rods.push(Rod::new(number, &[[0.0; 3], [0.04, 0.0, -0.04]], 0.07, SKIN));
        }
    }
    if !rods.is_empty() {
        return rods;
    }
    let at = |forward: f64, height: f64| [forward, 0.0, height - joints[0].offset[2]];
    vec![
        Rod::new(0, &[at(0.0, 0.2), at(0.0, 1.2)], 0.2, SHIRT),
        Rod::new(0, &[at(0.0, 1.58)], 0.15, SKIN),
        Rod::new(0, &[at(0.16, 1.58)], 0.04, SKIN),
    ]
}
