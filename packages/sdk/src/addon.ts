// Loads an area's native addon in Node. Elsewhere `#addon` is no-addon.ts.
//
// Nothing here is an import or a `new URL`, so a bundler for servers finds no file to resolve. The
// addon is looked for below the module that asks, so a bundle without it just uses WebAssembly.

import { QuorateError } from './errors.js';
import type { NativeChoice } from './wasm/area.js';
import type { Bindings } from './wasm/engine.js';

/** See `addon/node.rs` in quorate-wasm-shared. */
interface Addon {
  names: string;
  open(): (index: number, ...args: unknown[]) => unknown;
}

/** What the build writes beside each addon. */
interface Label {
  revision?: unknown;
  crc32?: unknown;
}

export interface AddonOptions {
  /** The URL of a module beside the folder `generated`: this package's, unless given. */
  beside?: string;
  /** In place of `QUORATE_BACKEND`. */
  wanted?: string;
}

/** The addon of this name that was built from `revision`, or else why WebAssembly is to serve. */
export function chooseAddon(
  name: string,
  revision: string,
  options: AddonOptions = {},
): NativeChoice {
  // Deno would ask for a permission at each step below.
  if ('Deno' in globalThis || !globalThis.process?.getBuiltinModule) {
    return { reason: 'This runtime is not Node 20.19 or later.' };
  }
  const { beside = import.meta.url, wanted = process.env.QUORATE_BACKEND } = options;
  if (wanted === 'wasm') return { reason: 'QUORATE_BACKEND is wasm.' };
  if (wanted && wanted !== 'native') {
    const message = `QUORATE_BACKEND is ${JSON.stringify(wanted)}. Set it to native or wasm, or leave it unset.`;
    throw new QuorateError('invalid-argument', message);
  }
  const stem = `${name}.${process.platform}-${process.arch}`;
  try {
    const addon = load(stem, revision, beside);
    return { open: () => bind(addon) };
  } catch (cause) {
    const detail = cause instanceof Error ? cause.message : String(cause);
    const reason = `Could not load ${stem}.node (${detail}).`;
    if (!wanted) return { reason };
    const message = `${reason} Build it with "npm run build", or unset QUORATE_BACKEND to let WebAssembly serve.`;
    throw new QuorateError('wasm-load-failed', message, { cause });
  }
}

function load(stem: string, revision: string, beside: string | undefined): Addon {
  const fs = process.getBuiltinModule('node:fs');
  const paths = process.getBuiltinModule('node:path');
  const urls = process.getBuiltinModule('node:url');
  if (!beside?.startsWith('file:')) throw new Error('the package has been bundled');
  const path = paths.join(paths.dirname(urls.fileURLToPath(beside)), 'generated', stem);
  if (!fs.existsSync(`${path}.node`)) throw new Error('there is no such file');

  const label = JSON.parse(fs.readFileSync(`${path}.json`, 'utf8')) as Label | null;
  if (label?.revision !== revision) throw new Error('it was built from other sources');
  // Loading a library that is cut short kills the process, with no error to catch.
  const checksum = process.getBuiltinModule('node:zlib').crc32(fs.readFileSync(`${path}.node`));
  if (label.crc32 !== checksum) throw new Error('the file is damaged');

  const module = { exports: {} };
  process.dlopen(module, paths.toNamespacedPath(`${path}.node`));
  return module.exports as Addon;
}

function bind(addon: Addon): Bindings {
  const call = addon.open();
  const names = addon.names.split(',');
  return Object.fromEntries(names.map((name, index) => [name, call.bind(undefined, index)]));
}
