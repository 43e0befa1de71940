import type { ReactNode } from 'react';
import { Timestamp } from '../ui/timestamp.tsx';
import { Notice } from '../ui/notice.tsx';
import { useConnection } from './hub-client.ts';

export function ConnectionBanner(): ReactNode {
  const { lostAt } = useConnection();
  if (lostAt === null) return null;
  return (
    <Notice hue="amber" role="alert">
      <strong>Disconnected from the hub.</strong> This page shows what was true at <Timestamp at={lostAt} />,
      and reconnects by itself. If it does not, check that the hub runs, and any ssh tunnel to it.
    </Notice>
  );
}
