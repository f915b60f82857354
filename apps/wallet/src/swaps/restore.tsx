import type { VNode } from 'preact';

import { Button, Failure, Form, go, Input, Screen, toast, useAction } from '../ui/index.js';
import type { Services } from './engine.js';
import { BACK, OVERVIEW } from './routes.js';

/** Just enough for the engine to see that a file is too large. */
const MAX_READ = 16 * 2 ** 20 + 1;

export function Restore({ services }: { services: Services }): VNode {
  const { busy, error, run } = useAction();
  const restore = async (form: FormData): Promise<void> => {
    const file = await (form.get('file') as File).slice(0, MAX_READ).arrayBuffer();
    const secret = (form.get('passphrase') as string) || undefined;
    await services.swaps.restore(new Uint8Array(file), { passphrase: secret, key: secret });
    toast('The swap is restored.');
    go(OVERVIEW);
  };
  return (
    <Screen
      title="Use a recovery file"
      back={BACK}
      lead="If the wallet that began a swap is lost, this one can claim or refund in its place. The coins go to the address that the swap began with. In this demo, only the first browser has that address’s key."
    >
      <Form class="panel stack" onSubmit={(form) => run(() => restore(form))}>
        <Input
          label="Recovery file"
          name="file"
          type="file"
          required
          hint="Take the last one that you saved for the swap."
        />
        <Input
          type="password"
          label="The file’s passphrase"
          hint="The one that the wallet had when the file was saved."
        />
        <Failure error={error} />
        <Button fit type="submit" busy={busy}>
          Restore the swap
        </Button>
      </Form>
    </Screen>
  );
}
