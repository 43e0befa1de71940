import { capitalize, drills, exampleId } from '@rankwatch/core';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useSignedIn } from '../session/session-store.ts';
import { Icon } from '../ui/icon.tsx';
import { Panel } from '../ui/panel.tsx';

export function Examples(): ReactNode {
  const { trpc } = useSignedIn();
  const { data: names } = useQuery(trpc.runs.examples.queryOptions());
  if (!names?.length) return null;
  return (
    <Panel
      title="Open a recorded incident"
      aside={<span className="faint">One for each drill: jobs that hang, crash or are slow</span>}
    >
      <ul className="examples">
        {names.map((name) => (
          <li key={name}>
            <Link to="/runs/$id" params={{ id: exampleId(name) }}>
              <strong>{capitalize(drills[name].symptom)}</strong>
              <code className="faint">{name}</code>
              <Icon name="arrow" />
            </Link>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
