/** The values of `--own-code` and `--libraries`. */
import { limits } from '../model/limits.ts';
import type { CodeRule } from '../model/run.ts';
import { fail } from './field-values.ts';

/** Adds those between the commas of `text`. */
export function parseCodePatterns(text: string, earlier: readonly string[] = []): string[] {
  const patterns = [...earlier, ...text.split(',').map((pattern) => pattern.trim())];
  if (patterns.some((pattern) => pattern === '' || pattern.length > limits.nameLength))
    fail(`a pattern must have 1 to ${limits.nameLength} characters`);
  return patterns.length > limits.codePatterns
    ? fail(`there can be at most ${limits.codePatterns} patterns`)
    : patterns;
}

export interface CodeOptions {
  ownCode?: string[] | undefined;
  libraries?: string[] | undefined;
}

/** Nothing where neither is given. */
export function codeRuleOf({ ownCode = [], libraries = [] }: CodeOptions): CodeRule | undefined {
  return ownCode.length + libraries.length > 0 ? { ownCode, libraries } : undefined;
}
