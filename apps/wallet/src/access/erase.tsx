// What the user is told before the wallet in this browser gives way to another.

import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

import { Button, Checkbox, Failure, Notice, useAction } from '../ui/index.js';
import { saveLockedCopy } from './new-wallet.js';
import { isSwapRunning } from './running-swaps.js';

/** For a form, which cannot be sent until the box is ticked. */
export function EraseConsent({ isReadable }: { isReadable: boolean }): VNode {
  const [agreed, setAgreed] = useState(false);
  const { busy, error, run } = useAction();
  return (
    <>
      <SwapWarning />
      <Checkbox
        required
        label="Erase the wallet that is in this browser"
        hint={`Its cards, and any coins in its swaps, are lost unless a backup holds them.${isReadable ? ' A locked copy is such a backup, should you remember its passphrase.' : ''}`}
        checked={agreed}
        onChange={setAgreed}
      />
      {isReadable && (
        <Button kind="secondary" icon="download" busy={busy} onClick={() => run(saveLockedCopy)}>
          Save a locked copy
        </Button>
      )}
      <Failure error={error} />
    </>
  );
}

export function SwapWarning(): VNode | null {
  const [isRunning, setRunning] = useState(false);
  useEffect(() => {
    const check = (): void => void isSwapRunning().then(setRunning);
    check();
    // The user may come back from the tab in which a swap began or ended.
    addEventListener('focus', check);
    return () => removeEventListener('focus', check);
  }, []);
  if (!isRunning) return null;
  return (
    <Notice tone="bad" title="A swap is running in another tab">
      Replacing this wallet stops it, and you may lose its coins. Let it finish first.
    </Notice>
  );
}
