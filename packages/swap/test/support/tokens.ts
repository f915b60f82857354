// The tokens of scripts/lib/TestTokens.sol, on a local EVM chain.

import { randomBytes } from 'node:crypto';

import {
  encodeDeployData,
  encodeFunctionData,
  getAddress,
  getCreateAddress,
  numberToHex,
} from 'viem';

import { testTokens } from '../../../../scripts/lib/test-tokens.mjs';

const GAS = { gas: numberToHex(5_000_000), maxFeePerGas: numberToHex(10n ** 13n) };

/** `send` leaves its transaction pending, and `change` mines it. */
export async function deployToken(net, name: string, ...args) {
  const { abi, bytecode } = (await testTokens())[name];
  const { from } = await sendAsStranger(net, { data: encodeDeployData({ abi, bytecode, args }) });
  await net.mine();
  return tokenAt(net, getCreateAddress({ from, nonce: 0n }), abi);
}

/** A `Dollar` behind a proxy, as most stablecoins are. */
export async function deployProxied(net) {
  const logic = await deployToken(net, 'Dollar');
  return tokenAt(net, (await deployToken(net, 'Proxy', logic.address)).address, logic.abi);
}

function tokenAt(net, address, abi) {
  const callOf = (functionName, args) => ({
    to: address,
    data: encodeFunctionData({ abi, functionName, args }),
  });
  const send = (name, ...args) => sendAsStranger(net, callOf(name, args));
  return {
    address,
    abi,
    pay: (to, amount) => send('mint', to, amount),
    change: (name, ...args) => send(name, ...args).then(() => net.mine()),
    balance: async (holder) =>
      BigInt(await net.rpc('eth_call', callOf('balanceOf', [holder]), 'latest')),
  };
}

/** From a new account, so that tests which run side by side share no nonce. */
async function sendAsStranger(net, call) {
  const from = getAddress(`0x${randomBytes(20).toString('hex')}`);
  await net.rpc('anvil_setBalance', from, numberToHex(10n ** 21n));
  await net.rpc('anvil_impersonateAccount', from);
  await net.rpc('eth_sendTransaction', { from, ...GAS, ...call });
  return { from };
}
