import { QuorateError } from '@quorate/sdk/internal';
import { getAddress } from 'viem';

import type { Chain } from '../chain.js';
import { Contract } from './contract.js';
import { dueFor } from './dues.js';
import { costOf, Market } from './fees.js';
import { Node } from './node.js';
import { settingsOf, withoutPassword, type EvmOptions } from './options.js';
import { Sender } from './sender.js';

/** An escrow must hold this many times what a claim and a sweep cost. */
const MINIMUM_IN_FEES = 10n;
/** The zero address and the precompiles lie below this, and coins sent there are gone. */
const FIRST_ORDINARY_ADDRESS = 0x10000n;

/**
 * An EVM chain, for swaps of its native coin. Each escrow is a contract of its own, so nothing
 * needs to be deployed beforehand.
 *
 * @throws `invalid-argument`
 */
export function evm(options: EvmOptions): Chain {
  const settings = settingsOf(options);
  const { chainId, symbol, confirmations, blockTime, maxTipAge, mainnet } = settings;
  const node = new Node(settings);
  const market = new Market(node);
  const sender = new Sender(settings, node, market);
  return {
    id: `eip155:${chainId}`,
    symbol,
    decimals: 18,
    mainnet,
    confirmations,
    pace: { block: blockTime, tick: 1, drift: 1 },
    source: {
      kind: 'evm',
      chainId,
      url: withoutPassword(settings.url),
      symbol,
      confirmations,
      blockTime,
      ...(Number.isFinite(maxTipAge) && { maxTipAge }),
    },
    checkAddress,
    minimum: () =>
      node.attend(async () => {
        const [claim, sweep] = await Promise.all([market.quote('claim'), market.quote('sweep')]);
        return MINIMUM_IN_FEES * (costOf(claim) + costOf(sweep));
      }),
    async tip() {
      const { timestamp } = await node.attend(() => node.head(), { recheck: true });
      return { ticks: timestamp, stale: Date.now() / 1000 - timestamp > maxTipAge };
    },
    async deposits(escrow) {
      const deposit = await node.attend(() => new Contract(escrow).deposit(node));
      return deposit ? [deposit] : [];
    },
    digest: (escrow) => new Contract(escrow).digest(chainId),
    due: (escrow, step, deposits) =>
      node.attend(() => dueFor({ node, market }, new Contract(escrow), step, deposits)),
    prepare: (escrow, intent, circumstances) =>
      node.attend(() => sender.prepare(new Contract(escrow), intent, circumstances)),
    broadcast: (transaction) => node.attend(() => sender.broadcast(transaction)),
  };
}

function checkAddress(text: string): string {
  const digits =
    typeof text === 'string' ? /^0x([0-9a-f]{40})$/i.exec(text.trim())?.[1] : undefined;
  if (digits === undefined)
    throw new QuorateError('invalid-argument', 'An EVM address is 0x and 40 hex digits.');
  const address = getAddress(`0x${digits.toLowerCase()}`);
  // Only mixed case carries a checksum (EIP-55).
  if (/[a-f]/.test(digits) && /[A-F]/.test(digits) && address !== `0x${digits}`)
    throw new QuorateError(
      'invalid-argument',
      `The checksum of 0x${digits} is wrong. Copy it again.`,
    );
  if (BigInt(address) < FIRST_ORDINARY_ADDRESS)
    throw new QuorateError('invalid-argument', `Coins sent to ${address} would be lost.`);
  return address;
}
