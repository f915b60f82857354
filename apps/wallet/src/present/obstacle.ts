// Finds out why the wallet cannot answer. That is for its user alone.

import type { Credential, Predicate, PresentationRequest, Wallet } from '@quorate/sdk';

import { versionOf } from '../cards/versions.js';
import { codeOf } from '../shared/errors.js';
import type { Site } from '../shared/site.js';
import type { SiteRequest } from './request.js';

export interface Asked {
  site: Site;
  wallet: Wallet;
  request: SiteRequest;
  cards: Credential[];
}

export interface Condition {
  name: string;
  predicate: Predicate;
}

export type Obstacle =
  | {
      kind:
        | 'unreadable'
        | 'newer'
        | 'stale'
        | 'wallet'
        | 'unknown-card'
        | 'mismatch'
        | 'false-list'
        | 'no-list';
    }
  /** With the card that would have done, had it not expired or been revoked. */
  | { kind: 'later-version'; card?: Credential | undefined }
  | { kind: 'no-ticket'; limit: number; until: Date }
  /** `detail` names the part of the request, for the site's developers. */
  | { kind: 'unsupported'; detail: string }
  | { kind: 'clock'; aheadMs: number }
  | { kind: 'missing'; type: string; hasOther: boolean }
  | { kind: 'expired' | 'revoked' | 'earlier-version' | 'no-copy'; card: Credential }
  | { kind: 'unmet'; card: Credential; conditions: Condition[] };

type Entry = PresentationRequest['credentials'][number];

/** Less than this cannot be why a request is refused. */
const WRONG_CLOCK_MS = 5 * 60_000;
const UNREADABLE = ['malformed', 'limit-exceeded', 'invalid-argument', 'invalid-attribute'];

export async function findObstacle(asked: Asked, error: unknown): Promise<Obstacle> {
  const code = codeOf(error) ?? '';
  if (UNREADABLE.includes(code)) return { kind: 'unreadable' };
  if (code === 'unsupported-version') return { kind: 'newer' };
  if (code === 'invalid-list') return { kind: 'false-list' };
  if (!['no-credential', 'expired', 'revoked', 'unsatisfied', 'no-ticket'].includes(code))
    return { kind: 'wallet' };

  // With these codes, the SDK has found the request well formed.
  const request = JSON.parse(asked.request.json) as PresentationRequest;
  if (code === 'no-ticket' && request.ticket) {
    const { limit, until } = request.ticket;
    return { kind: 'no-ticket', limit, until: new Date(until * 1000) };
  }
  // With no card to use, only the request itself can have expired.
  if ((await faultOf(asked, request, [])) === 'expired') {
    const aheadMs = await clockError();
    return Math.abs(aheadMs) > WRONG_CLOCK_MS ? { kind: 'clock', aheadMs } : { kind: 'stale' };
  }
  // Reading the request may have marked some as revoked.
  const cards = await asked.wallet.credentials().catch(() => asked.cards);
  for (const entry of request.credentials) {
    const obstacle = await obstacleTo(entry, request, { ...asked, cards });
    if (obstacle) return obstacle;
  }
  return { kind: 'mismatch' };
}

async function obstacleTo(
  { type, committees, versions = {}, prove = {} }: Entry,
  request: PresentationRequest,
  asked: Asked,
): Promise<Obstacle | undefined> {
  const { site, cards } = asked;
  const ofType = cards.filter((card) => card.type === type);
  const trusted = ofType.filter(({ committee }) => committees.includes(committee));
  const wanted = ({ committee }: Credential): number[] => versions[committee] ?? [1];
  const accepted = trusted.filter((card) => wanted(card).includes(versionOf(card)));
  const other = accepted.length === 0 && trusted.at(-1);
  if (other) {
    const isEarlier = wanted(other).some((version) => version > versionOf(other));
    if (!isEarlier) return { kind: 'later-version' };
    return { kind: other.revoked ? 'revoked' : 'earlier-version', card: other };
  }
  const valid = accepted.filter(
    ({ expires, revoked }) => !revoked && expires.getTime() > request.time * 1000,
  );
  const [newest, card] = [accepted.at(-1), valid.at(-1)];
  const offered =
    committees.includes(site.committee) && site.file.credentials.find((each) => each.type === type);
  // A new card would not help.
  if (!card && offered && !(versions[site.committee] ?? [1]).includes(versionOf(offered)))
    return { kind: 'later-version', card: newest };
  if (!newest)
    return offered
      ? { kind: 'missing', type, hasOther: ofType.length > 0 }
      : { kind: 'unknown-card' };
  if (!card) return { kind: newest.revoked ? 'revoked' : 'expired', card: newest };

  const fails = async (prove: Entry['prove'], among: Credential[]): Promise<boolean> => {
    const part = {
      ...request,
      credentials: [{ type, committees, versions, prove }],
      pseudonym: undefined,
      ticket: undefined,
    };
    return (await faultOf(asked, part, among)) === 'unsatisfied';
  };
  if (!(await fails(prove, valid))) return undefined;
  const conditions: Condition[] = [];
  for (const [name, whole = {}] of Object.entries(prove)) {
    for (const [kind, bound] of Object.entries(whole as Record<string, unknown>)) {
      const predicate: Predicate = { [kind]: bound };
      if (await fails({ [name]: predicate }, [card])) conditions.push({ name, predicate });
    }
  }
  return { kind: 'unmet', card, conditions };
}

function faultOf(
  { wallet, request: { origin } }: Asked,
  request: PresentationRequest,
  among: Credential[],
): Promise<string | undefined> {
  const credentials = among.map(({ id }) => id);
  return wallet.preview(request, { origin, credentials }).then(() => undefined, codeOf);
}

/** How far this device is ahead of the wallet's own host, or `NaN` if that does not say. */
async function clockError(): Promise<number> {
  const response = await fetch('committee.json', { method: 'HEAD', cache: 'no-store' }).catch(
    () => undefined,
  );
  const header = (name: string): string => response?.headers.get(name) ?? '';
  const ahead = Date.now() - Date.parse(header('Date'));
  // Some caches give the date of their copy with its age, and others give the present date with it.
  return ahead <= 0 ? ahead : Math.max(0, ahead - Number(header('Age')) * 1000);
}
