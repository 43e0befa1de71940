import { useMutation } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { failureOf, type Failure, type HubApi } from '../hub/hub-client.ts';
import type { RunSearch } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';

type LaunchRequest = (api: HubApi) => Promise<{ id: string }>;

interface Launching {
  /** Goes to the new run's page, or else leaves the hub's refusal in `problem`. */
  launch: (request: LaunchRequest) => void;
  isLaunching: boolean;
  problem: string | null;
}

/** With no answer, it may be the answer that was lost. */
const describeFailure = ({ code, message }: Failure): string =>
  code ? `Nothing was started: ${message}` : `${message} See on the Overview whether the run has started.`;

export function useLaunch(search: RunSearch = {}): Launching {
  const navigate = useNavigate();
  const { api } = useSignedIn();
  const { mutate, isPending, error } = useMutation({
    mutationFn: (request: LaunchRequest) => request(api),
    onSuccess: ({ id }) => navigate({ to: '/runs/$id', params: { id }, search }),
  });
  return {
    launch: mutate,
    isLaunching: isPending,
    problem: error && describeFailure(failureOf(error)),
  };
}
