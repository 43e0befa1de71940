const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** For the counts that a spinning rank raises by millions a second: `12.4M`. */
export function formatCompact(count: number): string {
  return compact.format(Math.round(count));
}
