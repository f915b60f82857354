import type { EscrowStatus, LegStatus, SwapStatus } from '@quorate/swap';
import type { ComponentChildren, VNode } from 'preact';

import { Facts, Notice } from '../ui/index.js';
import type { Services } from './engine.js';
import { Payout } from './payout.js';
import { Share } from './share.js';
import { Deadline } from './time.js';
import { Timeline } from './timeline.js';
import { ESCROW_STATES, outcomeOf, TRANSACTIONS, WAITS } from './status-text.js';

interface Props {
  services: Services;
  leg: LegStatus;
  status: SwapStatus;
}

/** The swap with one counterparty. */
export function Leg({ services, leg, status }: Props): VNode {
  const outcome = outcomeOf(services.demo, leg);
  const transactions = transactionRows(leg);
  return (
    <>
      {status.legs.length > 1 && leg.waitingFor && (
        <p class="small">
          {WAITS[leg.waitingFor]}
          {leg.waitEnds && leg.waitingFor !== 'other-legs' && (
            <>
              {' '}
              The wait ends by <Deadline date={leg.waitEnds} />.
            </>
          )}
        </p>
      )}
      {leg.stage === 'offered' && <Share offer={leg.offer} />}
      {outcome ? (
        <Notice tone={outcome[0]} title={outcome[1]}>
          {leg.reason}
        </Notice>
      ) : (
        <Timeline leg={leg} role={status.role} isBrief={status.legs.length > 1} />
      )}
      {leg.give.opens && <Facts rows={escrowRows(leg, leg.give.opens)} />}
      <Payout services={services} leg={leg} />
      {transactions.length > 0 && (
        <details class="small">
          <summary>Transactions</summary>
          <Facts rows={transactions} />
        </details>
      )}
    </>
  );
}

function transactionRows({ give, take, transactions }: LegStatus): [string, ComponentChildren][] {
  const later = transactions.filter(({ kind }) => kind !== 'lock');
  const named: [string, string | undefined][] = [
    ['Your lock', give.transaction],
    ['Their lock', take.transaction],
    ...later.map(({ kind, id }): [string, string] => [TRANSACTIONS[kind] ?? kind, id]),
  ];
  return named.filter(([, id]) => id).map(([name, id]) => [name, <code>{id}</code>]);
}

/** For a payment or a payout that is not final yet. */
function progressOf({ state, confirmations, spendConfirmations }: EscrowStatus): string {
  if (state === 'unknown' || state === 'empty') return '';
  const { have, needed } =
    state === 'claimed' || state === 'refunded' ? spendConfirmations : confirmations;
  return have < needed ? ` (${have} of ${needed} ${needed === 1 ? 'block' : 'blocks'})` : '';
}

function escrowRows({ give, take }: LegStatus, opens: Date): [string, ComponentChildren][] {
  const rows: [string, ComponentChildren][] = [
    ['Your coins', ESCROW_STATES.give[give.state] + progressOf(give)],
    ['Their coins', ESCROW_STATES.take[take.state] + progressOf(take)],
  ];
  if (give.state !== 'claimed' && give.state !== 'refunded')
    rows.push(['Your lock opens', <Deadline date={opens} />]);
  return rows;
}
