//! Whatever it is given, every call gives an error or a sound result, and an error changes nothing.

use std::fmt::Debug;

use perceptra_core::{Batch, Persist, Record, Result, Tensor, Values};
use perceptra_hamming::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{assert_round_trip, seeded};

fn value() -> impl Strategy<Value = f32> {
    let odd = select(&[0.0, 1e-40, 1e18, -2e18, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN]);
    prop_oneof![30 => select(&[-1.0, 1.0]), 3 => -9.0..9.0_f32, 2 => odd]
}

fn setting() -> impl Strategy<Value = f64> {
    let odd = select(&[0.0, -1.0, 1.0, 1e-320, 1e300, f64::INFINITY, f64::NAN]);
    prop_oneof![4 => 0.01..1.0, 1 => odd]
}

fn count() -> impl Strategy<Value = usize> {
    prop_oneof![8 => 1..4_usize, 1 => select(&[0, usize::MAX / 2, usize::MAX])]
}

fn batch() -> impl Strategy<Value = Batch<'static, f32>> {
    let width = prop_oneof![6 => Just(2), 1 => 1..4_usize];
    (0..6_usize, width).prop_flat_map(|(len, width)| {
        vec(value(), len * width).prop_map(move |values| Batch::from_vec(values, width).unwrap())
    })
}

fn assert_finite(result: Result<impl Debug>) {
    let text = result.map(|value| format!("{value:?}")).unwrap_or_default();
    assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
}

/// A changed model must still be one that its own constructors accept.
fn assert_safe<M, R>(model: &mut M, change: impl FnOnce(&mut M) -> Result<R>)
where
    M: Persist + Clone + Debug + PartialEq,
{
    let before = model.clone();
    if change(model).is_err() {
        assert_eq!(*model, before);
    }
    assert_round_trip(model);
}

macro_rules! query {
    ($model:expr, $probes:expr) => {
        assert_finite($model.forward_batch($probes));
        let all = $model.predict_batch($probes);
        for (i, probe) in $probes.iter().enumerate() {
            assert_finite($model.forward(probe));
            let one = $model.predict(probe);
            assert!(one.is_err() || probe.iter().all(|value| value.is_finite()));
            assert!(all.as_ref().map_or(true, |all| one == Ok(all[i])));
        }
    };
}

