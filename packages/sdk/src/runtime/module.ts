import { readInstalled } from '#addon';

import { abortable, expectAbortable, type AbortOptions } from './abort.js';
import { messageOf, QuorateError } from './errors.js';
import { prepareCall } from './call.js';
import type { BindingCodecs, Bindings } from './codec.js';
import { checkRuntime, compile, type WasmSource } from './compile.js';
import { WasmInstance, type Exports, type GlueFactory, type NativeChoice } from './instance.js';
import { overlay } from './overlay.js';
import { remotes, startedHere, type Portable } from './remote.js';
import { unpack } from './unpack.js';

/** What the build generates for each crate in crates/wasm. */
interface ModuleBuild {
  name: string;
  /** The binary, compressed and in base64. */
  binary: string;
  /** Of the binary as a file. */
  crc32: number;
  createGlue: GlueFactory;
  /** If `binary` lacks some of the code: more of it, in the same form. */
  parts?: string[];
  /** The file that has just that code, if there is one. */
  installed?: { file: string; crc32: number };
}

/** Which build of the Rust code is in use, and why if it is not the native one. */
export type Backend = { name: 'native' } | { name: 'wasm'; reason: string };

type Code = { open: () => Exports } | { module: WebAssembly.Module; reason: string };

interface Loaded<B extends Bindings> {
  code: Code;
  instance: WasmInstance<B>;
}

/** One binary, loaded on first use, and an instance of it that callers share. */
export class WasmModule<B extends Bindings> implements Portable {
  readonly name: string;
  readonly crc32: number;
  #loaded: Loaded<B> | undefined;
  #loading: Promise<Loaded<B>> | undefined;
  /** What was compiled last, unless that was a caller's binary, which is whole. */
  #compiled: ModuleBuild | undefined;

  constructor(
    private build: ModuleBuild,
    private readonly codecs: BindingCodecs<B>,
    private readonly chooseNative = (): NativeChoice => ({ reason: 'No addon.' }),
  ) {
    this.name = build.name;
    this.crc32 = build.crc32;
  }

  /**
   * Gives this module more parts of its binary, and the bindings there. If less is running, the next
   * call replaces it, so only the whole may give out handles.
   */
  extend<More extends Bindings>(
    build: ModuleBuild,
    codecs: BindingCodecs<More>,
  ): WasmModule<B & More> {
    const [own, added] = [this.build.parts ?? [], build.parts ?? []];
    const parts = [...new Set([...own, ...added])];
    if (parts.length > own.length)
      this.build = parts.length > added.length ? { ...build, parts, installed: undefined } : build;
    // In place, for the instances that have the whole binary already.
    Object.assign(this.codecs, codecs);
    return this as unknown as WasmModule<B & More>;
  }

  get outdated(): boolean {
    return this.#compiled !== undefined && this.#compiled !== this.build;
  }

  /**
   * Loads the binary now: `source`, or else the addon, or else the embedded copy. Once a load has
   * succeeded this does nothing, and after a failure it may be called again.
   */
  async init(source?: WasmSource, options: AbortOptions = {}): Promise<void> {
    const { signal } = expectAbortable(options);
    await abortable<unknown>(
      remotes.get(this.name)?.load(this, source) ?? this.#load(source),
      signal,
    );
  }

  /**
   * Calls a binding on the shared instance, which is replaced if it has trapped. The arguments are
   * copied before it first waits, so the caller may reuse or wipe them at once.
   */
  async call<Name extends keyof B>(
    name: Name,
    ...args: Parameters<B[Name]>
  ): Promise<ReturnType<B[Name]>> {
    const call = prepareCall(this.codecs, name, args);
    return call.finish(await this.invoke(call.name, call.encoding));
  }

