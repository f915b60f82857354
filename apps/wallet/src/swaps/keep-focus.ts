import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** For an element whose buttons come and go: it takes the focus when the focused one has gone. */
export function useKeepFocus(): {
  ref: RefObject<HTMLElement | null>;
  tabIndex: number;
  onFocusIn: (event: FocusEvent) => void;
} {
  const ref = useRef<HTMLElement>(null);
  const focused = useRef<Node>(null);
  useLayoutEffect(() => {
    if (focused.current?.isConnected === false && document.activeElement === document.body)
      ref.current?.focus({ preventScroll: true });
  });
  return { ref, tabIndex: -1, onFocusIn: (event) => (focused.current = event.target as Node) };
}
