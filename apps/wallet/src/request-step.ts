import {
  connect,
  request,
  type Blinding,
  type Credential,
  type Issuers,
  type Scheme,
} from './credential.js';
import { byId, element, messageInput, onSubmit, Status, timed, toHex, withheld } from './dom.js';

/** The first step: edit the messages and have the committee sign them. */
export async function startRequestStep(onIssued: (credential: Credential) => void): Promise<void> {
  const secret = toHex(crypto.getRandomValues(new Uint8Array(8)));
  const rows = [`secret: ${secret}`, 'name: Alice', 'country: Portugal', 'member: yes'].map(toRow);
  byId('request-messages').replaceChildren(...rows.map((row) => row.item));

  const issuers = await connect();
  const { threshold, issuers: members } = issuers.file;
  const summary = `Any ${threshold} of ${members.length} issuers can sign. None holds the key.`;
  new Status('committee-status').show('neutral', summary);

  const status = new Status('request-status');
  onSubmit(byId('request-form'), status, async () => {
    const scheme = byId<HTMLSelectElement>('scheme').value as Scheme;
    const texts = rows.map((row) => row.text.value);
    const hidden = rows.flatMap((row, position) => (row.hide.checked ? [position] : []));
    const blinding = { hidden, hideSignature: byId<HTMLInputElement>('hide-signature').checked };
    status.show('neutral', 'Asking the issuers…');
    byId('issuance').hidden = true;
    const [credential, took] = await timed(() =>
      request(issuers.committee, scheme, texts, blinding),
    );
    const signers = new Intl.ListFormat('en').format(credential.signers.map(String));
    status.show('good', `Issuers ${signers} signed in ${took}, and the signature verifies.`);
    showIssuance(issuers, credential, blinding);
    onIssued(credential);
  });
  byId<HTMLButtonElement>('request-button').disabled = false;
}

interface Row {
  item: HTMLElement;
  text: HTMLInputElement;
  hide: HTMLInputElement;
}

function toRow(value: string, position: number): Row {
  const text = messageInput('Message', position, value);
  const hide = element('input', { type: 'checkbox', checked: position === 0 });
  hide.setAttribute('aria-label', `Hide message ${position + 1}`);
  return { item: element('li', {}, text, element('label', {}, hide, 'Hide')), text, hide };
}

function showIssuance(
  { file }: Issuers,
  credential: Credential,
  { hidden, hideSignature }: Blinding,
): void {
  const members = file.issuers.map(({ url }, index) => {
    const signed = credential.signers.includes(index + 1);
    return element(
      'li',
      { className: signed ? 'signed' : '' },
      element('strong', {}, `Issuer ${index + 1}`),
      element('span', {}, signed ? 'Signed' : 'Did not sign'),
      element('small', {}, new URL(url).host),
    );
  });
  const seen = credential.texts.map((text, position) => {
    const hint = 'Hidden inside a blinded commitment';
    return element(
      'li',
      {},
      hidden.includes(position) ? withheld(hint) : element('span', {}, text),
    );
  });
  byId('issuers').replaceChildren(...members);
  byId('seen').replaceChildren(...seen);
  byId('seen-signature').replaceChildren(
    hideSignature
      ? withheld('No part of it, even if they all compare notes')
      : element(
          'span',
          {},
          'Its number e, by which they would recognise the signature, but not a proof of it',
        ),
  );
  byId('signature').textContent = toHex(credential.signature);
  byId('issuance').hidden = false;
}
