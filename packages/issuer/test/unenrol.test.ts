import { expect, onTestFinished, test } from 'vitest';

import { openStore } from '../src/store/store.js';
import { Operators } from './support/operators.js';

test('unenrol takes an account as audit prints it, with or without the outer quotes', async () => {
  const operators = new Operators();
  onTestFinished(() => operators.close());
  const [operator] = await operators.add(1);
  const [database, secret] = [operator.path('quorate.db'), operator.read('quorate.secret')];
  const store = await openStore({ database, secret });
  onTestFinished(() => store.close());
  const accounts = ['["https://login.example","Ada Lovelace"]', 'bob\u001b "b"', '"eve"'];
  for (const account of accounts)
    await store.enrol({ account, commitment: 'c', until: 2 ** 52, now: 0 });

  const { stdout } = await operator.start('audit').succeeds();
  const [ada, bob, eve] = [...stdout.matchAll(/account=(.*) until=/g)].map((match) => match[1]);
  for (const spelling of [ada, bob.slice(1, -1), eve])
    expect((await operator.run('unenrol', spelling)).stderr).toContain('pseudonyms');
  expect((await operator.attempt('unenrol', ada)).code).toBe(1);
  for (const account of accounts) expect(await store.unenrol(account)).toBe(false);
});
