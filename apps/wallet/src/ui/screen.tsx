import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { Icon } from './icon.js';

export type Back = { label: string } & ({ href: string } | { onClick: () => void });

interface Props {
  title: string;
  lead?: ComponentChildren;
  /** Buttons beside the title. */
  actions?: ComponentChildren;
  back?: Back | undefined;
  children?: ComponentChildren;
}

const isShown = (element: Element): boolean => element.closest('[hidden]') === null;

/** Names the tab after the visible screen, and puts the keyboard and screen readers at its top. */
export function focusHeading(): void {
  const heading = [...document.querySelectorAll('h1')].find(isShown);
  if (!heading) return;
  document.title = `${heading.textContent} · Quorate wallet`;
  const field = [...document.querySelectorAll<HTMLElement>('[autofocus]')].find(isShown);
  (field ?? heading).focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** The frame of every screen. Its heading takes the focus when it appears or changes. */
export function Screen({ title, lead, actions, back, children }: Props): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    if (heading.current && isShown(heading.current)) focusHeading();
  }, [title]);
  return (
    <div class="stack loose">
      <div class="stack tight">
        {back && <BackLink {...back} />}
        <div class="row apart">
          <h1 ref={heading} tabIndex={-1}>
            {title}
          </h1>
          {actions && <div class="row">{actions}</div>}
        </div>
        {lead && <p class="lead">{lead}</p>}
      </div>
      {children}
    </div>
  );
}

function BackLink({ label, ...target }: Back): VNode {
  const Tag = 'href' in target ? 'a' : 'button';
  return (
    <Tag class="back" {...target}>
      <Icon name="back" />
      {label}
    </Tag>
  );
}
