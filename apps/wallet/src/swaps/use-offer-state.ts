import { checkOffer, type OfferState } from '@quorate/swap';
import { useEffect, useState } from 'preact/hooks';

const REFRESH_MS = 5000;

/** Whether an offer can still be accepted, kept up to date until it is gone. */
export function useOfferState(offer: string): OfferState | undefined {
  const [state, setState] = useState<OfferState>();
  useEffect(() => {
    const ending = new AbortController();
    const follow = async (): Promise<void> => {
      for (;;) {
        const now = await checkOffer(offer, { signal: ending.signal });
        setState(now);
        if (now !== 'open' && now !== 'unknown') return;
        await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
      }
    };
    follow().catch(() => undefined);
    return () => ending.abort();
  }, [offer]);
  return state;
}
