import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';

import { Button, Failure, Form, Input, useAction } from '../ui/index.js';

const SHORTEST = 10;

interface Props {
  onCreate: (passphrase: string) => Promise<void>;
  children?: ComponentChildren;
}

export function CreateForm({ onCreate, children }: Props): VNode {
  const { busy, error, run } = useAction();
  const [faults, setFaults] = useState<{ first?: string; second?: string }>({});
  const clear = (): void => setFaults({});
  const submit = (values: FormData): void => {
    const passphrase = values.get('passphrase') as string;
    if (passphrase.length < SHORTEST) setFaults({ first: `Use at least ${SHORTEST} characters.` });
    else if (passphrase !== values.get('repeated')) setFaults({ second: 'The two do not match.' });
    else run(() => onCreate(passphrase));
  };
  return (
    <Form onSubmit={submit}>
      <Input
        label="Passphrase"
        name="passphrase"
        type="password"
        autocomplete="new-password"
        hint="Four unrelated words work well. Nobody can reset it for you."
        error={faults.first}
        onValue={clear}
      />
      <Input
        label="Repeat the passphrase"
        name="repeated"
        type="password"
        autocomplete="new-password"
        error={faults.second}
        onValue={clear}
      />
      {children}
      <Failure error={error} />
      <Button type="submit" busy={busy}>
        {busy ? 'Encrypting your wallet…' : 'Create wallet'}
      </Button>
    </Form>
  );
}
