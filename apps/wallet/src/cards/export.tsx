import type { Credential, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { Button, Confirm, saveFile, toast } from '../ui/index.js';
import { BearerWarning } from './bearer.js';

/** Saves a card's W3C copy as a file, if it has one that is still valid. */
export function ExportCopy({ wallet, card }: { wallet: Wallet; card: Credential }): VNode | null {
  const [isAsking, setAsking] = useState(false);
  if (!card.w3c || card.w3c.expires.getTime() <= Date.now()) return null;
  const save = async (): Promise<void> => {
    const { exportW3c } = await import('@quorate/sdk/w3c');
    const copy = await exportW3c({ wallet, credential: card.id });
    saveFile(`${card.type}.json`, JSON.stringify(copy, undefined, 2), 'application/json');
    toast('Copy saved.');
  };
  return (
    <>
      <Button kind="quiet" icon="download" onClick={() => setAsking(true)}>
        Export
      </Button>
      {isAsking && (
        <Confirm
          title="Save a copy for another wallet?"
          verb="Save copy"
          onConfirm={save}
          onClose={() => setAsking(false)}
        >
          <p>
            The file is for wallets that take W3C credentials. It holds all of this card’s details,
            and no passphrase protects it. Delete it once the other wallet has it.
          </p>
          <BearerWarning expires={card.w3c.expires} />
        </Confirm>
      )}
    </>
  );
}
