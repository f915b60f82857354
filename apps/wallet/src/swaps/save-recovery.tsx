import type { Swap } from '@quorate/swap';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { codeOf } from '../shared/errors.js';
import { Button, Failure, saveFile, useAction } from '../ui/index.js';

export function downloadRecovery(swap: Swap): void {
  saveFile(`quorate-swap-${swap.id}.json`, swap.recoveryFile());
}

/** A page cannot know whether a download was kept, so the user says so. */
export function SaveRecovery({ swap }: { swap: Swap }): VNode {
  const [isDownloaded, setDownloaded] = useState(false);
  const { busy, error, run } = useAction();
  const download = (): void => {
    downloadRecovery(swap);
    setDownloaded(true);
  };
  const confirm = (): Promise<void> =>
    swap.confirmRecoverySaved().catch((cause: unknown) => {
      if (codeOf(cause) !== 'invalid-argument') throw cause;
      setDownloaded(false);
      throw new Error('The swap has moved on since that file. Download it again.', { cause });
    });
  return (
    <>
      <Failure error={error} />
      <div class="row">
        <Button kind={isDownloaded ? 'secondary' : 'primary'} icon="download" onClick={download}>
          Download the file
        </Button>
        {isDownloaded && (
          <Button icon="check" busy={busy} onClick={() => run(confirm)}>
            I have saved it
          </Button>
        )}
      </div>
    </>
  );
}
