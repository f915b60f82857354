// Loads a module's files in Node, above all its native addon. Elsewhere `#addon` is no-addon.ts.
//
// Nothing here is an import or a `new URL`, so a bundler for servers finds no file to resolve. The
// addon is looked for below the module that asks, so a bundle without it just uses WebAssembly.

import { invalid, messageOf, QuorateError } from './runtime/errors.js';
import type { Exports, NativeChoice } from './runtime/instance.js';

/** See `addon/node.rs` in quorate-wasm-shared. */
interface Addon {
  names: string;
  open(): (index: number, encoding: Uint8Array) => Uint8Array;
}

/** What the build writes beside each addon. */
interface Label {
  revision?: unknown;
  crc32?: unknown;
}

interface AddonOptions {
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
  if (!isNode()) {
    return { reason: 'This runtime is not Node 20.19 or later.' };
  }
  const { beside = import.meta.url, wanted = process.env.QUORATE_BACKEND } = options;
  if (wanted === 'wasm') return { reason: 'QUORATE_BACKEND is wasm.' };
  if (wanted && wanted !== 'native') {
    const message = `QUORATE_BACKEND is ${JSON.stringify(wanted)}. Set it to native or wasm, or leave it unset.`;
    throw invalid(message);
  }
  const stem = `${name}.${process.platform}-${process.arch}`;
  try {
    const [addon, path] = load(stem, revision, beside);
    return { open: () => bind(addon), path };
  } catch (cause) {
    const reason = `Could not load ${stem}.node (${messageOf(cause)}).`;
    if (!wanted) return { reason };
    const message = `${reason} Build it with "npm run build", or unset QUORATE_BACKEND to let WebAssembly serve.`;
    throw new QuorateError('wasm-load-failed', message, { cause });
  }
}

/** A module's WebAssembly, if this package has the file. That is quicker than unpacking the copy. */
export function readInstalled(file: string, crc32: number): Uint8Array | undefined {
  if (!isNode()) return undefined;
  try {
    const [, bytes] = readGenerated(file, import.meta.url);
    return checksum(bytes) === crc32 ? bytes : undefined;
  } catch {
    return undefined;
  }
}

/** Deno would ask for a permission at each step. */
function isNode(): boolean {
  return !('Deno' in globalThis) && globalThis.process?.getBuiltinModule !== undefined;
}

/**
 * Reads a file of the package. A bundle may lie in a shared folder, or name a path that is gone, so
 * the file and its folder must belong to root, to this user or to whoever owns the program.
 */
function readGenerated(name: string, beside: string | undefined): [path: string, bytes: Buffer] {
  if (!beside?.startsWith('file:')) throw new Error('the package has been bundled');
  const fs = process.getBuiltinModule('node:fs');
  const paths = process.getBuiltinModule('node:path');
  const here = paths.dirname(process.getBuiltinModule('node:url').fileURLToPath(beside));
  const path = paths.join(here, 'generated', name);
  if (!fs.existsSync(path)) throw new Error(`there is no such file as ${name}`);
  const program = fs.statSync(process.argv[1] ?? '', { throwIfNoEntry: false });
  const trusted = [0, process.geteuid?.(), program?.uid];
  if (![paths.dirname(path), path].every((each) => trusted.includes(fs.lstatSync(each).uid))) {
    throw new Error('it belongs to another user');
  }
  return [path, fs.readFileSync(path)];
}

const checksum = (bytes: Uint8Array): number => process.getBuiltinModule('node:zlib').crc32(bytes);

function load(stem: string, revision: string, beside: string | undefined): [Addon, path: string] {
  const [path, binary] = readGenerated(`${stem}.node`, beside);
  const label = JSON.parse(String(readGenerated(`${stem}.json`, beside)[1])) as Label | null;
  if (label?.revision !== revision) throw new Error('it was built from other sources');
  // Loading a library that is cut short kills the process, with no error to catch.
  if (label.crc32 !== checksum(binary)) throw new Error('the file is damaged');

  const module = { exports: {} };
  const library = process.getBuiltinModule('node:path').toNamespacedPath(path);
  process.dlopen(module, library);
  return [module.exports as Addon, library];
}

function bind(addon: Addon): Exports {
  const call = addon.open();
  const names = addon.names.split(',');
  return Object.fromEntries(names.map((name, index) => [name, call.bind(undefined, index)]));
}
