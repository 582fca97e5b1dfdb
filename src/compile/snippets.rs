//! Compiles what is typed at a prompt or on the command line, against a scenario's names.

use super::scope::Viewer;
use super::types::written_part;
use super::{Compiled, Compiler, Scope, Subject};
use crate::base::stack::with_room;
use crate::ir::{Binder, Command, ConditionId, Expr, Local, Locals, Op, ParamId, Type};
use crate::source::{Code, Diagnostic, FileId, Span};
use crate::syntax::ast::{Name, StepKind};
use crate::syntax::{composed, parse_binder, parse_expr, parse_step};

type Outcome<T> = Result<T, Vec<Diagnostic>>;

/// Text that is in no file, and the name that messages give it.
#[derive(Clone, Copy)]
pub(crate) struct Snippet<'a> {
    pub origin: &'a str,
    pub text: &'a str,
}

impl Compiled {
    pub fn expr(&mut self, snippet: Snippet, scope: &Scope) -> Outcome<Expr> {
        self.snippet(snippet, &mut scope.clone(), parse_expr, |compiler, expr| {
            Some(compiler.expr(&expr))
        })
    }

    pub fn typed(&mut self, snippet: Snippet, scope: &Scope, ty: Type) -> Outcome<Expr> {
        self.snippet(snippet, &mut scope.clone(), parse_expr, |compiler, expr| {
            Some(compiler.typed(&expr, ty))
        })
    }

    /// What a translation has in braces. Its first slots are the variables of the text that it translates.
    pub fn in_translation(&mut self, snippet: Snippet, locals: &Locals) -> Outcome<Expr> {
        let mut scope = Scope::default();
        for local in Local::all(locals) {
            scope.bind_word(&local.name, local.value.ty, local.value.span);
        }
        // A player reads it in its own beliefs.
        scope.viewer = Some(Viewer::Anyone);
        self.snippet(snippet, &mut scope, parse_expr, |compiler, expr| {
            let value = compiler.expr(&expr);
            if let Some(random) = value.find(&Expr::is_random) {
                let span = written_part(&value, random);
                let help = "it would make the translated run differ from the original";
                compiler.refuse(Code::MISPLACED, span, "a translation cannot draw", help);
            }
            Some(value)
        })
    }

    pub fn condition(&mut self, snippet: Snippet, scope: &Scope) -> Outcome<ConditionId> {
        self.snippet(snippet, &mut scope.clone(), parse_expr, |compiler, expr| {
            Some(compiler.condition(&expr))
        })
    }

    pub fn subject(&mut self, snippet: Snippet, scope: &Scope) -> Outcome<Subject> {
        self.snippet(snippet, &mut scope.clone(), parse_expr, |compiler, expr| {
            compiler.scope.allows_moments = true;
            compiler.subject_of(&expr)
        })
    }

    pub fn binder(&mut self, snippet: Snippet, scope: &Scope) -> Outcome<(Binder, Span)> {
        self.snippet(snippet, &mut scope.clone(), parse_binder, |compiler, written| {
            Some((compiler.binder(&written), written.first()?.name.span))
        })
    }

    /// A step that takes no time. What it names stays in the scope.
    pub fn command(&mut self, snippet: Snippet, scope: &mut Scope) -> Outcome<(Command, Span)> {
        self.snippet(snippet, scope, parse_step, |compiler, step| {
            let op = match &step.node {
                StepKind::Command(command) => Op::Command(compiler.command(command)?),
                StepKind::Act { agent, call, extent } => {
                    compiler.act(agent, call, extent, step.span)?
                }
                StepKind::Narrate(text) => Op::Command(compiler.narrate(text)),
                _ => Op::End,
            };
            let Op::Command(command) = op else {
                let help = "`set`, `start`, `cancel`, `spawn`, `remove`, `narrate`, `let` and `var` work here";
                compiler.refuse(Code::MISPLACED, step.span, "this step belongs in an event", help);
                return None;
            };
            Some((command, step.span))
        })
    }

    /// Reads `name=value`. A text needs no quotes, since a shell would eat them.
    pub fn setting(&mut self, snippet: Snippet) -> Outcome<(ParamId, Expr)> {
        let (name, value) = snippet.text.split_once('=').unwrap_or((snippet.text, ""));
        let parse = |file, _: &str| Ok(file);
        self.snippet(snippet, &mut Scope::default(), parse, |compiler, file| {
            let id = compiler.param_named(&Name {
                text: composed(name.trim()),
                span: Span::new(file, 0, name.len()),
            })?;
            let start = snippet.text.len() - value.len();
            if compiler.program.params[id].ty == Type::Text && !value.starts_with('"') {
                let span = Span::new(file, start, snippet.text.len());
                let kind = compiler.literal(&composed(value), span);
                return Some((id, Expr { kind, ty: Type::Text, span }));
            }
            let value = parse_expr(file, &(" ".repeat(start) + value))
                .map_err(|errors| compiler.errors.extend(errors));
            Some((id, compiler.param_override(id, &value.ok()?)))
        })
    }

    fn snippet<Tree, T>(
        &mut self,
        snippet: Snippet,
        scope: &mut Scope,
        parse: impl FnOnce(FileId, &str) -> Outcome<Tree>,
        lower: impl FnOnce(&mut Compiler, Tree) -> Option<T>,
    ) -> Outcome<T> {
        let file = self.program.sources.add(snippet.origin, snippet.text.to_owned());
        self.program.line_ids.forget_from(file);
        let depth = self.depth_with([snippet.text]);
        let mut compiler = Compiler::new(self, scope.clone());
        let lowered =
            with_room(depth, || parse(file, snippet.text).map(|tree| lower(&mut compiler, tree)))?;
        let after = std::mem::take(&mut compiler.scope);
        let errors = compiler.finish();
        let lowered = lowered.filter(|_| errors.is_empty()).ok_or(errors)?;
        *scope = after;
        Ok(lowered)
    }
}
