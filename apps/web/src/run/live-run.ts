import type { Finding, RunView } from '@rankwatch/core';
import { createLiveView } from '../hub/live-view.ts';

/**
 * A stuck run's view changes with every tick of its timers, but its findings rarely do. They keep their
 * identity until then, so that the rank map is not drawn again for nothing.
 */
export const useRun = createLiveView<string, RunView>((api, id, { onData, onError }) => {
  let findings: Finding[] = [];
  return api.runs.follow.subscribe(
    { id },
    {
      onError,
      onData(run) {
        if (JSON.stringify(run.findings) !== JSON.stringify(findings)) findings = run.findings;
        onData({ ...run, findings });
      },
    },
  );
});
