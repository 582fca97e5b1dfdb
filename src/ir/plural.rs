//! A language's rule for which plural form goes with a count.

/// The `plural=` formula of a PO file. Truth is 0 or 1, and numbers are unsigned, as in gettext.
#[derive(Debug)]
pub(crate) enum PluralRule {
    Count,
    Number(u64),
    Operation(PluralOperation, Box<[PluralRule; 2]>),
    If(Box<[PluralRule; 3]>),
}

/// It gives `None` for a division by zero.
pub(crate) type PluralOperation = fn(u64, u64) -> Option<u64>;

impl Default for PluralRule {
    /// The rule of English, which is gettext's default too.
    fn default() -> PluralRule {
        let differs = |a, b| Some(u64::from(a != b));
        PluralRule::Operation(differs, Box::new([PluralRule::Count, PluralRule::Number(1)]))
    }
}

impl PluralRule {
    pub fn value(&self, count: u64) -> Option<u64> {
        match self {
            PluralRule::Count => Some(count),
            PluralRule::Number(number) => Some(*number),
            PluralRule::Operation(operation, sides) => {
                operation(sides[0].value(count)?, sides[1].value(count)?)
            }
            PluralRule::If(parts) => {
                parts[if parts[0].value(count)? != 0 { 1 } else { 2 }].value(count)
            }
        }
    }

    /// The position of the form for a count.
    pub fn form(&self, count: u64) -> usize {
        self.value(count).and_then(|form| usize::try_from(form).ok()).unwrap_or(0)
    }
}
