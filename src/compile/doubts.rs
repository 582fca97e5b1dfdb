//! Lowers `doubt` declarations.

use super::Compiler;
use super::binders::join;
use super::ranges::range_tests;
use super::rules::whens;
use super::scope::Viewer;
use crate::ir::{Binder, Doubt, Expr, Slot, Variable};
use crate::source::Code;
use crate::syntax::ast::{Clause, Headed, Spanned};

impl Code {
    const NO_SPEAKER: Code = Code(232);
}

impl Compiler<'_> {
    pub(super) fn lower_doubt(
        &mut self,
        Headed { name, params, clauses }: &Headed<Spanned<Clause>>,
    ) {
        if params.len() < 2 {
            let message = format!("`{}` needs a hearer and a speaker", name.text);
            let help =
                "they are its first two variables, as in `(hearer: Person, speaker: Person)`";
            self.refuse(Code::NO_SPEAKER, name.span, message, help);
        }
        for (param, what) in params.iter().zip(["the hearer", "the speaker"]) {
            self.agent_type(&param.ty.name, what);
        }
        self.scope.viewer = Some(Viewer::Slot(Slot(0)));
        let variables = self.bind_variables(params, Self::steady_end);
        let mut tests = range_tests(&variables);
        tests.extend(self.filters_of(params));
        tests.extend(whens(clauses).into_iter().map(|it| self.filter(it)));

        let (mut subject, mut seen) = (None, Vec::new());
        for clause in clauses {
            if let Clause::Of(written) = &clause.node {
                self.once(&mut seen, "`of`", clause.span);
                subject = self.doubted(written);
            }
        }
        let terms = || subject.iter().flat_map(|it| it.expressions());
        terms().for_each(|term| self.forbid_random(term, "a doubt"));
        let is_open =
            |it: &&Variable| !terms().filter_map(Expr::variable).any(|own| own == it.slot);
        let condition = join(variables.iter().skip(2).filter(is_open).cloned().collect(), tests);
        // A doubt of a kind is one of each member.
        let subjects = match subject.as_ref().and_then(|it| Some((it, it.deed()?))) {
            Some((claim, pattern)) => {
                let members = self.program.alternatives(&pattern).into_iter();
                members.map(|it| Some(claim.with_deed(it))).collect()
            }
            None => vec![subject],
        };
        for subject in subjects {
            self.program.doubts.push(Doubt {
                name: name.text.clone(),
                span: name.span,
                variables: Binder { variables: variables.clone(), filters: Vec::new() },
                subject,
                condition: condition.clone(),
            });
        }
    }
}
