import { useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import { failureOf, type HubApi } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';

interface Launching {
  /** Goes to the new run's page, or else leaves the hub's refusal in `problem`. */
  launch: (request: (api: HubApi) => Promise<{ id: string }>) => void;
  isLaunching: boolean;
  problem: string | null;
}

export function useLaunch(): Launching {
  const { api } = useSignedIn();
  const navigate = useNavigate();
  const [isLaunching, setLaunching] = useState(false);
  const [problem, setProblem] = useState<string | null>(null);

  async function launch(request: Parameters<Launching['launch']>[0]): Promise<void> {
    setLaunching(true);
    setProblem(null);
    try {
      await navigate({ to: '/runs/$id', params: await request(api) });
    } catch (error) {
      setProblem(`Nothing was started: ${failureOf(error).message}`);
    }
    setLaunching(false);
  }
  return { launch: (request) => void launch(request), isLaunching, problem };
}
