import { useEffect } from 'react';
import { useUnseenRuns } from '../alerts/alert-store.ts';
import { useIsStale } from '../hub/connection.ts';

/** A tab in the background shows only its title, so the title counts new findings, and admits when it is out of date. */
export function usePageTitle(title: string): void {
  const isLost = useIsStale();
  const unseen = useUnseenRuns(({ size }) => size);
  useEffect(() => {
    document.title = `${isLost ? 'Disconnected · ' : ''}${unseen > 0 ? `(${unseen} new) ` : ''}${title} · rankwatch`;
  }, [title, isLost, unseen]);
}
