//! A save of format 2, as a tree of values.

use std::io::{Read, Write};

use fastrand::Rng;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rmpv::Value;

use crate::stored::{FirstSave, Sources, Stored, change, pick};

const MOST_UNPACKED_BYTES: u64 = 10_000_000;

pub struct Save(Value);

impl Save {
    pub fn sources(&self) -> Option<Sources> {
        let (sources, bytes) =
            (&self.0["scenario"]["sources"], |text: &Value| Some(text.as_slice()?.to_vec()));
        let file = |file: &Value| bytes(&file[0]).zip(bytes(&file[1]));
        let path =
            |(path, file): &(Value, Value)| bytes(path).zip(file.as_u64().map(|it| it as usize));
        Some(Sources {
            files: sources["files"].as_array()?.iter().map(file).collect::<Option<_>>()?,
            paths: sources["paths"].as_map()?.iter().map(path).collect::<Option<_>>()?,
        })
    }
}

impl Stored for Save {
    const MARK: &[u8; 8] = FirstSave::MARK;
    const VERSION: u32 = 2;

    fn from_body(body: &[u8]) -> Option<Save> {
        let mut unpacked = Vec::new();
        DeflateDecoder::new(body.get(4..)?)
            .take(MOST_UNPACKED_BYTES)
            .read_to_end(&mut unpacked)
            .ok()?;
        rmpv::decode::read_value(&mut unpacked.as_slice()).ok().map(Save)
    }

    fn body(&self) -> Vec<u8> {
        let mut unpacked = Vec::new();
        rmpv::encode::write_value(&mut unpacked, &self.0).expect("a vector takes any bytes");
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        let packed = encoder.write_all(&unpacked).and_then(|()| encoder.finish());
        let packed = packed.expect("a vector takes any bytes");
        [&(packed.len() as u32).to_le_bytes(), &packed[..]].concat()
    }

    fn change_a_part(&mut self, rng: &mut Rng) {
        change_within(&mut self.0, rng);
    }
}

/// Goes down the tree at random. It keeps each value's kind, since another kind is refused at once.
fn change_within(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Map(fields) => {
            pick(fields, rng).into_iter().for_each(|(_, it)| change_within(it, rng))
        }
        Value::Array(items) => {
            let at = rng.usize(..items.len().max(1));
            match rng.u8(..12) {
                _ if items.is_empty() => {}
                0 => drop(items.remove(at)),
                1 => items.push(items[at].clone()),
                2 => items.swap(0, at),
                _ => change_within(&mut items[at], rng),
            }
        }
        Value::Integer(_) | Value::Nil => {
            let old = value.as_i64().unwrap_or(0);
            let near = [
                0,
                old.wrapping_add(1),
                old.wrapping_sub(1),
                rng.i64(0..40),
                u32::MAX.into(),
                i64::MAX,
                i64::MIN,
            ];
            *value = near[rng.usize(..near.len())].into();
        }
        Value::F64(old) => *old = [0.0, -*old, *old * 1e9, 1e300, f64::NAN][rng.usize(..5)],
        Value::Boolean(truth) => *truth = !*truth,
        Value::String(text) => {
            let mut bytes = text.as_bytes().to_vec();
            change(&mut bytes);
            *text = String::from_utf8_lossy(&bytes).into_owned().into();
        }
        Value::Binary(bytes) | Value::Ext(_, bytes) => change(bytes),
        Value::F32(old) => *old = -*old,
    }
}
