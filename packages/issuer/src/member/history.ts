// The epochs before a committee file, for what that file does not say of them.

import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import {
  checkEpoch,
  decodeCommitteeFile,
  encodeCommitteeFile,
  fetchPage,
  findDefinition,
  lastToIssue,
  type AskCertificates,
  type CommitteeWasm,
  type Epoch,
} from '@quorate/sdk/internal/protocol';

import type { Store } from '../store/store.js';
import { issuerModule } from '../wasm.js';
import { withCertificates } from './certificates.js';

/** Gives the certificates that a successor of `parent` with these types is checked against. */
export type FindAncestors = (
  parent: CommitteeFile,
  credentials: readonly CredentialDefinition[],
) => Promise<Uint8Array[]>;

/**
 * Looks in the store. If that lacks some epochs, as a newcomer's does, and `remote` is given, it asks
 * the parent's issuers. If none has them either, the part that is stored must do.
 */
export function ancestorsIn(
  store: Store,
  remote?: { check: CommitteeWasm; signal: AbortSignal },
): FindAncestors {
  return async (parent, credentials) => {
    // Version 2 lists what was dropped, though not who owned its attributes then.
    const revives = parent.retired?.some(
      ({ type }) => findDefinition(credentials, type) && !findDefinition(parent.credentials, type),
    );
    if (parent.parent === undefined || (parent.version > 1 && !revives)) return [];
    const stored = await store.chain(0, parent.epoch);
    let history = stored.slice(0, 1 + stored.findIndex(({ digest }) => digest === parent.parent));
    if (remote && history[0]?.epoch !== 1) {
      const fetches = parent.issuers.map(async ({ url }) => {
        const all = await withCertificates(url, remote.signal, (ask) =>
          fetchHistory(ask, remote.check, parent),
        );
        if (all) return all;
        throw new Error(`${url} lacks the history.`);
      });
      history = await Promise.any(fetches).catch(() => history);
    }
    return lastToIssue(
      issuerModule,
      parent,
      history.map(({ certificate }) => certificate).reverse(),
    );
  };
}

/** An issuer's certificates up to the child's parent, oldest first, if they lead there. */
export async function fetchHistory(
  ask: AskCertificates,
  check: CommitteeWasm,
  child: { epoch: number; parent?: string | undefined },
): Promise<Epoch[] | undefined> {
  const history: Epoch[] = [];
  for (let page; (page = await fetchPage(ask, history.at(-1)?.epoch ?? 0)).length > 0;) {
    for (const certificate of page) {
      if ((await decodeCommitteeFile(issuerModule, certificate)).epoch >= child.epoch)
        return undefined;
      history.push(await checkEpoch(check, certificate, history.at(-1)));
      // One that starts later could leave out a type on purpose.
      if (history[0]?.parent !== undefined) return undefined;
      if (history.at(-1)?.digest === child.parent) return history;
    }
  }
  return undefined;
}

/** A committee file as a checked certificate. */
export async function epochOf(check: CommitteeWasm, file: CommitteeFile): Promise<Epoch> {
  return checkEpoch(check, await encodeCommitteeFile(issuerModule, file));
}
