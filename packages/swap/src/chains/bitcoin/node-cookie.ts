// The cookie file of Bitcoin Core and Litecoin Core, which holds a login until the node restarts.

import { failure, invalid } from '../../common/errors.js';

/** Nothing else is sent, so that a wrong path cannot give another file away. */
const COOKIE = /^__cookie__:[0-9a-f]{64}$/;
const MAX_BYTES = 128;

/** Makes the path absolute, since a watcher may run in another folder. */
export function expectCookieFile(path: unknown): string {
  if (typeof path !== 'string' || path === '')
    throw invalid("cookieFile must be the path of a node's .cookie.");
  // An import would keep browsers from bundling this module.
  const paths = globalThis.process?.getBuiltinModule?.('node:path');
  if (paths) return paths.resolve(path);
  throw invalid("A cookie file cannot be read here. Give the node's user and password.");
}

export async function readCookie(path: string): Promise<string> {
  const { readFile, stat } = process.getBuiltinModule('node:fs/promises');
  let text = '';
  try {
    const file = await stat(path);
    if (file.isFile() && file.size <= MAX_BYTES) text = (await readFile(path, 'utf8')).trim();
  } catch (error) {
    throw failure(
      `The cookie file ${path} cannot be read (${(error as NodeJS.ErrnoException).code}). A node writes it while it runs without rpcpassword.`,
    );
  }
  if (COOKIE.test(text)) return text;
  throw failure(`${path} is not a node's cookie file. Look for .cookie in its data folder.`);
}
