import type { LegStatus, SwapStatus } from '@quorate/swap';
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
      {leg.transactions.length > 0 && (
        <details class="small">
          <summary>Transactions</summary>
          <Facts
            rows={leg.transactions.map(({ kind, id }) => [
              TRANSACTIONS[kind] ?? kind,
              <code>{id}</code>,
            ])}
          />
        </details>
      )}
    </>
  );
}

function escrowRows({ give, take }: LegStatus, opens: Date): [string, ComponentChildren][] {
  const rows: [string, ComponentChildren][] = [
    ['Your coins', ESCROW_STATES.give[give.state]],
    ['Their coins', ESCROW_STATES.take[take.state]],
  ];
  if (give.state !== 'claimed' && give.state !== 'refunded')
    rows.push(['Your lock opens', <Deadline date={opens} />]);
  return rows;
}
