import type { ComponentChildren, VNode } from 'preact';

import './switch.css';

interface Props {
  checked: boolean;
  busy: boolean;
  /** In words, beside the track. */
  state: string;
  onFlip: () => void;
  children: ComponentChildren;
}

export function Switch({ checked, busy, state, onFlip, children }: Props): VNode {
  return (
    <button
      type="button"
      role="switch"
      class="switch"
      aria-checked={checked}
      aria-disabled={busy || undefined}
      onClick={onFlip}
    >
      <strong>{children}</strong>
      <span class="switch-state" aria-hidden="true">
        {busy && <span class="spinner" />}
        {state}
      </span>
      <span class="switch-track" />
    </button>
  );
}
