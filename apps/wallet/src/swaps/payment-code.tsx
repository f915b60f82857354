import { qrCode, type Payment } from '@quorate/swap';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';

import type { Demo } from './demo.js';

/** One payment, for a wallet on another device or in another app. */
export function PaymentCode({ demo, payment }: { demo: Demo; payment: Payment }): VNode {
  const { uri, chain, address } = payment;
  const { size, path } = useMemo(() => qrCode(uri), [uri]);
  const amount = demo.format(payment);
  return (
    <div class="payment-code">
      <svg viewBox={`0 0 ${size} ${size}`} role="img" aria-label={`QR code that pays ${amount}`}>
        <path d={path} />
      </svg>
      <p>
        Scan the code, or send exactly {amount} on the {demo.chain(chain).symbol} chain to{' '}
        <code>{address}</code>. <a href={uri}>Open in a wallet</a>
      </p>
    </div>
  );
}
