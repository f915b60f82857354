import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

import type { Site } from '../shared/site.js';
import { announce, DemoOnly, Failure, Notice, useAction } from '../ui/index.js';
import { issuerStates, setOnline, type IssuerStates } from './api.js';
import { Switch } from './switch.js';

/** Stops and starts the demo's issuers. */
export function IssuerSwitches({ site }: { site: Site }): VNode {
  const [states, setStates] = useState<IssuerStates>();
  const { error, run } = useAction();
  useEffect(() => run(() => issuerStates().then(setStates)), []);
  const { threshold, issuers } = site.file;
  return (
    <DemoOnly title="Take an issuer offline">
      <p>
        Each switch really stops or starts that issuer’s process. Any {threshold} of the{' '}
        {issuers.length} can sign a card. An account’s first card takes one more, to tie it to this
        wallet.
      </p>
      <Failure error={error} />
      {states && states.committee !== site.committee ? (
        <Notice tone="warn">The demo has started again with new issuers. Reload this page.</Notice>
      ) : (
        states?.online.map((online, index) => (
          <IssuerSwitch key={index} issuer={index + 1} online={online} onChanged={setStates} />
        ))
      )}
    </DemoOnly>
  );
}

interface SwitchProps {
  issuer: number;
  online: boolean;
  onChanged: (states: IssuerStates) => void;
}

function IssuerSwitch({ issuer, online, onChanged }: SwitchProps): VNode {
  const { busy, error, run } = useAction();
  const flip = async (): Promise<void> => {
    onChanged(await setOnline(issuer, !online));
    announce(`Issuer ${issuer} is ${online ? 'offline' : 'online'}.`);
  };
  const [steady, moving] = online ? ['Online', 'Stopping…'] : ['Offline', 'Starting…'];
  return (
    <div class="stack tight">
      <Switch checked={online} busy={busy} state={busy ? moving : steady} onFlip={() => run(flip)}>
        Issuer {issuer}
      </Switch>
      <Failure error={error} />
    </div>
  );
}
