import type { BenchResult } from '@rankwatch/core';
import { createLiveView } from '../hub/live-view.ts';

export const useBenchResult = createLiveView<string, BenchResult>((api, id, observer) =>
  api.bench.follow.subscribe({ id }, observer),
);
