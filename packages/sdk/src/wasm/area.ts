import { QuorateError } from '../errors.js';
import { checkRuntime, compile, type WasmSource } from './compile.js';
import { Engine, type Bindings, type GlueFactory } from './engine.js';
import { unpack } from './unpack.js';

/** What the build generates for each crate in crates/wasm. */
export interface AreaBuild<B extends Bindings> {
  name: string;
  /** The binary, compressed and in base64. */
  binary: string;
  createGlue: GlueFactory<B>;
}

interface Loaded<B extends Bindings> {
  module: WebAssembly.Module;
  engine: Engine<B>;
}

/** One WebAssembly binary, loaded on first use, and an instance of it that callers share. */
export class Area<B extends Bindings> {
  readonly #build: AreaBuild<B>;
  #loaded: Loaded<B> | undefined;
  #loading: Promise<Loaded<B>> | undefined;

  constructor(build: AreaBuild<B>) {
    this.#build = build;
  }

  /**
   * Loads the binary now, from `source` or else from the embedded copy. Once a load has succeeded
   * this does nothing, and after a failure it may be called again.
   */
  async init(source?: WasmSource): Promise<void> {
    await this.#load(source);
  }

  /** Calls a binding on the shared instance, which is replaced if it has trapped. */
  async call<Name extends keyof B>(
    name: Name,
    ...args: Parameters<B[Name]>
  ): Promise<ReturnType<B[Name]>> {
    let engine = this.#loaded?.engine;
    while (engine === undefined || engine.trapped) engine = await this.shared();
    return engine.call(name, ...args);
  }

  /** The shared instance, for a caller whose handles tie it to one. */
  async shared(): Promise<Engine<B>> {
    return (await this.#load()).engine;
  }

  /** The compiled binary, for another thread to load. */
  async module(): Promise<WebAssembly.Module> {
    return (await this.#load()).module;
  }

  /** A new instance that shares no memory with any other. */
  async instantiate(): Promise<Engine<B>> {
    const { module } = await this.#load();
    return (await this.#start(module)).engine;
  }

  async #load(source?: WasmSource): Promise<Loaded<B>> {
    if (this.#loaded?.engine.trapped === false) return this.#loaded;
    this.#loading ??= this.#start(this.#loaded?.module ?? source)
      .then((loaded) => (this.#loaded = loaded))
      .finally(() => (this.#loading = undefined));
    return this.#loading;
  }

  async #start(source: WasmSource | undefined): Promise<Loaded<B>> {
    checkRuntime();
    const { name, binary, createGlue } = this.#build;
    try {
      const module = await compile(source ?? (await unpack(binary)));
      return { module, engine: await Engine.create(module, createGlue) };
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      const check = source === undefined ? '' : `Give init() the ${name}.wasm of this release. `;
      const message = `Could not load ${name}.wasm (${reason}). ${check}A Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src.`;
      throw new QuorateError('wasm-load-failed', message, { cause });
    }
  }
}
