import type { ReactNode } from 'react';
import { Section } from './section.tsx';

export interface Column<Row> {
  name: string;
  isNumber?: boolean;
  render: (row: Row) => ReactNode;
}

interface TableSectionProps<Row> {
  title: string;
  rows: readonly Row[] | null;
  columns: Column<Row>[];
}

export function TableSection<Row>({ title, rows, columns }: TableSectionProps<Row>): ReactNode {
  const classOf = ({ isNumber }: Column<Row>): string | undefined => (isNumber ? 'number' : undefined);
  return (
    <Section title={title} rows={rows}>
      {(shown) => (
        <div className="table-scroll" tabIndex={0}>
          <table className="table" aria-label={title}>
            <thead>
              <tr>
                {columns.map((column) => (
                  <th key={column.name} className={classOf(column)}>
                    {column.name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.map((row, index) => (
                <tr key={index}>
                  {columns.map((column) => (
                    <td key={column.name} className={classOf(column)}>
                      {column.render(row)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Section>
  );
}
