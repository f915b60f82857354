import { say, UsageError } from '@quorate/sdk/internal/node';
import {
  checkEpoch,
  decodeCommitteeFile,
  encodeCommitteeFile,
} from '@quorate/sdk/internal/protocol';

import { SECURE_URL, secureUrl } from '../../policy/urls.js';
import { issuerModule } from '../../wasm.js';
import { inFile, MAX_BYTES, readText } from '../io/files.js';
import { warn } from '../io/terminal.js';
import { signInPath, writeWallet } from '../wallet/site.js';
import { walletWarnings } from '../wallet/warnings.js';

export interface WalletOptions {
  url: string;
  out: string;
}

export async function wallet(path: string, { url, out }: WalletOptions): Promise<void> {
  const address = secureUrl(url.trim());
  if (!address || address.search || address.hash)
    throw new UsageError(`--url must be the wallet's address: ${SECURE_URL}, and no query.`);
  const base = address.href.replace(/\/?$/, '/');
  const text = await readText(path, MAX_BYTES.large);
  const file = await inFile(path, async () => {
    const certificate = await encodeCommitteeFile(issuerModule, text);
    await checkEpoch(issuerModule, certificate);
    return decodeCommitteeFile(issuerModule, certificate);
  });
  await writeWallet(out, file);
  const { providers = [] } = file;
  say(
    `Wrote the wallet to ${out}. Serve it at ${base}, on an origin that has nothing else.`,
    ...(providers.length > 0
      ? ['Each provider needs one public client, with one redirect URI:']
      : []),
    ...providers.map(
      ({ id, issuer, clientId }) => `  ${issuer}  ${clientId}  ${base}${signInPath(id)}`,
    ),
  );
  if (/^[\d.]+$|^\[/.test(address.hostname))
    warn('Browsers allow no passkey at an IP address. Give the wallet a name, such as localhost.');
  (await walletWarnings(file)).forEach(warn);
}
