//! Reads the `Plural-Forms` of a PO file's header, whose formula is a small part of C.

use super::po::Quoted;
use crate::ir::{PluralOperation, PluralRule};
use crate::source::{Code, Diagnostic, Span};

/// These bound the recursion. The longest formula of a real language has under 400 characters.
const LONGEST_FORMULA: usize = 1_000;
const DEEPEST_FORMULA: usize = 32;
/// `msgfmt --check` tries the same counts.
const COUNTS_TRIED: u64 = 1_000;

pub(super) const ADD_A_RULE: &str = "the header needs the language's own rule, which Poedit fills in; \
                                     that of French is `Plural-Forms: nplurals=2; plural=(n > 1);`";

/// The operators below `&&`, loosest first. A sign comes before any that it starts with.
const LEVELS: [&[(&str, PluralOperation)]; 4] = [
    &[("==", |a, b| Some((a == b).into())), ("!=", |a, b| Some((a != b).into()))],
    &[
        ("<=", |a, b| Some((a <= b).into())),
        (">=", |a, b| Some((a >= b).into())),
        ("<", |a, b| Some((a < b).into())),
        (">", |a, b| Some((a > b).into())),
    ],
    &[("+", |a, b| Some(a.wrapping_add(b))), ("-", |a, b| Some(a.wrapping_sub(b)))],
    &[("*", |a, b| Some(a.wrapping_mul(b))), ("/", u64::checked_div), ("%", u64::checked_rem)],
];

pub(super) struct PluralForms {
    pub count: usize,
    pub rule: PluralRule,
    /// Where the header has it. With none, it is that of English.
    pub span: Option<Span>,
}

pub(super) fn read(header: Option<&Quoted>) -> Result<PluralForms, Diagnostic> {
    let Some((field, span)) = header.and_then(|header| header.field("plural-forms")) else {
        if let Some((language, span)) = header.and_then(Quoted::language)
            && language != "en"
        {
            let message = "the header names a language, and has no rule for its plural forms";
            return Err(Diagnostic::error(Code::BAD_PO, span, message).with_help(ADD_A_RULE));
        }
        return Ok(PluralForms { count: 2, rule: PluralRule::default(), span: None });
    };
    let fault =
        |message: String| Diagnostic::error(Code::BAD_PO, span, message).with_help(ADD_A_RULE);
    let setting = |name: &str| {
        let mut settings = field.split(';').filter_map(|setting| setting.split_once('='));
        settings.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    let count = setting("nplurals").and_then(|it| it.parse().ok()).filter(|count| *count > 0);
    let count = count.ok_or_else(|| fault("`nplurals` is not a number of forms".into()))?;
    let rule = setting("plural").and_then(parse);
    let rule = rule.ok_or_else(|| fault("`plural` is not a formula in `n`".into()))?;
    for n in 0..=COUNTS_TRIED {
        match rule.value(n) {
            None => return Err(fault(format!("`plural` divides by zero when `n` is {n}"))),
            Some(form) if form >= count as u64 => {
                return Err(fault(format!(
                    "`plural` gives form {form} when `n` is {n}, and the last form is {}",
                    count - 1
                )));
            }
            Some(_) => {}
        }
    }
    Ok(PluralForms { count, rule, span: Some(span) })
}

fn parse(formula: &str) -> Option<PluralRule> {
    let rest = Some(formula).filter(|it| it.len() <= LONGEST_FORMULA)?;
    let mut parser = Parser { rest, depth: 0 };
    parser.conditional().filter(|_| parser.rest.trim().is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

fn choice(test: PluralRule, yes: PluralRule, no: PluralRule) -> PluralRule {
    PluralRule::If(Box::new([test, yes, no]))
}

fn truth(value: PluralRule) -> PluralRule {
    choice(value, PluralRule::Number(1), PluralRule::Number(0))
}

impl Parser<'_> {
    fn accept(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn nested(&mut self, read: fn(&mut Self) -> Option<PluralRule>) -> Option<PluralRule> {
        self.depth += 1;
        let value = if self.depth > DEEPEST_FORMULA { None } else { read(self) };
        self.depth -= 1;
        value
    }

    fn conditional(&mut self) -> Option<PluralRule> {
        let test = self.disjunction()?;
        if !self.accept("?") {
            return Some(test);
        }
        let yes = self.nested(Self::conditional).filter(|_| self.accept(":"))?;
        Some(choice(test, yes, self.nested(Self::conditional)?))
    }

    fn disjunction(&mut self) -> Option<PluralRule> {
        let mut value = self.conjunction()?;
        while self.accept("||") {
            value = choice(value, PluralRule::Number(1), truth(self.conjunction()?));
        }
        Some(value)
    }

    fn conjunction(&mut self) -> Option<PluralRule> {
        let mut value = self.operations(&LEVELS)?;
        while self.accept("&&") {
            value = choice(value, truth(self.operations(&LEVELS)?), PluralRule::Number(0));
        }
        Some(value)
    }

    fn operations(&mut self, levels: &[&[(&str, PluralOperation)]]) -> Option<PluralRule> {
        let [level, tighter @ ..] = levels else { return self.operand() };
        let mut value = self.operations(tighter)?;
        while let Some((_, operation)) = level.iter().find(|(sign, _)| self.accept(sign)) {
            value = PluralRule::Operation(*operation, Box::new([value, self.operations(tighter)?]));
        }
        Some(value)
    }

    fn operand(&mut self) -> Option<PluralRule> {
        if self.accept("n") {
            return Some(PluralRule::Count);
        }
        if self.accept("!") {
            let value = self.nested(Self::operand)?;
            return Some(choice(value, PluralRule::Number(0), PluralRule::Number(1)));
        }
        if self.accept("(") {
            return self.nested(Self::conditional).filter(|_| self.accept(")"));
        }
        let rest = self.rest.trim_start();
        let after = rest.trim_start_matches(|it: char| it.is_ascii_digit());
        self.rest = after;
        rest[..rest.len() - after.len()].parse().ok().map(PluralRule::Number)
    }
}
