import type { AbortOptions, CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import { MAX_ISSUERS } from '@quorate/sdk/internal/boundary';
import { expectOptions } from '@quorate/sdk/internal/runtime';

import { addPolicyMarks } from './ceremony/marks.js';
import { invalid } from './errors.js';
import { Issuer } from './issuer.js';
import { localOrders } from './local-orders.js';
import { expectNamedTypes } from './policy/scope.js';
import type { KeyGenerationOptions } from './types/ceremony.js';
import type { IssuerOptions } from './types/options.js';
import type { ResetOptions } from './types/revocation.js';

/** The options of `startLocalCommittee`. */
export interface LocalCommitteeOptions
  extends
    Pick<IssuerOptions, 'quotas' | 'onError' | 'signal'>,
    Pick<KeyGenerationOptions, 'selfAsserted' | 'names' | 'shortLived'> {
  /** `'open'` unless given. */
  policy?: IssuerOptions['policy'] | undefined;
  /** `true` unless given. */
  rawSigning?: IssuerOptions['rawSigning'];
  /** How many issuers must sign together. */
  threshold: number;
  /** How many issuers there are. */
  size: number;
  /** The types of credential that they issue. */
  credentials?: readonly CredentialDefinition[] | undefined;
}

/** What `startLocalCommittee` resolves to. */
export interface LocalCommittee {
  /** The public committee file. */
  file: CommitteeFile;
  /** Has the account's revocable cards listed, and bars it. It resolves once a head lists that: then call `verifier.refresh()`. */
  revoke(account: string, options?: AbortOptions): Promise<void>;
  /** The same for a lost phone, after which the account may enrol any wallet. A revoked account needs `lift`. */
  reset(account: string, options?: Omit<ResetOptions, 'again'>): Promise<void>;
  /** Stops one issuer for good. They are numbered from 1. */
  stop(issuer: number, options?: AbortOptions): Promise<void>;
  /** Stops them all. */
  close(options?: AbortOptions): Promise<void>;
}

const OPTIONS = [
  'threshold',
  'size',
  'credentials',
  'selfAsserted',
  'names',
  'shortLived',
  'policy',
  'rawSigning',
  'quotas',
  'onError',
  'signal',
];

/**
 * Starts real issuers on loopback ports, in this process, for development and tests. They sign
 * raw messages and evaluate the VRF, and without a `policy` they accept every request. The file
 * marks what the policy leaves unchecked, besides `selfAsserted`.
 */
export async function startLocalCommittee(options: LocalCommitteeOptions): Promise<LocalCommittee> {
  const {
    threshold,
    size,
    credentials = [],
    selfAsserted = {},
    names,
    shortLived,
    ...rules
  } = expectOptions(options, 'options', OPTIONS);
  const whole = Number.isInteger(threshold) && Number.isInteger(size);
  if (!whole || threshold < 2 || threshold > size || size > MAX_ISSUERS) {
    const message = `threshold and size must be whole numbers with 2 <= threshold <= size <= ${MAX_ISSUERS}.`;
    throw invalid(message);
  }

  const { policy = 'open', rawSigning = true, signal } = rules;
  expectNamedTypes(policy, credentials);
  const settings = { ...rules, policy, rawSigning, evaluation: true, threads: 0 };

  const nodes: Issuer[] = [];
  const close = async ({ signal }: AbortOptions = {}): Promise<void> => {
    await Promise.all(nodes.map((node) => node.close({ signal })));
  };
  const stop = async (issuer: number, options?: AbortOptions): Promise<void> => {
    const node = nodes[issuer - 1];
    if (!node) throw invalid(`Issuers are numbered 1 to ${size}.`);
    await node.close(options);
  };
  try {
    while (nodes.length < size) nodes.push(await Issuer.listen({ ...settings, storage: 'memory' }));
    const issuers = nodes.map(({ card }) => card);
    const marks = addPolicyMarks(selfAsserted, policy, credentials);
    const terms = {
      threshold,
      issuers,
      credentials,
      selfAsserted: marks,
      names,
      shortLived,
      signal,
    };
    const [file] = await Promise.all(nodes.map((node) => node.generateKeys(terms)));
    return { file: file as CommitteeFile, ...localOrders(nodes, threshold), stop, close };
  } catch (error) {
    await close();
    throw error;
  }
}
