use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::simd::at_every_level;
use perceptra_core::{Batch, Persist, Real, Result};
use perceptra_mlp::Activation::*;
use perceptra_mlp::prelude::*;
use proptest::prelude::*;

use crate::{assert_close, layer, network, samples, scaled};

/// The network in `f64`, one multiplication at a time.
fn naive<T: Real>(net: &Mlp<T>, input: &[T]) -> Vec<f64> {
    let parts = |scaling: &Scaling<T>, i: usize| {
        let (min, max) =
            scaling.limits().map_or((-T::INFINITY, T::INFINITY), |(min, max)| (min[i], max[i]));
        [scaling.offset()[i], scaling.scale()[i], min, max].map(T::as_f64)
    };
    let mut values: Vec<f64> = input.iter().map(|x| x.as_f64()).collect();
    for (i, x) in values.iter_mut().enumerate() {
        if let Some([offset, scale, min, max]) =
            net.input_scaling().map(|scaling| parts(scaling, i))
        {
            *x = (x.clamp(min, max) - offset) / scale;
        }
    }
    for layer in net.layers() {
        let sums = (0..layer.neurons()).map(|neuron| {
            let terms =
                values.iter().enumerate().map(|(i, x)| layer.weights()[(neuron, i)].as_f64() * x);
            terms.sum::<f64>() + layer.bias()[neuron].as_f64()
        });
        values = layer.activation().forward(&sums.collect::<Vec<_>>()).unwrap();
    }
    for (i, x) in values.iter_mut().enumerate() {
        if let Some([offset, scale, min, max]) =
            net.output_scaling().map(|scaling| parts(scaling, i))
        {
            *x = (offset + scale * *x).clamp(min, max);
        }
    }
    values
}

fn assert_every_path_is_naive<T: Real>(net: &Mlp<T>, count: usize) {
    let inputs = samples::<T>(9, count, net.inputs());
    let expected: Vec<f64> = inputs.iter().flat_map(|input| naive(net, input)).collect();
    let (first, tolerance) = (&expected[..net.outputs()], 200.0 * T::EPSILON.as_f64());
    at_every_level(|| {
        let (mut runner, mut outputs) = (net.runner(), vec![T::NAN; expected.len()]);
        runner.forward_batch(&inputs, &mut outputs).unwrap();
        assert_close(&outputs, &expected, tolerance);
        assert_eq!(net.forward_batch(&inputs).unwrap().as_flat(), outputs);
        assert_close(
            Backprop::new().forward(net, &inputs).unwrap().as_flat(),
            &expected,
            tolerance,
        );
        assert_close(runner.forward(&inputs[0]).unwrap(), first, tolerance);
        assert_close(&net.forward(&inputs[0]).unwrap(), first, tolerance);
    });
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: prop::test_runner::RngSeed::Fixed(2),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn every_path_matches_the_naive_loop(
        widths in prop_oneof![prop::collection::vec(1..9_usize, 2..6), prop::collection::vec(1..150_usize, 2..5)],
        hidden in prop::sample::select(vec![Relu, Tanh, Gelu, Sigmoid, Softmax]),
        last in prop::sample::select(vec![Linear, Softmax, Sigmoid, LogSoftmax]),
        count in prop_oneof![1..20_usize, 40..300_usize],
    ) {
        assert_every_path_is_naive(&network::<f32>(&widths, hidden, last), count);
        assert_every_path_is_naive(&network::<f64>(&widths, hidden, last), count);
    }
}

#[test]
fn one_input_one_output_and_every_width_match_the_naive_loop() {
    for width in 1..=70 {
        assert_every_path_is_naive(&network::<f32>(&[1, width, 1], Tanh, Linear), 40);
    }
}

#[test]
fn large_layers_match_the_naive_loop() {
    assert_every_path_is_naive(&network::<f32>(&[300, 530, 260, 3], Relu, Linear), 70);
}

#[test]
fn scaling_clamps_and_maxout_apply_on_every_path() {
    for count in [1, 70] {
        assert_every_path_is_naive(&scaled(network::<f32>(&[3, 4, 2], Tanh, Linear)), count);
        assert_every_path_is_naive(&scaled(network::<f64>(&[3, 40, 2], Relu, Linear)), count);
        let maxout = network::<f32>(&[3, 36, 6], Maxout { group: 2 }, Maxout { group: 3 });
        assert_every_path_is_naive(&scaled(maxout), count);
    }
}

