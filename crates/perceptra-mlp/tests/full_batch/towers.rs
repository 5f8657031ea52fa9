use perceptra_mlp::Mlp;

#[test]
fn one_tower_is_one_between_its_walls_and_zero_outside() {
    let net = Mlp::<f64>::towers(|x| f64::from((1.0..2.0).contains(&x)), 0.0..=3.0, 3).unwrap();
    for (x, expected) in [(0.0, 0.0), (0.8, 0.0), (1.2, 1.0), (1.8, 1.0), (2.2, 0.0), (3.0, 0.0)] {
        assert!((net.forward(&[x]).unwrap()[0] - expected).abs() < 1e-5, "at {x}");
    }
}

#[test]
fn the_error_falls_with_the_towers_width_up_to_both_ends() {
    for count in [1, 4, 16, 64, 256] {
        let net = Mlp::<f32>::towers(|x| 5.0 + x.sin(), -2.0..=4.0, count).unwrap();
        for x in (0..=1000).map(|step| step as f32 * 0.006 - 2.0) {
            let error = net.forward(&[x]).unwrap()[0] - 5.0 - x.sin();
            assert!(error.abs() <= 3.01 / count as f32, "{count} towers, at {x}: {error}");
        }
    }
}
