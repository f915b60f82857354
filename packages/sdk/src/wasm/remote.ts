// Whether the areas run on this thread or in a worker. The worker's code is in its own entry.

import type { WasmSource } from './compile.js';

/** What another thread needs in order to run an area. */
export interface Portable {
  readonly name: string;
  readonly crc32: number;
  compile(source?: WasmSource): Promise<WebAssembly.Module>;
}

/** Another thread, which runs some of the areas in place of this one. */
export interface Remote {
  load(area: Portable, source?: WasmSource): Promise<void>;
  /** With `alone`, on an instance that is dropped afterwards. */
  call(area: Portable, binding: string, args: unknown[], alone: boolean): Promise<unknown>;
}

/** By the name of each area that runs elsewhere. */
export const remotes: Map<string, Remote> = /* @__PURE__ */ new Map();

/** The names of the areas that this thread has begun to run, whose handles no other would know. */
export const startedHere: Set<string> = /* @__PURE__ */ new Set();
