import { withHub, type HubClient } from '../hubs/client.ts';
import type { HubChoice } from '../hubs/discovery.ts';

/** An answer may have to wait until a sweep has been judged, which for the largest takes minutes. */
export const JUDGING_TIMEOUT_MS = 600_000;

export const withJudgingHub = <Result>(
  choice: HubChoice,
  use: (client: HubClient) => Promise<Result>,
): Promise<Result> => withHub(choice, use, JUDGING_TIMEOUT_MS);
