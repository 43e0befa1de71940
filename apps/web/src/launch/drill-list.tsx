import { capitalize, drillNames, drillRequest, drills } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Problem } from '../ui/problem.tsx';
import { Panel } from '../ui/panel.tsx';
import { useLaunch } from './use-launch.ts';
import './launch.css';

export function DrillList(): ReactNode {
  const { launch, isLaunching, problem } = useLaunch();
  return (
    <Panel
      title="Drills"
      aside={<span className="faint">Known incidents in real ranks, to practise on</span>}
    >
      <ul className="launch-drills">
        {drillNames.map((name) => (
          <li key={name}>
            <code>{name}</code>
            <span className="faint">{capitalize(drills[name].symptom)}.</span>
            <button
              type="button"
              className="button"
              aria-label={`Start the drill ${name}`}
              disabled={isLaunching}
              onClick={() => launch((api) => api.bench.launch.mutate(drillRequest(name)))}
            >
              Start
            </button>
          </li>
        ))}
      </ul>
      <Problem text={problem} />
    </Panel>
  );
}
