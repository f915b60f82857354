import type { ComponentChildren, VNode } from 'preact';

import { Button, Screen } from '../ui/index.js';

interface Props {
  title: string;
  lead?: string;
  /** The ways to other pages, by their words. */
  links: Record<string, () => void>;
  children: ComponentChildren;
}

/** The frame of each way into a wallet. */
export function Page({ title, lead, links, children }: Props): VNode {
  return (
    <Screen key={title} title={title} lead={lead}>
      {children}
      <div class="row centred">
        {Object.entries(links).map(([label, onClick]) => (
          <Button kind="quiet" onClick={onClick}>
            {label}
          </Button>
        ))}
      </div>
    </Screen>
  );
}
