// What came of pressing Share.

import type { VNode } from 'preact';

import { codeOf } from '../shared/errors.js';
import { Busy, Notice } from '../ui/index.js';
import { End } from './parts.js';
import type { Sent } from './request.js';

const FAILURES = {
  closed: ['Nothing was sent', 'The site’s window has been closed. Open the site, and ask again.'],
  'unknown-request': [
    'The site is no longer waiting',
    'Its request has run out, or has been answered already. Go back to the site, and ask again.',
  ],
  refused: [
    'The site did not accept your answer',
    'It has seen what you shared. Go back to the site and ask again, or contact it.',
  ],
} as const;

export type Ending = Sent | keyof typeof FAILURES;

/** It throws if another try may work. */
export function endingAfter(sending: Promise<Sent>): Promise<Ending> {
  return sending.catch((cause: unknown) => {
    const code = codeOf(cause);
    if (code && code in FAILURES) return code as Ending;
    const message =
      'The site has not confirmed your answer. Check your connection, or wait a minute, and share again.';
    throw new Error(message, { cause });
  });
}

export function EndingScreen({ ending }: { ending: Ending }): VNode {
  if (ending === 'accepted') {
    return (
      <End title="Shared">
        <Busy>Returning to the site…</Busy>
      </End>
    );
  }
  if (ending === 'received') {
    return (
      <End title="Shared">
        <p>The site has your answer. Go on where you started.</p>
      </End>
    );
  }
  if (ending === 'unconfirmed') {
    return (
      <End title="Now check the site">
        <p>
          This site does not tell your wallet whether an answer has arrived. If its page was
          reloaded or left after it asked, it got nothing: ask again there.
        </p>
      </End>
    );
  }
  const [title, reason] = FAILURES[ending];
  return (
    <End title={title}>
      <Notice tone="warn">{reason}</Notice>
    </End>
  );
}
