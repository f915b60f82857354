import type { VNode } from 'preact';

import { Button, Failure, Form, go, Input, Screen, toast, useAction } from '../ui/index.js';
import type { Services } from './engine.js';
import { usePayout } from './payout.js';
import { plainly } from './plain-words.js';
import { BACK, OVERVIEW } from './routes.js';

/** Just enough for the engine to see that a file is too large. */
const MAX_READ = 16 * 2 ** 20 + 1;

export function Restore({ services }: { services: Services }): VNode {
  const { busy, error, run } = useAction();
  const { demo, swaps } = services;
  const payout = usePayout(services);
  const restore = async (form: FormData): Promise<void> => {
    const addresses = payout.read();
    if (!addresses) return;
    const file = await (form.get('file') as File).slice(0, MAX_READ).arrayBuffer();
    const secret = (form.get('passphrase') as string) || undefined;
    const known = swaps.list().map(({ id }) => id);
    const options = { passphrase: secret, key: secret, addresses };
    const { id, offers } = await plainly(demo, swaps.restore(new Uint8Array(file), options));
    if (!offers.every((offer) => demo.isOfThisRun(offer))) {
      if (!known.includes(id)) await swaps.discard(id);
      throw new Error(
        'This file is from an earlier run of the demo. Its chains and coins are gone.',
      );
    }
    toast('The swap is restored.');
    go(OVERVIEW);
  };
  return (
    <Screen
      title="Use a recovery file"
      back={BACK}
      lead="If the wallet that began a swap is lost, this one can claim or refund in its place. Coins that the swap has not paid out yet come to you here."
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
        {payout.field}
        <Failure error={error} />
        <Button fit type="submit" busy={busy}>
          Restore the swap
        </Button>
      </Form>
    </Screen>
  );
}
