//! Conditions, and the variables in scope in them.

use super::symbols::{MAX_ARITY, Signatures, Symbols, quoted, undeclared};
use super::typed_list::groups;
use crate::pddl::lifted::{Atom, Formula, Quantified, Term, Variable};
use crate::pddl::sexp::Sexp;
use crate::source::{Code, Diagnostic, counted};

/// Words that start a construct that is not read, unless a predicate has taken the name.
const UNSUPPORTED_HEADS: &[(&[&str], &str)] = &[
    (&["<", "<=", ">", ">="], "numeric conditions"),
    (&["assign", "decrease", "scale-up", "scale-down"], "numeric effects"),
    (&["+", "-", "*", "/"], "arithmetic expressions"),
    (&["preference"], "preferences"),
    (&["oneof", "unknown"], "nondeterministic effects and states"),
    (&["probabilistic"], "probabilistic effects"),
    (&["intends"], "intentions"),
];

pub(super) struct Reader<'a> {
    pub symbols: Symbols<'a>,
    scope: Vec<(&'a str, Variable)>,
    next_slot: u32,
    pub slot_count: usize,
    pub quantifier_count: usize,
}

impl<'a> Reader<'a> {
    pub fn new(symbols: Symbols<'a>) -> Reader<'a> {
        Reader { symbols, scope: Vec::new(), next_slot: 0, slot_count: 0, quantifier_count: 0 }
    }

    /// Starts on an action or the goal, whose slots count from zero.
    pub fn reset_scope(&mut self) {
        self.scope.clear();
        self.next_slot = 0;
    }

    /// Brings a typed list of variables into scope.
    pub fn bind(&mut self, list: &'a Sexp<'a>) -> Result<Vec<Variable>, Diagnostic> {
        let outer = self.scope.len();
        for group in groups(list.list("a list of variables")?)? {
            let sort = self.symbols.sort(&group)?;
            for item in group.items {
                let name = item.text().filter(|name| name.starts_with('?'));
                let name = name.ok_or_else(|| item.expected("a variable, such as `?x`"))?;
                if self.scope[outer..].iter().any(|(known, _)| *known == name) {
                    let message = format!("{} is in this list twice", quoted(name));
                    return Err(Diagnostic::error(Code::PDDL_CONFLICT, item.span, message));
                }
                if self.scope.len() == MAX_ARITY {
                    let message = format!("more than {MAX_ARITY} variables are in scope here");
                    return Err(Diagnostic::error(Code::PDDL_TOO_LARGE, item.span, message));
                }
                self.scope.push((name, Variable { slot: self.next_slot, sort }));
                self.next_slot += 1;
            }
        }
        self.slot_count = self.slot_count.max(self.next_slot as usize);
        Ok(self.scope[outer..].iter().map(|&(_, variable)| variable).collect())
    }

    pub fn unbind(&mut self, count: usize) {
        self.scope.truncate(self.scope.len() - count);
    }

    /// The formula that says `written` has the value `truth`.
    pub fn formula(&mut self, written: &'a Sexp<'a>, truth: bool) -> Result<Formula, Diagnostic> {
        let junction =
            |is_and: bool, parts| if is_and { Formula::And(parts) } else { Formula::Or(parts) };
        if written.list("a condition in brackets")?.is_empty() {
            return Ok(junction(truth, Vec::new()));
        }
        match written.head() {
            Some(head @ ("and" | "or")) => {
                let parts = written.tail().iter().map(|part| self.formula(part, truth));
                Ok(junction((head == "and") == truth, parts.collect::<Result<_, _>>()?))
            }
            Some("not") => {
                let [inner] = written.operands("(not CONDITION)")?;
                self.formula(inner, !truth)
            }
            Some("imply") => {
                let [premise, result] = written.operands("(imply CONDITION CONDITION)")?;
                let parts = vec![self.formula(premise, !truth)?, self.formula(result, truth)?];
                Ok(junction(!truth, parts))
            }
            Some(head @ ("forall" | "exists")) => self.quantified(written, head, truth),
            Some("=") => {
                let [left, right] = written.operands("(= TERM TERM)")?;
                if left.items().is_some() || right.items().is_some() {
                    return Err(written.unsupported("numeric conditions (`=` on functions)"));
                }
                Ok(Formula::Equal(self.term(left)?, self.term(right)?, truth))
            }
            _ => Ok(Formula::Atom(self.atom(written)?, truth)),
        }
    }

    pub fn atom(&self, written: &Sexp) -> Result<Atom, Diagnostic> {
        self.application(written, "predicate", &self.symbols.predicates)
    }

    pub fn function(&self, written: &Sexp) -> Result<Atom, Diagnostic> {
        self.application(written, "function", &self.symbols.functions)
    }

    fn quantified(
        &mut self,
        written: &'a Sexp<'a>,
        head: &str,
        truth: bool,
    ) -> Result<Formula, Diagnostic> {
        let [list, body] = written.operands(&format!("({head} (VARIABLES) CONDITION)"))?;
        let variables = self.bind(list)?;
        let body = self.formula(body, truth)?;
        self.unbind(variables.len());
        let id = self.quantifier_count;
        self.quantifier_count += 1;
        let is_universal = (head == "forall") == truth;
        Ok(Formula::Quantified(Box::new(Quantified { id, is_universal, variables, body })))
    }

    fn application(
        &self,
        written: &Sexp,
        kind: &str,
        table: &Signatures,
    ) -> Result<Atom, Diagnostic> {
        let Some(name) = written.head() else {
            let is_bare_list = written.items().is_some_and(|items| items.len() > 1);
            let hint = is_bare_list.then(|| "join several with `(and ...)`".to_owned());
            return Err(written.expected(&format!("a {kind} and its arguments")).with_hint(hint));
        };
        let Some((index, _, signature)) = table.get_full(name) else {
            return Err(unknown_head(written, name, kind, table));
        };
        let (wanted, given) = (signature.arity, written.tail().len());
        if wanted != given {
            let wanted = counted(wanted, "argument");
            let message = format!("{} takes {wanted}, not {given}", quoted(name));
            return Err(Diagnostic::error(Code::PDDL_ARITY, written.span, message)
                .with_related(signature.span, "declared here"));
        }
        let terms = written.tail().iter().map(|term| self.term(term));
        Ok(Atom { predicate: index as u32, terms: terms.collect::<Result<_, _>>()? })
    }

    fn term(&self, written: &Sexp) -> Result<Term, Diagnostic> {
        let name = written.word("an object or a variable")?;
        if !name.starts_with('?') {
            return self.symbols.object(name, written.span).map(Term::Object);
        }
        match self.scope.iter().rfind(|(known, _)| *known == name) {
            Some(&(_, variable)) => Ok(Term::Variable(variable)),
            None => {
                let known = self.scope.iter().map(|&(known, _)| known);
                Err(undeclared("variable", name, written.span, known))
            }
        }
    }
}

fn unknown_head(written: &Sexp, name: &str, kind: &str, table: &Signatures) -> Diagnostic {
    if let Some((_, feature)) = UNSUPPORTED_HEADS.iter().find(|(heads, _)| heads.contains(&name)) {
        return written.unsupported(&format!("{feature} (`{name}`)"));
    }
    if ["and", "or", "not", "imply", "exists", "forall", "when", "="].contains(&name) {
        return written
            .expected(&format!("a {kind}"))
            .with_label(format!("`{name}` cannot go here"));
    }
    undeclared(kind, name, written.span, table.keys().copied())
}