  /** The same on encodings. It wipes the one that it is given. */
  async invoke(name: string, encoding: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
    try {
      const remote = remotes.get(this.name);
      if (remote) return await remote.invoke(this, name, encoding);
      // An instance never shrinks, so only dropping it frees the memory that Argon2 took.
      let instance = this.name === 'vault' ? await this.instantiate() : this.#loaded?.instance;
      if (this.outdated) instance = undefined;
      while (instance === undefined || instance.trapped) instance = await this.shared();
      return instance.invoke(name, encoding);
    } catch (error) {
      // Bytes that were transferred are empty now.
      if (encoding.length > 0) encoding.fill(0);
      throw error;
    }
  }

  /** The shared instance, for a caller whose handles tie it to one. */
  async shared(): Promise<WasmInstance<B>> {
    return (await this.#load()).instance;
  }

  async backend(): Promise<Backend> {
    if (remotes.has(this.name)) return { name: 'wasm', reason: 'A worker is in use.' };
    const { code } = await this.#load();
    return 'open' in code ? { name: 'native' } : { name: 'wasm', reason: code.reason };
  }

  /** The compiled WebAssembly, for another thread to load, unless the addon is in use. */
  async module(): Promise<WebAssembly.Module | undefined> {
    const { code } = await this.#load();
    return 'open' in code ? undefined : code.module;
  }

  /** A new instance that shares no handles with any other. */
  async instantiate(): Promise<WasmInstance<B>> {
    return (await this.#start((await this.#load()).code)).instance;
  }

  /** Compiles `source`, or else the installed or embedded binary. */
  async compile(source?: WasmSource): Promise<WebAssembly.Module> {
    checkRuntime();
    this.#compiled = source === undefined ? this.build : undefined;
    try {
      return await compile(source ?? (await ownBinary(this.build)));
    } catch (cause) {
      throw this.#notLoaded(cause, source);
    }
  }

  async #load(source?: WasmSource): Promise<Loaded<B>> {
    startedHere.add(this.name);
    if (this.outdated && this.#loading) await this.#loading.catch(() => undefined);
    if (this.outdated) this.#loaded = undefined;
    if (this.#loaded?.instance.trapped === false) return this.#loaded;
    const given = source === undefined ? undefined : { source, reason: 'init() got a binary.' };
    this.#loading ??= this.#start(this.#loaded?.code ?? given ?? this.chooseNative())
      .then((loaded) => (this.#loaded = loaded))
      .finally(() => (this.#loading = undefined));
    return this.#loading;
  }

  async #start(
    code: Code | { source?: WasmSource; module?: undefined; reason: string },
  ): Promise<Loaded<B>> {
    if ('open' in code) return { code, instance: WasmInstance.native(this.codecs, code.open()) };
    const source = 'source' in code ? code.source : undefined;
    const module = code.module ?? (await this.compile(source));
    try {
      const instance = await WasmInstance.create(this.codecs, module, this.build.createGlue);
      return { code: { module, reason: code.reason }, instance };
    } catch (cause) {
      throw this.#notLoaded(cause, source);
    }
  }

  #notLoaded(cause: unknown, source: WasmSource | undefined): QuorateError {
    const { name } = this;
    const init = name === 'vault' ? 'Wallet.init()' : 'init()';
    const check =
      source === undefined
        ? `Where a host compiles none, give ${init} the module. `
        : `Give ${init} the ${name}.wasm of this release. `;
    const message = `Could not load ${name}.wasm (${messageOf(cause)}). ${check}A Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src.`;
    return new QuorateError('wasm-load-failed', message, { cause });
  }
}

async function ownBinary(build: ModuleBuild): Promise<Uint8Array> {
  const { name, binary, parts, installed = { file: `${name}.wasm`, crc32: build.crc32 } } = build;
  const bytes = readInstalled(installed.file, installed.crc32);
  if (bytes) return bytes;
  if (!parts) return unpack(binary);
  return overlay(...(await Promise.all([unpack(binary), Promise.all(parts.map(unpack))])));
}
