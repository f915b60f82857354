import { existsSync } from 'node:fs';

import { say } from '@quorate/sdk/internal/node';
import { hasRevocable } from '@quorate/sdk/internal/protocol';

import { invalid } from '../../errors.js';
import { OWNER_ONLY, replaceFile } from '../../files.js';
import { backUp, restore as restoreStore } from '../../store/backup.js';
import { readBackup } from '../../store/backup-file.js';
import type { Config } from '../config/config.js';
import { committeeOf, storageOf, withStore } from '../config/storage.js';
import { createFile } from '../io/files.js';
import { warn } from '../io/terminal.js';
import { updateCopy } from './committee.js';

export async function backup(
  config: Config,
  path: string,
  { force }: { force?: boolean },
): Promise<void> {
  if (!force && existsSync(path))
    throw invalid(`${path} exists. Choose another name, or replace it with --force.`);
  const bytes = await withStore(config, async () => backUp(await storageOf(config)));
  await (force ? replaceFile : createFile)(path, bytes, OWNER_ONLY);
  say(`Wrote ${path}. Keep it apart from the secret, and destroy backups of earlier epochs.`);
}

export async function restore(config: Config, path: string): Promise<void> {
  const storage = await storageOf(config);
  await restoreStore(storage, await readBackup(path, storage.secret));
  const file = await withStore(config, committeeOf);
  // A copy that has survived may be newer than the backup.
  if (file && !existsSync(config.committeeFile)) await updateCopy(config, file);
  say(`Restored the node as it was ${file ? `in epoch ${file.epoch}` : 'before key generation'}.`);
  warn('Quota counts, enrolments and bans since the backup are lost, so accounts may get more.');
  if (file && hasRevocable(file))
    say(
      'It signs no card until it has the revocations of every other issuer, which it gets by itself.',
    );
  warn(
    'If the committee has moved past the epochs in this backup, serve will report lost-share, and the others must repair it. Destroy the backup then.',
  );
}
