// How a question reaches a node: over HTTP, or through the user's wallet.

import { custom, http, RpcRequestError, withTimeout } from 'viem';
import type { EIP1193RequestFn, PublicRpcSchema } from 'viem';

import { headersFor, loginOf } from '../node-url.js';
import { withoutPassword, type Provider } from './options.js';

const TIMEOUT_MS = 10_000;
/** Enough for a block with the hashes of 60,000 transactions, and for most with their contents. */
const MAX_REPLY = 4 * 2 ** 20;
/** The engine asks again at its next pass. */
const retryCount = 0;

type Request = Parameters<Provider['request']>[0];

export function requestsTo(
  endpoint: URL | Provider,
  chainId: number,
): EIP1193RequestFn<PublicRpcSchema> {
  if (!(endpoint instanceof URL)) {
    const errorInstance = new Error('It did not answer in time.');
    const request = (question: Request): Promise<unknown> =>
      withTimeout(() => ask(endpoint, chainId, question), { timeout: TIMEOUT_MS, errorInstance });
    return custom({ request }, { retryCount })({}).request;
  }
  const headers = headersFor(loginOf(endpoint));
  return http(withoutPassword(endpoint), {
    timeout: TIMEOUT_MS,
    maxResponseBodySize: MAX_REPLY,
    retryCount,
    // viem's own time-out ends with the headers, and a body may stall too.
    fetchFn: (input, init) =>
      fetch(input, {
        ...init,
        headers: { 'Content-Type': 'application/json', ...headers },
        signal: AbortSignal.timeout(TIMEOUT_MS),
      }),
  })({}).request;
}

/** The user can switch the wallet's network at any moment, so that is checked around each question. */
async function ask(provider: Provider, chainId: number, question: Request): Promise<unknown> {
  const expectChain = async (): Promise<void> => {
    const actual = Number(await provider.request({ method: 'eth_chainId' }));
    if (actual !== chainId) throw new Error(`The wallet is on chain ${actual}. Switch it back.`);
  };
  await expectChain();
  try {
    return await provider.request(question);
  } catch (error) {
    throw answerOf(error, question) ?? error;
  } finally {
    await expectChain();
  }
}

/** A wallet passes a node's refusal on under a code of JSON-RPC, and some wrap it in one of their own. */
function answerOf(error: unknown, question: Request): RpcRequestError | undefined {
  const { data } = Object(error) as { data?: unknown };
  const answer = [data, error].find((each): each is { code: number; message: string } => {
    const { code, message } = Object(each) as Record<string, unknown>;
    return typeof code === 'number' && code < 1000 && typeof message === 'string';
  });
  return answer && new RpcRequestError({ body: { ...question }, error: answer, url: '' });
}
