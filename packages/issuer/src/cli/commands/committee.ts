import type { CommitteeFile } from '@quorate/sdk';
import { say } from '@quorate/sdk/internal/node';

import { replaceFile } from '../../files.js';
import type { Config } from '../config/config.js';
import { requireCommittee, withStore } from '../config/storage.js';
import { MAX_BYTES, readText, toJson } from '../io/files.js';
import { sayJson } from '../io/terminal.js';

export async function committee(config: Config, { write }: { write?: boolean }): Promise<void> {
  const file = await withStore(config, requireCommittee);
  if (!write) return sayJson(file);
  await updateCopy(config, file);
  say(`${config.committeeFile} is that of epoch ${file.epoch}.`);
}

/** Makes the file on disk equal the store's. Gives whether it had to be written. */
export async function updateCopy({ committeeFile }: Config, file: CommitteeFile): Promise<boolean> {
  const wanted = toJson(file);
  if (wanted === (await readText(committeeFile, MAX_BYTES.large).catch(() => undefined)))
    return false;
  await replaceFile(committeeFile, wanted);
  return true;
}
