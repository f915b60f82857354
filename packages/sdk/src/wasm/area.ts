import { readInstalled } from '#addon';

import { QuorateError } from '../errors.js';
import { checkRuntime, compile, type WasmSource } from './compile.js';
import { Engine, type Bindings, type GlueFactory } from './engine.js';
import { unpack } from './unpack.js';

/** What the build generates for each crate in crates/wasm. */
export interface AreaBuild<B extends Bindings> {
  name: string;
  /** The binary, compressed and in base64. */
  binary: string;
  /** Of the binary as a file. */
  crc32: number;
  createGlue: GlueFactory<B>;
}

/** Which build of the Rust code is in use, and why if it is not the native one. */
export type Backend = { name: 'native' } | { name: 'wasm'; reason: string };

/** An addon, of which `open` starts an instance, or why there is none. */
export type NativeChoice = { open: () => Bindings } | { reason: string };

type Code = { open: () => Bindings } | { module: WebAssembly.Module; reason: string };

interface Loaded<B extends Bindings> {
  code: Code;
  engine: Engine<B>;
}

/** One binary, loaded on first use, and an instance of it that callers share. */
export class Area<B extends Bindings> {
  readonly #build: AreaBuild<B>;
  readonly #chooseNative: () => NativeChoice;
  #loaded: Loaded<B> | undefined;
  #loading: Promise<Loaded<B>> | undefined;

  constructor(build: AreaBuild<B>, chooseNative = (): NativeChoice => ({ reason: 'No addon.' })) {
    this.#build = build;
    this.#chooseNative = chooseNative;
  }

  /**
   * Loads the binary now: `source`, or else the addon, or else the embedded copy. Once a load has
   * succeeded this does nothing, and after a failure it may be called again.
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

  async backend(): Promise<Backend> {
    const { code } = await this.#load();
    return 'open' in code ? { name: 'native' } : { name: 'wasm', reason: code.reason };
  }

  /** The compiled WebAssembly, for another thread to load, unless the addon is in use. */
  async module(): Promise<WebAssembly.Module | undefined> {
    const { code } = await this.#load();
    return 'open' in code ? undefined : code.module;
  }

  /** A new instance that shares no handles with any other. */
  async instantiate(): Promise<Engine<B>> {
    return (await this.#start((await this.#load()).code)).engine;
  }

  async #load(source?: WasmSource): Promise<Loaded<B>> {
    if (this.#loaded?.engine.trapped === false) return this.#loaded;
    const given = source === undefined ? undefined : { source, reason: 'init() got a binary.' };
    this.#loading ??= this.#start(this.#loaded?.code ?? given ?? this.#chooseNative())
      .then((loaded) => (this.#loaded = loaded))
      .finally(() => (this.#loading = undefined));
    return this.#loading;
  }

  async #start(
    code: Code | { source?: WasmSource; module?: undefined; reason: string },
  ): Promise<Loaded<B>> {
    if ('open' in code) return { code, engine: Engine.native(code.open() as B) };
    checkRuntime();
    const { name, binary, crc32, createGlue } = this.#build;
    const source = 'source' in code ? code.source : code.module;
    try {
      const module = await compile(source ?? readInstalled(name, crc32) ?? (await unpack(binary)));
      const engine = await Engine.create(module, createGlue);
      return { code: { module, reason: code.reason }, engine };
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      const check = source === undefined ? '' : `Give init() the ${name}.wasm of this release. `;
      const message = `Could not load ${name}.wasm (${reason}). ${check}A Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src.`;
      throw new QuorateError('wasm-load-failed', message, { cause });
    }
  }
}
