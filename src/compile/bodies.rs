//! Lowers bodies and motions.

use super::index::Among;
use super::order::dependencies_first;
use super::schema::Types;
use super::{Compiler, Scope};
use crate::analysis::folded;
use crate::ir::{Angles, Body, BodyId, Expr, Fault, Joint, JointId, Motion, PartId, Scalar, Type};
use crate::source::{Code, Span};
use crate::syntax::Kind;
use crate::syntax::ast::{self, Item, JointClause, Member, Name};

const MAX_JOINTS: usize = 256;
const AXES: [&str; 3] = ["pitch", "yaw", "roll"];

impl Compiler<'_> {
    pub(super) fn lower_anatomy<'f>(
        &mut self,
        items: impl Iterator<Item = &'f Item> + Clone,
        types: &Types,
    ) {
        self.scope = Scope::default();
        for item in items.clone() {
            if let Item::Body { name, joints } = item {
                self.lower_body(name, joints);
            }
        }
        for item in items {
            if let Item::Motion { name, targets } = item {
                self.lower_motion(name, targets);
            }
        }
        for &(ty, declaration) in types {
            let mut body =
                self.program.types[ty].parent.and_then(|parent| self.program.types[parent].body);
            let mut seen = Vec::new();
            for member in &declaration.members {
                let Member::Body(name) = member else { continue };
                self.once(&mut seen, "`body`", name.span);
                self.mention(name, Among::Bodies);
                body = self.resolve(|names| &names.bodies, name, "body");
                if body.is_none() {
                    self.symbols.orphans.insert(ty);
                } else if !self.descends(ty, crate::ir::TypeId::AGENT) {
                    self.refuse(
                        Code::ANATOMY,
                        name.span,
                        "only an agent has a body",
                        "make the type descend from `Agent`",
                    );
                }
            }
            self.program.types[ty].body = body;
        }
    }

    fn lower_body(&mut self, name: &Name, written: &[ast::Joint]) {
        if let Some(joint) = written.get(MAX_JOINTS) {
            self.refuse(
                Code::TOO_LARGE,
                joint.name.span,
                format!("a body has at most {MAX_JOINTS} joints"),
                "",
            );
        }
        let written = &written[..written.len().min(MAX_JOINTS)];
        self.check_distinct(written.iter().map(|joint| &joint.name));
        written.iter().for_each(|joint| self.introduce(&joint.name, Kind::Joint, 0));
        let mut parents: Vec<Option<usize>> =
            written.iter().map(|joint| self.parent_joint(joint, written)).collect();
        let edges: Vec<_> =
            parents.iter().enumerate().filter_map(|(at, parent)| Some((at, (*parent)?))).collect();
        let order = dependencies_first(written.len(), &edges);
        for cycle in &order.cycles {
            let name = &written[cycle[0]].name;
            let message = format!("the joint `{}` hangs from itself, in a cycle", name.text);
            self.refuse(
                Code::CIRCULAR,
                name.span,
                message,
                "one joint of a body has to be `on` no other",
            );
            cycle.iter().for_each(|&at| parents[at] = None);
        }
        let place_of = |joint: usize| order.nodes.iter().position(|&at| at == joint);
        let joints = order
            .nodes
            .iter()
            .map(|&at| self.joint(&written[at], parents[at].and_then(place_of)))
            .collect();
        let id = self.program.anatomy.bodies.push(Body { name: name.text.clone(), joints });
        self.declare(|names| &mut names.bodies, name, id);
    }

    fn parent_joint(&mut self, joint: &ast::Joint, all: &[ast::Joint]) -> Option<usize> {
        let parent = joint.parent.as_ref()?;
        self.mention(parent, Among::Shared(Kind::Joint));
        let position = all.iter().position(|other| other.name.text == parent.text);
        if position.is_none() {
            let hint = self.hint(parent, all.iter().map(|other| other.name.text.as_str()));
            self.missing_name(parent, format!("this body has no joint `{}`", parent.text), hint);
        }
        position
    }

    fn joint(&mut self, written: &ast::Joint, parent: Option<usize>) -> Joint {
        let (name, names) = (&written.name.text, &mut self.program.anatomy.joint_names);
        let id =
            *self.symbols.joints.entry(name.clone()).or_insert_with(|| names.push(name.clone()));
        let mut joint = Joint { id, parent, part: None, offset: [0.0; 3], limits: Vec::new() };
        let mut seen = Vec::new();
        for clause in &written.clauses {
            let word = match &clause.node {
                JointClause::Part(part) => {
                    self.introduce(part, Kind::Part, 0);
                    joint.part = Some(self.add_part(&part.text));
                    "`part`"
                }
                JointClause::Offset(offset) => {
                    joint.offset = self.offset(offset).unwrap_or_default();
                    "`offset`"
                }
                JointClause::Limit(ranges) => {
                    joint.limits = self.limits(ranges, clause.span).unwrap_or_default();
                    "`limit`"
                }
            };
            self.once(&mut seen, word, clause.span);
        }
        joint
    }

    fn add_part(&mut self, name: &str) -> PartId {
        let names = &mut self.program.anatomy.part_names;
        *self.symbols.parts.entry(name.to_owned()).or_insert_with(|| names.push(name.to_owned()))
    }

    fn offset(&mut self, offset: &ast::Expr) -> Option<[f64; 3]> {
        let parts = self.triple(offset, "an offset is `(forward, left, up)`, in metres")?;
        let [forward, left, up] = parts.each_ref().map(|part| {
            let metres = self.coordinate(part);
            self.constant(&metres)
        });
        Some([forward?, left?, up?])
    }

    fn triple<'e>(&mut self, expr: &'e ast::Expr, help: &str) -> Option<&'e [ast::Expr; 3]> {
        if let ast::ExprKind::Tuple(parts) = &expr.node
            && let Ok(parts) = parts[..].try_into()
        {
            return Some(parts);
        }
        self.refuse(Code::WRONG_TYPE, expr.span, "expected three values in brackets", help);
        None
    }

    fn limits(&mut self, ranges: &[(ast::Expr, ast::Expr)], span: Span) -> Option<Vec<(f64, f64)>> {
        if ranges.len() > AXES.len() {
            self.refuse(
                Code::ANATOMY,
                span,
                "a joint has at most three limits",
                "they are its pitch, yaw and roll",
            );
            return None;
        }
        let range = |(least, most): &(ast::Expr, ast::Expr)| {
            let (low, high) = (self.degrees(least)?, self.degrees(most)?);
            if low > high {
                self.refuse(
                    Code::ANATOMY,
                    least.span.to(most.span),
                    "this limit runs backwards",
                    "put the lesser angle first",
                );
                return None;
            }
            Some((low, high))
        };
        ranges.iter().map(range).collect()
    }

    fn degrees(&mut self, expr: &ast::Expr) -> Option<f64> {
        let angle = self.typed(expr, Type::ANGLE);
        self.constant(&angle)
    }

    /// A number that has to be known when the scenario is compiled.
    pub(super) fn constant(&mut self, value: &Expr) -> Option<f64> {
        const LARGEST: f64 = 1e6;
        let folded = match folded(value).transpose() {
            Ok(number) => number.map(Scalar::real),
            Err(Fault::Overflow | Fault::DivisionByZero) => Some(f64::INFINITY),
            Err(Fault::BadValue(message)) => {
                self.refuse(Code::OUT_OF_RANGE, value.span, message, "");
                return None;
            }
        };
        if folded.is_none() && value.find(&|part| part.ty == Type::Unknown).is_none() {
            self.refuse(
                Code::MISPLACED,
                value.span,
                "this value has to be a constant",
                "use literals and arithmetic",
            );
        } else if folded.is_some_and(|number| !(-LARGEST..=LARGEST).contains(&number)) {
            self.refuse(Code::OUT_OF_RANGE, value.span, "this value is too large", "");
            return None;
        }
        folded
    }

    fn lower_motion(&mut self, name: &Name, written: &[ast::Assign]) {
        self.check_distinct(written.iter().map(|target| &target.name));
        let targets = written.iter().filter_map(|target| self.target(target)).collect();
        let id = self.program.anatomy.motions.push(Motion { name: name.text.clone(), targets });
        self.declare(|names| &mut names.motions, name, id);
    }

    fn target(&mut self, target: &ast::Assign) -> Option<(JointId, Angles)> {
        let joint = self.joint_named(&target.name)?;
        let angles = if matches!(target.value.node, ast::ExprKind::Tuple(_)) {
            let parts =
                self.triple(&target.value, "a target is a pitch, or `(pitch, yaw, roll)`")?;
            let [pitch, yaw, roll] = parts.each_ref().map(|part| self.degrees(part));
            [pitch?, yaw?, roll?]
        } else {
            [self.degrees(&target.value)?, 0.0, 0.0]
        };
        let joints = self.program.anatomy.bodies.iter().flat_map(|body| &body.joints);
        let faults: Option<Vec<String>> =
            joints.filter(|it| it.id == joint).map(|it| self.past_limit(it, angles)).collect();
        if let Some(fault) = faults.and_then(|mut faults| faults.pop()) {
            self.refuse(
                Code::ANATOMY,
                target.value.span,
                fault,
                "change the angle, or widen the joint's `limit`",
            );
            return None;
        }
        Some((joint, angles))
    }

    /// What is wrong with the angles for this joint, if anything is.
    pub(super) fn past_limit(&self, joint: &Joint, angles: Angles) -> Option<String> {
        let mut axes = AXES.iter().zip(angles).zip(&joint.limits);
        let ((axis, angle), (low, high)) =
            axes.find(|((_, angle), (low, high))| angle < low || angle > high)?;
        let name = &self.program.anatomy.joint_names[joint.id];
        Some(format!(
            "a {axis} of {angle}deg is outside the limits of `{name}`, {low}deg..{high}deg"
        ))
    }

    pub(super) fn joint_named(&mut self, name: &Name) -> Option<JointId> {
        self.mention(name, Among::Shared(Kind::Joint));
        let joint = self.symbols.joints.get(&name.text).copied();
        if joint.is_none() {
            let hint = self.hint(name, self.symbols.joints.keys().map(String::as_str));
            self.missing_name(name, format!("no body has a joint `{}`", name.text), hint);
        }
        joint
    }

    pub(super) fn joint_of(&mut self, body: BodyId, joint: JointId, span: Span) -> Option<Joint> {
        let anatomy = &self.program.anatomy;
        let found = anatomy.bodies[body].joints.iter().find(|it| it.id == joint).cloned();
        if found.is_none() && !self.may_be_hidden(&anatomy.joint_names[joint]) {
            let message = format!(
                "the body `{}` has no joint `{}`",
                anatomy.bodies[body].name, anatomy.joint_names[joint]
            );
            self.refuse(Code::ANATOMY, span, message, "");
        }
        found
    }
}
