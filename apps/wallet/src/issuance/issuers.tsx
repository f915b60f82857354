import type { VNode } from 'preact';

import { formatDate, rowsOf } from '../cards/format.js';
import { issuerName, type Labels } from '../cards/labels.js';
import type { Site } from '../shared/site.js';
import { Badge, Facts, GroupTitle } from '../ui/index.js';
import type { CardField } from './fields.js';
import type { Issuance, IssuerPart, CardRequest } from './issue.js';

interface Props {
  site: Site;
  labels: Labels;
  /** The name of the provider that the user has signed in at. */
  provider: string | undefined;
  issuance: Issuance;
  request: CardRequest;
  fields: CardField[];
}

/** Each issuer's part in a request, and what it did and did not get to see. */
export function Issuers(props: Props): VNode {
  const { step, issuers } = props.issuance;
  const isOver = step === 'done' || step === 'failed';
  return (
    <section class="stack">
      <h2>What each issuer saw</h2>
      <ul class="issuers">
        {issuers.map((part, index) => (
          <li class={part.wasAsked ? 'panel stack' : 'panel stack unasked'}>
            <div class="row apart">
              <h3>{issuerName(props.site, index + 1)}</h3>
              <State part={part} step={step} />
            </div>
            {part.wasAsked ? (
              <View {...props} part={part} issuer={index + 1} />
            ) : (
              <p class="muted small">
                {part.sawSignIn &&
                  `It saw all that ${props.provider} told it, to tie your account to this wallet.`}
                {!part.sawSignIn &&
                  (isOver ? 'It was sent none of your details.' : 'Nothing so far.')}
              </p>
            )}
          </li>
        ))}
      </ul>
      {issuers.some(({ report }) => report) && (
        <p class="hint">
          <span class="badge demo">Demo only</span> The values above are the issuers’ own reports of
          what reached them. Like any server, they also see your network address.
        </p>
      )}
    </section>
  );
}

function State({ part, step }: { part: IssuerPart; step: Issuance['step'] }): VNode {
  if (part.state === 'failed') {
    return (
      <Badge tone="bad" icon="cross">
        {part.wasAsked || part.sawSignIn ? 'Did not sign' : 'No answer'}
      </Badge>
    );
  }
  if (part.state === 'answered') {
    return (
      <Badge tone="good" icon="check">
        Signed
      </Badge>
    );
  }
  if (step === 'done') return <Badge>Not needed</Badge>;
  if (step === 'failed') return <Badge>{part.wasAsked ? 'Did not finish' : 'Not asked'}</Badge>;
  return part.state === 'asked' ? <Badge tone="warn">Signing…</Badge> : <Badge>Waiting</Badge>;
}

function View({
  part: { report },
  issuance,
  request,
  fields,
  labels,
  provider,
  issuer,
}: Props & { part: IssuerPart; issuer: number }): VNode {
  const sent = fields.filter(({ hidden, owner = issuer }) => !hidden && owner === issuer);
  const seen =
    report?.attributes ??
    Object.fromEntries(sent.map(({ name }) => [name, request.attributes[name]]));
  const expires = report ? new Date(report.expires) : issuance.card?.expires;
  const rows: [string, VNode | string][] = rowsOf(seen, labels);
  if (provider) rows.unshift(['Sign-in', `All that ${provider} told it`]);
  if (expires) rows.push(['Expiry', formatDate(expires, 'UTC')]);
  if (!request.hideSignature) rows.push(['Signature', 'One part of it']);
  const unseen = [
    ...fields.filter(({ name }) => !(name in seen)).map(({ label }) => label),
    'Your wallet’s secret',
    ...(request.hideSignature ? ['Any part of the signature'] : []),
  ];
  return (
    <>
      <div class="small seen">
        <GroupTitle as="h4" icon="eye">
          Saw
        </GroupTitle>
        <Facts rows={rows} />
      </div>
      <div class="small stack tight unseen">
        <GroupTitle as="h4" icon="hidden">
          Your wallet kept back
        </GroupTitle>
        <ul>
          {unseen.map((text) => (
            <li>{text}</li>
          ))}
        </ul>
      </div>
    </>
  );
}
