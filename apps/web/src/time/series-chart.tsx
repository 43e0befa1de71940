import type { ReactNode } from 'react';
import { placeOf } from './time-cursor.ts';
import './time.css';

/** Of 100. A level line at the very top would read as a border. */
const PEAK_HEIGHT = 85;

export interface Series {
  /** One for each time. Null where it is not known, which leaves a gap. */
  values: (number | null)[];
  look: 'area' | 'dashed' | 'alarm';
}

interface SeriesChartProps {
  label: string;
  times: readonly number[];
  /** The highest value. The bottom is always 0. */
  peak: number;
  series: Series[];
}

/** Each value holds until the next, since nothing is known of the time between. */
export function SeriesChart({ label, times, peak, series }: SeriesChartProps): ReactNode {
  const xOf = (index: number): number => 100 * placeOf(times, times[index]);
  const pathOf = ({ values }: Series, isClosed: boolean): string =>
    values
      .map((value, index) => {
        if (value === null) return '';
        const y = 100 - (PEAK_HEIGHT * value) / Math.max(1, peak);
        const start = (values[index - 1] ?? null) === null ? `M${xOf(index)} ${isClosed ? 100 : y}` : '';
        return `${start}V${y}H${xOf(index + 1)}${isClosed && (values[index + 1] ?? null) === null ? 'V100Z' : ''}`;
      })
      .join('');
  return (
    <svg
      className="series-chart"
      viewBox="0 0 100 100"
      preserveAspectRatio="none"
      role="img"
      aria-label={label}
    >
      {series.map((each, index) => (
        <g key={index} data-look={each.look}>
          {each.look !== 'dashed' && <path className="series-area" d={pathOf(each, true)} />}
          <path className="series-line" d={pathOf(each, false)} />
        </g>
      ))}
    </svg>
  );
}
