import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';

import { codeOf } from '../shared/errors.js';
import { useAction } from './action.js';
import { Button } from './button.js';
import { Failure } from './display.js';
import { Form, Input } from './form.js';

interface DialogProps {
  title: string;
  /** Stop rendering the dialog. The focus then returns to where it was. */
  onClose: () => void;
  children: ComponentChildren;
}

interface Props<Given extends unknown[]> extends DialogProps {
  /** The words on the button, such as "Delete". */
  verb: string;
  /** The dialog closes when this resolves, and shows the error if it throws. */
  onConfirm: (...given: Given) => Promise<unknown>;
}

/** A modal dialog that asks before something that cannot be undone. The focus starts on Cancel. */
export function Confirm({ title, verb, onConfirm, onClose, children }: Props<[]>): VNode {
  const { busy, error, run } = useAction();
  return (
    <Dialog title={title} onClose={onClose}>
      {children}
      <Failure error={error} />
      <div class="row">
        <Button kind="secondary" onClick={onClose}>
          Cancel
        </Button>
        <Button kind="danger" busy={busy} onClick={() => run(() => onConfirm().then(onClose))}>
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}

export const WRONG_PASSPHRASE = 'That is not the passphrase. Try again.';

/** A modal dialog for something that takes the wallet's passphrase. */
export function AskPassphrase(props: Props<[passphrase: string]>): VNode {
  const { title, verb, onConfirm, onClose, children } = props;
  const { busy, error, run } = useAction();
  const isWrong = codeOf(error) === 'wrong-passphrase';
  const submit = (values: FormData): void =>
    run(() => onConfirm(values.get('passphrase') as string).then(onClose));
  return (
    <Dialog title={title} onClose={onClose}>
      {children}
      <Form onSubmit={submit}>
        <Input
          type="password"
          required
          label="Your passphrase"
          error={isWrong ? WRONG_PASSPHRASE : undefined}
        />
        {!isWrong && <Failure error={error} />}
        <div class="row">
          <Button kind="secondary" disabled={busy} onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" busy={busy}>
            {verb}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

function Dialog({ title, onClose, children }: DialogProps): VNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class="panel" aria-labelledby={id} onCancel={onClose}>
      <div class="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}
