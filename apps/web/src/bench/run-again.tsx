import { mayLaunch } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useLaunch } from '../launch/use-launch.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Icon } from '../ui/icon.tsx';
import { Notice } from '../ui/notice.tsx';

export function RunAgain({ id }: { id: string }): ReactNode {
  const { api, principal } = useSignedIn();
  const { launch, isLaunching, problem } = useLaunch();
  if (!mayLaunch(principal)) return null;
  return (
    <>
      {problem && (
        <Notice hue="red" role="alert">
          {problem}
        </Notice>
      )}
      <Link to="/launch" search={{ like: id }} className="button">
        Change and run
      </Link>
      <button
        type="button"
        className="button solid"
        disabled={isLaunching}
        onClick={() => launch(async () => (await api.bench.result.query({ id })).spec)}
      >
        <Icon name="repeat" />
        Run again
      </button>
    </>
  );
}
