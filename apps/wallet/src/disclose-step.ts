import { present, type Credential, type Presentation } from './credential.js';
import { byId, element, onSubmit, Status, timed } from './dom.js';

/** The second step: tick the messages to disclose, and make the proof. */
export class DiscloseStep {
  readonly #form = byId('disclose-form');
  readonly #status = new Status('disclose-status');
  #credential: Credential | undefined;
  #boxes: HTMLInputElement[] = [];

  constructor(onProved: (presentation: Presentation) => void) {
    onSubmit(this.#form, this.#status, async () => {
      const credential = this.#credential;
      if (credential === undefined) return;
      const disclose = this.#boxes.flatMap((box, position) => (box.checked ? [position] : []));
      const [presentation, took] = await timed(() => present(credential, disclose));
      this.#status.show('neutral', `Made a ${presentation.proof.length}-byte proof in ${took}.`);
      onProved(presentation);
    });
  }

  show(credential: Credential): void {
    const rows = credential.texts.map((text) => {
      const box = element('input', { type: 'checkbox' });
      const label = element('label', {}, box, element('span', {}, text || '(empty)'));
      return { box, item: element('li', {}, label) };
    });
    this.#credential = credential;
    this.#boxes = rows.map((row) => row.box);
    byId('disclose-messages').replaceChildren(...rows.map((row) => row.item));
    this.#status.clear();
    this.#form.hidden = false;
  }
}
