import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

/** The engine works a time out anew from each block, so it wavers by a few seconds. */
const JITTER_MS = 5000;

/** Renders again each second. The engine's `onChange` is silent when only times have moved. */
export function useTick(): void {
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
}

/** Such as `1 h 45 min` or `12 min 5 s`. */
export function duration(seconds: number): string {
  const parts = [
    [Math.floor(seconds / 3600), 'h'],
    [Math.floor(seconds / 60) % 60, 'min'],
    [seconds < 3600 ? seconds % 60 : 0, 's'],
  ] as const;
  return parts.flatMap(([count, unit]) => (count > 0 ? [count, unit] : [])).join('\u00a0');
}

export function clockTime(date: Date): string {
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, {
    timeStyle: 'short',
    dateStyle: isToday ? undefined : 'medium',
  });
}

/** A time with a countdown, which runs under a parent that calls `useTick`. */
export function Deadline({ date }: { date: Date }): VNode {
  const steady = useRef(date);
  if (Math.abs(date.getTime() - steady.current.getTime()) > JITTER_MS) steady.current = date;
  const seconds = Math.floor((steady.current.getTime() - Date.now()) / 1000);
  return (
    <time class="deadline" dateTime={steady.current.toISOString()}>
      {seconds > 0 ? `${clockTime(steady.current)}, in\u00a0${duration(seconds)}` : 'now'}
    </time>
  );
}
