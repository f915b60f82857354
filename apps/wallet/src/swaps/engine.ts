import type { Wallet } from '@quorate/sdk';
import { Swaps, type Swap, type SwapStatus } from '@quorate/swap';
import { useEffect, useState } from 'preact/hooks';

import { codeOf } from '../shared/errors.js';
import { Account } from './account.js';
import { Demo } from './demo.js';

/** The local chains make a block each second. */
const POLL_MS = 1000;
const RETRY_MS = 2000;

export interface Services {
  demo: Demo;
  account: Account;
  swaps: Swaps;
}

export interface SwapProps {
  services: Services;
  swap: Swap;
  status: SwapStatus;
}

type State =
  | { phase: 'opening' }
  | { phase: 'running'; services: Services }
  | { phase: 'elsewhere' }
  | { phase: 'failed'; error: unknown };

/** Runs the wallet's swaps while mounted. If another tab has them, it waits for that tab to close. */
export function useEngine(wallet: Wallet): State & { reopen: (takeOver: boolean) => void } {
  const [attempt, setAttempt] = useState({ takeOver: false });
  const [state, setState] = useState<State>({ phase: 'opening' });

  useEffect(() => {
    let isCurrent = true;
    let timer: number | undefined;
    const retryLater = (): void => {
      if (!isCurrent) return;
      setState({ phase: 'elsewhere' });
      timer = window.setTimeout(() => setAttempt({ takeOver: false }), RETRY_MS);
    };
    const opening = open(
      wallet,
      attempt.takeOver,
      () => setState((now) => ({ ...now })),
      retryLater,
    );
    opening.then(
      (services) => isCurrent && setState({ phase: 'running', services }),
      (error: unknown) => {
        if (codeOf(error) === 'busy') retryLater();
        else if (isCurrent) setState({ phase: 'failed', error });
      },
    );
    return () => {
      isCurrent = false;
      clearTimeout(timer);
      opening.then(({ swaps }) => swaps.close()).catch(() => undefined);
    };
  }, [wallet, attempt]);

  const reopen = (takeOver: boolean): void => {
    setState({ phase: 'opening' });
    setAttempt({ takeOver });
  };
  return { ...state, reopen };
}

async function open(
  wallet: Wallet,
  takeOver: boolean,
  onChange: () => void,
  onClose: () => void,
): Promise<Services> {
  const demo = await Demo.load();
  const account = new Account(demo);
  const swaps = await Swaps.open({
    wallet,
    chains: demo.chains,
    timing: demo.settings.timing,
    pollInterval: POLL_MS,
    takeOver,
    onChange,
    onClose,
  });
  return { demo, account, swaps };
}

/** Whether a swap was cut off by a restart of the demo, which took its chains away. */
export function isFromEarlierRun({ demo }: Services, { status, offers }: Swap): boolean {
  const isOpen = !status.finished || status.watchedUntil !== undefined;
  return isOpen && !offers.every((offer) => demo.isOfThisRun(offer));
}

export function runningSwaps(services: Services): Swap[] {
  const unfinished = services.swaps.list().filter(({ status }) => !status.finished);
  return unfinished.filter((swap) => !isFromEarlierRun(services, swap));
}
