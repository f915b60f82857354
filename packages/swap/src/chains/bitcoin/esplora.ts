// The back end for browsers: Esplora's REST API, from the first of several servers that answers.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { failure } from '../../common/errors.js';
import type { Tip } from '../driver.js';
import { asFailure, checkReached, hashText, unspentIn, wholeNumber } from './backend.js';
import type { Backend, BackendDriver, Client, Expectations } from './backend.js';
import type { Fees, History, Output, Watched } from './backend.js';
import { EsploraFees } from './esplora-fees.js';
import { EsploraHistory } from './esplora-history.js';
import { EsploraServer, Refusal } from './esplora-server.js';
import { endpointOf, type Endpoint } from './http.js';

const MAX_SERVERS = 8;
/** For so many milliseconds, a tip serves each escrow once. An old tip can only understate depths. */
const TIP_LIFE = 10_000;

interface Provider {
  server: EsploraServer;
  history: EsploraHistory;
  fees: EsploraFees;
  reading?: { tip: Tip; at: number; served: Set<string> };
}

/** Takes the API's base URL, such as `https://blockstream.info/api`, or several to fall back on. */
export function esplora(urls: string | readonly string[]): Backend {
  const endpoints = [urls].flat().map((url) => endpointOf(url));
  if (endpoints.length === 0 || endpoints.length > MAX_SERVERS)
    throw new QuorateError(
      endpoints.length > 0 ? 'limit-exceeded' : 'invalid-argument',
      `Give from 1 to ${MAX_SERVERS} Esplora URLs.`,
    );
  return {
    source: { kind: 'esplora', urls: endpoints.map(({ url }) => url) },
    escrowsPerRequest: 1,
    connect: (expected) => new EsploraClient(endpoints, expected),
  } as BackendDriver;
}

class EsploraClient implements Client {
  /** The one that last served well comes first. */
  #providers: Provider[];
  #isStale = false;

  constructor(
    endpoints: readonly Endpoint[],
    private readonly expected: Expectations,
  ) {
    this.#providers = endpoints.map((endpoint) => {
      const server = new EsploraServer(endpoint, expected);
      const history = new EsploraHistory(server, expected.leastDeposit);
      return { server, history, fees: new EsploraFees(server) };
    });
  }

  async tip(): Promise<Tip> {
    let best: Tip | undefined;
    try {
      await this.#fromAny(async (provider) => {
        const { tip } = await this.#read(provider);
        if (!best || !tip.stale || tip.ticks > best.ticks) best = tip;
        if (tip.stale) throw lagging(provider);
      });
    } catch (error) {
      if (!best) throw error;
    }
    this.#isStale = (best as Tip).stale;
    return best as Tip;
  }

  history(watched: Watched): Promise<History> {
    return this.#fromAny(async (provider) => {
      const history = await this.#search(provider, watched);
      const isOvertaken = history.entries.some(({ height = 0 }) => height > history.height);
      return isOvertaken ? this.#search(provider, watched) : history;
    });
  }

  async unspent(all: readonly Watched[]): Promise<Output[][]> {
    const found: Output[][] = [];
    for (const watched of all)
      found.push(await this.#fromAny((provider) => this.#unspentAt(provider, watched)));
    return found;
  }

  async fees(): Promise<Fees> {
    let empty: Fees | undefined;
    try {
      return await this.#fromAny(async (provider) => {
        const fees = await provider.fees.read();
        if (fees.estimates.length > 0) return fees;
        empty = fees;
        throw failure(`${provider.server.name} has no fee estimates.`);
      });
    } catch (error) {
      if (empty) return empty;
      throw error;
    }
  }

  /** Goes to every server, since one may accept a transaction and not pass it on. */
  async broadcast(raw: string): Promise<void> {
    const send = ({ server }: Provider): Promise<void> =>
      server
        .broadcast(raw)
        .catch((error: unknown) => Promise.reject(asFailure(error, server.name)));
    try {
      await Promise.any(this.#providers.map(send));
    } catch (error) {
      throw together((error as AggregateError).errors as Error[]);
    }
  }

  async #search(provider: Provider, watched: Watched): Promise<History> {
    let { reading } = provider;
    if (
      !reading ||
      reading.served.has(watched.script) ||
      reading.tip.ticks < watched.since ||
      performance.now() > reading.at + TIP_LIFE
    ) {
      reading = await this.#read(provider);
    }
    reading.served.add(watched.script);
    // Its history must not pass for that of a server whose tip was fresh.
    if (reading.tip.stale && !this.#isStale) throw lagging(provider);
    checkReached(reading.tip.ticks, watched, provider.server.name);
    return { height: reading.tip.ticks, entries: await provider.history.entries(watched) };
  }

  async #unspentAt({ server, history }: Provider, watched: Watched): Promise<Output[]> {
    try {
      type Reply = { txid: string; vout: number; value: number }[];
      return (await server.get<Reply>(`/address/${watched.address}/utxo`))
        .map(({ txid, vout, value }) => ({
          outpoint: `${hashText(txid)}:${wholeNumber(vout)}`,
          amount: BigInt(value),
        }))
        .filter(({ amount }) => amount >= this.expected.leastDeposit);
    } catch (error) {
      // Some servers lack the route, and the others refuse it for an address with many outputs.
      if (!(error instanceof Refusal) || server.isPaused) throw error;
      return unspentIn(await history.entries(watched));
    }
  }

  async #read(provider: Provider): Promise<NonNullable<Provider['reading']>> {
    const [newest] = await provider.server.get<{ height: number; timestamp: number }[]>('/blocks');
    const ticks = wholeNumber(newest?.height);
    const tip = { ticks, stale: this.expected.isStale(ticks, wholeNumber(newest?.timestamp)) };
    return (provider.reading = { tip, at: performance.now(), served: new Set() });
  }

  async #fromAny<Result>(work: (provider: Provider) => Promise<Result>): Promise<Result> {
    const errors: Error[] = [];
    const inOrder = [...this.#providers].sort(
      (a, b) => Number(a.server.isPaused) - Number(b.server.isPaused),
    );
    for (const provider of inOrder) {
      try {
        const result = await work(provider);
        this.#providers = [provider, ...this.#providers.filter((other) => other !== provider)];
        return result;
      } catch (error) {
        errors.push(asFailure(error, provider.server.name));
      }
    }
    throw together(errors);
  }
}

function lagging({ server }: Provider): Error {
  return failure(`${server.name} is lagging. Let it catch up, or use another.`);
}

function together(errors: readonly Error[]): Error {
  return failure(errors.map(({ message }) => message).join(' '));
}
