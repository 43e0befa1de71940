import {
  countOf,
  formatCount,
  hostStateAt,
  hostStates,
  printable,
  type HostMap,
  type HostMapState,
} from '@rankwatch/core';
import { useQuery } from '@tanstack/react-query';
import { useEffect, useId, useState, type ReactNode } from 'react';
import { useSignedIn } from '../session/session-store.ts';
import { Icon } from '../ui/icon.tsx';
import { Panel } from '../ui/panel.tsx';
import { hostLooks, isSolid } from './host-look.ts';
import { HostMapCanvas } from './host-map.tsx';
import './host-map.css';

/** The pointer crosses many hosts on its way to one. */
const ASK_AFTER_MS = 80;
const ASK_EVERY_MS = 2000;

/** Whose jobs colour the map. */
type Jobs = Record<'owner' | 'account' | 'partition', string | undefined>;

interface HostMapPanelProps {
  map: HostMap;
  jobs: Jobs;
  chosen: string | undefined;
  onChoose: (host: string | undefined) => void;
}

export function HostMapPanel({ map, jobs, chosen, onChoose }: HostMapPanelProps): ReactNode {
  const { principal } = useSignedIn();
  const captionId = useId();
  const [pointed, setPointed] = useState<string>();
  const named = pointed ?? chosen;
  const index = named === undefined ? -1 : map.hosts.indexOf(named);
  const idleLabel = Object.values(jobs).some(Boolean)
    ? 'No matching job'
    : principal.role === 'user'
      ? 'No job of yours'
      : undefined;
  const labelOf = (state: HostMapState): string => (state === 'idle' && idleLabel) || hostLooks[state].label;

  const legend = (
    <ul className="legend figures" aria-label="Hosts by state">
      {hostStates.map((state, digit) => {
        const count = map.states.split(String(digit)).length - 1;
        return (
          count > 0 && (
            <li key={state}>
              <span
                className="host-tile"
                data-hue={hostLooks[state].hue}
                data-solid={isSolid(state)}
                data-state={state}
              >
                {state !== 'idle' && <Icon name={hostLooks[state].icon} />}
              </span>
              {labelOf(state)} <strong>{formatCount(count)}</strong>
            </li>
          )
        );
      })}
    </ul>
  );
  return (
    <Panel title="Hosts" aside={legend}>
      <HostMapCanvas {...{ map, captionId, chosen, pointed, onChoose }} onPoint={setPointed} />
      <p id={captionId} className="host-map-caption figures" aria-live="polite">
        {named === undefined || index === -1 ? (
          <span className="faint">
            Click a host for its runs, or use the arrow keys and Enter. N finds the next host in trouble.
          </span>
        ) : (
          <>
            <strong>{printable(named)}</strong>: {labelOf(hostStateAt(map, index)).toLowerCase()}.{' '}
            <JobsOn key={named} name={named} jobs={jobs} saysAway={hostStateAt(map, index) !== 'away'} />
          </>
        )}
      </p>
    </Panel>
  );
}

function JobsOn({ name, jobs, saysAway }: { name: string; jobs: Jobs; saysAway: boolean }): ReactNode {
  const { trpc } = useSignedIn();
  const [enabled, setEnabled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setEnabled(true), ASK_AFTER_MS);
    return () => clearTimeout(timer);
  }, []);
  const { data } = useQuery(
    trpc.cluster.host.queryOptions({ name, ...jobs }, { enabled, gcTime: 0, refetchInterval: ASK_EVERY_MS }),
  );
  if (!data) return null;
  const told = data.runs.map(
    (run) =>
      `${run.job ? `Job ${run.job.id}` : `Run ${run.id}`} (${run.owner}, ${run.name}): ${hostLooks[run.tone].label.toLowerCase()}.`,
  );
  const more = data.runCount > told.length ? [`And ${countOf(data.runCount - told.length, 'other')}.`] : [];
  return printable([...(data.isAway && saysAway ? ['Its agent is away.'] : []), ...told, ...more].join(' '));
}
