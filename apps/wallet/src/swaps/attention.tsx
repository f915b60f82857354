// Calls the user to a swap from the wallet's other screens, and from other browser tabs.

import type { SwapStatus } from '@quorate/swap';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';

import { Notice } from '../ui/index.js';
import { runningSwaps, type Services } from './engine.js';
import { OVERVIEW } from './routes.js';
import { explain } from './status-text.js';
import { Deadline, useTick } from './time.js';

const MARK = /^\(.*?\) /;
const TITLE_MS = 500;

/** An offer that waits to be accepted needs nothing more once it is shared. */
function isDue({ next }: SwapStatus): boolean {
  return next.action === 'pay' || next.action === 'save-recovery';
}

/** The swap whose step lapses first, or else one that has a problem. */
export function mostPressing(services: Services): SwapStatus | undefined {
  const all = runningSwaps(services).map(({ status }) => status);
  const [due] = all
    .filter(isDue)
    .sort((a, b) => Number(a.next.by ?? Infinity) - Number(b.next.by ?? Infinity));
  return due ?? all.find(({ problems }) => problems.length > 0);
}

export function useTitleMark(status: SwapStatus | undefined): void {
  const mark = status && (isDue(status) ? '(Your turn) ' : '(Check your swap) ');
  useEffect(() => {
    if (!mark) return undefined;
    const write = (text: string): void => {
      const title = text + document.title.replace(MARK, '');
      if (title !== document.title) document.title = title;
    };
    write(mark);
    // Each screen sets a title of its own.
    const timer = setInterval(() => write(mark), TITLE_MS);
    return () => {
      clearInterval(timer);
      write('');
    };
  }, [mark]);
}

export function Attention({ services }: { services: Services }): VNode | null {
  useTick();
  const status = mostPressing(services);
  if (!status) return null;
  const { by } = status.next;
  return (
    <div class="swap-attention">
      <Notice
        tone="warn"
        title={isDue(status) ? 'It is your turn in a swap' : 'A swap has a problem'}
      >
        <span role="status">
          {isDue(status) ? `${explain(status)[0]}.` : 'The wallet keeps trying.'}
        </span>{' '}
        {isDue(status) && by && (
          <>
            Deadline: <Deadline date={by} />.{' '}
          </>
        )}
        <a href={OVERVIEW}>Go to the swap</a>
      </Notice>
    </div>
  );
}
