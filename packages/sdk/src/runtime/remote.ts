// Whether the modules run on this thread or in a worker. The worker's code is in its own entry.

import type { WasmSource } from './compile.js';

/** What another thread needs in order to run a module. */
export interface Portable {
  readonly name: string;
  readonly crc32: number;
  /** Whether what was compiled last lacks code that has been added since. */
  readonly outdated: boolean;
  compile(source?: WasmSource): Promise<WebAssembly.Module>;
}

/** Another thread, which runs some of the modules in place of this one. */
export interface Remote {
  load(wasm: Portable, source?: WasmSource): Promise<void>;
  invoke(wasm: Portable, binding: string, encoding: Uint8Array<ArrayBuffer>): Promise<Uint8Array>;
}

/** By the name of each module that runs elsewhere. */
export const remotes: Map<string, Remote> = /* @__PURE__ */ new Map();

/** The names of the modules that this thread has begun to run, whose handles no other would know. */
export const startedHere: Set<string> = /* @__PURE__ */ new Set();
