// Hands an answer from another device to the browser that asked, by a code that the visitor types.

import type { Answered, Records } from '../records.js';
import { Refusal } from '../refusal.js';
import { nameOf, newSecret } from '../secrets.js';
import { SHORT_CODE_DIGITS, type Progress } from './protocol.js';

export const SHORT_CODE_SECONDS = 120;
/** Each is a record that one caller can remove, since a store cannot count. By the tries left after it. */
const TRIES = [2, 1, 0];
/** For a page that was asleep to learn that it is too late. */
const DEADLINE_KEPT_SECONDS = 600;

/** The short code is too short to encrypt under, so this goes with it. Only the cookie gives it again. */
export const keyFor = (cookie: string): Promise<string> => nameOf('typed', cookie);

export class ShortCodes {
  constructor(private readonly records: Records) {}

  /** Gives the response code, for which the wallet's browser gets the short code. */
  async add(answered: Answered, key: string): Promise<string> {
    const [{ records }, { state }] = [this, answered];
    const [random = 0n] = crypto.getRandomValues(new BigUint64Array(1));
    const digits = String(random).padStart(SHORT_CODE_DIGITS, '0').slice(-SHORT_CODE_DIGITS);
    const [code, deadline] = [newSecret(), Date.now() + SHORT_CODE_SECONDS * 1000];
    await Promise.all([
      records.addSealed('typed', key + digits, answered, SHORT_CODE_SECONDS),
      records.addSealed('shown', code, digits, SHORT_CODE_SECONDS),
      ...TRIES.map((left) => records.add(`try ${left} ${state}`, 'unused', SHORT_CODE_SECONDS)),
    ]);
    await records.add(`deadline ${state}`, String(deadline), DEADLINE_KEPT_SECONDS);
    return code;
  }

  async reveal(code: string): Promise<{ digits: string }> {
    const digits = await this.records.takeSealed<string>('shown', code);
    if (digits) return { digits };
    throw new Refusal(410, 'expired');
  }

  async progress(state: string): Promise<Progress> {
    const deadline = await this.records.get(`deadline ${state}`);
    if (deadline === undefined) return { answered: false };
    const seconds = (Number(deadline) - Date.now()) / 1000;
    if (seconds > 0) return { answered: true, seconds };
    throw new Refusal(410, 'expired');
  }

  /** The answer, or else the tries left. A try is spent before the digits are looked at. */
  async attempt(state: string, cookie: string, digits: string): Promise<Answered | number> {
    for (const left of TRIES) {
      if (!(await this.records.remove(`try ${left} ${state}`))) continue;
      const code = (await keyFor(cookie)) + digits;
      return (await this.records.takeSealed<Answered>('typed', code)) ?? left;
    }
    throw new Refusal(410, 'expired');
  }
}
