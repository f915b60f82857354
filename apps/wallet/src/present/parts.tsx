// What the screens of a site's request share.

import type { ComponentChildren, VNode } from 'preact';

import { Button, Screen } from '../ui/index.js';
import type { AnyRequest } from './request.js';
import { leave } from './request.js';

/** Every way of not sharing ends alike, with no message to the site. */
export function Leave({ label }: { label?: string }): VNode {
  return (
    <Button kind="secondary" onClick={leave}>
      {label ?? wayOut()}
    </Button>
  );
}

function wayOut(): string {
  // A request that was pasted has the list of cards behind it.
  if (location.hash.startsWith('#/cards')) return 'Your cards';
  return history.length > 1 ? 'Back to the site' : 'Close';
}

export function RequestOrigin({ request: { origin, via } }: { request: AnyRequest }): VNode {
  return (
    <p class="request-origin">
      <span class="muted small">
        {via !== 'opener'
          ? 'An answer would go only to'
          : 'Your browser says the request comes from'}
      </span>
      <strong>{origin}</strong>
      {via === 'openid4vp' && (
        <span class="muted small">
          Go on only if you started this on that site yourself, and nobody sent it to you.
        </span>
      )}
    </p>
  );
}

/** A screen from which the only way is out. */
export function End({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <Screen title={title}>
      {children}
      <Leave />
    </Screen>
  );
}
