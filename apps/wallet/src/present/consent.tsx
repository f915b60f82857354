import type { Attributes, Credential, Predicate, Preview, PreviewedCredential } from '@quorate/sdk';
import type { ComponentChildren, VNode } from 'preact';

import { formatDay, listOf, rowsOf, Value } from '../cards/format.js';
import { isBirthDate, labelsOf } from '../cards/labels.js';
import type { Site } from '../shared/site.js';
import { Facts, GroupTitle, UserText, type IconName } from '../ui/index.js';
import { TicketTerms } from './ticket.js';

/** All that a preview holds, in plain words. */
export function Consent({
  site,
  preview,
  cards,
  children,
}: {
  site: Site;
  preview: Preview;
  cards: Credential[];
  /** The parts that come first. */
  children: ComponentChildren;
}): VNode {
  const { credentials, pseudonym, ticket } = preview;
  const hasVersions = site.file.credentials.some(({ version }) => version);
  const named = (part: PreviewedCredential, name: string): string =>
    credentials.length > 1
      ? `${labelsOf(site, part).attribute(name)} (card ${credentials.indexOf(part) + 1})`
      : labelsOf(site, part).attribute(name);
  const revealed = credentials.flatMap((part) =>
    rowsOf(
      {
        ...part.attributes,
        ...pinnedBy(part),
        ...Object.fromEntries(part.absent.map((name) => [name, undefined])),
      },
      { ...labelsOf(site, part), attribute: (name) => named(part, name) },
    ),
  );
  const first = credentials[0] as PreviewedCredential;
  // A value that anything is proved of is not promised to stay private: bounds can pin it down.
  const kept = credentials.flatMap((part) => {
    const touched = [
      ...credentials.filter(({ id }) => id === part.id).flatMap(namesIn),
      ...(part.id === first.id ? credentials.flatMap(({ equal }) => Object.values(equal)) : []),
    ];
    const all = Object.keys(cards.find(({ id }) => id === part.id)?.attributes ?? {});
    return all.filter((name) => !touched.includes(name)).map((name) => named(part, name));
  });

  return (
    <div class="panel consent">
      {children}
      <Part icon="eye" title="It will see">
        {revealed.length > 0 ? <Facts rows={revealed} /> : <p>None of your details.</p>}
      </Part>
      <Part icon="check" title="It will get proof that">
        <ul class="stack tight">
          {credentials.map((part, k) => (
            <>
              <li>
                Your {labelsOf(site, part).type}
                {credentials.length > 1 && ` (card ${k + 1})`} is genuine and has not expired
                <span class="hint">
                  It learns {(part.version ?? hasVersions) ? 'the card’s version and ' : ''}which
                  group of issuers signed it, and not the expiry date.
                </span>
              </li>
              {Object.entries(part.predicates).map(([name, predicate]) => (
                <Proved name={name} label={named(part, name)} predicate={predicate ?? {}} />
              ))}
              {Object.entries(part.equal).map(([own, other]) => (
                <li>
                  {named(part, own)} is the same as {named(first, other)}
                </li>
              ))}
            </>
          ))}
          {credentials.length > 1 && <li>These cards belong to one wallet</li>}
        </ul>
      </Part>
      {pseudonym && (
        <Part icon="return" title="It will know you when you return">
          <p>
            By the pseudonym <code>{pseudonym.value.slice(0, 12)}…</code>, which no other site gets.
            {pseudonym.scope !== '' && (
              <>
                {' '}
                It is for <UserText exact text={pseudonym.scope} /> only.
              </>
            )}
          </p>
        </Part>
      )}
      {ticket && (
        <Part icon="clock" title="It will take one ticket">
          <TicketTerms {...ticket} />
        </Part>
      )}
      {kept.length > 0 && (
        <Part icon="hidden" title="It will learn nothing of">
          <p>{listOf(kept)}</p>
        </Part>
      )}
    </div>
  );
}

/** The values that a predicate leaves no choice for. */
function pinnedBy({ predicates }: PreviewedCredential): Attributes {
  return Object.fromEntries(
    Object.entries(predicates).flatMap(([name, { min, max, oneOf = [] } = {}]) => {
      if (min !== undefined && min === max) return [[name, min]];
      return new Set(oneOf.map(String)).size === 1 ? [[name, oneOf[0]]] : [];
    }),
  );
}

function namesIn({ attributes, predicates, equal }: PreviewedCredential): string[] {
  return Object.keys({ ...attributes, ...predicates, ...equal });
}

export function Part(props: { icon: IconName; title: string; children: ComponentChildren }): VNode {
  return (
    <section class="stack tight" aria-label={props.title}>
      <GroupTitle as="h2" icon={props.icon}>
        {props.title}
      </GroupTitle>
      {props.children}
    </section>
  );
}

export function Proved(props: {
  name: string;
  label: string;
  predicate: Predicate;
  isUnmet?: boolean;
}): VNode {
  const { name, label, predicate, isUnmet } = props;
  const { min, max, oneOf } = predicate;
  const bound = (value: number | string, ofDay: string, ofNumber: string): string =>
    `${label} is ${typeof value === 'string' ? `${formatDay(value)} or ${ofDay}` : `${value} or ${ofNumber}`}`;
  const age = isBirthDate(name) && typeof max === 'string' ? yearsSince(max) : 0;
  return (
    <>
      {min !== undefined && <li>{bound(min, 'later', 'more')}</li>}
      {max !== undefined && age <= 0 && <li>{bound(max, 'earlier', 'less')}</li>}
      {max !== undefined && age > 0 && (
        <li>
          You are {age} or older
          <span class="hint">{bound(max, 'earlier', 'less')}.</span>
        </li>
      )}
      {oneOf && (
        <li>
          {label} is one of:{' '}
          {oneOf.map((value, k) => (
            <>
              {k > 0 && ', '}
              <Value exact value={value} />
            </>
          ))}
          {!isUnmet && (
            <span class="hint">If only one of these could be yours, the site learns it.</span>
          )}
        </li>
      )}
    </>
  );
}

function yearsSince(day: string): number {
  const today = new Date().toISOString().slice(0, 10);
  const years = Number(today.slice(0, 4)) - Number(day.slice(0, 4));
  return today.slice(5) < day.slice(5) ? years - 1 : years;
}
