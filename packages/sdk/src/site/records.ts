// What a site keeps between the steps of a request. All of it is in the store, so any server can take any step.

import type { PresentationRequest } from '../credential/query.js';
import { isBytes } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';
import { fromBase64Url, toBase64Url } from '../runtime/text.js';
import { isInMemory, usingStore, type RequestStore } from '../verifier/request-store.js';
import type { Verified } from '../verifier/verifier.js';
import type { Openid4vpTerms } from './openid4vp/options.js';
import type { Mode } from './protocol.js';
import { hash, nameOf, newSecret } from './secrets.js';

/** For the browser to go from the wallet to the return page. */
export const CODE_SECONDS = 60;

interface Visit {
  state: string;
  name: string;
  mode: Mode | 'openid4vp';
  /** The address of the page that asked. */
  page: string;
  /** A hash of the session that it was made for, if it depends on one. */
  session: string;
}

export type Asked = Visit & {
  request: PresentationRequest;
  openid4vp?: Openid4vpTerms | undefined;
};
export type Answered = Visit & { verified: Verified };

/** A code of one kind opens no record of another, so no step can be used to guess for a stricter one. */
type Sealed = 'answered' | 'typed' | 'shown';

/** A name for each store in memory, by which a state shows that another one holds its request. */
const homes = /* @__PURE__ */ new WeakMap<RequestStore, string>();
/** Each key encrypts once. */
const CIPHER = { name: 'AES-GCM', iv: /* @__PURE__ */ new Uint8Array(12) };
/** No attribute can have this name. */
const BYTES = ' bytes';

export class Records {
  constructor(
    private readonly origin: string,
    private readonly store: RequestStore,
  ) {}

  /** The public name of the request that a browser holds this secret for. */
  async stateOf(secret: string): Promise<string> {
    return this.#home() + (await nameOf('state', secret));
  }

  /** Without this, a site whose servers share no store would seem only to have slow visitors. */
  expectHere(state: string): void {
    const home = /^[\w-]+\./.exec(state)?.[0];
    if (!home || !isInMemory(this.store) || home === this.#home()) return;
    throw invalid(
      "This request was kept in the memory of another process, or of this one before a restart. Give every server or serverless function one shared store, such as postgresRequestStore's.",
    );
  }

  addAsked(asked: Asked, seconds: number): Promise<void> {
    return this.add(`asked ${asked.state}`, JSON.stringify(asked), seconds);
  }

  async asked(state: string): Promise<Asked | undefined> {
    const text = await this.get(`asked ${state}`);
    return text === undefined ? undefined : (JSON.parse(text) as Asked);
  }

  /** Gives the code. */
  async addAnswered(answered: Answered): Promise<string> {
    const code = newSecret();
    await this.addSealed('answered', code, answered, CODE_SECONDS);
    return code;
  }

  /** The record is encrypted under the code, since a store may keep rows that have expired. */
  async addSealed(kind: Sealed, code: string, value: unknown, seconds: number): Promise<void> {
    const plain = new TextEncoder().encode(JSON.stringify(value, writeBytes));
    const sealed = new Uint8Array(await crypto.subtle.encrypt(CIPHER, await keyOf(code), plain));
    await this.add(`${kind} ${await nameOf('code', code)}`, toBase64Url(sealed), seconds);
  }

  async takeSealed<T>(kind: Sealed, code: string): Promise<T | undefined> {
    const text = await this.take(`${kind} ${await nameOf('code', code)}`);
    if (!text) return undefined;
    const plain = await crypto.subtle.decrypt(CIPHER, await keyOf(code), fromBase64Url(text));
    return JSON.parse(new TextDecoder().decode(plain), readBytes) as T;
  }

  add(name: string, text: string, seconds: number): Promise<void> {
    return this.#use((key) => this.store.add(key, text, Date.now() + seconds * 1000), name);
  }

  get(name: string): Promise<string | undefined> {
    return this.#use((key) => this.store.get(key), name);
  }

  /** True for one caller only. */
  remove(name: string): Promise<boolean> {
    return this.#use((key) => this.store.remove(key), name);
  }

  /** Gives the record to one caller only. */
  async take(name: string): Promise<string | undefined> {
    const text = await this.get(name);
    return text && (await this.remove(name)) ? text : undefined;
  }

  #home(): string {
    if (!isInMemory(this.store)) return '';
    if (!homes.has(this.store)) homes.set(this.store, `${newSecret().slice(0, 8)}.`);
    return homes.get(this.store) as string;
  }

  #use<T>(work: (key: string) => Promise<T>, name: string): Promise<T> {
    return usingStore('requests', undefined, () => work(`${this.origin} ${name}`));
  }
}

async function keyOf(code: string): Promise<CryptoKey> {
  const bytes = await hash('key', code);
  return crypto.subtle.importKey('raw', bytes, CIPHER.name, false, ['encrypt', 'decrypt']);
}

function writeBytes(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  return isBytes(original) ? { [BYTES]: toBase64Url(original) } : value;
}

function readBytes(_key: string, value: unknown): unknown {
  const text = (Object(value) as Record<string, unknown>)[BYTES];
  return typeof text === 'string' ? fromBase64Url(text) : value;
}
