// What the wallet's own server says about its surroundings.

import type { CommitteeFile } from '@quorate/sdk';

export interface Site {
  /** The root of trust. It comes from the same place as the wallet's code. */
  file: CommitteeFile;
  /** The key by which credentials name that committee. */
  committee: string;
  /** Only under `npm start`. */
  demo: { shop: string } | undefined;
}

async function read<T>(path: string): Promise<T | undefined> {
  try {
    const response = await fetch(path);
    return response.ok ? ((await response.json()) as T) : undefined;
  } catch {
    return undefined;
  }
}

export async function loadSite(): Promise<Site> {
  const [file, demo] = await Promise.all([
    read<CommitteeFile>('committee.json'),
    'demo' in document.documentElement.dataset ? read<Site['demo']>('demo.json') : undefined,
  ]);
  if (file) return { file, committee: file.keys.bbs.publicKey, demo };
  throw new Error('Its list of issuers did not load. Check your connection, and reload this page.');
}
