import { QuorateError, Reader, toHex, validFor } from '@quorate/sdk/internal';

import { signIn } from './decide.js';
import { unixTime, unlessAborted, type SigningParts } from './service.js';

const COMMITMENT_BYTES = 48;
/** Covers a credential that is a little past its enrolment by the clocks of others. */
const CLOCK_MARGIN = 600;

/** The wallet picks its enrolment's end, so without a floor it could change secrets at will. */
const SHORTEST_BINDING = 30 * 24 * 3600;

/** Acknowledges one commitment to a holder's secret per account at a time. */
export class Enrolments {
  readonly #byAccount = new Map<string, { commitment: string; until: number }>();

  constructor(
    private readonly parts: SigningParts,
    /** The handle of the node's identity. */
    private readonly identity: number,
  ) {}

  async answer(request: Uint8Array, gone: AbortSignal): Promise<Uint8Array> {
    const { engine, signer, issuer, rules, onFailure } = this.parts;
    try {
      const admitted = engine.call('enrolmentAdmit', signer, request, unixTime());
      const [token, enrolment] = Reader.whole(
        admitted,
        (reader) => [reader.text(), reader.rest()] as const,
      );
      const { account } = await unlessAborted(gone, () =>
        signIn(rules.policy, token || undefined, issuer),
      );
      if (account === undefined) throw new QuorateError('invalid-request', 'it knows no accounts.');
      this.#record(account, enrolment);
      return engine.call('enrolmentAcknowledge', signer, this.identity, enrolment, account);
    } catch (error) {
      onFailure(error);
      throw error;
    }
  }

  #record(account: string, enrolment: Uint8Array): void {
    const asked = Reader.whole(enrolment, (reader) => ({
      commitment: toHex(reader.array(COMMITMENT_BYTES)),
      until: Number(reader.u64()),
    }));
    const known = this.#byAccount.get(account) ?? asked;
    const freeAt = known.until + CLOCK_MARGIN;
    if (known.commitment !== asked.commitment && unixTime() <= freeAt) {
      const date = new Date(freeAt * 1000).toISOString();
      throw new QuorateError(
        'refused',
        `This account belongs to another wallet until ${date}. Restore that wallet from its backup.`,
      );
    }
    const shortest = Math.max(SHORTEST_BINDING, ...this.parts.definitions.map(validFor));
    const until = Math.max(asked.until, known.until, unixTime() + shortest);
    this.#byAccount.set(account, { ...asked, until });
  }
}
