// One request for a card, as a series of states that a screen can show.

import { Committee, QuorateError, type Credential, type Wallet } from '@quorate/sdk';

import { issuerReports, type IssuerReport } from '../demo/api.js';
import type { Site } from '../shared/site.js';

const TIMEOUT_MS = 15_000;

export interface CardRequest {
  type: string;
  attributes: Record<string, string>;
  hideSignature: boolean;
}

export interface IssuerPart {
  state: 'idle' | 'asked' | 'answered' | 'failed';
  /** It was sent the request, whatever came of that. */
  wasAsked: boolean;
  report?: IssuerReport | undefined;
}

export interface Issuance {
  step: 'connecting' | 'preparing' | 'signing' | 'verifying' | 'done' | 'failed';
  issuers: IssuerPart[];
  card?: Credential;
  error?: unknown;
}

/** Tells `show` of each state but the last, `done` or `failed`, to which it resolves. */
export async function issue(
  site: Site,
  wallet: Wallet,
  request: CardRequest,
  show: (issuance: Issuance) => void,
): Promise<Issuance> {
  const issuers = site.file.issuers.map((): IssuerPart => ({ state: 'idle', wasAsked: false }));
  const mark = (issuer: number, change: Partial<IssuerPart>): void => {
    issuers[issuer - 1] = { ...(issuers[issuer - 1] as IssuerPart), ...change };
  };
  let step: Issuance['step'] = 'connecting';
  const update = (next = step): void => show({ step: (step = next), issuers: [...issuers] });
  // The demo's issuers know no accounts, and only file what they saw under the token.
  const token = site.demo && crypto.randomUUID();

  let outcome: Pick<Issuance, 'step' | 'card' | 'error'>;
  let committee: Committee | undefined;
  try {
    update();
    committee = await Committee.connect(site.file, { timeout: TIMEOUT_MS });
    const card = await wallet.request({
      ...request,
      committee,
      token,
      timeout: TIMEOUT_MS,
      onProgress(progress) {
        if (!('issuer' in progress))
          return update(progress.step === 'verifying' ? 'verifying' : 'preparing');
        const isAsked = progress.step === 'asked';
        mark(progress.issuer, { state: progress.step, ...(isAsked && { wasAsked: true }) });
        update(isAsked ? 'signing' : step);
      },
    });
    outcome = { step: 'done', card };
  } catch (error) {
    const silent = error instanceof QuorateError ? error.issuers : undefined;
    for (const issuer of silent ?? []) mark(issuer, { state: 'failed' });
    outcome = { step: 'failed', error };
  } finally {
    committee?.close();
  }
  const seen = token ? await issuerReports(token).catch(() => []) : [];
  for (const report of seen) mark(report.issuer, { report });
  return { ...outcome, issuers };
}
