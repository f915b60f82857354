import { build, type Bindings } from '../generated/credentials.js';
import { Area } from './area.js';
import type { Engine } from './engine.js';

export type CredentialsEngine = Engine<Bindings>;

/** The WebAssembly of wallets and verifiers. */
export const credentials: Area<Bindings> = /* @__PURE__ */ new Area(build);
