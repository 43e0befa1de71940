import { mayLaunch, specAgain } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useLaunch } from '../launch/use-launch.ts';
import type { HubApi } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/problem.tsx';

export function RunAgain({ id }: { id: string }): ReactNode {
  const { principal } = useSignedIn();
  const { launch, isLaunching, problem } = useLaunch();
  if (!mayLaunch(principal)) return null;
  return (
    <>
      <Problem text={problem} />
      <Link to="/launch" search={{ like: id }} className="button">
        Change and run
      </Link>
      <button
        type="button"
        className="button solid"
        disabled={isLaunching}
        onClick={() => launch((api) => launchAgain(api, id))}
      >
        <Icon name="repeat" />
        Run again
      </button>
    </>
  );
}

async function launchAgain(api: HubApi, id: string): Promise<{ id: string }> {
  const earlier = await api.jobs.get.query({ id });
  if (earlier) return await api.jobs.launch.mutate(earlier.spec);
  return await api.bench.launch.mutate(specAgain(await api.bench.result.query({ id })));
}
