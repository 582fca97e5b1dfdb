//! Actions: their parameters, precondition, effects and cost.

use std::rc::Rc;

use super::formula::Reader;
use super::symbols::quoted;
use crate::pddl::lifted::{CostTerm, EffectSchema, Formula, Schema};
use crate::pddl::sexp::Sexp;
use crate::source::{Code, Diagnostic, did_you_mean};

const FIELDS: [&str; 3] = [":parameters", ":precondition", ":effect"];

const UNSUPPORTED_FIELDS: &[(&str, &str)] = &[
    (":vars", "local variables"),
    (":agents", "the consenting agents of an action"),
    (":agent", "multi-agent actions"),
    (":observe", "sensing actions"),
    (":expansion", "action expansions"),
    (":duration", "durative actions"),
];

impl<'a> Reader<'a> {
    pub fn action(&mut self, section: &'a Sexp<'a>) -> Result<Schema, Diagnostic> {
        let is_name = |item: &Sexp| item.text().is_some_and(|word| !word.starts_with(':'));
        let parts = section.tail().split_first().filter(|(name, _)| is_name(name));
        let (name, rest) = parts.ok_or_else(|| section.expected("a name after `:action`"))?;
        let [parameters, precondition, effect] = fields(rest)?;
        self.reset_scope();
        let mut schema = Schema {
            name: name.word("a name")?.to_owned(),
            span: name.span,
            parameters: parameters.map_or(Ok(Vec::new()), |list| self.bind(list))?,
            precondition: Formula::And(Vec::new()),
            effects: vec![EffectSchema::default()],
            costs: Vec::new(),
        };
        if let Some(precondition) = precondition {
            schema.precondition = self.formula(precondition, true)?;
        }
        if let Some(effect) = effect {
            self.effect(effect, 0, &mut schema)?;
        }
        schema.effects.retain(|effect| !effect.literals.is_empty());
        Ok(schema)
    }

    /// Adds to the schema's effect at `target`, and to new ones for each `forall` and `when`.
    fn effect(
        &mut self,
        written: &'a Sexp<'a>,
        target: usize,
        schema: &mut Schema,
    ) -> Result<(), Diagnostic> {
        if written.list("an effect in brackets")?.is_empty() {
            return Ok(());
        }
        match written.head() {
            Some("and") => {
                written.tail().iter().try_for_each(|part| self.effect(part, target, schema))?;
            }
            Some("forall") => {
                let [list, body] = written.operands("(forall (VARIABLES) EFFECT)")?;
                let variables = self.bind(list)?;
                let inner = nest(schema, target);
                schema.effects[inner].variables.extend_from_slice(&variables);
                self.effect(body, inner, schema)?;
                self.unbind(variables.len());
            }
            Some("when") => {
                let [condition, body] = written.operands("(when CONDITION EFFECT)")?;
                let inner = nest(schema, target);
                schema.effects[inner].conditions.push(Rc::new(self.formula(condition, true)?));
                self.effect(body, inner, schema)?;
            }
            Some("increase") if !self.symbols.predicates.contains_key("increase") => {
                let cost = self.cost(written)?;
                if !schema.effects[target].is_plain() {
                    return Err(written.unsupported("costs inside `when` or `forall`"));
                }
                schema.costs.push(cost);
            }
            Some("not") => {
                let [atom] = written.operands("(not (PREDICATE ...))")?;
                schema.effects[target].literals.push((self.atom(atom)?, false));
            }
            _ => schema.effects[target].literals.push((self.atom(written)?, true)),
        }
        Ok(())
    }

    fn cost(&self, increase: &Sexp) -> Result<CostTerm, Diagnostic> {
        let [target, amount] = increase.operands("(increase (total-cost) AMOUNT)")?;
        if !is_total_cost(target) {
            return Err(increase.unsupported("numeric effects (`increase` of another function)"));
        }
        if is_total_cost(amount) {
            return Err(amount.unsupported("costs that depend on the state"));
        }
        match amount.text() {
            Some(_) => number(amount).map(CostTerm::Number),
            None => Ok(CostTerm::Function(self.function(amount)?, amount.span)),
        }
    }
}

/// The value of each of `FIELDS`. A keyword with nothing after it counts as missing.
fn fields<'a>(mut rest: &'a [Sexp<'a>]) -> Result<[Option<&'a Sexp<'a>>; 3], Diagnostic> {
    let mut values = [None; 3];
    while let Some(key) = rest.split_off_first() {
        let keyword = key.text().unwrap_or_default();
        let Some(index) = FIELDS.iter().position(|field| *field == keyword) else {
            return Err(unknown_field(key, keyword));
        };
        if values[index].is_some() {
            let message = format!("this action has more than one {}", quoted(keyword));
            return Err(Diagnostic::error(Code::PDDL_CONFLICT, key.span, message));
        }
        if !rest.first().and_then(Sexp::text).is_some_and(|word| word.starts_with(':')) {
            values[index] = rest.split_off_first();
        }
    }
    Ok(values)
}

fn unknown_field(key: &Sexp, keyword: &str) -> Diagnostic {
    if let Some((_, feature)) = UNSUPPORTED_FIELDS.iter().find(|(name, _)| *name == keyword) {
        return key.unsupported(&format!("{feature} (`{keyword}`)"));
    }
    let hint = match key.items() {
        Some(_) => Some("join several conditions or effects with `(and ...)`".to_owned()),
        None => did_you_mean(keyword, FIELDS),
    };
    key.expected("`:parameters`, `:precondition` or `:effect`").with_hint(hint)
}

/// Adds an effect with the variables and conditions of the one at `outer`.
fn nest(schema: &mut Schema, outer: usize) -> usize {
    let EffectSchema { variables, conditions, .. } = &schema.effects[outer];
    let (variables, conditions) = (variables.clone(), conditions.clone());
    schema.effects.push(EffectSchema { variables, conditions, literals: Vec::new() });
    schema.effects.len() - 1
}

/// `total-cost` needs no declaration, and no brackets.
pub(super) fn is_total_cost(written: &Sexp) -> bool {
    written.head().or(written.text()) == Some("total-cost") && written.tail().is_empty()
}

pub(super) fn number(written: &Sexp) -> Result<f64, Diagnostic> {
    let parsed = written.text().and_then(|word| word.parse::<f64>().ok());
    parsed.filter(|value| value.is_finite()).ok_or_else(|| written.expected("a number"))
}
