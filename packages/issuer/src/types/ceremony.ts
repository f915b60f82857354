import type { CommitteeFile, CredentialDefinition, DisplayNames, Provider } from '@quorate/sdk';

import type { IssuerCard } from './card.js';

/** What all operators approve before a ceremony. */
export interface Proposal {
  /** How many issuers must sign together: from 2 to their number. */
  threshold: number;
  /** The cards of all issuers, at most 32, in the same order for everyone. */
  issuers: readonly IssuerCard[];
  /** The types of credential that the committee issues, the same for everyone. */
  credentials?: readonly CredentialDefinition[] | undefined;
  /** By type, the attributes that no issuer checks. Verifiers see the marks, which stay for good. */
  selfAsserted?: Readonly<Record<string, readonly string[]>> | undefined;
  /** What wallets show in place of keys and identifiers. */
  names?: DisplayNames | undefined;
  /** Where holders sign in. `generateKeys` takes those of the node's `oidcPolicy` unless given. */
  providers?: readonly Provider[] | undefined;
  /** For a resharing, the types that were issued before and are no longer. */
  retired?: readonly CredentialDefinition[] | undefined;
  /** For a resharing, the committee whose keys are passed on. */
  parent?: CommitteeFile | undefined;
  /** For a resharing, the parent's issuers that pass them on: at least its threshold. */
  dealers?: readonly number[] | undefined;
  /** For a resharing, the numbers of the owners whose attributes may pass to another operator. */
  transfers?: readonly number[] | undefined;
}

export type Roster = Pick<Proposal, 'threshold' | 'issuers'>;

/** What is left out stays as in the parent. */
export type Changes = {
  [Name in Exclude<keyof Proposal, 'parent' | 'retired'>]?: Proposal[Name] | undefined;
};

/** Where a ceremony stands, and whom it waits for. */
export interface CeremonyProgress {
  stage: 'greeting' | 'dealing' | 'committing' | 'opening' | 'acknowledging';
  /** The stage's number, from 1 to `rounds`. */
  round: number;
  rounds: number;
  /** The issuers whose message for this stage has not arrived. */
  waitingFor: number[];
}

/** The options of `issuer.refresh`, which every ceremony takes. */
export interface CeremonyOptions {
  /** Milliseconds for the whole ceremony, including the wait for peers: 120,000 unless given. */
  timeout?: number | undefined;
  /** Hears how far the ceremony has come. */
  onProgress?: ((progress: CeremonyProgress) => void) | undefined;
  /** Takes this node out of the ceremony. After its acknowledgement, the others may still finish. */
  signal?: AbortSignal | undefined;
}

/** The options of `issuer.generateKeys`. */
export interface KeyGenerationOptions
  extends
    CeremonyOptions,
    Pick<
      Proposal,
      'threshold' | 'issuers' | 'credentials' | 'selfAsserted' | 'names' | 'providers'
    > {
  /** The new types whose `validFor` is meant as seconds, though it looks like a number of days. */
  shortLived?: readonly string[] | undefined;
}

/** The options of `issuer.reshare`. What is left out stays as it is, and all who stay deal. */
export interface ResharingOptions
  extends CeremonyOptions, Changes, Pick<KeyGenerationOptions, 'shortLived'> {
  /** The committee whose keys are passed on: the node's own `file`, unless given. */
  parent?: CommitteeFile | undefined;
  /** Affirms that no issuer ever had `rawSigning` on. A key of release 0.1.0 needs that for its first W3C type. */
  neverSignedRaw?: boolean | undefined;
}
