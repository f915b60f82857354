// `#threads` in Node: checks of proofs spread over the cores when several wait at once.

import { chooseAddon } from '#addon';

import { credentialsCodecs } from '../generated/codecs.js';
import { build, revision } from '../generated/credentials-verifier.js';
import type { CredentialsBindings } from '../generated/types.js';
import { prepareCall } from '../runtime/call.js';
import { invalid } from '../runtime/errors.js';
import { remotes } from '../runtime/remote.js';
import { credentials } from '../wasm/verifier.js';
import { Pool } from './pool.js';
import type { ThreadCode } from './thread.js';

/** The main thread reads and answers every request, and cannot keep more than this many busy. */
const MAX_THREADS = 16;

/** It takes no handle and no secret, so any instance gives the same answer. */
type Name = 'presentationVerify';
type Check = CredentialsBindings[Name];

let pool: Pool | false | undefined;

/** Like `credentials`, but it reads the arguments only when their turn comes, so they must not change. */
export const verifying = {
  async call(name: Name, ...args: Parameters<Check>): Promise<ReturnType<Check>> {
    const here = (): Promise<ReturnType<Check>> => credentials.call(name, ...args);
    pool ??= openPool();
    if (!pool || remotes.has(credentials.name)) return here();
    return pool.run({ here, prepare: () => prepareCall(credentialsCodecs, name, args) });
  },
};

function openPool(): Pool | false {
  // Deno would ask for permissions, and Cloudflare imitates Node's modules but has no threads.
  const isNode = !('Deno' in globalThis) && !('WebSocketPair' in globalThis);
  if (!isNode || !globalThis.process?.getBuiltinModule) return false;
  const size = wantedThreads();
  return size > 0 && new Pool(size, loadedCode);
}

function wantedThreads(): number {
  const wanted = process.env.QUORATE_VERIFIER_THREADS;
  if (!wanted) {
    const cores = process.getBuiltinModule('node:os').availableParallelism();
    return cores > 1 ? Math.min(cores, MAX_THREADS) : 0;
  }
  if (/^\d{1,3}$/.test(wanted)) return Number(wanted);
  throw invalid(
    `QUORATE_VERIFIER_THREADS is ${JSON.stringify(wanted)}. Set it to a number from 0 to 999, or leave it unset.`,
  );
}

/** The very code that this thread runs. */
async function loadedCode(): Promise<ThreadCode> {
  const module = await credentials.module();
  if (module) return { module, glue: String(build.createGlue) };
  const addon = chooseAddon(build.name, revision);
  if ('open' in addon) return { addon: addon.path };
  throw new Error(addon.reason);
}
