// What the commands say of `storage.backup`.

import { statSync } from 'node:fs';
import { dirname } from 'node:path';

import { NO_BACKUP_PATH } from '../../member/backups.js';
import { isPostgres } from '../../store/driver.js';
import type { BackupStatus } from '../../types/status.js';
import type { Config } from './config.js';

export function describeBackup(config: Config, { state, reason = '' }: BackupStatus): string[] {
  if (state === 'off')
    return ['off: this node joins refreshes, and writes no backup of the new share'];
  if (state === 'unset') return [reason];
  if (state === 'failing')
    return [`failing, so this node acknowledges no new epoch and declines refreshes`, reason];
  return [
    `${config.storage.backup || 'a file'}, written in each ceremony`,
    ...diskWarnings(config),
  ];
}

export function backupWarnings(config: Config): string[] {
  return config.storage.backup === undefined ? [NO_BACKUP_PATH] : diskWarnings(config);
}

function diskWarnings({ storage: { database, backup } }: Config): string[] {
  if (!backup || isPostgres(database)) return [];
  const deviceOf = (path: string): number | undefined => {
    try {
      return statSync(path).dev;
    } catch {
      return undefined;
    }
  };
  const device = deviceOf(backup) ?? deviceOf(dirname(backup));
  return device !== undefined && device === deviceOf(database)
    ? [`${backup} is on the same disk as the database, and would be lost with it.`]
    : [];
}
