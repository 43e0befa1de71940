import { useState } from 'react';
import { failureOf, type HubApi } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';

interface Action {
  /** Leaves the hub's refusal, if any, in `problem`. */
  perform: (work: (api: HubApi) => Promise<unknown>) => void;
  isBusy: boolean;
  problem: string | null;
}

export function useAction(): Action {
  const { api } = useSignedIn();
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string | null>(null);
  return {
    isBusy,
    problem,
    perform(work) {
      setBusy(true);
      setProblem(null);
      work(api)
        .catch((error: unknown) => setProblem(failureOf(error).message))
        .finally(() => setBusy(false));
    },
  };
}
