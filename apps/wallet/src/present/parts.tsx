// What the screens of a site's request share.

import { leaveWallet } from '@quorate/sdk/site/wallet';
import type { ComponentChildren, VNode } from 'preact';

import { Button, Screen } from '../ui/index.js';
import type { SiteRequest } from './request.js';

/** Every way of not sharing ends alike, with no message to the site. */
export function Leave({ label }: { label?: string }): VNode {
  return (
    <Button kind="secondary" onClick={leaveWallet}>
      {label ?? (history.length > 1 ? 'Back to the site' : 'Close')}
    </Button>
  );
}

export function RequestOrigin({ request: { origin, via } }: { request: SiteRequest }): VNode {
  return (
    <p class="request-origin">
      <span class="muted small">
        {via === 'link' ? 'An answer would go only to' : 'Your browser says the request comes from'}
      </span>
      <strong>{origin}</strong>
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
