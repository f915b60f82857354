import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';

import { Button, Failure, Form, Input, useAction } from '../ui/index.js';
import { WeakPassphrase } from './new-wallet.js';

const WEAK =
  'That is too easy to guess. Use at least 10 characters, and no repetition or sequence.';

interface Props {
  verb?: string;
  label?: string;
  onCreate: (passphrase: string, values: FormData) => Promise<void>;
  /** What stands above the two fields. */
  before?: ComponentChildren;
  children?: ComponentChildren;
}

/** Asks twice for a new passphrase. */
export function CreateForm(props: Props): VNode {
  const { verb = 'Create wallet', label = 'Passphrase', onCreate, before, children } = props;
  const { busy, error, run } = useAction();
  const [faults, setFaults] = useState<{ first?: string; second?: string }>({});
  const clear = (): void => setFaults({});
  const submit = (values: FormData): void => {
    const passphrase = values.get('passphrase') as string;
    if (passphrase !== values.get('repeated'))
      return setFaults({ second: 'The two do not match.' });
    run(() =>
      onCreate(passphrase, values).catch((error: unknown) => {
        if (!(error instanceof WeakPassphrase)) throw error;
        setFaults({ first: WEAK });
      }),
    );
  };
  return (
    <Form onSubmit={submit}>
      {before}
      <Input
        type="password"
        label={label}
        autocomplete="new-password"
        hint="Four unrelated words work well. Nobody can reset it for you."
        error={faults.first}
        onValue={clear}
      />
      <Input
        type="password"
        label={`Repeat the ${label.toLowerCase()}`}
        name="repeated"
        autocomplete="new-password"
        error={faults.second}
        onValue={clear}
      />
      {children}
      <Failure error={error} />
      <Button type="submit" busy={busy}>
        {busy ? 'Encrypting your wallet…' : verb}
      </Button>
    </Form>
  );
}
