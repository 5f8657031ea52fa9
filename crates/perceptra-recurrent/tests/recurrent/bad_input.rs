//! Whatever comes in, the result is an error or finite, and a call that fails changes nothing.

use std::fmt::Debug;

use perceptra_core::{Batch, Persist, Result};
use perceptra_mlp::prelude::*;
use perceptra_perceptron::LmsRule;
use perceptra_recurrent::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

fn value() -> impl Strategy<Value = f32> + Clone {
    let odd = vec![f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e19, -1e30, 1e-22, 1e-45];
    prop_oneof![14 => -2.0_f32..2.0, 2 => Just(0.0), 1 => select(odd)]
}

fn size() -> impl Strategy<Value = usize> {
    select(vec![0, 1, 1, 1, 2, 2, 2, usize::MAX / 2, usize::MAX])
}

fn signal() -> impl Strategy<Value = Batch<'static, f32>> {
    (select(vec![0, 1, 1, 4, 4, 4, 4, 4]), select(vec![1, 1, 1, 2])).prop_flat_map(
        |(count, width)| {
            vec(value(), count * width)
                .prop_map(move |values| Batch::from_vec(values, width).unwrap())
        },
    )
}

fn assert_finite(values: Result<Batch<f32>>) {
    assert!(values.iter().flat_map(Batch::as_flat).all(|value| value.is_finite()));
}

fn attempt<M: Persist + Clone + PartialEq + Debug>(
    model: &mut M,
    change: impl FnOnce(&mut M) -> Result<Vec<f32>>,
) {
    let before = model.clone();
    match change(model) {
        Ok(values) => assert!(values.iter().all(|value| value.is_finite())),
        Err(_) => assert_eq!(*model, before),
    }
    // Loading validates, so a model that loads is sound.
    M::from_record(model.to_record().unwrap()).unwrap();
}

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_panics_or_leaves_a_broken_model(
        (p, t, other) in (signal(), signal(), signal()),
        (sample, x, y) in (vec(value(), 0..3), value(), value()),
        (a, b, c) in (size(), size(), size()),
        (output_delays, input_delays) in (vec(size(), 0..3), vec(size(), 0..2)),
        rate in select(vec![0.1, 0.1, 0.1, 0.0, -1.0, 1e30, 1e300, f64::NAN]),
        activation in select(vec![Activation::Tanh, Activation::Relu, Activation::Linear, Activation::Hardlim, Activation::Softmax]),
    ) {
        if let Ok(mut line) = TappedDelayLine::new(a, b) {
            attempt(&mut line, |line| line.push(&sample).map(Vec::from));
            prop_assert_eq!(line.tap(c).is_some(), c < a);
        }
        if let Ok(mut delay) = Delay::new(&sample) {
            attempt(&mut delay, |delay| delay.step(other.as_flat()).map(Vec::from));
        }
        if let Ok(mut layer) = RecurrentLayer::from_rows(&p, &t, &sample, activation) {
            attempt(&mut layer, |layer| layer.set_state(&[x]).map(|()| vec![]));
            attempt(&mut layer, |layer| layer.step(&[y]).map(Vec::from));
            attempt(&mut layer, |layer| layer.run(&other).map(Batch::into_vec));
        }
        let rule = if b == 1 { LmsRule::Plain } else { LmsRule::Normalized };
        if let Ok(mut filter) = AdaptiveFilter::builder(a).rule(rule).rate(rate).bias(c == 1).build() {
            attempt(&mut filter, |filter| Ok(filter.run(p.as_flat(), t.as_flat())?.iter().map(|step| step.output).collect()));
            attempt(&mut filter, |filter| filter.step(x, y).map(|step| vec![step.output, step.error]));
            attempt(&mut filter, |filter| filter.apply(y).map(|output| vec![output]));
        }

        let builder = Elman::builder(a).activation(activation).rate(rate).window(b).epochs(c.min(2));
        for mut net in [builder.fit(&p, &t).map(|fit| fit.0), builder.build(b, c)].into_iter().flatten() {
            attempt(&mut net, |net| net.set_parameters(&[x, y, 1.0, x, y]).map(|()| vec![]));
            attempt(&mut net, |net| net.step(&sample).map(Vec::from));
            attempt(&mut net, |net| net.run(&other).map(Batch::into_vec));
            attempt(&mut net, |net| Ok(net.gradients(&other, &t)?.1));
        }

        let builder = Narx::builder(output_delays.clone()).input_delays(input_delays.clone()).hidden([a]).activation(activation);
        for series in [TimeSeries::new(&t), TimeSeries::with_input(&p, &t)].into_iter().flatten() {
            let own = Mlp::builder(b).dense(1, activation).build().and_then(|net| Narx::new(net, output_delays.clone(), input_delays.clone()));
            let fits = [builder.fit(&series).map(|fit| fit.0), builder.fit_linear(&series).map(|fit| fit.0)];
            for mut model in [own, builder.build(&series)].into_iter().chain(fits).flatten() {
                assert_finite(model.one_step_ahead(&series));
                assert_finite(model.forecast(&series, c));
                assert_finite(model.simulate(&series, &other));
                assert_finite(model.input_gradient(&series, &other, &t));
                attempt(&mut model, |model| model.refine(&series, c).map(|_| vec![]));
                if let Ok(mut stream) = series.slice(0..b).and_then(|past| model.stream(&past)) {
                    let before = stream.predict(&sample).map(Vec::from).ok();
                    if stream.observe(&sample, &[x]).is_err() {
                        prop_assert_eq!(stream.step(&sample).map(Vec::from).ok(), before);
                    }
                }
            }
        }
    }
}

#[test]
fn messages_name_the_cause() {
    let series = TimeSeries::<f64>::new(&[1.0, 2.0, 3.0]).unwrap();
    for (builder, message) in [
        (
            Narx::builder(1..=3),
            "the series is too short: a delay of 3 needs 4 time steps, and it has 3",
        ),
        (Narx::builder(0..2), "an output delay must be at least 1, but is 0"),
        (Narx::builder(1..), "a NARX network needs from 1 to 65536 delays"),
        (Narx::builder([1]).input_delays([1]), "input delays are set, but the series has no input"),
    ] {
        assert_eq!(builder.fit(&series).unwrap_err().to_string(), message);
    }
}
