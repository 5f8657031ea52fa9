//! Models as records.

use std::fmt::Debug;

use perceptra_core::{Persist, Tensor, Values};
use perceptra_recurrent::prelude::*;

use crate::noise;

/// The model comes back whole, and not at all if any tensor has another size.
fn round_trip<M: Persist + PartialEq + Debug>(model: &M) -> M {
    let record = model.to_record().unwrap();
    for (name, tensor) in &record.tensors {
        for length in [0, 11].into_iter().filter(|length| tensor.shape.last() != Some(length)) {
            let shape = [&tensor.shape[..tensor.shape.len() - 1], &[length]].concat();
            let count = shape.iter().product();
            let values = match tensor.values {
                Values::U64(_) => Values::U64(vec![1; count]),
                _ => Values::F64(vec![1.0; count]),
            };
            let mut spoilt = record.clone();
            spoilt.tensors.insert(name.clone(), Tensor { shape, values });
            let is_a_wider_model = length > 0
                && [("tapped-delay-line", "window"), ("recurrent-layer", "input_weight")]
                    .contains(&(M::KIND, name));
            assert_eq!(M::from_record(spoilt).is_ok(), is_a_wider_model, "{name} of {}", M::KIND);
        }
    }
    let loaded = M::from_record(record).unwrap();
    assert_eq!(&loaded, model);
    loaded
}

#[test]
fn every_model_goes_on_after_loading_where_it_stopped() {
    let (p, t) = (noise::<f32>(1, 30, 2), noise::<f32>(2, 30, 1));

    let (mut line, mut delay) = (TappedDelayLine::new(3, 2).unwrap(), Delay::new(&p[0]).unwrap());
    line.push(&p[1]).unwrap();
    delay.step(&p[1]).unwrap();
    assert_eq!(round_trip(&line).push(&p[2]), line.push(&p[2]));
    assert_eq!(round_trip(&delay).step(&p[2]), delay.step(&p[2]));

    let mut filter = AdaptiveFilter::builder(4).build().unwrap();
    for (input, target) in p.iter().zip(&t) {
        assert_eq!(round_trip(&filter).step(input[0], target[0]), filter.step(input[0], target[0]));
    }

    let (mut elman, _) = Elman::builder(3).epochs(1).fit(&p, &t).unwrap();
    elman.step(&p[0]).unwrap();
    round_trip(elman.layer());
    assert_eq!(round_trip(&elman).run(&p), elman.run(&p));

    let (driven, alone) = (TimeSeries::with_input(&p, &t).unwrap(), TimeSeries::new(&t).unwrap());
    round_trip(&Narx::builder([1, 3]).input_delays([0, 1, 2]).build(&driven).unwrap());
    round_trip(&Narx::builder([2]).build(&alone).unwrap());
}
