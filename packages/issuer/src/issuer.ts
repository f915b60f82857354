import { randomBytes } from 'node:crypto';
import { once } from 'node:events';

import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import { expectOptions, fromHex, QuorateError, toHex } from '@quorate/sdk/internal';

import { runCeremony, type CeremonyProgress } from './ceremony.js';
import { issuerArea, type Engine } from './engine.js';
import { Mesh, type Member } from './mesh/mesh.js';
import { listen, type Server } from './server.js';
import { expectPolicy } from './signing/decide.js';
import { Enrolments } from './signing/enrolments.js';
import { Exchanges } from './signing/exchange.js';
import { Greetings } from './signing/greetings.js';
import { Links } from './signing/links.js';
import { SigningService, type Rules } from './signing/service.js';
import { serveWallet, type Reception } from './wallet-socket.js';

const LINK_TIMEOUT = 120_000;

/** What the other issuers and the wallets must know of a node. */
export interface IssuerCard {
  url: string;
  /** Its public keys, in hex. */
  identity: string;
}

export interface IssuerOptions extends Rules {
  /** `127.0.0.1` unless given. */
  host?: string | undefined;
  /** A free port unless given. */
  port?: number | undefined;
  /** The address by which others reach the node, if not `ws://host:port`: a TLS proxy's, say. */
  url?: string | undefined;
  /** Hears of each ban, and of each fault of this node or its policy. `console.error` unless given. */
  onError?: ((error: QuorateError) => void) | undefined;
}

export interface KeyGenerationOptions {
  /** How many issuers must sign together: from 2 to their number. */
  threshold: number;
  /** The cards of all issuers, at most 32, in the same order for everyone. */
  issuers: readonly IssuerCard[];
  /** The types of credential that the committee issues, the same for everyone. */
  credentials?: readonly CredentialDefinition[] | undefined;
  /** Milliseconds for the whole ceremony, including the wait for peers: 120,000 unless given. */
  timeout?: number | undefined;
  onProgress?: ((progress: CeremonyProgress) => void) | undefined;
}

const OPTIONS = ['host', 'port', 'url', 'policy', 'rawSigning', 'evaluation', 'onError'];

function readCards(cards: unknown): Member[] {
  if (!Array.isArray(cards)) throw new QuorateError('invalid-argument', 'issuers must be a list.');
  return cards.map((card: IssuerCard, index) => {
    const { url, identity } = expectOptions(card, `issuers[${index}]`);
    return { url: String(url).trim(), identity: fromHex(identity, `issuers[${index}].identity`) };
  });
}

/** One node of a committee. Its identity and shares live in memory, and end with it. */
export class Issuer {
  readonly #engine: Engine;
  readonly #options: IssuerOptions;
  readonly #identity: number;
  readonly #closed = new AbortController();
  readonly #banned = new Set<number>();
  #server: Server | undefined;
  #mesh: Mesh | undefined;
  #signer: number | undefined;
  #reception: Reception | undefined;

  private constructor(engine: Engine, options: IssuerOptions) {
    this.#engine = engine;
    this.#options = options;
    const seed = randomBytes(32);
    this.#identity = engine.call('identityOpen', seed);
    seed.fill(0);
  }

  /** Starts a node with a new identity. It serves wallets once `generateKeys` has finished. */
  static async listen(options: IssuerOptions = {}): Promise<Issuer> {
    const { host = '127.0.0.1', port = 0, policy } = expectOptions(options, 'options', OPTIONS);
    expectPolicy(policy);
    const node = new Issuer(await issuerArea.instantiate(), options);
    node.#server = await listen(host, port, {
      peer: (socket) => (node.#mesh ? node.#mesh.accept(socket) : socket.terminate()),
      wallet: (socket) => {
        if (node.#reception) serveWallet(socket, node.#reception);
        else socket.close(1013, 'This issuer has no keys yet.');
      },
    });
    return node;
  }

