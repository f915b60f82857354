// A worker thread that does what `wasm-opt -O3` does to each file that it is sent. One serves all
// the modules, since V8 takes seconds to compile binaryen for each process. Given patterns as
// `roots`, it answers which functions the exports that match each can reach.

import { readFileSync, writeFileSync } from 'node:fs';
import { parentPort } from 'node:worker_threads';

import binaryen from 'binaryen';

import { reachable } from './reachable.mjs';

// What rustc emits for wasm32 by default, and SIMD. Naming them keeps binaryen from adding more.
const FEATURES = [
  'SIMD128',
  'BulkMemory',
  'BulkMemoryOpt',
  'Multivalue',
  'MutableGlobals',
  'NontrappingFPToInt',
  'ReferenceTypes',
  'SignExt',
].reduce((all, name) => all | binaryen.Features[name], 0);

binaryen.setOptimizeLevel(3);
binaryen.setShrinkLevel(0);
binaryen.setGenerateStackIR(true);
binaryen.setOptimizeStackIR(true);

parentPort.on('message', ({ path, roots }) => {
  const module = binaryen.readBinary(readFileSync(path));
  module.setFeatures(module.getFeatures() | FEATURES);
  if (!module.validate()) throw new Error(`${path} is invalid.`);
  module.optimize();
  if (!module.validate()) throw new Error(`Optimising made ${path} invalid.`);
  module.runPasses(['strip-producers', 'strip-target-features']);
  writeFileSync(path, module.emitBinary());
  module.dispose();
  parentPort.postMessage(roots && reachable(readFileSync(path), roots));
});
