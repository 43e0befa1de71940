import { mayLaunch } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { fetchLaunch, sendLaunch } from '../launch/launch.ts';
import { useLaunch } from '../launch/use-launch.ts';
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
        onClick={() => launch(async (api) => sendLaunch(api, await fetchLaunch(api, id)))}
      >
        <Icon name="repeat" />
        Run again
      </button>
    </>
  );
}
