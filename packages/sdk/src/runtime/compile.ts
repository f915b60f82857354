import { QuorateError } from './errors.js';

/** A WebAssembly binary: its address, its bytes, a response that carries it, or its module. */
export type WasmSource =
  | string
  | URL
  | ArrayBuffer
  | ArrayBufferView
  | Response
  | PromiseLike<Response>
  | WebAssembly.Module;

// The smallest module that needs SIMD: a header, and one function type that takes a v128.
const SIMD_PROBE = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 5, 1, 0x60, 1, 0x7b, 0];

/** Throws `unsupported-runtime` unless this runtime can run the binaries. */
export function checkRuntime(): void {
  const missing = missingFeature();
  if (missing === undefined) return;
  const message = `Quorate needs ${missing}, which this runtime lacks or has turned off. Use a current browser, or Node 20.19 or later.`;
  throw new QuorateError('unsupported-runtime', message);
}

function missingFeature(): string | undefined {
  if (typeof WebAssembly !== 'object') return 'WebAssembly';
  if (!WebAssembly.validate(new Uint8Array(SIMD_PROBE))) return 'WebAssembly SIMD';
  // A getter is the runtime's own, and in Node takes milliseconds to run.
  if (Object.getOwnPropertyDescriptor(globalThis, 'crypto')?.get) return undefined;
  if (typeof crypto !== 'object' || !('getRandomValues' in crypto)) return 'crypto.getRandomValues';
  return undefined;
}

export async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  // Any object passes for the empty type `WebAssembly.Module`, so narrow from the start.
  const given: unknown = await source;
  if (given instanceof WebAssembly.Module) return given;
  // Before `Response` is touched, which makes Node load its whole HTTP client.
  if (ArrayBuffer.isView(given)) return WebAssembly.compile(given);
  if (typeof given === 'string' || given instanceof URL) return compile(fetch(given));
  if (typeof Response === 'function' && given instanceof Response) {
    if (!given.ok) throw new Error(`the server answered with status ${given.status}`);
    // Not `compileStreaming`, which fails on the many servers that send another media type.
    return WebAssembly.compile(await given.arrayBuffer());
  }
  return WebAssembly.compile(given as BufferSource);
}
