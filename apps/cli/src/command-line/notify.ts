import type { Command } from 'commander';

export function addNotify(_program: Command): void {}
