// Usage: node run.mjs MODULE.wasm
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const wasm = instance.exports;

function load(file) {
  // `reserve` may grow the memory, which replaces its buffer.
  const address = wasm.reserve(file.length);
  new Uint8Array(wasm.memory.buffer).set(file, address);
  return wasm.load();
}

function assertXor() {
  for (const [a, b] of [[0, 0], [0, 1], [1, 0], [1, 1]]) {
    const output = wasm.forward(a, b);
    assert(Math.abs(output - (a ^ b)) < 0.1, `${a} xor ${b} gave ${output}`);
  }
}

assert(wasm.train_xor());
assertXor();

const saved = readFileSync(new URL("../xor.safetensors", import.meta.url));
assert(!load(saved.subarray(0, -1)), "a truncated file was loaded");
assert(load(saved));
assertXor();

assert(wasm.train_each_family());
assert(wasm.large_batch_matches_one_sample());
