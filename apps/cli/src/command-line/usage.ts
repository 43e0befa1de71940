import type { Command } from 'commander';

export function addUsage(_program: Command): void {}
