import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

import type { CommitteeFile } from '@quorate/sdk';
import { abortable, expectAbortable, QuorateError } from '@quorate/sdk/internal/runtime';

import { invalid } from '../errors.js';
import { ancestorsIn } from '../member/history.js';
import { expectSignIn, hasSignIn } from '../policy/scope.js';
import { oidcTermsOf } from '../policy/terms.js';
import { numberAmong } from '../types/card.js';
import type { CeremonyOptions, KeyGenerationOptions, ResharingOptions } from '../types/ceremony.js';
import type { RefreshOptions } from '../types/options.js';
import { MAX_WHOLE } from '../validation.js';
import { DEFAULT_TIMEOUT, type CeremonyContext } from './attempt.js';
import { checkLifetimes } from './lifetimes.js';
import { checkProposal } from './proposal.js';
import { RefreshScheduler } from './refresh-scheduler.js';
import { planResharing } from './resharing.js';
import { withRevocable } from './revocable.js';
import { CeremonyRunner, type NewOrder } from './runner.js';
import { expectAffirmed } from './w3c.js';

const LINK_TIMEOUT = 120_000;
const LINK_POLL = 250;
const HEAD_TIMEOUT = 10_000;
const HEAD_POLL = 20;

const COMMON_OPTIONS = ['timeout', 'onProgress'];
const KEYGEN_OPTIONS = [
  'threshold',
  'issuers',
  'credentials',
  'selfAsserted',
  'names',
  'providers',
  'shortLived',
];
const RESHARING_OPTIONS = [...KEYGEN_OPTIONS, 'parent', 'dealers', 'transfers', 'neverSignedRaw'];

/** Turns the calls of `Issuer` into orders. Only an issuer's first replica takes them. */
export class Ceremonies {
  readonly runner: CeremonyRunner;
  readonly scheduler: RefreshScheduler;

  constructor(
    private readonly context: CeremonyContext,
    refresh: RefreshOptions = {},
  ) {
    const { node, tracker, backups } = context;
    this.runner = new CeremonyRunner(context);
    this.scheduler = new RefreshScheduler(refresh, tracker, this.runner, backups, node.onEvent);
  }

  generateKeys(options: KeyGenerationOptions): Promise<CommitteeFile> {
    return this.#run(options, KEYGEN_OPTIONS, async ({ shortLived, ...terms }) => {
      const { policy } = this.context.node.rules;
      const { providers = oidcTermsOf(policy)?.providers, credentials: asked = [] } = terms;
      const credentials = withRevocable(asked, [], hasSignIn(policy));
      const { proposal, fingerprint } = await checkProposal({ ...terms, credentials, providers });
      expectSignIn(policy, credentials);
      checkLifetimes(proposal.credentials, shortLived);
      return { kind: 'keygen', proposal, fingerprint };
    });
  }

  reshare(options: ResharingOptions): Promise<CommitteeFile> {
    const { node, tracker } = this.context;
    return this.#run(options, RESHARING_OPTIONS, async (terms) => {
      const { shortLived, neverSignedRaw, parent = tracker.file, ...changes } = terms;
      if (!parent) throw invalid('parent must be the current committee file.');
      const signal = options.signal ? AbortSignal.any([options.signal, node.closed]) : node.closed;
      const findAncestors = ancestorsIn(node.store, { check: node.firstThread, signal });
      const { policy, rawSigning } = node.rules;
      const plan = await planResharing(parent, changes, findAncestors, hasSignIn(policy));
      const { proposal, fingerprint } = plan;
      if (numberAmong(proposal.issuers, tracker) > 0) expectSignIn(policy, proposal.credentials);
      checkLifetimes(proposal.credentials, shortLived, proposal.parent);
      await expectAffirmed(proposal, {
        store: node.store,
        hasRawSigning: Boolean(rawSigning),
        affirms: neverSignedRaw === true,
        option: 'neverSignedRaw: true',
      });
      return { kind: 'reshare', proposal, fingerprint };
    });
  }

  refresh(options: CeremonyOptions): Promise<CommitteeFile> {
    return this.#run(options, [], () => Promise.resolve({ kind: 'refresh' }));
  }

  async #run<Options extends CeremonyOptions>(
    options: Options,
    known: readonly string[],
    toOrder: (terms: Omit<Options, keyof CeremonyOptions>) => Promise<NewOrder>,
  ): Promise<CommitteeFile> {
    expectAbortable(options, [...known, ...COMMON_OPTIONS]);
    const { timeout = DEFAULT_TIMEOUT, onProgress, signal, ...terms } = options;
    if (!(typeof timeout === 'number' && timeout > 0 && timeout <= MAX_WHOLE))
      throw invalid(`timeout must be from 1 to ${MAX_WHOLE} milliseconds.`);
    await this.runner.run(await abortable(toOrder(terms), signal), { timeout, onProgress, signal });
    await abortable(this.#awaitLinks(signal), signal);
    await this.#awaitHead(signal);
    return structuredClone(this.context.tracker.file as CommitteeFile);
  }

  /** A verifier that came before the first head would wait a minute for its next try. */
  async #awaitHead(signal: AbortSignal | undefined): Promise<void> {
    const { signer } = this.context.tracker;
    const deadline = performance.now() + HEAD_TIMEOUT;
    while (signer?.publisher && signer === this.context.tracker.signer) {
      if (signer.publisher.status.head !== undefined || performance.now() > deadline) return;
      await abortable(sleep(HEAD_POLL), signal);
    }
  }

  /** The others already rely on our share, so a link that stays down is no failure of the ceremony. */
  async #awaitLinks(signal: AbortSignal | undefined): Promise<void> {
    const { node, tracker } = this.context;
    const { signer } = tracker;
    const deadline = performance.now() + LINK_TIMEOUT;
    while (signer && signer === tracker.signer && signer.unlinked.length > 0 && !signal?.aborted) {
      if (performance.now() > deadline) {
        const issuers = signer.unlinked;
        const message = `No link has come up to issuer ${issuers.join(', ')}. Still trying.`;
        return node.onError(new QuorateError('unreachable', message, { issuers }));
      }
      await once(signer, 'up', { signal: AbortSignal.timeout(LINK_POLL) }).catch(() => undefined);
    }
    node.closed.throwIfAborted();
  }
}
