// Lays out the wallet app for one committee, as files that any static host can serve.

import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import type { CommitteeFile } from '@quorate/sdk';
import { LOOPBACK } from '@quorate/sdk/internal/protocol';

import { invalid } from '../../errors.js';
import { fileError } from '../../files.js';
import { toJson } from '../io/files.js';

/** Where the build puts apps/wallet. */
const APP = fileURLToPath(new URL('../../../wallet/dist', import.meta.url));
const PAGE = 'index.html';
/** Stands for each provider's page. */
const SIGN_IN = 'sign-in/provider';
const POLICY_TAG = '<meta http-equiv="Content-Security-Policy"';

/** Adds to `folder`, and removes nothing: a tab that is open may still load the older scripts. */
export async function writeWallet(folder: string, file: CommitteeFile): Promise<void> {
  await expectOwn(folder);
  const policy = contentSecurityPolicy(file);
  const writePage = async (from: string, to: string): Promise<void> => {
    const html = await readFile(join(APP, from, PAGE), 'utf8');
    const tag = `${POLICY_TAG} content="${policy}" />`;
    await mkdir(join(folder, to), { recursive: true });
    await writeFile(join(folder, to, PAGE), html.replace(/<meta charset.*?>/, `$&\n    ${tag}`));
  };
  try {
    const filter = (path: string): boolean =>
      ![PAGE, 'sign-in'].some((name) => path === join(APP, name));
    await cp(APP, folder, { recursive: true, filter });
    await writeFile(join(folder, 'committee.json'), toJson(file));
    await writeFile(join(folder, '_headers'), headers(policy));
    for (const { id } of file.providers ?? []) await writePage(SIGN_IN, signInPath(id));
    await writePage('.', '.');
  } catch (error) {
    throw fileError('write', folder, error);
  }
}

export function signInPath(id: string): string {
  if (/^[a-z\d-]+$/.test(id)) return `sign-in/${id}/`;
  throw invalid("A provider's id in the committee file is no name for a folder.");
}

async function expectOwn(folder: string): Promise<void> {
  if (!existsSync(join(folder, PAGE)) || !existsSync(join(folder, 'committee.json'))) {
    const names = await readdir(folder).catch(() => []);
    if (!names.some((name) => [PAGE, '_headers', 'icon.svg', 'committee.json'].includes(name)))
      return;
  } else if ((await readFile(join(folder, PAGE), 'utf8')).includes('trusted-types worker-url'))
    return;
  throw invalid(
    `${folder} has files that are not a wallet's, and would lose them. Use another folder.`,
  );
}

/**
 * The wallet connects to any secure address: it posts an answer to whichever site asks, and follows
 * the issuers to new addresses. Plain ones on loopback are for a committee that is there itself.
 */
function contentSecurityPolicy({ issuers }: CommitteeFile): string {
  const isLocal = issuers.some(({ url }) => LOOPBACK.test(new URL(url).hostname));
  const local = ['localhost', '127.0.0.1'].flatMap((host) => [
    `http://${host}:*`,
    `ws://${host}:*`,
  ]);
  return [
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "style-src 'self'",
    "img-src 'self'",
    ["connect-src 'self' https: wss:", ...(isLocal ? local : [])].join(' '),
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    'trusted-types worker-url',
  ].join('; ');
}

/** For hosts that read this file. Elsewhere the page's own tag holds, and it refuses to run in a frame. */
function headers(policy: string): string {
  return `/*
  Content-Security-Policy: ${policy}; frame-ancestors 'none'
  X-Content-Type-Options: nosniff
`;
}
