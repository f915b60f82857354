// Which of the user's devices this is. It stays in this browser, since a backup must not carry it.

import type { Device } from '@quorate/sdk';

const KEY = 'quorate-device';

export function thisDevice(): Device {
  return JSON.parse(localStorage.getItem(KEY) ?? '{"number":1,"of":1}') as Device;
}

export function setDevice(device: Device): void {
  localStorage.setItem(KEY, JSON.stringify(device));
}
