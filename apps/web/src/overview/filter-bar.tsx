import { limits, runCategories, type FilterChoices, type RunCategory } from '@rankwatch/core';
import { useNavigate } from '@tanstack/react-router';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { useKeys } from '../keys/use-key.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Segments } from '../ui/segments.tsx';
import { NameFilter } from './name-filter.tsx';
import { PERIODS, type RunFilter } from './run-filter.ts';

const LABELS: Record<RunCategory, string> = {
  live: 'Live',
  finding: 'With a finding',
  advisory: 'With an advisory',
  failed: 'Failed',
  healthy: 'Healthy',
  benchmark: 'Benchmarks',
};

/** A list of suggestions that is longer slows the browser down. */
const SUGGESTED_HOSTS = 200;

interface FilterBarProps {
  filter: RunFilter;
  choices: FilterChoices;
  hosts: string[];
}

/** A name is asked for only where there is one to choose, so one person with one host sees none. */
export function FilterBar({ filter, choices, hosts }: FilterBarProps): ReactNode {
  const { principal } = useSignedIn();
  const navigate = useNavigate({ from: '/' });
  const field = useRef<HTMLInputElement>(null);
  // Only a phone folds the filters away, where they would fill the first screen.
  const [isOpen, setOpen] = useState(() => Object.values({ ...filter, q: undefined }).some(Boolean));
  const change = (part: RunFilter): void =>
    void navigate({ search: (search) => ({ ...search, ...part }), replace: 'q' in part });
  useKeys({ '/': () => field.current?.focus() });
  // The address is updated from the field a moment later, so it sets the field only when it changes from elsewhere.
  useEffect(() => {
    if (field.current && field.current !== document.activeElement) field.current.value = filter.q ?? '';
  }, [filter.q]);

  const names = [
    { name: 'owner', label: 'Owner', options: choices.owner, isUseful: choices.owner.length > 1 },
    { name: 'account', label: 'Account', options: choices.account, isUseful: choices.account.length > 0 },
    {
      name: 'partition',
      label: 'Partition',
      options: choices.partition,
      isUseful: choices.partition.length > 0,
    },
    { name: 'host', label: 'Host', options: hosts.slice(0, SUGGESTED_HOSTS), isUseful: hosts.length > 1 },
  ] as const;

  return (
    <search className="filter-bar" data-open={isOpen}>
      <input
        ref={field}
        className="field"
        type="search"
        aria-label="Search runs"
        placeholder="Name, verdict, owner, host, job id…"
        maxLength={limits.nameLength}
        onChange={({ target }) => change({ q: target.value || undefined })}
      />
      <button type="button" className="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        Filters
      </button>
      <Segments<RunCategory | undefined>
        label="Runs to show"
        chosen={filter.show}
        onChoose={(show) => change({ show })}
        options={[
          { value: undefined, label: 'All' },
          ...runCategories.map((value) => ({ value, label: LABELS[value] })),
        ]}
      />
      <select
        className="field"
        aria-label="Time"
        value={filter.since ?? ''}
        onChange={({ target }) => change({ since: target.value || undefined })}
      >
        <option value="">Any time</option>
        {[...new Set([...PERIODS.keys(), filter.since ?? '1h'])].map((since) => (
          <option key={since} value={since}>
            {PERIODS.get(since) ?? `Since ${since}`}
          </option>
        ))}
      </select>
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
      <div className="filter-names">
        {names.map(({ name, ...props }) => (
          <NameFilter
            key={name}
            {...props}
            value={filter[name]}
            onChoose={(value) => change({ [name]: value })}
          />
        ))}
      </div>
    </search>
  );
}
