//! A round of a map: its time for each edge stays level as the map grows, and it allocates nothing.

// The engine is private to the library. It stands alone, so it is compiled in here a second time.
#[allow(dead_code, unused_imports)]
#[path = "../src/fcm/mod.rs"]
mod fcm;

use divan::counter::ItemsCount;
use divan::{AllocProfiler, Bencher, black_box};
use fcm::{Activation, Edge, Network, Update};

/// It adds rows to the table for a benchmark that allocates.
#[global_allocator]
static ALLOCATOR: AllocProfiler = AllocProfiler::system();

const EDGES: [usize; 4] = [1_000, 10_000, 100_000, 1_000_000];
const EDGES_FOR_EACH_CONCEPT: usize = 10;

fn main() {
    divan::main();
}

#[divan::bench(args = EDGES)]
fn round(bencher: Bencher, edges: usize) {
    let network = scattered(edges);
    let values = vec![0.5; network.is_input.len()];
    let mut next = values.clone();
    bencher
        .counter(ItemsCount::new(edges))
        .bench_local(|| network.round(black_box(&values), black_box(&mut next)));
}

/// Settling allocates three buffers, however many rounds it takes.
#[divan::bench(args = EDGES, sample_count = 10)]
fn settle(bencher: Bencher, edges: usize) {
    let network = scattered(edges);
    let initial = vec![0.5; network.is_input.len()];
    bencher.bench_local(|| network.settle(black_box(&initial)));
}

/// A map whose edges run all over it, and are weak enough for it to come to rest.
fn scattered(edges: usize) -> Network {
    let concepts = edges / EDGES_FOR_EACH_CONCEPT;
    let edge = |at: usize| Edge {
        from: (at * 7_919 + at / concepts) % concepts,
        to: at % concepts,
        weight: (at % 19) as f64 / 100.0 - 0.09,
    };
    Network {
        is_input: (0..concepts).map(|concept| concept % 10 == 0).collect(),
        edges: (0..edges).map(edge).collect(),
        activation: Activation::Tanh,
        update: Update::Kosko,
    }
}
