import { crossCheckVerdict, printable, type RunPageView } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Notice } from '../ui/notice.tsx';

/** What this run on the core says of the run that it `checks`. */
export function CrossCheckResult({ run, checks }: { run: RunPageView; checks: string }): ReactNode {
  const { trpc } = useSignedIn();
  const [id = '', step] = checks.split('.');
  const side = trpc.bench.crossCheckSide;
  const { view: mpi, failure } = useLiveView(side.subscriptionOptions({ id, step }), {
    cacheName: 'checked',
  });
  const { view: core } = useLiveView(side.subscriptionOptions({ id: run.id }));
  if (failure) return <Notice hue="grey">There is no verdict of the cross-check: {failure.message}</Notice>;
  if (mpi?.engine !== 'mpi' || core?.engine !== 'core') return null;
  const { layer, text } =
    core.trial.outcome === 'unfinished' && run.endedAt === null
      ? { layer: null, text: 'Its verdict comes when this run ends.' }
      : crossCheckVerdict(mpi.trial, core.trial, 'the library or the program');
  return (
    <Notice hue={layer ? 'amber' : 'grey'}>
      <Link to="/runs/$id" params={{ id }} search={{ step: Number(step) }} className="rank-link">
        Cross-check of run {id}
      </Link>
      : {printable(text)}
    </Notice>
  );
}
