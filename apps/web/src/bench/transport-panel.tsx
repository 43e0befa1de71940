import type { RunPageView } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { TransportSections } from '../rank-drawer/transport-sections.tsx';
import { useMoment } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { isReporting } from '../steps/shown-step.ts';
import { Panel } from '../ui/panel.tsx';
import './bench.css';

/** One rank at a time, since the agent reads the tables of every rank on screen, and that takes from the benchmark. */
export function TransportPanel({ run }: { run: RunPageView }): ReactNode {
  const { trpc } = useSignedIn();
  const [rank, setRank] = useState(0);
  const { view } = useLiveView(trpc.runs.followRank.subscriptionOptions({ ...useMoment(), rank }), {
    cacheName: 'transport',
  });
  const chooser = (
    <label className="bench-rank">
      Rank
      <input
        className="field"
        type="number"
        min={0}
        max={run.worldSize - 1}
        defaultValue={0}
        onChange={({ target }) =>
          target.value !== '' && target.validity.valid && setRank(target.valueAsNumber)
        }
      />
    </label>
  );
  return (
    <Panel title="Transport" aside={chooser}>
      <div className="panel-body bench-transport">
        {view?.detail ? (
          <TransportSections detail={view.detail} socketPeers={view.socketPeers} />
        ) : (
          <p className="chart-empty">
            {isReporting(run) ? 'Its tables are on their way.' : 'Its tables were not kept.'}
          </p>
        )}
      </div>
    </Panel>
  );
}
