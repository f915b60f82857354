import type { VNode } from 'preact';

import { codeOf } from '../shared/errors.js';
import { Button, Failure, Form, Input, Notice, useAction } from '../ui/index.js';

export function UnlockForm(props: { onUnlock: (passphrase: string) => Promise<void> }): VNode {
  const { busy, error, run } = useAction();
  const code = codeOf(error);
  return (
    <Form onSubmit={(values) => run(() => props.onUnlock(values.get('passphrase') as string))}>
      <Input
        type="password"
        required
        autofocus
        label="Passphrase"
        error={code === 'wrong-passphrase' ? 'That is not the passphrase. Try again.' : undefined}
      />
      {code === 'damaged' ? (
        <Notice tone="bad">The wallet in this browser is damaged. Restore a backup.</Notice>
      ) : (
        code !== 'wrong-passphrase' && <Failure error={error} />
      )}
      <Button type="submit" busy={busy}>
        {busy ? 'Unlocking…' : 'Unlock'}
      </Button>
    </Form>
  );
}
