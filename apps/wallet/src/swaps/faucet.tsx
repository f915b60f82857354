import type { VNode } from 'preact';

import { Button, Failure, toast, type Action } from '../ui/index.js';
import { InsufficientFunds, type Account } from './account.js';

interface Props {
  account: Account;
  action: Action;
}

export function FaucetButton({ account, action }: Props): VNode {
  const topUp = (): Promise<void> => account.topUp().then(() => toast('The demo coins are here.'));
  return (
    <Button fit kind="secondary" icon="plus" busy={action.busy} onClick={() => action.run(topUp)}>
      Get demo coins
    </Button>
  );
}

/** Why an action failed, with the faucet at hand if coins were lacking. */
export function FailureOrFaucet({ account, action }: Props): VNode {
  return (
    <>
      <Failure error={action.error} />
      {action.error instanceof InsufficientFunds && (
        <FaucetButton account={account} action={action} />
      )}
    </>
  );
}
