import { printable, type RunListing } from '@rankwatch/core';
import { useNavigate } from '@tanstack/react-router';
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import { readSetting, writeSetting } from '../app/settings.ts';
import { useLiveView } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { verdictLook } from '../verdict/verdict-look.ts';
import { newFindings, markUnseen } from './alert-store.ts';

const isAllowed = (): boolean => 'Notification' in window && Notification.permission === 'granted';

/** Watches for new findings on every page, and is the switch for being notified of them. */
export function Alerts(): ReactNode {
  const { trpc } = useSignedIn();
  const { view: runs } = useLiveView(
    trpc.runs.followList.subscriptionOptions({ category: 'finding', limit: 20 }),
    { cacheName: 'alerts' },
  );
  const navigate = useNavigate();
  const known = useRef<RunListing[]>(undefined);
  const [isOn, setOn] = useState(() => readSetting('notify') === 'on' && isAllowed());
  const [isRefused, setRefused] = useState(false);

  const notify = useEffectEvent((run: RunListing) => {
    if (!isOn || !isAllowed()) return;
    const title = `${verdictLook(run).label}: ${printable(run.name)}`;
    const notification = new Notification(title, { body: printable(run.verdict.sentence), tag: run.id });
    notification.addEventListener('click', () => {
      focus();
      void navigate({ to: '/runs/$id', params: { id: run.id } });
    });
  });
  useEffect(() => {
    if (!runs) return;
    const added = newFindings(known.current ?? runs, runs);
    known.current = runs;
    markUnseen(added, runs);
    for (const run of added) notify(run);
  }, [runs]);

  async function toggle(): Promise<void> {
    const willBeOn =
      !isOn && 'Notification' in window && (await Notification.requestPermission()) === 'granted';
    setRefused(!isOn && !willBeOn);
    setOn(willBeOn);
    writeSetting('notify', willBeOn ? 'on' : null);
  }

  return (
    <>
      <button
        type="button"
        className="button quiet"
        aria-label="Notify me of new findings"
        title="Notify me of new findings"
        aria-pressed={isOn}
        onClick={() => void toggle()}
      >
        <Icon name="bell" />
      </button>
      {isRefused && (
        <Dialog title="The browser refuses notifications" onClose={() => setRefused(false)}>
          <p>
            Allow them in this site’s settings. They need https, or a hub on <code>localhost</code>. The tab’s
            title counts new findings either way.
          </p>
        </Dialog>
      )}
    </>
  );
}
