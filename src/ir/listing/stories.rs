//! Lists consents, the members of a kind and the lines of a sift.

use super::Listing;
use crate::ir::Event;

impl Listing<'_> {
    pub(super) fn consents_and_stories(&mut self, event: &Event) {
        for consent in &event.consents {
            let condition = consent.condition.map(|it| &self.program.conditions[it].expr);
            let condition = self.optional("if", condition);
            self.line(format!("consent ${}{condition}", consent.role));
            consent.labels.iter().flatten().for_each(|label| self.clause("  offer", Some(label)));
        }
        for member in &event.members {
            let member = self.printer.call(member.event, &member.terms);
            self.line(format!("member {member}"));
        }
        let Some(sift) = &event.sift else { return };
        for line in &sift.lines {
            let calls = line.alternatives.iter().map(|it| self.printer.call(it.event, &it.terms));
            let calls = calls.collect::<Vec<_>>().join(" or ");
            self.line(format!("{} {calls}", if line.is_unless { "unless" } else { "match" }));
        }
        sift.binder.filters.iter().for_each(|filter| self.clause("where", Some(&filter.test)));
    }
}
