//! Writes what is told, and the questions about it.

use super::{Binding, Printer, snake_case, truth_of};
use crate::ir::{Claim, Expr, History, Matter, TableId, TableKind, Tense, Testimony};
use crate::ir::{TestimonyQuestion, Type};

impl Printer<'_> {
    pub(super) fn testimony(&mut self, testimony: &Testimony) -> String {
        let Testimony { question, listener, teller, claim } = testimony;
        let inside = match question {
            TestimonyQuestion::Told => self.hearing(listener, teller, claim),
            _ => format!("{}, {}", self.term(listener), self.matter(claim)),
        };
        format!("{}({inside})", snake_case(question))
    }

    pub(super) fn history(&mut self, history: &History) -> String {
        let args = std::iter::once(&history.condition).chain(history.period.iter().flatten());
        format!("{}({})", snake_case(history.question), self.list(args))
    }

    /// The arguments of `hears` or `told`.
    pub(super) fn hearing(
        &mut self,
        listener: &Option<Expr>,
        teller: &Option<Expr>,
        claim: &Claim,
    ) -> String {
        let teller = teller.as_ref().map(|teller| format!(", from: {}", self.expr(teller)));
        format!("{}, {}{}", self.term(listener), self.claim(claim), teller.unwrap_or_default())
    }

    pub fn claim(&mut self, claim: &Claim) -> String {
        let is_place = claim.matter == Matter::Fact(TableId::POS)
            && claim.value.as_ref().is_some_and(|it| matches!(it.ty, Type::Entity(_)));
        let (subject, sign) = match (is_place, claim.tense) {
            (true, Tense::PastDenial) => (self.operand(&claim.args[0]), "not in"),
            (true, _) => (self.operand(&claim.args[0]), "in"),
            (false, Tense::Present) => (self.matter(claim), "="),
            (false, Tense::Past) => (self.matter(claim), "=="),
            (false, Tense::PastDenial) => (self.matter(claim), "!="),
        };
        let text = match claim.value.as_ref().and_then(truth_of) {
            Some(true) if claim.tense != Tense::PastDenial => subject,
            Some(false) if claim.tense != Tense::PastDenial => format!("not {subject}"),
            _ if claim.tense == Tense::Present => {
                format!("{subject} {sign} {}", self.term(&claim.value))
            }
            _ => format!("{subject} {sign} {}", self.operand(&claim.value)),
        };
        match claim.tense {
            Tense::Present => text,
            _ => format!("({text}) at {}", self.operand(&claim.time)),
        }
    }

    /// The fact or the deed alone, with no value.
    pub fn matter(&mut self, claim: &Claim) -> String {
        let table = match claim.matter {
            Matter::Deed(event) => return format!("done({})", self.call(event, &claim.args)),
            Matter::Fact(table) => &self.program.tables[table],
        };
        match (table.kind, &claim.args[..]) {
            (TableKind::Attribute, [Some(owner)]) => {
                format!("{}.{}", self.within(owner, Binding::Whole), table.name)
            }
            (TableKind::Attribute, _) => format!("_.{}", table.name),
            (_, keys) => format!("{}({})", table.name, self.terms(keys)),
        }
    }

    fn operand(&mut self, term: &Option<Expr>) -> String {
        term.as_ref().map_or("_".to_owned(), |term| self.within(term, Binding::Sum))
    }
}
