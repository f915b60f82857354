import { verify, type Presentation } from './credential.js';
import { byId, element, messageInput, onSubmit, Status, timed, toHex, withheld } from './dom.js';

/** The third step: the verifier's view, whose disclosed messages can be tampered with. */
export class VerifyStep {
  readonly #form = byId<HTMLFormElement>('verify-form');
  readonly #status = new Status('verify-status');
  #presentation: Presentation | undefined;
  #inputs: (HTMLInputElement | undefined)[] = [];

  constructor() {
    // A verdict must not stay beside text that it was not about.
    this.#form.addEventListener('input', () => this.#status.clear());
    onSubmit(this.#form, this.#status, async () => {
      const presentation = this.#presentation;
      if (presentation === undefined) return;
      const texts = this.#inputs.map((input) => input?.value);
      const [valid, took] = await timed(() => verify({ ...presentation, texts }));
      if (valid) this.#status.show('good', `Valid: the committee signed this. Checked in ${took}.`);
      else this.#status.show('bad', 'Refused: the proof does not match these messages.');
    });
  }

  show(presentation: Presentation): void {
    this.#presentation = presentation;
    this.#inputs = presentation.texts.map((text, position) =>
      text === undefined ? undefined : messageInput('Disclosed message', position, text),
    );
    const rows = this.#inputs.map((input) => element('li', {}, input ?? withheld('Not disclosed')));
    byId('verify-messages').replaceChildren(...rows);
    byId('proof').textContent = toHex(presentation.proof);
    this.#form.hidden = false;
    this.#form.requestSubmit();
  }

  clear(): void {
    this.#presentation = undefined;
    this.#form.hidden = true;
    this.#status.clear();
  }
}
