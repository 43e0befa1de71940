import { mayLaunch, printable } from '@rankwatch/core';
import { describeChanges, describeRegression } from '@rankwatch/core/sweeps';
import type { SweepListing } from '@rankwatch/hub';
import { useMutation } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { problemOf } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Badge } from '../ui/badge.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { Panel } from '../ui/panel.tsx';
import { Problem } from '../ui/problem.tsx';
import { SLOWER } from './sweep-look.ts';

/** Those that stand now, whichever run is on show. */
export function Regressions({ sweep: { name, regressions } }: { sweep: SweepListing }): ReactNode {
  const { trpc, principal } = useSignedIn();
  const { mutate, isPending, error } = useMutation(trpc.sweeps.accept.mutationOptions());
  if (regressions.length === 0) return null;
  return (
    <Panel title="Regressions" aside={<Problem text={problemOf(error)} />}>
      <ul className="sweep-rows">
        {regressions.map((regression) => {
          const { cell, table, sizeBytes, since, test, hardware } = regression;
          return (
            <li key={`${cell} ${table} ${test} ${hardware}`}>
              <Badge look={SLOWER} />
              <div>
                <Link
                  from="/sweeps/$name"
                  to="."
                  search={(search) => ({ ...search, cell, table, size: sizeBytes })}
                  hash="trend"
                >
                  {printable(cell)}
                </Link>{' '}
                <span className="faint">
                  since <Timestamp at={since.at} />
                </span>
                <p>{printable(`${describeRegression(regression)}. ${describeChanges(regression)}`)}</p>
              </div>
              {mayLaunch(principal) && (
                <button
                  type="button"
                  className="button"
                  disabled={isPending}
                  onClick={() => mutate({ name, which: { cell, table, test, hardware } })}
                >
                  Accept as baseline
                </button>
              )}
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}
