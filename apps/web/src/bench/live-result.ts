import type { BenchResult } from '@rankwatch/core';
import { createRunView } from '../hub/live-view.ts';
import type { MomentInput } from '../run/selection.ts';

export const useBenchResult = createRunView<MomentInput, BenchResult>((api, input, observer) =>
  api.bench.follow.subscribe(input, observer),
);
