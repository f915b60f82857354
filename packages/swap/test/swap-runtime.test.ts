import * as adaptor from '@quorate/sdk/adaptor';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import { describe, expect, test, vi } from 'vitest';

import { startEvm } from './support/evm.js';
import { PATIENT, useWorld } from './support/world.js';

vi.mock('@quorate/sdk/adaptor', { spy: true });

describe('a counterparty whose own runtime fails', PATIENT, () => {
  const world = useWorld(
    () => startEvm({ chainId: 31337 }),
    () => startEvm({ chainId: 1337 }),
  );

  test('checks the proof again, and does not blame the chooser', () =>
    world.run(async (scenario) => {
      const failure = new QuorateError('worker-failed', 'The worker is silent.');
      const check = vi.mocked(adaptor.check).mockRejectedValueOnce(failure);
      const [alice, bob] = await scenario.start({});
      await scenario.expectSwapped(alice, bob);
      expect(check.mock.settledResults[0]).toEqual({ type: 'rejected', value: failure });
      expect(check.mock.calls[0][0]).toHaveProperty('secretKey');
    }));
});
