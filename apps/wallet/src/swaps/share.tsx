import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';

import { Button, Field, toast } from '../ui/index.js';
import { linkTo } from './routes.js';

export function Share({ offer }: { offer: string }): VNode {
  const input = useRef<HTMLInputElement>(null);
  const link = linkTo(offer);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(link);
      toast('The link is copied.');
    } catch {
      input.current?.select();
      toast('The browser would not copy the link. It is selected, so copy it yourself.');
    }
  };
  return (
    <div class="share">
      <Field label="Offer link">
        {(control) => (
          <input
            {...control}
            ref={input}
            class="offer-text"
            readOnly
            value={link}
            onFocus={(event) => event.currentTarget.select()}
          />
        )}
      </Field>
      <Button icon="copy" onClick={() => void copy()}>
        Copy
      </Button>
    </div>
  );
}
