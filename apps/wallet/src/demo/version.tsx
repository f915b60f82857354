import type { CommitteeFile } from '@quorate/sdk';
import type { VNode } from 'preact';

import type { Site } from '../shared/site.js';
import { Button, DemoOnly, Failure, focusHeading, toast, useAction } from '../ui/index.js';
import { callDemo } from './api.js';

/** Has the demo's issuers move to the second version of their card. */
export function VersionSwitch({
  site,
  onChanged,
}: {
  site: Site;
  onChanged: () => void;
}): VNode | null {
  const { busy, error, run } = useAction();
  const upgrade = async (): Promise<void> => {
    // A deployed wallet gets the new file when it is next published and loaded.
    site.file = await callDemo<CommitteeFile>('demo/version', {});
    onChanged();
    toast('The issuers now give version 2.');
    focusHeading();
  };
  if (site.file.epoch > 1) return null;
  return (
    <DemoOnly title="Change the card">
      <div class="row apart">
        <p>
          The issuers add a city to it. Your card goes on working, and the shop follows by itself.
        </p>
        <Button kind="secondary" busy={busy} onClick={() => run(upgrade)}>
          Move to version 2
        </Button>
      </div>
      <Failure error={error} />
    </DemoOnly>
  );
}
