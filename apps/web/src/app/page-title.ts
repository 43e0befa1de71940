import { useEffect } from 'react';
import { useConnection } from '../hub/hub-client.ts';

/** A tab in the background shows only its title, so the title too admits when it is out of date. */
export function usePageTitle(title: string): void {
  const isLost = useConnection(({ lostAt }) => lostAt !== null);
  useEffect(() => {
    document.title = `${isLost ? 'Disconnected · ' : ''}${title} · rankwatch`;
  }, [title, isLost]);
}
