//! Awkward data and settings give an error, or a model whose outputs are finite or an error.

use perceptra_core::Batch;
use perceptra_data::{Column, Table};
use perceptra_tabular::{Classifier, Method, Regressor, TabularBuilder};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

fn awkward() -> impl Strategy<Value = f32> {
    let edges = vec![0.0, f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e-44, 1e20];
    prop_oneof![20 => -1.0..2.0_f32, 1 => select(edges)]
}

fn spoil<M>(
    builder: TabularBuilder<'_, M>,
    setting: u8,
    value: f32,
    count: usize,
) -> TabularBuilder<'_, M> {
    let (builder, value) = (builder.epochs(2), f64::from(value));
    match setting {
        0 => builder.hidden([count]),
        1 => builder.networks(count),
        2 => builder.batch_size(count),
        3 => builder.epochs(count.min(3)),
        4 => builder.rate(value),
        5 => builder.weight_decay(value),
        6 => builder.selection(value),
        7 => builder.input_noise(value),
        8 => builder.dropout(value),
        9 => builder.sample_weights(&[value, 1.0, 0.0]),
        10 => builder.method(Method::Bayesian),
        11 => builder.hidden([]),
        _ => builder,
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn nothing_panics_or_gives_nan(
        rows in prop::collection::vec((awkward(), awkward(), 0..3_u8), 0..5),
        probe in prop::collection::vec(awkward(), 0..3),
        setting in 0..14_u8,
        value in awkward(),
        count in select(vec![0, 1, 2, usize::MAX, usize::MAX / 16]),
    ) {
        let (inputs, (targets, labels)): (Vec<f32>, (Vec<f32>, Vec<u8>)) =
            rows.into_iter().map(|(x, y, label)| (x, (y, label))).unzip();
        let table = Table::new([
            Column::from_numbers("x", inputs.clone()),
            Column::from_numbers("y", targets.clone()),
        ])
        .unwrap();
        let inputs = Batch::from_vec(inputs, 1).unwrap();
        let mut outputs = Vec::new();

        let builder = spoil(Regressor::<f32>::builder(), setting, value, count);
        let fits = [builder.fit(&inputs, &targets), builder.fit_table(&table, "y")];
        for (model, _) in fits.into_iter().flatten() {
            outputs.extend(model.predict(&probe).unwrap_or_default());
            outputs.extend(model.runner().predict(&probe).unwrap_or_default());
            outputs.extend(model.jacobian(&probe).iter().flatten());
            outputs.extend(model.predict_table(&table).into_iter().flat_map(Batch::into_vec));
        }
        let builder = spoil(Classifier::<f32>::builder(), setting, value, count);
        if let Ok((model, _)) = builder.fit(&inputs, &labels) {
            outputs.extend(model.forward(&probe).unwrap_or_default());
            prop_assert_eq!(model.predict(&probe).is_ok(), model.runner().predict(&probe).is_ok());
        }
        if let Ok((model, _)) = builder.class_weight(0, value.into()).fit_table(&table, "y") {
            outputs.extend(model.forward_table(&table).into_iter().flat_map(Batch::into_vec));
        }
        prop_assert!(outputs.iter().all(|output| output.is_finite()));
    }
}
