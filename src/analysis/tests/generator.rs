//! Writes random expressions. It takes its functions from the table of built-ins, so a new one is tried too.

use crate::ir::{BuiltIn, Form, Refusal, Signature, Type};
use crate::world::Stream;

/// What the expressions are built on, by type.
#[derive(Default)]
pub struct Leaves {
    pub truths: &'static [&'static str],
    pub ints: &'static [&'static str],
    pub numbers: &'static [&'static str],
    pub durations: &'static [&'static str],
    /// Whether an expression may be a fault, as a division is.
    pub may_fault: bool,
}

pub struct Generator {
    stream: Stream,
    leaves: Leaves,
}

impl Generator {
    pub fn new(seed: u64, leaves: Leaves) -> Generator {
        Generator { stream: Stream::seeded(seed), leaves }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.stream = self.stream.with(0);
        self.stream.below(count)
    }

    pub fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }

    pub fn condition(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 3 } else { 8 }) {
            0 if !self.leaves.truths.is_empty() => format!("({})", self.pick(self.leaves.truths)),
            0..=3 => {
                let ty = self.numeric_type();
                let sign = self.pick(&["==", "!=", "<", "<=", ">", ">="]);
                format!("({} {sign} {})", self.value(ty, depth + 1), self.value(ty, depth / 2))
            }
            4 => format!("(not {})", self.condition(depth - 1)),
            5 | 6 => {
                let word = self.pick(&["and", "and", "or", "=="]);
                format!("({} {word} {})", self.condition(depth - 1), self.condition(depth - 1))
            }
            _ => {
                let [test, yes, no] = [(); 3].map(|()| self.condition(depth - 1));
                format!("(if {test} then {yes} else {no})")
            }
        }
    }

    pub fn numeric_type(&mut self) -> Type {
        self.pick(&[Type::Int, Type::Int, Type::NUMBER, Type::Duration])
    }

    pub fn value(&mut self, ty: Type, depth: usize) -> String {
        if ty == Type::ANGLE {
            return format!("({} * 40deg)", self.value(Type::NUMBER, depth));
        }
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let scale = if ty == Type::Int { Type::Int } else { Type::NUMBER };
        match self.below(9) {
            0 | 1 => {
                let sign = self.pick(&["+", "-"]);
                format!("({} {sign} {})", self.value(ty, depth), self.value(ty, depth))
            }
            2 => format!("({} * {})", self.value(ty, depth), self.value(scale, 0)),
            3 => format!("({} % {})", self.value(ty, depth), self.divisor(ty)),
            4 if ty != Type::Int => {
                format!("({} / {})", self.value(ty, depth), self.divisor(scale))
            }
            4 => format!("(-{})", self.value(ty, depth)),
            5 if !self.leaves.truths.is_empty() => {
                let test = self.pick(self.leaves.truths);
                format!("(if {test} then {} else {})", self.value(ty, depth), self.value(ty, depth))
            }
            _ => self.call(ty, depth),
        }
    }

    fn call(&mut self, ty: Type, depth: usize) -> String {
        let row = self.pick(&BuiltIn::all().collect::<Vec<_>>());
        let Form::Math(math) = &row.form else { return self.call(ty, depth) };
        let params = match math.signature {
            _ if math.refusal != Refusal::Never && !self.leaves.may_fault => {
                return self.call(ty, depth);
            }
            Signature::Fixed(params, result) if result == ty => params.to_vec(),
            Signature::SameUnit(least, most) => vec![ty; (least + self.below(2)).min(most)],
            Signature::Root if ty == Type::NUMBER => vec![ty],
            Signature::Rounding if ty == Type::Int => {
                vec![self.pick(&[Type::NUMBER, Type::NUMBER, ty])]
            }
            Signature::Ratio(_) if ty == Type::NUMBER => vec![self.numeric_type(); 2],
            _ => return self.call(ty, depth),
        };
        let mut args: Vec<String> = params.iter().map(|&param| self.value(param, depth)).collect();
        if math.refusal == Refusal::Early {
            // The compiler would refuse a constant that is not above 0.
            args[0] = format!("abs({}) + 0.5", args[0]);
        }
        let call = format!("{}({})", row.name, args.join(", "));
        if matches!(math.signature, Signature::Ratio(_)) {
            format!("({call} / 90deg)")
        } else {
            call
        }
    }

    fn divisor(&mut self, ty: Type) -> String {
        if self.leaves.may_fault && self.below(6) == 0 { self.leaf(ty) } else { self.literal(ty) }
    }

    fn leaf(&mut self, ty: Type) -> String {
        let reads = match ty {
            Type::Int => self.leaves.ints,
            Type::Duration => self.leaves.durations,
            _ => self.leaves.numbers,
        };
        if reads.is_empty() || self.below(3) == 0 {
            self.literal(ty)
        } else {
            format!("({})", self.pick(reads))
        }
    }

    /// It is never zero.
    fn literal(&mut self, ty: Type) -> String {
        let size = match ty {
            Type::Int => self.pick(&["1", "2", "3"]),
            Type::Duration => self.pick(&["1ms", "700ms", "1s", "1500ms"]),
            _ => self.pick(&["0.3", "0.5", "1.0", "2.5"]),
        };
        if self.below(3) == 0 { format!("(-{size})") } else { size.to_owned() }
    }
}
