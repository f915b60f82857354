// Fee estimates from one Esplora server, by whichever route it has.

import { failure } from '../../common/errors.js';
import { asFailure, usableEstimates, type Fees } from './backend.js';
import type { EsploraServer } from './esplora-server.js';

interface Route {
  path: string;
  read(reply: Record<string, unknown>): Fees;
}

const ROUTES: readonly Route[] = [
  {
    path: '/fee-estimates',
    read: (rates) => ({
      estimates: usableEstimates(Object.entries(rates).map(([key, rate]) => [Number(key), rate])),
      minimum: 0,
    }),
  },
  {
    // mempool.space and its forks have dropped the other route, or are about to.
    path: '/v1/fees/recommended',
    read: ({ fastestFee, halfHourFee, hourFee, minimumFee }) => ({
      estimates: usableEstimates([
        [1, fastestFee],
        [3, halfHourFee],
        [6, hourFee],
      ]),
      minimum: typeof minimumFee === 'number' ? minimumFee : 0,
    }),
  },
];

export class EsploraFees {
  /** The one that last served comes first. */
  #routes = ROUTES;

  constructor(private readonly server: EsploraServer) {}

  async read(): Promise<Fees> {
    let empty: Fees | undefined;
    let fault: Error | undefined;
    for (const route of this.#routes) {
      try {
        const reply = await this.server.find<Record<string, unknown>>(route.path);
        if (reply === undefined) continue;
        const fees = route.read(reply);
        if (fees.estimates.length === 0) {
          empty = fees;
          continue;
        }
        this.#routes = [route, ...ROUTES.filter((other) => other !== route)];
        return fees;
      } catch (error) {
        fault ??= asFailure(error, this.server.name);
      }
    }
    if (empty) return empty;
    const paths = ROUTES.map(({ path }) => path).join(' nor ');
    throw fault ?? failure(`${this.server.name} has neither ${paths}.`);
  }
}
