//! PyTorch and scikit-learn, in a Python process that times its own steps.

use std::cell::RefCell;
use std::env;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::{Answer, Contender, Entry, Job, RATE, Turns};

pub const PYTORCH: &str = "PyTorch";
pub const SCIKIT_LEARN: &str = "scikit-learn";

/// The interpreter that `PYTHON` names, running `trainers.py`. It serves one job at a time.
pub struct Python {
    process: Child,
    pipes: RefCell<(ChildStdin, BufReader<ChildStdout>)>,
}

impl Python {
    pub fn start() -> Result<Self> {
        let interpreter = env::var("PYTHON").context("PYTHON must name an interpreter")?;
        let mut process = Command::new(&interpreter)
            .args(["-c", include_str!("trainers.py")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {interpreter}"))?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Self { process, pipes: RefCell::new((input, BufReader::new(output))) })
    }

    /// Sends a line of JSON and then `floats`, and waits for a line of JSON.
    fn ask<'a>(&self, request: Value, floats: impl IntoIterator<Item = &'a f32>) -> Result<Value> {
        let (input, output) = &mut *self.pipes.borrow_mut();
        let mut bytes = format!("{request}\n").into_bytes();
        bytes.extend(floats.into_iter().flat_map(|float| float.to_ne_bytes()));
        let mut reply = String::new();
        let answered = input.write_all(&bytes).is_ok() && output.read_line(&mut reply)? > 0;
        ensure!(answered, "Python stopped; its own message is above");
        Ok(serde_json::from_str(&reply)?)
    }

    pub(crate) fn training(&self, job: &Job) -> Result<Vec<Entry<'_>>> {
        let layers = job.layers.iter().map(|layer| {
            json!({
                "inputs": layer.inputs(),
                "neurons": layer.neurons(),
                "function": format!("{:?}", layer.function),
            })
        });
        let request =
            json!({"layers": Value::from_iter(layers), "classes": job.classes, "rate": RATE});
        let parameters = job.layers.iter().flat_map(|layer| [&layer.weights, &layer.bias]);
        let able = self.ask(request, parameters.chain(&job.batches).flatten())?;
        let names = [PYTORCH, SCIKIT_LEARN].into_iter().filter(|name| able[name] == true);
        Ok(names.map(|name| Entry { name, contender: Box::new(Trainer(self, name)) }).collect())
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

struct Trainer<'a>(&'a Python, &'static str);

impl Trainer<'_> {
    fn steps(&self, first: usize, calls: usize, wanted: &str) -> Result<f64> {
        let reply = self.0.ask(json!({"peer": self.1, "first": first, "calls": calls}), [])?;
        reply[wanted].as_f64().with_context(|| format!("{} gave no {wanted}", self.1))
    }
}

impl Contender for Trainer<'_> {
    fn call(&mut self, batch: usize, answer: Answer<'_>) -> Result<()> {
        let loss = self.steps(batch, 1, "loss")?;
        if let Some(answer) = answer {
            answer.push(loss as f32);
        }
        Ok(())
    }

    fn time(&mut self, turns: Turns) -> Result<f64> {
        self.steps(turns.first, turns.calls, "seconds")
    }
}
