import { emptyAnswer, prepareCall } from './call.js';
import type { BindingCodecs, Bindings } from './codec.js';
import { QuorateError } from './errors.js';

/** Each binding, from the encoding of its arguments to that of its answer. */
export type Exports = Record<string, (encoding: Uint8Array) => Uint8Array> & {
  wipeStack?: () => void;
};

/** An addon, of which `open` starts an instance, or why there is none. */
export type NativeChoice = { open: () => Exports; path: string } | { reason: string };

/** What the Rust side imports from us; see `host.rs` in quorate-wasm-shared. */
export interface Host {
  nextHandle(): number;
  panicked(file: string, line: number): void;
}

/** One private copy of a module's wasm-bindgen glue. */
export interface Glue {
  bindings: Exports;
  imports: WebAssembly.Imports;
  attach(exports: WebAssembly.Exports): void;
}

export type GlueFactory = (host: Host) => Glue;

// Shared by all instances, so that a handle means nothing to any but the one that gave it out.
let lastHandle = 0;

/** One instance of a module, with its own handles, and in WebAssembly its own memory. */
export class WasmInstance<B extends Bindings> {
  #bindings: Exports | undefined;
  #panic = '';

  private constructor(
    private readonly codecs: BindingCodecs<B>,
    private readonly isNative = false,
  ) {}

  /** An instance of an addon, which wipes its stack by itself and throws where it panicked. */
  static native<B extends Bindings>(codecs: BindingCodecs<B>, bindings: Exports): WasmInstance<B> {
    const instance = new WasmInstance(codecs, true);
    instance.#bindings = bindings;
    return instance;
  }

  static async create<B extends Bindings>(
    codecs: BindingCodecs<B>,
    module: WebAssembly.Module,
    createGlue: GlueFactory,
  ): Promise<WasmInstance<B>> {
    const instance = new WasmInstance(codecs);
    const glue = createGlue({
      nextHandle: () => (lastHandle = (lastHandle + 1) >>> 0),
      panicked: (file, line) => (instance.#panic = ` at ${file}:${line}`),
    });
    const { exports } = await WebAssembly.instantiate(module, glue.imports);
    const missing = Object.keys(glue.bindings).find((name) => !(name in exports));
    if (missing !== undefined) throw new WebAssembly.LinkError(`it does not export ${missing}`);
    glue.attach(exports);
    instance.#bindings = glue.bindings;
    return instance;
  }

  /** Whether a trap has ended this instance. Its handles went with it. */
  get trapped(): boolean {
    return this.#bindings === undefined;
  }

  /** Calls a binding. Throws only `QuorateError`. */
  call<Name extends keyof B>(name: Name, ...args: Parameters<B[Name]>): ReturnType<B[Name]> {
    const call = prepareCall(this.codecs, name, args);
    return call.finish(this.invoke(call.name, call.encoding));
  }

  /** The same on encodings. It wipes the one that it is given, and throws only for a trap. */
  invoke(name: string, encoding: Uint8Array): Uint8Array {
    try {
      return this.#invoke(name, encoding);
    } finally {
      encoding.fill(0);
      this.#bindings?.wipeStack?.();
    }
  }

  #invoke(name: string, encoding: Uint8Array): Uint8Array {
    if (this.#bindings === undefined) {
      // The instance's values are gone already, so clean-up after a trap has nothing left to do.
      if (name === 'release') return emptyAnswer();
      const message = 'An earlier fault ended this instance. Start a new one.';
      throw new QuorateError('wasm-trap', message);
    }
    const binding = this.#bindings[name];
    if (binding === undefined) throw new QuorateError('internal', `The binary has no ${name}.`);
    try {
      return binding(encoding);
    } catch (thrown) {
      // Rust stopped halfway through its work: no state can be trusted.
      this.#bindings = undefined;
      const [what, why] = this.isNative
        ? ['The native addon', ` (${(thrown as Error).message})`]
        : ['WebAssembly', this.#panic];
      const message = `${what} stopped in ${name}${why}, and its instance was discarded. This says nothing about whether the input is valid. Unless memory ran out, it is a bug in Quorate: please report it.`;
      throw new QuorateError('wasm-trap', message, { cause: thrown });
    }
  }
}
