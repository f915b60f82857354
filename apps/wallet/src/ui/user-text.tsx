import type { VNode } from 'preact';

/** Characters that would reorder or break the text unseen. */
const CONTROL = /([\p{Bidi_Control}\p{Cc}\p{Zl}\p{Zp}])/u;

function codePoint(character: string): string {
  return `U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Text from anyone: it cannot turn the words around it, and its control characters are named. */
export function UserText({ text }: { text: string }): VNode {
  return (
    <bdi class="user-text">
      {text
        .split(CONTROL)
        .map((part, k) =>
          k % 2 ? <span class="control-character">{codePoint(part)}</span> : part,
        )}
    </bdi>
  );
}
