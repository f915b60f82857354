// What the page that asks shows. It writes no markup and no style sheet, so any content security policy allows it.

import { SHORT_CODE_DIGITS } from './protocol.js';
import { drawQrCode } from './qr.js';

function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function showRequest(view: HTMLElement, address: string, crossDevice: boolean): void {
  // The page must stay, to hear the outcome. A wallet that is an app leaves it by itself.
  const target = address.startsWith('http') ? '_blank' : '';
  const words = crossDevice ? 'Use a wallet on this device instead' : 'Open your wallet';
  const link = make('a', { href: address, target, rel: 'noreferrer' }, words);
  if (crossDevice)
    view.append(
      make('p', {}, 'Scan this with the phone that has your wallet.'),
      drawQrCode(address),
    );
  view.append(make('p', {}, link));
  link.focus({ preventScroll: true });
  view.scrollIntoView({ block: 'nearest' });
}

/** Gives a function that shows a remark, and waits until a whole code has been typed. */
export function showCodeField(view: HTMLElement): (remark: string) => Promise<string> {
  const input = make('input', { inputMode: 'numeric', autocomplete: 'off', size: 8 });
  const alert = make('p', { role: 'alert' });
  const words = `Your wallet has answered. Type the ${SHORT_CODE_DIGITS}-digit code that it now shows.`;
  view.replaceChildren(make('label', {}, words, ' ', input), alert);
  return (remark) => {
    alert.textContent = remark;
    Object.assign(input, { value: '', readOnly: false }).focus();
    return new Promise((resolve) => {
      input.oninput = () => {
        // Some keyboards type full-width digits.
        const digits = input.value.normalize('NFKC').replace(/\D/g, '');
        if (digits.length !== SHORT_CODE_DIGITS) return;
        input.readOnly = true;
        resolve(digits);
      };
    });
  };
}
