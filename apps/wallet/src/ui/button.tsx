import type { ButtonHTMLAttributes, VNode } from 'preact';

import { Icon, type IconName } from './icon.js';

interface Props extends Omit<ButtonHTMLAttributes, 'class' | 'onClick'> {
  kind?: 'primary' | 'secondary' | 'quiet' | 'danger';
  small?: boolean;
  /** As wide as its words, even in a stack. */
  fit?: boolean;
  icon?: IconName;
  /** Shows a spinner and ignores presses. Unlike `disabled`, it keeps the keyboard's focus. */
  busy?: boolean;
  onClick?: () => void;
}

/** For a link that looks the same, write `<a class="button">`. */
export function Button(props: Props): VNode {
  const { kind = 'primary', small, fit, icon, busy, onClick, children, ...rest } = props;
  return (
    <button
      type="button"
      {...rest}
      class={`button ${kind}${small ? ' small' : ''}${fit ? ' fit' : ''}`}
      aria-disabled={busy || undefined}
      onClick={(event) => (busy ? event.preventDefault() : onClick?.())}
    >
      {busy ? <span class="spinner" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
