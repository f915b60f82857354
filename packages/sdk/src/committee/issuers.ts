import { addressesOf } from '../protocol/addresses.js';
import type { CommitteeFile } from '../protocol/file.js';
import { Suspicion } from './choice.js';
import { Connection, type ConnectionOptions } from './connection.js';
import type { Handle } from './handle.js';

/** The issuers of one epoch, and what all calls have learnt of them. */
export class Issuers {
  readonly connections: readonly Connection[];
  /** Of the epoch's certificate, in hex. */
  readonly digest: string;
  readonly suspicion = new Suspicion();
  /** Each is called on retirement. An AbortSignal would warn of so many listeners in Node. */
  readonly listeners = new Set<() => void>();
  /** Whether a later epoch has begun, or the committee is closed. */
  isRetired = false;

  constructor(
    readonly committee: Handle,
    readonly file: CommitteeFile,
    options: ConnectionOptions,
  ) {
    this.digest = options.epoch.digest;
    this.connections = this.file.issuers.map(
      (issuer, index) => new Connection(index + 1, addressesOf(issuer), options),
    );
  }

  /** In Unix seconds: the median of our clock and the issuers', so that a few wrong ones do no harm. */
  now(): number {
    const ready = this.connections.filter(({ ready }) => ready);
    const offsets = [0, ...ready.map(({ clockOffset }) => clockOffset)].sort((a, b) => a - b);
    return Math.floor(Date.now() / 1000 + (offsets[offsets.length >> 1] ?? 0));
  }

  /** Interrupts the calls in progress, and gives the connections that are still dialling. */
  retire(): Connection[] {
    this.isRetired = true;
    for (const listener of this.listeners) listener();
    for (const connection of this.connections) connection.retire();
    this.committee.release();
    return this.connections.filter(({ dialling }) => dialling !== undefined);
  }
}
