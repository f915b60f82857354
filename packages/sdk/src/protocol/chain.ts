// Follows a committee from epoch to epoch. Rust judges each step.

import { equalBytes } from '../runtime/bytes.js';
import { toHex } from '../runtime/text.js';
import { QuorateError } from '../runtime/errors.js';
import { Reader, Writer } from '../runtime/wire.js';
import { decodeCommitteeFile, type CommitteeFile, type CommitteeWasm } from './file.js';

/** The most certificates in one reply. */
export const PAGE_LENGTH = 64;
/** How far a search for an older certificate goes. */
const MAX_PAGES_BACK = 64;

/** A certificate that has been checked. Digests are in hex. */
export interface Epoch {
  epoch: number;
  digest: string;
  parent: string | undefined;
  certificate: Uint8Array;
  /** Version 1 does not list the types that were dropped, so those seen on the way go with it. */
  ancestors?: Uint8Array[];
}

/** Sends a `certificates` request to one issuer, and gives its reply. */
export type AskCertificates = (request: Uint8Array) => Promise<Uint8Array>;

/** Where certificates come from, and how they are read and checked. */
interface Source {
  ask: AskCertificates;
  wasm: CommitteeWasm;
  check: typeof checkEpoch;
}

/** Checks a certificate, also as the successor of `parent` if given. */
export async function checkEpoch(
  wasm: CommitteeWasm,
  certificate: Uint8Array,
  parent?: Epoch,
): Promise<Epoch> {
  const before = parent?.ancestors ?? [];
  const digest = toHex(
    await wasm.call('certificateCheck', certificate, parent?.certificate, before),
  );
  const file = await decodeCommitteeFile(wasm, certificate);
  const epoch = { epoch: file.epoch, digest, parent: file.parent, certificate };
  if (!parent || file.version > 1) return epoch;
  const ancestors = await lastToIssue(wasm, file, [parent.certificate, ...before]);
  return ancestors.length > 0 ? { ...epoch, ancestors } : epoch;
}

/** Of the certificates before `file`, newest first, those that were the last to issue some type. */
export async function lastToIssue(
  wasm: CommitteeWasm,
  file: CommitteeFile,
  earlier: readonly Uint8Array[],
): Promise<Uint8Array[]> {
  const seen = new Set(file.credentials.map(({ type }) => type));
  const files = await Promise.all(earlier.map((each) => decodeCommitteeFile(wasm, each)));
  return earlier.filter((_, index) => {
    const { size } = seen;
    for (const { type } of files[index]?.credentials ?? []) seen.add(type);
    return seen.size > size;
  });
}

/** An issuer's certificates of the epochs above `after`, oldest first and unchecked. */
export async function fetchPage(ask: AskCertificates, after: number): Promise<Uint8Array[]> {
  const reply = await ask(new Writer().u32(after).finish());
  return Reader.whole(reply, (reader) => reader.list(PAGE_LENGTH, () => reader.bytes()));
}

/**
 * Gives the certificates that lead from one of `known` to an issuer's newest, or none if that is no
 * higher than all of `known`. An attempt that was given up may still have been certified, so an
 * epoch can have two successors: the higher end wins. Throws for a certificate that does not follow.
 */
export async function followChain(
  known: readonly Epoch[],
  ask: AskCertificates,
  wasm: CommitteeWasm,
  check = checkEpoch,
): Promise<Epoch[]> {
  const source = { ask, wasm, check };
  return (await followFrom(known, source)) ?? (await followFromParent(known, source));
}

/** The oldest epoch that we know may itself have been given up. It names its parent, which has the answer. */
async function followFromParent(known: readonly Epoch[], source: Source): Promise<Epoch[]> {
  const { ask, wasm, check } = source;
  const oldest = known.reduce((a, b) => (a.epoch < b.epoch ? a : b));
  let [after, candidate]: [number, Uint8Array | undefined] = [0, undefined];
  for (let pages = 0; oldest.parent !== undefined && pages < MAX_PAGES_BACK; pages++) {
    const page = await fetchPage(ask, after);
    const files = await Promise.all(page.map((each) => decodeCommitteeFile(wasm, each)));
    const sibling = files.findIndex(({ parent }) => parent === oldest.parent);
    candidate = (sibling < 0 ? page.at(-1) : page[sibling - 1]) ?? candidate;
    after = files.at(-1)?.epoch ?? Infinity;
    if (sibling >= 0 || after >= oldest.epoch) break;
  }
  const parent = candidate && (await check(wasm, candidate));
  const found =
    parent && parent.digest === oldest.parent && (await followFrom([parent, ...known], source));
  if (found) return found;
  const message = 'Its certificates do not continue the chain of this committee file.';
  throw new QuorateError('invalid-committee', message);
}

/** Gives `undefined` if the issuer's chain does not run through any of `known`. */
async function followFrom(known: readonly Epoch[], source: Source): Promise<Epoch[] | undefined> {
  const { ask, wasm, check } = source;
  const epochs = known.map(({ epoch }) => epoch);
  const found: Epoch[] = [];
  let after = Math.min(...epochs);
  for (let page; (page = await fetchPage(ask, after)).length > 0;) {
    for (const certificate of page) {
      const { epoch, parent } = await decodeCommitteeFile(wasm, certificate);
      const from = found.at(-1) ?? known.find(({ digest }) => digest === parent);
      if (!from || epoch <= after) return undefined;
      const same =
        found.length === 0
          ? known.find((each) => equalBytes(each.certificate, certificate))
          : undefined;
      const next = same ?? (await check(wasm, certificate, from));
      // Two copies of one epoch may differ in their signatures.
      if (found.length > 0 || !known.some(({ digest }) => digest === next.digest)) found.push(next);
      after = epoch;
    }
  }
  return after > Math.max(...epochs) ? found : [];
}
