import type { Device } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { setDevice, thisDevice } from '../shared/device.js';
import { Field, toast } from '../ui/index.js';

const CHOICES: Device[] = [1, 2, 3, 4].flatMap((of) =>
  Array.from({ length: of }, (_, k) => ({ number: k + 1, of })),
);

const nameOf = ({ number, of }: Device): string =>
  of === 1 ? 'The only one' : `Number ${number} of ${of}`;

export function DevicesPanel(): VNode {
  const [device, choose] = useState(thisDevice);
  const change = (index: number): void => {
    const chosen = CHOICES[index] as Device;
    setDevice(chosen);
    choose(chosen);
    toast('Saved on this device.');
  };
  return (
    <section class="panel stack">
      <h2>Several devices</h2>
      <p class="muted">
        Some sites give you a few tickets, such as for free articles. If you use this wallet on
        several devices, give each its own number. They then share your tickets out, and never spend
        the same one.
      </p>
      <Field label="This device is">
        {(control) => (
          <select
            {...control}
            value={nameOf(device)}
            onChange={(event) => change(event.currentTarget.selectedIndex)}
          >
            {CHOICES.map((each) => (
              <option>{nameOf(each)}</option>
            ))}
          </select>
        )}
      </Field>
    </section>
  );
}
