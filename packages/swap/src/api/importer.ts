// Takes the swaps of recovery files and of imported backups into a wallet's own.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { Chain } from '../chains/driver.js';
import { expectSwap, hasEnded, type SwapState } from '../protocol/state.js';
import { expectChains } from '../protocol/terms.js';
import { isNewer, mergeCopy, separated } from '../recovery/merge.js';
import { hasLaterPayee, withPayees, withPayeesOf } from '../recovery/payees.js';
import { isSwap } from '../recovery/shape.js';
import { reopenIfPaid } from './late-payments.js';
import type { SwapStorage } from './storage.js';
import type { RunningSwap, Swap } from './swap.js';

interface Engine {
  chains: readonly Chain[];
  running: ReadonlyMap<string, RunningSwap>;
  /** Stores a swap and runs it. */
  add(state: SwapState): Promise<Swap>;
  passphraseName(): string;
}

export class Importer {
  /** Why a swap of a backup waits unmerged, if one does. */
  fault: QuorateError | undefined;

  constructor(
    private readonly storage: SwapStorage,
    private readonly engine: Engine,
  ) {}

  /** `proceed` is called before a swap is changed or started. `payees` replace its addresses. */
  async restore(
    given: SwapState,
    payees: Record<string, string>,
    proceed: () => void,
  ): Promise<Swap> {
    const states = await this.#stored();
    const copy = separated(given, states.get(given.id));
    const known = this.engine.running.get(copy.id);
    const redirect = (state: SwapState): SwapState =>
      Object.assign(state, withPayees(withPayeesOf(state, copy), payees));
    // Before anything that could send a payout.
    if (known && (Object.keys(payees).length > 0 || hasLaterPayee(copy, known.runner.state))) {
      proceed();
      await known.runner.change(redirect);
    }
    if (known?.runner.isFinished === false) {
      await mergeInto(known, copy, proceed);
    } else if (known && !isNewer(copy, known.runner.state)) {
      await reopenIfPaid(known.runner, proceed);
    } else {
      proceed();
      await known?.runner.stop();
      return this.engine.add(redirect(mergeCopy(states.get(copy.id) ?? this.#adopted(copy), copy)));
    }
    return known;
  }

  /** Merges what `wallet.import` has brought. A copy is dropped only once the result is stored. */
  async takeImports(run: (state: SwapState) => void): Promise<void> {
    const copies = await this.storage.imported();
    if (copies.length === 0) return;
    const states = await this.#stored();
    const changed = new Map<string, SwapState>();
    const taken: object[] = [];
    let fault: QuorateError | undefined;
    for (const copy of copies) {
      try {
        const merged = await this.#takeImport(expectSwap(copy), states);
        if (merged) for (const each of [states, changed]) each.set(merged.id, merged);
        taken.push(copy);
      } catch (cause) {
        const { code = 'damaged', message } = cause as QuorateError;
        const what = 'The backup is imported, but one of its swaps cannot run.';
        fault ??= new QuorateError(code, `${what} ${message}`);
      }
    }
    this.fault = fault;
    if (taken.length === 0) return;
    await this.storage.save(...changed.values());
    for (const state of changed.values()) run(state);
    await this.storage.dropImported(taken);
  }

  /** Gives the state to store, unless the copy adds nothing or a running swap has taken it in. */
  async #takeImport(
    given: SwapState,
    states: ReadonlyMap<string, SwapState>,
  ): Promise<SwapState | undefined> {
    if (!isSwap(given)) throw new QuorateError('damaged', 'It is not whole.');
    const copy = separated(given, states.get(given.id));
    const [state, known] = [states.get(copy.id), this.engine.running.get(copy.id)];
    if (state && !isNewer(copy, state) && !hasLaterPayee(copy, state)) return undefined;
    if (known?.runner.isFinished === false) return void (await mergeInto(known, copy));
    const merged = state ? withChangesOf(state, copy) : this.#adopted(copy);
    if (!merged.legs.every(hasEnded)) expectChains(merged, this.engine.chains);
    await known?.runner.stop();
    return merged;
  }

  async #stored(): Promise<Map<string, SwapState>> {
    return new Map((await this.storage.list()).map((state) => [state.id, state]));
  }

  /** The user has just opened that copy, so only a later change of passphrase asks for a new file. */
  #adopted(copy: SwapState): SwapState {
    const savedUnder = this.engine.passphraseName();
    return { ...copy, witness: undefined, restored: true, savedUnder };
  }
}

function mergeInto({ runner }: RunningSwap, copy: SwapState, proceed?: () => void): Promise<void> {
  return runner.change((draft) => {
    proceed?.();
    Object.assign(draft, withChangesOf(draft, copy));
  });
}

/** A merge gives up legs that are not signed yet, for which a new address alone is no reason. */
function withChangesOf(state: SwapState, copy: SwapState): SwapState {
  return isNewer(copy, state) ? mergeCopy(state, copy) : withPayeesOf(state, copy);
}
