const UNITS = { d: 86_400, h: 3_600, m: 60, s: 1 };

export const DURATION = 'a duration with its unit, such as 90s, 10m, 12h or 7d';

/** In seconds. A capital M is refused, as it could mean months. */
export function parseDuration(text: string): number | undefined {
  const [, count, unit] = /^([1-9]\d{0,9}) *([dhmsDHS])$/.exec(text.trim()) ?? [];
  return unit ? Number(count) * UNITS[unit.toLowerCase() as keyof typeof UNITS] : undefined;
}

/** Rounds down to the largest unit, or with `exact` takes the largest that loses nothing. */
export function formatDuration(seconds: number, exact = false): string {
  const [unit, size] = Object.entries(UNITS).find(
    ([, size]) => seconds >= size && !(exact && seconds % size),
  ) ?? ['s', 1];
  return `${Math.max(0, Math.floor(seconds / size))}${unit}`;
}
