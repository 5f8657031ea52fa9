//! The ONNX runtimes. Each picks its own kernels for the CPU at run time.

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow};

use crate::{Answer, Contender, Entry, Job, Turns, onnx};

pub const ONNX_RUNTIME: &str = "ONNX Runtime";
pub const TRACT: &str = "tract";
pub const RTEN: &str = "rten";

pub fn forward(job: &Job) -> Result<Vec<Entry<'_>>> {
    let file = onnx::encode(job);
    Ok(vec![
        onnx_runtime(job, &file, true).context(ONNX_RUNTIME)?,
        onnx_runtime(job, &file, false).context(ONNX_RUNTIME)?,
        tract(job, &file).context(TRACT)?,
        rten(job, &file, true).context(RTEN)?,
        rten(job, &file, false).context(RTEN)?,
    ])
}

/// `ort` loads the library that `ORT_DYLIB_PATH` names. If `bound`, each input is bound ahead of
/// time, along with an output to reuse.
fn onnx_runtime<'a>(job: &'a Job, file: &[u8], bound: bool) -> Result<Entry<'a>> {
    use ort::environment::Environment;
    use ort::session::Session;
    use ort::session::builder::GraphOptimizationLevel;
    use ort::value::Tensor;

    // A process may make only one.
    static ENVIRONMENT: LazyLock<ort::Result<Environment>> =
        LazyLock::new(|| ort::init().with_telemetry(false).build());

    let environment = ENVIRONMENT.as_ref().map_err(|error| anyhow!("{error}"))?;
    let mut session = Session::builder(environment)?
        .with_optimization_level(GraphOptimizationLevel::All)
        .map_err(|error| anyhow!("{error}"))?
        .with_intra_threads(1)
        .map_err(|error| anyhow!("{error}"))?
        .commit_from_memory(file)?;
    let mut output = Tensor::<f32>::new(session.allocator(), [job.samples, job.outputs()])?;
    let (mut inputs, mut bindings) = (Vec::new(), Vec::new());
    for batch in &job.batches {
        let input = Tensor::from_array((job.input_shape(), batch.clone()))?;
        if bound {
            let mut binding = session.create_binding()?;
            binding.bind_input(onnx::INPUT, &input)?;
            binding.bind_output(onnx::OUTPUT, &mut output)?;
            bindings.push(binding);
        }
        inputs.push(input);
    }
    Ok(Entry::new(ONNX_RUNTIME, move |batch, answer| {
        let outputs = match bindings.get(batch) {
            Some(binding) => session.run_binding(binding)?,
            None => session.run(ort::inputs![&inputs[batch]])?,
        };
        if let Some(answer) = answer {
            answer.extend(outputs[0].try_extract_tensor::<f32>()?.1);
        }
        Ok(())
    }))
}

fn tract<'a>(job: &'a Job, mut file: &[u8]) -> Result<Entry<'a>> {
    use tract_onnx::prelude::*;

    let model = tract_onnx::onnx().model_for_read(&mut file)?;
    let mut state = model.into_optimized()?.into_runnable()?.spawn()?;
    let tensor = |batch: &Vec<f32>| Ok(Tensor::from_shape(&job.input_shape(), batch)?.into());
    let inputs: Vec<TValue> = job.batches.iter().map(tensor).collect::<Result<_>>()?;
    let mut arguments = TVec::new();
    Ok(Entry::new(TRACT, move |batch, answer| {
        arguments.push(inputs[batch].clone());
        state.run_reuse(&mut arguments)?;
        if let Some(answer) = answer {
            answer.extend(state.output(0)?.to_plain_array_view::<f32>()?);
        }
        Ok(())
    }))
}

fn rten<'a>(job: &'a Job, file: &[u8], prepack: bool) -> Result<Entry<'a>> {
    use rten_tensor::NdTensorView;
    use rten_tensor::prelude::*;

    let model = rten::ModelOptions::with_all_ops().prepack_weights(prepack).load(file.to_vec())?;
    let pool = Arc::new(rten::ThreadPool::with_num_threads(1));
    let options = rten::RunOptions::default().with_thread_pool(Some(pool.clone()));
    let call = move |batch: usize, answer: Answer<'_>| {
        let input = NdTensorView::from_data(job.input_shape(), job.batches[batch].as_slice());
        let output = model.run_one(input.into(), Some(options.clone()))?;
        if let Some(answer) = answer {
            answer.extend(rten_tensor::Tensor::<f32>::try_from(output)?.iter());
        }
        Ok(())
    };
    Ok(Entry { name: RTEN, contender: Box::new(InPool(pool, call)) })
}

/// Times calls from within rten's pool. From outside, each would wait for a switch of threads.
struct InPool<C>(Arc<rten::ThreadPool>, C);

impl<C: Contender + Send> Contender for InPool<C> {
    fn call(&mut self, batch: usize, answer: Answer<'_>) -> Result<()> {
        self.1.call(batch, answer)
    }

    fn time(&mut self, turns: Turns) -> Result<f64> {
        let Self(pool, contender) = self;
        pool.run(|| contender.time(turns))
    }
}
