import type { ReactNode } from 'react';
import type { Hue } from '../theme/hue.ts';
import { Icon, type IconName } from './icon.tsx';

/** How a state is shown. It has all three parts, so that colour is never the only sign. */
export interface Look {
  hue: Hue;
  icon: IconName;
  label: string;
}

export function Badge({ look }: { look: Look }): ReactNode {
  return (
    <span className="badge" data-hue={look.hue}>
      <Icon name={look.icon} />
      {look.label}
    </span>
  );
}
