import type { ReactNode } from 'react';
import './ui.css';

const RING = 'M14.25 8a6.25 6.25 0 1 1-12.5 0 6.25 6.25 0 0 1 12.5 0';

/** Strokes on a 16 by 16 grid. The rank map draws the same paths on its canvas. */
export const iconPaths = {
  alert: 'M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM8 4.75V8.5M8 11v.1',
  warning: 'M8 2.25l6.5 11.25h-13zM8 6.5v3M8 11.5v.1',
  passed: `${RING}M5.25 8.25l2 2 3.5-4`,
  failed: `${RING}M5.75 5.75l4.5 4.5M10.25 5.75l-4.5 4.5`,
  info: `${RING}M8 7.5V11M8 5v.1`,
  neutral: `${RING}M5.25 8h5.5`,
  target: `${RING}M9.5 8a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0`,
  unseen: 'M1.5 8S4 3.75 8 3.75 14.5 8 14.5 8 12 12.25 8 12.25 1.5 8 1.5 8M2.75 13.25l10.5-10.5',
  question: 'M5.25 5.75a2.75 2.75 0 1 1 4.2 2.3C8.6 8.6 8 9 8 10M8 13v.1',
  play: 'M5 3.5v9L12.5 8z',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  square: 'M4 4h8v8H4z',
  pulse: 'M2 8h2.5l2-4.5 3 9 2-4.5H14',
  repeat: 'M12.6 10a5 5 0 1 1-.4-4.7M12.75 2.5v3.25H9.5',
  dots: 'M3.5 8h.5M7.75 8h.5M12 8h.5',
  flag: 'M4 13.5V3h8.5l-2 3 2 3H4',
  hatch: 'M3 13L13 3M3 7.5L7.5 3M8.5 13L13 8.5',
  check: 'M3.5 8.5l3 3 6-7',
  cross: 'M4 4l8 8M12 4l-8 8',
  left: 'M10 3.5L5.5 8l4.5 4.5',
  right: 'M6 3.5L10.5 8 6 12.5',
  arrow: 'M2.5 8h11M9.5 4l4 4-4 4',
  download: 'M8 2.5v8M4.75 7.5L8 10.75l3.25-3.25M3 13.5h10',
  copy: 'M5.75 5.75h7.5v7.5h-7.5zM10.25 3.5v-.75h-7.5v7.5h.75',
  person: 'M10.5 5.25a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M3 13.5c.5-4.3 9.5-4.3 10 0',
  host: 'M2.5 3h11v4h-11zM2.5 9h11v4h-11zM5 5h.1M5 11h.1',
  down: 'M3.5 6L8 10.5 12.5 6',
  note: 'M2.5 3h11v8H8l-3 2.75V11H2.5zM5.25 6h5.5M5.25 8.25h3',
  bell: 'M3 11.5c1-1 1.25-2 1.25-4.5a3.75 3.75 0 0 1 7.5 0c0 2.5.25 3.5 1.25 4.5zM6.75 13.75h2.5',
  keyboard: 'M1.75 4h12.5v8H1.75zM4.5 6.75h.1M6.8 6.75h.1M9.1 6.75h.1M11.4 6.75h.1M5.5 9.5h5',
  clock: `${RING}M8 4.75V8l2.25 1.5`,
  moon: 'M13.5 9.5a5.75 5.75 0 1 1-7-7 5 5 0 0 0 7 7',
  sun: 'M10.5 8a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7',
} as const;
export type IconName = keyof typeof iconPaths;

/** Decoration only: the words beside it, or its button's label, carry the meaning. */
export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={iconPaths[name]} />
    </svg>
  );
}
