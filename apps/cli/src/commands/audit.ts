import { formatTime, printable, tableLines } from '@rankwatch/core';
import { withHub } from '../hubs/client.ts';
import type { HubChoice } from '../hubs/discovery.ts';
import { print, printJson } from '../output/say.ts';

export interface AuditOptions extends HubChoice {
  since?: number;
  limit: number;
  json?: boolean;
}

export async function audit(options: AuditOptions): Promise<void> {
  const since = options.since === undefined ? 0 : Date.now() - options.since;
  const entries = await withHub(options, (hub) => hub.site.audit.query({ since, limit: options.limit }));
  if (options.json) return printJson(entries);
  if (entries.length === 0) return print('Nothing has been recorded.');
  const rows = entries.map(({ at, person, action, run }) =>
    [formatTime(at), person, action, run ?? '-'].map(printable),
  );
  print(...tableLines([['WHEN', 'WHO', 'WHAT', 'RUN'], ...rows]));
}
