import * as z from 'zod';
import { formatBytes } from '../../formats/units.ts';
import { countSchema } from '../../model/scalars.ts';
import { seriesSchema } from '../results.ts';

/** One test's figures. `import --json` writes it, and scripts depend on that: add fields, never rename one. */
export const tableSchema = z.object({
  schemaVersion: z.literal(1),
  /** As `bench` would call it, if it has the like. */
  benchmark: z.string(),
  unit: seriesSchema.shape.unit,
  rows: z.array(z.object({ sizeBytes: countSchema, value: countSchema })),
  /** The tool's own check of the data failed, and at these sizes if it names any. */
  hasWrongData: z.boolean(),
  wrongSizes: z.array(countSchema),
  warnings: z.array(z.string()),
  tool: z.string(),
  /** In the tool's own words. Empty where the output does not say. */
  test: z.string(),
  /** All else that makes the test different, such as a datatype, leaving out the tool's defaults. */
  variant: z.string(),
  ranks: countSchema.nullable(),
  /** Of its header. Tests that were printed under one header share it. */
  line: countSchema,
});
export type Table = z.infer<typeof tableSchema>;

/** A table, or the rows of a built-in benchmark. */
export type Measured = Pick<Table, 'benchmark' | 'unit' | 'rows'> & Partial<Table>;

export function describeWrongData({ wrongSizes: [first] = [] }: Measured): string {
  return `The benchmark's own check found wrong data${first === undefined ? '' : ` at ${formatBytes(first)}`}.`;
}

/** No byte is moved at a size of 0, and a single rank has nobody to wait for, so those may well print 0. */
export function hasOnlyZeros({ rows, ranks }: Pick<Measured, 'rows' | 'ranks'>): boolean {
  return ranks !== 1 && rows.some(({ sizeBytes }) => sizeBytes > 0) && rows.every(({ value }) => value === 0);
}

export const describeZeros = (table: string): string =>
  `Every figure of ${table} is 0, so it measured nothing.`;
