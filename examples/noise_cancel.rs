//! Takes engine noise out of a voice-like signal with an adaptive filter.
//!
//! A second microphone hears only the engine. The filter learns how the room changes that sound
//! on its way to the first microphone, and its output is subtracted.

use std::f64::consts::TAU;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use perceptra::prelude::*;
use perceptra::random;
use perceptra_examples::plot::{Chart, save_panels};

const SAMPLE_RATE: usize = 8000;
const SECONDS: usize = 8;

/// Takes engine noise out of a simulated recording with an adaptive filter.
#[derive(Parser)]
struct Arguments {
    /// How many samples of the noise the filter sees; the room's echo lasts 24
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..=8000))]
    taps: u16,
    /// The learning rate of normalised LMS, between 0 and 2
    #[arg(long, default_value_t = 0.01)]
    rate: f64,
    /// Draw the signals and the learning curve
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

fn main() -> ExitCode {
    perceptra_examples::run(|| cancel_noise(&Arguments::parse()))
}

fn cancel_noise(arguments: &Arguments) -> anyhow::Result<()> {
    let times: Vec<f64> =
        (0..SECONDS * SAMPLE_RATE).map(|i| i as f64 / SAMPLE_RATE as f64).collect();
    let tone = |hertz: f64, time: f64| (TAU * hertz * time).sin();
    let voice: Vec<f64> =
        times.iter().map(|&t| 0.5 * tone(220.0, t) * (1.0 + 0.4 * tone(31.0, t))).collect();
    let mut generator = random::seeded(1);
    let engine: Vec<f64> =
        times.iter().map(|&t| tone(50.0, t) + random::normal::<f64>(&mut generator)).collect();
    let microphone = add_echo(&voice, &engine)?;

    let mut filter = AdaptiveFilter::builder(arguments.taps.into()).rate(arguments.rate).build()?;
    let cleaned: Vec<f64> =
        filter.run(&engine, &microphone)?.iter().map(|step| step.error).collect();

    let removed = |span: std::ops::Range<usize>| {
        let noise_in =
            |signal: &[f64]| span.clone().map(|i| (signal[i] - voice[i]).powi(2)).sum::<f64>();
        10.0 * (noise_in(&microphone) / noise_in(&cleaned)).log10()
    };
    let in_second = |second: usize| removed(second * SAMPLE_RATE..(second + 1) * SAMPLE_RATE);
    for second in 0..SECONDS {
        println!("second {}: {:5.1} dB less noise", second + 1, in_second(second));
    }

    if let Some(path) = &arguments.plot {
        let shown = times.len() - 160;
        let end_of = |signal: &[f64]| {
            (0..160).map(|i| (1e3 * times[i], signal[shown + i])).collect::<Vec<_>>()
        };
        let signals = Chart::new("The last 20 ms", "milliseconds", "amplitude")
            .line("microphone", end_of(&microphone))
            .line("cleaned", end_of(&cleaned))
            .dots("voice alone", end_of(&voice).into_iter().step_by(5));
        let curve = (0..times.len()).step_by(800).map(|i| (times[i], removed(i..i + 800)));
        let learning = Chart::new("Learning", "seconds", "noise removed (dB)").line("", curve);
        save_panels(path, 2, &[signals, learning])?;
    }
    println!("noise reduced by {:.1} dB", in_second(SECONDS - 1));
    Ok(())
}

/// The voice, plus the engine as it sounds after ringing through the room.
fn add_echo(voice: &[f64], engine: &[f64]) -> perceptra::Result<Vec<f64>> {
    let room: Vec<f64> = (0..24).map(|k| 0.85_f64.powi(k) * (0.9 * f64::from(k)).cos()).collect();
    let mut line = TappedDelayLine::new(room.len(), 1)?;
    let hear = |(voice, &engine): (&f64, &f64)| {
        Ok(voice + line.push(&[engine])?.iter().zip(&room).map(|(p, w)| p * w).sum::<f64>())
    };
    voice.iter().zip(engine).map(hear).collect()
}
