import type { QuorateError } from '@quorate/sdk/internal/runtime';
import pLimit from 'p-limit';

import { unlessAborted } from '../abort.js';
import { fileError } from '../files.js';
import { renewBackup } from '../store/backup-file.js';
import type { Summary } from '../store/types.js';
import type { StorageOptions } from '../types/options.js';
import type { BackupStatus } from '../types/status.js';

const RETRY_PAUSE = 5_000;
/** A restore loses no more of the enrolments, charges and bans, and a lost volume is noticed this soon. */
const CHECK_PAUSE = 3_600_000;
/** How long anything but an acknowledgement waits for a volume that hangs. */
const WRITE_TIMEOUT = 5_000;
/** A write that takes longer would outlast a ceremony. */
const OVERDUE = 120_000;

export const NO_BACKUP_PATH =
  'storage.backup is not set, so this node declines refreshes that peers or timers start: they would make its backups useless. Set it to a file on another disk.';

/** As far as the setting tells. */
export function configuredBackup(path: StorageOptions['backup']): BackupStatus {
  if (path === undefined) return { state: 'unset', reason: NO_BACKUP_PATH };
  return { state: path === false ? 'off' : 'ok' };
}

/** Keeps the file at `storage.backup` up with the node's shares. Only the first replica has one. */
export class Backups {
  /** Why the last write failed, if it did. */
  failure: QuorateError | undefined;
  readonly #writes = pLimit(1);
  #seen = '';
  #triedAt = -Infinity;
  #writingSince = Infinity;

  /** Without `storage` the node lives in memory, and has no backup that could go out of date. */
  constructor(
    private readonly storage: StorageOptions | undefined,
    private readonly report: (error: QuorateError) => void,
  ) {}

  get status(): BackupStatus {
    const { storage, failure } = this;
    if (!storage?.backup) return configuredBackup(storage ? storage.backup : false);
    if (performance.now() - this.#writingSince > OVERDUE)
      return { state: 'failing', reason: `A write to ${storage.backup} hangs. Check its disk.` };
    return failure ? { state: 'failing', reason: failure.message } : { state: 'ok' };
  }

  /** Follows what a crash, a peer's certificate or another replica has changed in the store. */
  tick({ head, shares }: Summary): void {
    if (this.#isBusy) return;
    const contents = [head, ...shares].map((each) => each?.digest).join();
    const pause = this.failure ? RETRY_PAUSE : CHECK_PAUSE;
    const isSame = contents === this.#seen;
    if (isSame && performance.now() - this.#triedAt < pause) return;
    this.#seen = contents;
    this.#writes(() => this.#renew(isSame)).catch(() => undefined);
  }

  /** Resolves once all that was stored before this call is in the backup, if there is a path. */
  write(signal: AbortSignal): Promise<void> {
    return unlessAborted(signal, () => this.#writes(() => this.#renew(false)));
  }

  /** The same, where a failure need only be reported and tried again. */
  tryWrite(): Promise<void> {
    return this.write(AbortSignal.timeout(WRITE_TIMEOUT)).catch(() => undefined);
  }

  /** Lets a write in progress end. */
  async close(): Promise<void> {
    if (this.#isBusy) await this.tryWrite();
  }

  get #isBusy(): boolean {
    return this.#writes.activeCount + this.#writes.pendingCount > 0;
  }

  async #renew(isDue: boolean): Promise<void> {
    const { storage } = this;
    this.#writingSince = performance.now();
    try {
      if (storage?.backup) await renewBackup(storage, storage.backup, isDue);
      this.failure = undefined;
    } catch (cause) {
      const error = fileError('write', 'the backup', cause);
      if (error.message !== this.failure?.message) {
        this.failure = error;
        this.report(error);
      }
      throw this.failure;
    } finally {
      this.#triedAt = performance.now();
      this.#writingSince = Infinity;
    }
  }
}
