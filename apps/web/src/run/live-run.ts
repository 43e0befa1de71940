import type { RunView } from '@rankwatch/core';
import type { HubApi } from '../hub/hub-client.ts';
import { createRunView } from '../hub/live-view.ts';
import type { MomentInput } from './selection.ts';

const orSame = <Value>(earlier: Value | undefined, value: Value): Value =>
  earlier !== undefined && JSON.stringify(earlier) === JSON.stringify(value) ? earlier : value;

/**
 * A stuck run's view changes with every tick of its timers, but its findings and hosts rarely do. They keep their
 * identity until then, so that the rank map is not laid out and drawn again for nothing.
 */
function followRun(
  api: HubApi,
  input: MomentInput,
  { onData, onError }: { onData: (run: RunView) => void; onError: (error: unknown) => void },
): { unsubscribe(): void } {
  let last: RunView | undefined;
  return api.runs.follow.subscribe(input, {
    onError,
    onData(run) {
      const { findings, hosts, placement } = last ?? {};
      last = {
        ...run,
        findings: orSame(findings, run.findings),
        hosts: orSame(hosts, run.hosts),
        placement: orSame(placement, run.placement),
      };
      onData(last);
    },
  });
}

export const usePresentRun = createRunView(followRun);

export const usePastRun = createRunView<MomentInput, RunView>((api, input, observer) =>
  input.atMs === undefined ? { unsubscribe() {} } : followRun(api, input, observer),
);
