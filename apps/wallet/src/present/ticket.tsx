import type { PreviewedTicket } from '@quorate/sdk';
import type { VNode } from 'preact';

import { Notice, UserText } from '../ui/index.js';

/** A window of minutes could mark one visitor, so the user sees its length. */
export function formatTime(time: Date): string {
  return time.toLocaleString('en-GB', { dateStyle: 'long', timeStyle: 'short' });
}

export function TicketTerms({
  scope,
  limit,
  from,
  until,
  left,
  mayRepeat,
}: PreviewedTicket): VNode {
  return (
    <>
      <p>
        You have {left} of {limit} left for <UserText exact text={scope} />.
        <span class="hint">
          They are good from {formatTime(from)} until {formatTime(until)}. The ticket itself does
          not tell the site which one it is, or that you have spent others.
        </span>
      </p>
      {mayRepeat && (
        <Notice tone="warn" title="You may have spent this ticket before">
          This wallet has taken in a backup since these tickets began. If another copy has spent the
          same one, the site refuses it, and can tell that both visits were yours.
        </Notice>
      )}
    </>
  );
}
