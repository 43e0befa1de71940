import type { ReactNode } from 'react';

export function NumberHeadings({ headings }: { headings: string[] }): ReactNode {
  return (
    <thead>
      <tr>
        {headings.map((heading) => (
          <th key={heading} className="number">
            {heading}
          </th>
        ))}
      </tr>
    </thead>
  );
}
