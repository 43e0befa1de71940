import { usageLines, type Since } from '@rankwatch/core';
import { withHub } from '../hubs/client.ts';
import type { HubChoice } from '../hubs/discovery.ts';
import { print, printJson, say } from '../output/say.ts';

export interface UsageOptions extends HubChoice {
  since: Since;
  owner?: string;
  json?: boolean;
}

export async function showUsage(options: UsageOptions): Promise<void> {
  const { since, owner } = options;
  const report = await withHub(options, (hub) => hub.usage.get.query({ since, owner }));
  if (report.storeProblem !== null) say(`warning: the latest runs are missing: ${report.storeProblem}`);
  if (options.json) printJson(report);
  else print(...usageLines(report));
}
