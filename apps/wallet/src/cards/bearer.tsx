import type { VNode } from 'preact';

import { Notice } from '../ui/index.js';
import { formatDate } from './format.js';

/** What sets a card's W3C copy apart from the card, for whoever is about to show or save it. */
export function BearerWarning({ expires }: { expires: Date }): VNode {
  return (
    <Notice tone="warn" title="The copy is not tied to you">
      <ul class="stack tight bearer">
        <li>Anyone who has the copy can show it as their own.</li>
        <li>It cannot be revoked, even if it is stolen.</li>
        <li>A site learns its end date, {formatDate(expires, 'UTC')}.</li>
        <li>A site cannot recognise you by it, except from the details that you show.</li>
      </ul>
    </Notice>
  );
}
