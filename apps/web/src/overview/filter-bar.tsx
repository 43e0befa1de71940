import { limits, runCategories, type RunCategory } from '@rankwatch/core';
import { useNavigate } from '@tanstack/react-router';
import { useEffect, useRef, type ReactNode } from 'react';
import { useKeys } from '../keys/use-key.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Segments } from '../ui/segments.tsx';
import type { RunFilter } from './run-filter.ts';

const LABELS: Record<RunCategory, string> = {
  live: 'Live',
  finding: 'With a finding',
  failed: 'Failed',
  healthy: 'Healthy',
  benchmark: 'Benchmarks',
};

export function FilterBar({ filter }: { filter: RunFilter }): ReactNode {
  const { principal } = useSignedIn();
  const navigate = useNavigate({ from: '/' });
  const field = useRef<HTMLInputElement>(null);
  const change = (part: RunFilter): void =>
    void navigate({ search: (search) => ({ ...search, ...part }), replace: 'q' in part });
  useKeys({ '/': () => field.current?.focus() });
  // The address is updated from the field a moment later, so it sets the field only when it changes from elsewhere.
  useEffect(() => {
    if (field.current && field.current !== document.activeElement) field.current.value = filter.q ?? '';
  }, [filter.q]);

  return (
    <search className="filter-bar">
      <input
        ref={field}
        className="field"
        type="search"
        aria-label="Search runs"
        placeholder="Name, command, owner, host, note, job id, account, partition"
        maxLength={limits.nameLength}
        onChange={({ target }) => change({ q: target.value || undefined })}
      />
      <Segments<RunCategory | undefined>
        label="Runs to show"
        chosen={filter.show}
        onChoose={(show) => change({ show })}
        options={[
          { value: undefined, label: 'All' },
          ...runCategories.map((value) => ({ value, label: LABELS[value] })),
        ]}
      />
      {principal.role !== 'user' && (
        <label className="checkbox">
          <input
            type="checkbox"
            checked={filter.mine ?? false}
            onChange={({ target }) => change({ mine: target.checked || undefined })}
          />
          Only mine
        </label>
      )}
    </search>
  );
}
