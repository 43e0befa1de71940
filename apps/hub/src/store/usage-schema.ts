export const USAGE_MIGRATION = '';

export type UsageTables = object;
