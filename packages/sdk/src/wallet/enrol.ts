// Reserves an account at a quorum of issuers, and only then binds it.

import { fromBase64Url, toBase64Url } from '../runtime/text.js';
import type { Canvass } from '../committee/canvass.js';
import type { IssuanceOptions } from '../committee/options.js';
import { Reporter } from '../committee/progress.js';
import type { Quorum } from '../committee/quorum.js';
import { readStep } from '../protocol/step.js';
import { validFor } from '../credential/definition.js';
import type { CredentialDefinition } from '../credential/types.js';
import { credentials } from '../wasm/credentials.js';
import { Writer } from '../runtime/wire.js';

/** A reservation that is not released in this time lapses by itself. */
const RELEASE_TIMEOUT = 1_000;

interface Enrolment extends Pick<IssuanceOptions, 'token' | 'onProgress'> {
  seed: string;
  definition: CredentialDefinition;
  timeout: number;
  /** Runs before anything leaves that could bind the account to this secret. */
  beforeBinding: () => Promise<void>;
}

/** Gives the certificate. */
export async function enrol(quorum: Quorum, enrolment: Enrolment): Promise<string> {
  const { seed, definition, timeout, token, onProgress, beforeBinding } = enrolment;
  const { handle: committee, file } = quorum;
  const needed = await credentials.call('enrolmentQuorum', committee);

  async function rounds(route: Uint8Array, ask: Canvass, reporter: Reporter): Promise<string> {
    const { handle, messages } = readStep(
      await credentials.call(
        'enrolmentRequest',
        committee,
        fromBase64Url(seed),
        validFor(definition),
        route,
      ),
    );
    const releases = messages.splice(file.issuers.length);
    const granted = new Set<number>();
    let isBinding = false;
    try {
      const commit = await ask({
        requests: messages,
        needed,
        combine: (grants) => credentials.call('enrolmentCommit', committee, handle, pack(grants)),
        reporter: {
          asked: (issuer) => reporter.asked(issuer),
          heard(issuer, answer) {
            if ('reply' in answer) granted.add(issuer);
            reporter.heard(issuer, answer);
          },
        },
      });
      await beforeBinding();
      isBinding = true;
      const certificate = await ask({
        requests: file.issuers.map(() => commit),
        needed,
        combine: (replies) =>
          credentials.call('enrolmentCertify', committee, handle, pack(replies)),
        reporter: new Reporter(),
      });
      return toBase64Url(certificate);
    } catch (error) {
      const requests = releases.map((request, k) => (granted.has(k + 1) ? request : undefined));
      if (!isBinding) await release(ask, requests, granted.size);
      throw error;
    } finally {
      await credentials.call('release', handle);
    }
  }
  return quorum.canvass({ timeout, token, onProgress, rounds });
}

/** Lets another wallet of the account enrol at once. */
async function release(
  ask: Canvass,
  requests: (Uint8Array | undefined)[],
  needed: number,
): Promise<void> {
  const combine = (): Promise<boolean> => Promise.resolve(true);
  const round = { requests, needed, combine, allowance: RELEASE_TIMEOUT };
  await ask({ ...round, reporter: new Reporter() }).catch(() => undefined);
}

function pack(replies: ReadonlyMap<number, Uint8Array>): Uint8Array {
  return new Writer()
    .list(replies, (writer, [issuer, reply]) => writer.count(issuer).bytes(reply))
    .finish();
}
