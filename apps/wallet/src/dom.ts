import { QuorateError } from '@quorate/sdk';

/** The element of index.html with this id. */
export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (found === null) throw new Error(`index.html has no #${id}.`);
  return found as T;
}

/** Creates an element. Strings among its children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/** A field for the message at `position`, labelled for screen readers. */
export function messageInput(label: string, position: number, value: string): HTMLInputElement {
  const input = element('input', { type: 'text', value, spellcheck: false });
  input.setAttribute('aria-label', `${label} ${position + 1}`);
  return input;
}

/** Stands in for a message that somebody does not get to see. */
export function withheld(text: string): HTMLElement {
  return element('span', { className: 'withheld' }, text);
}

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** A line that reports how a step went. Screen readers announce its changes. */
export class Status {
  readonly #line: HTMLElement;

  constructor(id: string) {
    this.#line = byId(id);
  }

  show(tone: 'neutral' | 'good' | 'bad', text: string): void {
    this.#line.dataset.tone = tone;
    this.#line.textContent = text;
  }

  clear(): void {
    this.show('neutral', '');
  }

  fail(error: unknown): void {
    const code = error instanceof QuorateError ? ` (${error.code})` : '';
    this.show('bad', `${error instanceof Error ? error.message : String(error)}${code}`);
  }
}

/** Runs `action` when the form is submitted, one run at a time, and reports its failure. */
export function onSubmit(form: HTMLElement, status: Status, action: () => Promise<void>): void {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    // Disabling the button instead would take the keyboard focus away from it.
    if (form.hasAttribute('aria-busy')) return;
    form.setAttribute('aria-busy', 'true');
    action()
      .catch((error: unknown) => status.fail(error))
      .finally(() => form.removeAttribute('aria-busy'));
  });
}

/** Runs `work` and says how long it took. */
export async function timed<T>(work: () => Promise<T>): Promise<[T, string]> {
  const began = performance.now();
  const result = await work();
  return [result, `${Math.round(performance.now() - began)} ms`];
}
