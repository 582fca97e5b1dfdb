//! Consent, kinds and sifts.

use super::Generator;
use super::terms::pattern_of;

impl Generator<'_> {
    /// Only the steps of plans need consent. The checker cannot tell who would refuse a role that is left open.
    pub(super) fn consents(&mut self) {
        for position in 0..self.scenario.events.len() {
            let condition = self.pick(&["", " if keen(a)", " if fit(a) and open()"]);
            if self.scenario.events[position].is_planned && self.sometimes(3) {
                self.scenario.events[position].clauses.push(format!("consent a{condition}"));
            }
        }
    }

    /// The checker passes over the lines of a sift, which it knows by the name `story`.
    pub(super) fn stories(&mut self) {
        if !self.sometimes(2) {
            return;
        }
        let [first, second, third, fourth] = ["x", "x", "y", "y"].map(|lead| {
            let position = self.below(self.scenario.events.len());
            pattern_of(&self.scenario.events[position], lead)
        });
        let unless = if self.sometimes(2) { format!("unless {third}; ") } else { String::new() };
        self.scenario.declarations.extend([
            format!("kind deed(x: Doll) = {first}, {second}"),
            format!("sift story(x: Doll, y: Doll) {{ deed(x); {unless}{fourth} }}"),
        ]);
        let known =
            self.pick(&["times(story(x, _))", "(y believes times(story(x, _)))", "times(deed(y))"]);
        if self.usually() {
            self.scenario.declarations.push(format!(
                "cause moral(x: Doll, y: Doll) {{ when completes(story(x, y)); do {{ record morals = {known} }} }}"
            ));
        }
    }
}
