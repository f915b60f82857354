import type { VNode } from 'preact';

const CIRCLE = 'M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18Z';
const EYE = 'M2.5 12Q6 5.5 12 5.5T21.5 12Q18 18.5 12 18.5T2.5 12Z';

/** Strokes on a square of 24. */
const PATHS = {
  alert: 'M12 4 21.5 20h-19ZM12 10.5v4M12 17.2v.1',
  back: 'M14.5 6l-6 6 6 6',
  card: 'M5 5h14q2 0 2 2v10q0 2-2 2H5q-2 0-2-2V7q0-2 2-2ZM3 10h18M7 15h4',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  clock: `${CIRCLE}M12 7.5V12l3 2`,
  copy: 'M9 9h11v11H9ZM5 15H4V4h11v1',
  cross: 'M6.5 6.5l11 11M17.5 6.5l-11 11',
  download: 'M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14',
  external: 'M14 5h5v5M19 5l-8 8M10 6H5v13h13v-5',
  eye: `${EYE}M12 9.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5Z`,
  hidden: `${EYE}M4.5 20l15-16`,
  info: `${CIRCLE}M12 11v5.5M12 7.8v.1`,
  key: 'M8 11.5a4 4 0 1 0 0 8a4 4 0 0 0 0-8ZM11 12.5l8.5-8.5M16.5 7l3 3',
  lock: 'M5.5 11h13v9h-13ZM8.5 11V7.5a3.5 3.5 0 0 1 7 0V11',
  plus: 'M12 5v14M5 12h14',
  renew: 'M19.5 13a7.5 7.5 0 1 1-1.7-5.8L20 9.5M20 4.5v5h-5',
  return: 'M9 5 4.5 9.5 9 14M4.5 9.5H15a4.75 4.75 0 0 1 0 9.5h-4',
  shield: 'M12 3l7.5 3v6q0 6-7.5 9Q4.5 18 4.5 12V6ZM9 12l2.2 2.2L15.2 10',
  swap: 'M4 8h15M15.5 4.5 19 8l-3.5 3.5M20 16H5M8.5 12.5 5 16l3.5 3.5',
  trash: 'M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13',
};

export type IconName = keyof typeof PATHS;

/** Decoration only: words must stand beside it. */
export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
