import type { VNode } from 'preact';

/** Characters that would reorder or break the text unseen. */
const CONTROL = /([\p{Bidi_Control}\p{Cc}\p{Zl}\p{Zp}])/u;
/** Also those that make two texts differ unseen. Some scripts and emoji need them. */
const UNSEEN = /([\p{Default_Ignorable_Code_Point}\p{Cc}\p{Zl}\p{Zp}])/u;

function codePoint(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

/**
 * Text from anyone: it cannot turn the words around it, and its control characters are named.
 * With `exact`, a box shows where it ends, which quotation marks cannot, and nothing in it is hidden.
 */
export function UserText({ text, exact }: { text: string; exact?: boolean }): VNode {
  return (
    <bdi class={exact ? 'user-text exact' : 'user-text'}>
      {text
        .split(exact ? UNSEEN : CONTROL)
        .map((part, k) =>
          k % 2 ? <span class="control-character">{codePoint(part)}</span> : part,
        )}
    </bdi>
  );
}
