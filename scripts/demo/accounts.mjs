// The test accounts of the demonstration's provider.

import { randomUUID } from 'node:crypto';

export const EARLIEST_BIRTH = '1900-01-01';
const MOST_LISTED = 8;

export const today = () => new Date().toISOString().slice(0, 10);

export class Accounts {
  #all = new Map([
    ['adult', { name: 'Test Adult', country: 'Portugal', birthdate: '1990-05-17' }],
    ['senior', { name: 'Test Senior', country: 'Kenya', birthdate: '1951-11-02' }],
    [
      'minor',
      { name: 'Test Minor', country: 'Norway', birthdate: `${today().slice(0, 4) - 14}-03-09` },
    ],
    ['terminal', { name: 'Test Terminal', country: 'Portugal', birthdate: '1984-01-24' }],
  ]);

  /** The newest, without the one that the terminal's wallet has taken. */
  listed() {
    return [...this.#all].filter(([sub]) => sub !== 'terminal').slice(-MOST_LISTED);
  }

  /** Nothing if there is no such account. */
  nameOf(sub) {
    return this.#all.get(sub)?.name;
  }

  claimsOf(sub) {
    const { name, country, birthdate } = this.#all.get(sub);
    return { sub, name, birthdate, address: { country, locality: 'Test City' } };
  }

  /** Gives the account that a form names or describes, or else its fault. */
  choose({ account, ...given }) {
    if (this.#all.has(account)) return { account };
    const [name, country, birthdate] = ['name', 'country', 'birthdate'].map((field) =>
      String(given[field] ?? '').trim(),
    );
    if (!name || !country) return { fault: 'Give a name and a country.' };
    const isDay = new Date(birthdate).toJSON()?.slice(0, 10) === birthdate;
    if (!isDay || birthdate < EARLIEST_BIRTH || birthdate > today())
      return { fault: 'Give a birth date between 1900 and today.' };
    const sub = randomUUID();
    this.#all.set(sub, { name, country, birthdate });
    return { account: sub };
  }
}
