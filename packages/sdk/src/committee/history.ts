// What this process has learned of the epochs after a committee file, so that it checks each once.

import { checkEpoch, followChain, type AskCertificates, type Epoch } from '../protocol/chain.js';
import { QuorateError } from '../runtime/errors.js';
import { toBase64Url } from '../runtime/text.js';
import { credentials } from '../wasm/credentials.js';

const MAX_HISTORIES = 16;

/** The epoch that an issuer says it is in. */
export type Claim = Pick<Epoch, 'epoch' | 'digest'>;

/** By the digest of the file, with the one used last at the end. */
const histories = /* @__PURE__ */ new Map<string, History>();

/** Shared by all connections that start from the file with this digest, and by no others. */
export function historyOf(digest: string): History {
  const history = histories.get(digest) ?? new History();
  histories.delete(digest);
  histories.set(digest, history);
  for (const key of histories.keys()) if (histories.size > MAX_HISTORIES) histories.delete(key);
  return history;
}

export class History {
  /** The furthest that any connection has come. */
  #furthest: Epoch[] = [];
  /** Honest issuers hand out the same certificates, so the fetches in progress share the checks. */
  readonly #checks = new Map<string, Promise<Epoch>>();
  #fetches = 0;

  /**
   * Follows an issuer that claims a later epoch than those `known`. Gives its newest epoch, after
   * the parent of that if we have seen it: the parent may have another child.
   */
  async follow(known: Epoch[], claimed: Claim, ask: AskCertificates): Promise<Epoch[]> {
    const furthest = this.#furthest;
    // An issuer could send these certificates again, so going by them trusts it with nothing more.
    const isAhead = endOf(furthest) > endOf(known);
    if (isAhead && furthest.at(-1)?.digest === claimed.digest) return furthest;
    if (isAhead && endOf(furthest) < claimed.epoch) {
      try {
        return await this.#fetch(furthest, ask);
      } catch (error) {
        // They may be of attempts that were given up, so the issuer's chain need not run through them.
        if ((error as QuorateError).code !== 'invalid-committee') throw error;
      }
    }
    return this.#fetch(known, ask);
  }

  async #fetch(known: Epoch[], ask: AskCertificates): Promise<Epoch[]> {
    this.#fetches++;
    const found = await followChain(known, ask, credentials, this.#checkOnce).finally(() => {
      if (--this.#fetches === 0) this.#checks.clear();
    });
    const newest = found.at(-1);
    if (!newest) throw new QuorateError('invalid-committee', 'It has no later certificate.');
    const end = [...[...known, ...found].filter(({ digest }) => digest === newest.parent), newest];
    if (newest.epoch >= endOf(this.#furthest)) this.#furthest = end;
    return end;
  }

  readonly #checkOnce: typeof checkEpoch = (wasm, certificate, parent) => {
    const before = parent ? [parent.certificate, ...(parent.ancestors ?? [])] : [];
    const key = [certificate, ...before].map(toBase64Url).join();
    const check = this.#checks.get(key) ?? checkEpoch(wasm, certificate, parent);
    this.#checks.set(key, check);
    check.catch(() => this.#checks.delete(key));
    return check;
  };
}

function endOf(epochs: readonly Epoch[]): number {
  return epochs.at(-1)?.epoch ?? 0;
}
