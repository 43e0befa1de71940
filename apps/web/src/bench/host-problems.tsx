import { capitalize, printable, type BenchResult } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Badge } from '../ui/badge.tsx';

const SHOWN_PROBLEMS = 50;

export function HostProblems({
  result: { hostProblems, hostWarnings = [], failingHosts, benchmark },
}: {
  result: BenchResult;
}): ReactNode {
  const shown = [
    ...hostProblems.filter(({ kind }) => benchmark === 'pairs' || kind === 'errors'),
    ...hostWarnings.map((warning) => ({ ...warning, kind: 'warning' })),
  ];
  if (shown.length === 0) return null;
  return (
    <div className="panel-body host-problems">
      {benchmark === 'pairs' && (
        <p>
          Failing hosts: <code>{printable(failingHosts) || 'none'}</code>
        </p>
      )}
      <ul aria-label="Problems of hosts">
        {shown.slice(0, SHOWN_PROBLEMS).map(({ host, kind, text }) => (
          <li key={`${host} ${kind} ${text}`}>
            <Badge
              look={{
                hue: ['slow', 'errors', 'warning'].includes(kind) ? 'amber' : 'red',
                icon: 'warning',
                label: capitalize(kind),
              }}
            />{' '}
            <strong>{printable(host)}:</strong> {printable(text)}
          </li>
        ))}
      </ul>
    </div>
  );
}
