import { backupId, type ErrorCode } from '@quorate/sdk';
import type { VNode } from 'preact';

import { codeOf } from '../shared/errors.js';
import { Button, Failure, Form, Input, useAction } from '../ui/index.js';
import type { Backup } from './restore.js';

/** The SDK's limit, checked here before the file is read. */
const MAX_BYTES = 128 * 2 ** 20;
const FILE_FAULTS: Partial<Record<ErrorCode, string>> = {
  damaged: 'This file is damaged, or is not a backup. Nothing was changed.',
  'limit-exceeded':
    'This file is too large, or your wallet has no room for it. Nothing was changed.',
  'unsupported-version': 'A newer wallet made this backup. Nothing was changed.',
  'invalid-argument':
    'This backup is of another wallet. To switch to it, lock this one and choose “Restore a backup”.',
};

interface Props {
  kind?: 'primary' | 'secondary';
  onRestore: (backup: Backup) => Promise<void>;
}

export function RestoreForm({ kind, onRestore }: Props): VNode {
  const { busy, error, run } = useAction();
  const code = codeOf(error);
  const fileFault = code && FILE_FAULTS[code];
  const isWrong = code === 'wrong-passphrase';
  const restore = async (values: FormData): Promise<void> => {
    const file = values.get('backup') as File;
    if (file.size > MAX_BYTES) throw new Error('This file is too large to be a backup.');
    const bytes = new Uint8Array(await file.arrayBuffer());
    // Checked apart, since a later step has the same code for another wallet's backup.
    await backupId(bytes).catch((fault: unknown) => {
      if (codeOf(fault) !== 'invalid-argument') throw fault;
      throw new Error('This file holds several backups. Restore one at a time.');
    });
    await onRestore({ bytes, passphrase: values.get('passphrase') as string });
  };
  return (
    <Form onSubmit={(values) => run(() => restore(values))}>
      <Input required label="Backup file" name="backup" type="file" error={fileFault} />
      <Input
        type="password"
        required
        label="The backup’s passphrase"
        error={isWrong ? 'That passphrase does not open it. Nothing was changed.' : undefined}
      />
      {!fileFault && !isWrong && <Failure error={error} />}
      <Button type="submit" kind={kind} busy={busy}>
        {busy ? 'Opening the backup…' : 'Restore'}
      </Button>
    </Form>
  );
}
