// One request for a card, as a series of states that a screen can show.

import {
  QuorateError,
  type Attributes,
  type Committee,
  type Credential,
  type RenewOptions,
  type Wallet,
} from '@quorate/sdk';
import type { SignIn } from '@quorate/sdk/sign-in';

import { issuerReports, type IssuerReport } from '../demo/api.js';
import { rememberAccount } from '../demo/last-account.js';
import type { Site } from '../shared/site.js';
import { connect } from './connect.js';

const TIMEOUT_MS = 15_000;

export interface CardRequest {
  attributes: Attributes;
  hideSignature: boolean;
}

interface Order extends CardRequest {
  type: string;
  renews: Credential | undefined;
  token: SignIn | undefined;
}

export interface IssuerPart {
  state: 'idle' | 'asked' | 'answered' | 'failed';
  /** It was sent the request, whatever came of that. */
  wasAsked: boolean;
  /** It was asked to enrol the account. */
  sawSignIn?: boolean;
  report?: IssuerReport | undefined;
}

export interface Issuance {
  step: 'connecting' | 'preparing' | 'enrolling' | 'signing' | 'verifying' | 'done' | 'failed';
  issuers: IssuerPart[];
  card?: Credential;
  error?: unknown;
}

/** Tells `show` of each state but the last, `done` or `failed`, to which it resolves. */
export async function issue(
  site: Site,
  wallet: Wallet,
  { type, renews, token, ...request }: Order,
  show: (issuance: Issuance) => void,
): Promise<Issuance> {
  const issuers = site.file.issuers.map((): IssuerPart => ({ state: 'idle', wasAsked: false }));
  const mark = (issuer: number, change: Partial<IssuerPart>): void => {
    issuers[issuer - 1] = { ...(issuers[issuer - 1] as IssuerPart), ...change };
  };
  let step: Issuance['step'] = 'connecting';
  const update = (next = step): void => show({ step: (step = next), issuers: [...issuers] });

  let outcome: Pick<Issuance, 'step' | 'card' | 'error'>;
  let committee: Committee | undefined;
  try {
    update();
    committee = await connect(site.file, token !== undefined, { timeout: TIMEOUT_MS });
    const options: Omit<RenewOptions, 'type'> & { committee: Committee; attributes: Attributes } = {
      ...request,
      committee,
      token,
      timeout: TIMEOUT_MS,
      onProgress(progress) {
        if (!('issuer' in progress)) {
          const { step: next } = progress;
          return update(next === 'verifying' || next === 'enrolling' ? next : 'preparing');
        }
        const isAsked = progress.step === 'asked';
        // An issuer that only enrols the account has no part in the signature.
        if (step === 'enrolling')
          mark(
            progress.issuer,
            progress.step === 'failed'
              ? {
                  state: 'failed',
                  sawSignIn: !!progress.error && progress.error.code !== 'unreachable',
                }
              : { sawSignIn: true },
          );
        else mark(progress.issuer, { state: progress.step, ...(isAsked && { wasAsked: true }) });
        update(isAsked && step !== 'enrolling' ? 'signing' : step);
      },
    };
    const card = await (renews
      ? wallet.renew(renews.id, options)
      : wallet.request({ ...options, type }));
    outcome = { step: 'done', card };
  } catch (error) {
    const silent = error instanceof QuorateError ? error.issuers : undefined;
    for (const issuer of silent ?? []) mark(issuer, { state: 'failed' });
    outcome = { step: 'failed', error };
  } finally {
    committee?.close();
  }
  if (site.demo && token && outcome.card) rememberAccount(site, wallet, String(token.claims.sub));
  const seen = site.demo && token ? await issuerReports(token.claims.nonce).catch(() => []) : [];
  for (const report of seen) mark(report.issuer, { report });
  return { ...outcome, issuers };
}
