// Why no card was issued, in the user's words. What only an operator can act on is folded away.

import { QuorateError, type ErrorCode, type Provider } from '@quorate/sdk';
import type { VNode } from 'preact';

import { formatDay, listOf } from '../cards/format.js';
import { issuerName } from '../cards/labels.js';
import type { Site } from '../shared/site.js';
import { Notice, UserText } from '../ui/index.js';

interface Props {
  site: Site;
  error: unknown;
  /** Given while the user signs in there. */
  provider?: Provider;
}

type Words = [title: string, text: string];

const LATER = 'Check your connection, and try again in a moment.';
const GENERAL: Partial<Record<ErrorCode, Words>> = {
  busy: ['The issuers are busy', 'Try again in a few minutes.'],
  timeout: ['That took too long', LATER],
  'no-credential': ['The card was deleted meanwhile', 'Get a new card instead.'],
  'storage-failed': ['The card could not be stored', 'Free some space on this device.'],
  'limit-exceeded': ['There is no room for this card', 'Delete a card, or shorten what you typed.'],
  'unsupported-runtime': [
    'The window was blocked',
    'Allow pop-ups for this wallet, and try again.',
  ],
  'unknown-type': [
    'The issuers have changed this card',
    'Reload this page. If that does not help, this wallet’s host has yet to update it.',
  ],
  'unsupported-version': ['This wallet is out of date', 'Reload this page.'],
};

export function Trouble({ site, error, provider }: Props): VNode {
  const [title, text] = (error instanceof QuorateError && wordsFor(site, error, provider)) || [
    'Something went wrong',
    'Try again. If it happens again, pass the details on to whoever runs this wallet.',
  ];
  return (
    <div class="stack tight">
      <Notice tone="bad" title={title}>
        <UserText text={text} />
      </Notice>
      <details class="small muted">
        <summary>Details for support</summary>
        <UserText text={error instanceof Error ? error.message : String(error)} />
      </details>
    </div>
  );
}

function wordsFor(site: Site, error: QuorateError, provider?: Provider): Words | undefined {
  const { code, issuers = [] } = error;
  if (code === 'no-quorum') {
    const silent = listOf(issuers.map((issuer) => issuerName(site, issuer)));
    const text = silent ? `${silent} could not take part.` : LATER;
    return ['Too few issuers are available', `${text} The cards that you have still work.`];
  }
  if (!provider) return code === 'refused' ? refusalOf(site, error) : GENERAL[code];
  const { name } = provider;
  if (code === 'refused')
    return ['You are not signed in', `The sign-in at ${name} was cancelled or not allowed.`];
  if (code === 'unreachable') return [`${name} cannot be reached`, LATER];
  if (code !== 'invalid-attribute') return GENERAL[code];
  return [
    `${name} did not give what this card needs`,
    'Check your profile there, or ask its support.',
  ];
}

/** A policy's own reason is written for the holder. Those of the issuer itself are put into other words. */
function refusalOf(site: Site, { issuer, message }: QuorateError): Words {
  const day = /\d{4}-\d\d-\d\d/.exec(message)?.[0];
  if (message.endsWith('This account has been revoked.')) {
    const text =
      'The issuers have ended its cards, and give it no new ones. If you think that is a mistake, contact them: only they can undo it.';
    return ['Your account has been revoked', text];
  }
  if (day && message.includes('belongs to another wallet')) {
    // Only issuers that can revoke cards offer a reset.
    const text = message.includes('reset the account')
      ? `Restore that wallet’s backup here, and sites will still know you. If that wallet is lost or stolen, ask the issuers to reset your account, which ends its cards. Otherwise, wait until ${formatDay(day)}.`
      : `Restore that wallet’s backup here. Without one, ask the issuers to free your account, or wait until ${formatDay(day)}.`;
    return ['Your account has its cards in another wallet', text];
  }
  if (day && message.includes('It can be valid until'))
    return ['You can no longer get this card', `Your entitlement ended on ${formatDay(day)}.`];
  const title = `${issuer ? issuerName(site, issuer) : 'An issuer'} said no`;
  const reason = message.replace(/^Issuer \d+[^:]*: /, '');
  return [
    title,
    reason.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/, (time) => new Date(time).toLocaleString('en-GB')),
  ];
}
