import type { VNode } from 'preact';
import { useId } from 'preact/hooks';

import { Badge, Notice, UserText } from '../ui/index.js';
import { CardActions } from './card-actions.js';
import type { SwapProps } from './engine.js';
import { useKeepFocus } from './keep-focus.js';
import { Leg } from './leg.js';
import { NextStep } from './next-step.js';
import { SkipAhead } from './skip-ahead.js';
import { clockTime } from './time.js';
import { badgeOf, tradeText } from './status-text.js';

/** One swap or batch: what to do next, and where each leg stands. */
export function SwapCard({ services, swap }: Omit<SwapProps, 'status'>): VNode {
  const { status } = swap;
  const { legs, role, restored, finished, problems } = status;
  const props = { services, swap, status };
  const id = useId();
  const [tone, label] = badgeOf(status);
  const trades = legs.map((leg) => tradeText(services.demo, leg));
  const origin = restored ? 'Restored' : role === 'chooser' ? 'Your offer' : 'Their offer';
  return (
    <article class="swap panel stack" aria-labelledby={id} {...useKeepFocus()}>
      <div class="stack tight">
        <div class="row apart">
          <h2 id={id}>{legs.length > 1 ? `Batch of ${legs.length} swaps` : trades[0]}</h2>
          <Badge tone={tone}>{label}</Badge>
        </div>
        <p class="small muted">
          {origin} · {clockTime(status.created)}
          {restored && ' · Pays out to the address that it began with'}
          {!finished && !status.relayConnected && ' · Connecting to the relay…'}
        </p>
      </div>
      {!finished && <NextStep {...props} />}
      {problems.length > 0 && (
        <Notice tone="warn" title="Something failed, and the wallet keeps trying">
          {problems.map(({ message }) => (
            <p class="small">
              <UserText text={message} />
            </p>
          ))}
        </Notice>
      )}
      {legs.map((leg, k) =>
        legs.length > 1 ? (
          <div class="leg stack" role="group" aria-labelledby={`${id}-${k}`}>
            <h3 id={`${id}-${k}`}>{`${k + 1}. ${trades[k]}`}</h3>
            <Leg demo={services.demo} leg={leg} status={status} />
          </div>
        ) : (
          <Leg demo={services.demo} leg={leg} status={status} />
        ),
      )}
      <SkipAhead {...props} />
      <CardActions {...props} />
    </article>
  );
}
