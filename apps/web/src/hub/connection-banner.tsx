import type { ReactNode } from 'react';
import { Timestamp } from '../ui/timestamp.tsx';
import { Notice } from '../ui/notice.tsx';
import { useConnection } from './connection.ts';

export function ConnectionBanner(): ReactNode {
  const { lostAt, wasHeard } = useConnection();
  if (lostAt === null) return null;
  return (
    <Notice hue="amber" role="alert">
      <strong>Disconnected from the hub.</strong>{' '}
      {wasHeard && (
        <>
          It was last heard at <Timestamp at={lostAt} />, and nothing here is newer.{' '}
        </>
      )}
      This page reconnects by itself. If it does not, check that the hub runs, and any ssh tunnel to it.
    </Notice>
  );
}
