// Acts as the operators of a local committee, who revoke or reset an account together.

import { setTimeout as sleep } from 'node:timers/promises';

import type { AbortOptions } from '@quorate/sdk';
import { abortable, expectAbortable, QuorateError } from '@quorate/sdk/internal/runtime';
import pLimit from 'p-limit';

import type { Issuer } from './issuer.js';
import type { Approved, ResetOptions } from './types/revocation.js';

const TIMEOUT = 30_000;
const POLL = 20;

interface LocalOrders {
  revoke(account: string, options?: AbortOptions): Promise<void>;
  reset(account: string, options?: Omit<ResetOptions, 'again'>): Promise<void>;
}

export function localOrders(nodes: readonly Issuer[], threshold: number): LocalOrders {
  const turns = pLimit(1);
  const running = (): Issuer[] => {
    const up = nodes.filter((node) => node.status().state !== 'closing');
    if (up.length >= threshold) return up;
    throw new QuorateError(
      'no-quorum',
      `An order takes ${threshold} issuers, and ${up.length} are running.`,
    );
  };
  const order = async (
    account: string,
    approve: (node: Issuer) => Promise<Approved>,
    signal: AbortSignal | undefined,
  ): Promise<void> => {
    let generation: number | undefined;
    // Only t, since a further approval could come after the order, and be one for the next generation.
    for (const node of running().slice(0, threshold)) ({ generation } = await approve(node));
    const isDone = async (node: Issuer): Promise<boolean> =>
      (await node.revocations({ account })).some(
        (each) => each.generation === generation && each.state === 'done',
      );
    const deadline = performance.now() + TIMEOUT;
    while ((await Promise.all(running().map(isDone))).includes(false)) {
      if (performance.now() > deadline)
        throw new QuorateError('timeout', 'No head has listed the order in time.');
      await abortable(sleep(POLL), signal);
    }
  };
  return {
    async revoke(account, options = {}) {
      const { signal } = expectAbortable(options);
      const approve = (node: Issuer): Promise<Approved> =>
        node.revoke(account, { again: true, signal });
      await abortable(turns(order, account, approve, signal), signal);
    },
    async reset(account, options = {}) {
      const { lift, signal } = expectAbortable(options, ['lift']);
      const approve = (node: Issuer): Promise<Approved> =>
        node.reset(account, { again: true, lift, signal });
      await abortable(turns(order, account, approve, signal), signal);
    },
  };
}
