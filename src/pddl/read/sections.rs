//! The outer shape of a file: `(define (domain NAME) SECTION...)`.

use crate::pddl::sexp::Sexp;
use crate::source::{Code, Diagnostic, did_you_mean};

const DOMAIN_SECTIONS: &[&str] =
    &[":requirements", ":types", ":constants", ":predicates", ":functions", ":action"];

/// `:length` is a hint to the planners of 1998, and changes no plan.
const PROBLEM_SECTIONS: &[&str] =
    &[":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"];

const UNSUPPORTED_SECTIONS: &[(&str, &str)] = &[
    (":derived", "derived predicates"),
    (":axiom", "axioms"),
    (":durative-action", "durative actions"),
    (":constraints", "trajectory constraints"),
    (":process", "processes"),
    (":event", "exogenous events"),
    (":task", "hierarchical tasks"),
    (":method", "hierarchical tasks"),
    (":htn", "hierarchical tasks"),
    (":extends", "domains that extend others"),
    (":timeless", "timeless facts"),
];

pub(super) struct Definition<'a> {
    pub name: &'a Sexp<'a>,
    sections: &'a [Sexp<'a>],
}

impl<'a> Definition<'a> {
    pub fn of_domain(file: &'a Sexp<'a>) -> Result<Definition<'a>, Diagnostic> {
        Definition::find(file, "domain", DOMAIN_SECTIONS)
    }

    pub fn of_problem(file: &'a Sexp<'a>) -> Result<Definition<'a>, Diagnostic> {
        Definition::find(file, "problem", PROBLEM_SECTIONS)
    }

    /// Sections may come in any order, and more than once.
    pub fn sections(&self, keyword: &str) -> impl Iterator<Item = &'a Sexp<'a>> {
        self.sections.iter().filter(move |section| section.head() == Some(keyword))
    }

    /// A section that would be ambiguous if it came twice.
    pub fn only_section(&self, keyword: &str) -> Result<Option<&'a Sexp<'a>>, Diagnostic> {
        let mut found = self.sections(keyword);
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => {
                let message = format!("there is more than one `{keyword}`");
                Err(Diagnostic::error(Code::PDDL_CONFLICT, second.span, message)
                    .with_related(first.span, "the first"))
            }
            (first, _) => Ok(first),
        }
    }

    pub fn other_domain_than(&self, domain: &Definition) -> Option<Diagnostic> {
        let named = self.sections(":domain").next()?.tail().first()?;
        (named.text() != domain.name.text()).then(|| {
            let message = "the problem names another domain";
            Diagnostic::warning(Code::PDDL_OTHER_DOMAIN, named.span, message)
                .with_related(domain.name.span, "the domain that was given")
        })
    }

    /// One file may hold both a domain and a problem.
    fn find(file: &'a Sexp<'a>, kind: &str, known: &[&str]) -> Result<Definition<'a>, Diagnostic> {
        let form = format!("`(define ({kind} NAME) ...)`");
        let top = file.items().unwrap_or_default();
        let is_foreign = |item: &&Sexp| !matches!(item.head(), Some("define" | "in-package"));
        if let Some(foreign) = top.iter().find(is_foreign) {
            let is_section = foreign.head().is_some_and(|head| head.starts_with(':'));
            let hint = is_section.then(|| "a `)` too many above it ends `define` early".to_owned());
            return Err(foreign.expected(&form).with_hint(hint));
        }
        let definitions = top.iter().filter_map(|item| item.tail().split_first());
        let mut matching = definitions.filter(|(title, _)| title.head() == Some(kind));
        let Some((title, sections)) = matching.next() else {
            let hint = "give the domain's file first, and then the problem's";
            return Err(top.last().unwrap_or(file).expected(&form).with_help(hint));
        };
        if let Some((second, _)) = matching.next() {
            let message = format!("this file has more than one {kind}");
            return Err(Diagnostic::error(Code::PDDL_CONFLICT, second.span, message));
        }
        let [name] = title.operands(&format!("({kind} NAME)"))?;
        sections.iter().try_for_each(|section| check_section(section, kind, known))?;
        Ok(Definition { name, sections })
    }
}

fn check_section(section: &Sexp, kind: &str, known: &[&str]) -> Result<(), Diagnostic> {
    let keyword = section.head().unwrap_or_default();
    if known.contains(&keyword) {
        return Ok(());
    }
    if let Some((_, feature)) = UNSUPPORTED_SECTIONS.iter().find(|(name, _)| *name == keyword) {
        return Err(section.unsupported(&format!("{feature} (`{keyword}`)")));
    }
    Err(section
        .expected(&format!("a section of a {kind}"))
        .with_help(format!("the sections are `{}`", known.join("`, `")))
        .with_hint(did_you_mean(keyword, known.iter().copied())))
}
