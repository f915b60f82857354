import type { CommitteeFile } from '@quorate/sdk';

import type { NodeContext } from '../context.js';
import type { Membership } from '../records/bindings.js';
import type { Records } from '../records/records.js';
import type { Accounts } from '../revocation/accounts.js';
import type { SignerPool } from '../threads/signer-pool.js';
import type { ExchangeRouter } from './exchange.js';
import type { Links } from './links.js';
import type { LoadShedder } from './load-shedder.js';
import type { OtChecks } from './ot-checks.js';

/** What the parts of one epoch's signer share. */
export interface SigningContext extends NodeContext, Membership {
  /** The handle of the node's identity. */
  identity: number;
  /** The handle of the signer in `instance`. It admits requests and has no links. */
  signer: number;
  pool: SignerPool;
  links: Links;
  otChecks: OtChecks;
  exchanges: ExchangeRouter;
  shedder: LoadShedder;
  /** Each issuer's signing key. */
  operators: readonly string[];
  /** The digest of the certificate. */
  committee: string;
  file: CommitteeFile;
  records: Records;
  /** If any type is revocable. */
  accounts: Accounts | undefined;
}
