// An address at which a committee's newest file is published. Whoever runs it is trusted for nothing.

import {
  certificateFields,
  MAX_FILE_LENGTH,
  toCommitteeFile,
  type CommitteeFile,
} from '../protocol/file.js';
import { PURPOSES, type CertificateFields } from '../generated/types.js';
import { download } from '../runtime/body.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/verifier.js';

const TIMEOUT_MS = 3000;
const MAX_EVERY = 86_400;

export async function checkFile(fields: CertificateFields): Promise<void> {
  const certificate = await credentials.call('certificateEncode', fields);
  await credentials.call('certificateCheck', certificate, undefined, []);
}

export class Source {
  /** Milliseconds between fetches. */
  readonly period: number;
  readonly #url: string;
  #extraAt = -Infinity;
  #fetching: Promise<CommitteeFile | undefined> | undefined;

  constructor(name: string, url: string | URL, every = 600) {
    const isWeb = URL.canParse(url) && /^https?:$/.test(new URL(url).protocol);
    if (!isWeb) throw invalid(`${name}.url must be the web address of the committee's file.`);
    if (!(typeof every === 'number' && every >= 1 && every <= MAX_EVERY))
      throw invalid(`${name}.every must be from 1 to ${MAX_EVERY} seconds.`);
    [this.#url, this.period] = [String(url), every * 1000];
  }

  /** One in a period, or a host that holds its file back could count and time our visitors. */
  allowExtraFetch(): boolean {
    if (this.#fetching) return true;
    if (performance.now() - this.#extraAt < this.period) return false;
    this.#extraAt = performance.now();
    return true;
  }

  /** The published file, if it is of a later epoch than `known`. */
  newerThan(known: CommitteeFile): Promise<CommitteeFile | undefined> {
    return (this.#fetching ??= this.#fetch(known).finally(() => (this.#fetching = undefined)));
  }

  async #fetch(known: CommitteeFile): Promise<CommitteeFile | undefined> {
    const fields = certificateFields(await this.#read());
    const file = toCommitteeFile(fields);
    // A valid file proves every share of its key, so only holders of that key can make one.
    if (PURPOSES.some((each) => file.keys[each].publicKey !== known.keys[each].publicKey))
      throw new QuorateError('invalid-committee', `${this.#url} has another committee's file.`);
    if (file.epoch <= known.epoch) return undefined;
    await checkFile(fields);
    return file;
  }

  async #read(): Promise<Uint8Array> {
    try {
      return await download(this.#url, MAX_FILE_LENGTH, AbortSignal.timeout(TIMEOUT_MS));
    } catch (cause) {
      const message = `The committee file at ${this.#url} cannot be read.`;
      throw new QuorateError('unreachable', message, { cause });
    }
  }
}
