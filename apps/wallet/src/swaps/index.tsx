import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';

import { markSwapRunning } from '../access/running-swaps.js';
import { Busy, Button, Empty, Failure, Screen, useHash } from '../ui/index.js';
import { Accept } from './accept.js';
import { Attention, mostPressing, useTitleMark } from './attention.js';
import { runningSwaps, useEngine } from './engine.js';
import { MakeOffer } from './make-offer.js';
import { Overview } from './overview.js';
import { Restore } from './restore.js';
import { ACCEPT, isWithin, OFFER, OVERVIEW, RESTORE } from './routes.js';
import './swaps.css';

export interface SwapsProps {
  wallet: Wallet;
  /** Gets what is to stand above every screen while a swap needs the user. */
  onNotice: (notice: VNode | undefined) => void;
}

/** Swaps go on for as long as this is mounted, whichever screen is shown. */
export function SwapsScreen({ wallet, onNotice }: SwapsProps): VNode | null {
  const engine = useEngine(wallet);
  const hash = useHash();
  const isRunning = engine.phase === 'running' && runningSwaps(engine.services).length > 0;
  useEffect(() => (isRunning ? markSwapRunning() : undefined), [isRunning]);
  const running = engine.phase === 'running' ? engine.services : undefined;
  const pressing = running && mostPressing(running);
  useTitleMark(pressing);
  const calling = pressing && hash !== OVERVIEW ? running : undefined;
  useEffect(() => {
    onNotice(calling && <Attention services={calling} />);
    return () => onNotice(undefined);
  }, [calling, onNotice]);
  if (!isWithin(hash, OVERVIEW)) return null;

  if (engine.phase === 'running') {
    const { services } = engine;
    if (hash === OFFER) return <MakeOffer services={services} />;
    if (hash === RESTORE) return <Restore services={services} />;
    if (isWithin(hash, ACCEPT))
      return <Accept key={hash} services={services} linked={hash.slice(ACCEPT.length + 1)} />;
    return <Overview services={services} />;
  }
  return (
    <Screen title="Swaps">
      {engine.phase === 'opening' && <Busy>Opening your swaps…</Busy>}
      {engine.phase === 'elsewhere' && (
        <Empty
          icon="external"
          title="Your swaps are running in another tab"
          text="Only one tab runs them, so that nothing is signed or paid twice. This one carries on if you close the other."
        >
          <Button onClick={() => engine.reopen(true)}>Run them here instead</Button>
        </Empty>
      )}
      {engine.phase === 'failed' && (
        <div class="stack">
          <Failure title="Your swaps could not be opened" error={engine.error} />
          <Button fit icon="renew" onClick={() => engine.reopen(false)}>
            Try again
          </Button>
        </div>
      )}
    </Screen>
  );
}
