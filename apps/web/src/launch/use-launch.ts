import { useNavigate } from '@tanstack/react-router';
import { useAction } from '../actions/use-action.ts';
import type { HubApi } from '../hub/hub-client.ts';

interface Launching {
  /** Goes to the new run's page, or else leaves the hub's refusal in `problem`. */
  launch: (request: (api: HubApi) => Promise<{ id: string }>) => void;
  isLaunching: boolean;
  problem: string | null;
}

export function useLaunch(): Launching {
  const navigate = useNavigate();
  const { perform, isBusy, problem } = useAction();
  return {
    launch: (request) =>
      perform(async (api) => await navigate({ to: '/runs/$id', params: await request(api) })),
    isLaunching: isBusy,
    problem: problem && `Nothing was started: ${problem}`,
  };
}