  get card(): IssuerCard {
    const identity = toHex(this.#engine.call('identityPublic', this.#identity));
    return { url: this.#options.url ?? this.#server?.url ?? '', identity };
  }

  /**
   * Generates the committee's keys with the other issuers, which must make the same call, and sets
   * up a link to each. No node ever holds a whole key.
   *
   * @throws `ceremony-failed`, naming who did not answer or cheated. It may then be called again.
   */
  async generateKeys(options: KeyGenerationOptions): Promise<CommitteeFile> {
    const { threshold, issuers, credentials, timeout, onProgress } = expectOptions(options);
    const [engine, identity, { signal }] = [this.#engine, this.#identity, this.#closed];
    signal.throwIfAborted();
    if (this.#mesh) throw new QuorateError('invalid-argument', 'This issuer already has keys.');
    const roster = readCards(issuers);
    const self = 1 + roster.findIndex((member) => toHex(member.identity) === this.card.identity);
    if (self === 0) throw new QuorateError('invalid-argument', "issuers lacks this node's card.");

    const mesh = (this.#mesh = new Mesh({ engine, identity, roster, self }));
    const [links, exchanges] = [new Links(engine, mesh), new Exchanges(mesh)];
    links.on('failed', (error) => this.#onFailure(error));
    try {
      const ceremony = runCeremony({
        engine,
        mesh,
        identity,
        roster,
        self,
        threshold,
        credentials,
        timeout,
        signal,
        onProgress,
      });
      mesh.start();
      const { membership, file } = await ceremony;
      const signer = (this.#signer = engine.call('signerOpen', membership));
      links.start(signer);
      const onFailure = (error: unknown): void => this.#onFailure(error);
      const parts = {
        engine,
        signer,
        issuer: self,
        exchanges,
        rules: this.#options,
        definitions: structuredClone(file.credentials),
        onFailure,
      };
      const committee = engine.call('signerCommittee', signer);
      this.#reception = {
        issuer: self,
        committee,
        service: new SigningService(parts),
        enrolments: new Enrolments(parts, identity),
        greetings: new Greetings(parts),
      };
      await this.#awaitLinks(links, roster.length, self);
      return file;
    } catch (error) {
      this.#leaveCommittee();
      throw error;
    }
  }

  /** Closes every socket and erases the node's secrets. */
  async close(): Promise<void> {
    this.#closed.abort(new QuorateError('closed', 'The issuer is closed.'));
    this.#leaveCommittee();
    this.#engine.call('release', this.#identity);
    await this.#server?.close();
  }

  /** The others may already rely on our share, so a link that stays down is no reason to drop it. */
  async #awaitLinks(links: Links, size: number, self: number): Promise<void> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), LINK_TIMEOUT);
    const signal = AbortSignal.any([this.#closed.signal, late.signal]);
    try {
      while (links.peers.length < size - 1) await once(links, 'up', { signal });
    } catch {
      this.#closed.signal.throwIfAborted();
      const all = Array.from({ length: size }, (_, index) => index + 1);
      const issuers = all.filter((peer) => peer !== self && !links.peers.includes(peer));
      const message = `No link has come up to issuer ${issuers.join(', ')}. Still trying.`;
      this.#report(new QuorateError('unreachable', message, { issuers }));
    } finally {
      clearTimeout(timer);
    }
  }

  #leaveCommittee(): void {
    this.#mesh?.close();
    if (this.#signer !== undefined) this.#engine.call('release', this.#signer);
    this.#mesh = this.#signer = this.#reception = undefined;
    this.#banned.clear();
  }

  #onFailure(thrown: unknown): void {
    const error =
      thrown instanceof QuorateError
        ? thrown
        : new QuorateError('internal', 'The issuer failed.', { cause: thrown });
    if (error.code === 'banned' && error.issuer !== undefined) {
      if (this.#banned.has(error.issuer)) return;
      this.#banned.add(error.issuer);
      this.#mesh?.exclude(error.issuer);
    } else if (error.code !== 'internal' && error.code !== 'wasm-trap') {
      return;
    }
    this.#report(error);
    // The shares went with the instance. Wallets should see a closed port and go elsewhere.
    if (error.code === 'wasm-trap') void this.close();
  }

  #report(error: QuorateError): void {
    (this.#options.onError ?? console.error)(error);
  }
}
