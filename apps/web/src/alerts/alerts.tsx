import { printable } from '@rankwatch/core';
import { useNavigate } from '@tanstack/react-router';
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import { readSetting, writeSetting } from '../app/settings.ts';
import { useLiveView } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { verdictLook } from '../verdict/verdict-look.ts';
import { newFindings, markUnseen } from './alert-store.ts';
import { useStuckCounts } from './stuck-counts.ts';

/** More findings than this at one time make one notification. */
const MOST_AT_ONCE = 3;

const isAllowed = (): boolean => 'Notification' in window && Notification.permission === 'granted';

/** Watches for new findings on every page, and is the switch for being notified of them. */
export function Alerts(): ReactNode {
  const { trpc } = useSignedIn();
  const { view } = useLiveView(trpc.runs.followAlarms.subscriptionOptions());
  const navigate = useNavigate();
  const known = useRef<typeof view>(undefined);
  const [isOn, setOn] = useState(() => readSetting('notify') === 'on' && isAllowed());
  const [isRefused, setRefused] = useState(false);

  /** It leads to that run, or else to the overview. One with the same tag replaces it in silence. */
  const notify = useEffectEvent((title: string, body: string, tag: string, id?: string) => {
    if (!isOn || !isAllowed()) return;
    new Notification(printable(title), { body: printable(body), tag }).addEventListener('click', () => {
      focus();
      void (id === undefined ? navigate({ to: '/' }) : navigate({ to: '/runs/$id', params: { id } }));
    });
  });
  useEffect(() => {
    if (!view) return;
    const before = known.current ?? view;
    const runs = newFindings(before.runs, view.runs);
    const stalls = view.stalls.filter(({ key }) => !before.stalls.some((each) => each.key === key));
    known.current = view;
    const namesOf = (some: Pick<typeof view, 'runs' | 'stalls'>): string[] => [
      ...some.runs.map(({ id }) => id),
      ...some.stalls.map(({ key }) => key),
    ];
    markUnseen(namesOf({ runs, stalls }), namesOf(view));
    for (const { key, sentence } of stalls) notify('Many jobs are stuck', sentence, key);
    if (runs.length > MOST_AT_ONCE)
      notify('Several jobs have new findings', runs.map(({ name }) => name).join(', '), 'several');
    else
      for (const run of runs)
        notify(`${verdictLook(run).label}: ${run.name}`, run.verdict.sentence, run.id, run.id);
  }, [view]);
  const { stuckCount = 0, suspectCount = 0 } = view ?? {};
  useEffect(() => useStuckCounts.setState({ stuckCount, suspectCount }), [stuckCount, suspectCount]);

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
        className="button quiet top-bar-extra"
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
