import type { Principal } from '@rankwatch/core';

export type { Principal };

export function seesEveryRun({ role }: Principal): boolean {
  return role === 'viewer' || role === 'operator';
}

export function maySee(principal: Principal, owner: string): boolean {
  return seesEveryRun(principal) || (principal.role === 'user' && principal.person === owner);
}

export function mayReportFor({ role, person }: Principal, host: string): boolean {
  return role === 'agent' ? person === host : role !== 'viewer';
}
