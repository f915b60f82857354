import { note, say } from '@quorate/sdk/internal/node';

import type { EscrowStatus, LegStatus, SwapStatus } from '../api/status.js';
import { formatAmount } from '../chains/amount.js';
import type { Chain } from '../chains/driver.js';
import { findChain } from '../protocol/terms.js';

const NO_RELAY =
  'The relay is out of reach. Refunds go on, but a claim needs the pre-signatures that this file lacks.';

/** Prints what has changed in a swap since the last report. */
export class Report {
  #shown = new Set<string>();
  #missesRelay = false;

  constructor(private readonly chains: readonly Chain[]) {}

  /** From now on, warns whenever the relay is not connected. */
  warnOfRelay(status: SwapStatus): void {
    this.#missesRelay = true;
    this.show(status);
  }

  show({ id, legs, next, problems, finished, relayConnected }: SwapStatus): void {
    const current = new Set<string>();
    // A deadline moves a little with every block, so it alone is no change.
    const print = (write: (line: string) => void, text: string, times = ''): void => {
      if (!this.#shown.has(text)) write(`${timeOf(new Date())} ${id} ${text}${times}`);
      current.add(text);
    };
    for (const [k, leg] of legs.entries()) {
      const name = legs.length > 1 ? `leg ${k + 1} ` : '';
      print(say, `${name}${this.#describe(leg)}`, refundTime(leg));
      for (const { kind, id } of leg.transactions) print(say, `${name}${kind} transaction ${id}`);
    }
    if (!finished) {
      const [isWaiting, by] = [next.action === 'return', next.by && timeOf(next.by)];
      const text =
        next.action === 'pay' ? next.text : 'Keep this running until the swap has ended.';
      print(
        say,
        `next: ${text}`,
        by ? ` ${isWaiting ? 'It must be running by' : 'Deadline:'} ${by}.` : '',
      );
      for (const { amount, chain, address } of next.payments.length > 1 ? next.payments : [])
        print(say, `next: Pay ${this.#amount({ amount, chain })} to ${address}.`);
      if (!relayConnected && this.#missesRelay) print(note, `warning: ${NO_RELAY}`);
    }
    // The relay has its own warning above.
    for (const { code, message } of problems)
      if (code !== 'unreachable') print(note, `warning: ${message}`);
    this.#shown = current;
  }

  #describe({ stage, give, take, reason }: LegStatus): string {
    const [own, theirs] = [give, take].map((escrow) => `${this.#amount(escrow)} (${escrow.state})`);
    return `${stage}: you give ${own} and take ${theirs}.${reason ? ` ${reason}` : ''}`;
  }

  #amount({ amount, chain }: Pick<EscrowStatus, 'amount' | 'chain'>): string {
    return `${formatAmount(amount, findChain(this.chains, chain))} on ${chain}`;
  }
}

function refundTime({ give: { state, opens } }: LegStatus): string {
  const isLocked = state === 'funded' || state === 'confirming';
  return isLocked && opens ? ` Your refund opens at ${timeOf(opens)} at the soonest.` : '';
}

function timeOf(date: Date): string {
  return date.toISOString().replace(/\.\d+Z$/, 'Z');
}
