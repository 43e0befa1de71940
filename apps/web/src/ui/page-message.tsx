import type { ReactNode } from 'react';
import { Icon, type IconName } from './icon.tsx';

interface PageMessageProps {
  icon: IconName;
  title: string;
  children: ReactNode;
}

/** Stands in for a whole page, and says what to do next. */
export function PageMessage({ icon, title, children }: PageMessageProps): ReactNode {
  return (
    <div className="page-message">
      <span className="page-message-icon">
        <Icon name={icon} />
      </span>
      <h1>{title}</h1>
      {children}
    </div>
  );
}