#[test]
fn the_exact_xor_network_has_the_textbook_features() -> Result<()> {
    let net = Mlp::from_layers([
        Dense::new(DMatrix::from_element(2, 2, 1.0), DVector::from_vec(vec![0.0, -1.0]), Relu)?,
        Dense::from_rows(&[[1.0, -2.0]], &[0.0], Linear)?,
    ])?;
    for (input, net_input, hidden, output) in [
        ([0.0, 0.0], [0.0, -1.0], [0.0, 0.0], 0.0),
        ([0.0, 1.0], [1.0, 0.0], [1.0, 0.0], 1.0),
        ([1.0, 0.0], [1.0, 0.0], [1.0, 0.0], 1.0),
        ([1.0, 1.0], [2.0, 1.0], [2.0, 1.0], 0.0),
    ] {
        let trace = net.trace(&input)?;
        assert_eq!((&trace[0].net_input[..], &trace[0].output[..]), (&net_input[..], &hidden[..]));
        assert_eq!((trace[1].output[0], net.forward(&input)?[0]), (output, output));
        assert_eq!(net.layers()[0].forward(&input)?, hidden);
    }
    Ok(())
}

#[test]
fn zero_weights_give_the_bias_on_both_paths() -> Result<()> {
    let net = layer(&[[0.0_f32; 2]], &[3.0], Linear);
    assert_eq!(net.runner().forward(&[1.0, 2.0])?, [3.0]);
    assert_eq!(net.forward_batch(&[[1.0, 2.0], [3.0, 4.0]])?.as_flat(), [3.0, 3.0]);
    Ok(())
}

#[test]
fn an_overflow_stays_nan_on_every_path_and_does_not_carry_over() -> Result<()> {
    for width in [2, 128] {
        // Infinity times zero makes NaN in the second layer, just before a ReLU.
        let mut net = network::<f32>(&[1, width, width, width, 2], Relu, Linear);
        net.set_weights(0, &DMatrix::from_element(width, 1, 10.0))?;
        net.set_weights(1, &DMatrix::zeros(width, width))?;
        let (mut runner, mut outputs) = (net.runner(), [0.0; 80]);
        assert!(runner.forward(&[f32::MAX])?.iter().all(|output| output.is_nan()));
        runner.forward_batch(&[[f32::MAX]; 40], &mut outputs)?;
        assert!(outputs.iter().all(|output| output.is_nan()));
        assert!(net.classify(&[f32::MAX]).is_err() && net.classify_batch(&[[f32::MAX]]).is_err());

        assert_eq!(runner.forward(&[0.5])?, net.runner().forward(&[0.5])?);
        runner.forward_batch(&[[0.5]; 40], &mut outputs)?;
        assert_eq!(outputs, net.forward_batch(&[[0.5]; 40])?.as_flat());
    }
    Ok(())
}

#[test]
fn a_bad_input_is_refused_on_every_path_even_if_its_weights_are_zero() -> Result<()> {
    let shapes = [[3, 4, 2], [3, 40, 2], [3, 200, 2], [300, 1, 2], [300, 200, 2]];
    let mut nets: Vec<Mlp<f32>> =
        shapes.iter().map(|widths| network(widths, Tanh, Linear)).collect();
    nets.push(scaled(network(&[3, 200, 2], Tanh, Linear)));
    for (mut net, bad) in
        nets.iter().flat_map(|net| [(net.clone(), f32::NAN), (net.clone(), f32::INFINITY)])
    {
        net.set_parameters(&vec![0.0; net.parameter_count()])?;
        let inputs =
            Batch::from_fn(
                400,
                net.inputs(),
                |sample, i| if (sample, i) == (390, 1) { bad } else { 0.0 },
            )?;
        let errors = [
            net.runner().forward(&inputs[390]).map(drop),
            net.forward(&inputs[390]).map(drop),
            net.runner().forward_batch(&inputs, &mut [0.0; 800]),
            net.forward_batch(&inputs).map(drop),
        ];
        assert!(
            errors.into_iter().all(|error| error.unwrap_err().to_string().contains("value 1 "))
        );
    }
    Ok(())
}

#[test]
fn a_runner_is_a_snapshot_until_it_is_updated() -> Result<()> {
    let mut net = layer(&[[1.0]], &[0.0], Linear);
    let mut runner = net.runner();
    net.set_parameters(&[3.0, 1.0])?;
    net.set_input_scaling(Scaling::new(&[1.0], &[2.0])?)?;
    assert_eq!(runner.forward(&[5.0])?, [5.0]);
    runner.update_from(&net)?;
    assert_eq!(runner.forward(&[5.0])?, [7.0]);
    runner.set_parameters(&[10.0, 0.0])?;
    assert_eq!(runner.forward(&[5.0])?, [20.0]);
    assert!(runner.update_from(&network(&[1, 2], Linear, Linear)).is_err());
    Ok(())
}

