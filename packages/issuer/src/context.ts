import type { QuorateError } from '@quorate/sdk/internal/runtime';

import type { Store } from './store/store.js';
import type { Thread } from './threads/thread.js';
import type { IssuerEvent } from './types/events.js';
import type { Rules } from './types/options.js';
import type { WasmInstance } from './wasm.js';

/** What lasts as long as the node. */
export interface NodeContext {
  /** The event loop's own instance, for channels and for the envelopes of requests. */
  instance: WasmInstance;
  threads: readonly Thread[];
  /** The one of them that checks certificates and runs ceremonies. */
  firstThread: Thread;
  store: Store;
  replica: number;
  rules: Rules;
  /** The addresses whose certificates or frames are of a newer release. */
  newerAddresses: Set<string>;
  /** Aborts when the node closes. */
  closed: AbortSignal;
  /** Sees each failure before the peers or the wallet can. */
  onFailure: (error: unknown) => void;
  /** Tells the operator. */
  onError: (error: QuorateError) => void;
  onEvent: (event: IssuerEvent) => void;
}
