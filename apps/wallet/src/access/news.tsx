import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

import { announce, Notice, useHash, type Tone } from '../ui/index.js';

/** What happened on the way into the wallet. */
export interface News {
  tone: Tone;
  text: string;
}

export type OnOpen = (wallet: Wallet, news?: News) => void;

/** It stays above the first screen, where a toast would cover what a site asks. */
export function NewsNotice({ tone, text }: News): VNode | null {
  const hash = useHash();
  const [first, setFirst] = useState<string | undefined>(hash);
  useEffect(() => (hash === first ? announce(text) : setFirst(undefined)), [hash]);
  if (hash !== first) return null;
  return (
    <div class="news">
      <Notice tone={tone}>{text}</Notice>
    </div>
  );
}
