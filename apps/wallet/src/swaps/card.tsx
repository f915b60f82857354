import type { VNode } from 'preact';
import { useId } from 'preact/hooks';

import { Badge, Notice, UserText } from '../ui/index.js';
import { CardActions } from './card-actions.js';
import { DropLeg } from './drop-leg.js';
import type { SwapProps } from './engine.js';
import { useKeepFocus } from './keep-focus.js';
import { Leg } from './leg.js';
import { NextStep } from './next-step.js';
import { plainMessage } from './plain-words.js';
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
          {!finished &&
            !status.relayConnected &&
            problems.length === 0 &&
            ' · Connecting to the relay…'}
        </p>
      </div>
      {!finished && <NextStep {...props} />}
      {problems.length > 0 && (
        <Notice tone="warn" title="Something failed, and the wallet keeps trying">
          {problems.map((problem) => (
            <p class="small">
              <UserText text={plainMessage(services.demo, problem)} />
            </p>
          ))}
        </Notice>
      )}
      {legs.map((leg, k) =>
        legs.length > 1 ? (
          <div class="leg stack" role="group" aria-labelledby={`${id}-${k}`}>
            <h3 id={`${id}-${k}`}>{`${k + 1}. ${trades[k]}`}</h3>
            <Leg services={services} leg={leg} status={status} />
            <DropLeg {...props} index={k} />
          </div>
        ) : (
          <Leg services={services} leg={leg} status={status} />
        ),
      )}
      {finished && status.watchedUntil && (
        <p class="small muted">
          If a payment of yours is still on its way, the wallet sends it back. For that it keeps
          this swap until {clockTime(status.watchedUntil)}.
        </p>
      )}
      <SkipAhead {...props} />
      <CardActions {...props} />
    </article>
  );
}
