import { countOf, mayLaunch, printable } from '@rankwatch/core';
import { describeChanges, describeRegression, type Regression } from '@rankwatch/core/sweeps';
import type { SweepListing } from '@rankwatch/hub';
import { useMutation } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { problemOf } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Badge } from '../ui/badge.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Panel } from '../ui/panel.tsx';
import { Problem } from '../ui/problem.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { isInTable, worstFirst, worstPointOf, type Point } from './chosen-point.ts';
import { SLOWER } from './sweep-look.ts';

const SHOWN_AT_FIRST = 2;

/** Those that stand now, whichever run is on show: the worst, and the chosen one. */
export function Regressions({
  sweep: { name, regressions },
  chosen,
}: {
  sweep: SweepListing;
  chosen: Point | undefined;
}): ReactNode {
  const { api, principal } = useSignedIn();
  const navigate = useNavigate({ from: '/sweeps/$name' });
  const [showsAll, setShowsAll] = useState(false);
  // Those that the dialog asks about. One that is found meanwhile has been seen by nobody.
  const [asked, setAsked] = useState<Regression[]>();
  const { mutate, isPending, error } = useMutation({
    async mutationFn(accepted: Regression[]): Promise<void> {
      setAsked(undefined);
      // The trend stays on what was accepted.
      await navigate({ search: (search) => ({ ...search, ...chosen }), replace: true, resetScroll: false });
      for (const { cell, table, test, hardware } of accepted)
        await api.sweeps.accept.mutate({ name, which: { cell, table, test, hardware } });
    },
  });
  if (regressions.length === 0) return null;
  const shown = worstFirst(regressions).filter(
    (each, index) => showsAll || index < SHOWN_AT_FIRST || isInTable(chosen, each),
  );
  const aside = (
    <div className="run-actions">
      <Problem text={problemOf(error)} />
      {(showsAll || shown.length < regressions.length) && (
        <button type="button" className="button quiet" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer' : `Show all ${regressions.length}`}
        </button>
      )}
      {mayLaunch(principal) && regressions.length > 1 && (
        <button type="button" className="button" disabled={isPending} onClick={() => setAsked(regressions)}>
          Accept all
        </button>
      )}
    </div>
  );
  return (
    <Panel title="Regressions" aside={aside}>
      <ul className="sweep-rows">
        {shown.map((each) => (
          <li
            key={`${each.cell} ${each.table} ${each.test} ${each.hardware}`}
            data-chosen={regressions.length > 1 && isInTable(chosen, each)}
          >
            <Badge look={SLOWER} />
            <Description regression={each} />
            {mayLaunch(principal) && (
              <button type="button" className="button" disabled={isPending} onClick={() => mutate([each])}>
                Accept as baseline
              </button>
            )}
          </li>
        ))}
      </ul>
      {asked && (
        <Dialog
          title={`Accept ${countOf(asked.length, 'regression')}?`}
          onClose={() => setAsked(undefined)}
          actions={
            <button type="button" className="button solid" onClick={() => mutate(asked)}>
              Accept
            </button>
          }
        >
          <p>Their present levels become the baselines that later runs are held against.</p>
        </Dialog>
      )}
    </Panel>
  );
}

function Description({ regression }: { regression: Regression }): ReactNode {
  return (
    <div>
      <Link
        from="/sweeps/$name"
        to="."
        search={(search) => ({ ...search, run: undefined, ...worstPointOf(regression) })}
        resetScroll={false}
      >
        {printable(regression.cell)}
      </Link>{' '}
      <span className="faint">
        since <Timestamp at={regression.since.at} />
      </span>
      <p>{printable(describeRegression(regression))}.</p>
      <p>{printable(describeChanges(regression))}</p>
    </div>
  );
}
