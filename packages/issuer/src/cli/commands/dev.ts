import { once } from 'node:events';

import { interruption, say } from '@quorate/sdk/internal/node';

import { replaceFile } from '../../files.js';
import { startLocalCommittee } from '../../local.js';
import { oidcPolicy } from '../../policy/oidc.js';
import { refuseAmbiguous } from '../config/ambiguities.js';
import { loadDefinitions } from '../config/config.js';
import { toJson } from '../io/files.js';
import { warn } from '../io/terminal.js';

export interface DevOptions {
  threshold: number;
  size: number;
  credentials?: string;
  out: string;
}

export async function dev({ threshold, size, credentials: path, out }: DevOptions): Promise<void> {
  const interrupted = interruption();
  const {
    credentials = [],
    selfAsserted,
    names,
    policy: { oidc } = {},
    ambiguities = [],
  } = path === undefined ? {} : await loadDefinitions(path);
  refuseAmbiguous(ambiguities);
  const policy = oidc && 'providers' in oidc ? oidcPolicy(oidc) : undefined;
  const local = await startLocalCommittee({
    threshold,
    size,
    credentials,
    selfAsserted,
    // The issuers of the configuration are others.
    names: names && { ...names, issuers: undefined },
    policy,
    // Those that are left were written with a unit.
    shortLived: credentials.map(({ type }) => type),
    onError: ({ message }) => warn(message),
  });
  try {
    await replaceFile(out, toJson(local.file));
    say(
      ...local.file.issuers.map(({ url }, index) => `Issuer ${index + 1}: ${url}`),
      `Credentials: ${credentials.map(({ type }) => type).join(', ') || 'none; give some with --credentials'}`,
      `Wrote ${out}. Any ${threshold} of ${size} sign for ${policy ? 'whoever signs in' : 'anyone'}, and the keys end with Ctrl-C.`,
    );
    if (!interrupted.aborted) await once(interrupted, 'abort');
  } finally {
    await local.close();
  }
}
