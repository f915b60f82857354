import type { CheckCertificate } from '@quorate/sdk/internal/protocol';
import type { QuorateError } from '@quorate/sdk/internal/runtime';

import type { WasmInstance } from '../wasm.js';
import type { Rules } from '../options.js';
import type { IssuerEvent } from '../status.js';
import type { Store } from '../store/types.js';
import type { Thread } from '../threads/thread.js';

/** What lasts as long as the node. */
export interface NodeParts {
  /** The event loop's own instance, for channels and for the envelopes of requests. */
  instance: WasmInstance;
  threads: readonly Thread[];
  store: Store;
  replica: number;
  rules: Rules;
  /** Aborts when the node closes. */
  closed: AbortSignal;
  /** Sees each failure before the peers or the wallet can. */
  onFailure: (error: unknown) => void;
  /** Hears of a ban that this process has made. */
  onBan: (verdict: QuorateError) => void;
  onEvent: (event: IssuerEvent) => void;
}

/** Checks a certificate off the event loop. */
export function checkerOf({ threads }: NodeParts): CheckCertificate {
  return (...certificates) => (threads[0] as Thread).call('certificateCheck', ...certificates);
}
