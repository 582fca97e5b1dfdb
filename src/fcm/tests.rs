use super::{Activation, Edge, Network, Update};

/// The first `inputs` of `concepts` are held fixed.
fn linear(inputs: usize, concepts: usize, edges: &[(usize, usize, f64)]) -> Network {
    Network {
        is_input: (0..concepts).map(|concept| concept < inputs).collect(),
        edges: edges.iter().map(|&(from, to, weight)| Edge { from, to, weight }).collect(),
        activation: Activation::Identity,
        update: Update::Kosko,
    }
}

fn after_a_round(network: &Network, values: &[f64]) -> Vec<f64> {
    let mut next = vec![0.0; values.len()];
    network.round(values, &mut next);
    next
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-7, "{actual} is not {expected}");
}

#[test]
fn each_activation_shapes_the_sum() {
    let cases = [
        (Activation::Identity, [-0.5, 0.0, 0.5]),
        (Activation::Sigmoid(2.0), [0.268_941_42, 0.5, 0.731_058_58]),
        (Activation::Tanh, [-0.462_117_16, 0.0, 0.462_117_16]),
        (Activation::Bivalent, [0.0, 0.0, 1.0]),
        (Activation::Trivalent, [-1.0, 0.0, 1.0]),
    ];
    for (activation, results) in cases {
        let network = Network { activation, ..linear(1, 2, &[(0, 1, 0.5)]) };
        for (input, result) in [-1.0, 0.0, 1.0].into_iter().zip(results) {
            assert_near(after_a_round(&network, &[input, 0.0])[1], result);
        }
    }
}

#[test]
fn each_update_rule_reads_the_old_values_and_holds_inputs() {
    for (update, result) in
        [(Update::Kosko, 0.4), (Update::Modified, 0.7), (Update::Rescaled, -0.1)]
    {
        let network = Network { update, ..linear(1, 2, &[(0, 1, 0.5), (1, 0, 1.0)]) };
        let next = after_a_round(&network, &[0.8, 0.3]);
        assert_eq!(next[0], 0.8);
        assert_near(next[1], result);
    }
}

#[test]
fn causes_that_cancel_do_not_tip_a_threshold() {
    let edges = [(0, 3, 0.1), (1, 3, 0.2), (2, 3, -0.3)];
    let network = Network { activation: Activation::Bivalent, ..linear(3, 4, &edges) };
    assert_eq!(after_a_round(&network, &[1.0, 1.0, 1.0, 0.0])[3], 0.0);
}

#[test]
fn a_swing_that_dies_away_is_no_cycle() {
    let rest = linear(1, 2, &[(0, 1, 1.0), (1, 1, -0.99)]).settle(&[1.0, 0.0]).unwrap();
    assert_eq!(rest.period, None);
    assert_near(rest.values[1], 1.0 / 1.99);
}

#[test]
fn a_long_cycle_gives_its_mean() {
    let ring: Vec<_> = (0..300).map(|at| (at, (at + 1) % 300, 1.0)).collect();
    let mut initial = vec![0.0; 300];
    initial[0] = 1.0;
    let rest = linear(0, 300, &ring).settle(&initial).unwrap();
    assert_eq!(rest.period, Some(300));
    rest.values.iter().for_each(|&value| assert_near(value, 1.0 / 300.0));
}

#[test]
fn a_cycle_that_is_only_approached_is_found() {
    let edges = [(0, 0, -1.0), (0, 1, -1.0), (1, 0, -1.0), (1, 1, -1.0)];
    let network = Network { activation: Activation::Tanh, ..linear(0, 2, &edges) };
    let rest = network.settle(&[0.1, 0.0]).unwrap();
    assert_eq!(rest.period, Some(2));
    assert_near(rest.values[0], 0.0);
}

#[test]
fn steady_growth_uses_up_the_rounds() {
    let unrest = linear(1, 2, &[(0, 1, 1.0), (1, 1, 1.0)]).settle(&[1.0, 0.0]).unwrap_err();
    assert_eq!((unrest.concept, unrest.rounds, unrest.value), (1, 10_000, 10_000.0));
}

#[test]
fn overflow_stops_early() {
    let network = Network { update: Update::Modified, ..linear(0, 1, &[(0, 0, 1.0)]) };
    let unrest = network.settle(&[1.0]).unwrap_err();
    assert_eq!((unrest.rounds, unrest.value), (1024, f64::INFINITY));
}

#[test]
fn an_empty_map_is_at_rest() {
    assert_eq!(linear(0, 0, &[]).settle(&[]).unwrap().rounds, 1);
}

#[test]
fn pushes_follow_inputs_through_inner_concepts() {
    let edges = [(0, 4, -0.5), (1, 3, 0.5), (3, 4, 0.8), (2, 5, 1.0)];
    let (network, initial) = (linear(3, 6, &edges), [1.0, 0.5, 1.0, 0.0, 0.0, 0.0]);
    let result = network.settle(&initial).unwrap().values[4];
    let pushes = network.pushes(&initial, 4, result);
    assert_eq!(pushes.iter().map(|push| push.input).collect::<Vec<_>>(), [1, 0]);
    assert_near(pushes[0].amount, 0.2);
    assert_near(pushes[1].amount, -0.5);
}
