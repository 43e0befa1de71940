import { capitalize, nameRanks, type RunPageView, type Warning } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Notice } from '../ui/notice.tsx';
import { Prose } from '../verdict/prose.tsx';
import { nameHosts } from './host-names.ts';

/** One trouble often strikes many ranks, and deserves one line. */
function foldWarnings(warnings: readonly Warning[]): string[] {
  const ranksByText = new Map<string, number[]>();
  for (const { rank, text } of warnings) {
    ranksByText.set(text, [...(ranksByText.get(text) ?? []), ...(rank === null ? [] : [rank])]);
  }
  return [...ranksByText].map(([text, ranks]) =>
    ranks.length === 0 || /^ranks? \d/i.test(text) ? text : `${capitalize(nameRanks(ranks))}: ${text}`,
  );
}

export function RunWarnings({ run }: { run: RunPageView }): ReactNode {
  const silent = run.hosts.filter((host) => host.silent);
  const warnings = run.warnings.filter(({ step }) => step === undefined || step === run.step);
  const lines = [...foldWarnings(warnings), ...run.differences.map(({ text }) => text)];
  const isReported = run.findings.some(({ kind, status }) => kind === 'host-silent' && status === 'open');
  if (silent.length > 0 && !isReported && run.status !== 'lost')
    lines.unshift(
      `No reports come from ${nameHosts(
        silent.map(({ name }) => name),
        run,
      )}. The ranks there are unknown, not dead.`,
    );
  if (lines.length === 0) return null;
  return (
    <Notice hue="amber">
      <ul className="run-warnings" aria-label="Warnings" tabIndex={0}>
        {lines.map((line) => (
          <li key={line}>
            <Prose text={line} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}
