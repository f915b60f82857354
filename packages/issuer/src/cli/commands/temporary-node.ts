import { setTimeout as sleep } from 'node:timers/promises';

import { Issuer } from '../../issuer.js';
import type { Config } from '../config/config.js';
import { nodeOptions } from '../config/node-options.js';
import { warn } from '../io/terminal.js';

const PEER_WAIT = 5_000;

/** The node, run by a ceremony's command while `serve` is not running. It issues nothing. */
export class TemporaryNode {
  private constructor(
    readonly issuer: Issuer,
    /** The issuers that have been linked to in the newest epoch. */
    private readonly met: ReadonlySet<number>,
  ) {}

  static async start(config: Config): Promise<TemporaryNode> {
    const met = new Set<number>();
    // Unlike a refusal, an outage sends a wallet on to other issuers.
    const outage = new Error('This node runs only for a ceremony.');
    const node = await Issuer.listen({
      ...(await nodeOptions(config)),
      refresh: { join: config.refresh?.join },
      threads: 0,
      policy: () => Promise.reject(outage),
      onError: (error) => error.cause !== outage && warn(error.message),
      onEvent: (event) => {
        if (event.type === 'epoch') met.clear();
        if (event.type === 'link' && event.up) met.add(event.issuer);
      },
    });
    return new TemporaryNode(node, met);
  }

  /** A peer that has linked has the new certificate. One that has not may still need ours. */
  async awaitPeers(interrupted: AbortSignal): Promise<void> {
    const deadline = performance.now() + PEER_WAIT;
    const allMet = (): boolean =>
      this.issuer.status().links.every(({ issuer }) => this.met.has(issuer));
    while (!allMet() && !interrupted.aborted && performance.now() < deadline) await sleep(50);
  }
}
