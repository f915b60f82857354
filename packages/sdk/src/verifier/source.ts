// An address at which a committee's newest file is published. Whoever runs it is trusted for nothing.

import {
  certificateFields,
  MAX_FILE_LENGTH,
  toCommitteeFile,
  type CommitteeFile,
} from '../protocol/file.js';
import { PURPOSES, type CertificateFields } from '../generated/types.js';
import { readText } from '../runtime/body.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';

const TIMEOUT_MS = 3000;

export async function checkFile(fields: CertificateFields): Promise<void> {
  const certificate = await credentials.call('certificateEncode', fields);
  await credentials.call('certificateCheck', certificate, undefined, []);
}

export class Source {
  readonly #url: string;
  readonly #every: number;
  #triedAt = -Infinity;
  #fetching: Promise<CommitteeFile | undefined> | undefined;

  constructor(name: string, url: string | URL, every = 600) {
    const isWeb = URL.canParse(url) && /^https?:$/.test(new URL(url).protocol);
    if (!isWeb) throw invalid(`${name}.url must be the web address of the committee's file.`);
    if (!(typeof every === 'number' && every >= 0)) throw invalid(`${name}.every must be seconds.`);
    [this.#url, this.#every] = [String(url), every];
  }

  /** Also while a fetch is under way, so that a caller waits for it. */
  get isDue(): boolean {
    return !!this.#fetching || Math.abs(Date.now() - this.#triedAt) >= this.#every * 1000;
  }

  /** The published file, if it is of a later epoch than `known`. */
  newerThan(known: CommitteeFile): Promise<CommitteeFile | undefined> {
    return (this.#fetching ??= this.#fetch(known).finally(() => {
      [this.#fetching, this.#triedAt] = [undefined, Date.now()];
    }));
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

  async #read(): Promise<string> {
    try {
      const response = await fetch(this.#url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
      const text = await readText(response, MAX_FILE_LENGTH);
      if (response.ok && text !== undefined) return text;
      throw new Error(response.ok ? 'It is too long.' : `The status is ${response.status}.`);
    } catch (cause) {
      const message = `The committee file at ${this.#url} cannot be read.`;
      throw new QuorateError('unreachable', message, { cause });
    }
  }
}
