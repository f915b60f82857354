import { QuorateError, type ErrorCode } from './errors.js';

/** The functions that a module exports, as wasm-bindgen declares them. */
export type Bindings = Record<string, (...args: never[]) => unknown>;

/** What the Rust side imports from us; see `host.rs` in quorate-wasm-shared. */
export interface Host {
  nextHandle(): number;
  panicked(file: string, line: number): void;
}

/** One private copy of a module's wasm-bindgen glue. */
export interface Glue<B extends Bindings> {
  bindings: B;
  imports: WebAssembly.Imports;
  attach(exports: WebAssembly.Exports): void;
}

export type GlueFactory<B extends Bindings> = (host: Host) => Glue<B>;

// Shared by all instances, so that a handle means nothing to any but the one that gave it out.
let lastHandle = 0;

/** One instance of a module, with its own handles, and in WebAssembly its own memory. */
export class WasmInstance<B extends Bindings> {
  #bindings: B | undefined;
  #panic = '';

  private constructor(private readonly isNative = false) {}

  /** An instance of an addon, which wipes its stack by itself and throws where it panicked. */
  static native<B extends Bindings>(bindings: B): WasmInstance<B> {
    const instance = new WasmInstance<B>(true);
    instance.#bindings = bindings;
    return instance;
  }

  static async create<B extends Bindings>(
    module: WebAssembly.Module,
    createGlue: GlueFactory<B>,
  ): Promise<WasmInstance<B>> {
    const instance = new WasmInstance<B>();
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
    if (this.#bindings === undefined) {
      // The instance's values are gone already, so clean-up after a trap has nothing left to do.
      if (name === 'release') return undefined as ReturnType<B[Name]>;
      const message = 'An earlier fault ended this instance. Start a new one.';
      throw new QuorateError('wasm-trap', message);
    }
    const binding = this.#bindings[name];
    if (binding === undefined) {
      throw new QuorateError('internal', `The binary has no ${String(name)}.`);
    }
    try {
      return binding(...args) as ReturnType<B[Name]>;
    } catch (thrown) {
      if (typeof thrown === 'string') throw parseFailure(thrown);
      // Rust stopped halfway through its work: no state can be trusted.
      this.#bindings = undefined;
      const [what, why] = this.isNative
        ? ['The native addon', ` (${(thrown as Error).message})`]
        : ['WebAssembly', this.#panic];
      const message = `${what} stopped in ${String(name)}${why}, and its instance was discarded. This says nothing about whether the input is valid. Unless memory ran out, it is a bug in Quorate: please report it.`;
      throw new QuorateError('wasm-trap', message, { cause: thrown });
    } finally {
      this.#bindings?.wipeStack?.();
    }
  }
}

/** Reads the `code:issuer:message` that a Rust `Failure` is thrown as. */
function parseFailure(failure: string): QuorateError {
  const [code, issuer, ...message] = failure.split(':');
  const details = issuer ? { issuer: Number(issuer) } : {};
  return new QuorateError(code as ErrorCode, message.join(':'), details);
}
