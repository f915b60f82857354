// Small pieces that only show something.

import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';

import { announce } from './announce.js';
import { Icon, type IconName } from './icon.js';
import { UserText } from './user-text.js';

export type Tone = 'neutral' | 'good' | 'warn' | 'bad';

interface Parent {
  children?: ComponentChildren;
}

const ICONS = { neutral: 'info', good: 'check', warn: 'alert', bad: 'alert' } as const;

/** A message in a tinted box. A bad one is announced at once. */
export function Notice(props: Parent & { tone?: Tone; title?: string }): VNode {
  const { tone = 'neutral', title, children } = props;
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon name={ICONS[tone]} />
      <div class="stack tight">
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
    </div>
  );
}

/** An error's message, or nothing if there is no error. */
export function Failure({ error, title }: { error: unknown; title?: string }): VNode | null {
  if (error === undefined) return null;
  return (
    <Notice tone="bad" title={title}>
      <UserText text={error instanceof Error ? error.message : 'Something went wrong.'} />
    </Notice>
  );
}

export function Badge(props: Parent & { tone?: Tone; icon?: IconName }): VNode {
  const { tone = 'neutral', icon, children } = props;
  return (
    <span class={`badge ${tone}`}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  );
}

/** A spinner with words, which are announced whenever they change. */
export function Busy({ children }: { children: string }): VNode {
  useEffect(() => announce(children), [children]);
  return (
    <p class="busy">
      <span class="spinner" />
      {children}
    </p>
  );
}

/** What stands where a list has no entries. Its children are the way to make one. */
export function Empty(props: Parent & { icon: IconName; title: string; text: string }): VNode {
  return (
    <div class="panel empty">
      <span class="emblem">
        <Icon name={props.icon} />
      </span>
      <h2>{props.title}</h2>
      <p>{props.text}</p>
      {props.children}
    </div>
  );
}

/** Marks what exists only under `npm start`. */
export function DemoOnly({ title, children }: Parent & { title: string }): VNode {
  return (
    <section class="demo-only stack" aria-label={title}>
      <div class="row apart">
        <h2>{title}</h2>
        <span class="badge demo">Demo only</span>
      </div>
      {children}
    </section>
  );
}

export function GroupTitle(props: Parent & { as: 'h2' | 'h4' | 'legend'; icon: IconName }): VNode {
  return (
    <props.as class="group-title">
      <Icon name={props.icon} />
      {props.children}
    </props.as>
  );
}

type Row = [name: string, value: ComponentChildren];

/** Names on the left, values on the right, unless `plain` leaves the layout to the parent. */
export function Facts({ rows, plain }: { rows: Row[]; plain?: boolean }): VNode {
  return (
    <dl class={plain ? undefined : 'facts'}>
      {rows.map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