/// Loads the model's record with one setting and one tensor spoilt in turn.
fn load_damaged<M: Persist + Debug + PartialEq>(
    model: &M,
    pick: Index,
    text: &str,
    tensor: &Tensor,
) {
    let sound = model.to_record().unwrap();
    let mut damaged: [Record; 2] = [sound.clone(), sound.clone()];
    *damaged[0].settings.values_mut().nth(pick.index(sound.settings.len())).unwrap() = text.into();
    *damaged[1].tensors.values_mut().nth(pick.index(sound.tensors.len())).unwrap() = tensor.clone();
    damaged.into_iter().flat_map(M::from_record).for_each(|model| assert_round_trip(&model));
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn hamming_networks(
        (prototypes, probes) in (batch(), batch()),
        (neurons, max_steps, inhibition) in (count(), count(), setting()),
    ) {
        let maxnet = Maxnet::builder(neurons).inhibition(inhibition).max_steps(max_steps).build();
        if let Ok(maxnet) = &maxnet {
            probes.iter().for_each(|inputs| assert_finite(maxnet.trace(inputs)));
        }
        let custom = maxnet.and_then(|maxnet| HammingNetwork::with_maxnet(&prototypes, maxnet));
        for network in [custom, HammingNetwork::new(&prototypes)].into_iter().flatten() {
            query!(network, &probes);
            probes.iter().for_each(|probe| assert_finite(network.scores(probe)));
            probes.iter().for_each(|probe| assert_finite(network.trace(probe)));
        }
    }

    #[test]
    fn indices(
        (values, bytes) in (batch(), vec(0..6_u8, 0..3)),
        (bits, k) in (count(), count()),
    ) {
        let packed = |values| [BitCode::from_bipolar(values), BitCode::from_binary(values)];
        let codes = values.iter().flat_map(packed).chain([BitCode::from_bytes(&bytes, bits)]);
        let codes: Vec<BitCode> = codes.flatten().collect();
        for mut index in [HammingIndex::new(bits), HammingIndex::from_codes(&codes)].into_iter().flatten() {
            assert_safe(&mut index, |index| index.add_bytes(&bytes));
            assert_safe(&mut index, |index| index.add_batch(&codes));
            let fitting = codes.iter().all(|code| code.bits() == index.bits());
            prop_assert_eq!(index.k_nearest_batch(&codes, k).is_ok(), fitting);
            prop_assert_eq!(index.within_batch(&codes, k).is_ok(), fitting);
            prop_assert_eq!(index.nearest_batch(&codes).is_ok(), fitting && !index.is_empty());
            prop_assert_eq!(index.get(k).is_some(), k < index.len());
        }
    }

    #[test]
    fn competitive_layers(
        (samples, probes) in (batch(), batch()),
        (units, epochs, rate, conscience) in (count(), count(), setting(), setting()),
    ) {
        let builder = CompetitiveLayer::builder(units).epochs(epochs).rate(rate).conscience(conscience);
        assert_finite(builder.fit(&samples));
        if let Ok(mut layer) = CompetitiveLayer::from_rows(&samples) {
            assert_safe(&mut layer, |layer| layer.set_conscience(conscience));
            probes.iter().for_each(|probe| assert_safe(&mut layer, |layer| layer.step(probe, rate)));
            query!(layer, &probes);
            assert_finite(layer.quantization_error(&probes));
        }
    }

    #[test]
    fn classifiers(
        (samples, probes, mut labels) in (batch(), batch(), vec(count(), 4..6)),
        (units, epochs, label, rate) in (count(), count(), count(), setting()),
        rule in select(&[LvqRule::Lvq1, LvqRule::Generalized]),
    ) {
        labels.truncate(samples.len());
        assert_finite(Lvq::builder(units).rule(rule).epochs(epochs).rate(rate).fit(&samples, &labels));
        if let Ok(mut lvq) = Lvq::from_rows(&samples, &labels, rule) {
            probes.iter().for_each(|probe| assert_safe(&mut lvq, |lvq| lvq.step(probe, label, rate)));
            query!(lvq, &probes);
        }
    }

    #[test]
    fn maps(
        (samples, probes) in (batch(), batch()),
        (rows, columns, epochs) in (count(), count(), count()),
        (rate, first, last) in (setting(), setting(), setting()),
        rule in select(&[SomRule::Online, SomRule::Batch]),
    ) {
        let builder = SelfOrganizingMap::builder(rows, columns).rule(rule).epochs(epochs);
        assert_finite(builder.rate(rate).radius(first, last).fit(&samples));
        if let Ok(mut map) = SelfOrganizingMap::from_rows(rows, samples.len() / rows.max(1), &samples) {
            probes.iter().for_each(|probe| assert_safe(&mut map, |map| map.step(probe, rate, last)));
            query!(map, &probes);
            assert_finite(map.topographic_error(&probes));
            assert_finite(Ok(map.u_matrix()));
        }
    }

    #[test]
    fn damaged_records(
        pick: Index,
        text in prop_oneof![count().prop_map(|n| n.to_string()), setting().prop_map(|x| x.to_string())],
        shape in vec(count(), 1..3),
        values in prop_oneof![
            vec(value(), 0..5).prop_map(Values::F32),
            vec(0..9_u64, 0..5).prop_map(Values::U64),
        ],
    ) {
        let (points, tensor) = ([[1.0_f32, -1.0], [-1.0, -1.0]], Tensor { shape, values });
        load_damaged(&HammingNetwork::new(&points)?, pick, &text, &tensor);
        load_damaged(&HammingIndex::new(3)?, pick, &text, &tensor);
        load_damaged(&CompetitiveLayer::from_rows(&points)?, pick, &text, &tensor);
        load_damaged(&Lvq::from_rows(&points, &[0, 1], LvqRule::Lvq1)?, pick, &text, &tensor);
        load_damaged(&SelfOrganizingMap::from_rows(1, 2, &points)?, pick, &text, &tensor);
    }
}
