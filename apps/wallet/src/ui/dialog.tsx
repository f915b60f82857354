import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';

import { useAction } from './action.js';
import { Button } from './button.js';
import { Failure } from './display.js';

interface Props {
  title: string;
  /** The words on the button, such as "Delete". */
  verb: string;
  /** The dialog closes when this resolves, and shows the error if it throws. */
  onConfirm: () => Promise<unknown>;
  /** Stop rendering the dialog. The focus then returns to where it was. */
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal dialog that asks before something that cannot be undone. The focus starts on Cancel. */
export function Confirm({ title, verb, onConfirm, onClose, children }: Props): VNode {
  const { busy, error, run } = useAction();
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
        <Failure error={error} />
        <div class="row">
          <Button kind="secondary" onClick={onClose}>
            Cancel
          </Button>
          <Button kind="danger" busy={busy} onClick={() => run(() => onConfirm().then(onClose))}>
            {verb}
          </Button>
        </div>
      </div>
    </dialog>
  );
}
