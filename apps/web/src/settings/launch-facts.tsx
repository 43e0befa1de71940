import { formatCommand, printable, slurmWords, type RunPageView } from '@rankwatch/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useSignedIn } from '../session/session-store.ts';
import { Fact } from '../ui/fact.tsx';

/** What a command was launched with, besides its words. A benchmark's command has all of its options. */
export function LaunchFacts({ run }: { run: RunPageView }): ReactNode {
  const { trpc } = useSignedIn();
  const { data: plan } = useQuery(trpc.jobs.get.queryOptions({ id: run.id }, { enabled: run.isJob }));
  if (!plan || plan.spec.benchmark) return null;
  const { environment, slurm, abortOn } = plan.spec;
  const asked = slurm ? slurmWords(slurm) : [];
  return (
    <>
      {environment.length > 0 && (
        <Fact name="Settings">
          <code>{printable(formatCommand(environment))}</code>
        </Fact>
      )}
      {asked.length > 0 && (
        <Fact name="Asked of Slurm">
          <code>{printable(formatCommand(asked))}</code>
        </Fact>
      )}
      {abortOn !== 'never' && (
        <Fact name="Is ended">on {abortOn === 'any' ? 'any' : 'a proven'} finding</Fact>
      )}
    </>
  );
}
