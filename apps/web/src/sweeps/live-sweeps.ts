import type { SweepListing, SweepView, Trend } from '@rankwatch/hub';
import { createLiveView } from '../hub/live-view.ts';
import type { SweepSearch } from './sweep-search.ts';

export const useSweeps = createLiveView<null, SweepListing[]>((api, _, observer) =>
  api.sweeps.followList.subscribe(undefined, observer),
);

export const useSweep = createLiveView<
  { name: string } & Pick<SweepSearch, 'run' | 'against' | 'page'>,
  SweepView
>(
  (api, input, observer) => api.sweeps.follow.subscribe(input, observer),
  (a, b) => a.name === b.name,
);

export const useTrend = createLiveView<
  { name: string; cell: string; table: string; sizeBytes: number },
  Trend | null
>((api, input, observer) => api.sweeps.followTrend.subscribe(input, observer));
