import type { Context } from '../results.ts';

const CONTEXT_FIELDS = ['hardware', 'library', 'kernel', 'drivers', 'firmware', 'settings', 'hosts'] as const;

/** As `library: Open MPI v4.1.4 → Open MPI v5.0.1`. */
export function changesBetween(before: Context | null, after: Context | null): string[] {
  return CONTEXT_FIELDS.flatMap((field) => {
    if (!before || !after || before[field] === after[field]) return [];
    const only = (one: string, other: string): string =>
      one
        .split('; ')
        .filter((part) => !other.split('; ').includes(part))
        .join('; ') || 'none';
    return `${field}: ${only(before[field], after[field])} → ${only(after[field], before[field])}`;
  });
}
