import type { ReactNode } from 'react';
import type { Hue } from '../theme/hue.ts';
import { Icon } from './icon.tsx';

interface NoticeProps {
  hue: Hue;
  role?: 'alert';
  children: ReactNode;
}

export function Notice({ hue, role, children }: NoticeProps): ReactNode {
  return (
    <div className="notice" data-hue={hue} role={role}>
      <Icon name="warning" />
      <div>{children}</div>
    </div>
  );
}