#[test]
fn an_updated_runner_equals_a_new_one() -> Result<()> {
    // The first is run as dot products; the second across samples, which maxout then rules out.
    for (widths, hidden) in [([3, 200, 2], Relu), ([3, 4, 2], Maxout { group: 1 })] {
        let (mut runner, inputs) =
            (network::<f32>(&widths, Tanh, Linear).runner(), samples(1, 70, 3));
        let mut net = scaled(network(&widths, hidden, Softmax));
        let mut outputs = [0.0; 140];
        for seed in [1, 2] {
            net.set_parameters(&crate::draws(seed, net.parameter_count()))?;
            if seed == 1 {
                runner.update_from(&net)?;
            } else {
                runner.set_parameters(&net.parameters())?;
            }
            runner.forward_batch(&inputs, &mut outputs)?;
            assert_eq!(outputs, net.forward_batch(&inputs)?.as_flat());
            assert_eq!(runner.forward(&inputs[0])?, net.runner().forward(&inputs[0])?);
        }
    }
    Ok(())
}

#[test]
fn blending_moves_part_of_the_way() -> Result<()> {
    let (mut target, online) = (layer(&[[0.0]], &[8.0], Linear), layer(&[[4.0]], &[0.0], Linear));
    target.blend_towards(&online, 0.25)?;
    assert_eq!(target.parameters(), [1.0, 6.0]);
    target.blend_towards(&online, 1.0)?;
    assert_eq!(target, online);
    Ok(())
}

#[test]
fn first_weights_have_the_variance_that_suits_the_activation() -> Result<()> {
    for (activation, expected) in
        [(Relu, 2.0 / 100.0), (Tanh, 2.0 / 400.0), (LeakyRelu { slope: 1.0 }, 0.01)]
    {
        let build = |seed| Mlp::<f64>::builder(100).dense(300, activation).seed(seed).build();
        let variance = build(1)?.layers()[0].weights().variance();
        assert!((variance / expected - 1.0).abs() < 0.03, "{activation}: {variance}");
        assert!(build(1)? == build(1)? && build(1)? != build(2)?);
    }
    Ok(())
}

#[test]
fn classes_are_the_largest_output_or_a_sigmoid_over_a_half() -> Result<()> {
    let points = [[-1.0], [2.0]];
    assert_eq!(layer(&[[1.0], [-1.0]], &[0.0; 2], Linear).classify_batch(&points)?, [1, 0]);
    assert_eq!(layer(&[[1.0]], &[0.0], Sigmoid).classify_batch(&points)?, [0, 1]);
    assert!(layer(&[[1.0]], &[0.0], Linear).classify(&[1.0]).is_err());
    Ok(())
}

#[test]
fn standardising_handles_constants_and_tiny_values() -> Result<()> {
    let constant = Scaling::standard(Batch::from_flat(&[14.62_f32; 1000], 1)?)?;
    assert_eq!((constant.offset(), constant.scale()), (&[14.62][..], &[1.0][..]));
    let mut net = layer(&[[1.0_f32]], &[0.0], Linear);
    let tiny = [[1e-12], [2e-12], [3e-12]];
    net.set_input_scaling(Scaling::standard(&tiny)?)?;
    assert_close(net.forward_batch(&tiny)?.as_flat(), &[-1.225, 0.0, 1.225], 1e-3);
    Ok(())
}

#[test]
fn records_and_casts_keep_the_whole_network() -> Result<()> {
    let mut net = scaled(network::<f32>(&[3, 20, 2], Elu { alpha: 0.3 }, Linear));
    net.freeze(..1)?;
    assert_eq!(Mlp::from_record(net.to_record()?)?, net);
    assert_eq!(net.cast::<f64>()?.cast::<f32>()?, net);
    assert!(layer(&[[1e300]], &[0.0], Linear).cast::<f32>().is_err());
    let own = layer(&[[1.0]], &[0.0], Activation::custom("sine", f64::sin, f64::cos));
    assert!(own.to_record().unwrap_err().to_string().contains("`sine`"));
    Ok(())
}

#[test]
fn the_summary_lists_each_layer() {
    let expected = "\
layer  inputs  outputs  parameters  activation
    0       3        4          16  tanh
    1       4        2          10  linear
26 parameters in f32; inputs scaled and clamped; outputs scaled and clamped";
    assert_eq!(scaled(network::<f32>(&[3, 4, 2], Tanh, Linear)).to_string(), expected);
}
