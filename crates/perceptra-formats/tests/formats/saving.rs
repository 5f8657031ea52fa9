use perceptra_core::random::{self, Rng};
use perceptra_core::{Batch, Persist, Record, Tensor, Values};
use perceptra_formats::serde::Serde;
use perceptra_formats::{SaveLoad, onnx, safetensors};
use perceptra_mlp::Activation::{Linear, Relu, Tanh};
use perceptra_mlp::prelude::*;
use perceptra_tabular::Regressor;

use crate::support::{
    ACTIVATIONS, assert_refused, classifier, fixture, network, regressor, scaled,
};

/// A layer of any finite doubles, subnormal ones and minus zero included.
fn random_bits() -> Mlp<f64> {
    let mut generator = random::seeded(0);
    let random = std::iter::repeat_with(|| f64::from_bits(generator.next_u64()));
    let weights = [-0.0, 5e-324].into_iter().chain(random.filter(|weight| weight.is_finite()));
    let weights = Batch::from_vec(weights.take(10_000).collect(), 100).unwrap();
    Dense::from_rows(weights, &[0.1; 100], Linear).unwrap().into()
}

fn bits(net: &Mlp<f64>) -> Vec<u64> {
    net.parameters().into_iter().map(f64::to_bits).collect()
}

#[test]
fn ten_thousand_random_doubles_come_back_with_the_same_bits() {
    let net = random_bits();
    assert_eq!(bits(&Mlp::from_bytes(&net.to_bytes().unwrap()).unwrap()), bits(&net));
}

#[test]
fn every_activation_comes_back_with_its_scaling() {
    for activation in ACTIVATIONS {
        let net = scaled::<f32>(activation);
        assert_eq!(Mlp::from_bytes(&net.to_bytes().unwrap()).unwrap(), net);
    }
}

#[test]
fn a_model_always_gives_the_same_bytes() {
    let bytes = || classifier::<f32>(&[Relu, Tanh]).to_bytes().unwrap();
    assert_eq!(bytes(), bytes());
}

#[test]
fn bytes_need_no_alignment() {
    let net = scaled::<f64>(Tanh);
    let shifted = [&[0], &*net.to_bytes().unwrap()].concat();
    assert_eq!(Mlp::from_bytes(&shifted[1..]).unwrap(), net);
}

#[test]
fn every_tensor_is_aligned_in_the_file() {
    let mut record = Record::default();
    record.put_vector("a", &[1.0_f32]);
    record.put_vector("b", &[u64::MAX]);
    let bytes = safetensors::encode(&record).unwrap();
    assert_eq!(bytes.iter().position(|&byte| byte == 0xff).unwrap() % 8, 0);
    assert_eq!(safetensors::decode(&bytes).unwrap(), record);
}

#[test]
fn a_model_loads_in_the_other_float() {
    let net = network::<f32>(Tanh, Linear);
    let wide = Mlp::<f64>::from_bytes(&net.to_bytes().unwrap()).unwrap();
    assert_eq!(Mlp::<f32>::from_bytes(&wide.to_bytes().unwrap()).unwrap(), net);
    assert_refused(Mlp::<f32>::from_bytes(&random_bits().to_bytes().unwrap()), "must be finite");
}

#[test]
fn a_resumed_run_equals_an_unbroken_one() {
    let inputs = Batch::from_fn(50, 3, |i, j| ((i * 7 + j * 3) % 11) as f32).unwrap();
    let targets = Batch::from_fn(50, 2, |i, j| ((i + j) % 3) as f32).unwrap();
    let schedule = Schedule::Cosine { epochs: 6, floor: 0.1 };
    let start = |epochs| {
        let trainer = Trainer::new(AdamW::new(0.01)).schedule(schedule).batch_size(8).dropout(0.2);
        Checkpoint { network: network(Tanh, Linear), trainer: trainer.seed(3).epochs(epochs) }
    };
    let train = |mut run: Checkpoint<f32>| {
        run.trainer.fit(&mut run.network, &inputs, &targets).unwrap();
        run
    };
    let (unbroken, half) = (train(start(6)), train(start(3)));
    let resumed = train(Checkpoint::from_bytes(&half.to_bytes().unwrap()).unwrap());
    assert_eq!(resumed.network, unbroken.network);
    assert_ne!(resumed.network, half.network);
}

#[test]
fn a_users_own_activation_says_why_it_cannot_be_saved() {
    let net = network::<f32>(Activation::custom("sine", f64::sin, f64::cos), Linear);
    assert_refused(net.to_bytes(), "`sine` is your own code");
    assert_refused(onnx::to_bytes(&net), "`sine` is your own code");
    assert!(serde_json::to_string(&Serde(net)).unwrap_err().to_string().contains("`sine`"));
}

#[test]
fn other_files_are_told_apart() {
    let net = network::<f32>(Tanh, Linear);
    let load = |bytes: &[u8]| Mlp::<f32>::from_bytes(bytes);
    assert_refused(
        Regressor::<f32>::from_bytes(&net.to_bytes().unwrap()),
        "`mlp`, not `regressor`",
    );
    assert_refused(load(&onnx::to_bytes(&net).unwrap()), "not a safetensors file");
    assert_refused(load(b"PK\x03\x04 and a pickle"), "`torch.save`");
    assert_refused(
        Mlp::<f32>::load(fixture("two_heads.safetensors")),
        "not a model that Perceptra saved",
    );

    let mut record = net.to_record().unwrap();
    record.put("perceptra.version", 2);
    assert_refused(load(&safetensors::encode(&record).unwrap()), "format version 2");
}

#[test]
fn a_record_that_could_not_be_read_back_is_not_written() {
    for (name, shape) in [("weight", 2), ("__metadata__", 1)] {
        let mut record = Record::default();
        record
            .tensors
            .insert(name.into(), Tensor { shape: vec![shape], values: Values::U64(vec![1]) });
        assert_refused(safetensors::encode(&record), "cannot be saved");
    }
}

#[test]
fn json_keeps_every_bit_and_infinite_limits() {
    let nets = [Serde(random_bits()), Serde(scaled(Relu))];
    let back: [Serde<Mlp<f64>>; 2] =
        serde_json::from_str(&serde_json::to_string(&nets).unwrap()).unwrap();
    assert_eq!(bits(&back[0].0), bits(&nets[0].0));
    assert_eq!(back[1], nets[1]);
}

#[test]
fn a_binary_serde_format_works_even_within_a_tagged_enum() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    #[serde(tag = "type")]
    enum Job {
        Predict { model: Serde<Regressor<f32>> },
    }
    let jobs =
        (Serde(classifier::<f64>(&[Tanh])), Job::Predict { model: Serde(regressor(&[Relu])) });
    let mut bytes = Vec::new();
    ciborium::into_writer(&jobs, &mut bytes).unwrap();
    assert_eq!(ciborium::from_reader::<(_, _), _>(&*bytes).unwrap(), jobs);
}

#[test]
fn serde_makes_the_checks_that_load_makes() {
    let json = serde_json::to_string(&Serde(network::<f32>(Tanh, Linear))).unwrap();
    let error = serde_json::from_str::<Serde<Mlp<f32>>>(&json.replace("[6,3]", "[4294967295,3]"));
    assert!(error.unwrap_err().to_string().contains("holds 18 values"));
}
